//! Addresses, and writes that do nothing or little.

use super::Combiner;
use crate::mir::{Flags, Op, Type, Value};
use crate::opt::rewrite::Replacement;

impl Combiner<'_, '_> {
    pub(super) fn address(&mut self) -> Option<Value> {
        let [pointer, offset] = self.operands();
        let second = self.f.as_signed(offset)?;
        if second == 0 {
            return Some(pointer);
        }
        let [base, first] = self.made_by(Op::PtrAdd, pointer)?;
        let (ty, first) = (self.f.ty(first), self.f.as_signed(first)?);
        let sum = self.f.int(ty, first.wrapping_add(second));
        let flags = self.f.flags(self.inst) & self.flags_of(pointer);
        Some(self.with(flags).binary(Op::PtrAdd, base, sum))
    }

    /// Rules for instructions without a result.
    pub(super) fn statement(&mut self, op: Op) -> Option<Replacement> {
        if self.f.flags(self.inst).contains(Flags::VOLATILE) {
            return None;
        }
        match (op, self.f.args(self.inst)) {
            (Op::Store(access), &[value, _]) if !access.is_atomic() && self.f.is_undef(value) => {}
            (Op::MemCpy { .. } | Op::MemMove { .. } | Op::MemSet { .. }, &[.., length])
                if self.f.as_bits(length) == Some(0) => {}
            (Op::MemCpy { dst, src } | Op::MemMove { dst, src }, &[to, from, length]) => {
                let size = self.f.as_bits(length).filter(|size| [1, 2, 4].contains(size))?;
                let value = self.load(Type::Int(8 * size as u16), from, src);
                self.store(value, to, dst);
            }
            _ => return None,
        }
        Some(Replacement::Nothing)
    }
}
