//! Operands: names, constants and constant expressions.

use smallvec::{SmallVec, smallvec};

use super::Parser;
use super::lexer::{Kind, decimal};
use crate::llvm::translate::Nested;
use crate::mir::{Const, Fault, FloatKind, Type, Value};

impl Parser<'_, '_> {
    pub(super) fn typed_value(&mut self) -> Result<Value, Fault> {
        let ty = self.value_type()?;
        self.value(ty)
    }

    /// A comma, a type and a value.
    pub(super) fn next_typed_value(&mut self) -> Result<Value, Fault> {
        self.tokens.expect(b',')?;
        self.typed_value()
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Value, Fault> {
        let start = self.tokens.start;
        let value = if self.tokens.kind == Kind::Local {
            let value = self.local_value(ty)?;
            self.tokens.advance();
            value
        } else {
            self.value_like(ty)?
        };
        if self.out.f.ty(value) == ty { Ok(value) } else { Err(self.mistyped(start, value, ty)) }
    }

    #[cold]
    fn mistyped(&self, start: usize, value: Value, wanted: Type) -> Fault {
        let (actual, wanted) = (self.out.type_name(self.out.f.ty(value)), self.out.type_name(wanted));
        self.tokens.at(start).complaint(format_args!("is a `{actual}`, not a `{wanted}`"))
    }

    /// A value that is of type `ty` unless it has a type of its own.
    #[inline(never)]
    pub(super) fn value_like(&mut self, ty: Type) -> Result<Value, Fault> {
        let value = match (self.tokens.kind, self.tokens.word()) {
            (Kind::Local, _) => self.local_value(ty)?,
            (Kind::Global, _) => self.global_value()?,
            (Kind::Number, _) | (_, [b'u' | b'f', b'0', b'x', ..]) => {
                self.number(ty).ok_or_else(|| self.no_value(ty))?
            }
            (_, b"true") => self.out.f.bool(true),
            (_, b"false") => self.out.f.bool(false),
            (_, b"undef" | b"poison") => self.out.f.undef(ty),
            (_, b"zeroinitializer") => self.out.f.zero(ty),
            (_, b"null") if matches!(ty, Type::Ptr(_)) => self.out.f.zero(ty),
            (_, b"none") => self.out.f.zero(Type::Token),
            _ => return self.nested(|parser| parser.compound_constant(ty)),
        };
        self.tokens.advance();
        Ok(value)
    }

    fn no_value(&self, ty: Type) -> Fault {
        self.tokens.expected(format_args!("a value of type `{}`", self.out.type_name(ty)))
    }

    fn number(&mut self, ty: Type) -> Option<Value> {
        match ty {
            Type::Int(bits @ ..=64) if let Some(number) = signed_decimal(self.tokens.text) => {
                Some(self.out.f.constant(ty, Const::Bits(number & u64::MAX >> (64 - bits))))
            }
            Type::Int(bits) => Some(self.out.integer(bits, &integer_limbs(self.tokens.text, bits)?)),
            Type::Float(kind) => {
                let bits = self.float(kind)?;
                Some(self.out.f.constant(ty, Const::Bits(bits)))
            }
            _ => None,
        }
    }

    /// Each spelling is worked out once, unless it has more than one token.
    fn float(&mut self, kind: FloatKind) -> Option<u64> {
        let (known, text, start) =
            (&mut self.known.floats[kind as usize], self.tokens.text, self.tokens.start);
        known.get(text).copied().or_else(|| {
            let bits = self.tokens.float(kind)?;
            if self.tokens.start == start {
                known.insert(text, bits);
            }
            Some(bits)
        })
    }

    #[inline(never)]
    fn compound_constant(&mut self, ty: Type) -> Result<Value, Fault> {
        self.out.check_size()?;
        if self.tokens.eat(b'[') {
            self.elements(ty, b']')
        } else if self.tokens.eat(b'{') {
            self.elements(ty, b'}')
        } else if self.tokens.eat(b'<') {
            if !self.tokens.eat(b'{') {
                return self.elements(ty, b'>');
            }
            let packed = self.elements(ty, b'}')?;
            self.tokens.expect(b'>').map(|()| packed)
        } else if self.tokens.eat_word(b"c") {
            let bytes = self.tokens.unquoted();
            self.tokens.expect_kind(Kind::String, "a string")?;
            self.out.check_elements(bytes.len())?;
            let parts: Vec<Value> = bytes.iter().map(|&byte| self.out.integer(8, &[byte.into()])).collect();
            self.out.composite(ty, &parts)
        } else if self.tokens.eat_word(b"splat") {
            self.tokens.expect(b'(')?;
            let lane = self.typed_value()?;
            self.tokens.expect(b')')?;
            self.out.composite(ty, &vec![lane; ty.lanes().into()])
        } else if self.tokens.eat_word(b"blockaddress") {
            self.block_address(ty)
        } else if self.tokens.eat_word(b"dso_local_equivalent") || self.tokens.eat_word(b"no_cfi") {
            self.value(ty)
        } else {
            self.constant_expression()?.ok_or_else(|| self.no_value(ty))
        }
    }

    fn elements(&mut self, ty: Type, close: u8) -> Result<Value, Fault> {
        let mut parts = SmallVec::<[Value; 16]>::new();
        self.list(close, |parser| {
            parts.push(parser.typed_value()?);
            parser.out.check_elements(parts.len())
        })?;
        self.out.composite(ty, &parts)
    }

    fn block_address(&mut self, ty: Type) -> Result<Value, Fault> {
        self.tokens.expect(b'(')?;
        let function = self.value(ty)?;
        self.out.check_own_block(function)?;
        self.tokens.expect(b',')?;
        let block = self.block()?;
        self.tokens.expect(b')')?;
        Ok(self.out.f.constant(ty, Const::BlockAddress(block)))
    }
}

/// An integer literal in two's complement, modulo a power of two that covers `bits`.
pub(super) fn integer_limbs(text: &[u8], bits: u16) -> Option<SmallVec<[u64; 2]>> {
    let (is_negative, radix, digits) = match text {
        [b'-', digits @ ..] => (true, 10, digits),
        [b'u', b'0', b'x', digits @ ..] => (false, 16, digits),
        _ => (false, 10, text),
    };
    let mut limbs: SmallVec<[u64; 2]> = smallvec![0; bits.div_ceil(64).into()];
    let multiply_add = |limbs: &mut [u64], factor: u32, addend: u32| {
        limbs.iter_mut().fold(addend.into(), |carry, limb| {
            let high;
            (*limb, high) = limb.carrying_mul(factor.into(), carry);
            high
        });
    };
    for &digit in digits {
        multiply_add(&mut limbs, radix, char::from(digit).to_digit(radix)?);
    }
    if is_negative {
        limbs.iter_mut().for_each(|limb| *limb = !*limb);
        multiply_add(&mut limbs, 1, 1);
    }
    (!digits.is_empty()).then_some(limbs)
}

/// In two's complement.
fn signed_decimal(text: &[u8]) -> Option<u64> {
    match text {
        [b'-', digits @ ..] => decimal(digits).map(u64::wrapping_neg),
        _ => decimal(text),
    }
}
