//! Terminators and exception pads.

use smallvec::{SmallVec, smallvec};

use super::Parser;
use crate::llvm::translate::Operands;
use crate::mir::generic::Branch;
use crate::mir::{Block, Fault, Flags, Op, Type, Value};

type Targets = SmallVec<[Block; 4]>;

impl Parser<'_, '_> {
    pub(super) fn branch(&mut self) -> Result<(), Fault> {
        if self.tokens.word() == b"label" {
            let target = self.label()?;
            self.out.builder(Flags::empty()).jump(target);
        } else {
            let (condition, if_true, if_false) =
                (self.typed_value()?, self.next_label()?, self.next_label()?);
            self.out.builder(Flags::empty()).branch_on(Branch { condition, if_true, if_false });
        }
        Ok(())
    }

    fn next_label(&mut self) -> Result<Block, Fault> {
        self.tokens.expect(b',')?;
        self.label()
    }

    fn labels(&mut self) -> Result<Targets, Fault> {
        let mut targets = Targets::new();
        self.tokens.expect(b'[')?;
        self.list(b']', |parser| parser.label().map(|target| targets.push(target)))?;
        Ok(targets)
    }

    /// The parts of an instruction that has no result and needs no translation.
    pub(super) fn plain_statement(
        &mut self,
        keyword: &[u8],
    ) -> Result<Option<(Op, Operands, Targets)>, Fault> {
        Ok(Some(match keyword {
            b"unreachable" => (Op::Unreachable, smallvec![], smallvec![]),
            b"ret" => match self.ty()? {
                Type::Void => (Op::Ret, smallvec![], smallvec![]),
                ty => (Op::Ret, smallvec![self.value(ty)?], smallvec![]),
            },
            b"switch" => {
                let (mut args, mut targets): (Operands, Targets) =
                    (smallvec![self.typed_value()?], smallvec![self.next_label()?]);
                self.tokens.expect(b'[')?;
                while !self.tokens.eat(b']') {
                    args.push(self.typed_value()?);
                    targets.push(self.next_label()?);
                }
                (Op::Switch, args, targets)
            }
            b"fence" => {
                let scope = self.scope()?;
                (Op::Fence(self.ordering()?, scope), smallvec![], smallvec![])
            }
            b"indirectbr" => {
                let address = self.typed_value()?;
                self.tokens.expect(b',')?;
                (Op::IndirectBr, smallvec![address], self.labels()?)
            }
            b"resume" => (Op::Resume, smallvec![self.typed_value()?], smallvec![]),
            b"catchret" => {
                let pad = self.token_after("from")?;
                self.tokens.expect_word("to")?;
                (Op::CatchRet, smallvec![pad], smallvec![self.label()?])
            }
            b"cleanupret" => (
                Op::CleanupRet,
                smallvec![self.token_after("from")?],
                self.unwind_target()?.into_iter().collect(),
            ),
            _ => return Ok(None),
        }))
    }

    fn token_after(&mut self, word: &str) -> Result<Value, Fault> {
        self.tokens.expect_word(word)?;
        self.value(Type::Token)
    }

    /// `unwind to caller` or `unwind label %block`
    fn unwind_target(&mut self) -> Result<Option<Block>, Fault> {
        self.tokens.expect_word("unwind")?;
        if self.tokens.eat_word(b"to") {
            self.tokens.expect_word("caller").map(|()| None)
        } else {
            self.label().map(Some)
        }
    }

    pub(super) fn landing_pad(&mut self) -> Result<Value, Fault> {
        let (ty, cleanup) = (self.value_type()?, self.tokens.eat_word(b"cleanup"));
        let (position, mut clauses) = (self.out.hoist(), Operands::new());
        while self.tokens.eat_word(b"catch") || self.tokens.eat_word(b"filter") {
            clauses.push(self.typed_value()?);
        }
        self.out.resume(position);
        Ok(self.out.value(Op::LandingPad { cleanup }, ty, &clauses, Flags::empty()))
    }

    pub(super) fn catch_switch(&mut self) -> Result<Value, Fault> {
        let (parent, handlers, unwind) = (self.token_after("within")?, self.labels()?, self.unwind_target()?);
        Ok(self.out.catch_switch(parent, handlers.into_vec(), unwind))
    }

    pub(super) fn funclet_pad(&mut self, op: Op) -> Result<Value, Fault> {
        let mut args: Operands = smallvec![self.token_after("within")?];
        let position = self.out.hoist();
        self.tokens.expect(b'[')?;
        self.list(b']', |parser| parser.typed_value().map(|arg| args.push(arg)))?;
        self.out.resume(position);
        Ok(self.out.value(op, Type::Token, &args, Flags::empty()))
    }
}
