//! Where each part of an instruction lies in its 32 or 64 bits.

use std::ops::RangeInclusive;

use super::{Format, Generation, ModifierFlags, Slot};

/// A run of bits. An absent field has none, so it reads as zero and ignores what is written.
#[derive(Clone, Copy)]
pub(super) struct Field {
    low: u8,
    pub(super) width: u8,
    /// Low bits of the value that are left out, because it is aligned.
    scale: u8,
}

pub(super) const fn bits(low: u8, width: u8) -> Field {
    Field { low, width, scale: 0 }
}

const fn scaled(low: u8, width: u8, scale: u8) -> Field {
    Field { low, width, scale }
}

const ABSENT: Field = bits(0, 0);

impl Field {
    pub(super) const fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.low
    }

    pub(super) const fn place(self, value: u64) -> u64 {
        value >> self.scale << self.low & self.mask()
    }

    pub(super) const fn extract(self, word: u64) -> u64 {
        (word & self.mask()) >> self.low << self.scale
    }
}

pub(super) struct Layout {
    pub(super) dwords: usize,
    /// The bits that tell this format from others, and their mask.
    pub(super) tag: (u32, u32),
    /// Bits that are set in every instruction of the format, but do not identify it.
    pub(super) constant: u64,
    pub(super) opcode: Field,
    pub(super) operands: &'static [(Slot, Field)],
    pub(super) flags: &'static [(ModifierFlags, Field)],
    pub(super) offset: Field,
    pub(super) offsets: RangeInclusive<i32>,
    pub(super) neg: Field,
    pub(super) abs: Field,
    pub(super) opsel: Field,
    /// The bits for the first two sources, and that for the third.
    pub(super) opsel_hi: [Field; 2],
    pub(super) dmask: Field,
    pub(super) dim: Field,
    /// Set if an optional vector address is there.
    pub(super) has_address: Field,
}

impl Layout {
    pub(super) fn of(format: Format, generation: Generation) -> &'static Self {
        match generation {
            Generation::Gfx11 => gfx11::layout(format),
        }
    }

    /// The field of an operand. It is absent if the format implies the operand.
    pub(super) fn field(&self, slot: Slot) -> Field {
        self.operands.iter().find(|operand| operand.0 == slot).map_or(ABSENT, |operand| operand.1)
    }

    /// Every bit that has a meaning which lanec knows.
    pub(super) fn known_bits(&self) -> u64 {
        let [hi01, hi2] = self.opsel_hi;
        [
            self.opcode,
            self.offset,
            self.neg,
            self.abs,
            self.opsel,
            hi01,
            hi2,
            self.dmask,
            self.dim,
            self.has_address,
        ]
        .into_iter()
        .chain(self.operands.iter().map(|operand| operand.1))
        .chain(self.flags.iter().map(|flag| flag.1))
        .fold(u64::from(self.tag.1) | self.constant, |known, field| known | field.mask())
    }
}

/// What the number of a short VALU opcode gains in the `Vop3` form.
pub(super) const fn vop3_base(format: Format) -> u16 {
    match format {
        Format::Vop2 => 0x100,
        Format::Vop1 => 0x180,
        _ => 0,
    }
}

/// A layout with no modifiers, whose tag is the top `tag_width` bits of its first dword.
const fn plain(
    dwords: usize,
    tag: u32,
    tag_width: u32,
    opcode: Field,
    operands: &'static [(Slot, Field)],
) -> Layout {
    Layout {
        dwords,
        tag: (tag << (32 - tag_width), u32::MAX << (32 - tag_width)),
        constant: 0,
        opcode,
        operands,
        flags: &[],
        offset: ABSENT,
        offsets: 0..=0,
        neg: ABSENT,
        abs: ABSENT,
        opsel: ABSENT,
        opsel_hi: [ABSENT; 2],
        dmask: ABSENT,
        dim: ABSENT,
        has_address: ABSENT,
    }
}

#[rustfmt::skip]
mod gfx11 {
    use super::{Field, Format, Layout, ModifierFlags as M, Slot, Slot::*, bits, plain, scaled};

