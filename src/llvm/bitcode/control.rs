//! Terminators, exception pads and fences.

use smallvec::smallvec;

use super::Decoder;
use super::codes::inst;
use crate::llvm::translate::Operands;
use crate::mir::generic::Branch;
use crate::mir::{Block, Fault, Flags, Op, Type, Value};

impl Decoder<'_, '_> {
    pub(super) fn control(&mut self, code: u64, operands: &mut &[u64]) -> Result<Option<Value>, Fault> {
        let (op, args): (Op, Operands) = match (code, *operands) {
            (inst::BR, &[if_true, if_false, condition]) => {
                let condition = self.value(self.relative(condition, Type::I1))?;
                let (if_true, if_false) = (self.block(if_true), self.block(if_false));
                self.out.builder(Flags::empty()).branch_on(Branch { condition, if_true, if_false });
                return Ok(None);
            }
            (inst::SWITCH, _) => return self.switch(operands).map(|()| None),
            (inst::LANDING_PAD | inst::CATCH_PAD | inst::CLEANUP_PAD, _) => {
                return self.pad(code, operands).map(Some);
            }
            (inst::CATCH_SWITCH, _) => {
                let parent = self.value_of(Type::Token, operands)?;
                let handlers = self.blocks(self.take_counted(operands)?);
                let unwind = operands.first().map(|&block| self.block(block));
                return Ok(Some(self.out.catch_switch(parent, handlers, unwind)));
            }
            (inst::BR, _) => (Op::Br, smallvec![]),
            (inst::UNREACHABLE, _) => (Op::Unreachable, smallvec![]),
            (inst::RET, _) => (Op::Ret, self.typed_values(operands)?),
            (inst::RESUME, _) => (Op::Resume, self.typed_values(operands)?),
            (inst::CATCH_RET, _) => (Op::CatchRet, smallvec![self.value_of(Type::Token, operands)?]),
            (inst::CLEANUP_RET, _) => (Op::CleanupRet, smallvec![self.value_of(Type::Token, operands)?]),
            (inst::INDIRECT_BR, _) => {
                let ty = self.value_type(self.take::<1>(operands)?[0])?;
                (Op::IndirectBr, smallvec![self.value_of(ty, operands)?])
            }
            (inst::FENCE, _) => {
                let [ordering, scope] = self.take(operands)?;
                (Op::Fence(self.ordering(ordering)?, self.scope(scope)?), smallvec![])
            }
            (inst::CALL_BR, _) => return Err(self.out.unsupported("`callbr`")),
            _ => {
                return Err(self.out.unsupported(format_args!("the instruction with bitcode record {code}")));
            }
        };
        let targets = self.blocks(operands);
        self.out.statement(op, &args, &targets, Flags::empty());
        Ok(None)
    }

    fn blocks(&mut self, numbers: &[u64]) -> Vec<Block> {
        numbers.iter().map(|&number| self.block(number)).collect()
    }

    fn switch(&mut self, operands: &mut &[u64]) -> Result<(), Fault> {
        let ty = self.value_type(self.take::<1>(operands)?[0])?;
        let (selector, [default]) = (self.value_of(ty, operands)?, self.take(operands)?);
        let (mut args, mut targets) = (vec![selector], vec![self.block(default)]);
        for &[case, target] in operands.as_chunks().0 {
            args.push(self.absolute(case)?);
            targets.push(self.block(target));
        }
        self.out.statement(Op::Switch, &args, &targets, Flags::empty());
        Ok(())
    }

    fn pad(&mut self, code: u64, operands: &mut &[u64]) -> Result<Value, Fault> {
        let mut args = Operands::new();
        let (op, ty) = if code == inst::LANDING_PAD {
            let [ty, cleanup] = self.take(operands)?;
            (Op::LandingPad { cleanup: cleanup != 0 }, self.value_type(ty)?)
        } else {
            args.push(self.value_of(Type::Token, operands)?);
            (if code == inst::CATCH_PAD { Op::CatchPad } else { Op::CleanupPad }, Type::Token)
        };
        let ([count], position) = (self.take(operands)?, self.out.hoist());
        for _ in 0..count {
            // A clause starts with its kind, which its type tells too.
            self.take_many(operands, (code == inst::LANDING_PAD).into())?;
            args.push(self.typed_value(operands)?);
        }
        self.out.resume(position);
        Ok(self.out.value(op, ty, &args, Flags::empty()))
    }
}
