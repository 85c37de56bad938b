//! The constants of formulas, derived while compiling: coefficients, and the pieces of long numbers.
//!
//! Only correctly rounded arithmetic goes into them, so they are the same on every host.

use std::ops::RangeInclusive;

use super::formula::Term;

pub(crate) fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

pub(crate) fn alternating(n: i32) -> f64 {
    if n % 2 == 0 { 1.0 } else { -1.0 }
}

impl Term<'_> {
    /// The power series whose `n`th coefficient is `coefficient(n)`, for a term within `range`.
    /// `lengths` says how many coefficients a `float` and a `double` get.
    pub(crate) fn series(
        self,
        range: RangeInclusive<f64>,
        lengths: [usize; 2],
        coefficient: fn(i32) -> f64,
    ) -> Self {
        let length = self.format().pick(lengths[0], lengths[1]);
        self.polynomial(&economise((0..).take(3 * length).map(coefficient).collect(), range, length))
    }

    /// This less `n` times a constant, for a whole `n` of up to `n_digits` digits that makes the two
    /// nearly cancel. The constant is taken to `precisions` times the digits of the type.
    pub(super) fn less_multiple(self, n: Self, n_digits: i64, constant: Long, precisions: usize) -> Self {
        // Each product must be exact, unless it is fused.
        let (spare, count) = if self.fuses() { (0, precisions) } else { (n_digits, precisions + 1) };
        let pieces = constant.pieces(self.format().fraction + 1 - spare);
        pieces.take(count).fold(self, |rest, piece| n.mad(-piece, rest))
    }
}

/// Shortens a polynomial to `length` coefficients, with close to the least error in `range`. Of all that
/// have the same leading term, Chebyshev's polynomial is the smallest there, so that is what is dropped.
fn economise(mut coefficients: Vec<f64>, range: RangeInclusive<f64>, length: usize) -> Vec<f64> {
    let (middle, radius) = ((range.end() + range.start()) / 2.0, (range.end() - range.start()) / 2.0);
    let mut chebyshev = vec![vec![1.0], vec![-middle, 1.0]];
    for degree in 2..coefficients.len() {
        let weight = radius * radius / if degree == 2 { 2.0 } else { 4.0 };
        let mut next = [&[0.0], &chebyshev[degree - 1][..]].concat();
        subtract(&mut next, middle, &chebyshev[degree - 1]);
        subtract(&mut next, weight, &chebyshev[degree - 2]);
        chebyshev.push(next);
    }
    for degree in (length..coefficients.len()).rev() {
        let leading = coefficients[degree];
        subtract(&mut coefficients, leading, &chebyshev[degree]);
    }
    coefficients.truncate(length);
    coefficients
}

fn subtract(polynomial: &mut [f64], factor: f64, other: &[f64]) {
    for (own, other) in polynomial.iter_mut().zip(other) {
        *own -= factor * other;
    }
}

/// A constant as a sum, in which each number is the nearest to what those before it leave.
#[derive(Clone, Copy)]
pub(crate) struct Long(pub(super) [f64; 3]);

impl Long {
    /// The leading `digits` digits, and what they leave.
    fn split(self, digits: i64) -> (f64, Self) {
        let exact_sum = |large: f64, small: f64| (large + small, small - (large + small - large));
        let [first, second, third] = self.0;
        let lowest = libm::frexp(first).1 - digits as i32;
        let piece = libm::ldexp(libm::ldexp(first, -lowest).round(), lowest);
        let (first, second) = exact_sum(first - piece, second);
        let (second, third) = exact_sum(second, third);
        (piece, Self([first, second, third]))
    }

    /// The leading `digits` digits, and the nearest number to the rest.
    pub(super) fn halves(self, digits: i64) -> [f64; 2] {
        let (high, rest) = self.split(digits);
        [high, rest.0[0]]
    }

    fn pieces(self, digits: i64) -> impl Iterator<Item = f64> {
        std::iter::successors(Some(self.split(digits)), move |(_, rest)| Some(rest.split(digits)))
            .map(|(piece, _)| piece)
    }
}
