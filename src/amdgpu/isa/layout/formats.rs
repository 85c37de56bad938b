//! The layout of each format in each generation.

use super::{ABSENT, Field, Kind, Layout, bits, by_slot, plain, scaled};
use crate::amdgpu::isa::Generation::*;
use crate::amdgpu::isa::Slot::{self, *};
use crate::amdgpu::isa::{Chip, Features, Format, ModifierFlags as M};

pub(super) fn layout(format: Format, kind: Kind, chip: &Chip) -> &'static Layout {
    let is_cdna3 = chip.has(Features::CDNA3);
    match (format, chip.generation) {
        (Format::Sop1, _) => const { &plain(1, 0x17d, 9, bits(8, 8), SOP1) },
        (Format::Sop2, _) => const { &plain(1, 0b10, 2, bits(23, 7), SALU) },
        (Format::Sopk, _) => const { &plain(1, 0b1011, 4, bits(23, 5), SOPK) },
        (Format::Sopc, _) => const { &plain(1, 0x17e, 9, bits(16, 7), SALU) },
        (Format::Sopp, _) => const { &plain(1, 0x17f, 9, bits(16, 7), SOPK) },
        (Format::Vop1, _) => const { &plain(1, 0x3f, 7, bits(9, 8), VOP2) },
        (Format::Vop2, _) => const { &plain(1, 0, 1, bits(25, 6), VOP2) },
        (Format::Vopc, _) => const { &plain(1, 0x3e, 7, bits(17, 8), VOPC) },
        (Format::Vop3, Gfx9) => const { &vop3(0x34) },
        (Format::Vop3, _) => const { &vop3(0x35) },
        (Format::Vop3p, Gfx9) if kind == Kind::Sparse => &SPARSE_MFMA,
        (Format::Vop3p, Gfx9) if kind == Kind::Scaled => &SCALED_MFMA,
        (Format::Vop3p, Gfx9) if kind == Kind::Dense && chip.has(Features::CDNA2) => &MFMA,
        (Format::Vop3p, Gfx9) if kind == Kind::Dense => &FIRST_MFMA,
        (Format::Vop3p, Gfx9) => const { &vop3p(0x1a7, 9) },
        (Format::Vop3p, _) => const { &vop3p(0xcc, 8) },

        (Format::Smem, Gfx9) => &SMEM_9,
        (Format::Smem, Gfx10) => &SMEM_10,
        (Format::Smem, Gfx11) => &SMEM_11,
        (Format::Smem, Gfx12) => &SMEM_12,

        (Format::Ds, Gfx9) if kind == Kind::WaveSync => &WAVE_SYNC_9,
        (Format::Ds, _) if kind == Kind::WaveSync => const { &Layout { constant: 1 << 17, ..DS } },
        (Format::Ds, Gfx9) => const { &Layout { opcode: bits(17, 8), accumulators: DS_ACCUMULATORS, ..DS } },
        (Format::Ds, _) => &DS,

        (Format::Flat, Gfx9) if is_cdna3 => const { &flat(segment_cdna3(0), 0) },
        (Format::Flat, Gfx9) => const { &flat(segment_9(0), 0) },
        (Format::Flat, Gfx10) => const { &flat(segment_10(0), 0x7d << 48) },
        (Format::Flat, Gfx11) => const { &flat(segment_11(0), 0x7c << 48) },
        (Format::Flat, Gfx12) => const { &Layout { constant: 0x7c, ..segment_12(0) } },
        (Format::Scratch, Gfx9) if is_cdna3 => const { &with_address_bit(segment_cdna3(1), 13) },
        (Format::Scratch, Gfx9) => const { &segment_9(1) },
        (Format::Scratch, Gfx10) => const { &segment_10(1) },
        (Format::Scratch, Gfx11) => const { &with_address_bit(segment_11(1), 55) },
        (Format::Scratch, Gfx12) => const { &with_address_bit(segment_12(1), 49) },
        (Format::Global, Gfx9) if is_cdna3 => const { &segment_cdna3(2) },
        (Format::Global, Gfx9) => const { &Layout { to_lds: lds_bit(13), ..segment_9(2) } },
        (Format::Global, Gfx10) => const { &Layout { to_lds: lds_bit(13), ..segment_10(2) } },
        (Format::Global, Gfx11) => const { &segment_11(2) },
        (Format::Global, Gfx12) => const { &segment_12(2) },

        (Format::Mubuf, Gfx9) if is_cdna3 => &MUBUF_CDNA3,
        (Format::Mubuf, Gfx9) => &MUBUF_9,
        (Format::Mubuf, Gfx10) => &MUBUF_10,
        (Format::Mubuf, Gfx11) => &MUBUF_11,
        (Format::Mubuf, Gfx12) => &MUBUF_12,

        (Format::Mimg, Gfx9) => &MIMG_9,
        (Format::Mimg, Gfx10) => &MIMG_10,
        (Format::Mimg, Gfx11) => &MIMG_11,
        (Format::Mimg, Gfx12) if kind == Kind::Sampled => &SAMPLE_12,
        (Format::Mimg, Gfx12) => &IMAGE_12,
    }
}

