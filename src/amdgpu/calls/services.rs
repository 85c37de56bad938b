//! Which of the runtime's services a function may use, by the hidden arguments that it reads.
//!
//! Asking for more does harm: HIP launches a kernel with a hostcall buffer only on a machine with PCIe atomics,
//! and OpenCL takes one with a default queue to enqueue kernels.

use rustc_hash::FxHashSet;

use crate::amdgpu::object::Hidden;
use crate::amdgpu::platform::LAUNCH;
use crate::mir::settings::Services;
use crate::mir::{Context, Function, Op, Users, Value};

/// An address that has moved further than this is not followed.
const FARTHEST: i64 = 256;

/// Without those of its callees.
pub(super) fn read_by(cx: &Context, f: &Function, users: &Users) -> Services {
    let records = f.notable().filter(|&inst| matches!(f.op(inst), Op::Intrinsic(it) if it == LAUNCH.record));
    let mut pending: Vec<(Value, i64)> = records.map(|inst| (f.result(inst), 0)).collect();
    let (mut seen, mut services) = (FxHashSet::default(), Services::empty());
    while let Some((address, offset)) = pending.pop() {
        if !seen.insert((address, offset)) {
            continue;
        }
        for &user in users.of(address) {
            match (f.op(user), f.args(user)) {
                (Op::Load(_), _) => services |= within(offset, cx.layout.store_size(f.ty(f.result(user)))),
                (Op::Phi | Op::Select | Op::Freeze, _) => pending.push((f.result(user), offset)),
                (Op::PtrAdd, &[_, step]) => {
                    let Some(steps) = choices(f, step) else { return Services::all() };
                    pending.extend(steps.map(|step| (f.result(user), offset.saturating_add(step))));
                }
                _ => return Services::all(),
            }
        }
        if offset.unsigned_abs() > FARTHEST.unsigned_abs() {
            return Services::all();
        }
    }
    services
}

/// The values that `step` can have, if it is a constant or chooses between two.
fn choices(f: &Function, step: Value) -> Option<[i64; 2]> {
    match f.def_op(step) {
        Some((Op::Select, &[_, a, b])) => Some([f.as_signed(a)?, f.as_signed(b)?]),
        Some((Op::ZExt, &[narrow])) => choices(f, narrow).filter(|steps| steps.iter().all(|&step| step >= 0)),
        _ => f.as_signed(step).map(|step| [step; 2]),
    }
}

fn within(offset: i64, size: u64) -> Services {
    let end = offset.saturating_add_unsigned(size);
    let overlaps =
        |hidden: &Hidden| offset < (hidden.offset() + hidden.size()).into() && end > hidden.offset().into();
    Hidden::all().filter(overlaps).map(Hidden::service).collect()
}
