//! The input side: a cursor that always rests at the start of a token or at the end of a line.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::Text;
use crate::mir::{Context, Fault, Loc, Symbol, Type};

/// How deep types and constants may nest. Reading them recurses.
const DEEPEST: u32 = 256;

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')
}

/// How the text refers to a value, a block or a symbol.
pub(super) struct Label<'a> {
    /// As written, which identifies the entity.
    pub(super) key: &'a str,
    /// Empty if the label is only a number.
    pub(super) name: String,
}

pub(crate) struct Reader<'a> {
    /// What has been read of the module so far.
    pub(crate) cx: Context,
    pub(super) symbols: FxHashMap<&'a str, Symbol>,
    pub(super) aggregates: FxHashMap<&'a str, Type>,
    source: &'a str,
    rest: &'a str,
    depth: u32,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let (cx, symbols, aggregates) = Default::default();
        let mut reader = Self { cx, symbols, aggregates, source, rest: source, depth: 0 };
        reader.eat("\u{feff}");
        reader.advance(0);
        while reader.eat("\n") {}
        reader
    }

    pub(crate) fn loc(&self) -> Loc {
        Loc((self.source.len() - self.rest.len()) as u32)
    }

    pub(super) fn rewind(&mut self, loc: Loc) {
        self.rest = &self.source[loc.0 as usize..];
    }

    /// The fault of not finding `what` at the cursor.
    pub(crate) fn expected(&self, what: impl Display) -> Fault {
        Fault::invalid(format_args!("expected {what}"), self.loc())
    }

    /// Takes `length` bytes, and the spaces and the comment after them.
    fn advance(&mut self, length: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start_matches([' ', '\t', '\r']);
        if self.rest.starts_with(';') {
            self.rest = self.rest.trim_start_matches(|char| char != '\n');
        }
        token
    }

    pub(super) fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub(crate) fn at_line_end(&self) -> bool {
        self.is_done() || self.at("\n")
    }

    pub(super) fn end_line(&mut self) -> Result<(), Fault> {
        if !self.at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        while self.eat("\n") {}
        Ok(())
    }

    pub(super) fn skip_line(&mut self) {
        self.advance(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1));
    }

    pub(crate) fn at(&self, prefix: &str) -> bool {
        self.rest.starts_with(prefix)
    }

    /// Takes punctuation, if it is next.
    pub(crate) fn eat(&mut self, token: &str) -> bool {
        self.at(token) && !self.advance(token.len()).is_empty()
    }

    pub(crate) fn expect(&mut self, token: &str) -> Result<&mut Self, Fault> {
        if self.eat(token) { Ok(self) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// The next word or number; empty if something else is next.
    pub(crate) fn peek_word(&self) -> &'a str {
        &self.rest[..self.rest.bytes().take_while(|&byte| is_word_byte(byte)).count()]
    }

    pub(crate) fn word(&mut self) -> Option<&'a str> {
        Some(self.advance(self.peek_word().len())).filter(|word| !word.is_empty())
    }

    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub(crate) fn expect_word(&mut self, word: &str) -> Result<&mut Self, Fault> {
        if self.eat_word(word) { Ok(self) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    /// Takes the next word and returns its meaning. If it has none, the fault asks for `what`.
    pub(crate) fn word_as<T>(
        &mut self,
        what: &str,
        meaning: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, Fault> {
        let found = meaning(self.peek_word()).ok_or_else(|| self.expected(what))?;
        self.word();
        Ok(found)
    }

    pub(crate) fn read<T: Text>(&mut self) -> Result<T, Fault> {
        self.nested(T::read)
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        if self.depth == DEEPEST {
            return Err(Fault::limit("the depth of nesting", DEEPEST.into(), self.loc()));
        }
        self.depth += 1;
        let item = read(self);
        self.depth -= 1;
        item
    }

    /// Reads `(item)`.
    pub(crate) fn parenthesized<T: Text>(&mut self) -> Result<T, Fault> {
        let item = self.expect("(")?.read()?;
        self.expect(")")?;
        Ok(item)
    }

    /// Reads items with commas between them, and then `close`.
    pub(crate) fn list<T>(
        &mut self,
        close: &str,
        mut read: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(format_args!("`,` or `{close}`")));
            }
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// Reads `key(value)`, or gives the default if that is not next.
    pub(crate) fn property<T: Text + Default>(&mut self, key: &str) -> Result<T, Fault> {
        if self.eat_word(key) { self.parenthesized() } else { Ok(T::default()) }
    }

    /// Takes as many names of flags as there are.
    pub(crate) fn flags<F: bitflags::Flags>(&mut self) -> F {
        let mut flags = F::empty();
        while let Some(flag) = F::from_name(&self.peek_word().to_ascii_uppercase()) {
            flags.insert(flag);
            self.word();
        }
        flags
    }

    pub(super) fn quoted(&mut self) -> Result<Vec<u8>, Fault> {
        let inside = self.rest.strip_prefix('"').ok_or_else(|| self.expected("a string"))?;
        let length = inside.find(['"', '\n']).filter(|&end| inside[end..].starts_with('"'));
        let length = length.ok_or_else(|| Fault::invalid("this string does not end", self.loc()))?;
        let mut pieces = inside[..length].split('\\');
        let mut bytes = Vec::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
            bytes.push(byte.ok_or_else(|| self.expected("two hexadecimal digits after each `\\`"))?);
            bytes.extend(&piece.as_bytes()[2..]);
        }
        self.advance(length + 2);
        Ok(bytes)
    }

    pub(super) fn label(&mut self, sigil: &str) -> Result<Label<'a>, Fault> {
        let start = self.expect(sigil)?.rest;
        let name = if self.at("\"") {
            self.read()?
        } else {
            let word = self.word().ok_or_else(|| self.expected("a name or a number"))?;
            if word.bytes().all(|byte| byte.is_ascii_digit()) { String::new() } else { word.to_owned() }
        };
        if self.eat("#") {
            self.read::<u32>()?;
        }
        // A quoted name may hold `;`, so a comment is looked for only after the last quote.
        let taken = &start[..start.len() - self.rest.len()];
        let quoted = taken.strip_prefix('"').and_then(|inside| inside.find('"')).map_or(0, |end| end + 2);
        let end = taken[quoted..].find(';').map_or(taken.len(), |comment| quoted + comment);
        Ok(Label { key: taken[..end].trim_end(), name })
    }
}
