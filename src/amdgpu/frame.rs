//! How a kernel's registers and private memory are shared out, and the code for spills.
//!
//! ```text
//! SGPRs    values │ two temporaries, also for long jumps │ two for spill code
//! VGPRs    values │ scalar slots, one in each lane │ two temporaries
//! private  allocas │ vector slots │ the scalar slots that found no lane
//! ```
//!
//! Whatever follows the values only counts towards the kernel's registers if the code names it.

use super::isa::Opcode::*;
use super::isa::{Features, Instruction, Modifiers, Opcode, Operand, Reg, Subtarget};
use super::kernel;
use super::machine::{Bank, Info, MaskOp};
use crate::mir::{Fault, FunctionDecl, Loc};

const SPARE_SGPRS: u16 = 4;
const SPARE_VGPRS: u16 = 2;
/// Enough for the operands of any instruction.
const FEWEST_VGPRS: u16 = 24;
const LARGEST_PRIVATE_BYTES: u64 = 128 << 10;

pub(crate) fn check_private_bytes(bytes: u64, loc: Loc) -> Result<u32, Fault> {
    let what = "the private memory of a work-item in bytes";
    (bytes <= LARGEST_PRIVATE_BYTES)
        .then_some(bytes as u32)
        .ok_or_else(|| Fault::limit(what, LARGEST_PRIVATE_BYTES, loc))
}

/// The registers that a kernel may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    subtarget: Subtarget,
    vgprs: u16,
}

impl Budget {
    pub(crate) fn new(decl: &FunctionDecl, subtarget: Subtarget) -> Self {
        let waves = kernel::least_occupancy(decl, subtarget);
        let vgprs = (FEWEST_VGPRS..=subtarget.chip.vgprs).rfind(|&count| subtarget.occupancy(count) >= waves);
        Self { subtarget, vgprs: vgprs.unwrap_or(FEWEST_VGPRS) }
    }

    /// How many registers of `bank` values may have, for each occupancy from the highest down.
    pub(crate) fn bounds(self, bank: Bank, info: &Info) -> Vec<u16> {
        if bank == Bank::Scalar {
            return vec![self.subtarget.chip.sgprs - SPARE_SGPRS];
        }
        let (lanes, occupancy) = (self.lane_vgprs(info), |count| self.subtarget.occupancy(count));
        let most = self.vgprs - lanes - SPARE_VGPRS;
        // Only spill code needs the second temporary.
        let steps =
            (FEWEST_VGPRS..most).filter(|&count| occupancy(count + lanes + 2) < occupancy(count + lanes + 1));
        steps.chain([most]).collect()
    }

    fn lane_vgprs(self, info: &Info) -> u16 {
        let needed = info.slots[Bank::Scalar as usize].div_ceil(self.subtarget.wave.lanes());
        needed.min((self.vgprs / 4).into()) as u16
    }

    /// The layout after allocation.
    pub(crate) fn frame(self, info: &Info) -> Frame {
        let [sgprs, vgprs] = info.registers;
        let [scalar_slots, vector_slots] = info.slots.map(u64::from);
        let lane_slots = u32::from(self.lane_vgprs(info)) * self.subtarget.wave.lanes();
        let vector_start = u64::from(info.frame_bytes).next_multiple_of(4);
        let scalar_start = vector_start + 4 * vector_slots;
        Frame {
            subtarget: self.subtarget,
            spare_sgpr: Reg::from_number(sgprs.next_multiple_of(2)),
            first_lanes: Reg::vgpr(0).offset(vgprs),
            spare_vgpr: Reg::vgpr(0).offset(vgprs + self.lane_vgprs(info)),
            lane_slots,
            vector_start,
            scalar_start,
            private_bytes: scalar_start + 4 * scalar_slots.saturating_sub(lane_slots.into()),
        }
    }
}

