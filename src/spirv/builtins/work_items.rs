//! Where a work-item is: the built-in variables, behind their four spellings.

use rspirv::spirv::BuiltIn::{self, *};

use super::Call;
use crate::mir::generic::IntCond;
use crate::mir::{Builder, Const, Function, Inst, Op, Scalar, Type, Value};
use crate::spirv::native::{Native, Natives};

/// The shape of a built-in variable.
#[derive(Clone, Copy)]
enum Shape {
    /// A `size_t` for each axis, and the value for the axes beyond.
    Axes(i64),
    Size,
    Word,
    /// Four words, with a bit for each work-item of a sub-group.
    Mask,
}

/// Each variable with its OpenCL C function.
const VARIABLES: [(BuiltIn, Shape, &str); 22] = [
    (GlobalInvocationId, Shape::Axes(0), "get_global_id"),
    (LocalInvocationId, Shape::Axes(0), "get_local_id"),
    (WorkgroupId, Shape::Axes(0), "get_group_id"),
    (GlobalOffset, Shape::Axes(0), "get_global_offset"),
    (GlobalSize, Shape::Axes(1), "get_global_size"),
    (WorkgroupSize, Shape::Axes(1), "get_local_size"),
    (EnqueuedWorkgroupSize, Shape::Axes(1), "get_enqueued_local_size"),
    (NumWorkgroups, Shape::Axes(1), "get_num_groups"),
    (GlobalLinearId, Shape::Size, "get_global_linear_id"),
    (LocalInvocationIndex, Shape::Size, "get_local_linear_id"),
    (WorkDim, Shape::Word, "get_work_dim"),
    (SubgroupSize, Shape::Word, "get_sub_group_size"),
    (SubgroupMaxSize, Shape::Word, "get_max_sub_group_size"),
    (NumSubgroups, Shape::Word, "get_num_sub_groups"),
    (NumEnqueuedSubgroups, Shape::Word, "get_enqueued_num_sub_groups"),
    (SubgroupId, Shape::Word, "get_sub_group_id"),
    (SubgroupLocalInvocationId, Shape::Word, "get_sub_group_local_id"),
    (SubgroupEqMask, Shape::Mask, "get_sub_group_eq_mask"),
    (SubgroupGeMask, Shape::Mask, "get_sub_group_ge_mask"),
    (SubgroupGtMask, Shape::Mask, "get_sub_group_gt_mask"),
    (SubgroupLeMask, Shape::Mask, "get_sub_group_le_mask"),
    (SubgroupLtMask, Shape::Mask, "get_sub_group_lt_mask"),
];

/// The variable that `__spirv_BuiltIn…` names, as a function or as a global.
fn spirv_variable(name: &str) -> Option<(BuiltIn, Shape)> {
    let which: BuiltIn = name.strip_prefix("__spirv_BuiltIn")?.parse().ok()?;
    VARIABLES.iter().find(|row| row.0 == which).map(|row| (row.0, row.1))
}

fn read(natives: &mut Natives, b: &mut Builder, (which, shape): (BuiltIn, Shape)) -> Value {
    let size = Scalar::Int(natives.cx.layout.pointer_bits(Default::default()));
    let ty = match shape {
        Shape::Axes(_) => Type::Vector(size, 3),
        Shape::Size => size.into(),
        Shape::Word => Type::I32,
        Shape::Mask => Type::Vector(Scalar::Int(32), 4),
    };
    natives.compute(b, Native::BuiltIn(which), ty, &[])
}

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    let row = VARIABLES.iter().find(|row| row.2 == call.name);
    lower_variable(call, row.map(|row| row.0).or_else(|| Some(spirv_variable(call.name)?.0))?)
}

