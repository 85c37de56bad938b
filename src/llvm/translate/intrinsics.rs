//! What each intrinsic is read as: generic instructions, nothing, or its row of [`crate::mir::intrinsic`].
//!
//! Any other stays a call, which the targets refuse unless it turns out to be dead. Device libraries are full of
//! code for other chips.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::accesses::Placement;
use super::fixed_point::FixedPoint;
use super::vectors::VectorOp;
use crate::mir::generic::{Ordering, RmwOp, Spelling};
use crate::mir::{Intrinsic, Op, intrinsic};

#[derive(Clone, Copy, Debug)]
pub(in crate::llvm) enum Meaning {
    Row(Intrinsic),
    /// An opcode with the same operands.
    Op(Op),
    IsFpClass,
    MemCpy,
    MemMove,
    MemSet,
    FillWithPattern,
    MaskedLoad(Placement),
    MaskedStore(Placement),
    Vector(VectorOp),
    Fixed(FixedPoint),
    /// Rounds in this way, and converts to a signed integer.
    RoundToInt(Op),
    SinCos,
    /// Splits a float into its fraction and its whole part.
    Modf,
    ToHalfBits,
    FromHalfBits,
    /// What is now an `atomicrmw`.
    Atomic(RmwOp, Ordering),
    ReadRegister,
    /// Returns its first operand.
    Identity,
    /// Returns zero, which is always a right answer.
    Zero,
    /// Likewise.
    True,
    ObjectSize,
    Assume,
    /// Only informs the optimiser or the debugger.
    Hint,
}

const fn ordered(op: RmwOp) -> Meaning {
    Meaning::Atomic(op, Ordering::SeqCst)
}

const fn relaxed(op: RmwOp) -> Meaning {
    Meaning::Atomic(op, Ordering::Monotonic)
}

