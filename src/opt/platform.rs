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

/// The most work-items that an AMDGPU work-group has.
const LARGEST_WORK_GROUP: u32 = 1024;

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

/// The greatest work-item id that a call can return, if it is a call that reads one.
pub(super) fn greatest_work_item_id(cx: &Context, f: &Function, call: Inst) -> Option<u32> {
    let axis = amdgpu_intrinsic(cx, f, call)?.strip_prefix("workitem.id.")?;
    let axis = ["x", "y", "z"].iter().position(|&name| name == axis)?;
    let decl = cx.decl(f.symbol);
    let promised = decl
        .reqd_work_group_size
        .map(|size| size[axis])
        .or_else(|| decl.string_attr("amdgpu-flat-work-group-size")?.split_once(',')?.1.trim().parse().ok());
    let size = promised.filter(|size| (1..=LARGEST_WORK_GROUP).contains(size));
    Some(size.unwrap_or(LARGEST_WORK_GROUP) - 1)
}