type Operands = &'static [(Slot, Field)];
type Flags = &'static [(M, Field)];

const fn bit(index: u8) -> Field {
    bits(index, 1)
}

const fn lds_bit(index: u8) -> Field {
    scaled(index, 1, super::VARIANT.ilog2() as u8)
}

// The ALUs.

const SOP1: Operands = &[(Dst, bits(16, 7)), (Src0, bits(0, 8)), (Imm, bits(0, 8))];
const SALU: Operands = &[(Dst, bits(16, 7)), (Src0, bits(0, 8)), (Src1, bits(8, 8)), (Imm, bits(8, 8))];
const SOPK: Operands = &[(Dst, bits(16, 7)), (Src0, bits(16, 7)), (Imm, bits(0, 16))];
const VOP2: Operands = &[(Dst, bits(17, 8)), (Src0, bits(0, 9)), (Src1, bits(9, 8))];
const VOPC: Operands = &[(Src0, bits(0, 9)), (Src1, bits(9, 8))];
const LONG_VALU: Operands =
    &[(Dst, bits(0, 8)), (Src0, bits(32, 9)), (Src1, bits(41, 9)), (Src2, bits(50, 9)), (CarryOut, bits(8, 7))];

/// A carry-out takes the place of `abs` and `opsel`.
const fn vop3(tag: u32) -> Layout {
    Layout {
        flags: const { &[(M::CLAMP, bit(15)), (M::MUL2, bit(59)), (M::MUL4, bit(60))] },
        neg: bits(61, 3),
        abs: bits(8, 3),
        opsel: bits(11, 4),
        ..plain(2, tag, 6, bits(16, 10), LONG_VALU)
    }
}

const fn vop3p(tag: u32, tag_width: u32) -> Layout {
    Layout {
        flags: const { &[(M::CLAMP, bit(15))] },
        neg: bits(61, 3),
        abs: bits(8, 3),
        opsel: bits(11, 3),
        opsel_hi: [bits(59, 2), scaled(14, 1, 2)],
        ..plain(2, tag, tag_width, bits(16, 7), LONG_VALU)
    }
}

const MFMA: Layout = Layout {
    accumulators: &[(Src0, bit(59)), (Src1, bit(60)), (Dst, bit(15)), (Src2, bit(15))],
    neg: bits(61, 3),
    abs: bits(8, 3),
    opsel: bits(11, 4),
    ..plain(2, 0x1a7, 9, bits(16, 7), const { LONG_VALU.split_at(4).0 })
};

/// On CDNA 1, sums are always in AGPRs.
const FIRST_MFMA: Layout = Layout { accumulators: MFMA.accumulators.split_at(2).0, ..MFMA };

const SPARSE_MFMA: Layout = Layout { accumulators: MFMA.accumulators.split_at(3).0, ..MFMA };

/// An instruction that loads the scales, and an MFMA whose `abid` is 1.
const SCALED_MFMA: Layout = Layout {
    constant: (0x1a7 << 23 | 1 << 11) << 64,
    accumulators: &[(Src0, bit(123)), (Src1, bit(124)), (Dst, bit(79)), (Src2, bit(79))],
    neg: bits(125, 3),
    abs: bits(72, 3),
    opsel: bits(11, 2),
    opsel_hi: [bits(59, 2), ABSENT],
    ..plain(4, 0x1a7 << 7 | 44, 16, bits(80, 7), &[
        (Scale0, bits(32, 9)), (Scale1, bits(41, 9)),
        (Dst, bits(64, 8)), (Src0, bits(96, 9)), (Src1, bits(105, 9)), (Src2, bits(114, 9)),
    ])
};

// Scalar memory.

const SMEM_9: Layout = Layout {
    constant: 1 << 17,
    flags: &[(M::GLC, bit(16))],
    presence: (Extra, bit(14)),
    offset: bits(32, 21),
    offsets: -(1 << 20)..=(1 << 20) - 1,
    ..plain(2, 0x30, 6, bits(18, 8), &[(Dst, bits(6, 7)), (Base, scaled(0, 6, 1)), (Extra, bits(57, 7))])
};

const SMEM_10: Layout = Layout {
    tag: (0x3d << 26, 0x3f << 26),
    constant: 0,
    flags: &[(M::DLC, bit(14)), (M::GLC, bit(16))],
    presence: (Tied, ABSENT),
    off: 0x7d,
    ..SMEM_9
};

