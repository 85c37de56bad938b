//! Reads the words after an instruction's operands.

use super::scanner::{Result, Scanner};
use crate::amdgpu::isa::extension::PATTERNS;
use crate::amdgpu::isa::print::CACHE_BITS;
use crate::amdgpu::isa::{
    Chip, Dim, Dpp, Flags, Format, Info, ModifierFlags as M, Modifiers, Sdwa, Selection,
};

#[rustfmt::skip]
const FLAGS: [(&str, M); 14] = [
    ("clamp", M::CLAMP), ("glc", M::GLC), ("slc", M::SLC), ("dlc", M::DLC), ("sc0", M::GLC), ("nt", M::SLC),
    ("sc1", M::DLC), ("idxen", M::IDXEN), ("offen", M::OFFEN), ("unorm", M::UNORM), ("a16", M::A16), ("d16", M::D16),
    ("noglc", M::empty()), ("noslc", M::empty()),
];

/// What the words say, before it is packed.
pub(super) struct Words {
    pub(super) mods: Modifiers,
    pub(super) to_lds: bool,
    /// The pattern of DPP, or the lanes of DPP8.
    pattern: Option<u16>,
    lanes: Option<u32>,
    dpp: Dpp,
    pub(super) has_sdwa: bool,
    pub(super) sdwa: Sdwa,
}

impl Words {
    pub(super) fn read(s: &mut Scanner, info: &Info, chip: &Chip) -> Result<Self> {
        let second = if info.srcs().len() > 1 { Selection::WHOLE } else { Selection::NONE };
        let mut words = Self {
            mods: Modifiers::default(),
            to_lds: false,
            pattern: None,
            lanes: None,
            dpp: Dpp { pattern: 0, rows: 15, banks: 15, reads_zero: false, fetch_inactive: false },
            has_sdwa: false,
            sdwa: Sdwa {
                result: Selection::WHOLE,
                preserves: info.selects_result(),
                sources: [Selection::WHOLE, second],
            },
        };
        while !s.rest().is_empty() {
            let (start, name) = (*s, s.word());
            let is_known =
                if s.eat(":") { words.valued(name, s, info, chip)? } else { words.bare(name, info, chip) };
            if !is_known {
                return Err(start.error(match name {
                    "" => "expected a modifier".to_owned(),
                    _ => format!("the instruction has no modifier `{name}`"),
                }));
            }
            s.eat(",");
        }
        Ok(words)
    }

    /// `mods`, with the extension that the words ask for.
    pub(super) fn extended(&self, mods: Modifiers) -> Modifiers {
        let extension = match (self.pattern, self.lanes) {
            (Some(pattern), _) => Modifiers::dpp(Dpp { pattern, ..self.dpp }),
            (_, Some(lanes)) => Modifiers::dpp8(lanes, self.dpp.fetch_inactive),
            _ if self.has_sdwa => Modifiers::sdwa(self.sdwa),
            _ => return mods,
        };
        Modifiers { flags: mods.flags | extension.flags, offset: extension.offset, ..mods }
    }

    fn bare(&mut self, name: &str, info: &Info, chip: &Chip) -> bool {
        if let Some(&(_, flag)) = FLAGS.iter().find(|flag| flag.0 == name) {
            self.mods.flags |= flag;
        } else if let Some(pattern) = PATTERNS.iter().find(|it| it.0 == name && it.2.is_none() && it.3(chip))
        {
            self.pattern = Some(pattern.1);
        } else if name == "lds" {
            self.to_lds = true;
        } else if name == "da" {
            self.mods.dim = Dim::D1Array;
        } else {
            return name == "gds" && info.is(Flags::WAVE_SYNC);
        }
        true
    }

