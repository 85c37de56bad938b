//! Keeps what `!range` and `llvm.assume` say about the high bits of an integer.
//!
//! Later code reads the integer through a mask that is known to clear no bit. Analyses learn from
//! it as from any mask, and a back end may leave it out.

use rustc_hash::FxHashMap;

use super::Translator;
use super::metadata::Operand;
use crate::mir::generic::IntCond;
use crate::mir::{Builder, Flags, Inst, Op, Type, Value};

impl Translator<'_> {
    pub(super) fn bound_result(&mut self, inst: Inst, range: &[Operand]) {
        if let (Op::Load(_), &[Operand::Int(least), Operand::Int(end)]) = (self.f.op(inst), range)
            && least < end
        {
            self.bound(self.f.result(inst), end - 1, inst);
        }
    }

    pub(super) fn assume(&mut self, condition: Value) -> Option<()> {
        let (Op::ICmp(cond), &[x, limit]) = self.f.def_op(condition)? else { return None };
        let block = self.builder(Flags::empty()).block();
        let last = self.f.last_inst(block).filter(|&last| !self.f.is_terminator(last))?;
        let greatest = match (cond, self.f.as_signed(limit)?) {
            (IntCond::Sgt, -1..) | (IntCond::Sge, 0..) => {
                u64::MAX >> (65 - self.f.ty(x).int_bits()?.min(64)).min(63)
            }
            (IntCond::Ult, limit @ 1..) => limit as u64 - 1,
            (IntCond::Ule, limit @ 0..) => limit as u64,
            _ => return None,
        };
        self.bound(x, greatest, last);
        Some(())
    }

    fn bound(&mut self, x: Value, greatest: u64, after: Inst) {
        let (ty, mask) = (self.f.ty(x), u64::MAX >> (greatest | 1).leading_zeros());
        if matches!((ty, mask.count_ones()), (Type::I32, ..32) | (Type::I64, ..64)) && !self.f.is_const(x) {
            let (position, loc) = (self.f.after(after), self.f.loc(after));
            let masked = Builder::new(&mut self.f, position, loc).with(Flags::IDLE_MASK).binary_imm(
                Op::And,
                x,
                mask as i64,
            );
            self.masks.extend(self.f.def_inst(masked));
        }
    }

    /// Only a mask in the block that defines its operand comes before all the later readers.
    pub(super) fn read_through_masks(&mut self) {
        if self.masks.is_empty() {
            return;
        }
        let (f, masks) = (&mut self.f, &mut self.masks);
        masks.sort_unstable();
        let mut masked = FxHashMap::<Value, Value>::default();
        for inst in f.list_insts() {
            let bounded = masks.binary_search(&inst).is_ok().then(|| f.args(inst)[0]);
            f.equal_args_mut(inst).iter_mut().for_each(|arg| *arg = *masked.get(arg).unwrap_or(arg));
            match bounded {
                Some(x) if f.def_block(x).unwrap_or(f.entry()) == f.block_of(inst) => {
                    _ = masked.insert(x, f.result(inst))
                }
                Some(_) => f.remove_inst(inst),
                None => {}
            }
        }
    }
}
