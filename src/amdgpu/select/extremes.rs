//! Minima and maxima of floats, which give the number if the other operand is a NaN of either kind.
//!
//! Before gfx12, `v_min` and `v_max` give a NaN if an operand is a signalling one. So an operand that may
//! be one is quieted first, by a maximum with itself:
//!
//! ```text
//! %x = G_LOAD %p                   %q = V_MAX_F32 %x, %x
//! %y = G_FMUL %a, %b         →     %m = V_MIN_F32 %q, %y
//! %m = G_FMINNUM %x, %y
//! ```

use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::float::{ByWidth, column};
use crate::amdgpu::isa::Generation;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::machine::{Src, Word, Words};
use crate::mir::{Const, Flags, FloatKind, Inst, Op, Value};

const MIN: ByWidth = [V_MIN_F16, V_MIN_F32, V_MIN_F64];
pub(super) const MAX: ByWidth = [V_MAX_F16, V_MAX_F32, V_MAX_F64];

/// The most values that one operand is traced through.
const LONGEST_SEARCH: usize = 24;

impl Selector<'_> {
    /// `inst` is a scalar minimum or maximum.
    pub(super) fn extreme(&mut self, inst: Inst) -> Option<Words> {
        let column = column(self.f.ty(self.f.result(inst)))?;
        let opcodes = if matches!(self.f.op(inst), Op::FMinNum | Op::FMinimumNum) { MIN } else { MAX };
        let srcs = self.f.first_args::<2>(inst).map(|x| {
            let mut src = self.float_src(x);
            if self.must_quiet(inst, x) {
                let plain = Src::from(src.words);
                src.words = self.e.op(MAX[column], &[plain.clone(), plain]);
            }
            src
        });
        Some(self.e.op(opcodes[column], &srcs))
    }

    /// Whether `inst` is a minimum or maximum whose `operand` has to be quieted.
    pub(super) fn must_quiet(&self, inst: Inst, operand: Value) -> bool {
        matches!(self.f.op(inst), Op::FMinNum | Op::FMaxNum | Op::FMinimumNum | Op::FMaximumNum)
            && self.e.subtarget.chip.generation < Generation::Gfx12
            && !self.f.flags(inst).contains(Flags::NNAN)
            && self.may_signal(operand)
    }

    /// Whether `value` may be a signalling NaN. Arithmetic never gives one, and other operations pass them on.
    fn may_signal(&self, value: Value) -> bool {
        use Op::*;
        let f = self.f;
        let mut sources: SmallVec<[Value; 8]> = smallvec![value];
        let mut next = 0;
        while let Some(&value) = sources.get(next) {
            next += 1;
            let passed_on = match (f.as_const(value), f.def_op(value)) {
                (Some(&Const::Bits(bits)), _)
                    if f.ty(value).float_kind().is_some_and(|it| signals(it, bits)) =>
                {
                    return true;
                }
                (Some(Const::Composite(lanes)), _) => &lanes[..],
                (Some(_), _) => &[],
                (_, Some((Phi | BuildVector, args))) => args,
                (_, Some((Select, args))) => &args[1..],
                (_, Some((FNeg | FAbs | FCopySign | ExtractElement | Freeze, args))) => &args[..1],
                (_, Some((FAdd | FSub | FMul | FDiv | Fma | FMulAdd | FLdexp | FCanonicalize, _)))
                | (_, Some((FMinNum | FMaxNum | FMinimumNum | FMaximumNum, _)))
                | (_, Some((FFloor | FCeil | FTrunc | FRint | FpExt | FpTrunc | SiToFp | UiToFp, _))) => &[],
                (_, Some((Intrinsic(_), _))) if self.is_computed(value) => &[],
                // The old value, and the one that is moved between lanes.
                (_, Some((Intrinsic(_), args))) if self.opcode_of(value) == Some(V_MOV_B32_DPP) => {
                    &args[..args.iter().take_while(|&&arg| f.ty(arg) == f.ty(value)).count()]
                }
                _ => return true,
            };
            for &source in passed_on {
                if !sources.contains(&source) {
                    sources.push(source);
                }
                if sources.len() > LONGEST_SEARCH {
                    return true;
                }
            }
        }
        false
    }

    /// What `value` has been selected as.
    fn opcode_of(&self, value: Value) -> Option<Opcode> {
        let Some(&Word::Value(word)) = self.words[value].first() else { return None };
        self.e.f.op(self.e.f.def_inst(word)?).opcode()
    }

    /// Whether `value` has been selected as the result of the transcendental unit or of a division.
    fn is_computed(&self, value: Value) -> bool {
        self.opcode_of(value).is_some_and(|opcode| {
            opcode.info().is(crate::amdgpu::isa::Flags::TRANSCENDENTAL)
                || super::float::DIV_FIXUP.contains(&opcode)
        })
    }
}

fn signals(kind: FloatKind, bits: u64) -> bool {
    let quiet_nan = kind.encode(f64::NAN);
    kind.decode(bits).is_nan() && bits & quiet_nan != quiet_nan
}
