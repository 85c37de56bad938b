//! The generic operations that the selector takes.

use super::buffers;
use super::isa::{Features, Subtarget};
use super::kernel::{FAT_POINTER, FLAT};
use super::platform::PLATFORM;
use super::select::{has_atomic_opcode, packed_opcode};
use crate::lower::legality::{Operation, Support};
use crate::mir::generic::{IntCond, RmwOp, Scope};
use crate::mir::{AddrSpace, Flags, FloatKind, Op, Region, Scalar, Type};

/// What the widest scalar load fetches.
const WIDEST_VECTOR_BITS: u32 = 512;

/// Lanes are the hardware's vectors, so most vector types only gather the registers of a memory access.
pub(super) fn vector(subtarget: Subtarget, lane: Scalar, lanes: u16) -> Support {
    let bits = match lane {
        Scalar::Int(1) | Scalar::Ptr(_) => return Support::Split,
        Scalar::Int(bits) => bits,
        Scalar::Float(kind) => kind.bits(),
    };
    let fits = lanes > 1 && u32::from(bits) * u32::from(lanes) <= WIDEST_VECTOR_BITS;
    match fits {
        true if [Op::Add, Op::FAdd].into_iter().any(|op| has_packed(subtarget, op, lane.into())) => {
            Support::Computed
        }
        true => Support::Carried,
        false => Support::Split,
    }
}

pub(super) fn has_packed(subtarget: Subtarget, op: Op, lane: Type) -> bool {
    packed_opcode(op, lane).is_some_and(|opcode| opcode.exists_on(subtarget.chip))
}

pub(super) fn takes(subtarget: Subtarget, operation: Operation) -> bool {
    use Op::*;
    let Operation { op, ty, source, flags, .. } = operation;
    let is_word = |ty| matches!(ty, Type::I32 | Type::I64 | Type::Ptr(_));
    match op {
        And | Or | Xor | FNeg | FAbs if ty.is_vector() => true,
        Freeze => true,
        AtomicRmw(rmw, access) if ty.is_vector() => has_atomic(subtarget, rmw, access.scope, operation),
        Select if ty.is_vector() => !source.is_vector(),
        _ if ty.is_vector() => has_packed(subtarget, op, ty.lane()),
        _ if source.is_vector() => false,

        And | Or | Xor | Select | ICmp(IntCond::Eq | IntCond::Ne) | Trunc | ZExt | SExt => true,
        Add | Sub | Mul | Shl | LShr | AShr | ICmp(_) | Switch => source != Type::I1,
        UMin | UMax | SMin | SMax => matches!(ty, Type::Int(8..=32)),
        UMulH | SMulH | Abs | FShr | Ctlz | Cttz | Ctpop | BSwap | BitReverse => ty == Type::I32,
        UAddSat | SAddSat | USubSat | SSubSat => ty == Type::I32,

        FAdd | FSub | FMul | Fma | FMulAdd | FNeg | FAbs | FCopySign | FCanonicalize => true,
        FMinNum | FMaxNum | FMinimumNum | FMaximumNum => true,
        FFloor | FCeil | FTrunc | FRint | FCmp(_) | IsFpClass(_) => true,
        FLdexp | FFrexp => ty != Type::F16,
        FDiv if ty == Type::F32 => !flags.intersects(Flags::AFN | Flags::ULP_1),
        FDiv => ty == Type::F64 && !flags.contains(Flags::AFN),
        FpExt | FpTrunc => ty == Type::F32 || source == Type::F32,
        UiToFp | SiToFp => source == if ty == Type::F16 { Type::I16 } else { Type::I32 },
        FpToUi | FpToSi => ty == Type::I32 && source != Type::F16,

        PtrAdd | AddrSpaceCast | Fence(..) | Trap => true,
        PtrMask => ty == Type::Ptr(FAT_POINTER),
        PtrToInt => ty == address_type(source),
        IntToPtr => source == address_type(ty),
        Load(_) | Store(_) => region(source) != Region::Private,
        CmpXchg { .. } | AtomicRmw(..) if fails_if_private(operation) => false,
        CmpXchg { .. } => region(source) != Region::Private && is_word(ty),
        AtomicRmw(rmw, access) => has_atomic(subtarget, rmw, access.scope, operation),
        _ => false,
    }
}

pub(super) fn takes_whole(subtarget: Subtarget, operation: Operation) -> bool {
    let Operation { op, ty, source, .. } = operation;
    if op == Op::FpTrunc {
        let is_bfloat = (source.lane(), ty.lane()) == (Type::F32, Type::Float(FloatKind::BFloat));
        return is_bfloat
            && 32 * u32::from(ty.lanes()) <= WIDEST_VECTOR_BITS
            && subtarget.has(Features::CDNA4);
    }
    ty.is_vector() && takes(subtarget, operation)
}

pub(super) fn region(pointer: Type) -> Region {
    pointer.addr_space().map_or(Region::Unknown, |space| PLATFORM.region(space))
}

fn address_type(pointer: Type) -> Type {
    if matches!(pointer, Type::Ptr(AddrSpace(2 | 3 | 5 | 6 | 7))) { Type::I32 } else { Type::I64 }
}

/// Whether this is a flat atomic of 64 bits that may point to private memory, where the chip drops it.
pub(super) fn fails_if_private(Operation { op, ty, source, flags, .. }: Operation) -> bool {
    let is_long = ty == Type::I64 || matches!(ty, Type::Ptr(_)) && address_type(ty) == Type::I64;
    matches!(op, Op::CmpXchg { .. } | Op::AtomicRmw(..))
        && (is_long || ty == Type::F64)
        && source == Type::Ptr(FLAT)
        && !flags.contains(Flags::NOT_PRIVATE)
}

/// Whether the chip has an instruction for `rmw` that works wherever the memory may be.
///
/// Unless its flags say otherwise, a buffer may be fine-grained, which is shared with the host while the
/// kernel runs, and remote, which is behind PCIe. That bus carries only additions and swaps. Most chips
/// also drop a floating-point atomic on fine-grained memory of their own.
fn has_atomic(subtarget: Subtarget, rmw: RmwOp, scope: Scope, operation: Operation) -> bool {
    let Operation { ty, source, flags, .. } = operation;
    let exists = match source {
        Type::Ptr(FAT_POINTER) => buffers::atomic(subtarget.chip, rmw, ty).is_some(),
        _ => has_atomic_opcode(subtarget.chip, rmw, source, ty),
    };
    if !exists {
        return false;
    }
    if region(source) == Region::Local || matches!(rmw, RmwOp::Xchg | RmwOp::Add) {
        return true;
    }
    let flushes = rmw == RmwOp::FAdd && ty == Type::F32 && subtarget.has(Features::ATOMIC_SUMS_FLUSH);
    if flushes && !flags.contains(Flags::ANY_DENORMAL_MODE) {
        return false;
    }
    let is_own = flags.contains(Flags::NOT_REMOTE);
    if flags.contains(Flags::COARSE_GRAINED) {
        true
    } else if subtarget.has(Features::ATOMICS_ON_SHARED_MEMORY) {
        is_own || scope < Scope::System
    } else {
        is_own && ty.float_kind().is_none()
    }
}
