//! Finds where each top-level entity starts, skipping all that stands in brackets.
//!
//! Text refers forward to functions, attribute groups and metadata. With the outline, the parser
//! goes and reads those when it meets them, so it never has to patch anything afterwards.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, Name};
use super::{Parser, Tokens};
use crate::llvm::link::Header;
use crate::mir::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GlobalKind {
    /// A variable or an alias.
    Data,
    Definition,
    Declaration,
}

pub(super) struct Global<'s> {
    pub(super) name: Name<'s>,
    pub(super) kind: GlobalKind,
    pub(super) span: Range<usize>,
}

/// Offsets are those of what follows the `=`.
#[derive(Default)]
pub(super) struct Outline<'s> {
    pub(super) header: Header,
    pub(super) globals: Vec<Global<'s>>,
    pub(super) global_numbers: FxHashMap<Name<'s>, usize>,
    pub(super) types: FxHashMap<Name<'s>, usize>,
    pub(super) attribute_groups: FxHashMap<Name<'s>, usize>,
    pub(super) metadata: FxHashMap<Name<'s>, usize>,
}

fn starts_entity(lexer: &Lexer) -> bool {
    match lexer.kind {
        Kind::Local | Kind::Global | Kind::Metadata | Kind::Other => lexer.peek().kind == Kind::Punct(b'='),
        Kind::Word if lexer.text == b"target" => lexer.peek().kind == Kind::Word,
        Kind::Word => matches!(
            lexer.text,
            b"define"
                | b"declare"
                | b"attributes"
                | b"source_filename"
                | b"module"
                | b"uselistorder"
                | b"uselistorder_bb"
        ),
        kind => kind == Kind::End,
    }
}

impl Parser<'_, '_> {
    pub(super) fn end_of_entity(&self) -> Result<(), Fault> {
        if starts_entity(&self.tokens) { Ok(()) } else { Err(self.tokens.expected("the next definition")) }
    }
}

impl<'s> Outline<'s> {
    pub(super) fn new(mut tokens: Tokens<'s>) -> Result<Self, Fault> {
        let mut outline = Self::default();
        while tokens.kind != Kind::End {
            if !starts_entity(&tokens) {
                return Err(tokens.expected("a definition, such as a function or a global variable"));
            }
            outline.add_entity(&mut tokens)?;
        }
        Ok(outline)
    }

    fn add_entity(&mut self, tokens: &mut Tokens<'s>) -> Result<(), Fault> {
        let first = *tokens;
        tokens.advance();
        match (first.kind, first.word()) {
            (Kind::Local, _) => {
                add_assignment(&mut self.types, &first, tokens)?;
                skip_rest(tokens)
            }
            (Kind::Metadata, _) => {
                add_assignment(&mut self.metadata, &first, tokens)?;
                tokens.eat_word(b"distinct");
                tokens.skip_metadata()
            }
            (_, b"attributes") => {
                let name = *tokens;
                tokens.expect_kind(Kind::Hash, "an attribute group such as `#0`")?;
                add_assignment(&mut self.attribute_groups, &name, tokens)?;
                tokens.skip()
            }
            (_, b"target") => {
                let is_triple = tokens.eat_word(b"triple");
                if !is_triple {
                    tokens.expect_word("datalayout")?;
                }
                tokens.expect(b'=')?;
                let (loc, text) = (tokens.loc(), tokens.expect_string()?);
                if is_triple {
                    self.header.triple = Some(text).filter(|text| !text.is_empty());
                } else {
                    (self.header.layout, self.header.layout_loc) = (text, loc);
                }
                Ok(())
            }
            (_, b"source_filename") => tokens.expect(b'=').and_then(|()| tokens.expect_string().map(drop)),
            (_, b"module") => Err(Fault::unsupported("module-level inline assembly", first.loc())),
            (Kind::Global, _) => self.add_global(GlobalKind::Data, &first, first, tokens),
            (_, keyword @ (b"define" | b"declare")) => {
                while tokens.kind != Kind::Global {
                    if starts_entity(tokens) {
                        return Err(Fault::invalid("this function has no name", first.loc()));
                    }
                    tokens.skip()?;
                }
                let kind =
                    if keyword == b"define" { GlobalKind::Definition } else { GlobalKind::Declaration };
                self.add_global(kind, &first, *tokens, tokens)
            }
            _ => skip_rest(tokens),
        }
    }

    fn add_global(
        &mut self,
        kind: GlobalKind,
        first: &Tokens,
        name: Tokens<'s>,
        tokens: &mut Tokens,
    ) -> Result<(), Fault> {
        add_name(&mut self.global_numbers, &name, self.globals.len())?;
        skip_rest(tokens)?;
        self.globals.push(Global { name: name.name_or_number(), kind, span: first.start..tokens.start });
        Ok(())
    }
}

fn skip_rest(tokens: &mut Tokens) -> Result<(), Fault> {
    while !starts_entity(tokens) {
        tokens.skip()?;
    }
    Ok(())
}

fn add_assignment<'s>(
    table: &mut FxHashMap<Name<'s>, usize>,
    name: &Tokens<'s>,
    tokens: &mut Tokens,
) -> Result<(), Fault> {
    tokens.expect(b'=')?;
    add_name(table, name, tokens.start)
}

fn add_name<'s>(
    table: &mut FxHashMap<Name<'s>, usize>,
    name: &Tokens<'s>,
    value: usize,
) -> Result<(), Fault> {
    match table.entry(name.name_or_number()) {
        Entry::Vacant(entry) => entry.insert(value),
        Entry::Occupied(_) => return Err(name.complaint("is defined more than once")),
    };
    Ok(())
}