const OTHERS: &[(&str, Meaning)] = {
    use Meaning::{
        Assume, FillWithPattern, Fixed, FromHalfBits, Hint, Identity, IsFpClass, MaskedLoad, MaskedStore,
        MemCpy, MemMove, MemSet, Modf, ObjectSize, ReadRegister, RoundToInt, SinCos, ToHalfBits, True,
        Vector, Zero,
    };
    use VectorOp::*;
    &[
        ("nearbyint", Meaning::Op(Op::FRint)),
        ("roundeven", Meaning::Op(Op::FRint)),
        ("amdgcn.ldexp", Meaning::Op(Op::FLdexp)),
        ("ubsantrap", Meaning::Op(Op::Trap)),
        ("is.fpclass", IsFpClass),
        ("memcpy", MemCpy),
        ("memcpy.inline", MemCpy),
        ("memmove", MemMove),
        ("memset", MemSet),
        ("memset.inline", MemSet),
        ("vector.reduce.add", Vector(Reduce(Op::Add))),
        ("vector.reduce.mul", Vector(Reduce(Op::Mul))),
        ("vector.reduce.and", Vector(Reduce(Op::And))),
        ("vector.reduce.or", Vector(Reduce(Op::Or))),
        ("vector.reduce.xor", Vector(Reduce(Op::Xor))),
        ("vector.reduce.smax", Vector(Reduce(Op::SMax))),
        ("vector.reduce.smin", Vector(Reduce(Op::SMin))),
        ("vector.reduce.umax", Vector(Reduce(Op::UMax))),
        ("vector.reduce.umin", Vector(Reduce(Op::UMin))),
        ("vector.reduce.fadd", Vector(Reduce(Op::FAdd))),
        ("vector.reduce.fmul", Vector(Reduce(Op::FMul))),
        ("vector.reduce.fmax", Vector(Reduce(Op::FMaxNum))),
        ("vector.reduce.fmin", Vector(Reduce(Op::FMinNum))),
        ("vector.reduce.fmaximum", Vector(Reduce(Op::FMaximum))),
        ("vector.reduce.fminimum", Vector(Reduce(Op::FMinimum))),
        ("experimental.memset.pattern", FillWithPattern),
        ("masked.load", MaskedLoad(Placement::Vector)),
        ("masked.store", MaskedStore(Placement::Vector)),
        ("masked.gather", MaskedLoad(Placement::Scattered)),
        ("masked.scatter", MaskedStore(Placement::Scattered)),
        ("masked.expandload", MaskedLoad(Placement::Compressed)),
        ("masked.compressstore", MaskedStore(Placement::Compressed)),
        ("masked.udiv", Vector(Masked(Op::UDiv))),
        ("masked.sdiv", Vector(Masked(Op::SDiv))),
        ("masked.urem", Vector(Masked(Op::URem))),
        ("masked.srem", Vector(Masked(Op::SRem))),
        ("vector.reverse", Vector(Reverse)),
        ("experimental.vector.reverse", Vector(Reverse)),
        ("vector.splice", Vector(Splice)),
        ("experimental.vector.splice", Vector(Splice)),
        ("vector.insert", Vector(Insert)),
        ("experimental.vector.insert", Vector(Insert)),
        ("vector.extract", Vector(Extract)),
        ("experimental.vector.extract", Vector(Extract)),
        ("vector.interleave2", Vector(Interleave)),
        ("experimental.vector.interleave2", Vector(Interleave)),
        ("vector.deinterleave2", Vector(Deinterleave)),
        ("experimental.vector.deinterleave2", Vector(Deinterleave)),
        ("vector.partial.reduce.add", Vector(PartialReduce(Op::Add))),
        ("experimental.vector.partial.reduce.add", Vector(PartialReduce(Op::Add))),
        ("stepvector", Vector(Step)),
        ("experimental.stepvector", Vector(Step)),
        ("vector.partial.reduce.fadd", Vector(PartialReduce(Op::FAdd))),
        ("vector.splice.left", Vector(SpliceLeft)),
        ("vector.splice.right", Vector(SpliceRight)),
        ("vector.interleave3", Vector(Interleave)),
        ("vector.interleave4", Vector(Interleave)),
        ("vector.interleave5", Vector(Interleave)),
        ("vector.interleave6", Vector(Interleave)),
        ("vector.interleave7", Vector(Interleave)),
        ("vector.interleave8", Vector(Interleave)),
        ("vector.deinterleave3", Vector(Deinterleave)),
        ("vector.deinterleave4", Vector(Deinterleave)),
        ("vector.deinterleave5", Vector(Deinterleave)),
        ("vector.deinterleave6", Vector(Deinterleave)),
        ("vector.deinterleave7", Vector(Deinterleave)),
        ("vector.deinterleave8", Vector(Deinterleave)),
        ("experimental.vector.compress", Vector(Compress)),
        ("experimental.vector.extract.last.active", Vector(LastActive)),
        ("experimental.cttz.elts", Vector(TrailingZeros)),
        ("get.active.lane.mask", Vector(ActiveLanes)),
        ("umul.fix", Fixed(FixedPoint::PRODUCT)),
        ("umul.fix.sat", Fixed(FixedPoint::PRODUCT.saturating())),
        ("smul.fix", Fixed(FixedPoint::PRODUCT.signed())),
        ("smul.fix.sat", Fixed(FixedPoint::PRODUCT.signed().saturating())),
        ("udiv.fix", Fixed(FixedPoint::QUOTIENT)),
        ("udiv.fix.sat", Fixed(FixedPoint::QUOTIENT.saturating())),
        ("sdiv.fix", Fixed(FixedPoint::QUOTIENT.signed())),
        ("sdiv.fix.sat", Fixed(FixedPoint::QUOTIENT.signed().saturating())),
        ("lround", RoundToInt(Op::FRound)),
        ("llround", RoundToInt(Op::FRound)),
        ("lrint", RoundToInt(Op::FRint)),
        ("llrint", RoundToInt(Op::FRint)),
        ("sincos", SinCos),
        ("modf", Modf),
        ("convert.to.fp16", ToHalfBits),
        ("convert.from.fp16", FromHalfBits),
        ("amdgcn.atomic.inc", ordered(RmwOp::UIncWrap)),
        ("amdgcn.atomic.dec", ordered(RmwOp::UDecWrap)),
        ("amdgcn.ds.fadd", ordered(RmwOp::FAdd)),
        ("amdgcn.ds.fmin", ordered(RmwOp::FMin)),
        ("amdgcn.ds.fmax", ordered(RmwOp::FMax)),
        ("amdgcn.global.atomic.fadd", ordered(RmwOp::FAdd)),
        ("amdgcn.flat.atomic.fadd", ordered(RmwOp::FAdd)),
        ("amdgcn.global.atomic.fmin", ordered(RmwOp::FMin)),
        ("amdgcn.global.atomic.fmax", ordered(RmwOp::FMax)),
        ("amdgcn.flat.atomic.fmin", ordered(RmwOp::FMin)),
        ("amdgcn.flat.atomic.fmax", ordered(RmwOp::FMax)),
        ("amdgcn.global.atomic.fmin.num", relaxed(RmwOp::FMin)),
        ("amdgcn.global.atomic.fmax.num", relaxed(RmwOp::FMax)),
        ("amdgcn.flat.atomic.fmin.num", relaxed(RmwOp::FMin)),
        ("amdgcn.flat.atomic.fmax.num", relaxed(RmwOp::FMax)),
        ("read_register", ReadRegister),
        ("read_volatile_register", ReadRegister),
        ("expect", Identity),
        ("expect.with.probability", Identity),
        ("annotation", Identity),
        ("ptr.annotation", Identity),
        ("launder.invariant.group", Identity),
        ("strip.invariant.group", Identity),
        ("ssa.copy", Identity),
        ("is.constant", Zero),
        ("invariant.start", Zero),
        ("returnaddress", Zero),
        ("frameaddress", Zero),
        // Convergence tokens only forbid what no pass does.
        ("experimental.convergence.anchor", Zero),
        ("experimental.convergence.entry", Zero),
        ("experimental.convergence.loop", Zero),
        ("experimental.widenable.condition", True),
        ("allow.ubsan.check", True),
        ("objectsize", ObjectSize),
        ("assume", Assume),
        ("dbg.addr", Hint),
        ("dbg.assign", Hint),
        ("dbg.declare", Hint),
        ("dbg.label", Hint),
        ("dbg.value", Hint),
        ("debugtrap", Hint),
        ("donothing", Hint),
        ("experimental.noalias.scope.decl", Hint),
        ("fake.use", Hint),
        ("invariant.end", Hint),
        ("lifetime.end", Hint),
        ("lifetime.start", Hint),
        ("prefetch", Hint),
        ("sideeffect", Hint),
        ("var.annotation", Hint),
    ]
};

