//! Bytes to instructions.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::constant::{LITERAL_CODE, inline_value, literal_value};
use super::dual;
use super::encode::{HIGH_HALF, NO_ADDRESS};
use super::extension::{self, Overrides};
use super::instruction::Described;
use super::layout::{Field, Layout};
use super::{
    Banks, Chip, Dim, Features, Flags, Format, Generation, Instruction, ModifierFlags, Modifiers, Opcode,
    Operand, OperandType, Reg, Slot, Subtarget,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decoded {
    pub(crate) instruction: Instruction,
    /// The second half of a dual-issue pair. Both read their sources before either writes.
    pub(crate) dual: Option<Instruction>,
    /// In bytes.
    pub(crate) size: usize,
}

impl Decoded {
    pub(crate) fn assembly(&self, subtarget: Subtarget) -> String {
        match &self.dual {
            Some(second) => {
                format!(
                    "{} :: {}",
                    dual::assembly(&self.instruction, subtarget),
                    dual::assembly(second, subtarget)
                )
            }
            None => self.instruction.assembly(subtarget).to_string(),
        }
    }
}

/// Decodes the instruction at the start of `code`, if it is complete and the table covers it.
pub(crate) fn decode(code: &[u8], subtarget: Subtarget) -> Option<Decoded> {
    let (chip, generation) = (subtarget.chip, subtarget.chip.generation);
    let first = u32::from_le_bytes(*code.first_chunk()?);
    if first >> 26 == dual::TAG && generation >= Generation::Gfx11 {
        return decode_dual(code, subtarget);
    }
    let (format, number) = Layout::identify(code, chip)?;
    let opcode = find_opcode(chip, format, number)?;
    let layout = Layout::of(format, opcode.info(), chip);
    let address_dwords = layout.address_dwords.extract(first.into()) as usize;
    let mut reader = Reader::new(code, layout.dwords + address_dwords, subtarget)?;
    if format == Format::Smem && generation == Generation::Gfx9 {
        reader.word = with_both_offsets(reader.word, layout);
    }
    // llc sets the bits of CDNA 3's widest scope on CDNA 2 as well, where they mean nothing.
    if opcode == Opcode::BUFFER_WBL2 && !chip.has(Features::CDNA3) {
        reader.word &= !(3 << 14);
    }
    let word = reader.word;
    if !layout.has_tag(first) || word & !layout.known_bits() != 0 {
        return None;
    }
    let mut inst = Instruction::new(opcode, &[], &[]).with(modifiers(opcode, layout, word));
    let overrides = if format.is_valu() {
        reader.extension(layout, format, &mut inst.mods)?
    } else {
        Overrides::default()
    };
    reader.operands(&mut inst, |slot| {
        let field = layout.field(slot);
        let mut code = field.extract(word) as u16;
        let is_scalar = match slot {
            Slot::Dst if generation > Generation::Gfx9 && opcode.info().is_cmpx() => return Code::Off,
            Slot::Extra if opcode.info().is_prefetch() => false,
            _ if format != Format::Mubuf && is_left_out(slot, format, layout, word) => return Code::Off,
            Slot::Src0 if let Some(first) = overrides.first => return Code::Any(first),
            Slot::Dst if let Some(mask) = overrides.mask => return Code::Any(mask),
            _ if field.width == 0 => return Code::Implied,
            _ => slot == Slot::Src1 && overrides.is_second_scalar || field.width == 9 && code < 256,
        };
        if layout.accumulator(slot).extract(word) != 0 && !is_scalar {
            code = code & 0xff | 512;
        }
        if is_scalar || code >= 256 { Code::Any(code) } else { Code::Narrow(code) }
    })?;
    if format == Format::Mimg && (address_dwords > 0 || generation == Generation::Gfx12) {
        gather_address(&mut inst, layout.more_addresses.extract(word) as u32)?;
    }
    Some(Decoded { instruction: inst.reordered(generation), dual: None, size: reader.size() })
}

pub(super) fn find_opcode(chip: &Chip, format: Format, number: u16) -> Option<Opcode> {
    type Opcodes = FxHashMap<(Format, u16), Opcode>;
    static BY_CHIP: [OnceLock<Opcodes>; 256] = [const { OnceLock::new() }; _];
    let opcodes = BY_CHIP[usize::from(chip.elf_mach)].get_or_init(|| {
        let mut opcodes = Opcodes::default();
        for &opcode in Opcode::ALL.iter().filter(|opcode| opcode.exists_on(chip)) {
            let (info, generation) = (opcode.info(), chip.generation);
            let long = info.has_both_forms(generation).then_some(Format::Vop3);
            for format in long.into_iter().chain([info.shortest_format(generation)]) {
                opcodes.extend(info.number_in(format, generation).map(|number| ((format, number), opcode)));
            }
        }
        opcodes
    });
    opcodes.get(&(format, number)).copied()
}

/// gfx9 has a second way to encode a scalar load that has a register as its only offset.
fn with_both_offsets(word: u128, layout: &Layout) -> u128 {
    if word & layout.constant != 0 {
        return word;
    }
    let register = layout.field(Slot::Extra).place(layout.offset.extract(word));
    word & !layout.offset.mask() | register | layout.presence.1.mask()
}

fn is_left_out(slot: Slot, format: Format, layout: &Layout, word: u128) -> bool {
    let base = layout.field(Slot::Base).extract(word) as u16;
    match (slot, format) {
        _ if slot == layout.presence.0 => layout.presence.1.extract(word) == 0,
        (Slot::Base, Format::Global | Format::Scratch) => base == layout.off || base == NO_ADDRESS,
        (Slot::Address, Format::Scratch) => base != layout.off,
        (Slot::Extra, Format::Smem) => layout.field(slot).extract(word) == layout.off.into(),
        _ => false,
    }
}

/// Makes an image's address its first register and `more`, unless they lie in a row. One of over four
/// registers must.
fn gather_address(inst: &mut Instruction, more: u32) -> Option<()> {
    let index = inst.opcode.info().srcs().iter().position(|src| src.slot == Slot::Address)?;
    let Operand::Reg { first, count: count @ 2.. } = inst.srcs[index] else { return Some(()) };
    let more = more & u32::MAX >> (40 - 8 * count.min(4));
    let listed = more.to_le_bytes().into_iter().take(3).map(|index| Reg::vgpr(index.into()));
    if !inst.address_regs().skip(1).zip(listed).all(|(in_row, listed)| in_row == listed) {
        inst.srcs[index] = (count <= 4).then_some(first)?.into();
        inst.mods.flags |= ModifierFlags::SCATTERED;
        inst.mods.offset = more.cast_signed();
    }
    Some(())
}

fn modifiers(opcode: Opcode, layout: &Layout, word: u128) -> Modifiers {
    let info = opcode.info();
    let mask = |field: Field| field.extract(word) as u8;
    let unless_carry_out = |field| if info.has_carry_out() { 0 } else { mask(field) };
    let offset = layout.offset.extract(word) as i32;
    let sources = (1 << info.srcs().len().min(3)) - 1;
    let opsel_hi = match layout.opsel_hi {
        [Field { width: 0, .. }, _] => 0,
        [first_two, third] => (mask(first_two) | mask(third)) ^ info.default_opsel_hi(),
    };
    Modifiers {
        offset: if offset > *layout.offsets.end() { offset - (1 << layout.offset.width) } else { offset },
        flags: layout.flags.iter().filter(|flag| mask(flag.1) != 0).map(|flag| flag.0).collect(),
        neg: mask(layout.neg),
        abs: unless_carry_out(layout.abs),
        opsel: unless_carry_out(layout.opsel),
        opsel_hi: opsel_hi & sources,
        dmask: mask(layout.dmask),
        dim: if mask(layout.is_array) == 1 { Dim::D1Array } else { Dim::from_code(mask(layout.dim).into()) },
    }
}

fn decode_dual(code: &[u8], subtarget: Subtarget) -> Option<Decoded> {
    let mut reader = Reader::new(code, 2, subtarget)?;
    let word = reader.word;
    let mut half = |fields: &dual::Fields, lowest_bit: u128| {
        let opcode = (*dual::OPCODES.get(fields.opcode.extract(word) as usize)?)?;
        let mut instruction = Instruction::new(opcode, &[], &[]);
        reader.operands(&mut instruction, |slot| match slot {
            Slot::Dst => Code::Narrow((fields.dst.extract(word) | lowest_bit) as u16),
            Slot::Src0 => Code::Any(fields.srcs[0].extract(word) as u16),
            Slot::Src1 => Code::Narrow(fields.srcs[1].extract(word) as u16),
            _ => Code::Implied,
        })?;
        Some(instruction)
    };
    let [first, second] = &dual::FIELDS;
    let (instruction, dual) = (half(first, 0)?, half(second, !first.dst.extract(word) & 1)?);
    Some(Decoded {
        instruction: Instruction { leads_pair: true, ..instruction },
        dual: Some(dual),
        size: reader.size(),
    })
}

/// What an instruction word says about an operand.
#[derive(Clone, Copy)]
enum Code {
    Off,
    /// It has no field: it is VCC, or the literal.
    Implied,
    /// A field too narrow for both files: a VGPR's index, if the operand can be one.
    Narrow(u16),
    Any(u16),
}

/// An instruction word, and the literal or extension that may follow it.
struct Reader<'a> {
    word: u128,
    dwords: usize,
    rest: &'a [u8],
    has_last_dword: bool,
    subtarget: Subtarget,
}

