//! What each atomic operation leaves in memory.

use super::super::scalar::sign_extend;

/// From the old value and the two operands, as 64-bit integers or doubles.
enum Update {
    Integer(fn(u64, u64, u64) -> u64),
    Signed(fn(i64, i64) -> i64),
    Float(fn(f64, f64) -> f64),
}

pub(super) struct Atomic {
    update: Update,
    bits: u64,
}

impl Atomic {
    /// From the words of a mnemonic, and the letter and the width of its type.
    pub(super) fn of(words: &[&str], letter: &str, bits: usize) -> Option<Self> {
        use Update::*;
        let update = words.iter().find_map(|&word| {
            Some(match (word, letter) {
                ("add", "f") => Float(|old, a| old + a),
                ("min", "f") => Float(f64::min),
                ("max", "f") => Float(f64::max),
                ("min", "i") => Signed(i64::min),
                ("max", "i") => Signed(i64::max),
                (_, "f" | "i") => return None,
                ("min", _) => Integer(|old, a, _| old.min(a)),
                ("max", _) => Integer(|old, a, _| old.max(a)),
                ("add", _) => Integer(|old, a, _| old.wrapping_add(a)),
                ("sub", _) => Integer(|old, a, _| old.wrapping_sub(a)),
                ("csub", _) => Integer(|old, a, _| old.saturating_sub(a)),
                ("rsub", _) => Integer(|old, a, _| a.wrapping_sub(old)),
                ("inc", _) => Integer(|old, limit, _| if old >= limit { 0 } else { old + 1 }),
                ("dec", _) => Integer(|old, limit, _| if old == 0 || old > limit { limit } else { old - 1 }),
                ("and", _) => Integer(|old, a, _| old & a),
                ("or", _) => Integer(|old, a, _| old | a),
                ("xor", _) => Integer(|old, a, _| old ^ a),
                ("mskor", _) => Integer(|old, mask, bits| old & !mask | bits),
                ("swap" | "storexchg", _) => Integer(|_, new, _| new),
                ("cmpswap" | "cmpstore", _) => {
                    Integer(|old, new, expected| if old == expected { new } else { old })
                }
                _ => return None,
            })
        })?;
        Some(Self { update, bits: bits as u64 })
    }

    pub(super) fn apply(&self, old: u64, [a, b]: [u64; 2]) -> u64 {
        let signed = |value| sign_extend(value, self.bits).cast_signed();
        let single = |value| f64::from(f32::from_bits(value as u32));
        match self.update {
            Update::Integer(update) => update(old, a, b),
            Update::Signed(update) => update(signed(old), signed(a)).cast_unsigned(),
            Update::Float(update) if self.bits == 32 => {
                (update(single(old), single(a)) as f32).to_bits().into()
            }
            Update::Float(update) => update(f64::from_bits(old), f64::from_bits(a)).to_bits(),
        }
    }
}
