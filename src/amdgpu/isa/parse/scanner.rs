//! Reads the words and the expressions of one statement.

/// What is wrong, and at which byte of the text.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    pub(crate) at: usize,
    pub(crate) message: String,
}

pub(super) type Result<T> = std::result::Result<T, SyntaxError>;

/// Far more parentheses and signs than anybody writes.
const DEEPEST: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

type Operator = fn(i64, i64) -> Option<i64>;

/// From those that bind least, as the GNU assembler has it.
const OPERATORS: [&[(&str, Operator)]; 3] = [
    &[("+", |a, b| Some(a.wrapping_add(b))), ("-", |a, b| Some(a.wrapping_sub(b)))],
    &[("|", |a, b| Some(a | b)), ("&", |a, b| Some(a & b)), ("^", |a, b| Some(a ^ b))],
    &[
        ("*", |a, b| Some(a.wrapping_mul(b))),
        ("/", i64::checked_div),
        ("%", i64::checked_rem),
        ("<<", |a, b| a.checked_shl(b.try_into().ok()?)),
        (">>", |a, b| a.cast_unsigned().checked_shr(b.try_into().ok()?).map(u64::cast_signed)),
    ],
];

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    /// What is left, from the next token on.
    pub(crate) fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start()
    }

    /// Where the next token starts.
    pub(crate) fn position(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { at: self.position(), message: message.into() }
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let is_there = self.rest().starts_with(token);
        if is_there {
            self.at = self.position() + token.len();
        }
        is_there
    }

    pub(crate) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(format!("expected `{token}`"))) }
    }

    /// A name or a number. It is empty if something else comes next.
    pub(crate) fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        &rest
            [..rest.find(|it: char| !it.is_ascii_alphanumeric() && !"_.$".contains(it)).unwrap_or(rest.len())]
    }

    pub(crate) fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.eat(word);
        word
    }

    /// Takes `name(`.
    pub(super) fn eat_call(&mut self, name: &str) -> bool {
        let mut after = *self;
        let is_there = after.word() == name && after.eat("(");
        if is_there {
            *self = after;
        }
        is_there
    }

    /// The position of the next word among `names`.
    pub(super) fn one_of(&mut self, names: &[&str]) -> Result<usize> {
        let index = names.iter().position(|&name| name == self.peek_word());
        let index = index.ok_or_else(|| self.error(format!("expected one of {}", names.join(", "))))?;
        self.word();
        Ok(index)
    }

    /// An expression from zero to `most`.
    pub(super) fn up_to<T: TryFrom<i64> + Into<i64> + Copy>(&mut self, most: T) -> Result<T> {
        let error = self.error(format!("expected a number from 0 to {}", most.into()));
        let value = self.expression()?;
        T::try_from(value).ok().filter(|_| (0..=most.into()).contains(&value)).ok_or(error)
    }

    /// `[a, b, …]` as fields of `width` bits, the first one lowest, and how many there are.
    pub(super) fn fields(&mut self, width: u32, most: u32) -> Result<(u32, u32)> {
        self.expect("[")?;
        let (mut bits, mut count) = (0, 0);
        while count == 0 || count < most && self.eat(",") {
            bits |= self.up_to((1_u32 << width) - 1)? << (width * count);
            count += 1;
        }
        self.expect("]").map(|()| (bits, count))
    }

    pub(crate) fn expression(&mut self) -> Result<i64> {
        self.binary(0)
    }

    fn binary(&mut self, level: usize) -> Result<i64> {
        let Some(operators) = OPERATORS.get(level) else { return self.primary() };
        let mut value = self.binary(level + 1)?;
        while let Some((_, apply)) = operators.iter().find(|operator| self.eat(operator.0)) {
            let before = *self;
            value = apply(value, self.binary(level + 1)?).ok_or_else(|| before.error("this has no value"))?;
        }
        Ok(value)
    }

    pub(super) fn primary(&mut self) -> Result<i64> {
        if self.depth == DEEPEST {
            return Err(self.error("this expression is nested too deeply"));
        }
        self.depth += 1;
        let value = match ["-", "~", "+", "("].into_iter().find(|token| self.eat(token)) {
            Some("-") => self.primary()?.wrapping_neg(),
            Some("~") => !self.primary()?,
            Some("+") => self.primary()?,
            Some(_) => self.expression().and_then(|value| self.expect(")").map(|()| value))?,
            None => self.integer()?,
        };
        self.depth -= 1;
        Ok(value)
    }

    fn integer(&mut self) -> Result<i64> {
        let word = self.peek_word();
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', _, ..] => (&word[1..], 8),
            _ => (word, 10),
        };
        let value = u64::from_str_radix(digits, radix).map_err(|_| self.error("expected a number"))?;
        self.word();
        Ok(value.cast_signed())
    }

    /// A number with a point or an exponent, if one comes next.
    pub(super) fn float(&mut self) -> Option<f64> {
        let mut end = *self;
        end.eat("-");
        let word = end.word();
        if word.starts_with("0x")
            || !word.starts_with(|it: char| it.is_ascii_digit())
            || !word.contains(['.', 'e', 'E'])
        {
            return None;
        }
        if word.ends_with(['e', 'E']) && (end.eat("-") || end.eat("+")) {
            end.word();
        }
        let value = self.text[self.position()..end.at].parse().ok()?;
        *self = end;
        Some(value)
    }
}
