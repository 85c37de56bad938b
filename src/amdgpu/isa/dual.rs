//! Dual issue: from gfx11 on, two simple VALU instructions of a wave of 32 can share an encoding and a cycle.

use std::fmt;

use super::constant::LITERAL_CODE;
use super::layout::{Field, bits};
use super::{Banks, Generation, Instruction, Modifiers, Opcode, Operand, Reg, Slot, Subtarget, WaveSize};

pub(super) const TAG: u32 = 0x32;

/// By number. Those from 16 on do not fit the first half's field.
pub(super) const OPCODES: [Option<Opcode>; 19] = {
    use Opcode::*;
    [
        Some(V_FMAC_F32),
        Some(V_FMAAK_F32),
        Some(V_FMAMK_F32),
        Some(V_MUL_F32),
        Some(V_ADD_F32),
        Some(V_SUB_F32),
        Some(V_SUBREV_F32),
        Some(V_MUL_DX9_ZERO_F32),
        Some(V_MOV_B32),
        Some(V_CNDMASK_B32),
        Some(V_MAX_F32),
        Some(V_MIN_F32),
        Some(V_DOT2ACC_F32_F16),
        None,
        None,
        None,
        Some(V_ADD_NC_U32),
        Some(V_LSHLREV_B32),
        Some(V_AND_B32),
    ]
};

/// The inverse of [`OPCODES`].
static NUMBERS: [Option<u8>; Opcode::ALL.len()] = {
    let (mut numbers, mut number) = ([None; _], 0);
    while number < OPCODES.len() {
        if let Some(opcode) = OPCODES[number] {
            numbers[opcode as usize] = Some(number as u8);
        }
        number += 1;
    }
    numbers
};

/// Where the parts of one half lie.
pub(super) struct Fields {
    pub(super) opcode: Field,
    pub(super) dst: Field,
    pub(super) srcs: [Field; 2],
}

/// The two destinations differ in their lowest bit, so the second one leaves it out.
pub(super) const FIELDS: [Fields; 2] = [
    Fields { opcode: bits(22, 4), dst: bits(56, 8), srcs: [bits(0, 9), bits(9, 8)] },
    Fields { opcode: bits(17, 5), dst: super::layout::scaled(49, 7, 1), srcs: [bits(32, 9), bits(41, 8)] },
];

impl Subtarget {
    pub(crate) fn has_dual_issue(self) -> bool {
        self.chip.generation >= Generation::Gfx11 && self.wave == WaveSize::Wave32
    }
}

/// An instruction that can be half of a pair.
#[derive(Clone, Copy)]
pub(crate) struct Half {
    number: u8,
    dst: u16,
    /// Their codes. A move has no second one.
    srcs: [u16; 2],
    literal: Option<u32>,
    /// How many SGPRs it reads.
    scalars: u8,
}

impl Half {
    pub(crate) fn of(inst: &Instruction) -> Option<Self> {
        let number = NUMBERS[inst.opcode as usize]?;
        let dst = inst.defs[0].first_reg().filter(|_| inst.mods == Modifiers::default())?.number();
        let mut half = Self { number, dst, srcs: [0; 2], literal: None, scalars: 0 };
        for operand in inst.sources() {
            match (operand.info.slot, operand.value) {
                (Slot::Src0, Operand::Imm(_)) => {
                    (half.srcs[0], half.literal) =
                        (operand.inline_code().unwrap_or(LITERAL_CODE), operand.literal());
                }
                (Slot::Src0, Operand::Reg { first, .. })
                    if Banks::of(first).intersects(Banks::SGPR | Banks::VGPR) =>
                {
                    half.srcs[0] = first.number();
                    half.scalars += u8::from(!first.is_vgpr());
                }
                (Slot::Src1, Operand::Reg { first, .. }) if first.is_vgpr() => half.srcs[1] = first.number(),
                (Slot::Src2, Operand::Reg { first: Reg::VCC_LO, .. }) => half.scalars += 1,
                (Slot::Tied, _) => {}
                _ => return None,
            }
        }
        Some(half)
    }

    fn may_lead(self) -> bool {
        self.number >> FIELDS[0].opcode.width == 0
    }

    /// Whether the register file and the constant bus can serve both at once. VGPRs lie in four banks for
    /// reading, and in two for writing.
    pub(crate) fn goes_with(self, other: Self) -> bool {
        let clash = |a: u16, b: u16| Reg::from_number(a.min(b)).is_vgpr() && a % 4 == b % 4;
        let literal = self.literal.or(other.literal);
        (self.may_lead() || other.may_lead())
            && self.dst % 2 != other.dst % 2
            && !clash(self.srcs[0], other.srcs[0])
            && !clash(self.srcs[1], other.srcs[1])
            && other.literal.is_none_or(|other| literal == Some(other))
            && self.scalars + other.scalars + u8::from(literal.is_some()) <= 2
    }

    /// Appends the encoding of two halves that go together.
    pub(crate) fn encode_with(self, other: Self, out: &mut Vec<u8>) {
        let halves = if self.may_lead() { [self, other] } else { [other, self] };
        let mut word = u128::from(TAG) << 26;
        for (half, fields) in halves.iter().zip(&FIELDS) {
            word |= fields.opcode.place(half.number.into()) | fields.dst.place(half.dst.into());
            word |= fields.srcs[0].place(half.srcs[0].into()) | fields.srcs[1].place(half.srcs[1].into());
        }
        out.extend_from_slice(&word.to_le_bytes()[..8]);
        if let Some(literal) = self.literal.or(other.literal) {
            out.extend_from_slice(&literal.to_le_bytes());
        }
    }
}

/// A half has its own prefix, and names neither its encoding nor VCC.
pub(super) fn assembly(half: &Instruction, subtarget: Subtarget) -> impl fmt::Display {
    let text = half.assembly(subtarget).to_string().replacen("v_", "v_dual_", 1).replacen("_e32", "", 1);
    match text.rsplit_once(',') {
        Some((before_mask, _)) if half.opcode == Opcode::V_CNDMASK_B32 => before_mask.to_owned(),
        _ => text,
    }
}
