//! Splits text into tokens, one at a time and without allocating.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a type's name or `...`
    Word,
    Number,
    String,
    /// `name:`, `"name":` or `7:`
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name`, `!7` or `!"text"`
    Metadata,
    /// `#7` or `#dbg_value`
    Hash,
    /// `$comdat` or `^summary`
    Other,
    /// Any other byte.
    Punct(u8),
    /// A string or comment that never ends.
    Unclosed,
    End,
}

const NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

pub(in crate::llvm) fn is_name_byte(byte: u8) -> bool {
    NAME[usize::from(byte)]
}

/// A position in the text, and the token that starts there. A copy serves to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'s> {
    source: &'s [u8],
    pub(super) kind: Kind,
    /// The token without its sigil or colon, but with its quotes.
    pub(super) text: &'s [u8],
    pub(super) start: usize,
    end: usize,
}

impl<'s> Lexer<'s> {
    pub(super) fn new(source: &'s [u8], offset: usize) -> Self {
        let mut lexer = Self { source, kind: Kind::End, text: &[], start: offset, end: offset };
        lexer.advance();
        lexer
    }

    pub(super) fn at(&self, offset: usize) -> Self {
        Self::new(self.source, offset)
    }

    pub(super) fn peek(mut self) -> Self {
        self.advance();
        self
    }

