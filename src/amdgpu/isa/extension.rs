//! The dword that may follow a VALU instruction to say where its first sources really come from.
//!
//! DPP takes the first source from another lane. SDWA, before gfx11, picks bytes or halves of the
//! sources and of the result. Such an instruction has no
//! address, so [`Modifiers::offset`] holds what the dword says beyond the plain modifiers.

use std::fmt::{self, Formatter};

use super::instruction::Described;
use super::layout::{Field, bits};
use super::{
    Chip, Features, Flags, Format, Generation, Info, Instruction, ModifierFlags, Modifiers, Opcode,
    OperandType, Reg, Slot, WaveSize,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extension {
    Dpp(Dpp),
    /// Three bits for each lane of a group of eight: the lane that it reads.
    Dpp8 {
        lanes: u32,
        fetch_inactive: bool,
    },
    Sdwa(Sdwa),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dpp {
    /// The hardware's `dpp_ctrl`.
    pub(crate) pattern: u16,
    /// The rows of 16 lanes, and the groups of four within each, that are written.
    pub(crate) rows: u8,
    pub(crate) banks: u8,
    /// A lane whose source is out of range or inactive reads zero. Otherwise it is not written.
    pub(crate) reads_zero: bool,
    pub(crate) fetch_inactive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sdwa {
    pub(crate) result: Selection,
    /// The rest of the result's register keeps its bits.
    pub(crate) preserves: bool,
    pub(crate) sources: [Selection; 2],
}

/// Some bits of a dword, and whether their sign is extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Selection {
    pub(crate) low: u32,
    pub(crate) width: u32,
    pub(crate) is_signed: bool,
}

impl Selection {
    pub(crate) const WHOLE: Self = Self { low: 0, width: 32, is_signed: false };
    /// For a source that the instruction does not have.
    pub(crate) const NONE: Self = Self { width: 8, ..Self::WHOLE };
    /// By their codes.
    pub(super) const NAMES: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];

    pub(super) fn from_code(code: u32, is_signed: bool) -> Self {
        match code {
            0..4 => Self { low: 8 * code, width: 8, is_signed },
            4..6 => Self { low: 16 * (code - 4), width: 16, is_signed },
            _ => Self { is_signed, ..Self::WHOLE },
        }
    }

    fn code(self) -> u32 {
        match self.width {
            8 => self.low / 8,
            16 => 4 + self.low / 16,
            _ => 6,
        }
    }
}

impl Sdwa {
    /// What becomes of the rest of the result's register, by its code.
    pub(super) const RESTS: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];

    fn rest(self) -> u32 {
        if self.preserves { 2 } else { self.result.is_signed.into() }
    }
}

const WITHOUT_DPP: [Opcode; 4] = [
    Opcode::V_FMA_DX9_ZERO_F32,
    Opcode::V_FMAC_DX9_ZERO_F32,
    Opcode::V_DIV_FIXUP_F32,
    Opcode::V_DIV_SCALE_F32,
];

/// The codes of the first source that announce the dword.
const DPP_CODE: u16 = 0xfa;
const DPP8_CODE: u16 = 0xe9;
const DPP8_INACTIVE_CODE: u16 = 0xea;
const SDWA_CODE: u16 = 0xf9;

const SOURCE: Field = bits(0, 8);
/// Where `offset` keeps what the dword of DPP8 has no bit for.
const DPP8_INACTIVE: Field = bits(0, 1);

impl Modifiers {
    pub(crate) fn dpp(Dpp { pattern, rows, banks, reads_zero, fetch_inactive }: Dpp) -> Self {
        let [pattern, rows, banks, zero, inactive]: [u32; 5] =
            [pattern.into(), rows.into(), banks.into(), reads_zero.into(), fetch_inactive.into()];
        let dword = pattern << 8 | inactive << 18 | zero << 19 | banks << 24 | rows << 28;
        Self { flags: ModifierFlags::DPP, ..Self::offset(dword.cast_signed()) }
    }

    pub(crate) fn dpp8(lanes: u32, fetch_inactive: bool) -> Self {
        let dword = lanes << 8 | u32::from(fetch_inactive);
        Self { flags: ModifierFlags::DPP8, ..Self::offset(dword.cast_signed()) }
    }

    pub(crate) fn sdwa(sdwa: Sdwa) -> Self {
        let [first, second] = sdwa.sources.map(|part| part.code() | u32::from(part.is_signed) << 3);
        let dword = sdwa.result.code() << 8 | sdwa.rest() << 11 | first << 16 | second << 24;
        Self { flags: ModifierFlags::SDWA, ..Self::offset(dword.cast_signed()) }
    }

