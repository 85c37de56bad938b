//! The nest of `if`s and loops in a structured function, read off its layout and its edges.
//!
//! The layout is the order in which a wave runs the blocks:
//!
//! ```text
//! function = run, whose last block returns
//! run      = block, or block → run, or if, or loop
//! if       = header, true arm, false arm, run        one arm may be missing; each is a run
//! loop     = preheader, run from header to latch, run
//! ```
//!
//! A *join* follows an `if` and has two predecessors. A loop's *latch* is the only way back to its
//! header and the only way out; the *exit* follows it and has no other predecessor.

use cranelift_entity::SecondaryMap;

use crate::mir::{Block, Cfg, Fault, Function, Op};

/// How a block ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Branch {
    /// To the next block or, from the end of an arm, to the join.
    #[default]
    Jump,
    /// The first block of each arm. Without one, that edge leads straight to the join.
    If {
        then: Option<Block>,
        otherwise: Option<Block>,
        join: Block,
    },
    /// A two-way branch of either polarity.
    Latch {
        header: Block,
        exit: Block,
    },
    Return,
}

/// How a block is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Entry {
    #[default]
    Plain,
    Join {
        header: Block,
    },
    LoopHeader {
        latch: Block,
    },
    LoopExit {
        latch: Block,
    },
}

/// The role of each block of a structured function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Structure {
    branches: SecondaryMap<Block, Branch>,
    entries: SecondaryMap<Block, Entry>,
}

impl Structure {
    /// Fails unless `f` is structured.
    pub(crate) fn of(f: &Function) -> Result<Self, Fault> {
        let mut position = f.block_table();
        f.blocks().enumerate().for_each(|(index, block)| position[block] = index);
        let mut parser = Parser {
            f,
            cfg: f.cfg(),
            position,
            open: Vec::new(),
            structure: Self { branches: f.block_table(), entries: f.block_table() },
        };
        for block in f.blocks() {
            parser.enter(block).and_then(|()| parser.leave(block)).ok_or_else(|| {
                Fault::internal(format!("control flow is not structured at {block}"), f.last_loc(block))
            })?;
        }
        Ok(parser.structure)
    }

    pub(crate) fn branch(&self, block: Block) -> Branch {
        self.branches[block]
    }

    pub(crate) fn entry_kind(&self, block: Block) -> Entry {
        self.entries[block]
    }
}

/// A construct whose end the parser has yet to see.
enum Open {
    Loop {
        header: Block,
    },
    /// `then_end` is where the true arm led, once the parser is in the false arm.
    If {
        header: Block,
        then_end: Option<Block>,
    },
}

struct Parser<'f> {
    f: &'f Function,
    cfg: Cfg,
    position: SecondaryMap<Block, usize>,
    open: Vec<Open>,
    structure: Structure,
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Parser<'_> {
    fn latch_of(&self, block: Block) -> Option<Block> {
        self.cfg.preds(block).iter().copied().find(|&pred| self.position[pred] >= self.position[block])
    }

    fn is_join(&self, block: Block) -> bool {
        self.cfg.preds(block).len() == 2 && self.latch_of(block).is_none()
    }

    fn enter(&mut self, block: Block) -> Option<()> {
        if let Some(latch) = self.latch_of(block) {
            require(self.cfg.succs(self.f.prev_block(block)?) == [block])?;
            self.structure.entries[block] = Entry::LoopHeader { latch };
            self.open.push(Open::Loop { header: block });
        }
        require(self.cfg.preds(block).len() <= 2)
    }

    fn leave(&mut self, block: Block) -> Option<()> {
        let next = self.f.next_block(block);
        match (self.f.op(self.f.last_inst(block)?), self.cfg.succs(block)) {
            (Op::Ret, _) => {
                self.structure.branches[block] = Branch::Return;
                require(next.is_none() && self.open.is_empty())
            }
            (Op::Br, &[target]) if self.f.branch(block).is_none() => {
                if self.is_join(target) {
                    self.end_arm(target, next?)
                } else {
                    require(next == Some(target))
                }
            }
            (Op::Br, &[a, b]) if self.position[a].min(self.position[b]) <= self.position[block] => {
                let (Open::Loop { header }, exit) = (self.open.pop()?, next?) else { return None };
                self.structure.branches[block] = Branch::Latch { header, exit };
                self.structure.entries[exit] = Entry::LoopExit { latch: block };
                require([a, b].contains(&header) && self.cfg.preds(exit) == [block])
            }
            (Op::Br, &[if_true, if_false]) => {
                let then_end = self.is_join(if_true).then_some(if_true);
                self.open.push(Open::If { header: block, then_end });
                let first = if then_end.is_some() { if_false } else { if_true };
                require(next == Some(first) && !self.is_join(first))
            }
            _ => None,
        }
    }

    /// An arm jumps to `join`, and the layout goes on with `next`.
    fn end_arm(&mut self, join: Block, next: Block) -> Option<()> {
        let Open::If { header, then_end } = self.open.pop()? else { return None };
        let &[if_true, if_false] = self.cfg.succs(header) else { return None };
        if then_end.is_none() && if_false != join {
            self.open.push(Open::If { header, then_end: Some(join) });
            return require(next == if_false && !self.is_join(if_false));
        }
        let arm = |first: Block| (first != join).then_some(first);
        self.structure.branches[header] = Branch::If { then: arm(if_true), otherwise: arm(if_false), join };
        self.structure.entries[join] = Entry::Join { header };
        require(next == join && then_end.is_none_or(|end| end == join))
    }
}
