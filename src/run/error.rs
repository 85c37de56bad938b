//! Why a kernel did not run to its end.

use std::fmt;

/// What went wrong. From `MissingWait` on, these are the emulator's checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The binary is not a module that the device takes.
    Load,
    /// The kernel's name, the sizes or the arguments do not fit the module.
    Launch,
    /// The device's driver is missing or reported an error.
    Driver,
    /// The emulator does not know an instruction or a mode.
    Unsupported,
    /// A register was read or overwritten before the wait for its load.
    MissingWait,
    /// An instruction came too soon after one that the hardware does not interlock with.
    Hazard,
    /// An access left its buffer, LDS or scratch, or was misaligned; or a jump left the code.
    Memory,
    /// A value read past the end of memory decided a store, an address or a branch.
    Uninitialised,
    /// A register is beyond the counts in the kernel descriptor.
    Register,
    /// Some waves wait at a barrier that others never reach.
    Barrier,
    /// The launch ran more instructions than its limit.
    StepLimit,
    /// The kernel trapped.
    Trap,
    /// Two waves touch the same memory, one changes it, and nothing orders them.
    Race,
}

impl ErrorKind {
    #[cold]
    pub(super) fn because(self, problem: impl fmt::Display) -> Error {
        Error(Box::new(Details { kind: self, problem: problem.to_string(), place: None, lane: None }))
    }
}

/// An error from loading or running. Its text names the instruction, the wave and the lane, if any.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    problem: String,
    place: Option<String>,
    lane: Option<usize>,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(super) fn in_lane(mut self, lane: usize) -> Self {
        self.0.lane = Some(lane);
        self
    }

    pub(super) fn at(mut self, place: String) -> Self {
        self.0.place = Some(place);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.problem)?;
        self.0.place.iter().try_for_each(|place| write!(f, "\n  {place}"))?;
        self.0.lane.iter().try_for_each(|lane| write!(f, ", lane {lane}"))
    }
}

impl std::error::Error for Error {}
