//! Reads registers and constants, with the modifiers that are written around them.

use half::{bf16, f16};

use super::scanner::{Result, Scanner};
use crate::amdgpu::isa::OperandType::{self, *};
use crate::amdgpu::isa::constant::{inline_code, literal_value, truncate, width};
use crate::amdgpu::isa::reg::{FILES, NAMED};
use crate::amdgpu::isa::{Operand, Reg};

/// An operand before its type is known.
#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    pub(super) at: usize,
    pub(super) value: Value,
    pub(super) neg: bool,
    pub(super) abs: bool,
    pub(super) extends_sign: bool,
    /// Whether it is the high half, if it names one.
    pub(super) half: Option<bool>,
    /// The VGPRs after the first, a byte each, if they are listed and do not lie in a row.
    pub(super) scattered: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Off,
    /// A name without a width, as `null` is, has a count of zero.
    Registers(Reg, u8),
    Integer(i64),
    /// The literal dword as it is.
    Literal(u32),
    Float(f64),
}

impl Value {
    /// None if it is a constant that does not fit.
    pub(super) fn typed(self, ty: OperandType, dwords: u8) -> Option<Operand> {
        Some(Operand::Imm(match (self, ty) {
            (Self::Off, _) => return Some(Operand::Off),
            (Self::Registers(first, count), _) => {
                return Some(Operand::tuple(first, if count == 0 { dwords } else { count }));
            }
            (Self::Literal(bits), _) => literal_value(bits, ty),
            (Self::Float(value), F16 | V2F16 | B16) => f16::from_f64(value).to_bits().into(),
            (Self::Float(value), BF16 | V2BF16) => bf16::from_f64(value).to_bits().into(),
            (Self::Float(value), F64 | B64 | I64) => value.to_bits(),
            (Self::Float(value), _) => (value as f32).to_bits().into(),
            (Self::Integer(value), F64 | I64)
                if inline_code(value.cast_unsigned(), ty).is_none() && fits(value, 32) =>
            {
                literal_value(value as u32, ty)
            }
            (Self::Integer(value), SignedImm16) if fits(value, 16) => {
                truncate(i64::from(value as i16).cast_unsigned(), ty)
            }
            (Self::Integer(value), _) => {
                fits(value, width(ty)).then(|| truncate(value.cast_unsigned(), ty))?
            }
        }))
    }
}

/// Signed or unsigned.
fn fits(value: i64, bits: u32) -> bool {
    bits == 64 || (-1 << (bits - 1)..1 << bits).contains(&value)
}

impl Scanner<'_> {
    pub(super) fn operand(&mut self) -> Result<Written> {
        let mut written = Written { at: self.position(), ..Written::default() };
        let mut after_sign = *self;
        // A minus sign before a number is a part of it.
        if after_sign.eat("-")
            && after_sign.rest().starts_with(|it: char| it.is_ascii_alphabetic() || it == '|')
        {
            (*self, written.neg) = (after_sign, true);
        }
        let mut parentheses = 0;
        for (name, flag) in
            [("sext", &mut written.extends_sign), ("neg", &mut written.neg), ("abs", &mut written.abs)]
        {
            if self.eat_call(name) {
                (*flag, parentheses) = (!*flag, parentheses + 1);
            }
        }
        let has_bars = self.eat("|");
        written.abs |= has_bars;
        self.value(&mut written, has_bars)?;
        if has_bars {
            self.expect("|")?;
        }
        (0..parentheses).try_for_each(|_| self.expect(")")).map(|()| written)
    }

    fn value(&mut self, written: &mut Written, has_bars: bool) -> Result<()> {
        written.value = if self.peek_word() == "off" {
            self.word();
            Value::Off
        } else if self.eat("[") {
            self.list(written)?
        } else if self.eat_call("lit") {
            let bits = self.up_to(u32::MAX)?;
            self.expect(")").map(|()| Value::Literal(bits))?
        } else if self.rest().starts_with(|it: char| it.is_ascii_alphabetic()) {
            let word = self.peek_word();
            written.half =
                [(".l", false), (".h", true)].into_iter().find(|it| word.ends_with(it.0)).map(|it| it.1);
            self.registers().map(|(first, count)| Value::Registers(first, count))?
        } else if let Some(value) = self.float() {
            Value::Float(value)
        } else {
            Value::Integer(if has_bars { self.primary()? } else { self.expression()? })
        };
        Ok(())
    }

    /// `v0, v1, v[4:5]]`
    fn list(&mut self, written: &mut Written) -> Result<Value> {
        let (first, mut count) = self.registers()?;
        let (mut is_in_row, mut others) = (true, 0_u32);
        while self.eat(",") && count < 32 {
            let (next, more) = self.registers()?;
            is_in_row &= next == first.offset(count.into());
            others |= u32::from(next.number() as u8).unbounded_shl(8 * u32::from(count.max(1) - 1));
            count += more;
        }
        self.expect("]")?;
        written.scattered = (!is_in_row).then_some(others);
        Ok(Value::Registers(first, if is_in_row { count } else { 1 }))
    }

    /// The first register and their number. That is zero for a name that suits one dword and two.
    pub(crate) fn registers(&mut self) -> Result<(Reg, u8)> {
        let (start, word) = (*self, self.word());
        let name = word.trim_end_matches(".l").trim_end_matches(".h");
        let is_called = |full: &str| full == name || full.strip_prefix("src_") == Some(name);
        for &(reg, single, pair) in &NAMED {
            match (is_called(single), pair.is_some_and(is_called)) {
                (true, true) => return Ok((reg, 0)),
                (false, false) => {}
                (_, is_pair) => return Ok((reg, 1 + u8::from(is_pair))),
            }
        }
        if let Some(half) =
            ["flat_scratch", "flat_scratch_lo", "flat_scratch_hi"].into_iter().position(is_called)
        {
            return Ok((Reg::FLAT_SCRATCH_LO.offset(half as u16 / 2), if half == 0 { 2 } else { 1 }));
        }
        let (prefix, number) = name.split_at(name.find(|it: char| it.is_ascii_digit()).unwrap_or(name.len()));
        let unknown = || start.error(format!("`{word}` is no register"));
        let prefix = if prefix == "acc" { "a" } else { prefix };
        let &(_, base, size) = FILES.iter().find(|file| file.0 == prefix).ok_or_else(unknown)?;
        let (first, last) = if number.is_empty() && self.eat("[") {
            let first = self.up_to(size - 1)?;
            let last = if self.eat(":") { self.up_to(size - 1)? } else { first };
            self.expect("]").map(|()| (first, last))?
        } else {
            number
                .parse()
                .ok()
                .filter(|&index| index < size)
                .map(|index| (index, index))
                .ok_or_else(unknown)?
        };
        let more = last.checked_sub(first).filter(|&more| more < 32);
        let more = more.ok_or_else(|| start.error("no operand has so many registers"))?;
        Ok((Reg::from_number(base + first), more as u8 + 1))
    }
}
