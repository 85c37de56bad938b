//! What the `SI_*` instructions said, kept for the comments once they are operations on the exec mask.

use cranelift_entity::SecondaryMap;

use super::machine::{Function, Op};
use super::object::Topic;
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

impl Step {
    /// For one of its instructions. `place` follows the word for an `if` or a `break`, and `mask` is what the latter writes.
    pub(super) fn remark(self, is_branch: bool, place: &str, mask: &str) -> (Topic, String) {
        let text = match self {
            Self::Repeat if is_branch => "loop: repeat while any lane is left".to_owned(),
            _ if is_branch => "skip the arm if no lane takes it".to_owned(),
            Self::If => format!("if{place}: keep the lanes that go this way"),
            Self::Else => "else: turn to the other lanes".to_owned(),
            Self::EndIf => "end if: bring back the lanes".to_owned(),
            Self::Break => format!("break{place}: add the lanes that leave to {mask}"),
            Self::Repeat => "loop: drop the lanes that have left".to_owned(),
            Self::EndLoop => "end loop: bring back the lanes".to_owned(),
        };
        let widens = !is_branch && matches!(self, Self::Else | Self::EndIf | Self::EndLoop);
        (if widens { Topic::Widening } else { Topic::Narrowing }, text)
    }
}

impl Nesting {
    /// Reads it off code that still has all its `SI_*` instructions.
    pub(super) fn of(f: &Function) -> Self {
        let mut nesting = Self { depths: f.block_table(), steps: f.inst_table(), ..Self::default() };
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
