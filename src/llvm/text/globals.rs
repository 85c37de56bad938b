//! Variables, aliases and the headers of functions.

use std::sync::Arc;

use smallvec::SmallVec;

use super::lexer::{Kind, Name};
use super::outline::{Global, GlobalKind};
use super::{Parser, Tokens, well_formed};
use crate::llvm::translate::attributes::{LINKAGES, VISIBILITIES};
use crate::llvm::translate::metadata::Holder;
use crate::llvm::translate::{is_program_data, unnamed};
use crate::mir::{
    AddrSpace, Fault, FunctionDecl, Linkage, Signature, Symbol, SymbolData, SymbolKind, Type, Value,
    Variable, Visibility,
};

impl Global<'_> {
    pub(super) fn symbol_name(&self) -> String {
        match &self.name {
            Name::Number(number) => unnamed(*number),
            Name::Text(name) => String::from_utf8_lossy(name).into_owned(),
        }
    }
}

type ParameterNames<'s> = Arc<[Option<Tokens<'s>>]>;

/// A global without its contents.
enum Head<'s> {
    Symbol(SymbolData, Contents<'s>),
    /// The offset of the aliasee.
    Alias(usize),
}

/// Where the rest of a global is.
#[derive(Clone)]
pub(super) enum Contents<'s> {
    None,
    Initializer(usize, Type),
    Body {
        /// Each parameter's name, if it has one.
        params: ParameterNames<'s>,
        /// Of the personality, the attachments and the blocks.
        offset: usize,
    },
}

