//! An ALU instruction, taken apart into what to fetch, what to compute and where to put it.

use smallvec::SmallVec;

use super::super::state::Mode;
use super::{Compare, Source, Target};
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::OperandType::{LaneMask, Mixed, V2F32};
use crate::amdgpu::isa::{
    Extension, Flags, Format, Generation, Instruction, ModifierFlags, Modifiers, Opcode, Operand, Reg,
    Setting, Slot, Subtarget,
};

#[derive(Clone, Copy)]
pub(super) enum Function {
    Integer(Opcode),
    Float(Opcode),
    Compare(Compare),
}

pub(in super::super) struct Operation {
    pub(super) function: Function,
    pub(super) sources: SmallVec<[Source; 3]>,
    pub(super) dpp: Option<Extension>,
    pub(super) target: Option<Target>,
    /// Receives the carries, or a comparison's results.
    pub(super) masks: [Operand; 2],
    /// It runs once for the wave, whatever the exec mask is.
    pub(super) is_scalar: bool,
    pub(super) clamps: bool,
    /// Which of the first two sources of an integer dot product are signed, or a truth table.
    pub(super) setting: u8,
}

impl Operation {
    pub(in super::super) fn of(inst: &Instruction, subtarget: Subtarget) -> Vec<Self> {
        let info = inst.opcode.info();
        if info.is(Flags::TRUTH_TABLE) {
            let plain = inst.with(info.without_settings(inst.mods, subtarget.chip));
            return vec![Self {
                setting: Setting::TruthTable.of(inst.mods),
                ..Self::plain(&plain, subtarget, false)
            }];
        }
        if info.swaps() {
            return [false, true]
                .map(|is_back| Self::plain(&move_of_swap(inst, is_back), subtarget, false))
                .into();
        }
        if let Some(opcode) = unpacked(inst.opcode) {
            let half = |is_high| Self::plain(&half_of(inst, opcode, is_high), subtarget, false);
            return vec![half(false), half(true)];
        }
        // gfx9 keeps the other half only in the opcodes that it gave `op_sel`.
        let is_long = matches!(info.shortest_format(Generation::Gfx9), Format::Vop3 | Format::Vop3p);
        let is_legacy = subtarget.chip.generation == Generation::Gfx9 && (!is_long || info.is(Flags::LEGACY));
        vec![Self::plain(inst, subtarget, is_legacy)]
    }

    fn plain(inst: &Instruction, subtarget: Subtarget, zeroes_rest: bool) -> Self {
        let info = inst.opcode.info();
        let mask_at = |reg| Operand::tuple(reg, subtarget.wave.mask_dwords());
        let compare = Compare::of(info);
        let is_used = |&index: &usize| info.srcs()[index].slot != Slot::Tied || info.srcs()[0].ty != Mixed;
        let mut sources: SmallVec<[Source; 3]> =
            (0..info.srcs().len()).filter(is_used).map(|index| Source::of(inst, index)).collect();
        if info.is(Flags::READS_VCC) {
            sources.push(Source::mask(mask_at(Reg::VCC_LO)));
        }
        if inst.opcode == V_PACK_B32_F16 || compare.is_some_and(Compare::is_class) {
            sources.iter_mut().for_each(|source| source.precision = None);
        }
        let twin = vector_twin(inst.opcode);
        let opcode = twin.unwrap_or(inst.opcode);
        Self {
            function: match compare {
                Some(compare) => Function::Compare(compare),
                None if has_floats(opcode) => Function::Float(opcode),
                None => Function::Integer(opcode),
            },
            sources,
            dpp: inst.mods.extension().filter(|_| inst.is_dpp()),
            target: info
                .defs()
                .first()
                .filter(|def| def.ty != LaneMask)
                .map(|_| Target::of(inst, zeroes_rest)),
            masks: [
                info.defs()
                    .iter()
                    .position(|def| def.ty == LaneMask)
                    .map_or(Operand::Off, |index| inst.defs[index]),
                if info.is(Flags::WRITES_EXEC) {
                    mask_at(Reg::EXEC_LO)
                } else if info.is(Flags::WRITES_SCC) {
                    Reg::SCC.into()
                } else {
                    Operand::Off
                },
            ],
            is_scalar: twin.is_some() || !info.format.is_vector(),
            clamps: inst.mods.has(ModifierFlags::CLAMP),
            setting: inst.mods.neg,
        }
    }

