//! The dword that may follow a VALU instruction to say where its first sources really come from.
//!
//! DPP takes the first source from another lane. SDWA, before gfx11, picks bytes or halves of the
//! sources and of the result; lanec reads it but never writes it. Such an instruction has no
//! address, so [`Modifiers::offset`] holds what the dword says beyond the plain modifiers.

use std::fmt::{self, Formatter};

use super::layout::{Field, bits};
use super::{Generation, Instruction, ModifierFlags, Modifiers, Reg};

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

    pub(crate) fn dpp8(lanes: u32) -> Self {
        Self { flags: ModifierFlags::DPP8, ..Self::offset((lanes << 8).cast_signed()) }
    }

    pub(crate) fn extension(self) -> Option<Extension> {
        let get = |low, width| bits(low, width).extract(self.offset.cast_unsigned().into()) as u32;
        let selection = |code: u32, is_signed: bool| match code {
            0..4 => Selection { low: 8 * code, width: 8, is_signed },
            4..6 => Selection { low: 16 * (code - 4), width: 16, is_signed },
            _ => Selection { low: 0, width: 32, is_signed },
        };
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

    /// The code that takes the first source's place, and the dword that then names `source`.
    pub(super) fn encode_extension(self, source: Reg) -> Option<(u16, u32)> {
        let code = match self.extension()? {
            Extension::Dpp(_) => DPP_CODE,
            Extension::Dpp8 { fetch_inactive: false, .. } => DPP8_CODE,
            Extension::Dpp8 { fetch_inactive: true, .. } => DPP8_INACTIVE_CODE,
            Extension::Sdwa(_) => SDWA_CODE,
        };
        Some((code, self.offset.cast_unsigned() & !0xff | SOURCE.place(source.number().into()) as u32))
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

impl Dpp {
    /// The name of the pattern and its argument, if `generation` has it.
    fn spelling(self, generation: Generation) -> Option<(&'static str, Option<u16>)> {
        let (is_gfx9, amount) = (generation == Generation::Gfx9, self.pattern & 15);
        Some(match self.pattern {
            0..=0xff => ("quad_perm", None),
            0x101..=0x10f => ("row_shl", Some(amount)),
            0x111..=0x11f => ("row_shr", Some(amount)),
            0x121..=0x12f => ("row_ror", Some(amount)),
            0x130 if is_gfx9 => ("wave_shl", Some(1)),
            0x134 if is_gfx9 => ("wave_rol", Some(1)),
            0x138 if is_gfx9 => ("wave_shr", Some(1)),
            0x13c if is_gfx9 => ("wave_ror", Some(1)),
            0x140 => ("row_mirror", None),
            0x141 => ("row_half_mirror", None),
            0x142 if is_gfx9 => ("row_bcast", Some(15)),
            0x143 if is_gfx9 => ("row_bcast", Some(31)),
            0x150..0x160 if !is_gfx9 => ("row_share", Some(amount)),
            0x160..0x170 if !is_gfx9 => ("row_xmask", Some(amount)),
            _ => return None,
        })
    }
}

impl Extension {
    /// Whether lanec can write it for `generation`.
    pub(crate) fn exists_on(self, generation: Generation) -> bool {
        match self {
            Self::Dpp(dpp) => {
                dpp.spelling(generation).is_some() && !(dpp.fetch_inactive && generation == Generation::Gfx9)
            }
            Self::Dpp8 { .. } => generation > Generation::Gfx9,
            Self::Sdwa(_) => false,
        }
    }

    pub(super) fn suffix(self) -> &'static str {
        if matches!(self, Self::Sdwa(_)) { "_sdwa" } else { "_dpp" }
    }

    /// Writes what follows the operands.
    pub(super) fn fmt(self, generation: Generation, f: &mut Formatter<'_>) -> fmt::Result {
        let lanes = |f: &mut Formatter<'_>, lanes: u32, count: u32, width: u32| {
            (0..count).try_for_each(|lane| {
                write!(f, "{}{}", if lane == 0 { ":[" } else { "," }, lanes >> (lane * width) & (count - 1))
            })?;
            f.write_str("]")
        };
        let inactive = |fetches: bool| if fetches { " fi:1" } else { "" };
        match self {
            Self::Dpp(dpp) => {
                let (name, argument) = dpp.spelling(generation).unwrap_or(("dpp_ctrl", Some(dpp.pattern)));
                write!(f, " {name}")?;
                match argument {
                    Some(argument) => write!(f, ":{argument}")?,
                    None if dpp.pattern < 0x100 => lanes(f, dpp.pattern.into(), 4, 2)?,
                    None => {}
                }
                let bound = if dpp.reads_zero { " bound_ctrl:1" } else { "" };
                write!(
                    f,
                    " row_mask:{:#x} bank_mask:{:#x}{bound}{}",
                    dpp.rows,
                    dpp.banks,
                    inactive(dpp.fetch_inactive)
                )
            }
            Self::Dpp8 { lanes: bits, fetch_inactive } => {
                f.write_str(" dpp8")?;
                lanes(f, bits, 8, 3)?;
                f.write_str(inactive(fetch_inactive))
            }
            Self::Sdwa(Sdwa { result, sources: [first, second], .. }) => {
                [("dst", result), ("src0", first), ("src1", second)].into_iter().try_for_each(|(name, it)| {
                    match it.width {
                        8 => write!(f, " {name}_sel:BYTE_{}", it.low / 8),
                        16 => write!(f, " {name}_sel:WORD_{}", it.low / 16),
                        _ => Ok(()),
                    }
                })
            }
        }
    }
}

impl Instruction {
    /// Whether its first source comes from another lane.
    pub(crate) fn is_dpp(&self) -> bool {
        matches!(self.mods.flags & ModifierFlags::SDWA, ModifierFlags::DPP | ModifierFlags::DPP8)
    }
}
