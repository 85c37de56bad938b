//! Comments that say where each instruction comes from and what it is for.
//!
//! Needs a kernel's finished code. Changes nothing: the reasons for waits and remedies are found by
//! going over the code again with the models that inserted them, so an object file pays for none of it.
//! The same origins give the line table.
//!
//! ```text
//! s_and_saveexec_b32 s0, vcc_lo    ; if (line 9): keep the lanes that go this way
//! global_load_b32 v1, v0, s[2:3]   ; | line 12: %x = load i32, ptr addrspace(1) %p
//! s_waitcnt vmcnt(0)               ; | wait for v1 (global_load_b32, line 12)
//! ```

pub(super) mod stalls;

use cranelift_entity::EntityRef;

use self::stalls::Stalls;
use super::isa::{Flags, Opcode, Tag};
use super::machine::{Function, Op};
use super::nesting::Step;
use super::object::{Annotations, Code, Comment, Heading, Item, LineRow, Topic, shortened};
use super::pairing::partner;
use crate::llvm::{Line, Lines};
use crate::mir::{self, Block, Inst, Loc};

/// Remembers which instruction of MIR each item was made for, while later passes add and move items.
#[derive(Default)]
pub(super) struct Origins {
    /// Of the branches and addresses, in order. An instruction carries its own, as its tag.
    untagged: Vec<Inst>,
}

impl Origins {
    pub(super) fn record(&mut self, origin: Inst, items: &mut [Item]) {
        for item in items {
            match item {
                Item::Instruction(instruction) => instruction.tag = Tag::new(origin.index()),
                Item::Branch(..) | Item::Address(..) => self.untagged.push(origin),
                Item::Label(_) => {}
            }
        }
    }

    fn resolve(self, items: &[Item]) -> Vec<Option<Inst>> {
        let mut untagged = self.untagged.into_iter();
        let origin = |item: &Item| match item {
            Item::Instruction(instruction) => instruction.tag.number().map(Inst::new),
            Item::Branch(..) | Item::Address(..) => untagged.next(),
            Item::Label(_) => None,
        };
        items.iter().map(origin).collect()
    }
}

pub(super) struct Annotator<'a> {
    f: &'a Function,
    items: &'a [Item],
    /// For each item. One that a later pass has added has none.
    origins: Vec<Option<Inst>>,
    lines: &'a Lines<'a>,
}

impl<'a> Annotator<'a> {
    pub(super) fn new(f: &'a Function, items: &'a [Item], origins: Origins, lines: &'a Lines) -> Self {
        Self { f, items, origins: origins.resolve(items), lines }
    }

    pub(super) fn annotations(&self, code: &Code) -> Annotations {
        Annotations {
            comments: self.comments(code),
            divergent_branches: self.f.info.nesting.constructs,
            uniform_branches: self.items.iter().filter(|item| item.is_uniform_branch()).count() as u32,
        }
    }

    /// A row for each instruction that differs from the one before.
    pub(super) fn line_table(&self, code: &Code) -> Vec<(usize, LineRow)> {
        let mut rows = Vec::<(usize, LineRow)>::new();
        let mut previous = None;
        for (index, inst) in self.owners() {
            let is_access = self.f.op(inst).flags().intersects(Flags::LOAD | Flags::STORE);
            let is_atomic = is_access && self.f.flags(inst).contains(mir::Flags::VOLATILE);
            let is_second_half = index > 0 && partner(self.items, index - 1).is_some();
            let loc = self.f.loc(inst);
            if is_second_half || previous.replace((loc, is_atomic)) == Some((loc, is_atomic)) {
                continue;
            }
            let row = LineRow { line: self.lines.for_debugger(loc), is_atomic };
            if rows.last().is_none_or(|(_, last)| *last != row) {
                // The frame has no line of its own.
                rows.push((if rows.is_empty() { 0 } else { code.offset_of_item(index) }, row));
            }
        }
        rows
    }

