//! Instructions as assembly, which `llvm-mc` turns into the same bytes as our encoder.

use std::fmt::{self, Formatter};

use super::constant::{fmt_inline, inline_code, truncate};
use super::instruction::Described;
use super::{
    Chip, Extension, Features, Flags, Format, Generation, Info, Instruction, ModifierFlags, Modifiers,
    Opcode, Operand, OperandType, Reg, Setting, Slot, Subtarget, Waitcnt, WaveSize,
};

/// The flags that follow an instruction, in the order that the assembler wants.
const FLAG_NAMES: [(ModifierFlags, &str); 6] = [
    (ModifierFlags::A16, " a16"),
    (ModifierFlags::D16, " d16"),
    (ModifierFlags::CLAMP, " clamp"),
    (ModifierFlags::DIV2, " div:2"),
    (ModifierFlags::MUL2, " mul:2"),
    (ModifierFlags::MUL4, " mul:4"),
];

pub(super) const CACHE_BITS: [ModifierFlags; 3] =
    [ModifierFlags::GLC, ModifierFlags::SLC, ModifierFlags::DLC];

/// As gfx1100 would spell it.
impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.assembly(Subtarget::new(Chip::GFX1100, WaveSize::Wave32)).fmt(f)
    }
}

impl Instruction {
    pub(crate) fn assembly(&self, subtarget: Subtarget) -> impl fmt::Display + use<> {
        let chip = subtarget.chip;
        let mods = self.opcode.info().without_settings(self.mods, chip);
        Assembly {
            inst: self.reordered(chip.generation).with(mods),
            chip,
            format: self.format(chip.generation),
            settings: self.mods,
            names_halves: subtarget.names_halves || self.needs_named_halves(chip),
        }
    }

    /// Whether only the syntax with `v1.l` and `v1.h` can spell it. Inline assembly and other compilers write such.
    pub(crate) fn needs_named_halves(&self, chip: &Chip) -> bool {
        let (info, generation) = (self.opcode.info(), chip.generation);
        let chooses_halves = info.without_settings(self.mods, chip).opsel != 0 && !info.lists_opsel();
        let has_opsel = || info.format == Format::Vop3p || info.has_opsel(generation);
        generation >= Generation::Gfx11 && chooses_halves && !has_opsel()
            || matches!(self.opcode, Opcode::V_MOV_B16 | Opcode::V_SWAP_B16)
    }

    fn cache_bits(&self) -> [bool; 3] {
        let [glc, slc, dlc] = CACHE_BITS.map(|bit| self.mods.has(bit));
        [glc || self.returns_by_glc(), slc, dlc]
    }

    /// What gfx12 calls the cache bits, if they are a hint for this instruction.
    pub(super) fn temporal_hint(&self) -> Option<&'static str> {
        let code = self.cache_bits().into_iter().rev().fold(0, |code, bit| 2 * code + usize::from(bit));
        let is_system = self.mods.has(ModifierFlags::SCOPE_SYS);
        let hint = self.opcode.info().temporal_hints().1.get(code).filter(|hint| !hint.is_empty())?;
        Some(if is_system && matches!(*hint, "LU" | "WB") { "BYPASS" } else { hint })
    }
}

impl Info {
    /// How the names of its temporal hints start, and how each goes on, by their codes.
    pub(super) fn temporal_hints(&self) -> (&'static str, &'static [&'static str]) {
        match self.flags & Flags::ATOMIC {
            Flags::ATOMIC => {
                ("TH_ATOMIC_", &["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT"])
            }
            Flags::STORE => ("TH_STORE_", &["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"]),
            _ => ("TH_LOAD_", &["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"]),
        }
    }
}

struct Assembly {
    /// Without its settings.
    inst: Instruction,
    chip: &'static Chip,
    format: Format,
    settings: Modifiers,
    names_halves: bool,
}

impl std::ops::Deref for Assembly {
    type Target = Instruction;

