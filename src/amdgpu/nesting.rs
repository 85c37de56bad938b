//! What the `SI_*` instructions said, kept for the comments once they are operations on the exec mask.

use cranelift_entity::SecondaryMap;

use super::machine::{Function, Op};
use crate::mir::{Block, Inst};

/// How divergent `if`s and loops nest. MIR text does not hold this.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Nesting {
    /// How many of them are around each block.
    pub(crate) depths: SecondaryMap<Block, u32>,
    pub(crate) heads_loop: SecondaryMap<Block, bool>,
    /// For an `SI_*` instruction, and for those that it became.
    pub(crate) steps: SecondaryMap<Inst, Option<Step>>,
    /// How many there are.
    pub(crate) constructs: u32,
}

/// A part of a divergent `if` or loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    If,
    Else,
    EndIf,
    Break,
    Repeat,
    EndLoop,
}

impl Nesting {
    /// Reads it off code that still has all its `SI_*` instructions.
    pub(super) fn of(f: &Function) -> Self {
        let mut nesting = Self::default();
        for header in f.blocks().filter_map(|block| divergent_loop_header(f, block)) {
            nesting.heads_loop[header] = true;
        }
        // The step that will end each open construct.
        let mut open = Vec::new();
        for block in f.blocks() {
            open.extend(nesting.heads_loop[block].then_some(Step::EndLoop));
            nesting.depths[block] = open.len() as u32;
            for inst in f.insts(block) {
                nesting.steps[inst] = match f.op(inst) {
                    Op::If => {
                        open.push(Step::EndIf);
                        Some(Step::If)
                    }
                    Op::Else => Some(Step::Else),
                    Op::IfBreak => Some(Step::Break),
                    Op::Loop => Some(Step::Repeat),
                    Op::EndCf => {
                        let end = open.pop();
                        nesting.depths[block] = open.len() as u32;
                        nesting.constructs += 1;
                        end
                    }
                    _ => continue,
                };
            }
        }
        nesting
    }
}

fn divergent_loop_header(f: &Function, latch: Block) -> Option<Block> {
    let repeat = f.terminators(latch).find(|&inst| f.op(inst) == Op::Loop)?;
    let target = *f.targets(repeat).first()?;
    // Copies on the back edge have a block of their own, after the latch.
    if f.next_block(latch) == Some(target) { f.successors(target).next() } else { Some(target) }
}
