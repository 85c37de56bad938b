//! How a kernel accesses the objects of each class, which decides how their array is declared.

use rspirv::spirv::Op as Spv;
use rustc_hash::FxHashMap;

use super::arrays::is_atomic;
use super::classes::Classes;
use crate::lower::legality::Operation;
use crate::mir::{AddrSpace, Context, Flags, Function, Inst, Op, Type, Value};
use crate::spirv::native::{Known, Native};
use crate::spirv::target::{GENERIC, LOCAL, PRIVATE, PUSH_CONSTANT, STORAGE_BUFFER, Target};

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// The bytes of the widest atomic operation, or 0.
    widest_atomic: u64,
    /// The bytes of the smallest piece that a plain store writes.
    narrowest_store: Option<u64>,
    pub(super) is_written: bool,
}

impl Usage {
    /// The elements of the array. SPIR-V cannot update two at once, and writes a part of one only by two atomics.
    pub(super) fn word(self, space: AddrSpace, target: &Target) -> Type {
        let exists = |bits: u64| !target.is_portable() || target.profile.has(&format!("shaderInt{bits}"));
        match (self.widest_atomic, self.narrowest_store) {
            (8, _) => Type::I64,
            (0, Some(bytes @ (1 | 2))) if space == LOCAL && exists(8 * bytes) => Type::Int(8 * bytes as u16),
            _ => Type::I32,
        }
    }
}

/// By class, for local memory and for storage buffers.
pub(super) fn survey(
    cx: &Context,
    f: &Function,
    insts: &[Inst],
    classes: &Classes,
) -> FxHashMap<(Value, AddrSpace), Usage> {
    let mut all = FxHashMap::<_, Usage>::default();
    for (inst, address) in insts.iter().filter_map(|&inst| Some((inst, f.address(inst)?))) {
        let spaces: &[AddrSpace] = match f.ty(address).addr_space().unwrap_or_default() {
            PRIVATE | PUSH_CONSTANT => &[],
            LOCAL => &[LOCAL],
            GENERIC => &[LOCAL, STORAGE_BUFFER],
            _ => &[STORAGE_BUFFER],
        };
        let Operation { op, ty, .. } = Operation::of(f, inst);
        let size = cx.layout.store_size(ty);
        for &space in spaces {
            let usage = all.entry((classes.root(address), space)).or_default();
            usage.is_written |= !matches!(op, Op::Load(_));
            if is_atomic(op) {
                usage.widest_atomic = usage.widest_atomic.max(size);
            } else if let Op::Store(access) = op {
                let piece = access.align.at_offset(size).bytes();
                usage.narrowest_store = Some(usage.narrowest_store.map_or(piece, |least| least.min(piece)));
            }
        }
    }
    all
}

/// Whether work-items may see each other's writes to buffers.
pub(super) fn synchronises(known: &Known, f: &Function, insts: &[Inst]) -> bool {
    insts.iter().any(|&inst| {
        let native = f.callee(inst).and_then(|callee| known[callee]);
        let is_in_buffer =
            f.address(inst).is_some_and(|address| !matches!(f.ty(address), Type::Ptr(PRIVATE | LOCAL)));
        matches!(native, Some(Native::Core(Spv::ControlBarrier | Spv::MemoryBarrier)))
            || matches!(f.op(inst), Op::Fence(..))
            || is_atomic(f.op(inst))
            || is_in_buffer && f.flags(inst).contains(Flags::VOLATILE)
    })
}
