//! What is known about the bits of one integer, and how operations carry that over.

use crate::mir::generic::IntCond;

/// The `width` lowest bits.
pub(crate) const fn mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

/// Reads the `width` lowest bits as signed.
pub(crate) const fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// Facts about an integer of at most 64 bits. Of a vector, they hold in every lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub(crate) zeros: u64,
    pub(crate) ones: u64,
    width: u8,
    sign_bits: u8,
}

/// Making and asking.
impl Bits {
    fn new(width: u32, zeros: u64, ones: u64) -> Self {
        let (zeros, ones) = (zeros & mask(width), ones & mask(width));
        let leading = |bits: u64| (bits << (64 - width)).leading_ones();
        Self { zeros, ones, width: width as u8, sign_bits: leading(zeros).max(leading(ones)).max(1) as u8 }
    }

    pub(super) fn unknown(width: u32) -> Self {
        Self { zeros: 0, ones: 0, width: width as u8, sign_bits: 1 }
    }

    pub(super) fn constant(width: u32, value: u64) -> Self {
        let (ones, signed) = (value & mask(width), signed(value, width));
        let sign_bits = (signed ^ signed >> 63).leading_zeros() - (64 - width);
        Self { zeros: ones ^ mask(width), ones, width: width as u8, sign_bits: sign_bits as u8 }
    }

    pub(super) fn at_most(width: u32, max: u64) -> Self {
        Self::new(width, !mask(64 - max.leading_zeros()), 0)
    }

    pub(super) fn multiple_of_power(width: u32, trailing_zeros: u32) -> Self {
        Self::new(width, mask(trailing_zeros), 0)
    }

    pub(super) fn with_sign_bits(self, count: u32) -> Self {
        let count = count.clamp(self.sign_bits(), self.width());
        let top = mask(self.width()) & !mask(self.width() - count);
        let spread = |bits: u64| if bits & top != 0 { bits | top } else { bits };
        let spread = Self::new(self.width(), spread(self.zeros), spread(self.ones));
        Self { sign_bits: spread.sign_bits.max(count as u8), ..spread }
    }

    pub(crate) fn width(self) -> u32 {
        self.width.into()
    }

    pub(crate) fn as_constant(self) -> Option<u64> {
        (self.zeros | self.ones == mask(self.width())).then_some(self.ones)
    }

    /// The greatest value, read as unsigned. It has every bit that may be set.
    pub(crate) fn max(self) -> u64 {
        !self.zeros & mask(self.width())
    }

    pub(crate) fn leading_zeros(self) -> u32 {
        self.max().leading_zeros() - (64 - self.width())
    }

    pub(crate) fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// How many of the highest bits are equal: at least 1.
    pub(crate) fn sign_bits(self) -> u32 {
        self.sign_bits.into()
    }

    pub(crate) fn is_non_negative(self) -> bool {
        self.leading_zeros() > 0
    }

    /// Whether the value is its lowest `bits` bits, zero-extended.
    pub(crate) fn fits_unsigned(self, bits: u32) -> bool {
        self.max() <= mask(bits)
    }

    /// Whether the value is its lowest `bits` bits, sign-extended.
    pub(crate) fn fits_signed(self, bits: u32) -> bool {
        self.width() - self.sign_bits() < bits
    }

    /// The least and the greatest value, read as signed or not.
    pub(crate) fn range(self, is_signed: bool) -> (i128, i128) {
        if !is_signed {
            return (self.ones.into(), self.max().into());
        }
        let (width, sign) = (self.width(), 1 << (self.width() - 1));
        let limit = 1i128 << (width - self.sign_bits());
        let least = signed(self.ones | self.max() & sign, width);
        let greatest = signed(self.max() & !sign | self.ones & sign, width);
        (i128::from(least).max(-limit), i128::from(greatest).min(limit - 1))
    }

    /// The outcome of a comparison, if it is the same for all possible values.
    pub(crate) fn compare(self, cond: IntCond, other: Self) -> Option<bool> {
        use IntCond::*;
        let ((a_min, a_max), (b_min, b_max)) = (self.range(cond.is_signed()), other.range(cond.is_signed()));
        match cond {
            Eq if self.zeros & other.ones != 0 || self.ones & other.zeros != 0 => Some(false),
            Eq => self.as_constant().and(other.as_constant()).map(|_| true),
            Ult | Slt if a_max < b_min => Some(true),
            Ult | Slt => (a_min >= b_max).then_some(false),
            Ugt | Sgt => other.compare(cond.swapped(), self),
            Ne | Ule | Uge | Sle | Sge => self.compare(cond.inverted(), other).map(|holds| !holds),
        }
    }
}

