//! What readers and passes fail with. The driver adds the file, the function and the source line.

use std::fmt::{Arguments, Display};

use rayon::prelude::*;

use super::Loc;

/// Why a module cannot be compiled. It is one pointer, so that a `Result` comes back in registers.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub(crate) struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: FaultKind,
    message: String,
    loc: Loc,
    others: Vec<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// The input is not legal IR.
    Invalid,
    /// The input is legal, but lanec cannot compile it.
    Unsupported,
    /// The input is past a limit of lanec or of the chip.
    Limit,
    /// One of lanec's checks of its own work failed.
    Internal,
}

impl Fault {
    #[cold]
    fn new(kind: FaultKind, message: Arguments, loc: Loc) -> Self {
        Self(Box::new(Details { kind, message: message.to_string(), loc, others: Vec::new() }))
    }

    pub(crate) fn invalid(message: impl Display, loc: Loc) -> Self {
        Self::new(FaultKind::Invalid, format_args!("{message}"), loc)
    }

    pub(crate) fn unsupported(construct: impl Display, loc: Loc) -> Self {
        Self::new(FaultKind::Unsupported, format_args!("{construct} is not supported"), loc)
    }

    pub(crate) fn limit(what: impl Display, limit: u64, loc: Loc) -> Self {
        Self::new(FaultKind::Limit, format_args!("{what} exceeds the limit of {limit}"), loc)
    }

    pub(crate) fn internal(message: impl Display, loc: Loc) -> Self {
        Self::new(FaultKind::Internal, format_args!("internal error: {message}"), loc)
    }

    /// Fails with all of `faults`, if there are any. The first carries the others.
    #[cfg(feature = "amdgpu")]
    pub(crate) fn unless_none(faults: impl IntoIterator<Item = Self>) -> Result<(), Self> {
        let mut faults = faults.into_iter();
        let Some(mut first) = faults.next() else { return Ok(()) };
        first.0.others.extend(faults);
        Err(first)
    }

    /// The faults that were found together with this one.
    pub(crate) fn others(&self) -> &[Self] {
        &self.0.others
    }

    pub(crate) fn kind(&self) -> FaultKind {
        self.0.kind
    }

    pub(crate) fn loc(&self) -> Loc {
        self.0.loc
    }

    /// Gives it `loc` if it has no location yet.
    pub(crate) fn or_at(mut self, loc: Loc) -> Self {
        if self.0.loc == Loc::default() {
            self.0.loc = loc;
        }
        self
    }
}

/// All results, or the first fault, whichever thread met it.
pub(crate) fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, Fault>>,
) -> Result<Vec<T>, Fault> {
    results.collect::<Vec<_>>().into_iter().collect()
}
