//! Arithmetic with twice the digits of a type, on the sum of two floats.

use std::ops;

use super::formula::Term;
use super::series::Long;

/// `low` is within a few ulps of `high`'s last digit.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'f> {
    pub(crate) high: Term<'f>,
    pub(crate) low: Term<'f>,
}

impl<'f> Term<'f> {
    /// `self × factor - near`, where the two nearly cancel. The product is not rounded first.
    pub(crate) fn product_less(self, factor: Self, near: Self) -> Self {
        if self.fuses() {
            return self.mad(factor, -near);
        }
        // Halves of the digits multiply exactly.
        let halves = |x: Self| {
            let high = (x.bits() & -1 << (x.format().fraction / 2 + 1)).as_float(x);
            [high, x - high]
        };
        let ([a, b], [c, d]) = (halves(self), halves(factor));
        a * c - near + a * d + b * c + b * d
    }
}

impl<'f> Pair<'f> {
    pub(crate) fn constant(model: Term<'f>, constant: Long) -> Self {
        let [high, low] = constant.halves(model.format().fraction + 1);
        Self { high: model.like(high), low: model.like(low) }
    }

    /// The exact sum, if `large` is the larger in size, or zero.
    pub(crate) fn sum(large: Term<'f>, small: Term<'f>) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }

    pub(crate) fn product(x: Term<'f>, y: Term<'f>) -> Self {
        let high = x * y;
        Self { high, low: x.product_less(y, high) }
    }

    /// Adds a smaller number.
    pub(crate) fn plus(self, small: Term<'f>) -> Self {
        let Self { high, low } = Self::sum(self.high, small);
        Self { high, low: low + self.low }
    }

    /// Adds this to a larger number.
    pub(super) fn added_to(self, large: Term<'f>) -> Self {
        let Self { high, low } = Self::sum(large, self.high);
        Self { high, low: low + self.low }
    }
}

impl<'f> ops::Mul<Term<'f>> for Pair<'f> {
    type Output = Self;

    fn mul(self, factor: Term<'f>) -> Self {
        let Self { high, low } = Self::product(self.high, factor);
        Self { high, low: self.low.mad(factor, low) }
    }
}

impl ops::Mul for Pair<'_> {
    type Output = Self;

    fn mul(self, factor: Self) -> Self {
        let Self { high, low } = self * factor.high;
        Self { high, low: self.high.mad(factor.low, low) }
    }
}
