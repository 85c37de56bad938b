//! Attribute lists and the groups that they are made of.

use super::Decoder;
use super::codes::{attribute, attribute_keyword};
use super::stream::text;
use crate::llvm::translate::attributes::Attributes;
use crate::mir::Fault;

/// The attributes of a function or a call.
#[derive(Default)]
pub(super) struct AttributeList {
    pub(super) function: Attributes,
    pub(super) result: Attributes,
    pub(super) params: Vec<Attributes>,
}

impl Decoder<'_, '_> {
    /// Lists count from 1; 0 is the empty one.
    pub(super) fn attribute_list(&mut self, number: u64, params: usize) -> Result<AttributeList, Fault> {
        let mut list =
            AttributeList { params: vec![Attributes::default(); params], ..AttributeList::default() };
        let Some(row) = number.checked_sub(1) else { return Ok(list) };
        // A list has one group for each place, so a longer one only makes work.
        for &id in self.require(self.index.attribute_lists.get(row))?.1.iter().take(params + 2) {
            if !self.known.attribute_groups.contains_key(&id) {
                let group = self.attribute_group(id)?;
                self.known.attribute_groups.insert(id, group);
            }
            let (place, group) = &self.known.attribute_groups[&id];
            let place = match *place {
                u32::MAX => Some(&mut list.function),
                0 => Some(&mut list.result),
                param => list.params.get_mut(param as usize - 1),
            };
            if let Some(place) = place {
                place.clone_from(group);
            }
        }
        Ok(list)
    }

    fn attribute_group(&mut self, id: u64) -> Result<(u32, Attributes), Fault> {
        let row = self.index.group_rows.get(&id).and_then(|&row| self.index.attribute_groups.get(row));
        let operands = &mut self.require(row)?.1;
        let [_, place] = self.take(operands)?;
        let (mut group, mut strings) = (Attributes::default(), Vec::new());
        while let Some(&form) = operands.split_off_first() {
            if let 3 | 4 = form {
                let key = self.c_string(operands)?;
                strings.push((key, if form == 4 { self.c_string(operands)? } else { String::new() }));
                continue;
            }
            let [kind] = self.take(operands)?;
            // As in text, where its syntax is not known. One without a value can only be a hint.
            if kind > attribute::LAST && form != 0 {
                return Err(self
                    .out
                    .unsupported(format_args!("the attribute number {kind} of a newer LLVM")));
            }
            let is_kept = group.add(attribute_keyword(kind), self.out.loc)?;
            match form {
                0 | 5 => {}
                1 => self.numeric_attribute(kind, self.take::<1>(operands)?[0], &mut group)?,
                6 => {
                    let [ty] = self.take(operands)?;
                    if is_kept {
                        group.pointee = Some(self.value_type(ty)?);
                    }
                }
                7 | 8 => {
                    let [count] = if form == 8 { self.take(operands)? } else { [1] };
                    let [bits] = self.take(operands)?;
                    (0..count).try_for_each(|_| self.skip_range(bits, operands))?;
                }
                _ => return Err(self.out.unsupported(format_args!("the attribute of bitcode form {form}"))),
            }
        }
        group.add_strings(&strings, self.out.loc)?;
        Ok((place as u32, group))
    }

    fn numeric_attribute(&self, kind: u64, value: u64, group: &mut Attributes) -> Result<(), Fault> {
        match kind {
            attribute::ALIGN => group.align = Some(self.out.alignment(value)?),
            attribute::CAPTURES if value == 0 => group.add_no_capture(),
            attribute::DENORMALS => {
                let mode = |at: u64| (value >> (2 * at) & 3) as usize;
                group.add_denormals([0, 1].map(mode), [2, 3].map(mode), self.out.loc)?;
            }
            // Two bits for each location, the arguments' first. The top byte holds a version.
            attribute::MEMORY => {
                group.add_memory(
                    value & 3,
                    (1..28).fold(0, |access, location| access | value >> (2 * location) & 3),
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn c_string(&self, operands: &mut &[u64]) -> Result<String, Fault> {
        let length = self.require(operands.iter().position(|&byte| byte == 0))?;
        Ok(text(&self.take_many(operands, length as u64 + 1)?[..length]))
    }

    /// Skips the two ends of a range of integers with this many bits.
    pub(super) fn skip_range(&self, bits: u64, operands: &mut &[u64]) -> Result<(), Fault> {
        let words = match bits {
            ..=64 => 2,
            _ => self.take(operands).map(|[counts]| (counts >> 32) + (counts & 0xffff_ffff))?,
        };
        self.take_many(operands, words).map(drop)
    }
}
