//! The code that opens and closes a frame on the stack.

use super::spills::copy;
use super::{Frame, Transfer};
use crate::amdgpu::calls::{FRAME_POINTER, RETURN_ADDRESS, STACK_POINTER};
use crate::amdgpu::isa::Opcode::{S_ADD_I32, S_MOV_B32, S_SETPC_B64};
use crate::amdgpu::isa::{Instruction, Operand, Reg};
use crate::amdgpu::machine::{Bank, MaskOp};

impl Frame {
    pub(crate) fn prologue(&self, mut emit: impl FnMut(Instruction)) {
        let size = Operand::Imm(self.private_bytes);
        match self.base {
            None if self.uses_stack => emit(Instruction::new(S_MOV_B32, &[STACK_POINTER.into()], &[size])),
            None => return,
            Some(FRAME_POINTER) => {
                emit(copy(self.spare_sgpr, FRAME_POINTER));
                emit(copy(FRAME_POINTER, STACK_POINTER));
                emit(Instruction::new(S_ADD_I32, &[STACK_POINTER.into()], &[STACK_POINTER.into(), size]));
            }
            Some(_) => {}
        }
        self.transfer_whole_registers(Transfer::Spill, &mut emit);
        self.transfer_saved(Transfer::Spill, &mut emit);
    }

    /// Ends with the return.
    pub(crate) fn epilogue(&self, mut emit: impl FnMut(Instruction)) {
        self.transfer_saved(Transfer::Reload, &mut emit);
        self.transfer_whole_registers(Transfer::Reload, &mut emit);
        if self.base == Some(FRAME_POINTER) {
            emit(copy(STACK_POINTER, FRAME_POINTER));
            emit(copy(FRAME_POINTER, self.spare_sgpr));
        }
        emit(Instruction::new(S_SETPC_B64, &[], &[Operand::tuple(RETURN_ADDRESS, 2)]));
    }

    fn transfer_saved(&self, transfer: Transfer, emit: &mut impl FnMut(Instruction)) {
        for run in
            self.saved.chunk_by(|a, b| (a.0.offset(1), a.1 + 1) == *b && Bank::of(a.0) == Bank::of(b.0))
        {
            self.transfer(transfer, run[0].0, run[0].1, run.len(), &mut *emit);
        }
    }

    /// Scalar spills write lanes that are inactive, in which the caller may have values.
    fn transfer_whole_registers(&self, transfer: Transfer, emit: &mut impl FnMut(Instruction)) {
        if self.saved_whole.is_empty() {
            return;
        }
        let wave = self.subtarget.wave;
        let [exec, saved] =
            [Reg::EXEC_LO, self.spare_sgpr.offset(2)].map(|first| Operand::tuple(first, wave.mask_dwords()));
        emit(Instruction::new(MaskOp::OR_SAVEEXEC.opcode(wave), &[saved], &[Operand::Imm(u64::MAX)]));
        for &(reg, slot) in &self.saved_whole {
            self.access(
                transfer,
                reg,
                1,
                self.vector_start + 4 * u64::from(slot),
                self.spare_sgpr.offset(1),
                emit,
            );
        }
        emit(Instruction::new(MaskOp::MOVE.opcode(wave), &[exec], &[saved]));
    }
}