    pub(crate) fn extension(self) -> Option<Extension> {
        let get = |low, width| bits(low, width).extract(self.offset.cast_unsigned().into()) as u32;
        let selection = Selection::from_code;
        Some(match self.flags & ModifierFlags::SDWA {
            ModifierFlags::DPP => Extension::Dpp(Dpp {
                pattern: get(8, 9) as u16,
                rows: get(28, 4) as u8,
                banks: get(24, 4) as u8,
                reads_zero: get(19, 1) == 1,
                fetch_inactive: get(18, 1) == 1,
            }),
            ModifierFlags::DPP8 => Extension::Dpp8 { lanes: get(8, 24), fetch_inactive: get(0, 1) == 1 },
            ModifierFlags::SDWA => Extension::Sdwa(Sdwa {
                result: selection(get(8, 3), get(11, 2) == 1),
                preserves: get(11, 2) == 2,
                sources: [16, 24].map(|low| selection(get(low, 3), get(low + 3, 1) == 1)),
            }),
            _ => return None,
        })
    }
}

/// The source codes that an extension gives in place of those of the instruction's own fields.
#[derive(Clone, Copy, Default)]
pub(super) struct Overrides {
    pub(super) first: Option<u16>,
    pub(super) is_second_scalar: bool,
    pub(super) mask: Option<u16>,
}

/// The kind of dword that this code of the first source announces.
pub(super) fn announced_by(code: u16, generation: Generation) -> Option<ModifierFlags> {
    match code {
        DPP_CODE => Some(ModifierFlags::DPP),
        DPP8_CODE | DPP8_INACTIVE_CODE if generation > Generation::Gfx9 => Some(ModifierFlags::DPP8),
        SDWA_CODE if generation < Generation::Gfx11 => Some(ModifierFlags::SDWA),
        _ => None,
    }
}

/// Adds to `mods`, whose flags have its kind, what `dword` says.
pub(super) fn read(dword: u32, code: u16, is_compare: bool, mods: &mut Modifiers) -> Overrides {
    let mut rest = u128::from(dword);
    let mut take = |field: Field| {
        rest &= !field.mask();
        field.extract(dword.into()) as u8
    };
    let mut first = Reg::vgpr(take(SOURCE).into()).number();
    let mut overrides = Overrides::default();
    let signs = match mods.flags & ModifierFlags::SDWA {
        ModifierFlags::DPP => &[20, 22][..],
        ModifierFlags::DPP8 => &[],
        _ => {
            first &= if take(bits(23, 1)) == 1 { 0xff } else { u16::MAX };
            overrides.is_second_scalar = take(bits(31, 1)) == 1;
            if is_compare {
                overrides.mask = take(bits(8, 8)).checked_sub(0x80).map(u16::from);
            } else {
                mods.flags |= ModifierFlags::from_bits_retain(take(bits(13, 3)).into());
            }
            &[20, 28]
        }
    };
    for (source, &low) in signs.iter().enumerate() {
        mods.neg |= take(bits(low, 1)) << source;
        mods.abs |= take(bits(low + 1, 1)) << source;
    }
    let whole_result = if mods.has(ModifierFlags::SDWA) && is_compare { 6 << 8 } else { 0 };
    mods.offset = (rest | whole_result | DPP8_INACTIVE.place((code == DPP8_INACTIVE_CODE).into())) as i32;
    Overrides { first: Some(first), ..overrides }
}

