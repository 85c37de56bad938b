//! Moves between lanes, and moves between registers that M0 selects.

use super::Result;
use super::code::unsupported;
use super::scoreboard::Scoreboard;
use super::state::{Counts, PerLane, State, is_vector, lanes_in};
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{Instruction, Operand, Reg};
use crate::run::ErrorKind;

pub(super) fn run(inst: &Instruction, state: &mut State) -> Result {
    let Some(dst) = inst.defs[0].first_reg() else { return Ok(()) };
    let (exec, width) = (state.exec(), state.lanes());
    let is_active = |lane: usize| exec >> lane & 1 == 1;
    let source = |index: usize, lane: usize| state.value(inst.srcs[index], lane) as u32;
    let active_or_zero = |index, lane| if is_active(lane) { source(index, lane) } else { 0 };
    let selected = || source(1, 0) as usize % width;
    // A permute through LDS hardware stays in its half of a wave64.
    let addressed =
        |lane: usize| lane & !31 | (source(0, lane).wrapping_add_signed(inst.mods.offset) / 4 % 32) as usize;
    let mut results: PerLane<u32> = [0; _];
    let mut gather =
        |value: &dyn Fn(usize) -> u32| lanes_in(exec).for_each(|lane| results[lane] = value(lane));
    match inst.opcode {
        V_READFIRSTLANE_B32 | V_READLANE_B32 => {
            let lane =
                if inst.opcode == V_READLANE_B32 { selected() } else { lanes_in(exec).next().unwrap_or(0) };
            state.set_scalar(inst.defs[0], source(0, lane).into());
            return Ok(());
        }
        V_WRITELANE_B32 => {
            state.set_dword(dst, selected(), source(0, 0));
            return Ok(());
        }
        V_PERMLANE64_B32 if width == 32 => return Ok(()),
        V_PERMLANE64_B32 => gather(&|lane| source(0, lane ^ 32)),
        V_PERMLANE16_B32 | V_PERMLANEX16_B32 => gather(&|lane| {
            let (fetches_inactive, zeroes_missing) = (inst.mods.opsel & 1 != 0, inst.mods.opsel & 2 != 0);
            let row = lane & !15 ^ if inst.opcode == V_PERMLANEX16_B32 { 16 } else { 0 };
            match row | (source(1 + lane / 8 % 2, 0) >> (lane % 8 * 4) & 15) as usize {
                from if fetches_inactive || is_active(from) => source(0, from),
                _ if zeroes_missing => 0,
                _ => state.dword(dst, lane),
            }
        }),
        DS_SWIZZLE_B32 => gather(&|lane| active_or_zero(0, swizzle(lane, inst.mods.offset as usize))),
        DS_BPERMUTE_B32 => gather(&|lane| active_or_zero(1, addressed(lane))),
        DS_PERMUTE_B32 => lanes_in(exec).for_each(|lane| results[addressed(lane)] = source(1, lane)),
        _ => return Err(unsupported()),
    }
    lanes_in(exec).for_each(|lane| state.set_dword(dst, lane, results[lane]));
    Ok(())
}

/// The lane that `ds_swizzle_b32` reads.
fn swizzle(lane: usize, pattern: usize) -> usize {
    let [low, middle, high] = [0, 5, 10].map(|shift| pattern >> shift & 31);
    let within_half = match pattern {
        0xe000.. => usize::from((lane as u8).reverse_bits() >> 3) >> low.count_ones() | lane & low,
        0xc000.. => lane & low | (lane + if high & 1 == 0 { middle } else { 32 - middle }) & !low,
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => (lane & low | middle) ^ high,
    };
    lane & 32 | within_half & 31
}

pub(super) fn move_indexed(
    inst: &Instruction,
    state: &mut State,
    counts: Counts,
    loads: &Scoreboard,
) -> Result {
    let index = state.dword(Reg::M0, 0);
    let shifted = |operand, is_indexed: bool| match operand {
        Operand::Reg { first, count } if is_indexed => {
            let (start, limit) =
                first.vgpr_index().map_or((first.number(), counts.sgprs), |it| (it, counts.vgprs));
            if u64::from(start) + u64::from(index) + u64::from(count) > limit.into() {
                let problem =
                    format!("{operand} indexed by {index} is beyond the {limit} that the descriptor grants");
                return Err(ErrorKind::Register.because(problem));
            }
            Ok(Operand::tuple(first.offset(index as u16), count))
        }
        _ => Ok(operand),
    };
    let src = shifted(inst.srcs[0], !matches!(inst.opcode, S_MOVRELD_B32 | S_MOVRELD_B64 | V_MOVRELD_B32))?;
    let dst = shifted(inst.defs[0], !matches!(inst.opcode, S_MOVRELS_B32 | S_MOVRELS_B64 | V_MOVRELS_B32))?;
    src.regs().try_for_each(|reg| loads.check(reg, "read", None))?;
    dst.regs().try_for_each(|reg| loads.check(reg, "overwritten", None))?;
    match dst.first_reg().filter(|&reg| is_vector(reg)) {
        Some(dst) => {
            lanes_in(state.exec()).for_each(|lane| state.set_dword(dst, lane, state.value(src, lane) as u32))
        }
        None => state.set_scalar(dst, state.scalar(src)),
    }
    Ok(())
}
