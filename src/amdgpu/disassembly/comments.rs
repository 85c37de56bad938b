//! The assembly of a function that was read back, with the comments that lanec gives its own code.

use super::{Calls, Flow, Listing, Masks};
use crate::amdgpu::annotate::quote;
use crate::amdgpu::annotate::stalls::Stalls;
use crate::amdgpu::isa::{Decoded, Instruction, Opcode, Subtarget, decode};
use crate::amdgpu::object::{
    Address, Code, Comment, Heading, Item, Kind, Label, Mark, Spelling, Statement, Topic, shortened,
};
use crate::llvm::Lines;
use crate::mir::Loc;

pub(crate) struct Commentary<'a> {
    pub(crate) listing: &'a Listing,
    pub(crate) flow: &'a Flow,
    pub(crate) masks: &'a Masks,
    pub(crate) calls: &'a Calls,
    pub(crate) lines: &'a Lines<'a>,
    /// For each item.
    pub(crate) locs: &'a [Loc],
}

/// A label has the number of the function, and that of its block.
struct Numbered(usize);

impl Spelling for Numbered {
    fn label(&self, Label(block): Label) -> String {
        format!(".LBB{}_{block}", self.0)
    }

    fn address(&self, _: Address, _: &str) -> String {
        unreachable!("an address that was read back stays a number")
    }
}

impl Commentary<'_> {
    /// They assemble to `bytes`, which are those of the listing. Labels differ between functions of different `number`.
    pub(crate) fn statements(&self, bytes: &[u8], number: usize) -> Vec<Statement<'static>> {
        let code = Code::of_bytes(bytes.to_vec(), self.marks(bytes), self.syntax());
        code.statements(&self.comments(), Numbered(number)).map(Statement::into_owned).collect()
    }

    /// The assembler's own choice of whether to name the halves of registers.
    fn syntax(&self) -> Subtarget {
        let own = self.listing.subtarget;
        Subtarget { names_halves: Subtarget::new(own.chip, own.wave).names_halves, ..own }
    }

    fn marks(&self, bytes: &[u8]) -> Vec<(usize, Mark)> {
        let Listing { items, offsets, subtarget, .. } = self.listing;
        let of_block = |label| Label(self.flow.block_at(label).as_u32());
        let mut marks = Vec::new();
        for (index, (item, &offset)) in items.iter().zip(offsets).enumerate() {
            let Some(decoded) = decode(&bytes[offset..], *subtarget) else { continue };
            let mark = match *item {
                Item::Label(label) => Mark::Label(of_block(label)),
                // The last instruction of a long jump stays as it is.
                Item::Branch(opcode, label) if opcode == decoded.instruction.opcode => {
                    Mark::Branch(of_block(label))
                }
                _ if self.listing.starts_instruction(index)
                    && !self.is_canonical(&decoded, &bytes[offset..]) =>
                {
                    Mark::Verbatim
                }
                _ => continue,
            };
            marks.push((offset, mark));
        }
        marks
    }

    /// Whether an assembler would take it, and choose these bytes.
    fn is_canonical(&self, &Decoded { instruction, dual, size }: &Decoded, bytes: &[u8]) -> bool {
        if let Some(second) = dual {
            // On gfx12 the halves may read one bank, which LLVM 22 does not know.
            let bank = |half: &Instruction, src: usize| Some(half.srcs[src].first_reg()?.vector_index()? % 4);
            return (0..2)
                .all(|src| bank(&second, src).is_none() || bank(&second, src) != bank(&instruction, src));
        }
        let mut encoded = Vec::new();
        if instruction.is_legal(self.syntax()) {
            instruction.encode(self.syntax(), &mut encoded);
        }
        encoded == bytes[..size]
    }

    fn place(&self, index: usize) -> Option<String> {
        Some(self.lines.place(self.lines.at(self.locs[index])?))
    }

    fn comments(&self) -> Vec<Comment> {
        let Listing { items, offsets, subtarget, .. } = self.listing;
        let only_delays = |index: usize| match items[index] {
            Item::Instruction(inst) => {
                Kind::of(inst.opcode) == Kind::Wait
                    || matches!(inst.opcode, Opcode::S_DELAY_ALU | Opcode::S_CLAUSE)
            }
            _ => false,
        };
        let mut remarks = Stalls {
            items,
            subtarget: *subtarget,
            is_added: &only_delays,
            place: &|index| self.place(index),
        }
        .reasons();
        for (index, name) in &self.calls.names {
            remarks[*index] = Some((Topic::Address, format!("the address of {}", shortened(name.clone()))));
        }
        let mut comments = Vec::new();
        for (block, range) in &self.flow.blocks {
            let (number, heads_loop) = (block.as_u32(), self.masks.heads_loop[block]);
            let mut heading = Some(Heading { number, title: block.to_string(), heads_loop });
            let mut last_line = None;
            for index in range.clone().filter(|&index| self.listing.starts_instruction(index)) {
                let ((depth, step), loc) = (self.masks.items[index], self.locs[index]);
                let remark = match (remarks[index].take(), step, self.lines.at(loc)) {
                    (Some(remark), ..) => Some(remark),
                    (_, Some(step), _) => {
                        let place = self.place(index).map(|place| format!(" ({place})")).unwrap_or_default();
                        Some(step.remark(matches!(items[index], Item::Branch(..)), &place, ""))
                    }
                    (.., Some(line)) if !only_delays(index) && last_line.replace(line) != Some(line) => {
                        Some((Topic::Source, quote(self.lines, loc, line)))
                    }
                    _ => None,
                };
                let sources = [loc].into_iter().collect();
                comments.push(Comment {
                    offset: offsets[index],
                    heading: heading.take(),
                    depth,
                    sources,
                    remark,
                });
            }
        }
        comments
    }
}
