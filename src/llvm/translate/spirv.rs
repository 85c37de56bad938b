//! The metadata in which front ends for SPIR-V say what LLVM IR cannot: decorations and execution modes.
//!
//! Both are lists that start with a number of SPIR-V's.

use super::Translator;
use super::metadata::{Operand, numbers};
use crate::mir::{Builder, ExecutionMode, Fault, Flags, Inst, Op};
use crate::vocabulary::{Verdict, Vocabulary, harmless, honoured};

#[derive(Clone, Copy)]
pub(crate) enum Decoration {
    Saturation,
    Rounding,
    NoContraction,
    Volatile,
}

pub(crate) static DECORATIONS: Vocabulary<Decoration> = Vocabulary::new(&[
    honoured("28:SaturatedConversion", Decoration::Saturation, "On `fptoui` and `fptosi`."),
    honoured(
        "39:FPRoundingMode",
        Decoration::Rounding,
        "Any mode on `fptoui` and `fptosi`, and rounding to nearest on other conversions.",
    ),
    honoured("42:NoContraction", Decoration::NoContraction, "Takes `contract` and `reassoc` away."),
    honoured("21:Volatile", Decoration::Volatile, "On a load or a store."),
    harmless(
        "0:RelaxedPrecision 19:Restrict 22:Constant 26:Uniform 27:UniformId 40:FPFastMathMode 44:Alignment \
         45:MaxByteOffset 4469:NoSignedWrap 4470:NoUnsignedWrap 6170:FPMaxErrorDecorationINTEL",
        "A promise or a permission that is not used.",
    ),
    harmless(
        "5635:UserSemantic 5905:StallEnableALTERA 5917:InitiationIntervalALTERA 5918:MaxConcurrencyALTERA \
         5919:PipelineEnableALTERA 6442:CacheControlLoadINTEL 6443:CacheControlStoreINTEL",
        "Only tunes the code.",
    ),
]);

#[derive(Clone, Copy)]
pub(crate) enum Mode {
    GroupSize,
    GroupSizeHint,
    SubGroupSize,
    /// It has this many numbers.
    ForTheDriver(usize),
}

const FOR_THE_DRIVER: &str = "Goes to an OpenCL driver. The other targets refuse it.";

pub(crate) static EXECUTION_MODES: Vocabulary<Mode> = Vocabulary::new(&[
    honoured("17:LocalSize", Mode::GroupSize, "As `!reqd_work_group_size`."),
    honoured("18:LocalSizeHint", Mode::GroupSizeHint, "As `!work_group_size_hint`."),
    honoured("35:SubgroupSize", Mode::SubGroupSize, "As `!intel_reqd_sub_group_size`."),
    honoured(
        "31:ContractionOff",
        Mode::ForTheDriver(0),
        "Goes to an OpenCL driver. The other targets fuse only what has the `contract` flag.",
    ),
    honoured("33:Initializer 34:Finalizer", Mode::ForTheDriver(0), FOR_THE_DRIVER),
    honoured(
        "36:SubgroupsPerWorkgroup 4459:DenormPreserve 4460:DenormFlushToZero 4461:SignedZeroInfNanPreserve \
         4462:RoundingModeRTE",
        Mode::ForTheDriver(1),
        FOR_THE_DRIVER,
    ),
    harmless(
        "30:VecTypeHint 6461:MaximumRegistersINTEL 6462:MaximumRegistersIdINTEL 6463:NamedMaximumRegistersINTEL",
        "Only tunes the code.",
    ),
]);

