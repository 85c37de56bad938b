//! The generic operations that the selector takes.

use super::isa::{Generation, Subtarget};
use super::select::packed_opcode;
use crate::lower::legality::{Operation, Support};
use crate::mir::generic::{IntCond, RmwOp, Scope};
use crate::mir::{AddrSpace, Flags, FloatKind, Op, Scalar, Type};
use crate::opt::{Platform, Region};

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

fn has_packed(subtarget: Subtarget, op: Op, lane: Type) -> bool {
    packed_opcode(op, lane).is_some_and(|opcode| opcode.exists_on(subtarget.chip))
}

pub(super) fn takes(subtarget: Subtarget, Operation { op, ty, source, flags, .. }: Operation) -> bool {
    use Op::*;
    let is_word = |ty| matches!(ty, Type::I32 | Type::I64 | Type::Ptr(_));
    match op {
        And | Or | Xor | FNeg | FAbs if ty.is_vector() => true,
        Select if ty.is_vector() => !source.is_vector(),
        _ if ty.is_vector() => has_packed(subtarget, op, ty.lane()),
        _ if source.is_vector() => false,

        And | Or | Xor | Select | ICmp(IntCond::Eq | IntCond::Ne) | Trunc | ZExt | SExt => true,
        Add | Sub | Mul | Shl | LShr | AShr | ICmp(_) | Switch => source != Type::I1,
        UMin | UMax | SMin | SMax => matches!(ty, Type::Int(8..=32)),
        UMulH | SMulH | Abs | FShr | Ctlz | Cttz | Ctpop | BSwap | BitReverse => ty == Type::I32,
        UAddSat | SAddSat | USubSat | SSubSat => ty == Type::I32,

        FAdd | FSub | FMul | Fma | FMulAdd | FNeg | FAbs | FCopySign | FCanonicalize => true,
        FMinNum | FMaxNum | FFloor | FCeil | FTrunc | FRint | FCmp(_) | IsFpClass(_) => true,
        FLdexp | FFrexp => ty != Type::F16,
        FDiv if ty == Type::F32 => !flags.intersects(Flags::AFN | Flags::ULP_1),
        FDiv => ty == Type::F64 && !flags.contains(Flags::AFN),
        FpExt | FpTrunc => ty == Type::F32 || source == Type::F32,
        UiToFp | SiToFp => source == Type::I32 && ty.float_kind() != Some(FloatKind::Half),
        FpToUi | FpToSi => ty == Type::I32 && source != Type::F16,

        PtrAdd | AddrSpaceCast | Fence(..) | Trap => true,
        PtrToInt => ty == address_type(source),
        IntToPtr => source == address_type(ty),
        Load(_) | Store(_) => region(source) != Region::Private,
        CmpXchg { .. } => region(source) != Region::Private && is_word(ty),
        AtomicRmw(rmw, access) => {
            has_atomic(subtarget.chip.generation, rmw, access.scope, ty, region(source), flags)
        }
        _ => false,
    }
}

pub(super) fn region(pointer: Type) -> Region {
    pointer.addr_space().map_or(Region::Unknown, |space| Platform::Amdgpu.region(space))
}

fn address_type(pointer: Type) -> Type {
    if matches!(pointer, Type::Ptr(AddrSpace(2 | 3 | 5 | 6))) { Type::I32 } else { Type::I64 }
}

/// Unless it is known to be coarse-grained, a buffer may lie in the host's memory. PCIe carries only swaps
/// and additions there, and the chip drops a floating-point atomic on such memory whatever its scope.
fn has_atomic(
    generation: Generation,
    rmw: RmwOp,
    scope: Scope,
    ty: Type,
    region: Region,
    flags: Flags,
) -> bool {
    use RmwOp::*;
    let (is_integer, is_coarse) =
        (matches!(ty, Type::I32 | Type::I64), flags.contains(Flags::COARSE_GRAINED));
    match (rmw, region) {
        (_, Region::Private) | (Nand | FSub | FMaximum | FMinimum | USubCond | USubSat, _) => false,
        (FAdd, Region::Local) => ty == Type::F32,
        (FMax | FMin, Region::Local) => ty != Type::F16,
        (FAdd | FMax | FMin, _) => is_coarse && ty == Type::F32 && generation >= Generation::Gfx11,
        (Xchg | Add | Sub, _) | (_, Region::Local) => is_integer,
        _ => is_integer && (is_coarse || scope < Scope::System),
    }
}
