//! Instructions as assembly, which `llvm-mc` turns into the same bytes as our encoder.

use std::fmt::{self, Formatter};

use super::constant::{fmt_inline, inline_code, truncate};
use super::instruction::Described;
use super::{
    Flags, Format, Generation, Instruction, ModifierFlags, Opcode, Operand, OperandType, Slot, Waitcnt,
};

/// The flags that follow an instruction, in the order that the assembler wants.
const FLAG_NAMES: [(ModifierFlags, &str); 8] = [
    (ModifierFlags::UNORM, " unorm"),
    (ModifierFlags::GLC, " glc"),
    (ModifierFlags::SLC, " slc"),
    (ModifierFlags::DLC, " dlc"),
    (ModifierFlags::A16, " a16"),
    (ModifierFlags::D16, " d16"),
    (ModifierFlags::CLAMP, " clamp"),
    (ModifierFlags::DIV2, " div:2"),
];

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (info, format) = (self.opcode.info(), self.format());
        f.write_str(info.name)?;
        if let (Opcode::S_WAITCNT, Operand::Imm(bits)) = (self.opcode, self.srcs[0]) {
            let wait = Waitcnt::unpack(bits as u16, Generation::Gfx11);
            if wait != Waitcnt::NONE && u64::from(wait.pack(Generation::Gfx11)) == bits {
                return write!(f, " {wait}");
            }
        }
        if info.has_both_forms() && !info.srcs().is_empty() {
            f.write_str(if format == Format::Vop3 { "_e64" } else { "_e32" })?;
        }
        let mut separator = " ";
        for operand in self.operands() {
            let is_unused_result = operand.info.slot == Slot::Dst && operand.value == Operand::Off;
            if operand.info.slot != Slot::Tied && !is_unused_result {
                f.write_str(std::mem::replace(&mut separator, ", "))?;
                self.fmt_modified(operand, f)?;
            }
        }
        match format {
            Format::Vop3 if info.is(Flags::OPSEL_OPTIONS) && self.mods.opsel != 0 => {
                fmt_bits("op_sel", self.mods.opsel, 2, f)?;
            }
            Format::Vop3p => self.fmt_packed(f)?,
            _ => self.fmt_addressing(f)?,
        }
        self.fmt_flags(f)
    }
}

impl Instruction {
    fn is_packed(&self) -> bool {
        self.opcode.info().default_opsel_hi() != 0
    }

    fn fmt_modified(&self, operand: Described, f: &mut Formatter<'_>) -> fmt::Result {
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
            _ if value.is_vgpr() && info.ty.is_16_bit() && format != Format::Vop3p => {
                write!(f, "{value}{}", if self.mods.opsel & bit == 0 { ".l" } else { ".h" })
            }
            _ => fmt::Display::fmt(&value, f),
        }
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
            return write!(f, " dmask:{:#x} dim:SQ_RSRC_IMG_{}", mods.dmask, mods.dim.name());
        }
        for (flag, name) in [(ModifierFlags::IDXEN, " idxen"), (ModifierFlags::OFFEN, " offen")] {
            if mods.has(flag) {
                f.write_str(name)?;
            }
        }
        let offset_is_operand = info.format == Format::Smem && self.srcs[1] == Operand::Off;
        match mods.offset {
            offset if offset == 0 || offset_is_operand => Ok(()),
            both if info.is(Flags::TWO_OFFSETS) => {
                write!(f, " offset0:{} offset1:{}", both & 0xff, both >> 8)
            }
            offset => write!(f, " offset:{offset}"),
        }
    }

    fn fmt_flags(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut flags = self.mods.flags;
        if self.returns_by_glc() {
            flags |= ModifierFlags::GLC;
        }
        for (_, name) in FLAG_NAMES.iter().filter(|flag| flags.contains(flag.0)) {
            f.write_str(name)?;
        }
        match flags & ModifierFlags::DIV2 {
            ModifierFlags::MUL2 => f.write_str(" mul:2"),
            ModifierFlags::MUL4 => f.write_str(" mul:4"),
            _ => Ok(()),
        }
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

fn fmt_bits(name: &str, bits: u8, count: usize, f: &mut Formatter<'_>) -> fmt::Result {
    write!(f, " {name}:[{}", bits & 1)?;
    (1..count).try_for_each(|i| write!(f, ",{}", bits >> i & 1))?;
    f.write_str("]")
}
