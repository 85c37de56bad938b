//! The operands of the instructions that wait for earlier ones.

use std::fmt;

use super::layout::{Field, bits, scaled};
use super::{Generation, Instruction, Opcode};

/// The operand of `s_waitcnt`: how many instructions of each kind may stay unfinished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Waitcnt {
    pub(crate) vm: u8,
    pub(crate) exp: u8,
    pub(crate) lgkm: u8,
}

impl Waitcnt {
    /// Waits for nothing: each count is the largest that its counter can reach.
    pub(crate) const NONE: Self = Self { vm: 63, exp: 7, lgkm: 63 };

    /// The fields of `vm`'s low and high bits, of `exp` and of `lgkm`.
    fn fields(generation: Generation) -> [Field; 4] {
        match generation {
            Generation::Gfx9 => [bits(0, 4), scaled(14, 2, 4), bits(4, 3), bits(8, 4)],
            Generation::Gfx10 => [bits(0, 4), scaled(14, 2, 4), bits(4, 3), bits(8, 6)],
            Generation::Gfx11 | Generation::Gfx12 => [bits(10, 6), bits(0, 0), bits(0, 3), bits(4, 6)],
        }
    }

    /// A count above its counter's range waits for nothing.
    pub(crate) fn pack(self, generation: Generation) -> u16 {
        let fields = Self::fields(generation);
        let vm = self.vm.min(Self::NONE.vm);
        let counts = [vm, vm, self.exp.min(Self::NONE.exp), self.lgkm.min((1 << fields[3].width) - 1)];
        fields.into_iter().zip(counts).map(|(field, count)| field.place(count.into()) as u16).sum()
    }

    pub(crate) fn unpack(word: u16, generation: Generation) -> Self {
        let fields = Self::fields(generation);
        let [vm_low, vm_high, exp, lgkm] = fields.map(|field| field.extract(word.into()) as u8);
        Self {
            vm: vm_low | vm_high,
            exp,
            lgkm: if lgkm + 1 == 1 << fields[3].width { Self::NONE.lgkm } else { lgkm },
        }
    }
}

impl fmt::Display for Waitcnt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let none = Self::NONE;
        let counts =
            [("vmcnt", self.vm, none.vm), ("expcnt", self.exp, none.exp), ("lgkmcnt", self.lgkm, none.lgkm)];
        let mut separator = "";
        for (name, count, _) in counts.into_iter().filter(|&(_, count, none)| count < none) {
            write!(f, "{}{name}({count})", std::mem::replace(&mut separator, " "))?;
        }
        Ok(())
    }
}

/// The operand of `s_waitcnt_depctr`, which waits for ALU results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DepCtr(pub(crate) u16);

impl DepCtr {
    /// Waits until every VALU instruction has written its VGPRs: `va_vdst(0)`.
    pub(crate) const VALU_RESULTS: Self = Self(0x0f9f);
    /// Waits for the scalar unit's SGPRs: `sa_sdst(0)`.
    pub(crate) const SALU_SGPRS: Self = Self(0xff9e);
    /// Waits for the VALU's SGPRs other than VCC: `va_sdst(0)`.
    pub(crate) const VALU_SGPRS: Self = Self(0xf19f);
    /// `va_vcc(0)`
    pub(crate) const VALU_VCC: Self = Self(0xff9d);
    /// The bits that belong to a field.
    pub(super) const FIELDS: u16 = 0xff9f;
}

impl Instruction {
    /// Whether it waits for at least the ALU results that `wanted` names.
    pub(crate) fn awaits(&self, wanted: DepCtr) -> bool {
        self.opcode == Opcode::S_WAITCNT_DEPCTR && self.immediate() as u16 & DepCtr::FIELDS & !wanted.0 == 0
    }
}
