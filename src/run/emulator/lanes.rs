//! Moves between lanes, and moves between registers that M0 selects.

use super::Result;
use super::code::unsupported;
use super::counts::Counts;
use super::scoreboard::{Scoreboard, Use};
use super::state::{PerLane, State, lanes_in};
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{Generation, Instruction, Operand, Reg, Setting};

pub(super) fn run(inst: &Instruction, state: &mut State) -> Result {
    let Some(dst) = inst.defs[0].first_reg() else { return Ok(()) };
    let (exec, width) = (state.exec(), state.lanes());
    let is_active = |lane: usize| exec >> lane & 1 == 1;
    let source = |index: usize, lane: usize| state.value(inst.srcs[index], lane) as u32;
    let active_or_zero = |index, lane| if is_active(lane) { source(index, lane) } else { 0 };
    let selected = || source(1, 0) as usize % width;
    // On gfx10 and gfx11, a permute through LDS hardware stays in its half of a wave64.
    let is_split = matches!(state.subtarget.chip.generation, Generation::Gfx10 | Generation::Gfx11);
    let reach = if is_split { 32 } else { width };
    let addressed = |lane: usize| {
        lane / reach * reach + source(0, lane).wrapping_add_signed(inst.mods.offset) as usize / 4 % reach
    };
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
        V_PERMLANE16_SWAP_B32 | V_PERMLANE32_SWAP_B32 => {
            swap_rows(inst, if inst.opcode == V_PERMLANE16_SWAP_B32 { 16 } else { 32 }, state);
            return Ok(());
        }
        V_PERMLANE16_B32 | V_PERMLANEX16_B32 | V_PERMLANE16_VAR_B32 | V_PERMLANEX16_VAR_B32 => {
            gather(&|lane| {
                let (fetches_inactive, zeroes_missing) = (inst.mods.opsel & 1 != 0, inst.mods.opsel & 2 != 0);
                let row = lane & !15
                    ^ if matches!(inst.opcode, V_PERMLANEX16_B32 | V_PERMLANEX16_VAR_B32) { 16 } else { 0 };
                let column = if inst.srcs[1].is_vgpr() {
                    source(1, lane)
                } else {
                    source(1 + lane / 8 % 2, 0) >> (lane % 8 * 4)
                };
                match row | (column & 15) as usize {
                    from if fetches_inactive || is_active(from) => source(0, from),
                    _ if zeroes_missing => 0,
                    _ => state.dword(dst, lane),
                }
            })
        }
        DS_SWIZZLE_B32 => gather(&|lane| active_or_zero(0, swizzle(lane, inst.mods.offset as usize))),
        DS_BPERMUTE_B32 => gather(&|lane| active_or_zero(1, addressed(lane))),
        DS_BPERMUTE_FI_B32 => gather(&|lane| source(1, addressed(lane))),
        DS_PERMUTE_B32 => lanes_in(exec).for_each(|lane| results[addressed(lane)] = source(1, lane)),
        _ => return Err(unsupported()),
    }
    lanes_in(exec).for_each(|lane| state.set_dword(dst, lane, results[lane]));
    Ok(())
}

/// Swaps the odd rows of the first register with the even ones of the second.
fn swap_rows(inst: &Instruction, row: usize, state: &mut State) {
    let [Some(first), Some(second)] = inst.defs.map(Operand::first_reg) else { return };
    let (exec, [firsts, seconds]) = (state.exec(), [first, second].map(|reg| *state.vector(reg)));
    for lane in lanes_in(exec) {
        let (to, from) = if lane & row == 0 { (second, &firsts) } else { (first, &seconds) };
        if exec >> (lane ^ row) & 1 == 1 || Setting::FetchInactive.of(inst.mods) == 1 {
            state.set_dword(to, lane, from[lane ^ row]);
        } else if Setting::BoundControl.of(inst.mods) == 1 {
            state.set_dword(to, lane, 0);
        }
    }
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
    let m0 = state.dword(Reg::M0, 0);
    let (index, indexes_src, indexes_dst) = match inst.opcode {
        S_MOVRELS_B32 | S_MOVRELS_B64 | V_MOVRELS_B32 => (m0, true, false),
        S_MOVRELD_B32 | S_MOVRELD_B64 | V_MOVRELD_B32 => (m0, false, true),
        V_MOVRELSD_B32 => (m0, true, true),
        // `s_set_gpr_idx_on` has said which operands.
        V_MOV_B32 => (m0 & 0xff, m0 >> 12 & 1 == 1 && inst.srcs[0].is_vgpr(), m0 >> 15 & 1 == 1),
        _ => return Err(unsupported()),
    };
    let shifted = |operand: Operand, is_indexed: bool| match operand {
        Operand::Reg { first, count } if is_indexed => {
            if !first.is_vgpr() && first.number() >= state.subtarget.chip.sgprs {
                return Err(unsupported());
            }
            counts.grant(Counts::covering(operand.regs(), index, state.subtarget))?;
            Ok(Operand::tuple(first.offset(index as u16), count))
        }
        _ => Ok(operand),
    };
    let (src, dst) = (shifted(inst.srcs[0], indexes_src)?, shifted(inst.defs[0], indexes_dst)?);
    src.regs().try_for_each(|reg| loads.check(reg, Use::READ))?;
    dst.regs().try_for_each(|reg| loads.check(reg, Use::WRITE))?;
    match dst.first_reg().filter(|reg| reg.is_vgpr()) {
        Some(dst) => {
            lanes_in(state.exec()).for_each(|lane| state.set_dword(dst, lane, state.value(src, lane) as u32))
        }
        None => state.set_scalar(dst, state.scalar(src)),
    }
    Ok(())
}
