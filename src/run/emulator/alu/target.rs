//! Rounds a result, applies its modifiers and stores it.

use super::super::scalar::{ones, sign_extend};
use super::super::state::{Mode, PerLane, State};
use super::precision::Precision;
use super::source::half;
use super::update;
use crate::amdgpu::isa::OperandType::F16;
use crate::amdgpu::isa::{Extension, Instruction, ModifierFlags, Modifiers, Opcode, Operand, Selection};

pub(super) struct Target {
    operand: Operand,
    /// Set if it is computed as a double.
    pub(super) precision: Option<Precision>,
    /// The output modifier.
    scale: f64,
    clamps: bool,
    /// Where in its register the result goes, unless it is all of it.
    part: Option<Selection>,
    /// The bits of the register that change.
    changed: u32,
}

impl Target {
    /// `zeroes_rest` says whether a 16-bit result clears the other half of its register.
    pub(super) fn of(inst: &Instruction, zeroes_rest: bool) -> Self {
        let (ty, is_high) = match inst.opcode {
            Opcode::V_FMA_MIXLO_F16 | Opcode::V_MAD_MIXLO_F16 => (F16, false),
            Opcode::V_FMA_MIXHI_F16 | Opcode::V_MAD_MIXHI_F16 => (F16, true),
            opcode => (opcode.info().defs()[0].ty, inst.mods.opsel & Modifiers::OPSEL_DST != 0),
        };
        let widest = if ty.is_16_bit() { 16 } else { 32 };
        let (part, preserves) = match inst.mods.extension() {
            Some(Extension::Sdwa(sdwa)) => {
                (Some(Selection { width: sdwa.result.width.min(widest), ..sdwa.result }), sdwa.preserves)
            }
            _ => (ty.is_16_bit().then(|| half(is_high)), !zeroes_rest),
        };
        Self {
            operand: inst.defs[0],
            precision: Precision::of(ty),
            scale: match inst.mods.flags & ModifierFlags::DIV2 {
                ModifierFlags::DIV2 => 0.5,
                ModifierFlags::MUL2 => 2.0,
                ModifierFlags::MUL4 => 4.0,
                _ => 1.0,
            },
            clamps: inst.mods.has(ModifierFlags::CLAMP),
            part,
            changed: part
                .filter(|_| preserves)
                .map_or(!0, |part| (ones(part.width.into()) << part.low) as u32),
        }
    }

    /// Turns results into the bits that go into the register.
    #[inline]
    pub(super) fn finish(&self, mode: Mode, lanes: &mut [u64]) {
        if let Some(precision) = self.precision {
            self.round(precision, mode, lanes);
        }
        match self.part {
            Some(Selection { low, width, is_signed: true }) => {
                update(lanes, |bits| sign_extend(bits, width.into()) << low)
            }
            Some(Selection { low, width, .. }) => update(lanes, |bits| (bits & ones(width.into())) << low),
            None => {}
        }
    }

    fn round(&self, precision: Precision, mode: Mode, lanes: &mut [u64]) {
        if self.scale != 1.0 && mode.applies_output_scale(precision) {
            update(lanes, |bits| (f64::from_bits(bits) * self.scale + 0.0).to_bits());
        }
        if self.clamps {
            update(lanes, |bits| match f64::from_bits(bits) {
                nan if nan.is_nan() && mode.clamps_nan() => 0,
                value => value.clamp(0.0, 1.0).to_bits(),
            });
        }
        precision.narrow_all(lanes, mode.rounding(precision));
        if mode.flushes_results(precision) {
            update(lanes, |bits| precision.flush(bits));
        }
    }

    #[inline]
    pub(super) fn store(&self, results: &PerLane<u64>, enabled: u64, state: &mut State) {
        if !self.operand.is_vgpr() {
            return state.set_scalar(self.operand, results[0]);
        }
        let lanes = state.lanes();
        for (reg, shift) in self.operand.regs().zip([0, 32]) {
            let pairs = state.vector_mut(reg)[..lanes].iter_mut().zip(results);
            if self.changed == !0 && enabled == ones(lanes as u64) {
                pairs.for_each(|(old, new)| *old = (new >> shift) as u32);
                continue;
            }
            for (lane, (old, new)) in pairs.enumerate() {
                let changed = if enabled >> lane & 1 == 1 { self.changed } else { 0 };
                *old = *old & !changed | (new >> shift) as u32 & changed;
            }
        }
    }
}
