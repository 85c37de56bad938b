//! What each intrinsic is read as. Those that are not listed stay calls.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::mir::generic::{RmwOp, Spelling};
use crate::mir::{FnAttrs, Op};

#[derive(Clone, Copy, Debug)]
pub(in crate::llvm) enum Intrinsic {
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
    /// Arithmetic on so many operands, in the rounding mode that the hardware is in. It stays a call, without
    /// the metadata that says what may be assumed about that mode.
    Strict(&'static str, usize),
    /// Returns its first operand.
    Identity,
    /// Returns zero, which is always a right answer.
    Zero,
    ObjectSize,
    /// Only informs the optimiser or the debugger.
    Hint,
}

const OTHERS: &[(&str, Intrinsic)] = {
    use Intrinsic::{
        Atomic, FromHalfBits, Hint, Identity, IsFpClass, MemCpy, MemMove, MemSet, Modf, ObjectSize, Reduce,
        RoundToInt, SinCos, Strict, ToHalfBits, Zero,
    };
    &[
        ("nearbyint", Intrinsic::Op(Op::FRint)),
        ("roundeven", Intrinsic::Op(Op::FRint)),
        ("arithmetic.fence", Intrinsic::Op(Op::Freeze)),
        ("amdgcn.ldexp", Intrinsic::Op(Op::FLdexp)),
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
        ("experimental.constrained.fadd", Strict("fadd", 2)),
        ("experimental.constrained.fsub", Strict("fsub", 2)),
        ("experimental.constrained.fmul", Strict("fmul", 2)),
        ("experimental.constrained.fma", Strict("fma", 3)),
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

static BY_NAME: LazyLock<FxHashMap<&[u8], Intrinsic>> = LazyLock::new(|| {
    let opcodes = Op::BARE.iter().filter_map(|&op| match op.info().spelling {
        Spelling::Intrinsic(name) => Some((name, Intrinsic::Op(op))),
        Spelling::Keyword(_) | Spelling::Expanded => None,
    });
    opcodes.chain(OTHERS.iter().copied()).map(|(name, meaning)| (name.as_bytes(), meaning)).collect()
});

/// Whether a part of a name spells a type, in LLVM's way or in tinygrad's.
fn is_type_suffix(part: &[u8]) -> bool {
    matches!(
        part,
        [b'i' | b'f' | b'v' | b'p', b'0'..=b'9', ..] | b"bf16" | b"half" | b"bfloat" | b"float" | b"double"
    )
}

impl Intrinsic {
    /// The types in the name do not count; the call itself has them.
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        let mut stem = name.strip_prefix(b"llvm.")?;
        while let Some(dot) = stem.iter().rposition(|&byte| byte == b'.')
            && is_type_suffix(&stem[dot + 1..])
        {
            stem = &stem[..dot];
        }
        BY_NAME.get(stem).copied()
    }
}

/// How the names of the [`Intrinsic::Strict`] calls start.
pub(in crate::llvm) const STRICT: &str = "llvm.experimental.constrained.";

/// Whether an intrinsic has an operand that MIR cannot hold, such as a rounding mode or a register's name.
pub(super) fn takes_metadata(name: &[u8]) -> bool {
    const PREFIXES: [&[u8]; 4] =
        [b"experimental.constrained.", b"fptrunc.round", b"read_register", b"write_register"];
    name.strip_prefix(b"llvm.").is_some_and(|name| PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}

/// The `llvm.amdgcn.*` intrinsics, by prefix, that depend on nothing but their operands and the dispatch.
const PURE: &str = "workitem.id. workgroup.id. implicitarg.ptr dispatch. queue.ptr kernarg.segment.ptr rcp rsq \
    sqrt exp2 log sin cos fract frexp. fmed3 fmul. fma. class. div. trig.preop cvt. mbcnt. ubfe sbfe sffbh mul. \
    mulhi. perm. alignb sad. msad. lerp cube fdot sdot udot sudot is.shared is.private wavefrontsize";

/// The attributes of an intrinsic that stays a call. LLVM knows them by its name, so IR may omit them.
pub(crate) fn attributes(name: &str, declared: FnAttrs) -> FnAttrs {
    let Some(name) = name.strip_prefix("llvm.amdgcn.") else { return declared };
    let no_access = FnAttrs::NO_READ | FnAttrs::NO_WRITE;
    if name == "perm" || PURE.split(' ').any(|prefix| name.starts_with(prefix)) {
        no_access | FnAttrs::NO_UNWIND | FnAttrs::WILL_RETURN | FnAttrs::SPECULATABLE
    } else if declared.contains(FnAttrs::NO_UNWIND) {
        declared
    } else {
        declared | FnAttrs::NO_UNWIND | FnAttrs::CONVERGENT
    }
}