    fn comments(&self, code: &Code) -> Vec<Comment> {
        let f = self.f;
        let mut reasons = Stalls {
            items: self.items,
            subtarget: code.subtarget,
            is_added: &|index| self.origins[index].is_none(),
            place: &|index| Some(self.lines.place(self.line(self.origins[index]?)?)),
        }
        .reasons();
        let mut comments = Vec::<Comment>::new();
        let (mut last_block, mut last_inst, mut last_line) = (None, None, None);
        for (index, inst) in self.owners() {
            let (block, is_own) = (f.block_of(inst), self.origins[index].is_some());
            let opens_block = last_block.replace(block) != Some(block);
            last_line.take_if(|_| opens_block);
            let is_first = is_own && last_inst.replace(inst) != Some(inst);
            let remark = match f.op(inst) {
                _ if !is_own => reasons[index].take(),
                _ if !is_first => None,
                _ if let Some(step) = f.info.nesting.steps[inst] => Some(self.mask_step(inst, step)),
                Op::Spill(slot) => {
                    Some((Topic::Spill, format!("spill {} to slot {slot}", self.first_reg(inst))))
                }
                Op::Reload(slot) => {
                    Some((Topic::Spill, format!("reload {} from slot {slot}", self.first_reg(inst))))
                }
                Op::Branch(Opcode::S_CBRANCH_EXECZ) => {
                    Some((Topic::Narrowing, "go on once no lane is left".to_owned()))
                }
                Op::Jump => None,
                _ => (self.line(inst))
                    .filter(|&line| last_line.replace(line) != Some(line))
                    .map(|line| (Topic::Source, quote(self.lines, f.loc(inst), line))),
            };
            let is_else = is_own && f.info.nesting.steps[inst] == Some(Step::Else);
            if let Some(pair) = comments.last_mut().filter(|_| partner(self.items, index - 1).is_some()) {
                // A pair has one remark. The next instruction of this line quotes it instead.
                last_line.take_if(|_| pair.remark.is_some() && remark.is_some());
                pair.remark = pair.remark.take().or(remark);
                pair.sources.extend(f.locs(inst));
                continue;
            }
            comments.push(Comment {
                offset: code.offset_of_item(index),
                heading: opens_block.then(|| self.heading(block)),
                depth: f.info.nesting.depths[block].saturating_sub(is_else.into()),
                sources: f.locs(inst).collect(),
                remark,
            });
        }
        comments
    }

    /// Each item but the labels, with its origin. An added one belongs to what it stands before or, at
    /// the end of a block, after.
    fn owners(&self) -> impl Iterator<Item = (usize, Inst)> {
        let is_label = |index: usize| matches!(self.items[index], Item::Label(_));
        let (mut owners, mut next) = (self.origins.clone(), None);
        for (index, owner) in owners.iter_mut().enumerate().rev() {
            next = owner.or(next).filter(|_| !is_label(index));
            *owner = next;
        }
        let mut previous = self.origins.iter().find_map(|&origin| origin);
        owners.into_iter().enumerate().filter(move |&(index, _)| !is_label(index)).filter_map(
            move |(index, owner)| {
                previous = owner.or(previous);
                Some((index, previous?))
            },
        )
    }

    fn line(&self, inst: Inst) -> Option<Line> {
        self.lines.at(self.f.loc(inst))
    }

    fn heading(&self, block: Block) -> Heading {
        let f = self.f;
        let (number, title) = (f.block_number(block), f.block_title(block));
        Heading { number, title, heads_loop: f.info.nesting.heads_loop[block] }
    }

    /// The first register that `inst` writes or, if there is none, reads.
    fn first_reg(&self, inst: Inst) -> String {
        let mut operands = self.f.operands(inst).iter();
        operands.find_map(|&value| self.f.as_physical(value)).map(|reg| reg.to_string()).unwrap_or_default()
    }

    fn mask_step(&self, inst: Inst, step: Step) -> (Topic, String) {
        let is_branch = matches!(self.f.op(inst), Op::Branch(_));
        let place = self.line(inst).map(|line| format!(" ({})", self.lines.place(line))).unwrap_or_default();
        step.remark(is_branch, &place, &self.first_reg(inst))
    }
}

/// The remark that names the `line` at `loc`, and says what it holds.
pub(super) fn quote(lines: &Lines, loc: Loc, line: Line) -> String {
    let (place, text) = (lines.place(line), shortened(lines.statement(line)));
    let origin = lines.origin_of_ir(loc).map(|origin| format!(" ({origin})"));
    format!("{place}{}{}{text}", origin.unwrap_or_default(), if text.is_empty() { "" } else { ": " })
}
