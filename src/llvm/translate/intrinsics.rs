//! What each intrinsic is read as: generic instructions, nothing, or its row of [`crate::mir::intrinsic`].
//!
//! Any other stays a call, which the targets refuse unless it turns out to be dead. Device libraries are full of
//! code for other chips.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::mir::generic::{RmwOp, Spelling};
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
    /// Folds the lanes of the last operand, in order, into the first operand if there are two.
    Reduce(Op),
    /// Rounds in this way, and converts to a signed integer.
    RoundToInt(Op),
    SinCos,
    /// Splits a float into its fraction and its whole part.
    Modf,
    ToHalfBits,
    FromHalfBits,
    /// What is now an `atomicrmw`.
    Atomic(RmwOp),
    /// Returns its first operand.
    Identity,
    /// Returns zero, which is always a right answer.
    Zero,
    ObjectSize,
    /// Only informs the optimiser or the debugger.
    Hint,
}

const OTHERS: &[(&str, Meaning)] = {
    use Meaning::{
        Atomic, FromHalfBits, Hint, Identity, IsFpClass, MemCpy, MemMove, MemSet, Modf, ObjectSize, Reduce,
        RoundToInt, SinCos, ToHalfBits, Zero,
    };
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
        ("vector.reduce.add", Reduce(Op::Add)),
        ("vector.reduce.mul", Reduce(Op::Mul)),
        ("vector.reduce.and", Reduce(Op::And)),
        ("vector.reduce.or", Reduce(Op::Or)),
        ("vector.reduce.xor", Reduce(Op::Xor)),
        ("vector.reduce.smax", Reduce(Op::SMax)),
        ("vector.reduce.smin", Reduce(Op::SMin)),
        ("vector.reduce.umax", Reduce(Op::UMax)),
        ("vector.reduce.umin", Reduce(Op::UMin)),
        ("vector.reduce.fadd", Reduce(Op::FAdd)),
        ("vector.reduce.fmul", Reduce(Op::FMul)),
        ("vector.reduce.fmax", Reduce(Op::FMaxNum)),
        ("vector.reduce.fmin", Reduce(Op::FMinNum)),
        ("vector.reduce.fmaximum", Reduce(Op::FMaximum)),
        ("vector.reduce.fminimum", Reduce(Op::FMinimum)),
        ("lround", RoundToInt(Op::FRound)),
        ("llround", RoundToInt(Op::FRound)),
        ("lrint", RoundToInt(Op::FRint)),
        ("llrint", RoundToInt(Op::FRint)),
        ("sincos", SinCos),
        ("modf", Modf),
        ("convert.to.fp16", ToHalfBits),
        ("convert.from.fp16", FromHalfBits),
        ("amdgcn.atomic.inc", Atomic(RmwOp::UIncWrap)),
        ("amdgcn.atomic.dec", Atomic(RmwOp::UDecWrap)),
        ("amdgcn.ds.fadd", Atomic(RmwOp::FAdd)),
        ("amdgcn.ds.fmin", Atomic(RmwOp::FMin)),
        ("amdgcn.ds.fmax", Atomic(RmwOp::FMax)),
        ("amdgcn.global.atomic.fadd", Atomic(RmwOp::FAdd)),
        ("amdgcn.flat.atomic.fadd", Atomic(RmwOp::FAdd)),
        ("expect", Identity),
        ("expect.with.probability", Identity),
        ("annotation", Identity),
        ("ptr.annotation", Identity),
        ("launder.invariant.group", Identity),
        ("strip.invariant.group", Identity),
        ("ssa.copy", Identity),
        ("is.constant", Zero),
        ("invariant.start", Zero),
        // Convergence tokens only forbid what no pass does.
        ("experimental.convergence.anchor", Zero),
        ("experimental.convergence.entry", Zero),
        ("experimental.convergence.loop", Zero),
        ("objectsize", ObjectSize),
        ("assume", Hint),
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
            _ => None,
        }
    }
}

/// Whether an intrinsic has an operand that MIR cannot hold, such as a rounding mode or a register's name.
pub(super) fn takes_metadata(name: &[u8]) -> bool {
    const PREFIXES: [&[u8]; 4] =
        [b"experimental.constrained.", b"fptrunc.round", b"read_register", b"write_register"];
    name.strip_prefix(b"llvm.").is_some_and(|name| PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}