    fn valued(&mut self, name: &str, s: &mut Scanner, info: &Info, chip: &Chip) -> Result<bool> {
        let mods = &mut self.mods;
        if let Some(setting) = info.settings(chip).iter().find(|setting| setting.spelling().0 == name) {
            let value = match setting.spelling().1 {
                Some(count) => s.fields(1, count as u32)?.0 as u8,
                None => s.up_to(u8::MAX)?,
            };
            let error = s.error(format!("`{name}` cannot be {value}"));
            *mods = Some(setting.set(*mods, value)).filter(|&mods| setting.of(mods) == value).ok_or(error)?;
            return Ok(true);
        }
        let is_packed = info.format == Format::Vop3p;
        match name {
            "offset" if s.eat_call("swizzle") => mods.offset = s.swizzle()?.into(),
            "offset" if !info.is(Flags::TWO_OFFSETS) => {
                let error = s.error("this offset is too large");
                mods.offset = s.expression()?.try_into().or(Err(error))?;
            }
            "offset0" if info.is(Flags::TWO_OFFSETS) => mods.offset |= s.up_to(255)?,
            "offset1" if info.is(Flags::TWO_OFFSETS) => mods.offset |= s.up_to(255)? << 8,
            "mul" => mods.flags |= [M::empty(), M::MUL2, M::MUL4][s.one_of(&["1", "2", "4"])?],
            "div" => mods.flags |= [M::empty(), M::DIV2][s.one_of(&["1", "2"])?],
            "op_sel" if is_packed || info.is(Flags::OPSEL_OPTIONS) => mods.opsel |= s.fields(1, 4)?.0 as u8,
            "op_sel" => {
                // The result's bit is the last, also where LLVM lists a tied source before it.
                let (bits, count) = (s.fields(1, 4)?.0 as u8, info.opsel_sources());
                mods.opsel |= bits & !(!0 << count) | u8::from(bits >> count != 0) << 3;
            }
            "op_sel_hi" if is_packed => {
                let (bits, count) = s.fields(1, 3)?;
                mods.opsel_hi = (bits as u8 ^ info.default_opsel_hi()) & !(!0 << count);
            }
            "neg_lo" if is_packed => mods.neg = s.fields(1, 3)?.0 as u8,
            "neg_hi" if is_packed => mods.abs = s.fields(1, 3)?.0 as u8,
            "dmask" => mods.dmask = s.up_to(15)?,
            "dim" => {
                s.eat("SQ_RSRC_IMG_");
                let names: [&str; 8] = std::array::from_fn(|code| Dim::from_code(code as u64).name());
                mods.dim = Dim::from_code(s.one_of(&names)? as u64);
            }
            "th" => {
                let (prefix, hints) = info.temporal_hints();
                s.expect(prefix)?;
                let code = if s.eat("BYPASS") { 3 } else { s.one_of(hints)? };
                mods.flags.extend((0..3).filter(|bit| code >> bit & 1 == 1).map(|bit| CACHE_BITS[bit]));
            }
            "scope" => {
                let scope = s.one_of(&["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"])?;
                mods.flags |= [M::empty(), M::SCOPE_SE, M::SCOPE_DEV, M::SCOPE_SYS][scope];
            }
            _ => return Ok(self.of_dpp(name, s, chip)? || self.of_sdwa(name, s)?),
        }
        Ok(true)
    }

    fn of_dpp(&mut self, name: &str, s: &mut Scanner, chip: &Chip) -> Result<bool> {
        let patterns = || PATTERNS.iter().filter(|it| it.0 == name && it.3(chip));
        match name {
            "quad_perm" => self.pattern = Some(s.fields(2, 4)?.0 as u16),
            "dpp8" => self.lanes = Some(s.fields(3, 8)?.0),
            "row_mask" => self.dpp.rows = s.up_to(15)?,
            "bank_mask" => self.dpp.banks = s.up_to(15)?,
            // It was once spelled with a zero, for the value that such lanes read.
            "bound_ctrl" => self.dpp.reads_zero = s.up_to(1_u8).map(|_| true)?,
            "fi" => self.dpp.fetch_inactive = s.up_to(1_u8)? == 1,
            _ if patterns().next().is_some() => {
                let (error, argument) =
                    (s.error(format!("`{name}` cannot have this argument")), s.up_to(31_u16)?);
                let code = patterns().find_map(|&(_, first, arguments, _)| {
                    let [least, most] = arguments?;
                    (least..=most).contains(&argument).then(|| first + argument - least)
                });
                self.pattern = Some(code.ok_or(error)?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn of_sdwa(&mut self, name: &str, s: &mut Scanner) -> Result<bool> {
        let Sdwa { result, preserves, sources: [first, second] } = &mut self.sdwa;
        let part = match name {
            "dst_sel" => result,
            "src0_sel" => first,
            "src1_sel" => second,
            "dst_unused" => {
                let rest = s.one_of(&Sdwa::RESTS)?;
                (result.is_signed, *preserves, self.has_sdwa) = (rest == 1, rest == 2, true);
                return Ok(true);
            }
            _ => return Ok(false),
        };
        (*part, self.has_sdwa) =
            (Selection::from_code(s.one_of(&Selection::NAMES)? as u32, part.is_signed), true);
        Ok(true)
    }
}
