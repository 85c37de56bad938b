//! The files of a compilation, and the way back from a location to one of them.

use std::cell::OnceCell;
use std::sync::Arc;

use super::Error;
use super::libraries::{self, Shelf};
use crate::job::Source;
use crate::mir::{Fault, Loc};
use crate::{limits, llvm};

/// The files of one compilation, each with the location of its first byte.
pub(super) struct Sources<'a> {
    /// The main file, and the libraries that the options name.
    given: Vec<(Loc, &'a Source)>,
    /// All libraries. Which device libraries are needed shows only once the main file is read.
    shelf: OnceCell<Arc<Shelf>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(main: &'a Source, libraries: &'a [Source]) -> Result<Self, Error> {
        let refuse = |fault| Error::of_fault(&fault).in_file(main);
        if main.bytes().len() as u64 >= limits::INPUT_BYTES {
            return Err(refuse(Fault::limit(
                "the size of the input in bytes",
                limits::INPUT_BYTES,
                Loc::default(),
            )));
        }
        let mut given = libraries::place(libraries).map_err(refuse)?;
        // Location 0 means that there is none, except in MIR text, which counts from there.
        given.insert(0, (Loc(main.as_mir().is_none().into()), main));
        Ok(Self { given, shelf: OnceCell::new() })
    }

    pub(super) fn main(&self) -> &'a Source {
        self.given[0].1
    }

    pub(super) fn open_main(&self) -> Result<llvm::Input<'_>, Fault> {
        let (base, main) = self.given[0];
        llvm::Input::open(main.bytes(), base)
    }

    pub(super) fn open_libraries(&self, shelf: Arc<Shelf>) -> Result<Vec<llvm::Input<'_>>, Fault> {
        self.shelf.get_or_init(|| shelf).open()
    }

    pub(super) fn lines(&self) -> llvm::Lines<'a> {
        let mut lines = llvm::Lines::default();
        for (index, &(base, source)) in self.given.iter().enumerate() {
            if !llvm::is_bitcode(source.bytes()) {
                lines.add_ir(base, source.name(), source.bytes(), index == 0);
            }
        }
        let origins = self.open_main().map(|input| input.source_lines()).unwrap_or_default();
        let given = self.main().made_from.as_ref().map(|text| (self.main().name(), &text[..]));
        lines.with_origins(origins, given.as_slice())
    }

    pub(super) fn locate(&self, fault: &Fault) -> Error {
        let others = fault.others().iter().map(|other| self.locate(other)).collect();
        let (error, loc) = (Error::of_fault(fault).with_others(others), fault.loc());
        let shelved = self.shelf.get().into_iter().flat_map(|shelf| shelf.files());
        let Some((base, source)) = self.given.iter().copied().chain(shelved).filter(|it| it.0 <= loc).last()
        else {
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