/// A pattern's name, its first code, the least and the most that its argument can be, and who has it.
type Pattern = (&'static str, u16, Option<[u16; 2]>, fn(&Chip) -> bool);

#[rustfmt::skip]
pub(super) const PATTERNS: [Pattern; 14] = {
    const fn is_gfx9(chip: &Chip) -> bool { matches!(chip.generation, Generation::Gfx9) }
    [
        ("row_shl", 0x101, Some([1, 15]), |_| true), ("row_shr", 0x111, Some([1, 15]), |_| true),
        ("row_ror", 0x121, Some([1, 15]), |_| true),
        ("wave_shl", 0x130, Some([1, 1]), is_gfx9), ("wave_rol", 0x134, Some([1, 1]), is_gfx9),
        ("wave_shr", 0x138, Some([1, 1]), is_gfx9), ("wave_ror", 0x13c, Some([1, 1]), is_gfx9),
        ("row_mirror", 0x140, None, |_| true), ("row_half_mirror", 0x141, None, |_| true),
        ("row_bcast", 0x142, Some([15, 15]), is_gfx9), ("row_bcast", 0x143, Some([31, 31]), is_gfx9),
        ("row_newbcast", 0x150, Some([0, 15]), |chip| chip.has(Features::CDNA2)),
        ("row_share", 0x150, Some([0, 15]), |chip| !is_gfx9(chip)),
        ("row_xmask", 0x160, Some([0, 15]), |chip| !is_gfx9(chip)),
    ]
};

impl Dpp {
    /// The name of the pattern and its argument, if `chip` has it.
    fn spelling(self, chip: &Chip) -> Option<(&'static str, Option<u16>)> {
        if self.pattern < 0x100 {
            return Some(("quad_perm", None));
        }
        PATTERNS.iter().filter(|pattern| pattern.3(chip)).find_map(|&(name, first, arguments, _)| {
            let ([least, most], index) = (arguments.unwrap_or_default(), self.pattern.checked_sub(first)?);
            (index <= most - least).then_some((name, arguments.map(|_| least + index)))
        })
    }
}

impl Extension {
    pub(crate) fn exists_on(self, chip: &Chip) -> bool {
        let is_gfx9 = chip.generation == Generation::Gfx9;
        match self {
            Self::Dpp(dpp) => dpp.spelling(chip).is_some() && !(dpp.fetch_inactive && is_gfx9),
            Self::Dpp8 { .. } => !is_gfx9,
            Self::Sdwa(_) => chip.generation < Generation::Gfx11,
        }
    }

    pub(super) fn suffix(self) -> &'static str {
        if matches!(self, Self::Sdwa(_)) { "_sdwa" } else { "_dpp" }
    }

    /// Writes what follows the other modifiers.
    pub(super) fn fmt(self, info: &Info, chip: &Chip, f: &mut Formatter<'_>) -> fmt::Result {
        let lanes = |f: &mut Formatter<'_>, lanes: u32, count: u32, width: u32| {
            (0..count).try_for_each(|lane| {
                write!(f, "{}{}", if lane == 0 { ":[" } else { "," }, lanes >> (lane * width) & (count - 1))
            })?;
            f.write_str("]")
        };
        let inactive = |fetches: bool| if fetches { " fi:1" } else { "" };
        match self {
            Self::Dpp(dpp) => {
                let (name, argument) = dpp.spelling(chip).unwrap_or(("dpp_ctrl", Some(dpp.pattern)));
                write!(f, " {name}")?;
                match argument {
                    Some(argument) => write!(f, ":{argument}")?,
                    None if dpp.pattern < 0x100 => lanes(f, dpp.pattern.into(), 4, 2)?,
                    None => {}
                }
                write!(f, " row_mask:{:#x} bank_mask:{:#x}", dpp.rows, dpp.banks)?;
                f.write_str(if dpp.reads_zero { " bound_ctrl:1" } else { "" })?;
                f.write_str(inactive(dpp.fetch_inactive))
            }
            Self::Dpp8 { lanes: bits, fetch_inactive } => {
                f.write_str(" dpp8")?;
                lanes(f, bits, 8, 3)?;
                f.write_str(inactive(fetch_inactive))
            }
            Self::Sdwa(sdwa) => {
                let name = |part: Selection| Selection::NAMES[part.code() as usize];
                if info.selects_result() {
                    write!(
                        f,
                        " dst_sel:{} dst_unused:{}",
                        name(sdwa.result),
                        Sdwa::RESTS[sdwa.rest() as usize]
                    )?;
                }
                let mut sources = sdwa.sources.iter().take(info.srcs().len()).enumerate();
                sources.try_for_each(|(index, &part)| write!(f, " src{index}_sel:{}", name(part)))
            }
        }
    }
}

impl Info {
    /// Whether SDWA can put its result in a part of a register.
    pub(super) fn selects_result(&self) -> bool {
        self.format != Format::Vopc && self.conversion().is_none()
    }
}

impl Instruction {
    /// Whether its first source comes from another lane.
    pub(crate) fn is_dpp(&self) -> bool {
        matches!(self.mods.flags & ModifierFlags::SDWA, ModifierFlags::DPP | ModifierFlags::DPP8)
    }

