//! Float literals. Those that are not bit patterns are rounded once, straight to their type.

use std::cmp::Ordering;

use super::lexer::Kind;
use super::tokens::Tokens;
use crate::mir::FloatKind;

impl Tokens<'_> {
    /// The bits of the literal that starts here. Stops at its last token.
    pub(super) fn float(&mut self, kind: FloatKind) -> Option<u64> {
        let text = str::from_utf8(self.text).ok()?;
        let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
        let is_signed = magnitude.len() < text.len();
        let sign = u64::from(text.starts_with('-')) << (kind.bits() - 1);
        let (infinity, quiet) = (kind.encode(f64::INFINITY), 1 << (fraction_bits(kind) - 1));
        let bits = match (magnitude, magnitude.strip_prefix("0x")) {
            ("inf", _) if is_signed => infinity,
            ("qnan", _) if is_signed => infinity | quiet,
            ("nan", _) if is_signed => infinity | quiet | self.payload().filter(|&it| it < quiet)?,
            ("snan", _) if is_signed => infinity | self.payload().filter(|it| (1..quiet).contains(it))?,
            (_, Some(digits)) if digits.contains(['p', 'P']) => binary_fraction(kind, digits)?,
            _ if magnitude.contains('.') => decimal_fraction(kind, magnitude)?,
            _ => bit_pattern(kind, text)?,
        };
        Some(sign | bits)
    }

    /// Moves on to the end of the `(0x…)` that follows.
    fn payload(&mut self) -> Option<u64> {
        let number = self.peek().peek();
        if self.peek().kind != Kind::Punct(b'(') || number.peek().kind != Kind::Punct(b')') {
            return None;
        }
        let payload = hexadecimal(str::from_utf8(number.text).ok()?.strip_prefix("0x")?)?;
        **self = number.peek();
        Some(payload)
    }
}

fn fraction_bits(kind: FloatKind) -> u32 {
    kind.encode(f64::INFINITY).trailing_zeros()
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

/// `f0x…`, or one of the forms from before LLVM 23.
fn bit_pattern(kind: FloatKind, text: &str) -> Option<u64> {
    let own_prefix = match kind {
        FloatKind::Half => "0xH",
        FloatKind::BFloat => "0xR",
        FloatKind::Single | FloatKind::Double => "f0x",
    };
    if let Some(digits) = text.strip_prefix("f0x").or(text.strip_prefix(own_prefix)) {
        return hexadecimal(digits).filter(|bits| bits.unbounded_shr(kind.bits().into()) == 0);
    }
    let double = f64::from_bits(hexadecimal(text.strip_prefix("0x")?)?);
    if !double.is_nan() {
        return Some(kind.encode(double));
    }
    // A NaN keeps the top of its payload.
    let payload = (double.to_bits() & ((1 << 52) - 1)) >> (52 - fraction_bits(kind));
    Some(kind.encode(f64::INFINITY.copysign(double)) | payload.max(1))
}

/// `1.5e-3`
fn decimal_fraction(kind: FloatKind, text: &str) -> Option<u64> {
    let double: f64 = text.parse().ok().filter(|_| text.starts_with(|it: char| it.is_ascii_digit()))?;
    let (below, above) = (kind.encode(double.next_down().max(0.0)), kind.encode(double.next_up()));
    if kind == FloatKind::Double || below == above {
        return Some(kind.encode(double));
    }
    // The double may lie halfway between two narrower floats only because it was rounded.
    let significant = |text: &str| {
        let digits: String =
            text.chars().take_while(|it| !"eE".contains(*it)).filter(|&it| it != '.').collect();
        digits.trim_matches('0').to_owned()
    };
    const ALL_DIGITS: usize = 200;
    Some(match significant(text).cmp(&significant(&format!("{double:.ALL_DIGITS$e}"))) {
        Ordering::Less if is_halfway(kind, double, below, above) => below,
        Ordering::Greater if is_halfway(kind, double, below, above) => above,
        _ => kind.encode(double),
    })
}

fn is_halfway(kind: FloatKind, double: f64, below: u64, above: u64) -> bool {
    let step = match kind.decode(above) {
        f64::INFINITY => kind.decode(below) - kind.decode(below - 1),
        above => above - kind.decode(below),
    };
    double == kind.decode(below) + step / 2.0
}

/// `1.8p-3`, after its `0x`.
fn binary_fraction(kind: FloatKind, text: &str) -> Option<u64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0_u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if significand >> 60 == 0 {
            significand = significand << 4 | digit;
        } else {
            // Digits that do not fit only break ties.
            significand |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(nearest(kind, significand, exponent))
}

/// The float that is nearest to `significand` × 2^`exponent`. Ties go to even.
fn nearest(kind: FloatKind, significand: u64, exponent: i64) -> u64 {
    let Some(top_bit) = significand.checked_ilog2() else { return 0 };
    let (fraction_bits, infinity) = (fraction_bits(kind), kind.encode(f64::INFINITY));
    let bias = (kind.encode(1.0) >> fraction_bits) as i64;
    // Denormal numbers have the exponent of the smallest normal one.
    let scale = (exponent + i64::from(top_bit)).max(1 - bias);
    if scale > bias {
        return infinity;
    }
    // In units of the last place, with 64 more bits after the point.
    let units = match 64 + exponent - scale + i64::from(fraction_bits) {
        ..0 => 0,
        shift => u128::from(significand) << shift,
    };
    let rounded = (units + (1 << 63) - 1 + (units >> 64 & 1)) >> 64;
    // The leading one carries into the exponent.
    (((scale + bias - 1) as u64) << fraction_bits) + rounded as u64
}
