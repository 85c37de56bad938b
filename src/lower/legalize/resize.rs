//! Truncations and extensions from or to integers that have parts.

use smallvec::smallvec;

use super::parts::has_halves;
use super::{Legalizer, Outcome};
use crate::lower::expand::container_bits;
use crate::lower::legality::Support;
use crate::mir::{Inst, Op, Type};

impl Legalizer<'_> {
    pub(super) fn resize(&mut self, inst: Inst) -> Outcome {
        let (op, [x]) = (self.f.op(inst), self.f.first_args(inst));
        let (from, to) = (self.f.ty(x), self.f.ty(self.f.result(inst)));
        let (Type::Int(from_bits), Type::Int(to_bits)) = (from, to) else { unreachable!("both are scalars") };
        let is_odd = |bits| self.support(Type::Int(bits)) == Support::Split && !has_halves(bits);
        let extend = if op == Op::SExt { Op::SExt } else { Op::ZExt };

        if is_odd(from_bits) {
            let mut wide = self.parts(inst, x)[0];
            let b = &mut self.before(inst);
            if op == Op::SExt {
                let spare = i64::from(container_bits(from_bits) - from_bits);
                let raised = b.shl(wide, spare);
                wide = b.ashr(raised, spare);
            }
            b.resize(extend, to, wide).into()
        } else if is_odd(to_bits) {
            let b = &mut self.before(inst);
            let container = Type::Int(container_bits(to_bits));
            let wide = b.resize(extend, container, x);
            if op == Op::ZExt {
                return Outcome::Split(smallvec![wide]);
            }
            let ones = b.f.int(container, -1);
            let mask = b.lshr(ones, i64::from(container_bits(to_bits) - to_bits));
            Outcome::Split(smallvec![b.and(wide, mask)])
        } else if op == Op::Trunc {
            let low = self.parts(inst, x)[0];
            self.before(inst).cast(op, to, low).into()
        } else {
            let b = &mut self.before(inst);
            let half = Type::Int(to_bits / 2);
            let low = b.cast(op, half, x);
            Outcome::Split(smallvec![low, if op == Op::SExt { b.sign_mask(low) } else { b.f.zero(half) }])
        }
    }
}
