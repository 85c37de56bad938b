//! Brings generic MIR to what the selector takes.
//!
//! Needs a function whose calls pass dwords. Guarantees that only the operations of
//! [`super::legality`] remain. This is [`crate::lower::legalize`], with the chip's own ways to divide
//! and to compute elementary functions, each as exact as the instruction's flags demand.
//! Pointers to buffers, which are wider than any integer that it takes, are left to [`buffers`].
//!
//! ```text
//! %q = fdiv afn float %a, %b    →    %r = call float @llvm.amdgcn.rcp.f32(float %b)
//!                                    %q = fmul float %a, %r
//! ```

mod elementary;
mod float_division;
mod integer_division;
mod memory;
mod reductions;

use smallvec::smallvec;

use super::isa::Subtarget;
use super::modes::Mode;
use super::{buffers, legality};
use crate::lower::expand::Results;
use crate::lower::legality::{Legality, Operation, Support};
use crate::lower::legalize;
use crate::lower::maths::Primitives;
use crate::mir::settings::Denormals;
use crate::mir::{Builder, Context, Fault, Flags, Function, Inst, Op, Scalar, Type};
use crate::opt::KnownBits;

pub(crate) fn run(cx: &Context, f: &mut Function, Mode { subtarget, floats }: Mode) -> Result<(), Fault> {
    reductions::run(f, subtarget.wave);
    let divides = f.has_notable(|inst| is_integer_division(f.op(inst)));
    let target = Target {
        subtarget,
        flushes: floats.f32_denormals == Denormals::Flush,
        known: if divides { KnownBits::of(cx, f) } else { KnownBits::default() },
    };
    memory::load_unusual_parameters(cx, f, &target)?;
    buffers::prepare(cx, f)?;
    legalize::run(cx, f, &target)?;
    buffers::finish(cx, f, subtarget)
}

fn is_integer_division(op: Op) -> bool {
    matches!(op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem)
}

/// The chip, as one function sees it.
struct Target {
    subtarget: Subtarget,
    /// Whether denormal `float`s count as zero. The transcendental unit always takes them so.
    flushes: bool,
    /// About the values that the function had at the start.
    known: KnownBits,
}

impl Legality for Target {
    fn vector(&self, lane: Scalar, lanes: u16) -> Support {
        legality::vector(self.subtarget, lane, lanes)
    }

    fn takes(&self, operation: Operation) -> bool {
        legality::takes(self.subtarget, operation)
    }

    fn takes_whole(&self, operation: Operation) -> bool {
        legality::takes_whole(self.subtarget, operation)
    }

    fn primitives(&self) -> Primitives {
        Primitives::all()
    }

    fn takes_unaligned_accesses(&self) -> bool {
        true
    }

    fn expand(&self, b: &mut Builder, inst: Inst) -> Option<Results> {
        let Operation { op, ty, flags, .. } = Operation::of(b.f, inst);
        let result = match (op, b.f.args(inst)) {
            (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }, _) => {
                return memory::atomic(b, inst);
            }
            (_, &[x, y]) if is_integer_division(op) => self.divide_integers(b, op, x, y)?,
            (Op::FDiv, &[x, y]) => self.divide_floats(b, flags, x, y),
            (Op::FRem, &[x, y]) if flags.contains(Flags::AFN) && ty != Type::F16 => {
                float_division::rough_remainder(b, x, y)
            }
            (Op::FPow, &[x, y]) => self.rough_power(b, flags, x, y)?,
            (_, &[x]) => self.elementary(b, op, flags, x)?,
            _ => return None,
        };
        Some(smallvec![result])
    }
}
