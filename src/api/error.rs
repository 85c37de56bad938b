//! Errors, with the place in the input that they are about.

use std::fmt::{self, Display, Formatter};

use super::Source;
use crate::mir::{Fault, FaultKind, SourceLine};

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options name a target or a pass that does not exist, or contradict the input.
    Usage,
    /// The input is not legal IR.
    Invalid,
    /// The input is legal, but lanec cannot compile it.
    Unsupported,
    /// The input is past a limit of lanec or of the chip.
    Limit,
    /// A fault in lanec.
    Internal,
}

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The line's number, from 1.
    pub line: u32,
    /// The number of the character in the line, from 1.
    pub column: u32,
    /// The line itself, without its end.
    pub source_line: String,
}

impl Position {
    fn in_text(text: &[u8], offset: usize) -> Self {
        let (before, after) = text.split_at(offset.min(text.len()));
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let end = before.len() + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let decode = |bytes| String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned();
        Self {
            line: memchr::memchr_iter(b'\n', before).count() as u32 + 1,
            column: decode(&before[start..]).chars().count() as u32 + 1,
            source_line: decode(&text[start..end]),
        }
    }
}

/// Why a module was not compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<String>,
    position: Option<Position>,
    function: Option<String>,
    origin: Option<String>,
    others: Vec<Error>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            file: None,
            position: None,
            function: None,
            origin: None,
            others: Vec::new(),
        }))
    }

    pub(crate) fn of_fault(fault: &Fault) -> Self {
        let kind = match fault.kind() {
            FaultKind::Invalid => ErrorKind::Invalid,
            FaultKind::Unsupported => ErrorKind::Unsupported,
            FaultKind::Limit => ErrorKind::Limit,
            FaultKind::Internal => ErrorKind::Internal,
        };
        Self::new(kind, fault)
    }

    pub(crate) fn in_file(mut self, source: &Source) -> Self {
        self.0.file = Some(source.name().to_owned());
        self
    }

    pub(crate) fn at_offset(mut self, text: &[u8], offset: usize) -> Self {
        self.0.position = Some(Position::in_text(text, offset));
        self
    }

    pub(crate) fn in_function(mut self, function: Option<String>) -> Self {
        self.0.function = function;
        self
    }

    pub(crate) fn with_origin(mut self, line: Option<&SourceLine>) -> Self {
        self.0.origin = line.map(SourceLine::to_string);
        self
    }

    pub(crate) fn with_others(mut self, others: Vec<Self>) -> Self {
        self.0.others = others;
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without where.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name of the [`Source`] that is at fault.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// Where in that file, if it is text.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The function in which the construct at fault is written.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The `file:line:column` that debug information gives for the construct at fault.
    pub fn origin(&self) -> Option<&str> {
        self.0.origin.as_deref()
    }

    /// The errors that were found together with this one, such as further undefined symbols. Each is displayed
    /// on a line of its own.
    pub fn others(&self) -> &[Self] {
        &self.0.others
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match (self.file(), self.position()) {
            (Some(file), Some(Position { line, column, .. })) => write!(out, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(out, "{file}: ")?,
            (None, _) => {}
        }
        if let Some(function) = self.function() {
            write!(out, "in function `{function}`: ")?;
        }
        out.write_str(self.message())?;
        if let Some(origin) = self.origin() {
            write!(out, " (from {origin})")?;
        }
        self.others().iter().try_for_each(|other| write!(out, "\n{other}"))
    }
}

impl std::error::Error for Error {}
