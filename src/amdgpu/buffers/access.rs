//! Loads, stores and atomics through a fat pointer, as calls of `llvm.amdgcn.raw.ptr.buffer.*`.
//!
//! Those have no ordering, so fences give it. The whole offset is the vector one, as only that is checked against
//! the buffer's size on every chip.

use smallvec::{SmallVec, smallvec};

use super::dwords_like;
use crate::amdgpu::isa::{Chip, Features, Format, Generation, Opcode, Subtarget};
use crate::amdgpu::select::atomic_of;
use crate::lower::expand::Results;
use crate::mir::generic::{Access, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{Builder, Context, Flags, Inst, Intrinsic, Op, Type, Value};

/// The sizes of accesses in bytes.
const PIECES: [u64; 6] = [16, 12, 8, 4, 2, 1];
/// In a cache policy. Such an access passes by the caches that are not coherent.
const VOLATILE: i64 = 1 << 31;

macro_rules! row {
    ($name:literal) => {
        const { Intrinsic::of(concat!("amdgcn.raw.ptr.buffer.", $name)) }
    };
}

/// The intrinsic that does `op` to a `ty` in a buffer, if the chip has an instruction for it.
pub(in crate::amdgpu) fn atomic(chip: &Chip, op: RmwOp, ty: Type) -> Option<Intrinsic> {
    let bytes = if matches!(ty, Type::I64 | Type::F64) { 8 } else { 4 };
    let mut opcodes = Opcode::atomics(chip, Format::Mubuf, atomic_of(op, ty)?, bytes);
    opcodes.find(|opcode| !opcode.info().adds_without_return(chip) && !matches!(ty, Type::Ptr(_)))?;
    Some(match op {
        RmwOp::FAdd => row!("atomic.fadd"),
        RmwOp::FMin => row!("atomic.fmin"),
        RmwOp::FMax => row!("atomic.fmax"),
        RmwOp::Xchg => row!("atomic.swap"),
        RmwOp::Add => row!("atomic.add"),
        RmwOp::Sub => row!("atomic.sub"),
        RmwOp::And => row!("atomic.and"),
        RmwOp::Or => row!("atomic.or"),
        RmwOp::Xor => row!("atomic.xor"),
        RmwOp::Max => row!("atomic.smax"),
        RmwOp::Min => row!("atomic.smin"),
        RmwOp::UMax => row!("atomic.umax"),
        RmwOp::UMin => row!("atomic.umin"),
        RmwOp::UIncWrap => row!("atomic.inc"),
        RmwOp::UDecWrap => row!("atomic.dec"),
        _ => return None,
    })
}

/// The cache policy with which an update is atomic for all of `scope`.
fn update_policy(subtarget: Subtarget, scope: Scope) -> i64 {
    match (subtarget.chip.generation, scope) {
        (Generation::Gfx12, Scope::Workgroup) if subtarget.spreads_groups => 1 << 3,
        (Generation::Gfx12, Scope::Device) => 2 << 3,
        (Generation::Gfx12, Scope::System) => 3 << 3,
        (_, Scope::System) if subtarget.has(Features::CDNA3) => 1 << 4,
        _ => 0,
    }
}

/// The parts of a fat pointer.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub(super) descriptor: Value,
    pub(super) offset: Value,
}

/// Some lanes of a value, which one instruction moves.
struct Piece {
    ty: Type,
    first_lane: u16,
    position: i64,
}

/// The type that a `ty` is cut up as, and its pieces. None if that would tear an atomic access.
fn pieces(cx: &Context, ty: Type, access: Access) -> Option<(Type, SmallVec<[Piece; 2]>)> {
    let size = cx.layout.store_size(ty);
    if PIECES.contains(&size) {
        return Some((ty, smallvec![Piece { ty, first_lane: 0, position: 0 }]));
    }
    let whole = if size.is_multiple_of(4) { dwords_like(cx, ty) } else { ty };
    let (lane, lane_size) =
        (whole.scalar().filter(|_| !access.is_atomic())?, cx.layout.store_size(whole.lane()));
    let (mut pieces, mut position) = (SmallVec::new(), 0);
    while let Some(bytes) = PIECES.into_iter().find(|&bytes| bytes <= size - position) {
        let ty =
            if bytes == lane_size { lane.into() } else { Type::Vector(lane, (bytes / lane_size) as u16) };
        pieces.push(Piece { ty, first_lane: (position / lane_size) as u16, position: position as i64 });
        position += bytes;
    }
    Some((whole, pieces))
}

