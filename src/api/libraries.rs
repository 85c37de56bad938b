//! Libraries that are read and indexed once, for any number of compilations.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use self_cell::self_cell;

use crate::job::Source;
use crate::llvm::Library;
use crate::mir::{Fault, Loc};
use crate::{limits, llvm};

type Indexed<'s> = Result<Vec<Library<'s>>, Fault>;

self_cell! {
    /// The libraries that one module is linked with, each with the location of its first byte.
    pub(super) struct Shelf {
        owner: Vec<(Loc, Source)>,
        #[covariant]
        dependent: Indexed,
    }
}

impl Shelf {
    pub(super) fn of(libraries: &[Source]) -> Result<Self, Fault> {
        let placed = place(libraries)?.into_iter().map(|(base, source)| (base, source.clone()));
        Ok(Self::new(placed.collect(), |files| {
            files.iter().map(|(base, source)| Library::index(source.bytes(), *base)).collect()
        }))
    }

    pub(super) fn open(&self) -> Result<Vec<llvm::Input<'_>>, Fault> {
        self.borrow_dependent().as_ref().map_err(Fault::clone)?.iter().map(Library::open).collect()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (Loc, &Source)> {
        self.borrow_owner().iter().map(|(base, source)| (*base, source))
    }
}

/// Gives each library its locations. They lie above those of any main file, so an index suits them all.
pub(super) fn place(libraries: &[Source]) -> Result<Vec<(Loc, &Source)>, Fault> {
    let (mut placed, mut next) = (Vec::new(), limits::INPUT_BYTES + 1);
    for library in libraries {
        placed.push((Loc(next as u32), library));
        next += library.bytes().len() as u64 + 1;
        if next > 2 * limits::INPUT_BYTES {
            return Err(Fault::limit(
                "the size of the libraries in bytes",
                limits::INPUT_BYTES,
                Loc::default(),
            ));
        }
    }
    Ok(placed)
}

/// A shelf for each choice of device libraries, which depends on the module.
#[derive(Default)]
pub(super) struct Shelves(Mutex<FxHashMap<Vec<String>, Arc<Shelf>>>);

impl Shelves {
    pub(super) fn get_or_fill<E>(
        &self,
        choice: &[String],
        fill: impl FnOnce() -> Result<Shelf, E>,
    ) -> Result<Arc<Shelf>, E> {
        // A panic in `fill` leaves the map as it was.
        let mut shelves = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !shelves.contains_key(choice) {
            shelves.insert(choice.to_vec(), Arc::new(fill()?));
        }
        Ok(shelves[choice].clone())
    }
}
