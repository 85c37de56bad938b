//! Integer division by a constant, as a multiplication by its scaled reciprocal (Granlund and
//! Montgomery, "Division by invariant integers using multiplication").
//!
//! ```text
//! %q = udiv i32 %x, 10    →    %h = G_UMULH %x, 0xcccccccd
//!                              %q = G_LSHR %h, 3
//! ```

use crate::mir::generic::IntCond;
use crate::mir::{Builder, Op, Value};

/// `x op divisor` for one of the four divisions and remainders, if the divisor is a constant of at
/// most 64 bits, or a splat of one, and is not zero.
pub(crate) fn by_constant(b: &mut Builder, op: Op, x: Value, divisor: Value) -> Option<Value> {
    let bits = u32::from(b.f.ty(x).int_bits()?);
    let unsigned = b.f.as_splat(divisor).filter(|&divisor| divisor != 0)?;
    let quotient = match op {
        Op::URem if unsigned.is_power_of_two() => return Some(b.and(x, (unsigned - 1) as i64)),
        Op::UDiv | Op::URem => unsigned_quotient(b, x, unsigned, bits),
        _ => signed_quotient(b, x, b.f.as_signed(divisor)?, bits),
    };
    if matches!(op, Op::UDiv | Op::SDiv) {
        return Some(quotient);
    }
    let multiple = b.mul(quotient, divisor);
    Some(b.sub(x, multiple))
}

/// `x / divisor` is `x * multiplier >> (bits + shift)`.
#[derive(Clone, Copy, Debug)]
struct Reciprocal {
    multiplier: u128,
    shift: u32,
}

impl Reciprocal {
    /// The one with the least shift that is exact for every `x` up to 2^`magnitude`, exclusive. Its
    /// multiplier has at most `magnitude + 1` bits, or `bits` if that is more.
    fn of(divisor: u64, bits: u32, magnitude: u32) -> Self {
        let divisor = u128::from(divisor);
        let attempt = |shift: u32| {
            let scale = 1u128 << (bits + shift);
            let multiplier = scale.div_ceil(divisor);
            let excess = multiplier * divisor - scale;
            (excess <= scale >> magnitude).then_some(Self { multiplier, shift })
        };
        (0..bits).find_map(attempt).expect("the excess is below the divisor, which is below 2^(bits - 1)")
    }
}

fn shift_right(b: &mut Builder, op: Op, x: Value, amount: u32) -> Value {
    if amount == 0 { x } else { b.binary(op, x, i64::from(amount)) }
}

fn unsigned_quotient(b: &mut Builder, x: Value, divisor: u64, bits: u32) -> Value {
    let twos = divisor.trailing_zeros();
    if divisor.is_power_of_two() {
        return shift_right(b, Op::LShr, x, twos);
    }
    if divisor >> (bits - 1) == 1 {
        let fits = b.icmp(IntCond::Uge, x, divisor as i64);
        return b.cast(Op::ZExt, b.f.ty(x), fits);
    }
    let (mut x, mut reciprocal) = (x, Reciprocal::of(divisor, bits, bits));
    if reciprocal.multiplier >> bits != 0 && twos > 0 {
        x = shift_right(b, Op::LShr, x, twos);
        reciprocal = Reciprocal::of(divisor >> twos, bits, bits - twos);
    }
    let high = b.binary(Op::UMulH, x, reciprocal.multiplier as i64);
    if reciprocal.multiplier >> bits == 0 {
        return shift_right(b, Op::LShr, high, reciprocal.shift);
    }
    // The multiplier's top bit did not fit, so `x` is still to be added, which could overflow.
    let gap = b.sub(x, high);
    let half_gap = b.lshr(gap, 1);
    let mean = b.add(half_gap, high);
    shift_right(b, Op::LShr, mean, reciprocal.shift - 1)
}

fn signed_quotient(b: &mut Builder, x: Value, divisor: i64, bits: u32) -> Value {
    let size = divisor.unsigned_abs();
    let quotient = if size == 1 {
        x
    } else if size.is_power_of_two() {
        let sign = b.sign_mask(x);
        let bias = shift_right(b, Op::LShr, sign, bits - size.ilog2());
        let biased = b.add(x, bias);
        shift_right(b, Op::AShr, biased, size.ilog2())
    } else {
        let Reciprocal { multiplier, shift } = Reciprocal::of(size, bits, bits - 1);
        let mut high = b.binary(Op::SMulH, x, multiplier as i64);
        if multiplier >> (bits - 1) != 0 {
            high = b.add(high, x);
        }
        let floor = shift_right(b, Op::AShr, high, shift);
        let is_negative = shift_right(b, Op::LShr, x, bits - 1);
        b.add(floor, is_negative)
    };
    if divisor < 0 { b.neg(quotient) } else { quotient }
}
