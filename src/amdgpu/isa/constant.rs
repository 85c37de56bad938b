//! Constants as operands: inline ones, which cost nothing, and the 32-bit literal after an instruction.
//!
//! A constant is its bits. Those beyond the width of the operand's type do not count.

use super::OperandType::{self, *};

/// The source code that stands for the literal.
pub(super) const LITERAL_CODE: u16 = 255;
const ZERO_CODE: u16 = 128;
const FIRST_FLOAT_CODE: u16 = 240;

/// The inline floats in the order of their codes: spelling, and bits as a half, a float and a double.
const FLOATS: [(&str, [u64; 3]); 9] = [
    ("0.5", [0x3800, 0x3f00_0000, 0x3fe0 << 48]),
    ("-0.5", [0xb800, 0xbf00_0000, 0xbfe0 << 48]),
    ("1.0", [0x3c00, 0x3f80_0000, 0x3ff0 << 48]),
    ("-1.0", [0xbc00, 0xbf80_0000, 0xbff0 << 48]),
    ("2.0", [0x4000, 0x4000_0000, 0x4000 << 48]),
    ("-2.0", [0xc000, 0xc000_0000, 0xc000 << 48]),
    ("4.0", [0x4400, 0x4080_0000, 0x4010 << 48]),
    ("-4.0", [0xc400, 0xc080_0000, 0xc010 << 48]),
    ("0.15915494309189532", [0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882]),
];

pub(super) const fn width(ty: OperandType) -> u32 {
    match ty {
        B16 | F16 | BF16 | Imm16 => 16,
        B64 | I64 | F64 => 64,
        _ => 32,
    }
}

pub(super) const fn truncate(bits: u64, ty: OperandType) -> u64 {
    bits & u64::MAX >> (64 - width(ty))
}

const fn sign_extend(bits: u64, ty: OperandType) -> i64 {
    (bits << (64 - width(ty))).cast_signed() >> (64 - width(ty))
}

/// Which of an inline float's three forms an operand receives. 16-bit integers get the low half of a float.
const fn float_column(ty: OperandType) -> usize {
    match ty {
        F16 | V2F16 => 0,
        B64 | I64 | F64 => 2,
        _ => 1,
    }
}

pub(super) fn inline_code(bits: u64, ty: OperandType) -> Option<u16> {
    match sign_extend(bits, ty) {
        n @ 0..=64 => Some(ZERO_CODE + n as u16),
        n @ -16..0 => Some(ZERO_CODE + (64 - n) as u16),
        // What an inline float means here depends on a modifier, or on the chip.
        _ if matches!(ty, Mixed | BF16 | V2BF16) => None,
        _ => {
            let (bits, column) = (truncate(bits, ty), float_column(ty));
            FLOATS.iter().position(|(_, forms)| forms[column] == bits).map(|i| FIRST_FLOAT_CODE + i as u16)
        }
    }
}

/// The inverse of [`inline_code`].
pub(super) fn inline_value(code: u16, ty: OperandType) -> Option<u64> {
    let bits = match code.checked_sub(ZERO_CODE)? {
        n @ 0..=64 => u64::from(n),
        n @ 65..=80 => 64u64.wrapping_sub(u64::from(n)),
        _ => FLOATS.get(usize::from(code.checked_sub(FIRST_FLOAT_CODE)?))?.1[float_column(ty)],
    };
    let is_bfloat = matches!(ty, BF16 | V2BF16) && code >= FIRST_FLOAT_CODE;
    Some(if is_bfloat { bits >> 16 } else { truncate(bits, ty) })
}

/// Writes the inline constant with this code as assembly.
pub(super) fn fmt_inline(code: u16, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
    match code - ZERO_CODE {
        n @ 0..=64 => write!(f, "{n}"),
        n @ 65..=80 => write!(f, "-{}", n - 64),
        _ => f.write_str(FLOATS[usize::from(code - FIRST_FLOAT_CODE)].0),
    }
}

/// The literal that gives an operand of this type these bits.
pub(super) fn literal(bits: u64, ty: OperandType) -> Option<u32> {
    let bits = truncate(bits, ty);
    let literal = if ty == F64 { (bits >> 32) as u32 } else { bits as u32 };
    let fits_field = ty != SignedImm16 || i16::try_from(literal.cast_signed()).is_ok();
    (fits_field && literal_value(literal, ty) == bits).then_some(literal)
}

/// The inverse of [`literal`].
pub(super) fn literal_value(literal: u32, ty: OperandType) -> u64 {
    match ty {
        F64 => u64::from(literal) << 32,
        I64 => i64::from(literal.cast_signed()).cast_unsigned(),
        _ => truncate(u64::from(literal), ty),
    }
}

/// Whether an operand of this type can have these bits without a literal.
pub(crate) fn is_inline_constant(bits: u64, ty: OperandType) -> bool {
    inline_code(bits, ty).is_some()
}

/// Whether a literal can give an operand of this type these bits. Only some 64-bit values qualify.
pub(crate) fn is_literal(bits: u64, ty: OperandType) -> bool {
    literal(bits, ty).is_some()
}
