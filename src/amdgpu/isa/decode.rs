//! Bytes to instructions.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::constant::{LITERAL_CODE, inline_value, literal_value};
use super::encode::HIGH_HALF;
use super::instruction::Described;
use super::layout::{Field, Layout, bits, vop3_base};
use super::{
    Banks, Dim, Flags, Format, Generation, Instruction, ModifierFlags, Modifiers, Opcode, Operand,
    OperandType, Reg, Slot, Subtarget,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decoded {
    pub(crate) instruction: Instruction,
    /// The second half of a dual-issue pair. Both read their sources before either writes.
    pub(crate) dual: Option<Instruction>,
    /// In bytes.
    pub(crate) size: usize,
}

/// Decodes the instruction at the start of `code`, if it is complete and the table covers it.
pub(crate) fn decode(code: &[u8], subtarget: Subtarget) -> Option<Decoded> {
    use Format::*;
    /// A format whose tag is a prefix of another's comes after it.
    const FORMATS: [Format; 17] = [
        Vop1, Vopc, Vop2, Vop3, Sop1, Sopc, Sopp, Sopk, Sop2, Smem, Vop3p, Ds, Flat, Global, Scratch, Mubuf,
        Mimg,
    ];

    let generation = subtarget.chip.generation;
    let first = u32::from_le_bytes(*code.first_chunk()?);
    if first >> 26 == DUAL_TAG {
        return decode_dual(code, subtarget);
    }
    let (format, layout) = (FORMATS.into_iter().map(|format| (format, Layout::of(format, generation))))
        .find(|(_, layout)| first & layout.tag.1 == layout.tag.0)?;
    let mut reader = Reader::new(code, layout.dwords, subtarget)?;
    if reader.word & !layout.known_bits() != 0 {
        return None;
    }
    let opcode = find_opcode(generation, format, layout.opcode.extract(reader.word) as u16)?;
    let mut instruction = Instruction::new(opcode, &[], &[]).with(modifiers(opcode, layout, reader.word));
    let has_address = layout.has_address.width == 0 || layout.has_address.extract(reader.word) != 0;
    reader.operands(&mut instruction, |slot, word| match layout.field(slot) {
        _ if slot == Slot::Address && !has_address => None,
        field => Some((field, field.extract(word) as u16)),
    })?;
    Some(Decoded { instruction, dual: None, size: reader.size() })
}

fn find_opcode(generation: Generation, format: Format, number: u16) -> Option<Opcode> {
    static BY_NUMBER: LazyLock<FxHashMap<(Generation, Format, u16), Opcode>> = LazyLock::new(|| {
        let mut opcodes = FxHashMap::default();
        for generation in Generation::ALL {
            for &opcode in Opcode::ALL {
                let (info, number) = (opcode.info(), opcode.info().number(generation));
                opcodes.insert((generation, info.format, number), opcode);
                if info.has_both_forms() {
                    opcodes.insert((generation, Format::Vop3, number + vop3_base(info.format)), opcode);
                }
            }
        }
        opcodes
    });
    BY_NUMBER.get(&(generation, format, number)).copied()
}

fn modifiers(opcode: Opcode, layout: &Layout, word: u64) -> Modifiers {
    let info = opcode.info();
    let mask = |field: Field| field.extract(word) as u8;
    let unless_carry_out = |field| if info.defs().len() < 2 { mask(field) } else { 0 };
    let offset = layout.offset.extract(word) as i32;
    let sources = (1 << info.srcs().len().min(3)) - 1;
    Modifiers {
        offset: if offset > *layout.offsets.end() { offset - (1 << layout.offset.width) } else { offset },
        flags: layout.flags.iter().filter(|flag| mask(flag.1) != 0).map(|flag| flag.0).collect(),
        neg: mask(layout.neg),
        abs: unless_carry_out(layout.abs),
        opsel: unless_carry_out(layout.opsel),
        opsel_hi: ((mask(layout.opsel_hi[0]) | mask(layout.opsel_hi[1])) ^ info.default_opsel_hi()) & sources,
        dmask: mask(layout.dmask),
        dim: Dim::from_code(layout.dim.extract(word)),
    }
}

const DUAL_TAG: u32 = 0x32;

/// The opcodes of a dual-issue half, by number.
const DUAL_OPCODES: [Option<Opcode>; 19] = {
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

fn decode_dual(code: &[u8], subtarget: Subtarget) -> Option<Decoded> {
    let mut reader = Reader::new(code, 2, subtarget)?;
    let word = reader.word;
    // The two destinations differ in their lowest bit, so the second one leaves it out.
    let first_dst = bits(56, 8).extract(word);
    let second_dst = bits(49, 7).extract(word) << 1 | !first_dst & 1;
    let mut half = |opcode: Field, dst: u64, low: u8| {
        let mut instruction =
            Instruction::new((*DUAL_OPCODES.get(opcode.extract(word) as usize)?)?, &[], &[]);
        let source = |field: Field| Some((field, field.extract(word) as u16));
        reader.operands(&mut instruction, |slot, _| match slot {
            Slot::Dst => Some((bits(0, 8), dst as u16)),
            Slot::Src0 => source(bits(low, 9)),
            Slot::Src1 => source(bits(low + 9, 8)),
            _ => source(bits(0, 0)),
        })?;
        Some(instruction)
    };
    let (instruction, dual) = (half(bits(22, 4), first_dst, 0)?, half(bits(17, 5), second_dst, 32)?);
    Some(Decoded { instruction, dual: Some(dual), size: reader.size() })
}

/// An instruction word, and the literal that may follow it.
struct Reader<'a> {
    word: u64,
    dwords: usize,
    rest: &'a [u8],
    has_literal: bool,
    subtarget: Subtarget,
}

impl<'a> Reader<'a> {
    fn new(code: &'a [u8], dwords: usize, subtarget: Subtarget) -> Option<Self> {
        let (head, rest) = code.split_at_checked(4 * dwords)?;
        let mut word = [0; 8];
        word[..head.len()].copy_from_slice(head);
        Some(Self { word: u64::from_le_bytes(word), dwords, rest, has_literal: false, subtarget })
    }

    fn size(&self) -> usize {
        4 * (self.dwords + usize::from(self.has_literal))
    }

    /// Fills in the operands. `find` gives each slot's field and its contents, or nothing if it is off.
    fn operands(
        &mut self,
        inst: &mut Instruction,
        find: impl Fn(Slot, u64) -> Option<(Field, u16)>,
    ) -> Option<()> {
        let (blank, info) = (*inst, inst.opcode.info());
        for (index, operand) in blank.operands().enumerate() {
            let value = match find(operand.info.slot, self.word) {
                _ if operand.info.slot == Slot::Tied => inst.defs[0],
                Some((field, code)) => self.operand(operand, field, code, &mut inst.mods)?,
                None => Operand::Off,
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

    fn operand(
        &mut self,
        operand: Described,
        field: Field,
        mut code: u16,
        mods: &mut Modifiers,
    ) -> Option<Operand> {
        let Described { info, bit, .. } = operand;
        match info.slot {
            Slot::Literal => return self.literal(info.ty),
            Slot::Imm if info.ty == OperandType::SignedImm16 => {
                return Some(Operand::Imm(i32::from(code.cast_signed()).cast_unsigned().into()));
            }
            Slot::Imm => return Some(Operand::Imm(code.into())),
            _ if field.width == 0 => return Some(Reg::VCC_LO.into()),
            _ if field.width < 9 && info.banks.contains(Banks::VGPR) => code += Reg::vgpr(0).number(),
            _ => {}
        }
        if self.dwords == 1
            && info.ty.is_16_bit()
            && Reg::from_number(code).is_vgpr()
            && code & HIGH_HALF != 0
        {
            code -= HIGH_HALF;
            mods.opsel |= bit;
        }
        match (Reg::from_number(code), inline_value(code, info.ty)) {
            (_, Some(bits)) => info.banks.contains(Banks::INLINE).then_some(Operand::Imm(bits)),
            _ if code == LITERAL_CODE => self.literal(info.ty),
            (Reg::NULL, _) if info.banks.contains(Banks::OFF) => Some(Operand::Off),
            (reg, _) => Some(reg.into()),
        }
    }

    fn literal(&mut self, ty: OperandType) -> Option<Operand> {
        self.has_literal = true;
        Some(Operand::Imm(literal_value(u32::from_le_bytes(*self.rest.first_chunk()?), ty)))
    }
}
