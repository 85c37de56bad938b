//! The table of intrinsics.
//!
//! A group opens with what its rows take and give, in the words of [`super::signature::slots`], and with how
//! they behave. A row is a name and how its target lowers it. That column is only tokens here: each back end
//! expands the table for it, so MIR knows no machine instruction. A chip has the rows whose instructions it has.
//!
//! Each file adds its rows for AMDGPU to those of the files before, and hands them on to the next.

pub(crate) mod arithmetic;
pub(crate) mod images;
pub(crate) mod memory;
pub(crate) mod products;
pub(crate) mod wave;

/// Hands the table to the macro `$expand`.
macro_rules! table {
    ($expand:ident) => {
        $crate::mir::intrinsic::table::wave::rows! { $expand }
    };
}
pub(crate) use table;

macro_rules! with_spirv {
    ($expand:ident $($amdgpu:tt)*) => { $expand! {
        amdgpu { $($amdgpu)* }
        spirv {
            [I32] -> [INT], PURE_PER_LANE {
                "spv.thread.id" => Variable(GlobalInvocationId),
                "spv.thread.id.in.group" => Variable(LocalInvocationId),
            }
            [I32] -> [INT], PURE {
                "spv.group.id" => Variable(WorkgroupId),
                "spv.global.offset" => Variable(GlobalOffset),
                "spv.global.size" => Variable(GlobalSize),
                "spv.workgroup.size" => Variable(WorkgroupSize),
                "spv.num.workgroups" => Variable(NumWorkgroups),
            }
            [] -> [I32], PURE_PER_LANE {
                "spv.flattened.thread.id.in.group" => Variable(LocalInvocationIndex),
                "spv.subgroup.local.invocation.id" => Variable(SubgroupLocalInvocationId),
            }
            [] -> [I32], PURE {
                "spv.subgroup.size" => Variable(SubgroupSize),
                "spv.subgroup.max.size" => Variable(SubgroupMaxSize),
                "spv.num.subgroups" => Variable(NumSubgroups),
                "spv.subgroup.id" => Variable(SubgroupId),
            }
            [] -> [], ORDERED_TOGETHER { "spv.group.memory.barrier.with.group.sync" => Barrier }
            [P4] -> [POINTER], PURE { "spv.generic.cast.to.ptr.explicit" => CheckedCast }
        }
    } };
}
pub(crate) use with_spirv;
