//! The lexer, with the small steps that every part of the grammar takes and the faults they raise.

use std::ops::{Deref, DerefMut};

use super::lexer::{Kind, Lexer, decimal};
use crate::mir::{Fault, Loc};

#[derive(Clone, Copy)]
pub(super) struct Tokens<'s> {
    lexer: Lexer<'s>,
    base: Loc,
}

impl<'s> Deref for Tokens<'s> {
    type Target = Lexer<'s>;

    fn deref(&self) -> &Lexer<'s> {
        &self.lexer
    }
}

impl DerefMut for Tokens<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.lexer
    }
}

impl<'s> Tokens<'s> {
    pub(super) fn new(source: &'s [u8], base: Loc) -> Self {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        let start = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        Self { lexer: Lexer::new(source, start), base }
    }

    pub(super) fn at(&self, offset: usize) -> Self {
        Self { lexer: self.lexer.at(offset), base: self.base }
    }

    pub(super) fn loc(&self) -> Loc {
        self.loc_of(self.start)
    }

    pub(super) fn loc_of(&self, offset: usize) -> Loc {
        Loc(self.base.0 + offset as u32)
    }

    /// The token in backquotes, cut short if it is long.
    pub(super) fn quoted(&self) -> String {
        const LONGEST: usize = 60;
        let text = String::from_utf8_lossy(&self.spelling()[..self.spelling().len().min(LONGEST)]);
        let text: String =
            text.chars().map(|char| if char.is_control() { '\u{fffd}' } else { char }).collect();
        format!("`{text}{}`", if self.spelling().len() > LONGEST { "…" } else { "" })
    }

    /// A fault that names this token and then says `what` of it.
    #[cold]
    pub(super) fn complaint(&self, what: impl std::fmt::Display) -> Fault {
        Fault::invalid(format_args!("{} {what}", self.quoted()), self.loc())
    }

    #[cold]
    pub(super) fn expected(&self, what: impl std::fmt::Display) -> Fault {
        let found = match self.kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::Unclosed => "a string that never ends".to_owned(),
            _ => self.quoted(),
        };
        Fault::invalid(format_args!("expected {what}, found {found}"), self.loc())
    }

    pub(super) fn is(&self, punct: u8) -> bool {
        self.kind == Kind::Punct(punct)
    }

    fn eat_if(&mut self, matches: bool) -> bool {
        if matches {
            self.advance();
        }
        matches
    }

    pub(super) fn eat(&mut self, punct: u8) -> bool {
        self.eat_if(self.is(punct))
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &[u8]) -> bool {
        self.eat_if(self.word() == word)
    }

    /// Takes a word if `meaning` knows it.
    pub(super) fn eat_keyword<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let meaning = meaning(str::from_utf8(self.word()).ok().filter(|word| !word.is_empty())?)?;
        self.advance();
        Some(meaning)
    }

    /// Takes a comma, unless a metadata attachment follows it.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        let next = self.is(b',').then(|| self.peek()).filter(|next| next.kind != Kind::Metadata);
        next.map(|next| self.lexer = next).is_some()
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, punct: u8) -> Result<(), Fault> {
        if self.eat(punct) { Ok(()) } else { Err(self.expected_mark(punct)) }
    }

    #[cold]
    fn expected_mark(&self, punct: u8) -> Fault {
        self.expected(format_args!("`{}`", char::from(punct)))
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<(), Fault> {
        if self.eat_word(word.as_bytes()) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<(), Fault> {
        if self.eat_if(self.kind == kind) { Ok(()) } else { Err(self.expected(what)) }
    }

    pub(super) fn expect_keyword<T>(
        &mut self,
        what: &str,
        meaning: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Fault> {
        self.eat_keyword(meaning).ok_or_else(|| self.expected(what))
    }

    pub(super) fn expect_string(&mut self) -> Result<String, Fault> {
        let token = self.lexer;
        self.expect_kind(Kind::String, "a string").map(|()| token.string())
    }

    pub(super) fn expect_number(&mut self) -> Result<u64, Fault> {
        let number = decimal(self.text).filter(|_| self.kind == Kind::Number);
        let number = number.ok_or_else(|| self.expected("a number from 0 to 2^64 - 1"))?;
        self.advance();
        Ok(number)
    }

    /// Skips a token, or a bracket with all that it holds.
    pub(super) fn skip(&mut self) -> Result<(), Fault> {
        if self.lexer.skip() {
            return Ok(());
        }
        match self.kind {
            Kind::Punct(_) => Err(self.complaint("is never closed")),
            _ => Err(self.expected("more text")),
        }
    }

    /// Skips `!7`, `!"text"`, `!{…}` or `!DIKind(…)`.
    pub(super) fn skip_metadata(&mut self) -> Result<(), Fault> {
        let has_group = match self.kind {
            Kind::Punct(b'!') => true,
            Kind::Metadata => self.text[0].is_ascii_alphabetic(),
            _ => return Err(self.expected("metadata")),
        };
        self.advance();
        if has_group { self.skip() } else { Ok(()) }
    }
}
