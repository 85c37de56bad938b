//! Reads the operands that have a notation of their own, such as `vmcnt(0)` and `hwreg(HW_REG_MODE, 0, 4)`.

use super::scanner::{Result, Scanner};
use crate::amdgpu::isa::layout::bits;
use crate::amdgpu::isa::{DepCtr, Generation, Waitcnt};

/// After `HW_REG_`, and on gfx12 perhaps `WAVE_`.
#[rustfmt::skip]
const HARDWARE_REGISTERS: &[(&str, u16)] = &[
    ("MODE", 1), ("STATUS", 2), ("TRAPSTS", 3), ("HW_ID", 4), ("STATE_PRIV", 4), ("GPR_ALLOC", 5), ("LDS_ALLOC", 6),
    ("IB_STS", 7), ("SH_MEM_BASES", 15), ("EXCP_FLAG_PRIV", 17), ("EXCP_FLAG_USER", 18), ("TRAP_CTRL", 19),
    ("XCC_ID", 20), ("FLAT_SCR_LO", 20), ("FLAT_SCR_HI", 21), ("SCRATCH_BASE_LO", 20), ("SCRATCH_BASE_HI", 21),
    ("HW_ID1", 23), ("HW_ID2", 24), ("SCHED_MODE", 26), ("IB_STS2", 28), ("SHADER_CYCLES", 29),
    ("SHADER_CYCLES_LO", 29), ("SHADER_CYCLES_HI", 30),
];

/// After `MSG_`.
#[rustfmt::skip]
const MESSAGES: &[(&str, u16)] = &[
    ("INTERRUPT", 1), ("DEALLOC_VGPRS", 3), ("GET_DOORBELL", 10), ("RTN_GET_DOORBELL", 128), ("RTN_GET_DDID", 129),
    ("RTN_GET_TMA", 130), ("RTN_GET_REALTIME", 131), ("RTN_SAVE_WAVE", 132), ("RTN_GET_TBA", 133),
    ("RTN_GET_SE_AID_ID", 135),
];

/// After `depctr_`, each with its lowest bit and its width.
#[rustfmt::skip]
const DEPENDENCES: [(&str, u8, u8); 7] = [
    ("sa_sdst", 0, 1), ("va_vcc", 1, 1), ("vm_vsrc", 2, 3), ("hold_cnt", 7, 1), ("va_ssrc", 8, 1), ("va_sdst", 9, 3),
    ("va_vdst", 12, 4),
];

impl Scanner<'_> {
    /// The 16 bits that the next operand stands for, if it is in such a notation.
    pub(super) fn symbolic(&mut self, generation: Generation) -> Result<Option<u16>> {
        let word = self.peek_word();
        Ok(Some(if self.eat_call("hwreg") {
            self.hardware_register()?
        } else if self.eat_call("sendmsg") {
            let message = self.named(&["MSG_"], MESSAGES, 255)?;
            self.expect(")").map(|()| message)?
        } else if ["vmcnt", "expcnt", "lgkmcnt"].contains(&word) {
            self.counts()?.pack(generation)
        } else if word.starts_with("depctr_") {
            self.dependences()?
        } else {
            return Ok(None);
        }))
    }

    /// A number, or a name that may start with each of `prefixes`.
    fn named(&mut self, prefixes: &[&str], names: &[(&str, u16)], most: u16) -> Result<u16> {
        let name = prefixes.iter().fold(self.peek_word(), |name, prefix| name.trim_start_matches(prefix));
        match names.iter().find(|row| row.0 == name) {
            Some(&(_, number)) => {
                self.word();
                Ok(number)
            }
            None => self.up_to(most),
        }
    }

    fn hardware_register(&mut self) -> Result<u16> {
        let register = self.named(&["HW_REG_", "WAVE_"], HARDWARE_REGISTERS, 63)?;
        let (mut low, mut width) = (0, 32);
        if self.eat(",") {
            low = self.up_to(31_u16)?;
            self.expect(",")?;
            let empty = self.error("expected a width from 1 to 32");
            width = Some(self.up_to(32_u16)?).filter(|&width| width > 0).ok_or(empty)?;
        }
        self.expect(")").map(|()| register | low << 6 | (width - 1) << 11)
    }

    /// `(value)`, and what parts it from the next.
    fn argument(&mut self, most: u8) -> Result<u8> {
        self.expect("(")?;
        let value = self.up_to(most)?;
        self.expect(")")?;
        _ = self.eat("&") || self.eat(",");
        Ok(value)
    }

    fn counts(&mut self) -> Result<Waitcnt> {
        let mut wait = Waitcnt::NONE;
        while !self.rest().is_empty() {
            match self.one_of(&["vmcnt", "expcnt", "lgkmcnt"])? {
                0 => wait.vm = self.argument(Waitcnt::NONE.vm)?,
                1 => wait.exp = self.argument(Waitcnt::NONE.exp)?,
                _ => wait.lgkm = self.argument(Waitcnt::NONE.lgkm)?,
            }
        }
        Ok(wait)
    }

    fn dependences(&mut self) -> Result<u16> {
        let mut word = DepCtr::FIELDS;
        while self.eat("depctr_") {
            let (_, low, width) = DEPENDENCES[self.one_of(&DEPENDENCES.map(|it| it.0))?];
            let (field, count) = (bits(low, width), self.argument((1 << width) - 1)?);
            word = word & !field.mask() as u16 | field.place(count.into()) as u16;
        }
        Ok(word)
    }

    /// The offset of `ds_swizzle_b32`, after `swizzle(`.
    pub(super) fn swizzle(&mut self) -> Result<u16> {
        let masks = |and: u16, or: u16, xor: u16| and | or << 5 | xor << 10;
        let kind = self.one_of(&["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE"])?;
        let next = |this: &mut Self, most: u16| this.expect(",").and_then(|()| this.up_to(most));
        let group = |this: &mut Self, most| {
            let error = this.error("expected a power of two");
            Some(next(this, most)?).filter(|size| size.is_power_of_two()).ok_or(error)
        };
        let offset = match kind {
            0 => (0..4).try_fold(0x8000, |offset, lane| Ok(offset | next(self, 3)? << (2 * lane)))?,
            1 => {
                self.expect(",").and_then(|()| self.expect("\""))?;
                let (error, letters) = (self.error("expected five of `0`, `1`, `p` and `i`"), self.word());
                let with = |wanted: &str| {
                    letters.chars().fold(0, |mask, it| mask << 1 | u16::from(wanted.contains(it)))
                };
                if letters.len() != 5 || with("01pi") != 31 {
                    return Err(error);
                }
                self.expect("\"").map(|()| masks(with("pi"), with("1"), with("i")))?
            }
            2 => group(self, 32).and_then(|size| Ok(masks(32 - size, next(self, size - 1)?, 0)))?,
            3 => masks(31, 0, group(self, 16)?),
            _ => masks(31, 0, group(self, 32)? - 1),
        };
        self.expect(")").map(|()| offset)
    }
}
