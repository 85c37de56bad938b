//! The floating-point environment: the MODE register, and the exceptions that have been raised.

use smallvec::smallvec;

use super::Selector;
use super::integer::Alu;
use super::wave::hardware_register;
use super::wide::constant_pair;
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::machine::{Word, Words};
use crate::mir::Value;

#[derive(Clone, Copy)]
pub(super) enum Control {
    GetRounding,
    SetRounding,
    GetMode,
    /// The mode in the low word, and the exceptions in the high one.
    GetAll,
    SetAll,
}

const MODE: u32 = 1;
const ROUNDING: u32 = hardware_register(MODE, 4);
const ENVIRONMENT: [u32; 2] = [hardware_register(MODE, 23), hardware_register(3, 5)];
/// The bits of MODE that concern floats.
const FLOAT_BITS: u32 = 0x87_f3ff;

/// C numbers the four ways to round. LLVM's numbers from 8 on say that `float`s round otherwise than the other
/// types. The tables leave out the four between, so that each entry fits a nibble.
const GAP: u32 = 4;

/// The number of each value of the rounding fields, and the other way round.
const TABLES: [u64; 2] = {
    let (mut tables, mut fields) = ([0; 2], 0);
    while fields < 16 {
        let (single, others) = (fields & 3, fields >> 2);
        let number = if single == others {
            (single + 1) & 3
        } else {
            4 + 3 * single + others - (others > single) as u64
        };
        tables[0] |= number << (4 * fields);
        tables[1] |= fields << (4 * number);
        fields += 1;
    }
    tables
};

impl Selector<'_> {
    pub(super) fn control_floats(&mut self, control: Control, args: &[Value]) -> Option<Words> {
        Some(match control {
            Control::GetRounding => {
                let fields = self.e.word(S_GETREG_B32, &[ROUNDING.into()]);
                let entry = self.look_up(TABLES[0], fields);
                let beyond = self.alu(Alu::Add, entry, GAP);
                self.e.op(S_CMP_LT_U32, &[entry.into(), GAP.into()]);
                self.e.op(S_CSELECT_B32, &[entry.into(), beyond.into()])
            }
            Control::SetRounding => {
                let number = self.word(args[0]);
                let within = self.alu(Alu::Sub, number, GAP);
                let index = self.alu(Alu::UMin, number, within);
                let fields = self.look_up(TABLES[1], index);
                self.e.op(S_SETREG_B32, &[ROUNDING.into(), fields.into()])
            }
            Control::GetMode => {
                let mode = self.e.word(S_GETREG_B32, &[hardware_register(MODE, 24).into()]);
                smallvec![self.alu(Alu::And, mode, FLOAT_BITS)]
            }
            Control::GetAll => {
                ENVIRONMENT.into_iter().map(|part| self.e.word(S_GETREG_B32, &[part.into()])).collect()
            }
            Control::SetAll => {
                let words = Some(self.words(args[0])).filter(|words| words.len() == 2)?;
                for (part, word) in ENVIRONMENT.into_iter().zip(words) {
                    self.e.op(S_SETREG_B32, &[part.into(), word.into()]);
                }
                Words::new()
            }
        })
    }

    fn look_up(&mut self, nibbles: u64, index: Word) -> Word {
        let shift = self.alu(Alu::Shl, index, 2);
        let entry = self.e.word(S_LSHR_B64, &[constant_pair(nibbles).into(), shift.into()]);
        self.alu(Alu::And, entry, 15)
    }
}