fn fence_before(b: &mut Builder, access: Access) {
    if access.ordering.releases() {
        b.inst(Op::Fence(Ordering::Release, access.scope), &[], &[]);
    }
}

fn fence_after(b: &mut Builder, access: Access) {
    if access.ordering.acquires() {
        b.inst(Op::Fence(Ordering::Acquire, access.scope), &[], &[]);
    }
}

impl Pointer {
    fn at(self, b: &mut Builder, position: i64) -> Self {
        if position == 0 { self } else { Self { offset: b.add(self.offset, position), ..self } }
    }

    /// A call that takes the place of the access `inst`.
    fn call(self, b: &mut Builder, inst: Inst, row: Intrinsic, defs: &[Value], data: &[Value], policy: i64) {
        let flags = b.f.flags(inst);
        let is_volatile = flags.contains(Flags::VOLATILE)
            || matches!(b.f.op(inst), Op::Load(access) | Op::Store(access) if access.is_atomic());
        let policy = b.f.int(Type::I32, if is_volatile { policy | VOLATILE } else { policy });
        let args = [data, &[self.descriptor, self.offset, b.f.zero(Type::I32), policy]].concat();
        b.with(flags & Flags::NONTEMPORAL).intrinsic(row, defs, &args);
    }

    pub(super) fn load(self, cx: &Context, b: &mut Builder, inst: Inst, ty: Type) -> Option<Value> {
        let Op::Load(access) = b.f.op(inst) else { return None };
        let (whole, pieces) = pieces(cx, ty, access)?;
        fence_before(b, access);
        let mut loaded = Vec::new();
        for piece in pieces {
            let value = b.f.new_value(piece.ty);
            self.at(b, piece.position).call(b, inst, row!("load"), &[value], &[], 0);
            match piece.ty {
                Type::Vector(_, lanes) if piece.ty != whole => {
                    loaded.extend((0..lanes).map(|lane| b.extract_lane(value, lane)));
                }
                _ => loaded.push(value),
            }
        }
        fence_after(b, access);
        let value = if let [only] = loaded[..] { only } else { b.value(Op::BuildVector, whole, &loaded) };
        Some(b.bitcast(ty, value))
    }

    pub(super) fn store(self, cx: &Context, b: &mut Builder, inst: Inst, value: Value) -> Option<()> {
        let Op::Store(access) = b.f.op(inst) else { return None };
        let (whole, pieces) = pieces(cx, b.f.ty(value), access)?;
        let value = b.bitcast(whole, value);
        fence_before(b, access);
        for Piece { ty, first_lane, position } in pieces {
            let data = match ty {
                _ if ty == whole => value,
                Type::Vector(_, count) => {
                    let lanes: Vec<Value> =
                        (0..count).map(|at| b.extract_lane(value, first_lane + at)).collect();
                    b.value(Op::BuildVector, ty, &lanes)
                }
                _ => b.extract_lane(value, first_lane),
            };
            self.at(b, position).call(b, inst, row!("store"), &[], &[data], 0);
        }
        Some(())
    }

    /// The results of an `atomicrmw` or a `cmpxchg`.
    pub(super) fn update(
        self,
        cx: &Context,
        b: &mut Builder,
        inst: Inst,
        subtarget: Subtarget,
    ) -> Option<Results> {
        let ty = b.f.ty(b.f.result(inst));
        let bits = Some(cx.layout.bits_of(ty)).filter(|&bits| bits <= 64)?;
        let number = if let Type::Ptr(_) = ty { Type::Int(bits as u16) } else { ty };
        let (row, access, data): (_, _, Results) = match (b.f.op(inst), b.f.args(inst)) {
            (Op::AtomicRmw(op, access), &[_, operand]) => {
                (atomic(subtarget.chip, op, ty)?, access, smallvec![operand])
            }
            (Op::CmpXchg { access, on_failure }, &[_, expected, new]) => {
                let ordering = match (access.ordering, on_failure) {
                    (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
                    (on_success, on_failure) => on_success.max(on_failure),
                };
                (row!("atomic.cmpswap"), Access { ordering, ..access }, smallvec![new, expected])
            }
            _ => return None,
        };
        let data: Results = data.into_iter().map(|it| b.cast(Op::PtrToInt, number, it)).collect();
        let old = b.f.new_value(number);
        fence_before(b, access);
        self.call(b, inst, row, &[old], &data, update_policy(subtarget, access.scope));
        fence_after(b, access);
        let mut results: Results = smallvec![b.cast(Op::IntToPtr, ty, old)];
        results.extend(data.get(1).map(|&expected| b.icmp(IntCond::Eq, old, expected)));
        Some(results)
    }
}
