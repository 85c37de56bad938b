//! What each atomic operation leaves in memory.

use half::{bf16, f16};

use super::super::scalar::{ones, sign_extend};
use crate::amdgpu::isa::{Number, Transfer, Update};

/// From the old value and the two operands.
pub(super) fn apply(
    update: Update,
    Transfer { number, bytes, .. }: Transfer,
    old: u64,
    [a, b]: [u64; 2],
) -> u64 {
    let bits = 8 * u64::from(bytes);
    let signed = |value| sign_extend(value, bits).cast_signed();
    let of_floats = |old: f64, a: f64| match update {
        Update::Min => old.min(a),
        Update::Max => old.max(a),
        _ => old + a,
    };
    let single = |value| f64::from(f32::from_bits(value as u32));
    let each_half = |sum: fn(u16, u16) -> u16| {
        [0, 16]
            .into_iter()
            .map(|shift| u64::from(sum((old >> shift) as u16, (a >> shift) as u16)) << shift)
            .sum()
    };
    let new = match (number, update) {
        (Number::Float, _) if bytes == 4 => (of_floats(single(old), single(a)) as f32).to_bits().into(),
        (Number::Float, _) => of_floats(f64::from_bits(old), f64::from_bits(a)).to_bits(),
        (Number::Halves, _) => each_half(|old, a| (f16::from_bits(old) + f16::from_bits(a)).to_bits()),
        (Number::BFloats, _) => each_half(|old, a| (bf16::from_bits(old) + bf16::from_bits(a)).to_bits()),
        (Number::Signed, Update::Min) => signed(old).min(signed(a)).cast_unsigned(),
        (Number::Signed, Update::Max) => signed(old).max(signed(a)).cast_unsigned(),
        (_, Update::Min) => old.min(a),
        (_, Update::Max) => old.max(a),
        (_, Update::Swap) => a,
        (_, Update::CompareSwap) if old == b => a,
        (_, Update::Add) => old.wrapping_add(a),
        (_, Update::OrderedAdd) if old as u32 == a as u32 => {
            (old >> 32 << 32).wrapping_add(a >> 32 << 32) | old.wrapping_add(1) & ones(32)
        }
        (_, Update::CompareSwap | Update::OrderedAdd) => old,
        (_, Update::Subtract) => old.wrapping_sub(a),
        (_, Update::SubtractFrom) => a.wrapping_sub(old),
        (_, Update::SubtractClamped) => old.saturating_sub(a),
        (_, Update::SubtractIfAble) => old.checked_sub(a).unwrap_or(old),
        (_, Update::Increment) if old >= a => 0,
        (_, Update::Increment) => old + 1,
        (_, Update::Decrement) if old == 0 || old > a => a,
        (_, Update::Decrement) => old - 1,
        (_, Update::And) => old & a,
        (_, Update::Or) => old | a,
        (_, Update::Xor) => old ^ a,
        (_, Update::MaskOr) => old & !a | b,
    };
    new & ones(bits)
}
