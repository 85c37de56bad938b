//! OpenCL's built-in variables, from Vulkan's 32-bit ones and from specialisation constants.

use rspirv::spirv::{BuiltIn, GroupOperation, Op as Spv, Scope};

use super::specialization::{GLOBAL_OFFSET_IDS, WORK_DIM_ID, WORKGROUP_SIZE_IDS};
use crate::mir::{Builder, FnAttrs, Op, Scalar, Type, Value};
use crate::spirv::native::{Native, Natives, RETURNS};

/// The value of `which`, which OpenCL gives the type `ty`.
pub(super) fn read(natives: &mut Natives, b: &mut Builder, which: BuiltIn, ty: Type) -> Value {
    let mut grid = Grid { natives, b };
    let word = match which {
        BuiltIn::GlobalLinearId => {
            let id = [0, 1, 2].map(|axis| grid.vulkan_axis(BuiltIn::GlobalInvocationId, axis));
            return [1, 0].into_iter().fold(id[2], |higher, axis| {
                let size = grid.axis(BuiltIn::GlobalSize, axis);
                let before = grid.b.mul(higher, size);
                grid.b.add(before, id[usize::from(axis)])
            });
        }
        _ if ty.lanes() == 3 => {
            let axes = [0, 1, 2].map(|axis| grid.axis(which, axis));
            return b.value(Op::BuildVector, ty, &axes);
        }
        BuiltIn::WorkDim => grid.spec_constant(WORK_DIM_ID, 3),
        BuiltIn::SubgroupMaxSize => grid.vulkan(BuiltIn::SubgroupSize, Type::I32),
        BuiltIn::NumEnqueuedSubgroups => grid.vulkan(BuiltIn::NumSubgroups, Type::I32),
        // Any sub-group may be partial. All of its work-items are active where the kernel starts.
        BuiltIn::SubgroupSize => {
            let b = &mut Builder::new(b.f, b.f.start_of(b.f.entry()), b.loc);
            let [scope, reduce] =
                [Scope::Subgroup as i64, GroupOperation::Reduce as i64].map(|word| b.f.int(Type::I32, word));
            let (present, attrs) = (b.f.bool(true), RETURNS | FnAttrs::CONVERGENT);
            let mut call = |op, ty: Type, args: &[Value]| {
                natives.call(b, Native::Core(op), attrs, ty.into(), args, None)
            };
            let ballot =
                call(Spv::GroupNonUniformBallot, Type::Vector(Scalar::Int(32), 4), &[scope, present]);
            call(Spv::GroupNonUniformBallotBitCount, Type::I32, &[scope, reduce, ballot])
        }
        _ => grid.vulkan(which, ty.with_lane(Scalar::Int(32))),
    };
    b.cast(Op::ZExt, ty, word)
}

/// The number of work-items in the work-group, as an `i64`.
pub(super) fn group_size(natives: &mut Natives, b: &mut Builder) -> Value {
    let mut grid = Grid { natives, b };
    let [x, y, z] = [0, 1, 2].map(|axis| grid.axis(BuiltIn::WorkgroupSize, axis));
    let area = b.mul(x, y);
    b.mul(area, z)
}

struct Grid<'a, 'm, 'f> {
    natives: &'a mut Natives<'m>,
    b: &'a mut Builder<'f>,
}

impl Grid<'_, '_, '_> {
    fn vulkan(&mut self, which: BuiltIn, ty: Type) -> Value {
        self.natives.compute(self.b, Native::BuiltIn(which), ty, &[])
    }

    fn vulkan_axis(&mut self, which: BuiltIn, axis: u16) -> Value {
        let axes = self.vulkan(which, Type::Vector(Scalar::Int(32), 3));
        let word = self.b.extract_lane(axes, axis);
        self.b.cast(Op::ZExt, Type::I64, word)
    }

    fn spec_constant(&mut self, id: u32, default: i64) -> Value {
        let operands = [id.into(), default].map(|operand| self.b.f.int(Type::I32, operand));
        self.natives.compute(self.b, Native::Core(Spv::SpecConstant), Type::I32, &operands)
    }

    fn group_size(&mut self, axis: u16) -> Value {
        match self.natives.cx.decl(self.b.f.symbol).reqd_work_group_size {
            Some(size) => self.b.f.int(Type::I32, size[usize::from(axis)].into()),
            None => self.spec_constant(WORKGROUP_SIZE_IDS[usize::from(axis)], 1),
        }
    }

    /// One `size_t` of OpenCL's variable.
    fn axis(&mut self, which: BuiltIn, axis: u16) -> Value {
        let word = match which {
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => self.group_size(axis),
            BuiltIn::GlobalOffset => self.spec_constant(GLOBAL_OFFSET_IDS[usize::from(axis)], 0),
            BuiltIn::GlobalSize => {
                let (groups, size) =
                    (self.axis(BuiltIn::NumWorkgroups, axis), self.axis(BuiltIn::WorkgroupSize, axis));
                return self.b.mul(groups, size);
            }
            BuiltIn::GlobalInvocationId => {
                let (id, offset) = (self.vulkan_axis(which, axis), self.axis(BuiltIn::GlobalOffset, axis));
                return self.b.add(id, offset);
            }
            _ => return self.vulkan_axis(which, axis),
        };
        self.b.cast(Op::ZExt, Type::I64, word)
    }
}