impl<'s> Parser<'_, 's> {
    pub(super) fn bind_definitions(&mut self) -> Result<(), Fault> {
        for kind in [GlobalKind::Data, GlobalKind::Definition, GlobalKind::Declaration] {
            for (number, _) in self.outline.globals.iter().enumerate().filter(|entry| entry.1.kind == kind) {
                match self.head(number) {
                    head if kind == GlobalKind::Declaration => well_formed(head)?,
                    Ok(Head::Alias(_) | Head::Symbol(_, Contents::None)) => {}
                    Ok(Head::Symbol(data, contents)) if is_program_data(&data)? => {
                        self.known.contents.insert(number, contents);
                        let symbol = self.out.linker.bind(data, Some(number))?;
                        self.known.globals[number] = Some((symbol, 0));
                    }
                    head => head.map(drop)?,
                }
            }
        }
        Ok(())
    }

    /// The address of the global that the current token names.
    pub(super) fn global_value(&mut self) -> Result<Value, Fault> {
        let number = self.global_number().ok_or_else(|| self.tokens.complaint("is not defined"))?;
        let (symbol, offset) = match self.known.globals[number] {
            Some(known) => known,
            None => self.bind(number)?,
        };
        self.known.globals[number] = Some((symbol, offset));
        Ok(self.out.symbol_address(symbol, offset))
    }

    pub(super) fn global_number(&self) -> Option<usize> {
        self.outline.global_numbers.get(&self.tokens.name_or_number()).copied()
    }

    fn bind(&mut self, number: usize) -> Result<(Symbol, i64), Fault> {
        match self.head(number)? {
            Head::Symbol(data, Contents::None) => Ok((self.out.linker.bind(data, None)?, 0)),
            Head::Symbol(data, _) => Ok((self.out.linker.bind(data, Some(number))?, 0)),
            Head::Alias(offset) => self.aliasee(offset),
        }
    }

    /// The symbol and offset that the constant at `offset` comes to.
    fn aliasee(&mut self, offset: usize) -> Result<(Symbol, i64), Fault> {
        self.visit(offset, |parser| {
            let value = match parser.constant_expression()? {
                Some(value) => value,
                None => parser.typed_value()?,
            };
            parser.out.as_address(value, "an alias")
        })
    }

    /// What a library gives for the name of a global. For an alias of a function, that is the function.
    pub(super) fn export(&mut self, number: usize) -> Result<Option<(usize, SymbolData)>, Fault> {
        let is_public = !self.visit(self.outline.globals[number].span.start, Self::linkage)?.0.is_local();
        let number = match self.head(number)? {
            Head::Symbol(..) => Some(number),
            Head::Alias(offset) => self.visit(offset, |parser| {
                let is_plain = parser.ty().is_ok() && parser.tokens.kind == Kind::Global;
                let is_function = |&aliasee: &usize| parser.outline.globals[aliasee].kind != GlobalKind::Data;
                Ok(parser.global_number().filter(|aliasee| is_plain && is_function(aliasee)))
            })?,
        };
        let Some(number) = number.filter(|_| is_public) else { return Ok(None) };
        Ok(match self.head(number)? {
            Head::Symbol(_, Contents::None) | Head::Alias(_) => None,
            Head::Symbol(data, _) => Some((number, data)),
        })
    }

    pub(super) fn define(mut self, number: usize, symbol: Symbol) -> Result<(), Fault> {
        let contents = match self.known.contents.remove(&number) {
            Some(contents) => contents,
            None if let Head::Symbol(_, contents) = self.head(number)? => contents,
            None => Contents::None,
        };
        match contents {
            Contents::Initializer(offset, ty) => {
                self.seek(offset);
                let value = self.value(ty)?;
                self.out.initialize(symbol, value)
            }
            Contents::Body { params, offset } => {
                self.seek(offset);
                if self.tokens.eat_word(b"personality") {
                    let personality = self.typed_value()?;
                    self.out.decl_mut(symbol).personality =
                        Some(self.out.as_address(personality, "a personality")?.0);
                }
                while self.tokens.kind == Kind::Metadata {
                    self.attachment(Holder::Function(symbol))?;
                }
                self.body(symbol, &params, self.outline.globals[number].span.len())?;
                self.end_of_entity()?;
                self.out.finish_function();
                Ok(())
            }
            Contents::None => Ok(()),
        }
    }

    fn head(&mut self, number: usize) -> Result<Head<'s>, Fault> {
        let global = &self.outline.globals[number];
        self.visit(global.span.start, |parser| {
            let loc = parser.tokens.loc();
            let (linkage, visibility, is_declaration) = parser.linkage()?;
            let name = global.symbol_name();
            let mut data =
                SymbolData { name, linkage, visibility, space: AddrSpace(0), loc, kind: SymbolKind::Removed };
            let contents = match global.kind {
                GlobalKind::Data if parser.tokens.eat_word(b"alias") => {
                    parser.skip_until(|tokens| tokens.is(b','))?;
                    return Ok(Head::Alias(parser.tokens.peek().start));
                }
                GlobalKind::Data => parser.variable(&mut data, is_declaration, global.span.end)?,
                kind => parser.function(&mut data, kind)?,
            };
            Ok(Head::Symbol(data, contents))
        })
    }

    /// The start of any global. The last result tells whether its linkage marks a declaration.
    fn linkage(&mut self) -> Result<(Linkage, Visibility, bool), Fault> {
        fn find<T: Copy>(table: &[(&str, T)]) -> impl FnOnce(&str) -> Option<T> {
            |word| table.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
        }
        self.tokens.advance();
        self.tokens.eat(b'=');
        self.skip_attachments()?;
        let linkage = self.tokens.eat_keyword(find(LINKAGES));
        self.skip_qualifiers();
        let visibility = self.tokens.eat_keyword(find(VISIBILITIES)).unwrap_or_default();
        self.skip_qualifiers();
        let is_declaration = matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
        Ok((linkage.unwrap_or_default(), visibility, is_declaration))
    }

    fn skip_qualifiers(&mut self) {
        while matches!(
            self.tokens.word(),
            b"dso_local"
                | b"dso_preemptable"
                | b"dllimport"
                | b"dllexport"
                | b"unnamed_addr"
                | b"local_unnamed_addr"
        ) {
            self.tokens.advance();
        }
    }

    fn skip_attachments(&mut self) -> Result<(), Fault> {
        while self.tokens.kind == Kind::Metadata && self.tokens.peek().kind != Kind::Punct(b'=') {
            self.tokens.advance();
            self.tokens.skip_metadata()?;
        }
        Ok(())
    }

    pub(super) fn skip_until(&mut self, stops: impl Fn(&Tokens) -> bool) -> Result<(), Fault> {
        while !stops(&self.tokens) {
            self.tokens.skip()?;
        }
        Ok(())
    }

    /// Skips where a global goes in the object file, and returns whether that was there.
    fn skip_placement(&mut self) -> Result<bool, Fault> {
        match self.tokens.word() {
            b"section" | b"partition" | b"code_model" | b"gc" => {
                self.tokens.advance();
                self.tokens.expect_string()?;
            }
            b"comdat"
            | b"prefalign"
            | b"no_sanitize_address"
            | b"no_sanitize_hwaddress"
            | b"sanitize_address_dyninit" => {
                self.tokens.advance();
                if self.tokens.is(b'(') {
                    self.tokens.skip()?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn variable(
        &mut self,
        data: &mut SymbolData,
        is_declaration: bool,
        end: usize,
    ) -> Result<Contents<'s>, Fault> {
        if matches!(self.tokens.word(), b"thread_local" | b"ifunc") {
            return Err(Fault::unsupported(self.tokens.quoted(), self.tokens.loc()));
        }
        data.space = self.address_space()?.unwrap_or_default();
        let is_externally_initialized = self.tokens.eat_word(b"externally_initialized");
        let is_constant = self.tokens.eat_word(b"constant");
        if !is_constant {
            self.tokens.expect_word("global")?;
        }
        let ty = if is_declaration { self.ty()? } else { self.value_type()? };
        let contents =
            if is_declaration { Contents::None } else { Contents::Initializer(self.tokens.start, ty) };
        if !is_declaration {
            self.skip_initializer(end)?;
        }
        let mut align = self.out.cx().layout.align_of(ty);
        while self.tokens.eat(b',') {
            if self.tokens.eat_word(b"align") {
                align = self.alignment()?;
            } else if !self.skip_placement()? {
                self.attachment(Holder::Other)?;
            }
        }
        self.attributes()?;
        self.end_of_entity()?;
        data.kind = SymbolKind::Variable(Variable {
            ty,
            align,
            is_constant,
            is_externally_initialized,
            initializer: None,
        });
        Ok(contents)
    }

    fn skip_initializer(&mut self, end: usize) -> Result<(), Fault> {
        let mut open_vectors = 0_usize;
        while self.tokens.start < end && (open_vectors > 0 || !self.tokens.is(b',')) {
            open_vectors += usize::from(self.tokens.is(b'<'));
            open_vectors = open_vectors.saturating_sub(self.tokens.is(b'>').into());
            self.tokens.skip()?;
        }
        Ok(())
    }

    fn function(&mut self, data: &mut SymbolData, kind: GlobalKind) -> Result<Contents<'s>, Fault> {
        let (signature, params) = self.prototype()?;
        let mut decl = FunctionDecl::new(self.out.cx_mut().intern_signature(signature));
        self.skip_qualifiers();
        data.space = self.address_space()?.unwrap_or_default();
        let attributes = self.attributes()?;
        decl.attrs = attributes.of_function();
        decl.settings = attributes.settings.unwrap_or_default();
        while self.skip_placement()? {
            self.attributes()?;
        }
        if matches!(self.tokens.word(), b"prefix" | b"prologue") {
            return Err(Fault::unsupported(format_args!("{} data", self.tokens.quoted()), self.tokens.loc()));
        }
        let contents = if kind == GlobalKind::Declaration {
            self.end_of_entity()?;
            Contents::None
        } else {
            Contents::Body { params, offset: self.tokens.start }
        };
        data.kind = SymbolKind::Function(decl);
        Ok(contents)
    }

    /// From the calling convention to the end of the parameters, whose names it also returns.
    fn prototype(&mut self) -> Result<(Signature, ParameterNames<'s>), Fault> {
        let conv = self.calling_convention()?;
        let result = self.attributes()?.of_param(self.ty()?);
        self.tokens.expect_kind(Kind::Global, "the function's name")?;
        self.tokens.expect(b'(')?;
        let (mut params, mut names, mut variadic) =
            (SmallVec::<[_; 16]>::new(), SmallVec::<[_; 16]>::new(), false);
        self.list(b')', |parser| {
            variadic = parser.tokens.eat_word(b"...");
            if !variadic {
                let ty = parser.value_type()?;
                params.push(parser.parameter(ty)?);
                let name = Some(parser.tokens).filter(|name| name.kind == Kind::Local);
                if name.is_some() {
                    parser.tokens.advance();
                }
                names.push(name);
            }
            Ok(())
        })?;
        Ok((Signature { conv, result, params: params[..].into(), variadic }, names[..].into()))
    }
}
