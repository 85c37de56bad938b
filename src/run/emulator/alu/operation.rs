//! An ALU instruction, taken apart into what to fetch, what to compute and where to put it.

use smallvec::SmallVec;

use super::super::state::Mode;
use super::Compare;
use super::precision::Precision;
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::OperandType::{self, *};
use crate::amdgpu::isa::{
    Flags, Instruction, ModifierFlags, Modifiers, Opcode, Operand, Reg, Slot, Subtarget,
};

#[derive(Clone, Copy)]
pub(super) enum Function {
    Integer(Opcode),
    Float(Opcode),
    Compare(Compare),
}

/// Some bits of a dword.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) shift: u8,
    pub(super) width: u8,
    pub(super) is_signed: bool,
}

impl Part {
    fn half(is_high: bool) -> Self {
        Self { shift: 16 * u8::from(is_high), width: 16, is_signed: false }
    }
}

pub(super) struct Source {
    pub(super) operand: Operand,
    pub(super) ty: OperandType,
    pub(super) part: Option<Part>,
    /// The sign bits that `abs` clears and `neg` then flips.
    pub(super) cleared: u64,
    pub(super) flipped: u64,
    /// Set if it arrives as a double.
    pub(super) precision: Option<Precision>,
}

pub(super) struct Target {
    pub(super) operand: Operand,
    /// Set if it is computed as a double.
    pub(super) precision: Option<Precision>,
    /// The bits of the result that count, how far up they go, and the bits of the register that change.
    pub(super) value_bits: u32,
    pub(super) shift: u32,
    pub(super) changed: u32,
}

pub(in super::super) struct Operation {
    pub(super) function: Function,
    pub(super) sources: SmallVec<[Source; 3]>,
    pub(super) target: Option<Target>,
    /// Receives the carries, or a comparison's results.
    pub(super) mask: Operand,
    pub(super) writes_exec: bool,
    pub(super) clamps: bool,
    /// The output modifier.
    pub(super) scale: f64,
    /// Which of the first two sources of an integer dot product are signed.
    pub(super) signs: u8,
    /// It treats single-precision denormals as zero in every mode.
    always_flushes: bool,
}

impl Operation {
    pub(in super::super) fn of(inst: &Instruction, subtarget: Subtarget) -> Vec<Self> {
        match unpacked(inst.opcode) {
            Some(opcode) => {
                [false, true].map(|is_high| Self::plain(&half_of(inst, opcode, is_high), subtarget)).into()
            }
            None => vec![Self::plain(inst, subtarget)],
        }
    }

    fn plain(inst: &Instruction, subtarget: Subtarget) -> Self {
        let (info, mods) = (inst.opcode.info(), inst.mods);
        let is_dot = info.name.contains("_dot");
        let compare = Compare::of(info);
        let is_raw = inst.opcode == V_PACK_B32_F16 || compare.is_some_and(Compare::is_class);
        let mut sources: SmallVec<_> = (info.srcs().iter().zip(inst.srcs).zip([1, 2, 4, 0]))
            .filter(|((src, _), _)| !(src.slot == Slot::Tied && info.name.contains("_mix")))
            .map(|((src, operand), bit)| {
                let ty = match src.ty {
                    Mixed if mods.opsel_hi & bit != 0 => F16,
                    Mixed => F32,
                    ty => ty,
                };
                let half_bit = if src.slot == Slot::Tied { Modifiers::OPSEL_DST } else { bit };
                let [abs, neg] = [mods.abs, mods.neg].map(|mask| u64::from(mask & bit != 0));
                let (cleared, flipped) = match ty {
                    V2F16 | V2B16 => (0, neg << 15 | abs << 31),
                    B32 if is_dot => (0, 0),
                    B16 | F16 => (abs << 15, neg << 15),
                    F64 => (abs << 63, neg << 63),
                    _ => (abs << 31, neg << 31),
                };
                let part = ty.is_16_bit().then(|| Part::half(mods.opsel & half_bit != 0));
                Source {
                    operand,
                    ty,
                    part,
                    cleared,
                    flipped,
                    precision: Precision::of(ty).filter(|_| !is_raw),
                }
            })
            .collect();
        if info.is(Flags::READS_VCC) {
            let operand = Operand::tuple(Reg::VCC_LO, subtarget.wave.mask_dwords());
            sources.push(Source {
                operand,
                ty: LaneMask,
                part: None,
                cleared: 0,
                flipped: 0,
                precision: None,
            });
        }
        let defs = || info.defs().iter().zip(inst.defs);
        let has_floats = info.defs().iter().chain(info.srcs()).any(|operand| operand.ty.is_float());
        Self {
            function: match compare {
                Some(compare) => Function::Compare(compare),
                None if has_floats => Function::Float(inst.opcode),
                None => Function::Integer(inst.opcode),
            },
            sources,
            target: defs().find(|(def, _)| def.ty != LaneMask).map(|(def, _)| Target::of(inst, def.ty)),
            mask: defs().find(|(def, _)| def.ty == LaneMask).map_or(Operand::Off, |(_, operand)| operand),
            writes_exec: info.is(Flags::WRITES_EXEC),
            clamps: mods.has(ModifierFlags::CLAMP),
            scale: match mods.flags & ModifierFlags::DIV2 {
                ModifierFlags::DIV2 => 0.5,
                ModifierFlags::MUL2 => 2.0,
                ModifierFlags::MUL4 => 4.0,
                _ => 1.0,
            },
            signs: mods.neg,
            always_flushes: matches!(
                inst.opcode,
                V_RCP_F32 | V_RCP_IFLAG_F32 | V_RSQ_F32 | V_SQRT_F32 | V_EXP_F32 | V_LOG_F32
            ),
        }
    }

    /// The mode that it obeys in a wave with this one.
    #[inline]
    pub(super) fn mode(&self, mode: Mode) -> Mode {
        match self.function {
            _ if self.always_flushes => mode.flushing_singles(),
            Function::Float(V_DIV_FMAS_F32) => mode.keeping_single_inputs(),
            _ => mode,
        }
    }
}

impl Target {
    fn of(inst: &Instruction, ty: OperandType) -> Self {
        let (ty, is_high) = match inst.opcode {
            V_FMA_MIXLO_F16 => (F16, false),
            V_FMA_MIXHI_F16 => (F16, true),
            _ => (ty, inst.mods.opsel & Modifiers::OPSEL_DST != 0),
        };
        let (value_bits, shift) = if ty.is_16_bit() { (0xffff, 16 * u32::from(is_high)) } else { (!0, 0) };
        Self {
            operand: inst.defs[0],
            precision: Precision::of(ty),
            value_bits,
            shift,
            changed: value_bits << shift,
        }
    }
}

/// What a packed opcode does to each half.
fn unpacked(opcode: Opcode) -> Option<Opcode> {
    let rest = opcode.info().name.strip_prefix("v_pk_")?;
    Opcode::from_name(&format!("v_{rest}"))
        .or_else(|| Opcode::from_name(&format!("v_{}", rest.replace('_', "_nc_"))))
}

fn half_of(inst: &Instruction, opcode: Opcode, is_high: bool) -> Instruction {
    let Modifiers { flags, neg, abs, opsel, opsel_hi, .. } = inst.mods;
    let (opsel, neg) = if is_high { (!opsel_hi & 7 | Modifiers::OPSEL_DST, abs) } else { (opsel, neg) };
    Instruction { opcode, mods: Modifiers { flags, neg, opsel, ..Modifiers::default() }, ..*inst }
}