const SMEM_11: Layout = Layout { flags: &[(M::DLC, bit(13)), (M::GLC, bit(14))], off: 0x7c, ..SMEM_10 };

const SMEM_12: Layout = Layout {
    opcode: bits(13, 6),
    operands: by_slot(&[(Dst, bits(6, 7)), (Imm, bits(6, 5)), (Base, scaled(0, 6, 1)), (Extra, bits(57, 7))]),
    flags: &[(M::SCOPE_SE, bit(21)), (M::SCOPE_DEV, bit(22)), (M::GLC, bit(23)), (M::SLC, bit(24))],
    offset: bits(32, 24),
    offsets: OFFSETS_12,
    ..SMEM_11
};

const OFFSETS_12: std::ops::RangeInclusive<i32> = -(1 << 23)..=(1 << 23) - 1;

// LDS.

const DS: Layout = Layout {
    offset: bits(0, 16),
    offsets: 0..=65535,
    ..plain(2, 0x36, 6, bits(18, 8), &[
        (Address, bits(32, 8)), (Data0, bits(40, 8)), (Data1, bits(48, 8)), (Dst, bits(56, 8)),
    ])
};

const WAVE_SYNC_9: Layout = Layout { opcode: bits(17, 8), constant: 1 << 16, ..DS };

const DS_ACCUMULATORS: Operands = &[(Dst, bit(25)), (Data0, bit(25)), (Data1, bit(25))];

// Flat, scratch and global memory: segments 0, 1 and 2.

const ACCUMULATORS: Operands = &[(Dst, bit(55)), (Data0, bit(55))];

const fn segment_9(segment: u32) -> Layout {
    const OPERANDS: Operands = &[(Address, bits(32, 8)), (Data0, bits(40, 8)), (Base, bits(48, 7)), (Dst, bits(56, 8))];
    Layout {
        tag: (0x37 << 26 | segment << 14, 0x3f << 26 | 3 << 14),
        flags: const { &[(M::GLC, bit(16)), (M::SLC, bit(17))] },
        offset: bits(0, 13),
        offsets: -4096..=4095,
        off: 0x7f,
        accumulators: ACCUMULATORS,
        ..plain(2, 0x37, 6, bits(18, 7), OPERANDS)
    }
}

const fn segment_cdna3(segment: u32) -> Layout {
    Layout { flags: const { &[(M::GLC, bit(16)), (M::SLC, bit(17)), (M::DLC, bit(25))] }, ..segment_9(segment) }
}

const fn segment_10(segment: u32) -> Layout {
    Layout {
        flags: const { &[(M::DLC, bit(12)), (M::GLC, bit(16)), (M::SLC, bit(17))] },
        offset: bits(0, 12),
        offsets: -2048..=2047,
        off: 0x7d,
        accumulators: &[],
        ..segment_9(segment)
    }
}

const fn segment_11(segment: u32) -> Layout {
    Layout {
        tag: (0x37 << 26 | segment << 16, 0x3f << 26 | 3 << 16),
        flags: const { &[(M::DLC, bit(13)), (M::GLC, bit(14)), (M::SLC, bit(15))] },
        off: 0x7c,
        accumulators: &[],
        ..segment_9(segment)
    }
}

const POLICY_12: Flags =
    &[(M::SCOPE_SE, bit(50)), (M::SCOPE_DEV, bit(51)), (M::GLC, bit(52)), (M::SLC, bit(53)), (M::DLC, bit(54))];

const fn segment_12(segment: u32) -> Layout {
    const OPERANDS: Operands = &[(Base, bits(0, 7)), (Dst, bits(32, 8)), (Data0, bits(55, 8)), (Address, bits(64, 8))];
    Layout {
        flags: POLICY_12,
        offset: bits(72, 24),
        offsets: OFFSETS_12,
        off: 0x7c,
        ..plain(3, 0xec + segment, 8, bits(14, 8), OPERANDS)
    }
}

/// Before gfx12, a flat offset cannot be negative.
const fn flat(segment: Layout, no_base: u128) -> Layout {
    Layout { offsets: 0..=*segment.offsets.end(), constant: no_base, ..segment }
}

const fn with_address_bit(segment: Layout, index: u8) -> Layout {
    Layout { presence: (Address, bit(index)), ..segment }
}

// Buffers.

const MUBUF_9: Layout = Layout {
    flags: &[(M::OFFEN, bit(12)), (M::IDXEN, bit(13)), (M::GLC, bit(14)), (M::SLC, bit(17))],
    offset: bits(0, 12),
    offsets: 0..=4095,
    to_lds: lds_bit(16),
    accumulators: ACCUMULATORS,
    ..plain(2, 0x38, 6, bits(18, 8), &[
        (Address, bits(32, 8)), (Data0, bits(40, 8)), (Dst, bits(40, 8)), (Base, scaled(48, 5, 2)), (Extra, bits(56, 8)),
    ])
};