impl Translator<'_> {
    /// What the entry of that `number` means, if anything. One that is not listed could change a result.
    fn judge<T: Copy>(
        &self,
        vocabulary: &Vocabulary<T>,
        what: &str,
        number: u64,
    ) -> Result<Option<T>, Fault> {
        match vocabulary.numbered(number) {
            Some(Verdict::Honoured(meaning)) => Ok(Some(meaning)),
            Some(Verdict::Harmless) => Ok(None),
            _ => Err(self.unsupported(format_args!("SPIR-V's {what} {number}"))),
        }
    }

    /// Applies `!spirv.Decorations`. Without `inst`, they stand on a function or a variable.
    pub(in crate::llvm) fn decorate(&mut self, inst: Option<Inst>, list: &[Operand]) -> Result<(), Fault> {
        for decoration in list {
            let Operand::Tuple(node) = decoration else { return Err(self.malformed("Decorations")) };
            let [Operand::Int(number), ref operands @ ..] = node[..] else {
                return Err(self.malformed("Decorations"));
            };
            if let Some(meaning) = self.judge(&DECORATIONS, "decoration", number)?
                && inst.and_then(|inst| self.apply_decoration(inst, meaning, operands)).is_none()
            {
                return Err(self.unsupported(format_args!("in this place, SPIR-V's decoration {number}")));
            }
        }
        Ok(())
    }

    fn apply_decoration(&mut self, inst: Inst, decoration: Decoration, operands: &[Operand]) -> Option<()> {
        /// SPIR-V's rounding modes, in the order of their numbers.
        const ROUNDINGS: [Op; 4] = [Op::FRint, Op::FTrunc, Op::FCeil, Op::FFloor];
        let f = &mut self.f;
        match (decoration, f.op(inst)) {
            (Decoration::Saturation, Op::FpToUi) => f.set_op(inst, Op::FpToUiSat),
            (Decoration::Saturation, Op::FpToSi) => f.set_op(inst, Op::FpToSiSat),
            (Decoration::Rounding, Op::FpToUi | Op::FpToSi | Op::FpToUiSat | Op::FpToSiSat) => {
                let ([mode], x) = (numbers(operands)?, f.args(inst)[0]);
                let whole = Builder::before(f, inst).unary(*ROUNDINGS.get(mode as usize)?, x);
                f.args_mut(inst)[0] = whole;
            }
            (Decoration::Rounding, Op::FpTrunc | Op::FpExt | Op::UiToFp | Op::SiToFp)
                if numbers(operands) == Some([0]) => {}
            (Decoration::NoContraction, _) => {
                f.set_flags(inst, f.flags(inst) - Flags::CONTRACT - Flags::REASSOC)
            }
            (Decoration::Volatile, Op::Load(_) | Op::Store(_)) => {
                f.set_flags(inst, f.flags(inst) | Flags::VOLATILE)
            }
            _ => return None,
        }
        Some(())
    }

    /// Takes one node of `!spirv.ExecutionMode`.
    pub(super) fn set_execution_mode(&mut self, node: &[Operand]) -> Result<(), Fault> {
        let [Operand::Global(name), Operand::Int(number), operands @ ..] = node else {
            return Err(self.malformed("ExecutionMode"));
        };
        let Some(mode) = self.judge(&EXECUTION_MODES, "execution mode", *number)? else { return Ok(()) };
        let Some(kernel) = self.linker.public_symbol(name).filter(|&symbol| self.cx().is_kernel(symbol))
        else {
            return Err(self
                .invalid(format_args!("`@{name}` has an execution mode, but is no kernel of this module")));
        };
        let malformed = || self.malformed("ExecutionMode");
        match mode {
            Mode::GroupSize => {
                self.decl_mut(kernel).reqd_work_group_size = Some(numbers(operands).ok_or_else(malformed)?)
            }
            Mode::GroupSizeHint => {
                self.decl_mut(kernel).work_group_size_hint = Some(numbers(operands).ok_or_else(malformed)?)
            }
            Mode::SubGroupSize => {
                let [size] = numbers(operands).ok_or_else(malformed)?;
                self.decl_mut(kernel).reqd_sub_group_size = Some(size);
            }
            Mode::ForTheDriver(count) if count == operands.len() => {
                let operand = numbers(operands).map(|[operand]| operand);
                if operand.is_none() && count > 0 {
                    return Err(malformed());
                }
                let (mode, modes) =
                    (ExecutionMode { number: *number as u32, operand }, &mut self.decl_mut(kernel).modes);
                if !modes.contains(&mode) {
                    modes.push(mode);
                }
            }
            Mode::ForTheDriver(_) => return Err(malformed()),
        }
        Ok(())
    }

    fn malformed(&self, kind: &str) -> Fault {
        self.invalid(format_args!("this `!spirv.{kind}` has other operands than SPIR-V gives it"))
    }
}