impl<'a> Reader<'a> {
    fn new(code: &'a [u8], dwords: usize, subtarget: Subtarget) -> Option<Self> {
        let (head, rest) = code.split_at_checked(4 * dwords)?;
        let mut word = [0; 16];
        word.get_mut(..head.len())?.copy_from_slice(head);
        Some(Self { word: u128::from_le_bytes(word), dwords, rest, has_last_dword: false, subtarget })
    }

    fn size(&self) -> usize {
        4 * (self.dwords + usize::from(self.has_last_dword))
    }

    fn last_dword(&mut self) -> Option<u32> {
        self.has_last_dword = true;
        self.rest.first_chunk().copied().map(u32::from_le_bytes)
    }

    fn extension(&mut self, layout: &Layout, format: Format, mods: &mut Modifiers) -> Option<Overrides> {
        let code = layout.field(Slot::Src0).extract(self.word) as u16;
        let Some(kind) = extension::announced_by(code, self.subtarget.chip.generation) else {
            return Some(Overrides::default());
        };
        mods.flags |= kind;
        Some(extension::read(self.last_dword()?, code, format == Format::Vopc, mods))
    }

    fn operands(&mut self, inst: &mut Instruction, find: impl Fn(Slot) -> Code) -> Option<()> {
        let (blank, info) = (*inst, inst.opcode.info());
        for (index, mut operand) in blank.operands().enumerate() {
            if info.is(Flags::MATRIX) {
                operand.info.banks = info.banks(operand.info, self.subtarget);
            }
            let value = match operand.info.slot {
                Slot::Tied => inst.defs[usize::from(info.swaps() && index == 3)],
                slot => self.operand(operand, find(slot), &mut inst.mods)?,
            };
            match index.checked_sub(info.defs().len()) {
                Some(src) => inst.srcs[src] = value,
                None => inst.defs[index] = value,
            }
        }
        if info.is(Flags::ATOMIC) && info.format != Format::Ds {
            if !inst.mods.has(ModifierFlags::GLC) {
                inst.defs[0] = Operand::Off;
            }
            inst.mods.flags -= ModifierFlags::GLC;
        }
        // Some widths depend on other operands, so they come last.
        let known = *inst;
        let operands = inst.defs.iter_mut().zip(info.defs()).chain(inst.srcs.iter_mut().zip(info.srcs()));
        for (operand, wanted) in operands {
            let Some(first) = operand.first_reg() else { continue };
            *operand = match known.dwords(wanted.ty, self.subtarget.wave) {
                0 => Operand::Off,
                count if first.starts_tuple(count) && wanted.banks.contains(Banks::of(first)) => {
                    Operand::tuple(first, count)
                }
                _ => return None,
            };
        }
        Some(())
    }