pub(super) fn lower_variable(call: &mut Call, which: BuiltIn) -> Option<Value> {
    let shape = VARIABLES.iter().find(|row| row.0 == which)?.1;
    let variable = (which, shape);
    let value = match shape {
        Shape::Axes(beyond) if let Some([axis]) = call.operands("ss") => {
            let axes = read(call.natives, &mut call.b, variable);
            let b = &mut call.b;
            let size = b.f.ty(axes).lane();
            match b.f.as_bits(axis) {
                Some(axis @ ..3) => b.extract_lane(axes, axis as u16),
                Some(_) => b.f.int(size, beyond),
                None => {
                    let exists = b.icmp(IntCond::Ult, axis, 3);
                    let axis = b.choose(b.f.ty(axis), exists, axis, 0);
                    let lane = b.value(Op::ExtractElement, size, &[axes, axis]);
                    b.choose(size, exists, lane, beyond)
                }
            }
        }
        Shape::Axes(_) if call.fits("i") && call.ty.lanes() == 3 => read(call.natives, &mut call.b, variable),
        Shape::Mask if call.fits("w") && call.ty.lanes() == 4 => read(call.natives, &mut call.b, variable),
        Shape::Size | Shape::Word if call.fits("s") => read(call.natives, &mut call.b, variable),
        _ => return None,
    };
    Some(call.b.resize(Op::ZExt, call.ty, value))
}

/// Replaces the loads from `@__spirv_BuiltIn…` variables, and returns whether there were any.
pub(super) fn lower_variables(natives: &mut Natives, f: &mut Function) -> bool {
    let loads: Vec<Inst> = f.all_insts().filter(|&inst| matches!(f.op(inst), Op::Load(_))).collect();
    loads.into_iter().filter_map(|load| lower_load(natives, f, load)).count() > 0
}

fn lower_load(natives: &mut Natives, f: &mut Function, load: Inst) -> Option<()> {
    /// Casts and offsets between a variable and a load from it. Front ends write at most three.
    const LONGEST_PATH: usize = 4;
    let (mut address, mut offsets) = (f.args(load)[0], smallvec::SmallVec::<[Value; LONGEST_PATH]>::new());
    for _ in 0..LONGEST_PATH {
        match f.def_op(address) {
            Some((Op::AddrSpaceCast | Op::PtrAdd, args)) => {
                address = args[0];
                offsets.extend(args.get(1).copied());
            }
            _ => break,
        }
    }
    let &Const::Address { symbol, offset } = f.as_const(address)? else { return None };
    let variable = spirv_variable(&natives.cx.symbols[symbol].name)?;
    let (result, b) = (f.result(load), &mut Builder::before(f, load));
    let (ty, mut whole) = (b.f.ty(result), read(natives, b, variable));
    // Offsets count in the type that the module declares, which need not be `size_t`'s.
    let declared = natives.cx.symbols[symbol].as_variable()?.ty;
    if declared.int_bits().is_some() && declared.lanes() == b.f.ty(whole).lanes() {
        whole = b.resize(Op::ZExt, declared, whole);
    }
    let (lane, lanes) = (b.f.ty(whole).lane(), b.f.ty(whole).lanes());
    ty.int_bits().filter(|&bits| Some(bits) <= lane.int_bits() || lanes == 1)?;
    let value = if ty.lanes() == lanes && offset == 0 && offsets.is_empty() {
        whole
    } else if lanes > 1 {
        let start = b.f.int(Type::I32, offset);
        let bytes = offsets.into_iter().fold(start, |sum, offset| {
            let offset = b.resize(Op::SExt, Type::I32, offset);
            b.add(sum, offset)
        });
        let first = b.binary(Op::UDiv, bytes, natives.cx.layout.size_of(lane) as i64);
        let parts: Vec<Value> = (0..ty.lanes())
            .map(|step| {
                let index = b.add(first, i64::from(step));
                b.value(Op::ExtractElement, lane, &[whole, index])
            })
            .collect();
        if ty.is_vector() { b.value(Op::BuildVector, ty.with_lane(lane.scalar()?), &parts) } else { parts[0] }
    } else {
        return None;
    };
    let value = b.resize(Op::ZExt, ty, value);
    f.replace_value(result, value);
    f.remove_inst(load);
    Some(())
}