    pub(super) fn layout(format: Format) -> &'static Layout {
        match format {
            Format::Sop1 => const { &plain(1, 0x17d, 9, bits(8, 8), SALU) },
            Format::Sop2 => const { &plain(1, 0b10, 2, bits(23, 7), SALU) },
            Format::Sopk => const { &plain(1, 0b1011, 4, bits(23, 5), SOPK) },
            Format::Sopc => const { &plain(1, 0x17e, 9, bits(16, 7), SALU) },
            Format::Sopp => const { &plain(1, 0x17f, 9, bits(16, 7), SOPK) },
            Format::Smem => &SMEM,
            Format::Vop1 => const { &plain(1, 0x3f, 7, bits(9, 8), VOP2) },
            Format::Vop2 => const { &plain(1, 0, 1, bits(25, 6), VOP2) },
            Format::Vopc => const { &plain(1, 0x3e, 7, bits(17, 8), VOPC) },
            Format::Vop3 => &VOP3,
            Format::Vop3p => &VOP3P,
            Format::Ds => &DS,
            Format::Flat => const { &Layout { offsets: 0..=4095, constant: 0x7c << 48, ..segment(0) } },
            Format::Scratch => const { &Layout { has_address: bits(55, 1), ..segment(1) } },
            Format::Global => const { &segment(2) },
            Format::Mubuf => &MUBUF,
            Format::Mimg => &MIMG,
        }
    }

    type Operands = &'static [(Slot, Field)];

    const SALU: Operands = &[(Dst, bits(16, 7)), (Src0, bits(0, 8)), (Src1, bits(8, 8))];
    const SOPK: Operands = &[(Dst, bits(16, 7)), (Src0, bits(16, 7)), (Imm, bits(0, 16))];
    const VOP2: Operands = &[(Dst, bits(17, 8)), (Src0, bits(0, 9)), (Src1, bits(9, 8))];
    const VOPC: Operands = &[(Src0, bits(0, 9)), (Src1, bits(9, 8))];
    const LONG_VALU: Operands =
        &[(Dst, bits(0, 8)), (Src0, bits(32, 9)), (Src1, bits(41, 9)), (Src2, bits(50, 9)), (CarryOut, bits(8, 7))];

    const SMEM: Layout = Layout {
        flags: &[(M::DLC, bits(13, 1)), (M::GLC, bits(14, 1))],
        offset: bits(32, 21),
        offsets: -(1 << 20)..=(1 << 20) - 1,
        ..plain(2, 0x3d, 6, bits(18, 8), &[(Dst, bits(6, 7)), (Base, scaled(0, 6, 1)), (Extra, bits(57, 7))])
    };

    /// A carry-out takes the place of `abs` and `opsel`.
    const VOP3: Layout = Layout {
        flags: &[(M::CLAMP, bits(15, 1)), (M::MUL2, bits(59, 1)), (M::MUL4, bits(60, 1))],
        neg: bits(61, 3),
        abs: bits(8, 3),
        opsel: bits(11, 4),
        ..plain(2, 0x35, 6, bits(16, 10), LONG_VALU)
    };

    const VOP3P: Layout = Layout {
        flags: &[(M::CLAMP, bits(15, 1))],
        neg: bits(61, 3),
        abs: bits(8, 3),
        opsel: bits(11, 3),
        opsel_hi: [bits(59, 2), scaled(14, 1, 2)],
        ..plain(2, 0xcc, 8, bits(16, 7), LONG_VALU)
    };

    const DS: Layout = Layout {
        offset: bits(0, 16),
        offsets: 0..=65535,
        ..plain(2, 0x36, 6, bits(18, 8), &[
            (Address, bits(32, 8)), (Data0, bits(40, 8)), (Data1, bits(48, 8)), (Dst, bits(56, 8)),
        ])
    };

    const SEGMENT: Operands = &[(Address, bits(32, 8)), (Data0, bits(40, 8)), (Base, bits(48, 7)), (Dst, bits(56, 8))];
    const SEGMENT_FLAGS: &[(M, Field)] = &[(M::DLC, bits(13, 1)), (M::GLC, bits(14, 1)), (M::SLC, bits(15, 1))];

    const fn segment(segment: u32) -> Layout {
        Layout {
            tag: (0x37 << 26 | segment << 16, 0x3f << 26 | 3 << 16),
            flags: SEGMENT_FLAGS,
            offset: bits(0, 13),
            offsets: -4096..=4095,
            ..plain(2, 0x37, 6, bits(18, 7), SEGMENT)
        }
    }

    const MUBUF: Layout = Layout {
        flags: &[
            (M::SLC, bits(12, 1)), (M::DLC, bits(13, 1)), (M::GLC, bits(14, 1)),
            (M::OFFEN, bits(54, 1)), (M::IDXEN, bits(55, 1)),
        ],
        offset: bits(0, 12),
        offsets: 0..=4095,
        ..plain(2, 0x38, 6, bits(18, 8), &[
            (Address, bits(32, 8)), (Data0, bits(40, 8)), (Dst, bits(40, 8)),
            (Base, scaled(48, 5, 2)), (Extra, bits(56, 8)),
        ])
    };

    const MIMG: Layout = Layout {
        flags: &[
            (M::UNORM, bits(7, 1)), (M::SLC, bits(12, 1)), (M::DLC, bits(13, 1)), (M::GLC, bits(14, 1)),
            (M::A16, bits(16, 1)), (M::D16, bits(17, 1)),
        ],
        dmask: bits(8, 4),
        dim: bits(2, 3),
        ..plain(2, 0x3c, 6, bits(18, 8), &[
            (Address, bits(32, 8)), (Data0, bits(40, 8)), (Dst, bits(40, 8)),
            (Base, scaled(48, 5, 2)), (Extra, scaled(58, 5, 2)),
        ])
    };
}
