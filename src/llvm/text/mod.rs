//! Reads the text that LLVM 15 to 24 write, with opaque or typed pointers.

mod attributes;
mod body;
mod calls;
mod control;
mod debug;
mod floats;
mod globals;
mod instructions;
mod lexer;
mod memory;
mod metadata;
mod outline;
mod tokens;
mod types;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::body::Locals;
use self::calls::CallHead;
use self::globals::Contents;
use self::lexer::Name;
pub(super) use self::lexer::is_name_byte;
use self::outline::{GlobalKind, Outline};
use self::tokens::Tokens;
use super::link::{Header, Linker, Unit};
use super::translate::attributes::Attributes;
use super::translate::intrinsics::Meaning;
use super::translate::{Nested, Translator};
use crate::mir::{Fault, FaultKind, Loc, SourceLines, Symbol, SymbolData, Type};

#[derive(Clone)]
pub(super) struct TextUnit<'s> {
    source: &'s [u8],
    tokens: Tokens<'s>,
    outline: Arc<Outline<'s>>,
    known: Known<'s>,
}

/// What some pieces of text were read as.
type Phrases<'s, T> = FxHashMap<&'s [u8], T>;

/// The entities that have been read.
#[derive(Clone, Default)]
struct Known<'s> {
    /// By the offset of the definition.
    types: FxHashMap<usize, Result<Type, Fault>>,
    type_spellings: Phrases<'s, Type>,
    call_heads: Phrases<'s, CallHead>,
    /// A table for each kind.
    floats: [Phrases<'s, u64>; 4],
    /// What a call of each name is read as, if not as a call.
    callees: FxHashMap<&'s [u8], Option<Meaning>>,
    /// Where the rest of each definition is, whose head has been read.
    contents: FxHashMap<usize, Contents<'s>>,
    attribute_groups: FxHashMap<usize, Attributes>,
    /// The address that each global stands for. Only an alias has an offset.
    globals: Vec<Option<(Symbol, i64)>>,
}

impl<'s> TextUnit<'s> {
    pub(super) fn open(source: &'s [u8], base: Loc) -> Result<Self, Fault> {
        let tokens = Tokens::new(source, base);
        let outline = Outline::new(tokens)?;
        let known = Known { globals: vec![None; outline.globals.len()], ..Known::default() };
        Ok(Self { source, tokens, outline: outline.into(), known })
    }

    fn parser<'p>(&'p mut self, linker: &'p mut Linker) -> Parser<'p, 's> {
        Parser {
            tokens: self.tokens,
            outline: &self.outline,
            known: &mut self.known,
            out: Translator::new(linker),
            locals: Locals::default(),
        }
    }
}

impl Unit for TextUnit<'_> {
    fn copy(&self) -> Box<dyn Unit + '_> {
        Box::new(self.clone())
    }

    fn header(&self) -> &Header {
        &self.outline.header
    }

    fn function_at(&self, loc: Loc) -> Option<String> {
        let mut functions =
            self.outline.globals.iter().filter(|global| global.kind == GlobalKind::Definition);
        let locs =
            |span: &std::ops::Range<usize>| self.tokens.loc_of(span.start)..self.tokens.loc_of(span.end);
        functions.find(|global| locs(&global.span).contains(&loc)).map(|global| global.symbol_name())
    }

    fn source_lines(&self) -> SourceLines {
        debug::source_lines(self.source, self.tokens, &self.outline)
    }

    fn bind_all(&mut self, linker: &mut Linker) -> Result<(), Fault> {
        let mut parser = self.parser(linker);
        parser.check_types()?;
        parser.bind_definitions()?;
        parser.module_metadata()
    }

    fn export(&mut self, linker: &mut Linker, name: &str) -> Result<Option<(usize, SymbolData)>, Fault> {
        match self.outline.global_numbers.get(&Name::Text(name.as_bytes().to_vec().into())) {
            Some(&global) => self.parser(linker).export(global),
            None => Ok(None),
        }
    }

    fn define(&mut self, linker: &mut Linker, global: usize, symbol: Symbol) -> Result<(), Fault> {
        self.parser(linker).define(global, symbol)
    }
}

/// A recursive-descent parser for one global, which reads other entities as it comes to need them.
struct Parser<'p, 's> {
    tokens: Tokens<'s>,
    outline: &'p Outline<'s>,
    known: &'p mut Known<'s>,
    out: Translator<'p>,
    locals: Locals<'s>,
}

impl<'p> Nested<'p> for Parser<'p, '_> {
    fn translator(&mut self) -> &mut Translator<'p> {
        &mut self.out
    }
}

impl<'s> Parser<'_, 's> {
    /// Runs `parse`, unless it has read the same text before. `phrase` is a guess at all that it will read.
    #[inline]
    fn recall<T: Copy>(
        &mut self,
        phrase: Option<&'s [u8]>,
        table: impl for<'k> Fn(&'k mut Known<'s>) -> &'k mut Phrases<'s, T>,
        parse: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Some(phrase) = phrase else { return parse(self) };
        let end = self.tokens.start + phrase.len();
        if let Some(&known) = table(self.known).get(phrase) {
            self.tokens.jump(end);
            return Ok(known);
        }
        let parsed = parse(self)?;
        if self.tokens.at(end).start == self.tokens.start {
            table(self.known).insert(phrase, parsed);
        }
        Ok(parsed)
    }

    /// Runs `parse` on the text at `offset`, and comes back.
    fn visit<T>(
        &mut self,
        offset: usize,
        parse: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let here = (self.tokens, self.out.loc);
        self.seek(offset);
        let result = self.nested(parse);
        (self.tokens, self.out.loc) = here;
        result
    }

    fn seek(&mut self, offset: usize) {
        self.tokens = self.tokens.at(offset);
        self.out.loc = self.tokens.loc();
    }

    /// Parses items with commas between them, and then `close`.
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.tokens.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.tokens.eat(close) {
                return Ok(());
            } else if !self.tokens.eat(b',') {
                return Err(self.tokens.expected(format_args!("`,` or `{}`", char::from(close))));
            }
        }
    }
}

/// An entity that nothing uses must be well-formed, but need not be one that lanec supports.
fn well_formed<T>(result: Result<T, Fault>) -> Result<(), Fault> {
    match result {
        Err(fault) if fault.kind() != FaultKind::Unsupported => Err(fault),
        _ => Ok(()),
    }
}