/// Carrying facts over.
impl Bits {
    /// What holds of a value that is one or the other.
    pub(super) fn either(self, other: Self) -> Self {
        let sign_bits = self.sign_bits.min(other.sign_bits);
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, sign_bits, ..self }
    }

    /// What holds of a value of which both are known.
    pub(super) fn both(self, other: Self) -> Self {
        let zeros = self.zeros | other.zeros;
        // Facts can contradict each other only about a value that is poison.
        Self::new(self.width(), zeros, (self.ones | other.ones) & !zeros)
            .with_sign_bits(self.sign_bits().max(other.sign_bits()))
    }

    pub(super) fn not(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros, ..self }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self::new(self.width(), self.zeros | other.zeros, self.ones & other.ones)
            .with_sign_bits(self.sign_bits().min(other.sign_bits()))
    }

    pub(super) fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    pub(super) fn xor(self, other: Self) -> Self {
        let known = (self.zeros | self.ones) & (other.zeros | other.ones);
        let ones = self.ones ^ other.ones;
        Self::new(self.width(), known & !ones, known & ones)
            .with_sign_bits(self.sign_bits().min(other.sign_bits()))
    }

    /// A carry is known where the least and the greatest sum agree on it.
    pub(super) fn add(self, other: Self, carry_in: bool) -> Self {
        let sum = |a: u64, b: u64| a.wrapping_add(b).wrapping_add(carry_in.into());
        let carries = |a: u64, b: u64| sum(a, b) ^ a ^ b;
        let same_carry = !(carries(self.ones, other.ones) ^ carries(self.max(), other.max()));
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & same_carry;
        let least = sum(self.ones, other.ones);
        Self::new(self.width(), known & !least, known & least)
            .with_sign_bits(self.sign_bits().min(other.sign_bits()) - 1)
    }

    pub(super) fn mul(self, other: Self) -> Self {
        let width = self.width();
        let significant = |bits: Self| width - bits.sign_bits() + 1;
        Self::multiple_of_power(width, self.trailing_zeros() + other.trailing_zeros())
            .both(Self::at_most(width, self.max().saturating_mul(other.max())))
            .with_sign_bits((width + 1).saturating_sub(significant(self) + significant(other)))
    }

    pub(super) fn shl(self, amount: u32) -> Self {
        Self::new(self.width(), self.zeros << amount | mask(amount), self.ones << amount)
            .with_sign_bits(self.sign_bits().saturating_sub(amount))
    }

    pub(super) fn lshr(self, amount: u32) -> Self {
        Self::new(self.width(), !(self.max() >> amount), self.ones >> amount)
    }

    pub(super) fn ashr(self, amount: u32) -> Self {
        let shift = |bits| (signed(bits, self.width()) >> amount) as u64;
        Self::new(self.width(), shift(self.zeros), shift(self.ones)).with_sign_bits(self.sign_bits() + amount)
    }

    pub(super) fn zext(self, width: u32) -> Self {
        Self::new(width, !self.max(), self.ones)
    }

    /// Sign-extends or truncates.
    pub(super) fn resize(self, width: u32) -> Self {
        let extend = |bits| signed(bits, self.width()) as u64;
        Self::new(width, extend(self.zeros), extend(self.ones))
            .with_sign_bits((self.sign_bits() + width).saturating_sub(self.width()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A random value, and random facts that are true of it.
    fn sample(rng: &mut fastrand::Rng, width: u32) -> (u64, Bits) {
        let value = (rng.i64(..) >> rng.u32(..64)) as u64 & mask(width);
        let known = [0, rng.u64(..), rng.u64(..) | rng.u64(..), u64::MAX << rng.u32(..64)][rng.usize(..4)];
        let sign_bits = rng.u32(1..=Bits::constant(width, value).sign_bits());
        (value, Bits::new(width, known & !value, known & value).with_sign_bits(sign_bits))
    }

    #[track_caller]
    fn check(bits: Bits, value: u64) {
        let (width, value) = (bits.width(), value & mask(bits.width()));
        assert_eq!((bits.zeros & value, bits.ones & !value), (0, 0), "{bits:x?} of {value:x}");
        assert!(bits.sign_bits() <= Bits::constant(width, value).sign_bits(), "{bits:x?} of {value:x}");
        let (least, greatest) = bits.range(true);
        assert!((least..=greatest).contains(&signed(value, width).into()));
    }

    #[test]
    fn facts_hold_of_every_result() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let width = [1, 3, 8, 32, 64][rng.usize(..5)];
            let ((x, a), (y, b)) = (sample(&mut rng, width), sample(&mut rng, width));
            let (amount, other_width) = (rng.u32(..width), rng.u32(1..=64));
            check(a.and(b), x & y);
            check(a.or(b), x | y);
            check(a.xor(b), x ^ y);
            check(a.either(b), x);
            check(a.add(b, false), x.wrapping_add(y));
            check(a.add(b.not(), true), x.wrapping_sub(y));
            check(a.mul(b), x.wrapping_mul(y));
            check(a.shl(amount), x << amount);
            check(a.lshr(amount), x >> amount);
            check(a.ashr(amount), (signed(x, width) >> amount) as u64);
            check(a.resize(other_width), signed(x, width) as u64);
            check(a.zext(64), x);
            for &cond in IntCond::ALL {
                let exact = Bits::constant(width, x).compare(cond, Bits::constant(width, y));
                assert!(exact.is_some() && [None, exact].contains(&a.compare(cond, b)));
            }
        }
    }
}