static BY_NAME: LazyLock<FxHashMap<&[u8], Meaning>> = LazyLock::new(|| {
    let opcodes = Op::BARE.iter().filter_map(|&op| match op.info().spelling {
        Spelling::Intrinsic(name) => Some((name, Meaning::Op(op))),
        Spelling::Keyword(_) | Spelling::Expanded => None,
    });
    opcodes.chain(OTHERS.iter().copied()).map(|(name, meaning)| (name.as_bytes(), meaning)).collect()
});

impl Meaning {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        Intrinsic::named(name).map(Self::Row).or_else(|| BY_NAME.get(intrinsic::stems(name).last()?).copied())
    }

    /// For an intrinsic whose last operands are metadata, how many come before those.
    pub(in crate::llvm) fn operands_before_metadata(self) -> Option<usize> {
        match self {
            Self::Row(intrinsic) if intrinsic.row().behaviour.is_constrained => {
                Some(intrinsic.row().operand_count())
            }
            Self::ReadRegister => Some(0),
            _ => None,
        }
    }
}

/// Whether an intrinsic has an operand that MIR cannot hold, such as a rounding mode or a register's name.
pub(super) fn takes_metadata(name: &[u8]) -> bool {
    const PREFIXES: [&[u8]; 4] =
        [b"experimental.constrained.", b"fptrunc.round", b"write_register", b"write_volatile_register"];
    name.strip_prefix(b"llvm.").is_some_and(|name| PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}
