//! What target-independent passes know about the machine. Each back end describes its own.

use super::{AddrSpace, FunctionDecl, Intrinsic, Type};

/// The default is a machine of which nothing is assumed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Platform {
    /// The region of each address space, by number.
    pub(crate) regions: &'static [Region],
    /// Whether a driver compiles the output again. It knows better how its device divides, indexes registers and
    /// forms addresses, and need not keep denormals or round a `float` quotient correctly.
    pub(crate) has_driver: bool,
    /// Whether the flat pointers that the host passes to a kernel all point into global memory.
    pub(crate) passes_global_pointers: bool,
    /// Whether a wide access to global memory pays at any alignment.
    pub(crate) takes_unaligned_accesses: bool,
    /// Whether one store of a vector of narrow lanes is cheaper than a store for each.
    pub(crate) packs_narrow_stores: bool,
    /// An approximation that is exact for a power of two.
    pub(crate) reciprocal: Option<Intrinsic>,
    /// Gives all lanes the operand of one.
    pub(crate) broadcast: Option<Intrinsic>,
    pub(crate) launch: Option<Launch>,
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

/// How code learns about the grid that it is launched on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Launch {
    /// The most work-items that a work-group has.
    pub(crate) largest_group: u32,
    pub(crate) item_ids: [Intrinsic; 3],
    pub(crate) group_ids: [Intrinsic; 3],
    /// Gives the address of so many bytes, which can always be read.
    pub(crate) packet: (Intrinsic, u64),
    /// Gives the address of `fields`, each of which is three values of a type from an offset on.
    pub(crate) record: Intrinsic,
    pub(crate) fields: &'static [(Quantity, Type, i64)],
}

/// A fact about the grid, along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    WorkItemId,
    GroupId,
    /// How many whole work-groups there are.
    GroupCount,
    GroupSize,
    /// The size of the partial work-group at the end.
    Remainder,
}

impl Region {
    pub(crate) fn may_overlap(self, other: Self) -> bool {
        self == other || [self, other].iter().any(|region| matches!(region, Self::Flat | Self::Unknown))
    }
}

impl Platform {
    pub(crate) fn region(&self, space: AddrSpace) -> Region {
        self.regions.get(usize::from(space.0)).copied().unwrap_or(Region::Unknown)
    }

    pub(crate) fn space_of(&self, region: Region) -> Option<AddrSpace> {
        self.regions.iter().position(|&other| other == region).map(|number| AddrSpace(number as u16))
    }
}

impl Launch {
    pub(crate) fn is_possible_size(&self, size: u32) -> bool {
        (1..=self.largest_group).contains(&size)
    }

    /// The most work-items that a work-group which runs this function may have.
    pub(crate) fn largest_group_of(&self, decl: &FunctionDecl) -> u32 {
        let required = || decl.reqd_work_group_size?.into_iter().try_fold(1, u32::checked_mul);
        decl.settings
            .largest_group
            .or_else(required)
            .filter(|&size| self.is_possible_size(size))
            .unwrap_or(self.largest_group)
    }
}
