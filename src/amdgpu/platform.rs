//! AMDGPU as target-independent passes see it, and the intrinsics that this back end's own passes name.

use crate::mir::platform::{Launch, Quantity};
use crate::mir::{Context, Intrinsic, Op, Platform, Region, Type};

const fn call(name: &str) -> Op {
    Op::Intrinsic(Intrinsic::of(name))
}

pub(super) const RCP: Op = call("amdgcn.rcp");
pub(super) const RSQ: Op = call("amdgcn.rsq");
pub(super) const SQRT: Op = call("amdgcn.sqrt");
pub(super) const EXP2: Op = call("amdgcn.exp2");
pub(super) const LOG2: Op = call("amdgcn.log");
/// These two take their angle in whole turns.
pub(super) const SIN: Op = call("amdgcn.sin");
pub(super) const COS: Op = call("amdgcn.cos");
/// `quotient, divisor, dividend` → the quotient, unless zeros, infinities or NaNs decide it
pub(super) const DIV_FIXUP: Op = call("amdgcn.div.fixup");
pub(super) const KERNARG_SEGMENT: Op = call("amdgcn.kernarg.segment.ptr");
pub(super) const STATIC_LDS_SIZE: Op = call("amdgcn.groupstaticsize");
pub(super) const MAKE_DESCRIPTOR: Op = call("amdgcn.make.buffer.rsrc");
pub(super) const IS_PRIVATE: Op = call("amdgcn.is.private");
pub(super) const BALLOT: Op = call("amdgcn.ballot");
/// Each adds to its second operand the set bits, of one half of a mask, that belong to lower lanes.
pub(super) const COUNT_LOWER_LANES: [Op; 2] = [call("amdgcn.mbcnt.lo"), call("amdgcn.mbcnt.hi")];
pub(super) const READ_LANE: Op = call("amdgcn.readlane");
pub(super) const READ_FIRST_LANE: Op = call("amdgcn.readfirstlane");

pub(super) const LAUNCH: Launch = Launch {
    largest_group: 1024,
    item_ids: [
        Intrinsic::of("amdgcn.workitem.id.x"),
        Intrinsic::of("amdgcn.workitem.id.y"),
        Intrinsic::of("amdgcn.workitem.id.z"),
    ],
    group_ids: [
        Intrinsic::of("amdgcn.workgroup.id.x"),
        Intrinsic::of("amdgcn.workgroup.id.y"),
        Intrinsic::of("amdgcn.workgroup.id.z"),
    ],
    packet: (Intrinsic::of("amdgcn.dispatch.ptr"), 64),
    record: Intrinsic::of("amdgcn.implicitarg.ptr"),
    fields: &[
        (Quantity::GroupCount, Type::I32, 0),
        (Quantity::GroupSize, Type::I16, 12),
        (Quantity::Remainder, Type::I16, 18),
    ],
};

pub(super) const PLATFORM: Platform = {
    use Region::*;
    Platform {
        regions: &[Flat, Global, Unknown, Local, Constant, Private, Constant],
        has_driver: false,
        passes_global_pointers: true,
        takes_unaligned_accesses: true,
        packs_narrow_stores: true,
        reciprocal: Some(Intrinsic::of("amdgcn.rcp")),
        broadcast: Some(Intrinsic::of("amdgcn.readfirstlane")),
        launch: Some(LAUNCH),
    }
};

/// For a module that names no machine, of which only what the intrinsics mean is known.
pub(crate) fn describe_intrinsics(cx: &Context) -> Platform {
    let Platform { reciprocal, broadcast, launch, .. } = describe(cx);
    Platform { reciprocal, broadcast, launch, ..Platform::default() }
}

/// `lanec opt` also takes modules for code objects before version 5, whose hidden arguments lie elsewhere.
pub(crate) fn describe(cx: &Context) -> Platform {
    match cx.flag("amdhsa_code_object_version") {
        Some(..500) => Platform { launch: Some(Launch { fields: &[], ..LAUNCH }), ..PLATFORM },
        _ => PLATFORM,
    }
}