const MUBUF_CDNA3: Layout = Layout {
    flags: &[(M::OFFEN, bit(12)), (M::IDXEN, bit(13)), (M::GLC, bit(14)), (M::DLC, bit(15)), (M::SLC, bit(17))],
    ..MUBUF_9
};

const MUBUF_10: Layout = Layout {
    flags: &[(M::OFFEN, bit(12)), (M::IDXEN, bit(13)), (M::GLC, bit(14)), (M::DLC, bit(15)), (M::SLC, bit(54))],
    accumulators: &[],
    ..MUBUF_9
};

const MUBUF_11: Layout = Layout {
    flags: &[(M::SLC, bit(12)), (M::DLC, bit(13)), (M::GLC, bit(14)), (M::OFFEN, bit(54)), (M::IDXEN, bit(55))],
    to_lds: ABSENT,
    ..MUBUF_10
};

const MUBUF_12: Layout = Layout {
    constant: 1 << 55,
    flags: &[
        (M::SCOPE_SE, bit(50)), (M::SCOPE_DEV, bit(51)), (M::GLC, bit(52)), (M::SLC, bit(53)), (M::DLC, bit(54)),
        (M::OFFEN, bit(62)), (M::IDXEN, bit(63)),
    ],
    offset: bits(72, 24),
    offsets: OFFSETS_12,
    ..plain(3, 0x31, 6, bits(14, 8), &[
        (Extra, bits(0, 7)), (Data0, bits(32, 8)), (Dst, bits(32, 8)), (Base, bits(41, 9)), (Address, bits(64, 8)),
    ])
};

// Images.

const MIMG_9: Layout = Layout {
    flags: &[(M::UNORM, bit(12)), (M::GLC, bit(13)), (M::A16, bit(15)), (M::SLC, bit(25)), (M::D16, bit(63))],
    dmask: bits(8, 4),
    is_array: bit(14),
    ..plain(2, 0x3c, 6, bits(18, 7), &[
        (Address, bits(32, 8)), (Data0, bits(40, 8)), (Dst, bits(40, 8)),
        (Base, scaled(48, 5, 2)), (Extra, scaled(53, 5, 2)),
    ])
};

const MIMG_10: Layout = Layout {
    flags: &[
        (M::DLC, bit(7)), (M::UNORM, bit(12)), (M::GLC, bit(13)), (M::SLC, bit(25)), (M::A16, bit(62)), (M::D16, bit(63)),
    ],
    is_array: ABSENT,
    dim: bits(3, 3),
    address_dwords: bit(1),
    more_addresses: bits(64, 32),
    ..MIMG_9
};

const MIMG_11: Layout = Layout {
    opcode: bits(18, 8),
    operands: by_slot(&[
        (Address, bits(32, 8)), (Data0, bits(40, 8)), (Dst, bits(40, 8)),
        (Base, scaled(48, 5, 2)), (Extra, scaled(58, 5, 2)),
    ]),
    flags: &[
        (M::UNORM, bit(7)), (M::SLC, bit(12)), (M::DLC, bit(13)), (M::GLC, bit(14)), (M::A16, bit(16)), (M::D16, bit(17)),
    ],
    dim: bits(2, 3),
    address_dwords: bit(0),
    ..MIMG_10
};

const IMAGE_OPERANDS_12: Operands =
    &[(Data0, bits(32, 8)), (Dst, bits(32, 8)), (Base, bits(41, 9)), (Address, bits(64, 8)), (Extra, bits(55, 9))];

const SAMPLE_12: Layout = Layout {
    flags: &[
        (M::D16, bit(5)), (M::A16, bit(6)), (M::SCOPE_SE, bit(50)), (M::SCOPE_DEV, bit(51)), (M::GLC, bit(52)),
        (M::SLC, bit(53)), (M::DLC, bit(54)), (M::UNORM, bit(13)),
    ],
    dmask: bits(22, 4),
    dim: bits(0, 3),
    more_addresses: bits(72, 24),
    ..plain(3, 0x39, 6, bits(14, 8), IMAGE_OPERANDS_12)
};

/// Has neither a sampler nor `unorm`, which stand last above.
const IMAGE_12: Layout = Layout {
    tag: (0x34 << 26, 0x3f << 26),
    flags: SAMPLE_12.flags.split_at(7).0,
    operands: by_slot(IMAGE_OPERANDS_12.split_at(4).0),
    ..SAMPLE_12
};
