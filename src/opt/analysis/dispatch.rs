//! What a function's settings tell about the grid that it is launched on.

use super::address::{Base, split_address};
use crate::mir::platform::Quantity;
use crate::mir::{Context, Function, Op, Value};

/// The quantity that `value` is, and its axis.
pub(in crate::opt) fn quantity(cx: &Context, f: &Function, value: Value) -> Option<(Quantity, usize)> {
    let launch = cx.platform.launch.as_ref()?;
    match f.def_op(value)? {
        (Op::Load(_), &[address]) => {
            let (Base::Value(base), offset) = split_address(f, address) else { return None };
            if f.def_intrinsic(base)? != launch.record {
                return None;
            }
            launch.fields.iter().filter(|field| field.1 == f.ty(value)).find_map(|&(quantity, ty, start)| {
                let axis =
                    (0..3).position(|axis| offset == start + axis * cx.layout.store_size(ty) as i64)?;
                Some((quantity, axis))
            })
        }
        (Op::Intrinsic(intrinsic), _) => {
            let ids = [(Quantity::WorkItemId, launch.item_ids), (Quantity::GroupId, launch.group_ids)];
            ids.into_iter()
                .find_map(|(quantity, axes)| Some((quantity, axes.iter().position(|&id| id == intrinsic)?)))
        }
        _ => None,
    }
}

/// Whether `f` is a kernel whose grid is always made of whole work-groups.
pub(in crate::opt) fn has_whole_groups(cx: &Context, f: &Function) -> bool {
    cx.is_kernel(f.symbol) && cx.decl(f.symbol).settings.has_whole_groups
}

/// The least and the greatest that `value` can be, if it is a quantity with bounds.
pub(in crate::opt) fn bounds(cx: &Context, f: &Function, value: Value) -> Option<(u32, u32)> {
    let (quantity, axis) = quantity(cx, f, value)?;
    let (launch, decl) = (cx.platform.launch.as_ref()?, cx.decl(f.symbol));
    let required =
        decl.reqd_work_group_size.map(|size| size[axis]).filter(|&size| launch.is_possible_size(size));
    let largest = required.unwrap_or_else(|| launch.largest_group_of(decl));
    match quantity {
        Quantity::Remainder if has_whole_groups(cx, f) => Some((0, 0)),
        Quantity::WorkItemId | Quantity::Remainder => Some((0, largest - 1)),
        Quantity::GroupSize => Some((required.unwrap_or(1), largest)),
        Quantity::GroupId | Quantity::GroupCount => None,
    }
}
