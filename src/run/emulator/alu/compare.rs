//! Comparisons, as their mnemonics spell them: `v_cmp_nge_f32` holds for "less" and "unordered".

use super::precision::Precision;
use super::work::{Value, Work};
use crate::amdgpu::isa::Info;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

#[derive(Clone, Copy)]
pub(super) enum Compare {
    /// Holds if the operands stand in one of these relations.
    Order(u8, Operands),
    Class(Precision),
}

#[derive(Clone, Copy)]
pub(super) enum Operands {
    Float,
    Unsigned,
    I16,
    I32,
    I64,
}

impl Compare {
    pub(super) fn of(info: &Info) -> Option<Self> {
        let [_, "cmp" | "cmpx", condition, ty] = info.name.split('_').collect::<Vec<_>>()[..] else {
            return None;
        };
        let operands = match ty {
            _ if condition == "class" => return Precision::of(info.srcs()[0].ty).map(Self::Class),
            "i16" => Operands::I16,
            "i32" => Operands::I32,
            "i64" => Operands::I64,
            "u16" | "u32" | "u64" => Operands::Unsigned,
            _ => Operands::Float,
        };
        Some(Self::Order(relations(condition)?, operands))
    }

    pub(super) fn is_class(self) -> bool {
        matches!(self, Self::Class(_))
    }

    pub(super) fn run(self, work: &mut Work) {
        match self {
            Self::Order(relations, Operands::Float) => order::<f64>(relations, work),
            Self::Order(relations, Operands::Unsigned) => order::<u64>(relations, work),
            Self::Order(relations, Operands::I16) => order::<i16>(relations, work),
            Self::Order(relations, Operands::I32) => order::<i32>(relations, work),
            Self::Order(relations, Operands::I64) => order::<i64>(relations, work),
            Self::Class(precision) => {
                work.test(|bits: u64, classes: u32| classes >> class(bits, precision) & 1 == 1)
            }
        }
    }
}

fn relations(condition: &str) -> Option<u8> {
    Some(match condition {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => !UNORDERED,
        "u" => UNORDERED,
        "t" | "tru" => !0,
        _ => !relations(condition.strip_prefix('n')?)?,
    })
}

fn order<T: Value + PartialOrd>(relations: u8, work: &mut Work) {
    work.test(|a: T, b: T| {
        let relation = u8::from(a < b) * LESS + u8::from(a == b) * EQUAL + u8::from(a > b) * GREATER;
        relations & if relation == 0 { UNORDERED } else { relation } != 0
    });
}

/// The bit of a class mask: the NaNs, then from negative infinity up to positive infinity.
fn class(bits: u64, precision: Precision) -> u32 {
    let value = precision.widen(bits);
    let size = match value.abs() {
        nan if nan.is_nan() => return u32::from(!super::precision::is_signalling(nan)),
        0.0 => 0,
        f64::INFINITY => 3,
        magnitude => 1 + u32::from(magnitude >= precision.least_normal()),
    };
    if value.is_sign_negative() { 5 - size } else { 6 + size }
}
