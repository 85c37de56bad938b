//! Fetches an operand for every lane, with its modifiers applied.

use super::super::scalar::{ones, sign_extend};
use super::super::state::{Mode, State};
use super::precision::Precision;
use super::update;
use crate::amdgpu::isa::OperandType::{self, *};
use crate::amdgpu::isa::{Extension, Flags, Instruction, Modifiers, Opcode, Operand, Selection, Slot};

pub(super) struct Source {
    operand: Operand,
    ty: OperandType,
    /// The bits that it is, unless it is the whole operand.
    part: Option<Selection>,
    /// The sign bits that `abs` clears and `neg` then flips.
    cleared: u64,
    flipped: u64,
    /// Set if it arrives as a double.
    pub(super) precision: Option<Precision>,
}

pub(super) fn half(is_high: bool) -> Selection {
    Selection { low: 16 * u32::from(is_high), width: 16, is_signed: false }
}

impl Source {
    pub(super) fn mask(operand: Operand) -> Self {
        Self { operand, ty: LaneMask, part: None, cleared: 0, flipped: 0, precision: None }
    }

    pub(super) fn of(inst: &Instruction, index: usize) -> Self {
        let (info, mods, bit) = (inst.opcode.info(), inst.mods, 1 << index & 7);
        let src = info.srcs()[index];
        let (ty, is_high) = match src.ty {
            _ if inst.opcode == Opcode::S_CVT_HI_F32_F16 => (F16, true),
            ty if src.slot == Slot::Tied => (ty, mods.opsel & Modifiers::OPSEL_DST != 0),
            Mixed => (if mods.opsel_hi & bit != 0 { F16 } else { F32 }, mods.opsel & bit != 0),
            ty => (ty, mods.opsel & bit != 0),
        };
        let [abs, neg] = [mods.abs, mods.neg].map(|mask| u64::from(mask & bit != 0));
        let (cleared, flipped) = match ty {
            V2F16 | V2BF16 | V2B16 => (0, neg << 15 | abs << 31),
            // There, `neg` says that the factors are signed.
            B32 if info.is(Flags::DOT) => (0, 0),
            B16 | F16 | BF16 => (abs << 15, neg << 15),
            F64 => (abs << 63, neg << 63),
            _ => (abs << 31, neg << 31),
        };
        let part = match mods.extension() {
            Some(Extension::Sdwa(sdwa)) if index < 2 => Some(sdwa.sources[index]),
            _ => ty.is_16_bit().then(|| half(is_high)),
        };
        Self { operand: inst.srcs[index], ty, part, cleared, flipped, precision: Precision::of(ty) }
    }

    /// The operand's bits. [`Self::convert`] makes values of them.
    #[inline]
    pub(super) fn read(&self, state: &State, lanes: &mut [u64]) {
        match self.operand {
            Operand::Reg { first, count } if first.is_vgpr() => {
                lanes.iter_mut().zip(state.vector(first)).for_each(|(lane, &low)| *lane = low.into());
                if count > 1 {
                    let high = state.vector(first.offset(1));
                    lanes.iter_mut().zip(high).for_each(|(lane, &high)| *lane |= u64::from(high) << 32);
                }
            }
            mask if self.ty == LaneMask => {
                let mask = state.scalar(mask);
                lanes.iter_mut().enumerate().for_each(|(index, lane)| *lane = mask >> index & 1);
            }
            scalar => lanes.fill(state.scalar(scalar)),
        }
    }

    #[inline]
    pub(super) fn convert(&self, mode: Mode, lanes: &mut [u64]) {
        if let Some(Selection { low, width, is_signed }) = self.part {
            let (width, kept) = (u64::from(width), ones(if self.ty.is_16_bit() { 16 } else { 32 }));
            match is_signed {
                true => update(lanes, |bits| sign_extend(bits >> low, width) & kept),
                false => update(lanes, |bits| bits >> low & ones(width) & kept),
            }
        }
        if self.cleared | self.flipped != 0 {
            update(lanes, |bits| bits & !self.cleared ^ self.flipped);
        }
        if let Some(precision) = self.precision {
            if mode.flushes_inputs(precision) {
                update(lanes, |bits| precision.flush(bits));
            }
            precision.widen_all(lanes);
        }
    }
}
