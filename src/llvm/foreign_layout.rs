//! A target's data layout overrides the module's. That is refused where it could change a result.
//!
//! A front end writes offsets and sizes as plain numbers of bytes, and keeps addresses in integers of its own width.

use crate::mir::{DataLayout, Fault, Loc, Module, Op, Type};

/// `written` is the module's own layout, which stands at `loc`.
pub(super) fn check(
    Module { context: cx, functions }: &Module,
    written: &str,
    loc: Loc,
) -> Result<(), Fault> {
    let Ok(own) = DataLayout::parse(written) else {
        return Err(Fault::unsupported("this data layout", loc));
    };
    let refuse = |ty: Type, loc: Loc| {
        let ty = cx.types.display(ty);
        Err(Fault::invalid(
            format_args!(
                "the module's data layout and the target's disagree on `{ty}`; make the IR for this target"
            ),
            loc,
        ))
    };
    if !own.has_pointers_of(&cx.layout) {
        for (f, inst) in functions.iter().flat_map(|f| f.all_insts().map(move |inst| (f, inst))) {
            let kept = match f.op(inst) {
                Op::Load(_) | Op::IntToPtr => f.ty(f.result(inst)),
                Op::Store(_) => f.ty(f.args(inst)[0]),
                _ => continue,
            };
            if kept.addr_space().is_some_and(|space| own.pointer_bits(space) != cx.layout.pointer_bits(space))
            {
                return refuse(kept, f.loc(inst));
            }
        }
    }
    cx.layout.first_aggregate_unlike(own, &cx.types).map_or(Ok(()), |ty| refuse(ty, loc))
}
