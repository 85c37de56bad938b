//! The files of a compilation, and the way back from a location to one of them.

use std::borrow::Borrow;
use std::cell::OnceCell;

use super::Error;
use crate::job::Source;
use crate::mir::{Fault, Loc};
use crate::{limits, llvm};

/// The files of one compilation, each with the location of its first byte.
pub(super) struct Sources<'a> {
    /// The main file, and the libraries that the options name.
    given: Vec<(Loc, &'a Source)>,
    /// Which device libraries are needed shows only once the main file is read.
    found: OnceCell<Vec<(Loc, Source)>>,
}

/// Gives consecutive ranges of locations to `sources`, from `first` on.
fn place<S: Borrow<Source>>(first: Loc, sources: impl Iterator<Item = S>) -> Result<Vec<(Loc, S)>, Fault> {
    let mut next = u64::from(first.0);
    let place = |source: S| {
        let base = Loc(next as u32);
        next += source.borrow().bytes().len() as u64 + 1;
        (next <= limits::INPUT_BYTES).then_some((base, source))
    };
    let placed = sources.map(place).collect::<Option<_>>();
    placed.ok_or_else(|| Fault::limit("the size of the input in bytes", limits::INPUT_BYTES, Loc::default()))
}

fn open<S: Borrow<Source>>((base, source): &(Loc, S)) -> Result<llvm::Input<'_>, Fault> {
    llvm::Input::open(source.borrow().bytes(), *base)
}

impl<'a> Sources<'a> {
    pub(super) fn new(main: &'a Source, libraries: &'a [Source]) -> Result<Self, Error> {
        // Location 0 means that there is none, except in MIR text, which counts from there.
        let given = place(Loc(main.as_mir().is_none().into()), [main].into_iter().chain(libraries));
        Ok(Self {
            given: given.map_err(|fault| Error::of_fault(&fault).in_file(main))?,
            found: OnceCell::new(),
        })
    }

    pub(super) fn main(&self) -> &'a Source {
        self.given[0].1
    }

    pub(super) fn open_main(&self) -> Result<llvm::Input<'_>, Fault> {
        open(&self.given[0])
    }

    /// The libraries that the options name, and then those that were `found`.
    pub(super) fn open_libraries(&self, found: Vec<Source>) -> Result<Vec<llvm::Input<'_>>, Fault> {
        let (base, last) = self.given[self.given.len() - 1];
        let found = place(Loc(base.0 + last.bytes().len() as u32 + 1), found.into_iter())?;
        self.given[1..].iter().map(open).chain(self.found.get_or_init(|| found).iter().map(open)).collect()
    }

    pub(super) fn lines(&self) -> llvm::Lines<'a> {
        let mut lines = llvm::Lines::default();
        for (index, &(base, source)) in self.given.iter().enumerate() {
            if !llvm::is_bitcode(source.bytes()) {
                lines.add_ir(base, source.name(), source.bytes(), index == 0);
            }
        }
        let origins = self.open_main().map(|input| input.source_lines()).unwrap_or_default();
        lines
            .with_origins(origins, self.main().made_from.as_ref().map(|text| (self.main().name(), &text[..])))
    }

    pub(super) fn locate(&self, fault: &Fault) -> Error {
        let others = fault.others().iter().map(|other| self.locate(other)).collect();
        let (error, loc) = (Error::of_fault(fault).with_others(others), fault.loc());
        let found = self.found.get().into_iter().flatten().map(|(base, source)| (*base, source));
        let Some((base, source)) = self.given.iter().copied().chain(found).rfind(|(base, _)| *base <= loc)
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
