//! What readers and passes fail with. The driver adds the file, the function and the source line.

use std::fmt::Display;

use super::Loc;

/// Why a module cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    /// The input is not legal IR.
    #[error("{message}")]
    Invalid { message: String, loc: Loc },
    /// The input is legal, but lanec cannot compile it.
    #[error("{construct} is not supported")]
    Unsupported { construct: String, loc: Loc },
    /// The input is past a limit of lanec or of the chip.
    #[error("{what} exceeds the limit of {limit}")]
    Limit { what: String, limit: u64, loc: Loc },
    /// One of lanec's checks of its own work failed.
    #[error("internal error: {message}")]
    Internal { message: String, loc: Loc },
}

impl Fault {
    pub(crate) fn invalid(message: impl Display, loc: Loc) -> Self {
        Self::Invalid { message: message.to_string(), loc }
    }

    pub(crate) fn unsupported(construct: impl Display, loc: Loc) -> Self {
        Self::Unsupported { construct: construct.to_string(), loc }
    }

    pub(crate) fn limit(what: impl Display, limit: u64, loc: Loc) -> Self {
        Self::Limit { what: what.to_string(), limit, loc }
    }

    pub(crate) fn internal(message: impl Display, loc: Loc) -> Self {
        Self::Internal { message: message.to_string(), loc }
    }

    pub(crate) fn loc(&self) -> Loc {
        let (Self::Invalid { loc, .. }
        | Self::Unsupported { loc, .. }
        | Self::Limit { loc, .. }
        | Self::Internal { loc, .. }) = self;
        *loc
    }
}
