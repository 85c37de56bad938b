//! The code that copies between registers and their slots.

use super::Frame;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Features, Instruction, Modifiers, Operand, Reg};
use crate::amdgpu::machine::{Bank, MaskOp};

/// By their dwords, from one.
const STORES: [Opcode; 4] = [SCRATCH_STORE_B32, SCRATCH_STORE_B64, SCRATCH_STORE_B96, SCRATCH_STORE_B128];
const LOADS: [Opcode; 4] = [SCRATCH_LOAD_B32, SCRATCH_LOAD_B64, SCRATCH_LOAD_B96, SCRATCH_LOAD_B128];

/// Which way a register and a slot are copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    Spill,
    Reload,
}

impl Frame {
    /// Copies between `count` registers from `first` and as many slots of their bank, without touching SCC.
    pub(crate) fn transfer(
        &self,
        transfer: Transfer,
        first: Reg,
        slot: u32,
        count: usize,
        mut emit: impl FnMut(Instruction),
    ) {
        let mut done = 0;
        while done < count {
            let (reg, slot) = (first.offset(done as u16), slot + done as u32);
            let mut width = 1;
            match reg.vector_index() {
                None => self.transfer_scalar(transfer, reg, slot, &mut emit),
                Some(_) if reg.is_agpr() && !self.subtarget.has(Features::CDNA2) => {
                    self.transfer_by_vgpr(transfer, reg, slot, &mut emit)
                }
                Some(index) if self.is_in_memory(slot) => {
                    if index % self.subtarget.vgpr_alignment() == 0 {
                        width = (count - done).min(LOADS.len());
                    }
                    let address = self.vector_start + 4 * (u64::from(slot) - self.agpr_slots.len() as u64);
                    self.access(transfer, reg, width, address, self.spare_sgpr.offset(2), &mut emit);
                }
                Some(_) => {
                    let home = Reg::agpr(self.agpr_slots.start + slot as u16);
                    emit(if transfer == Transfer::Spill { copy(home, reg) } else { copy(reg, home) });
                }
            }
            done += width;
        }
    }

    fn transfer_scalar(&self, transfer: Transfer, reg: Reg, slot: u32, mut emit: impl FnMut(Instruction)) {
        let (wave, for_spills) = (self.subtarget.wave, self.spare_sgpr.offset(2));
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
            1,
            self.scalar_start + 4 * u64::from(slot - self.lane_slots),
            address,
            &mut emit,
        );
        emit(move_mask(exec, saved));
        if transfer == Transfer::Reload {
            emit(lane_transfer(transfer, reg, carrier, 0));
        }
    }

    /// CDNA 1 cannot load or store an AGPR.
    fn transfer_by_vgpr(&self, transfer: Transfer, agpr: Reg, slot: u32, emit: &mut dyn FnMut(Instruction)) {
        let [_, carrier] = self.temporaries(Bank::Vector);
        if transfer == Transfer::Spill {
            emit(copy(carrier, agpr));
        }
        self.transfer(transfer, carrier, slot, 1, &mut *emit);
        if transfer == Transfer::Reload {
            emit(copy(agpr, carrier));
        }
    }

    /// Accesses private memory. An address that the instruction cannot hold goes through `temporary`.
    pub(super) fn access(
        &self,
        transfer: Transfer,
        first: Reg,
        width: usize,
        address: u64,
        temporary: Reg,
        emit: &mut impl FnMut(Instruction),
    ) {
        let (mut vector, mut scalar, mut offset) =
            (Operand::Off, self.base.map_or(Operand::Off, Operand::from), address as i32);
        let needs_base = self.base.is_none() && !self.subtarget.has(Features::CONSTANT_SCRATCH_ADDRESSES);
        if needs_base || !SCRATCH_LOAD_B32.info().offsets(self.subtarget).contains(&offset) {
            let (sum, address) = (Operand::from(temporary), Operand::Imm(address));
            match self.base {
                None => emit(Instruction::new(Bank::of(temporary).move_opcode(), &[sum], &[address])),
                Some(_) if temporary.is_vgpr() => {
                    emit(Instruction::new(V_MOV_B32, &[sum], &[scalar]));
                    emit(Instruction::new(V_ADD_NC_U32, &[sum], &[address, sum]));
                }
                // The sum is even, so SCC can wait in its lowest bit.
                Some(_) => {
                    emit(Instruction::new(S_ADDC_U32, &[sum], &[scalar, address]));
                    emit(Instruction::new(S_BITCMP1_B32, &[], &[sum, Operand::Imm(0)]));
                    emit(Instruction::new(S_BITSET0_B32, &[sum], &[Operand::Imm(0), sum]));
                }
            }
            (vector, scalar) = if temporary.is_vgpr() { (sum, Operand::Off) } else { (Operand::Off, sum) };
            offset = 0;
        }
        let data = Operand::tuple(first, width as u8);
        let access = match transfer {
            Transfer::Spill => Instruction::new(STORES[width - 1], &[], &[vector, data, scalar]),
            Transfer::Reload => Instruction::new(LOADS[width - 1], &[data], &[vector, scalar]),
        };
        emit(access.with(Modifiers::offset(offset)));
    }
}

pub(super) fn copy(to: Reg, from: Reg) -> Instruction {
    Instruction::new(Bank::of(to).move_from(Bank::of(from)), &[to.into()], &[from.into()])
}

fn lane_transfer(transfer: Transfer, scalar: Reg, vector: Reg, lane: u32) -> Instruction {
    let (scalar, vector, lane) = (scalar.into(), vector.into(), Operand::Imm(lane.into()));
    match transfer {
        Transfer::Spill => Instruction::new(V_WRITELANE_B32, &[vector], &[scalar, lane, vector]),
        Transfer::Reload => Instruction::new(V_READLANE_B32, &[scalar], &[vector, lane]),
    }
}
