//! Scopes and orderings, as MIR, OpenCL C and SPIR-V number them.

use rspirv::spirv::{self, MemorySemantics};

use crate::mir::generic::{Ordering, Scope};

/// What an LLVM ordering applies to: all memory that threads can share.
pub(super) const ALL_MEMORY: MemorySemantics =
    MemorySemantics::WORKGROUP_MEMORY.union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

/// Each scope with its `memory_scope` value.
const SCOPES: [(Scope, u64, spirv::Scope); 5] = [
    (Scope::Thread, 0, spirv::Scope::Invocation),
    (Scope::Subgroup, 4, spirv::Scope::Subgroup),
    (Scope::Workgroup, 1, spirv::Scope::Workgroup),
    (Scope::Device, 2, spirv::Scope::Device),
    (Scope::System, 3, spirv::Scope::CrossDevice),
];

/// Each ordering with its `memory_order` value, strongest first.
const ORDERINGS: [(Ordering, u64, MemorySemantics); 5] = [
    (Ordering::SeqCst, 5, MemorySemantics::SEQUENTIALLY_CONSISTENT),
    (Ordering::AcqRel, 4, MemorySemantics::ACQUIRE_RELEASE),
    (Ordering::Release, 3, MemorySemantics::RELEASE),
    (Ordering::Acquire, 2, MemorySemantics::ACQUIRE),
    (Ordering::Monotonic, 0, MemorySemantics::RELAXED),
];

pub(super) fn spirv_scope(scope: Scope) -> spirv::Scope {
    SCOPES[scope as usize].2
}

pub(super) fn spirv_semantics(ordering: Ordering) -> MemorySemantics {
    ORDERINGS.iter().find(|row| row.0 == ordering).map_or(MemorySemantics::RELAXED, |row| row.2)
}

/// Who numbered an operand. One that is not constant is read as the widest scope or the strongest
/// ordering, which is right whatever value it takes.
#[derive(Clone, Copy)]
pub(super) enum Numbering {
    OpenCl,
    Spirv,
}

impl Numbering {
    pub(super) fn scope(self, operand: Option<u64>) -> Scope {
        let number = |&(_, opencl, spirv): &(Scope, u64, spirv::Scope)| match self {
            Self::OpenCl => opencl,
            Self::Spirv => spirv as u64,
        };
        SCOPES.iter().find(|row| Some(number(row)) == operand).map_or(Scope::System, |row| row.0)
    }

    pub(super) fn ordering(self, operand: Option<u64>) -> Ordering {
        let row = operand.and_then(|operand| {
            ORDERINGS.iter().find(|&&(_, opencl, spirv)| match self {
                Self::OpenCl => operand == opencl,
                Self::Spirv => MemorySemantics::from_bits_retain(operand as u32).contains(spirv),
            })
        });
        row.map_or(Ordering::SeqCst, |row| row.0)
    }
}
