//! Input files, and the way back from a location to one of them.

use std::sync::Arc;

use super::Error;
use crate::mir::{Fault, Loc, text};
use crate::{limits, llvm};

/// A module to compile or to link with: LLVM IR text, LLVM bitcode, or lanec's own MIR text.
/// Clones share the bytes.
#[derive(Clone)]
pub struct Source {
    name: String,
    bytes: Arc<Vec<u8>>,
}

impl Source {
    /// `name` only appears in errors. The bytes themselves tell which format they are in.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: Arc::new(bytes.into()) }
    }

    /// The name that errors give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn as_mir(&self) -> Option<&str> {
        let text = str::from_utf8(&self.bytes).ok()?;
        text::instruction_set(text).map(|_| text)
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Source({:?}, {} bytes)", self.name, self.bytes.len())
    }
}

/// The files of one compilation, the main one first, each with the location of its first byte.
pub(super) struct Sources<'a>(Vec<(Loc, &'a Source)>);

impl<'a> Sources<'a> {
    pub(super) fn new(main: &'a Source, libraries: &'a [Source]) -> Result<Self, Error> {
        // Location 0 means that there is none, except in MIR text, which counts from there.
        let mut next = u64::from(main.as_mir().is_none());
        let place = |source: &'a Source| {
            let base = Loc(next as u32);
            next += source.bytes.len() as u64 + 1;
            if next > limits::INPUT_BYTES {
                let fault = Fault::limit("the size of the input in bytes", limits::INPUT_BYTES, base);
                return Err(Error::of_fault(&fault).in_file(source));
            }
            Ok((base, source))
        };
        [main].into_iter().chain(libraries).map(place).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn main(&self) -> &'a Source {
        self.0[0].1
    }

    /// The main file and the libraries, indexed as LLVM IR.
    pub(super) fn open(&self) -> Result<(llvm::Input<'a>, Vec<llvm::Input<'a>>), Fault> {
        let open = |&(base, source): &(Loc, &'a Source)| llvm::Input::open(source.bytes(), base);
        Ok((open(&self.0[0])?, self.0[1..].iter().map(open).collect::<Result<_, _>>()?))
    }

    /// The lines of the files that are text.
    pub(super) fn lines(&self) -> llvm::Lines<'a> {
        let texts = self.0.iter().filter(|(_, source)| !source.bytes.contains(&0));
        llvm::Lines::new(texts.map(|&(base, source)| (base, source.name(), source.bytes())))
    }

    pub(super) fn locate(&self, fault: &Fault) -> Error {
        let (error, loc) = (Error::of_fault(fault), fault.loc());
        let Some(&(base, source)) = self.0.iter().rfind(|(base, _)| *base <= loc) else {
            return error.in_file(self.main());
        };
        let mut error = error.in_file(source);
        if let Ok(input) = llvm::Input::open(source.bytes(), base) {
            error = error.in_function(input.function_at(loc)).with_origin(input.source_lines().at(loc));
        }
        if llvm::is_bitcode(source.bytes()) {
            error
        } else {
            error.at_offset(source.bytes(), (loc.0 - base.0) as usize)
        }
    }
}
