//! The generic instruction set: typed SSA with the semantics of LLVM IR.
//!
//! It differs from LLVM IR in four ways. An address is a base plus a byte offset. Arithmetic
//! intrinsics are opcodes. An operation that LLVM gives a pair result has two results. And a
//! conditional branch is `G_BRCOND` followed by `G_BR`.

mod arithmetic;
mod build;
mod edit;
mod fields;
mod op;
mod query;

pub(crate) use arithmetic::Operand;
pub(crate) use fields::{Access, CallSite, FloatCond, IntCond, Ordering, RmwOp, Scope};
pub(crate) use op::{Op, Shape, Spelling};
pub(crate) use query::{Branch, Effects};

use super::{Flags, Flow, InstSet, Type};

/// The instruction set of target-independent code.
#[derive(Clone, Debug)]
pub(crate) enum Generic {}

impl InstSet for Generic {
    type Op = Op;
    type Type = Type;
    type Info = ();

    const PHI: Op = Op::Phi;
    const JUMP: Op = Op::Br;
    const FALLS_THROUGH: bool = false;
    const PROMISES: Flags = Flags::PROMISES;

    fn flow(op: Op) -> Flow {
        match op {
            Op::Phi => Flow::Phi,
            Op::BrCond => Flow::Conditional,
            Op::Br
            | Op::Switch
            | Op::Ret
            | Op::Unreachable
            | Op::IndirectBr
            | Op::Invoke(_)
            | Op::Resume
            | Op::CatchSwitch { .. }
            | Op::CatchRet
            | Op::CleanupRet => Flow::Final,
            _ => Flow::Plain,
        }
    }

    #[inline]
    fn is_notable(op: Op) -> bool {
        match op {
            Op::Call(_) | Op::Invoke(_) | Op::Intrinsic(_) | Op::Trap => true,
            Op::Alloca { .. } | Op::VaStart | Op::VaCopy | Op::VaArg | Op::VaEnd => true,
            Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Fence(..) => true,
            Op::Load(access) => access.is_atomic(),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => true,
            Op::Freeze | Op::InsertValue(_) | Op::SwitchMarker => true,
            _ => false,
        }
    }
}
