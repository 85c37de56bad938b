//! What the optimiser knows about the machine that a module's triple names.

use crate::mir::{AddrSpace, Context, Function, Inst};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Amdgpu,
    Spirv,
    /// Any other machine. Nothing is assumed about it.
    Host,
}

/// The memory that an address space points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    Private,
    Local,
    Global,
    /// Memory that nothing writes while a kernel runs.
    Constant,
    /// Any of the others.
    Flat,
    Unknown,
}

impl Region {
    pub(super) fn may_overlap(self, other: Self) -> bool {
        self == other || [self, other].iter().any(|region| matches!(region, Self::Flat | Self::Unknown))
    }
}

impl Platform {
    pub(crate) fn of(cx: &Context) -> Self {
        match cx.triple.as_deref() {
            Some(triple) if triple.starts_with("amdgcn") => Self::Amdgpu,
            Some(triple) if triple.starts_with("spir") => Self::Spirv,
            _ => Self::Host,
        }
    }

    /// The region of each address space, by number.
    fn regions(self) -> &'static [Region] {
        use Region::*;
        match self {
            Self::Amdgpu => &[Flat, Global, Unknown, Local, Constant, Private, Constant],
            Self::Spirv => &[Private, Global, Constant, Local, Flat],
            Self::Host => &[],
        }
    }

    pub(crate) fn region(self, space: AddrSpace) -> Region {
        self.regions().get(usize::from(space.0)).copied().unwrap_or(Region::Unknown)
    }

    pub(crate) fn space_of(self, region: Region) -> Option<AddrSpace> {
        self.regions().iter().position(|&other| other == region).map(|number| AddrSpace(number as u16))
    }
}

/// The name of the AMDGPU intrinsic that `inst` calls, after `llvm.amdgcn.`.
pub(super) fn amdgpu_intrinsic<'a>(cx: &'a Context, f: &Function, inst: Inst) -> Option<&'a str> {
    cx.symbols[f.callee(inst)?].name.strip_prefix("llvm.amdgcn.")
}
