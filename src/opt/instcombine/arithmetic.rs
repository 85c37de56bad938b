//! Integer sums, products, quotients and extremes.

use super::{Binary, Combiner};
use crate::mir::generic::IntCond;
use crate::mir::{Flags, Op, Scalar, Value};
use crate::opt::analysis::{mask, signed};
use crate::opt::{Stage, division, fold};

const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);

impl Combiner<'_, '_> {
    pub(super) fn add(&mut self, it: Binary) -> Option<Value> {
        if it.width == 1 {
            return Some(self.binary(Op::Xor, it.a, it.b));
        }
        self.prove_no_wrap(it, |a, b| a + b);
        if let Some(imm) = it.imm {
            return self.add_imm(it, imm);
        }
        for (x, y) in it.either_way() {
            match self.made_by(Op::Sub, x) {
                Some([minuend, subtrahend]) if subtrahend == y => return Some(minuend),
                Some([zero, negated]) if self.f.as_splat(zero) == Some(0) => {
                    return Some(self.binary(Op::Sub, y, negated));
                }
                _ => {}
            }
        }
        // A promise about overflow is worth more than a constant that may find no partner.
        if self.f.flags(self.inst).intersects(NO_WRAP) { None } else { self.float_constant_outward(it) }
    }

    fn add_imm(&mut self, it: Binary, imm: u64) -> Option<Value> {
        if imm == 0 {
            return Some(it.a);
        }
        let inner = self.flags_of(it.a);
        let disjoint = self.with_imm(Op::Or, it.a).filter(|_| inner.contains(Flags::DISJOINT));
        if let Some((x, first)) = self.with_imm(Op::Add, it.a).or(disjoint) {
            let sum = first.wrapping_add(imm);
            let mut flags = self.f.flags(self.inst) & if disjoint.is_some() { NO_WRAP } else { inner };
            if signed(first, it.width).checked_add(signed(imm, it.width)) != Some(signed(sum, it.width)) {
                flags -= Flags::NSW;
            }
            return Some(self.with(flags).binary_imm(Op::Add, x, sum as i64));
        }
        let (first, x) = match self.made_by(Op::Sub, it.a) {
            Some([first, x]) => (self.f.as_splat(first)?, x),
            None => (u64::MAX, self.inverse_of(it.a)?),
        };
        let sum = self.constant(it.ty, first.wrapping_add(imm));
        Some(self.binary(Op::Sub, sum, x))
    }

    /// `(x op c) op y` becomes `(x op y) op c`, so that the constants of a chain meet.
    pub(super) fn float_constant_outward(&mut self, it: Binary) -> Option<Value> {
        let ((x, imm), y) = it.either_way().into_iter().find_map(|(inner, y)| {
            let is_free = self.has_one_use(inner) && self.f.def_block(inner) == Some(self.block());
            Some((self.with_imm(it.op, inner).filter(|_| is_free && it.width > 1)?, y))
        })?;
        let rest = self.binary(it.op, x, y);
        Some(self.build_imm(it.op, rest, imm))
    }

    /// `apply` is the operation, which must be monotonic in each operand.
    fn prove_no_wrap(&mut self, it: Binary, apply: fn(i128, i128) -> i128) {
        let (a, b) = (self.bits(it.a), self.bits(it.b));
        if a.sign_bits() == 1 && !a.is_non_negative() {
            return;
        }
        for (flag, is_signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
            let ((a_min, a_max), (b_min, b_max)) = (a.range(is_signed), b.range(is_signed));
            let least = if is_signed { -1 << (it.width - 1) } else { 0 };
            let fits = |(a, b)| (least..=least + i128::from(it.all_ones())).contains(&apply(a, b));
            self.promise(
                flag,
                [(a_min, b_min), (a_min, b_max), (a_max, b_min), (a_max, b_max)].into_iter().all(fits),
            );
        }
    }

    pub(super) fn sub(&mut self, it: Binary) -> Option<Value> {
        if it.a == it.b {
            return Some(self.f.zero(it.ty));
        }
        if let Some(imm) = it.imm {
            let negated = imm.wrapping_neg() & it.all_ones();
            let flags = if negated == imm { Flags::empty() } else { it.flags & Flags::NSW };
            return Some(self.with(flags).binary_imm(Op::Add, it.a, negated as i64));
        }
        if let Some(rest) = self.beside(Op::Add, it.a, it.b) {
            return Some(rest);
        }
        if let Some(rest) = self.beside(Op::Add, it.b, it.a) {
            return Some(self.neg(rest));
        }
        match self.made_by(Op::Sub, it.b) {
            Some([x, y]) if x == it.a => return Some(y),
            Some([zero, y]) if self.f.as_splat(zero) == Some(0) => {
                return Some(self.binary(Op::Add, it.a, y));
            }
            _ => {}
        }
        let (first, (x, second)) = (self.f.as_splat(it.a)?, self.with_imm(Op::Add, it.b)?);
        let difference = self.constant(it.ty, first.wrapping_sub(second));
        Some(self.binary(Op::Sub, difference, x))
    }