    /// The mode that it obeys in a wave with this one.
    #[inline]
    pub(super) fn mode(&self, mode: Mode) -> Mode {
        match self.function {
            Function::Float(V_RCP_F32 | V_RCP_IFLAG_F32 | V_RSQ_F32 | V_SQRT_F32 | V_EXP_F32 | V_LOG_F32)
            | Function::Float(
                V_MAD_F32 | V_MAC_F32 | V_MADMK_F32 | V_MADAK_F32 | V_MAD_LEGACY_F32 | V_MAD_MIX_F32,
            ) => mode.flushing_singles(),
            Function::Float(V_DIV_FMAS_F32) => mode.keeping_single_inputs(),
            _ => mode,
        }
    }
}

pub(in super::super) fn has_floats(opcode: Opcode) -> bool {
    opcode.info().defs().iter().chain(opcode.info().srcs()).any(|operand| operand.ty.is_float())
}

/// The vector opcode that does for each lane what a scalar one does once.
fn vector_twin(opcode: Opcode) -> Option<Opcode> {
    let rest = opcode.info().name.trim_start_matches("v_").strip_prefix("s_")?;
    Opcode::from_name(&format!("v_{}", rest.replace("_hi_", "_")))
}

/// One of the two moves that a swap makes.
fn move_of_swap(inst: &Instruction, is_back: bool) -> Instruction {
    let opcode = if inst.opcode == V_SWAP_B16 { V_MOV_B16 } else { V_MOV_B32 };
    let mut ends = [(inst.defs[0], inst.mods.opsel >> 3), (inst.defs[1], inst.mods.opsel & 1)];
    ends.rotate_left(is_back.into());
    let [(to, to_half), (from, from_half)] = ends;
    Instruction::new(opcode, &[to], &[from])
        .with(Modifiers { opsel: to_half << 3 | from_half, ..Modifiers::default() })
}

/// What a packed opcode does to each half.
fn unpacked(opcode: Opcode) -> Option<Opcode> {
    let rest = opcode.info().name.strip_prefix("v_pk_")?;
    Opcode::from_name(&format!("v_{rest}"))
        .or_else(|| Opcode::from_name(&format!("v_{}", rest.replace('_', "_nc_"))))
}

fn half_of(inst: &Instruction, opcode: Opcode, is_high: bool) -> Instruction {
    let Modifiers { flags, neg, abs, opsel, opsel_hi, offset, .. } = inst.mods;
    let (opsel, neg) = match is_high {
        // Each half of `v_pk_mov_b32` has a source of its own.
        true if opcode == V_MOV_B32 => (opsel >> 1 | Modifiers::OPSEL_DST, 0),
        true => (!opsel_hi & 7 | Modifiers::OPSEL_DST, abs),
        false => (opsel, neg),
    };
    let mut half = Instruction {
        opcode,
        mods: Modifiers { flags, neg, opsel, offset, ..Modifiers::default() },
        ..*inst
    };
    if inst.opcode.info().defs()[0].ty == V2F32 {
        half.srcs.rotate_left(usize::from(is_high && opcode == V_MOV_B32));
        let operands = half.srcs.iter_mut().take(3).chain(&mut half.defs[..1]);
        for (index, operand) in operands.enumerate() {
            *operand = match (*operand, opsel >> index & 1) {
                (Operand::Reg { first, .. }, dword) => first.offset(dword.into()).into(),
                (Operand::Imm(bits), dword) => Operand::Imm(bits >> (32 * dword) & u64::from(u32::MAX)),
                (Operand::Off, _) => Operand::Off,
            };
        }
    }
    half
}