    /// The token as it is written.
    pub(super) fn spelling(&self) -> &'s [u8] {
        &self.source[self.start..self.end]
    }

    /// The token if it is a word, and otherwise nothing.
    pub(super) fn word(&self) -> &'s [u8] {
        if self.kind == Kind::Word { self.text } else { &[] }
    }

    /// Nearly every token is a word, a name, a number or a mark, after a little white space.
    pub(super) fn advance(&mut self) {
        let mut start = self.end;
        while let Some(b' ' | b'\n') = self.source.get(start) {
            start += 1;
        }
        match self.source.get(start) {
            Some(b'a'..=b'z') => self.set_or_label(Kind::Word, start, self.name_end(start + 1)),
            Some(&punct @ (b',' | b'=' | b'(' | b')' | b'<' | b'>' | b'[' | b']')) => {
                self.set(Kind::Punct(punct), start, start..start + 1)
            }
            Some(&sigil @ (b'%' | b'@' | b'!'))
                if let end = self.name_end(start + 1)
                    && end > start + 1 =>
            {
                let kind = match sigil {
                    b'%' => Kind::Local,
                    b'@' => Kind::Global,
                    _ => Kind::Metadata,
                };
                self.set(kind, start, start + 1..end)
            }
            Some(b'0'..=b'9') => self.number(start),
            _ => self.advance_from(start),
        }
    }

    /// Goes on with the token at `offset`, or after it.
    pub(super) fn jump(&mut self, offset: usize) {
        self.end = offset;
        self.advance();
    }

    /// The text from the end of this token on.
    pub(super) fn rest(&self) -> &'s [u8] {
        &self.source[self.end..]
    }

    /// Goes on with the token that follows so many bytes of [`Self::rest`].
    pub(super) fn pass(&mut self, bytes: usize) {
        self.jump(self.end + bytes);
    }

    /// The text from this token to the next `last`, if that is near.
    pub(super) fn through(&self, last: u8) -> Option<&'s [u8]> {
        const NEAR: usize = 80;
        let rest = &self.source[self.start..];
        memchr::memchr(last, &rest[..rest.len().min(NEAR)]).map(|end| &rest[..=end])
    }

    #[inline(never)]
    fn advance_from(&mut self, mut start: usize) {
        let first = loop {
            match self.source.get(start) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => start += 1,
                Some(b';' | b'/') if let Some(end) = self.comment_end(start) => start = end,
                Some(&byte) => break byte,
                None => return self.set(Kind::End, start, start..start),
            }
        };
        let next = start + 1;
        match first {
            b'%' => self.name(Kind::Local, start),
            b'@' => self.name(Kind::Global, start),
            b'!' => self.name(Kind::Metadata, start),
            b'#' => self.name(Kind::Hash, start),
            b'"' => match self.string_end(start) {
                Some(end) => self.set_or_label(Kind::String, start, end),
                None => self.set(Kind::Unclosed, start, start..next),
            },
            b'0'..=b'9' | b'-' | b'+' => self.number(start),
            b'$' | b'^' if self.source.get(self.name_end(next)) != Some(&b':') => {
                self.name(Kind::Other, start)
            }
            _ if is_name_byte(first) => self.set_or_label(Kind::Word, start, self.name_end(next)),
            _ => self.set(Kind::Punct(first), start, start..next),
        }
    }

    fn set(&mut self, kind: Kind, start: usize, text: std::ops::Range<usize>) {
        (self.kind, self.start, self.end, self.text) = (kind, start, text.end, &self.source[text]);
    }

    fn set_or_label(&mut self, kind: Kind, start: usize, end: usize) {
        self.set(kind, start, start..end);
        if self.source.get(end) == Some(&b':') {
            (self.kind, self.end) = (Kind::Label, end + 1);
        }
    }

    #[inline(always)]
    fn number(&mut self, start: usize) {
        let mut end = self.name_end(start + 1);
        if self.source.get(end) == Some(&b'+') && matches!(self.source[end - 1], b'e' | b'E' | b'p' | b'P') {
            end = self.name_end(end + 1);
        }
        self.set_or_label(Kind::Number, start, end);
    }

    fn name(&mut self, kind: Kind, sigil: usize) {
        let start = sigil + 1;
        let end = match self.source.get(start) {
            Some(b'"') => self.string_end(start),
            _ => Some(self.name_end(start)),
        };
        match end {
            Some(end) if end > start => self.set(kind, sigil, start..end),
            Some(_) => self.set(Kind::Punct(self.source[sigil]), sigil, sigil..start),
            None => self.set(Kind::Unclosed, sigil, sigil..start),
        }
    }

    #[inline(always)]
    fn name_end(&self, from: usize) -> usize {
        let mut end = from;
        // A piece of a fixed length is searched without a look at the end of the text for each byte.
        while let Some(piece) = self.source[end..].first_chunk::<8>() {
            if let Some(length) = piece.iter().position(|&byte| !is_name_byte(byte)) {
                return end + length;
            }
            end += piece.len();
        }
        while self.source.get(end).is_some_and(|&byte| is_name_byte(byte)) {
            end += 1;
        }
        end
    }

    fn string_end(&self, quote: usize) -> Option<usize> {
        // Most are too short for `memchr` to pay.
        const SHORT: usize = 16;
        let rest = &self.source[quote + 1..];
        let length =
            rest.iter().take(SHORT).position(|&byte| byte == b'"').or_else(|| memchr::memchr(b'"', rest))?;
        Some(quote + 2 + length)
    }

    /// Where the comment at `start` ends, if one starts there.
    fn comment_end(&self, start: usize) -> Option<usize> {
        let length = match &self.source[start..] {
            [b';', rest @ ..] => memchr::memchr2(b'\n', b'\r', rest).map(|length| length + 1),
            [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map(|length| length + 4),
            _ => return None,
        };
        Some(length.map_or(self.source.len(), |length| start + length))
    }

    /// Moves past this token, and if it opens a bracket, past all up to the one that closes it.
    /// Returns false, and stays, if none does.
    pub(super) fn skip(&mut self) -> bool {
        let (open, close) = match self.kind {
            Kind::Punct(b'{') => (b'{', b'}'),
            Kind::Punct(b'[') => (b'[', b']'),
            Kind::Punct(b'(') => (b'(', b')'),
            Kind::Unclosed | Kind::End => return false,
            _ => {
                self.advance();
                return true;
            }
        };
        // A bracket counts unless a string or a comment starts before it.
        let (mut position, mut depth, mut bracket) = (self.end, 1_usize, 0);
        while depth > 0 {
            if bracket < position {
                let Some(distance) = memchr::memchr2(open, close, &self.source[position..]) else {
                    return false;
                };
                bracket = position + distance;
            }
            position = match memchr::memchr3(b'"', b';', b'/', &self.source[position..bracket])
                .map(|gap| position + gap)
            {
                Some(quote) if self.source[quote] == b'"' => {
                    self.string_end(quote).unwrap_or(self.source.len())
                }
                Some(comment) => self.comment_end(comment).unwrap_or(comment + 1),
                None => {
                    depth = if self.source[bracket] == open { depth + 1 } else { depth - 1 };
                    bracket + 1
                }
            };
        }
        self.jump(position);
        true
    }

    /// The bytes of a string, without quotes and escapes.
    pub(super) fn unquoted(&self) -> Cow<'s, [u8]> {
        let [b'"', inner @ .., b'"'] = self.text else { return self.text.into() };
        if !inner.contains(&b'\\') {
            return inner.into();
        }
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let (mut bytes, mut rest) = (Vec::with_capacity(inner.len()), inner);
        loop {
            let byte;
            (byte, rest) = match *rest {
                [b'\\', b'\\', ref rest @ ..] => (b'\\', rest),
                [b'\\', high, low, ref rest @ ..]
                    if let (Some(high), Some(low)) = (digit(high), digit(low)) =>
                {
                    ((high * 16 + low) as u8, rest)
                }
                [byte, ref rest @ ..] => (byte, rest),
                [] => return bytes.into(),
            };
            bytes.push(byte);
        }
    }

    pub(super) fn string(&self) -> String {
        String::from_utf8_lossy(&self.unquoted()).into_owned()
    }

    #[inline]
    pub(super) fn name_or_number(&self) -> Name<'s> {
        decimal(self.text).map_or_else(|| Name::Text(self.unquoted()), Name::Number)
    }
}

/// What follows a sigil. `%1` and `%"1"` differ.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Name<'s> {
    Number(u64),
    Text(Cow<'s, [u8]>),
}

/// The value of a non-empty run of digits that fits in 64 bits.
#[inline]
pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    /// So many digits cannot overflow.
    const SAFE: usize = 19;
    if !(1..=SAFE).contains(&digits.len()) {
        return long_decimal(digits);
    }
    let mut number = 0;
    for &byte in digits {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        number = 10 * number + u64::from(digit);
    }
    Some(number)
}

#[cold]
fn long_decimal(digits: &[u8]) -> Option<u64> {
    digits.first().filter(|first| first.is_ascii_digit())?;
    str::from_utf8(digits).ok()?.parse().ok()
}