    fn deref(&self) -> &Instruction {
        &self.inst
    }
}

impl fmt::Display for Assembly {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let generation = self.chip.generation;
        let (info, format, extension) = (self.opcode.info(), self.format, self.mods.extension());
        f.write_str(self.opcode.mnemonic(self.chip))?;
        if let (Opcode::S_WAITCNT, Operand::Imm(bits)) = (self.opcode, self.srcs[0]) {
            let wait = Waitcnt::unpack(bits as u16, generation);
            if wait != Waitcnt::NONE && u64::from(wait.pack(generation)) == bits {
                return write!(f, " {wait}");
            }
        }
        if let (Opcode::S_DELAY_ALU, Operand::Imm(bits)) = (self.opcode, self.srcs[0])
            && let Some(delay) = spell_delay(bits as usize)
        {
            return write!(f, " {delay}");
        }
        match extension {
            Some(_) if matches!(format, Format::Vop3 | Format::Vop3p) => f.write_str("_e64_dpp")?,
            Some(extension) => f.write_str(extension.suffix())?,
            None if info.has_both_forms(generation) && !info.srcs().is_empty() => {
                f.write_str(if format == Format::Vop3 { "_e64" } else { "_e32" })?;
            }
            None => {}
        }
        let mut separator = " ";
        for operand in self.operands() {
            // A buffer atomic returns the old value where its data was.
            let is_unnamed =
                operand.value == Operand::Off || format == Format::Mubuf && info.is(Flags::ATOMIC);
            if operand.info.slot != Slot::Tied && !(operand.info.slot == Slot::Dst && is_unnamed) {
                f.write_str(std::mem::replace(&mut separator, ", "))?;
                self.fmt_modified(operand, f)?;
            }
            if operand.info.slot == Slot::Base && info.is_prefetch() {
                write!(f, ", {}", self.mods.offset)?;
            }
        }
        if !format.is_valu() && !info.is_prefetch() {
            self.fmt_addressing(f)?;
        }
        self.fmt_settings(f)?;
        match format {
            Format::Vop3 => self.fmt_opsel(f)?,
            Format::Vop3p => self.fmt_packed(f)?,
            _ => {}
        }
        if info.is(Flags::WAVE_SYNC) {
            f.write_str(" gds")?;
        }
        self.fmt_cache_policy(f)?;
        if info.is_lds_variant() {
            f.write_str(" lds")?;
        }
        self.fmt_flags(f)?;
        extension.map_or(Ok(()), |extension| extension.fmt(info, self.chip, f))
    }
}

impl Assembly {
    fn is_packed(&self) -> bool {
        self.opcode.info().default_opsel_hi() != 0
    }

