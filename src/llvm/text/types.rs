//! Types. A typed pointer is read as an opaque one, and what it points to is not looked at. A byte type is read as an integer.

use super::lexer::{Kind, Lexer, decimal};
use super::{Parser, well_formed};
use crate::llvm::translate::Nested;
use crate::mir::{AddrSpace, Aggregate, Fault, FloatKind, Opaque, Type};

impl Parser<'_, '_> {
    /// The type of something that has a value.
    #[inline]
    pub(super) fn value_type(&mut self) -> Result<Type, Fault> {
        let start = self.tokens.start;
        match self.ty()? {
            Type::Void => Err(Fault::invalid("a value needs a type with a size", self.tokens.loc_of(start))),
            ty => Ok(ty),
        }
    }

    /// Any type but a function's, of which it takes the result.
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type, Fault> {
        let ty = if self.tokens.kind == Kind::Word { self.keyword_type()? } else { self.other_type()? };
        match self.tokens.kind {
            Kind::Local | Kind::Number | Kind::Global | Kind::Punct(b',') => Ok(ty),
            _ => self.pointer_suffixes(ty),
        }
    }

    fn other_type(&mut self) -> Result<Type, Fault> {
        match self.tokens.kind {
            Kind::Punct(b'<') => self.recall_type(b'>', Self::bracketed_type),
            Kind::Local => self.named_type(),
            _ => self.nested(Self::bracketed_type),
        }
    }

    fn pointer_suffixes(&mut self, mut ty: Type) -> Result<Type, Fault> {
        while self.at_pointer_suffix() {
            if self.tokens.is(b'(') {
                self.tokens.skip()?;
            }
            ty = Type::Ptr(self.address_space()?.unwrap_or_default());
            self.tokens.expect(b'*')?;
        }
        Ok(ty)
    }

    /// Reads a type that usually ends at the first `last`.
    #[inline(never)]
    fn recall_type(&mut self, last: u8, parse: fn(&mut Self) -> Result<Type, Fault>) -> Result<Type, Fault> {
        self.recall(
            self.tokens.through(last),
            |known| &mut known.type_spellings,
            |parser| parser.nested(parse),
        )
    }

    /// Whether `*`, `addrspace(1)*` or `(parameters)*` comes next.
    fn at_pointer_suffix(&self) -> bool {
        let is_suffix = |token: &Lexer| token.kind == Kind::Punct(b'*') || token.word() == b"addrspace";
        if !self.tokens.is(b'(') {
            return is_suffix(&self.tokens);
        }
        let mut ahead = *self.tokens;
        ahead.skip() && is_suffix(&ahead)
    }

    pub(super) fn address_space(&mut self) -> Result<Option<AddrSpace>, Fault> {
        if !self.tokens.eat_word(b"addrspace") {
            return Ok(None);
        }
        self.tokens.expect(b'(')?;
        let number = self.tokens.expect_number()?;
        self.tokens.expect(b')')?;
        self.out.address_space(number).map(Some)
    }

    fn keyword_type(&mut self) -> Result<Type, Fault> {
        let ty = match self.tokens.text {
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            b"i1" => Type::I1,
            b"float" => Type::F32,
            b"double" => Type::F64,
            b"half" => Type::F16,
            b"bfloat" => Type::Float(FloatKind::BFloat),
            b"void" => Type::Void,
            b"token" => Type::Token,
            b"ptr"
                if let Some([space @ b'0'..=b'9', b')', ..]) =
                    self.tokens.rest().strip_prefix(b" addrspace(") =>
            {
                self.tokens.pass(" addrspace(0)".len());
                return Ok(Type::Ptr(AddrSpace((space - b'0').into())));
            }
            b"ptr" => {
                self.tokens.advance();
                return Ok(Type::Ptr(self.address_space()?.unwrap_or_default()));
            }
            b"target" => return self.recall_type(b')', Self::target_type),
            b"fp128" | b"x86_fp80" | b"ppc_fp128" | b"x86_mmx" | b"x86_amx" | b"metadata" | b"label" => {
                return Err(Fault::unsupported(
                    format_args!("the type {}", self.tokens.quoted()),
                    self.tokens.loc(),
                ));
            }
            [b'i' | b'b', digits @ ..] if let Some(bits) = decimal(digits) => self.out.int_type(bits)?,
            _ => return Err(self.tokens.expected("a type")),
        };
        self.tokens.advance();
        Ok(ty)
    }

    fn target_type(&mut self) -> Result<Type, Fault> {
        self.tokens.advance();
        self.tokens.expect(b'(')?;
        let name = self.tokens.expect_string()?.into();
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        while self.tokens.eat(b',') {
            if self.tokens.kind == Kind::Number {
                ints.push(self.tokens.expect_number()? as u32);
            } else {
                types.push(self.ty()?);
            }
        }
        self.tokens.expect(b')')?;
        Ok(self.out.cx_mut().types.intern_opaque(Opaque { name, types: types.into(), ints: ints.into() }))
    }

    fn bracketed_type(&mut self) -> Result<Type, Fault> {
        if self.tokens.eat(b'[') {
            let (length, element) = self.length_and_element(b']')?;
            self.out.aggregate(Aggregate::Array { element, length })
        } else if self.tokens.eat(b'{') {
            self.struct_type(false)
        } else if !self.tokens.eat(b'<') {
            Err(self.tokens.expected("a type"))
        } else if self.tokens.eat(b'{') {
            let ty = self.struct_type(true)?;
            self.tokens.expect(b'>').map(|()| ty)
        } else if self.tokens.word() == b"vscale" {
            Err(Fault::unsupported("a scalable vector", self.tokens.loc()))
        } else {
            let (lanes, lane) = self.length_and_element(b'>')?;
            self.out.vector_type(lane, lanes)
        }
    }

    fn length_and_element(&mut self, close: u8) -> Result<(u64, Type), Fault> {
        let length = self.tokens.expect_number()?;
        self.tokens.expect_word("x")?;
        let element = self.ty()?;
        self.tokens.expect(close).map(|()| (length, element))
    }

    fn struct_type(&mut self, packed: bool) -> Result<Type, Fault> {
        let mut fields = Vec::new();
        self.list(b'}', |parser| parser.ty().map(|field| fields.push(field)))?;
        self.out.aggregate(Aggregate::Struct { fields: fields.into(), packed })
    }

    fn named_type(&mut self) -> Result<Type, Fault> {
        let offset = self.outline.types.get(&self.tokens.name_or_number());
        let &offset = offset.ok_or_else(|| self.tokens.complaint("is not a type that this file defines"))?;
        self.tokens.advance();
        if self.at_pointer_suffix() { Ok(Type::Void) } else { self.type_definition(offset) }
    }

    fn type_definition(&mut self, offset: usize) -> Result<Type, Fault> {
        if let Some(known) = self.known.types.get(&offset) {
            return known.clone();
        }
        // A struct that contains itself has no size.
        self.known.types.insert(offset, Ok(Type::Void));
        let ty = self.visit(offset, |parser| {
            parser.tokens.expect_word("type")?;
            let ty = if parser.tokens.eat_word(b"opaque") { Type::Void } else { parser.ty()? };
            parser.end_of_entity().map(|()| ty)
        });
        self.known.types.insert(offset, ty.clone());
        ty
    }

    pub(super) fn check_types(&mut self) -> Result<(), Fault> {
        let mut offsets: Vec<usize> = self.outline.types.values().copied().collect();
        offsets.sort_unstable();
        offsets.into_iter().try_for_each(|offset| well_formed(self.type_definition(offset)))
    }
}