pub(crate) struct Frame {
    pub(crate) subtarget: Subtarget,
    spare_sgpr: Reg,
    first_lanes: Reg,
    spare_vgpr: Reg,
    lane_slots: u32,
    vector_start: u64,
    scalar_start: u64,
    pub(crate) private_bytes: u64,
}

/// Which way a register and a slot are copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    Spill,
    Reload,
}

impl Frame {
    pub(crate) fn temporaries(&self, bank: Bank) -> [Reg; 2] {
        let first = if bank == Bank::Scalar { self.spare_sgpr } else { self.spare_vgpr };
        [first, first.offset(1)]
    }

    /// Copies between `reg` and a slot of its bank, without touching SCC.
    pub(crate) fn transfer(
        &self,
        transfer: Transfer,
        reg: Reg,
        slot: u32,
        mut emit: impl FnMut(Instruction),
    ) {
        let (wave, for_spills) = (self.subtarget.wave, self.spare_sgpr.offset(2));
        if reg.is_vgpr() {
            return self.access(
                transfer,
                reg,
                self.vector_start + 4 * u64::from(slot),
                for_spills,
                &mut emit,
            );
        }
        if slot < self.lane_slots {
            let lanes = self.first_lanes.offset((slot / wave.lanes()) as u16);
            return emit(lane_transfer(transfer, reg, lanes, slot % wave.lanes()));
        }
        // The value goes through lane 0, which must be the only active one for that time.
        let [carrier, address] = self.temporaries(Bank::Vector);
        let [exec, saved] = [Reg::EXEC_LO, for_spills].map(|first| Operand::tuple(first, wave.mask_dwords()));
        let move_mask = |to, from| Instruction::new(MaskOp::MOVE.opcode(wave), &[to], &[from]);
        if transfer == Transfer::Spill {
            emit(lane_transfer(transfer, reg, carrier, 0));
        }
        emit(move_mask(saved, exec));
        emit(move_mask(exec, Operand::Imm(1)));
        self.access(
            transfer,
            carrier,
            self.scalar_start + 4 * u64::from(slot - self.lane_slots),
            address,
            &mut emit,
        );
        emit(move_mask(exec, saved));
        if transfer == Transfer::Reload {
            emit(lane_transfer(transfer, reg, carrier, 0));
        }
    }

    /// Accesses private memory. An address that the instruction cannot hold goes through `temporary`.
    fn access(
        &self,
        transfer: Transfer,
        data: Reg,
        address: u64,
        temporary: Reg,
        emit: &mut impl FnMut(Instruction),
    ) {
        let (mut vector, mut scalar, mut offset) = (Operand::Off, Operand::Off, address as i32);
        if !SCRATCH_LOAD_B32.info().offsets(self.subtarget).contains(&offset)
            || !self.subtarget.has(Features::CONSTANT_SCRATCH_ADDRESSES)
        {
            emit(Instruction::new(
                Bank::of(temporary).move_opcode(),
                &[temporary.into()],
                &[Operand::Imm(address)],
            ));
            *(if temporary.is_vgpr() { &mut vector } else { &mut scalar }) = temporary.into();
            offset = 0;
        }
        let access = match transfer {
            Transfer::Spill => Instruction::new(SCRATCH_STORE_B32, &[], &[vector, data.into(), scalar]),
            Transfer::Reload => Instruction::new(SCRATCH_LOAD_B32, &[data.into()], &[vector, scalar]),
        };
        emit(access.with(Modifiers::offset(offset)));
    }
}

fn lane_transfer(transfer: Transfer, scalar: Reg, vector: Reg, lane: u32) -> Instruction {
    let (scalar, vector, lane) = (scalar.into(), vector.into(), Operand::Imm(lane.into()));
    match transfer {
        Transfer::Spill => Instruction::new(Opcode::V_WRITELANE_B32, &[vector], &[scalar, lane, vector]),
        Transfer::Reload => Instruction::new(Opcode::V_READLANE_B32, &[scalar], &[vector, lane]),
    }
}