    fn fmt_settings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for &setting in self.opcode.info().settings(self.chip) {
            match (setting.spelling(), setting.of(self.settings)) {
                (_, 0) if setting != Setting::ScaleHigh => {}
                ((name, Some(count)), bits) => fmt_bits(name, bits, count, f)?,
                ((name, None), value) => write!(f, " {name}:{value}")?,
            }
        }
        Ok(())
    }

    fn fmt_opsel(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (info, opsel) = (self.opcode.info(), self.mods.opsel);
        let count = info.opsel_sources();
        match opsel {
            0 => Ok(()),
            _ if info.is(Flags::OPSEL_OPTIONS) => fmt_bits("op_sel", opsel, 2, f),
            _ if self.names_halves && !info.lists_opsel() => Ok(()),
            _ => fmt_bits("op_sel", opsel & 7 | opsel >> 3 << count, count + 1, f),
        }
    }

    fn fmt_modified(&self, operand: Described, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(Extension::Sdwa(sdwa)) = self.mods.extension()
            && let bit @ (1 | 2) = operand.bit
            && sdwa.sources[usize::from(bit - 1)].is_signed
        {
            f.write_str("sext(")?;
            self.fmt_operand(operand, f)?;
            return f.write_str(")");
        }
        if (self.mods.neg | self.mods.abs) & operand.bit == 0 || self.is_packed() {
            return self.fmt_operand(operand, f);
        }
        let (before, after) = match (self.mods.neg & operand.bit != 0, self.mods.abs & operand.bit != 0) {
            (true, true) => ("-|", "|"),
            (false, _) => ("|", "|"),
            // A minus sign would become part of the constant.
            _ if matches!(operand.value, Operand::Imm(_)) => ("neg(", ")"),
            _ => ("-", ""),
        };
        f.write_str(before)?;
        self.fmt_operand(operand, f)?;
        f.write_str(after)
    }

    fn fmt_operand(&self, operand: Described, f: &mut Formatter<'_>) -> fmt::Result {
        let (Described { info, value, bit }, format) = (operand, self.opcode.info().format);
        if let Some(code) = operand.inline_code() {
            return fmt_inline(code, f);
        }
        match (value, operand.literal()) {
            // Under a modifier, the assembler only takes a double as a number.
            (Operand::Imm(bits), _)
                if info.ty == OperandType::F64 && (self.mods.neg | self.mods.abs) & bit != 0 =>
            {
                write!(f, "{:.17e}", f64::from_bits(bits))
            }
            (_, Some(literal)) if info.slot != Slot::Literal && looks_inline(literal, info.ty) => {
                write!(f, "lit({literal:#x})")
            }
            (Operand::Imm(bits), _) if info.ty == OperandType::I64 => write!(f, "{}", bits.cast_signed()),
            (_, Some(literal)) => write!(f, "{literal:#x}"),
            (Operand::Imm(bits), _) if info.slot == Slot::Imm => {
                write!(f, "{:#x}", truncate(bits, OperandType::Imm16))
            }
            (Operand::Off, _) if format == Format::Smem => match self.mods.offset {
                offset @ ..0 => write!(f, "-{:#x}", offset.unsigned_abs()),
                offset => write!(f, "{offset:#x}"),
            },
            _ if format == Format::Mimg && info.slot == Slot::Address && self.lists_address() => {
                // The last of a sample's four fields starts a tuple of all that is left.
                let count = self.image_address_dwords();
                let singles = if count > 4 && self.opcode.info().has_sampler() { 3 } else { count };
                let (mut separator, mut regs) = ("[", self.address_regs());
                (regs.by_ref().take(singles.into()))
                    .try_for_each(|reg| write!(f, "{}{reg}", std::mem::replace(&mut separator, ", ")))?;
                regs.next()
                    .map_or(Ok(()), |first| write!(f, ", {}", Operand::tuple(first, count - singles)))?;
                f.write_str("]")
            }
            (Operand::Reg { first, count }, _)
                if self.chip.generation == Generation::Gfx9
                    && first.number() / 2 == Reg::FLAT_SCRATCH_LO.number() / 2 =>
            {
                write!(
                    f,
                    "flat_scratch{}",
                    if count == 2 { "" } else { ["_lo", "_hi"][usize::from(first.number() % 2)] }
                )
            }
            _ if value.is_vgpr() && info.ty.is_16_bit() && format != Format::Vop3p && self.names_halves => {
                write!(f, "{value}{}", if self.mods.opsel & bit == 0 { ".l" } else { ".h" })
            }
            _ => fmt::Display::fmt(&value, f),
        }
    }

    fn lists_address(&self) -> bool {
        self.mods.has(ModifierFlags::SCATTERED)
            || self.chip.generation == Generation::Gfx12 && self.image_address_dwords() > 1
    }

    fn fmt_packed(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (info, mods) = (self.opcode.info(), self.mods);
        let (neg_lo, neg_hi) = if self.is_packed() { (mods.neg, mods.abs) } else { (0, 0) };
        let lists = [
            ("op_sel", mods.opsel, 0),
            ("op_sel_hi", mods.opsel_hi, info.default_opsel_hi()),
            ("neg_lo", neg_lo, 0),
            ("neg_hi", neg_hi, 0),
        ];
        for (name, changed, default) in lists.into_iter().filter(|list| list.1 != 0) {
            fmt_bits(name, changed ^ default, info.srcs().len().min(3), f)?;
        }
        Ok(())
    }

    fn fmt_addressing(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (info, mods) = (self.opcode.info(), self.mods);
        if info.format == Format::Mimg {
            write!(f, " dmask:{:#x}", mods.dmask)?;
            if self.chip.generation > Generation::Gfx9 {
                write!(f, " dim:SQ_RSRC_IMG_{}", mods.dim.name())?;
            }
            return f.write_str(if mods.has(ModifierFlags::UNORM) { " unorm" } else { "" });
        }
        for (flag, name) in [(ModifierFlags::IDXEN, " idxen"), (ModifierFlags::OFFEN, " offen")] {
            if mods.has(flag) {
                f.write_str(name)?;
            }
        }
        let offset_is_operand = info.format == Format::Smem && self.srcs[1] == Operand::Off;
        match mods.offset {
            // Without it, the assembler takes another encoding.
            0 if info.format == Format::Smem
                && self.chip.generation == Generation::Gfx9
                && !offset_is_operand =>
            {
                f.write_str(" offset:0")
            }
            offset if offset == 0 || offset_is_operand => Ok(()),
            both if info.is(Flags::TWO_OFFSETS) => {
                write!(f, " offset0:{} offset1:{}", both & 0xff, both >> 8)
            }
            offset => write!(f, " offset:{offset}"),
        }
    }

    fn fmt_cache_policy(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.chip.generation == Generation::Gfx12 {
            if self.cache_bits() != [false; 3] {
                write!(
                    f,
                    " th:{}{}",
                    self.opcode.info().temporal_hints().0,
                    self.temporal_hint().unwrap_or("?")
                )?;
            }
            return f.write_str(match self.mods.flags & ModifierFlags::SCOPE_SYS {
                ModifierFlags::SCOPE_SE => " scope:SCOPE_SE",
                ModifierFlags::SCOPE_DEV => " scope:SCOPE_DEV",
                ModifierFlags::SCOPE_SYS => " scope:SCOPE_SYS",
                _ => "",
            });
        }
        let names_scopes = self.chip.has(Features::CDNA3) && self.opcode.info().format != Format::Smem;
        let names = if names_scopes { [" sc0", " nt", " sc1"] } else { [" glc", " slc", " dlc"] };
        names
            .into_iter()
            .zip(self.cache_bits())
            .filter(|bit| bit.1)
            .try_for_each(|(name, _)| f.write_str(name))
    }

    fn fmt_flags(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut flags = self.mods.flags;
        for (flag, name) in FLAG_NAMES {
            if flag == ModifierFlags::D16
                && self.chip.generation == Generation::Gfx9
                && self.mods.dim.is_array()
            {
                f.write_str(" da")?;
            }
            if flags.contains(flag) {
                flags -= flag;
                f.write_str(name)?;
            }
        }
        Ok(())
    }
}

/// Whether the assembler might take this literal for an inline constant with another value.
fn looks_inline(literal: u32, ty: OperandType) -> bool {
    match ty {
        OperandType::F64 => literal <= 64,
        OperandType::B16 => inline_code(literal.into(), OperandType::F16).is_some(),
        _ => false,
    }
}

/// The operand of `s_delay_alu`: what the next instruction waits for, and perhaps what a later one does.
fn spell_delay(bits: usize) -> Option<String> {
    #[rustfmt::skip]
    const CAUSES: [&str; 12] = [
        "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2",
        "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
    ];
    const SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
    let (first, skip, second) = (CAUSES.get(bits & 0xf)?, SKIPS.get(bits >> 4 & 7)?, CAUSES.get(bits >> 7)?);
    Some(match bits >> 4 {
        0 => format!("instid0({first})"),
        _ => format!("instid0({first}) | instskip({skip}) | instid1({second})"),
    })
}

fn fmt_bits(name: &str, bits: u8, count: usize, f: &mut Formatter<'_>) -> fmt::Result {
    write!(f, " {name}:[{}", bits & 1)?;
    (1..count).try_for_each(|i| write!(f, ",{}", bits >> i & 1))?;
    f.write_str("]")
}