    pub(super) fn mul(&mut self, it: Binary) -> Option<Value> {
        self.prove_no_wrap(it, i128::saturating_mul);
        let (imm, flags) = (it.imm?, self.f.flags(self.inst));
        if imm.is_power_of_two() {
            let amount = imm.trailing_zeros();
            let flags = if amount + 1 < it.width { flags } else { flags - Flags::NSW };
            return Some(if imm == 1 {
                it.a
            } else {
                self.with(flags).binary_imm(Op::Shl, it.a, amount.into())
            });
        }
        if imm == it.all_ones() {
            return Some(self.neg(it.a));
        }
        let shifted = || {
            self.with_imm(Op::Shl, it.a)
                .and_then(|(x, amount)| Some((x, 1u64.checked_shl(amount.try_into().ok()?)?)))
        };
        let (x, first) = self.with_imm(Op::Mul, it.a).or_else(shifted)?;
        let is_small = first.checked_mul(imm).is_some_and(|product| product <= mask(it.width - 1));
        let flags = if is_small { flags & self.flags_of(it.a) } else { Flags::empty() };
        Some(self.with(flags).binary_imm(Op::Mul, x, first.wrapping_mul(imm) as i64))
    }

    pub(super) fn divide(&mut self, it: Binary) -> Option<Value> {
        let (a, b) = (self.bits(it.a), self.bits(it.b));
        let (is_signed, is_quotient) =
            (matches!(it.op, Op::SDiv | Op::SRem), matches!(it.op, Op::UDiv | Op::SDiv));
        if is_signed && a.is_non_negative() && b.is_non_negative() {
            return Some(self.with(it.flags).binary(
                if is_quotient { Op::UDiv } else { Op::URem },
                it.a,
                it.b,
            ));
        }
        if !is_signed && !is_quotient && a.compare(IntCond::Ult, b) == Some(true) {
            return Some(it.a);
        }
        if !is_signed && let Some(amount) = self.log2(it.b) {
            return Some(if is_quotient {
                self.with(it.flags).binary(Op::LShr, it.a, amount)
            } else {
                let low_bits = self.build_imm(Op::Add, it.b, u64::MAX);
                self.binary(Op::And, it.a, low_bits)
            });
        }
        if it.op == Op::SDiv
            && it.flags.contains(Flags::EXACT)
            && b.is_non_negative()
            && let Some(amount) = self.log2(it.b)
        {
            return Some(self.with(it.flags).binary(Op::AShr, it.a, amount));
        }
        // With 31 bits, the narrow division cannot overflow.
        let fits = if is_signed {
            a.fits_signed(31) && b.fits_signed(32)
        } else {
            a.fits_unsigned(32) && b.fits_unsigned(32)
        };
        if it.width > 32 && fits {
            let [a, b] = [it.a, it.b].map(|x| self.cast(Op::Trunc, it.ty.with_lane(Scalar::Int(32)), x));
            let narrow = self.binary(it.op, a, b);
            return Some(self.cast(if is_signed { Op::SExt } else { Op::ZExt }, it.ty, narrow));
        }
        // A driver knows better how its device should divide.
        let expands = self.stage == Stage::Generic && !self.sweep.cx.platform.has_driver;
        if expands { division::by_constant(self, it.op, it.a, it.b) } else { None }
    }

    /// The exponent of a value that is visibly a power of two.
    fn log2(&mut self, value: Value) -> Option<Value> {
        let ty = self.f.ty(value);
        match (self.f.as_splat(value), self.made_by(Op::Shl, value)) {
            (Some(bits), _) if bits.is_power_of_two() => {
                Some(self.constant(ty, bits.trailing_zeros().into()))
            }
            (_, Some([one, amount])) if self.f.as_splat(one) == Some(1) => Some(amount),
            _ => None,
        }
    }

    pub(super) fn min_max(&mut self, it: Binary) -> Option<Value> {
        let keeps_first = match it.op {
            Op::UMin => IntCond::Ule,
            Op::UMax => IntCond::Uge,
            Op::SMin => IntCond::Sle,
            _ => IntCond::Sge,
        };
        for (x, y) in it.either_way() {
            let absorbs = x == y || self.beside(it.op, x, y).is_some();
            if absorbs || self.bits(x).compare(keeps_first, self.bits(y)) == Some(true) {
                return Some(x);
            }
        }
        self.merge_constants(it)
    }

    /// `(x op c) op d` becomes `x op (c op d)`.
    pub(super) fn merge_constants(&mut self, it: Binary) -> Option<Value> {
        let (imm, (x, first)) = (it.imm?, self.with_imm(it.op, it.a)?);
        let lane = it.ty.lane();
        Some(self.build_imm(it.op, x, fold::evaluate(it.op, lane, &[(lane, first), (lane, imm)])?))
    }

    pub(super) fn integer_unary(&mut self, op: Op) -> Option<Value> {
        let [x] = self.operands();
        match op {
            Op::Abs => self.bits(x).is_non_negative().then_some(x),
            Op::BSwap | Op::BitReverse => self.made_by(op, x).map(|[original]| original),
            _ => None,
        }
    }
}
