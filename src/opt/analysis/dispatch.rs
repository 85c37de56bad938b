//! What an AMDGPU kernel's attributes tell about the grid that it is launched on.

use super::address::{Base, split_address};
use crate::mir::{Context, Function, FunctionDecl, Op, Type, Value};
use crate::opt::platform::amdgpu_intrinsic;

/// The most work-items that a work-group has.
const LARGEST_WORK_GROUP: u32 = 1024;

fn is_possible(size: &u32) -> bool {
    (1..=LARGEST_WORK_GROUP).contains(size)
}

/// The most work-items that a work-group of this kernel may have.
pub(crate) fn largest_work_group(decl: &FunctionDecl) -> u32 {
    let promised = || decl.string_attr("amdgpu-flat-work-group-size")?.split_once(',')?.1.trim().parse().ok();
    let required = || decl.reqd_work_group_size?.into_iter().try_fold(1, u32::checked_mul);
    promised().or_else(required).filter(is_possible).unwrap_or(LARGEST_WORK_GROUP)
}

/// A fact about the grid, along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::opt) enum Quantity {
    WorkItemId,
    GroupId,
    /// How many whole work-groups there are.
    GroupCount,
    GroupSize,
    /// The size of the partial work-group at the end.
    Remainder,
}

/// The hidden arguments of code object 5 and later: each is three values of a type, from an offset on.
const HIDDEN_ARGUMENTS: [(Quantity, Type, i64); 3] = [
    (Quantity::GroupCount, Type::I32, 0),
    (Quantity::GroupSize, Type::I16, 12),
    (Quantity::Remainder, Type::I16, 18),
];

/// The quantity that `value` is, and its axis.
pub(in crate::opt) fn quantity(cx: &Context, f: &Function, value: Value) -> Option<(Quantity, usize)> {
    let inst = f.def_inst(value)?;
    if let Op::Load(_) = f.op(inst) {
        let (Base::Value(base), offset) = split_address(f, f.args(inst)[0]) else { return None };
        let is_hidden_argument = amdgpu_intrinsic(cx, f, f.def_inst(base)?)? == "implicitarg.ptr"
            && cx.flag("amdhsa_code_object_version").is_none_or(|version| version >= 500);
        return HIDDEN_ARGUMENTS.into_iter().find_map(|(quantity, ty, start)| {
            let axis = (0..3).position(|axis| offset == start + axis * cx.layout.store_size(ty) as i64)?;
            (is_hidden_argument && f.ty(value) == ty).then_some((quantity, axis))
        });
    }
    let (name, axis) = amdgpu_intrinsic(cx, f, inst)?.rsplit_once('.')?;
    let quantity = match name {
        "workitem.id" => Quantity::WorkItemId,
        "workgroup.id" => Quantity::GroupId,
        _ => return None,
    };
    Some((quantity, ["x", "y", "z"].iter().position(|&name| name == axis)?))
}

/// Whether `f` is a kernel whose grid is always made of whole work-groups.
pub(in crate::opt) fn has_whole_groups(cx: &Context, f: &Function) -> bool {
    cx.is_kernel(f.symbol) && cx.decl(f.symbol).string_attr("uniform-work-group-size") == Some("true")
}

/// The least and the greatest that `value` can be, if it is a quantity with bounds.
pub(in crate::opt) fn bounds(cx: &Context, f: &Function, value: Value) -> Option<(u32, u32)> {
    let (quantity, axis) = quantity(cx, f, value)?;
    let decl = cx.decl(f.symbol);
    let required = decl.reqd_work_group_size.map(|size| size[axis]).filter(is_possible);
    let largest = required.unwrap_or_else(|| largest_work_group(decl));
    match quantity {
        Quantity::Remainder if has_whole_groups(cx, f) => Some((0, 0)),
        Quantity::WorkItemId | Quantity::Remainder => Some((0, largest - 1)),
        Quantity::GroupSize => Some((required.unwrap_or(1), largest)),
        Quantity::GroupId | Quantity::GroupCount => None,
    }
}
