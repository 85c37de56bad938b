//! Conversions to and from floats of a byte or less, and those that round by chance.

use super::super::Result;
use super::super::code::unsupported;
use super::super::state::{Mode, State, lanes_in};
use super::element::{Field, Float, Overflow};
use super::integer::next_random;
use crate::amdgpu::isa::{Conversion, Instruction};

pub(in super::super) fn convert(conversion: Conversion, inst: &Instruction, state: &mut State) -> Result {
    let Conversion { from, to, count, sources, is_stochastic, is_scaled } = conversion;
    let chip = state.subtarget.chip;
    let (source_format, result_format) =
        Float::of(from, chip).zip(Float::of(to, chip)).filter(|_| !inst.is_dpp()).ok_or_else(unsupported)?;
    let [source_shift, result_shift] = conversion.shifts(inst.mods, chip);
    let saturates = to.bits() <= 8 && state.mode.0 & Mode::SATURATES != 0;
    let overflow = if saturates { Overflow::Largest } else { Overflow::Special };
    for lane in lanes_in(state.exec()) {
        let extra = |index: u32| state.value(inst.srcs[(sources + index) as usize], lane) as u32;
        let scale = if is_scaled { power_of_two((extra(is_stochastic.into()) >> 23) as u8) } else { 1.0 };
        let mut chance = is_stochastic.then(|| extra(0));
        let converted = |index: u32| {
            let (source, position) = (index % sources, index / sources);
            let low = source_shift + position * from.bits();
            let field = Field { operand: inst.srcs[source as usize], lane, low, width: from.bits() };
            let value = with_signs(source_format.decode(field.read(state)), inst, source, position);
            let bits = result_format.encode(
                if to.bits() < from.bits() { value / scale } else { value * scale },
                chance,
                overflow,
            );
            chance = chance.map(next_random);
            bits
        };
        let results: Vec<u64> = (0..count).map(converted).collect();
        for (index, bits) in (0..).zip(results) {
            let low = result_shift + index * to.bits();
            Field { operand: inst.defs[0], lane, low, width: to.bits() }.write(state, bits);
        }
    }
    Ok(())
}

/// A scale, which is only an exponent.
pub(super) fn power_of_two(exponent: u8) -> f64 {
    if exponent == u8::MAX { f64::NAN } else { libm::scalbn(1.0, i32::from(exponent) - 127) }
}

/// Applies `abs` and `neg`, which reach the top number of a source.
fn with_signs(value: f64, inst: &Instruction, source: u32, position: u32) -> f64 {
    let is_top = inst.opcode.info().conversion().is_some_and(|it| position + 1 == it.count / it.sources);
    let has = |mask: u8| is_top && mask >> source & 1 == 1;
    let value = if has(inst.mods.abs) { value.abs() } else { value };
    if has(inst.mods.neg) { -value } else { value }
}
