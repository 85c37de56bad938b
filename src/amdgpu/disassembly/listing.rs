//! A function's bytes as the items that the compiler's own last passes work on.

use crate::amdgpu::isa::{Decoded, Flags, Format, Instruction, Opcode, Operand, Subtarget, decode};
use crate::amdgpu::object::{Item, Label};
use crate::amdgpu::pairing::partner;

/// Each label's number is its offset in dwords.
pub(crate) struct Listing {
    pub(crate) subtarget: Subtarget,
    pub(crate) items: Vec<Item>,
    /// Each item's offset in bytes. The halves of a dual-issue pair have the same.
    pub(crate) offsets: Vec<usize>,
    /// The offsets of the dwords that start no known instruction. They have no item.
    pub(crate) unknown: Vec<usize>,
}

impl Listing {
    pub(crate) fn new(code: &[u8], subtarget: Subtarget) -> Self {
        let mut listing = Self { subtarget, items: Vec::new(), offsets: Vec::new(), unknown: Vec::new() };
        let (mut decoded, mut offset) = (Vec::new(), 0);
        while offset < code.len() {
            let next = decode(&code[offset..], subtarget);
            match next {
                Some(next) => decoded.push((offset, next)),
                None => listing.unknown.push(offset),
            }
            offset += next.map_or(4, |next| next.size);
        }
        let starts_instruction = |offset: &usize| decoded.binary_search_by_key(offset, |it| it.0).is_ok();
        let target = |index: usize| branch_target(&decoded[..=index]).filter(starts_instruction);
        let mut is_target = vec![false; code.len()];
        (0..decoded.len()).filter_map(target).for_each(|target| is_target[target] = true);

        let label = |offset: usize| Label((offset / 4) as u32);
        for (index, &(offset, Decoded { instruction, dual, .. })) in decoded.iter().enumerate() {
            listing.items.extend(is_target[offset].then_some(Item::Label(label(offset))));
            listing.items.push(match (target(index), instruction.opcode) {
                (Some(target), Opcode::S_SETPC_B64) => Item::Branch(Opcode::S_BRANCH, label(target)),
                (Some(target), opcode) => Item::Branch(opcode, label(target)),
                (None, _) => Item::Instruction(instruction),
            });
            listing.items.extend(dual.map(Item::Instruction));
            listing.offsets.resize(listing.items.len(), offset);
        }
        listing
    }

    /// None for a label. A branch has lost its operand.
    pub(crate) fn instruction(&self, index: usize) -> Option<Instruction> {
        match self.items[index] {
            Item::Instruction(instruction) => Some(instruction),
            Item::Branch(opcode, _) => Some(Instruction::new(opcode, &[], &[])),
            Item::Label(_) | Item::Address(..) => None,
        }
    }

    /// Whether the item is an instruction, and not the second half of a pair.
    pub(crate) fn starts_instruction(&self, index: usize) -> bool {
        let follows_half = index > 0 && partner(&self.items, index - 1).is_some();
        !follows_half && !matches!(self.items[index], Item::Label(_))
    }
}

/// Where the last of these instructions goes, if it is a branch or ends a long jump.
fn branch_target(decoded: &[(usize, Decoded)]) -> Option<usize> {
    const LONGEST_JUMP: usize = 8;
    let end = |&(offset, Decoded { size, .. }): &(usize, Decoded)| offset + size;
    let last @ (_, Decoded { instruction, .. }) = decoded.last()?;
    let info = instruction.opcode.info();
    if info.format == Format::Sopp && info.is(Flags::BRANCH) && !info.srcs().is_empty() {
        return end(last).checked_add_signed(4 * isize::from(instruction.immediate() as i16));
    }
    let pair = instruction.srcs[0].first_reg().filter(|_| instruction.opcode == Opcode::S_SETPC_B64)?;
    let writer = |opcode| {
        let recent = decoded.iter().rev().take(LONGEST_JUMP);
        recent.into_iter().find(|(_, it)| {
            it.instruction.opcode == opcode && it.instruction.defs[0].first_reg() == Some(pair)
        })
    };
    // A distance of zero is left to a relocation, so it is a call.
    let Operand::Imm(distance @ 1..) = writer(Opcode::S_ADD_U32)?.1.instruction.srcs[1] else { return None };
    end(writer(Opcode::S_GETPC_B64)?).checked_add_signed(distance as i32 as isize)
}
