//! LLVM IR in and out.
//!
//! A reader indexes its input once and then reads each global when it is asked to, straight into
//! generic MIR. It only decodes: what an LLVM construct means in MIR is up to [`translate`], and
//! which globals are read is up to [`link`].

mod bitcode;
mod foreign_layout;
mod lines;
mod link;
mod print;
mod text;
mod translate;

use std::sync::Arc;

pub(crate) use bitcode::is_bitcode;
pub(crate) use lines::{Line, Lines};
pub(crate) use link::Unlinked;
pub(crate) use print::print;
#[cfg(test)]
pub(crate) use translate::{
    attributes::ATTRIBUTES,
    metadata::{METADATA_KINDS, NAMED_METADATA},
    spirv::{DECORATIONS, EXECUTION_MODES},
};

use self::bitcode::{Bitcode, BitcodeUnit};
use crate::mir::{DataLayout, Fault, Loc, Module, SourceLines};

/// A file to link with, as far as it can be read before a compilation.
pub(crate) struct Library<'s> {
    bytes: &'s [u8],
    base: Loc,
    bitcode: Option<Arc<Bitcode<'s>>>,
}

impl<'s> Library<'s> {
    pub(crate) fn index(bytes: &'s [u8], base: Loc) -> Result<Self, Fault> {
        let bitcode = is_bitcode(bytes).then(|| Bitcode::index(bytes, base)).transpose()?;
        Ok(Self { bytes, base, bitcode: bitcode.map(|file| file.into_library().into()) })
    }

    pub(crate) fn open(&self) -> Result<Input<'s>, Fault> {
        match &self.bitcode {
            Some(file) => Ok(Input(Box::new(BitcodeUnit::new(file.clone())))),
            None => Input::open(self.bytes, self.base),
        }
    }
}

/// An indexed input file.
pub(crate) struct Input<'s>(Box<dyn link::Unit + 's>);

impl<'s> Input<'s> {
    /// `base` is the location of the first byte, which sets this file's apart from other files'.
    pub(crate) fn open(bytes: &'s [u8], base: Loc) -> Result<Self, Fault> {
        Ok(Self(if is_bitcode(bytes) {
            Box::new(BitcodeUnit::new(Bitcode::index(bytes, base)?.into()))
        } else {
            Box::new(text::TextUnit::open(bytes, base)?)
        }))
    }

    pub(crate) fn triple(&self) -> Option<&str> {
        self.0.header().triple.as_deref()
    }

    /// The name of the function that is written at `loc`.
    pub(crate) fn function_at(&self, loc: Loc) -> Option<String> {
        self.0.function_at(loc)
    }

    pub(crate) fn source_lines(&self) -> SourceLines {
        self.0.source_lines()
    }

    /// Reads all its definitions. A target's `layout` overrides the input's own, as in llc.
    pub(crate) fn read(self, layout: Option<&str>) -> Result<Unlinked<'s>, Fault> {
        let header = self.0.header();
        let mut module = Module::default();
        module.context.triple.clone_from(&header.triple);
        module.context.layout = DataLayout::parse(layout.unwrap_or(&header.layout)).map_err(|part| {
            Fault::unsupported(format_args!("`{part}` in the data layout"), header.layout_loc)
        })?;
        let (written, loc) = (header.layout.clone(), header.layout_loc);
        let mut unlinked = Unlinked::read(module, self)?;
        if !written.is_empty() && layout.is_some_and(|layout| layout != written) {
            foreign_layout::check(unlinked.module(), &written, loc)?;
        }
        Ok(unlinked)
    }
}