    /// The code that takes the first source's place, and the dword that then names it.
    #[inline]
    pub(super) fn encode_extension(
        &self,
        format: Format,
        code_of: impl Fn(Described) -> u16,
    ) -> Option<(u16, u32)> {
        let (mods, extension) = (self.mods, self.mods.extension()?);
        let code = |slot| self.operands().find(|it| it.info.slot == slot).map(&code_of).map(u32::from);
        let is_scalar = |slot| u32::from(code(slot).is_some_and(|code| code < 256));
        let signs = |source: u8| u32::from(mods.neg >> source & 1 | (mods.abs >> source & 1) << 1);
        let dword = mods.offset.cast_unsigned() & !0xff | code(Slot::Src0)? & 0xff;
        Some(match extension {
            Extension::Dpp(_) if matches!(format, Format::Vop3 | Format::Vop3p) => (DPP_CODE, dword),
            Extension::Dpp(_) => (DPP_CODE, dword | signs(0) << 20 | signs(1) << 22),
            Extension::Dpp8 { fetch_inactive: false, .. } => (DPP8_CODE, dword),
            Extension::Dpp8 { fetch_inactive: true, .. } => (DPP8_INACTIVE_CODE, dword),
            Extension::Sdwa(_) => {
                let result = match self.defs[0].first_reg() {
                    _ if format != Format::Vopc => dword >> 8 & 0x1f | u32::from(mods.flags.bits() & 7) << 5,
                    None | Some(Reg::VCC_LO) => 0,
                    Some(_) => 0x80 | code(Slot::Dst)?,
                };
                let first = signs(0) << 20 | is_scalar(Slot::Src0) << 23;
                let second = signs(1) << 28 | is_scalar(Slot::Src1) << 31;
                (SDWA_CODE, dword & !0xff00 | result << 8 | first | second)
            }
        })
    }

    /// Whether the opcode and the operands allow `extension`. The constant bus and the modifiers are not judged.
    pub(super) fn takes(&self, extension: Extension, chip: &Chip) -> bool {
        let (info, generation) = (self.opcode.info(), chip.generation);
        let is_special = info
            .flags
            .intersects(Flags::CROSS_LANE | Flags::READS_M0 | Flags::READS_VCC | Flags::QUARTER_RATE);
        let has_plain_operands = self.operands().all(|it| {
            it.literal().is_none()
                && it.info.slot != Slot::Literal
                && !it.value.first_reg().is_some_and(Reg::is_agpr)
        });
        let is_wide = |it: &Described| it.info.ty.dwords(WaveSize::Wave32) > Some(1);
        if !info.format.is_valu() || info.srcs().is_empty() || is_special || info.swaps() {
            return false;
        }
        let is_short = matches!(self.format(generation), Format::Vop1 | Format::Vop2 | Format::Vopc);
        let suits = match extension {
            Extension::Sdwa(sdwa) => {
                let mut sources = self.operands().skip(info.defs().len());
                let has_vcc = |it: Described| {
                    it.info.ty != OperandType::LaneMask || it.value.first_reg() == Some(Reg::VCC_LO)
                };
                let is_integer =
                    |src| src < info.srcs().len() && !info.takes_neg(src) && info.conversion().is_none();
                let extends_integers = (0..2).all(|src| !sdwa.sources[src].is_signed || is_integer(src));
                let is_whole = sdwa.result == Selection::WHOLE && !sdwa.preserves;
                is_short
                    && info.tied().is_none()
                    && !sources.any(|it| is_wide(&it))
                    && (info.conversion().is_some() || !self.operands().any(|it| is_wide(&it)))
                    && (info.format == Format::Vopc || self.operands().all(has_vcc))
                    && (info.selects_result() || is_whole)
                    && (info.srcs().len() > 1 || sdwa.sources[1] == Selection::NONE)
                    && extends_integers
            }
            _ => {
                let is_broadcast = matches!(extension, Extension::Dpp(Dpp { pattern: 0x150..0x160, .. }));
                let has_form = match info.format {
                    _ if WITHOUT_DPP.contains(&self.opcode) => false,
                    _ if generation < Generation::Gfx11 => is_short && info.format != Format::Vopc,
                    _ if self.opcode == Opcode::V_PK_FMAC_F16 => false,
                    Format::Vop3p if info.srcs()[0].ty != OperandType::Mixed => false,
                    _ => self.operands().all(|it| it.info.slot != Slot::Src1 || it.value.is_vgpr()),
                };
                has_form
                    && self.srcs[0].is_vgpr()
                    && (is_broadcast && chip.has(Features::CDNA2) || !self.operands().any(|it| is_wide(&it)))
            }
        };
        suits && has_plain_operands && extension.exists_on(chip)
    }
}
