//! Where each part of an instruction lies in its 32 to 128 bits.

#[rustfmt::skip]
mod formats;

use std::ops::{Range, RangeInclusive};

use super::opcode::VARIANT;
use super::{Chip, Features, Flags, Format, Generation, Info, ModifierFlags, Slot};

/// A run of bits. An absent field has none, so it reads as zero and ignores what is written.
#[derive(Clone, Copy)]
pub(super) struct Field {
    low: u8,
    pub(super) width: u8,
    /// So many ones.
    ones: u32,
    /// Low bits of the value that are left out, because it is aligned.
    scale: u8,
}

pub(super) const fn bits(low: u8, width: u8) -> Field {
    scaled(low, width, 0)
}

pub(super) const fn scaled(low: u8, width: u8, scale: u8) -> Field {
    assert!(low % 64 + width <= 64 && width + scale <= 32);
    Field { low, width, ones: !u32::MAX.unbounded_shl(width as u32), scale }
}

const ABSENT: Field = bits(0, 0);

impl Field {
    pub(super) const fn mask(self) -> u128 {
        self.place(u128::MAX)
    }

    pub(super) const fn place(self, value: u128) -> u128 {
        let half = (((value as u32 >> self.scale) & self.ones) as u64).wrapping_shl(self.low as u32) as u128;
        if self.low < 64 { half } else { half << 64 }
    }

    pub(super) const fn extract(self, word: u128) -> u128 {
        (word & self.mask()) >> self.low << self.scale
    }
}

/// The field of each [`Slot`].
#[derive(Clone, Copy)]
struct Fields([Field; Slot::Tied as usize + 1]);

const fn by_slot(mut listed: &[(Slot, Field)]) -> Fields {
    let mut fields = [ABSENT; _];
    while let [(slot, field), rest @ ..] = listed {
        fields[*slot as usize] = *field;
        listed = rest;
    }
    Fields(fields)
}

pub(super) struct Layout {
    pub(super) dwords: usize,
    /// The bits that tell this format from others, and their mask.
    pub(super) tag: (u32, u32),
    /// Bits that are set in every instruction of the format, but do not identify it.
    pub(super) constant: u128,
    pub(super) opcode: Field,
    /// The bit of the opcode's number that says that a load goes to LDS.
    pub(super) to_lds: Field,
    operands: Fields,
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
    /// What gfx9 has instead of `dim`.
    pub(super) is_array: Field,
    /// An optional operand, and the bit that is set if it is there.
    pub(super) presence: (Slot, Field),
    /// The code of a scalar operand that is left out.
    pub(super) off: u16,
    /// Each bit, if set, says that some operands are AGPRs.
    pub(super) accumulators: &'static [(Slot, Field)],
    /// The registers of an image's address after the first, a byte each.
    pub(super) more_addresses: Field,
    /// How many dwords of those follow the instruction.
    pub(super) address_dwords: Field,
}

/// Which of a format's layouts an opcode has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Usual,
    Dense,
    Sparse,
    Scaled,
    WaveSync,
    Sampled,
}

impl Layout {
    /// The layout of `info`'s opcode when it is encoded as `format`.
    pub(super) fn of(format: Format, info: &Info, chip: &Chip) -> &'static Self {
        let kind = match info.matrix() {
            Some(matrix) if matrix.is_sparse => Kind::Sparse,
            Some(matrix) if matrix.is_scaled => Kind::Scaled,
            Some(_) => Kind::Dense,
            None if info.is(Flags::WAVE_SYNC) => Kind::WaveSync,
            None if info.has_sampler() => Kind::Sampled,
            None => Kind::Usual,
        };
        formats::layout(format, kind, chip)
    }

    /// The layouts that tell the formats apart. One whose tag is a prefix of another's comes after it.
    pub(super) fn all(chip: &Chip) -> impl Iterator<Item = (Format, &'static Self)> {
        use Format::*;
        const FORMATS: [Format; 17] = [
            Vop1, Vopc, Vop2, Vop3p, Vop3, Sop1, Sopc, Sopp, Sopk, Sop2, Smem, Ds, Flat, Global, Scratch,
            Mubuf, Mimg,
        ];
        let kinds = FORMATS.into_iter().map(|format| (format, Kind::Usual)).chain([(Mimg, Kind::Sampled)]);
        kinds.map(move |(format, kind)| (format, formats::layout(format, kind, chip)))
    }

    /// The format of the instruction at the start of `code`, and its opcode's number there.
    pub(super) fn identify(code: &[u8], chip: &Chip) -> Option<(Format, u16)> {
        let first = u32::from_le_bytes(*code.first_chunk()?);
        let scaled = formats::layout(Format::Vop3p, Kind::Scaled, chip);
        if chip.has(Features::CDNA4) && scaled.has_tag(first) {
            let word = u128::from_le_bytes(*code.first_chunk()?);
            return Some((Format::Vop3p, VARIANT + scaled.opcode.extract(word) as u16));
        }
        let (format, layout) = Self::all(chip).find(|(_, layout)| layout.has_tag(first))?;
        Some((format, (layout.opcode.extract(first.into()) | layout.to_lds.extract(first.into())) as u16))
    }

    pub(super) fn has_tag(&self, first_dword: u32) -> bool {
        first_dword & self.tag.1 == self.tag.0
    }

    pub(super) fn accumulator(&self, slot: Slot) -> Field {
        self.accumulators.iter().find(|field| field.0 == slot).map_or(ABSENT, |field| field.1)
    }

    /// The field of an operand. It is absent if the format implies the operand.
    pub(super) fn field(&self, slot: Slot) -> Field {
        self.operands.0[slot as usize]
    }

    /// Every bit that has a meaning which lanec knows.
    pub(super) fn known_bits(&self) -> u128 {
        let [hi01, hi2] = self.opsel_hi;
        [
            self.opcode,
            self.to_lds,
            self.offset,
            self.neg,
            self.abs,
            self.opsel,
            hi01,
            hi2,
            self.dmask,
            self.dim,
            self.is_array,
            self.presence.1,
            self.more_addresses,
            self.address_dwords,
        ]
        .into_iter()
        .chain(self.operands.0)
        .chain(self.accumulators.iter().map(|operand| operand.1))
        .chain(self.flags.iter().map(|flag| flag.1))
        .fold(u128::from(self.tag.1) | self.constant, |known, field| known | field.mask())
    }
}

/// The numbers that the opcodes of each short VALU format have in the `Vop3` form.
pub(super) const fn vop3_numbers(format: Format, generation: Generation) -> Range<u16> {
    match (format, generation) {
        (Format::Vopc, _) => 0..0x100,
        (Format::Vop2, _) => 0x100..0x140,
        (Format::Vop1, Generation::Gfx9) => 0x140..0x1c0,
        (Format::Vop1, _) => 0x180..0x200,
        _ => 0..0,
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
        to_lds: ABSENT,
        operands: by_slot(operands),
        flags: &[],
        offset: ABSENT,
        offsets: 0..=0,
        neg: ABSENT,
        abs: ABSENT,
        opsel: ABSENT,
        opsel_hi: [ABSENT; 2],
        dmask: ABSENT,
        dim: ABSENT,
        is_array: ABSENT,
        presence: (Slot::Tied, ABSENT),
        off: 0,
        accumulators: &[],
        more_addresses: ABSENT,
        address_dwords: ABSENT,
    }
}