    fn operand(&mut self, operand: Described, code: Code, mods: &mut Modifiers) -> Option<Operand> {
        let (Described { info, bit, .. }, generation) = (operand, self.subtarget.chip.generation);
        let first_of = |bank: Banks| if bank.contains(Banks::VGPR) { 256 } else { 512 };
        let mut code = match (info.slot, code) {
            (_, Code::Off) => return Some(Operand::Off),
            (Slot::Literal, _) => return self.literal(info.ty),
            (_, Code::Implied) => return Some(Reg::VCC_LO.into()),
            (Slot::Imm, Code::Narrow(bits) | Code::Any(bits)) => {
                let signed = i32::from(bits.cast_signed()).cast_unsigned();
                return Some(Operand::Imm(if info.ty == OperandType::SignedImm16 {
                    signed.into()
                } else {
                    bits.into()
                }));
            }
            (_, Code::Narrow(index) | Code::Any(index @ 256..512))
                if info.banks.intersects(Banks::VGPR | Banks::AGPR) =>
            {
                first_of(info.banks) | index & 0xff
            }
            (_, Code::Narrow(code) | Code::Any(code)) => code,
        };
        let names_halves = self.dwords == 1 && generation >= Generation::Gfx11;
        if names_halves && info.ty.is_16_bit() && Reg::from_number(code).is_vgpr() && code & HIGH_HALF != 0 {
            code -= HIGH_HALF;
            mods.opsel |= bit;
        }
        match inline_value(code, info.ty) {
            Some(bits) => info.banks.contains(Banks::INLINE).then_some(Operand::Imm(bits)),
            None if code == LITERAL_CODE => self.literal(info.ty),
            None => Some(Reg::from_number(code).renumbered(generation).into()),
        }
    }

    fn literal(&mut self, ty: OperandType) -> Option<Operand> {
        Some(Operand::Imm(literal_value(self.last_dword()?, ty)))
    }
}
