//! Assembly to instructions: the printer's inverse, with the other spellings that `llvm-mc` takes.
//!
//! A suffix that asks for an encoding is passed over, since the encoder takes the shortest.

mod modifiers;
mod operand;
mod scanner;
mod symbols;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::modifiers::Words;
use self::operand::{Value, Written};
use self::scanner::Result;
pub(crate) use self::scanner::{Scanner, SyntaxError};
use super::{
    Chip, Flags, Format, Generation, Info, Instruction, ModifierFlags, Modifiers, Opcode, OperandType, Reg,
    Slot, Subtarget, left_out,
};

impl Opcode {
    /// The opcode of `chip` that it or, failing that, another chip calls `mnemonic`.
    pub(crate) fn spelled(mnemonic: &str, chip: &Chip) -> Option<Self> {
        static BY_CHIP: [OnceLock<FxHashMap<&str, Opcode>>; 256] = [const { OnceLock::new() }; _];
        let is_known = |it: &Self| it.exists_on(chip) && !it.info().is_lds_variant();
        // Most are called as in the table, which spares spelling all the others.
        if let Some(same) =
            Self::from_name(mnemonic).filter(|it| is_known(it) && it.mnemonic(chip) == mnemonic)
        {
            return Some(same);
        }
        let opcodes = Self::ALL.iter().copied().filter(is_known);
        let names = BY_CHIP[usize::from(chip.elf_mach)]
            .get_or_init(|| opcodes.clone().map(|it| (it.mnemonic(chip), it)).collect());
        let of_other = |other: &&Chip| opcodes.clone().rfind(|it| it.mnemonic(other) == mnemonic);
        names.get(mnemonic).copied().or_else(|| Chip::ALL.iter().rev().find_map(of_other))
    }

    fn to_lds(self, chip: &Chip) -> Option<Self> {
        let is_variant = |it: &&Self| it.info().is_lds_variant() && it.mnemonic(chip) == self.mnemonic(chip);
        Self::ALL.iter().find(is_variant).copied()
    }
}

impl Instruction {
    /// Reads all that is left of a statement, which must be one legal instruction.
    pub(crate) fn parse(s: &mut Scanner, subtarget: Subtarget) -> Result<Self> {
        let (start, chip) = (*s, subtarget.chip);
        let word = s.word().to_ascii_lowercase();
        let suffixes = ["_dpp", "_sdwa", "_e32", "_e64"];
        let name = suffixes.iter().fold(&word[..], |name, suffix| name.strip_suffix(suffix).unwrap_or(name));
        let mut opcode = Opcode::spelled(name, chip).ok_or_else(|| start.error(why_unknown(name, chip)))?;
        let written = operands(s, opcode.info(), chip.generation)?;
        let mut words = Words::read(s, opcode.info(), chip)?;
        words.has_sdwa |= word.ends_with("_sdwa") || written.iter().any(|it| it.extends_sign);
        if words.to_lds {
            opcode = opcode.to_lds(chip).ok_or_else(|| start.error("it cannot load to LDS"))?;
        }
        let inst = assign(opcode, written, words, subtarget, &start)?.reordered(chip.generation);
        inst.find_problem(subtarget).map(|()| inst).map_err(|problem| start.error(problem.to_string()))
    }
}

fn why_unknown(name: &str, chip: &Chip) -> String {
    if name.is_empty() {
        "expected an instruction".to_owned()
    } else if Chip::ALL.iter().any(|other| Opcode::spelled(name, other).is_some()) {
        format!("{} has no `{name}`", chip.name)
    } else if left_out::rows().any(|row| row.0 == name) {
        format!("lanec does not support `{name}`")
    } else {
        format!("`{name}` is no instruction that lanec knows")
    }
}

fn operands(s: &mut Scanner, info: &Info, generation: Generation) -> Result<SmallVec<[Written; 6]>> {
    let mut written = SmallVec::new();
    // A comma may also stand before a modifier.
    let starts_modifier = |mut s: Scanner| {
        let is_register = { s }.registers().is_ok();
        let word = s.word();
        !is_register
            && word != "off"
            && word.starts_with(|it: char| it.is_ascii_alphabetic())
            && !s.eat("(")
            && !s.eat("[")
    };
    let has_operands = info.defs().len() + info.srcs().len() > 0;
    while has_operands && !s.rest().is_empty() && (written.is_empty() || !starts_modifier(*s)) {
        let at = s.position();
        written.push(match s.symbolic(generation)? {
            Some(bits) => Written { at, value: Value::Integer(bits.into()), ..Written::default() },
            None => s.operand()?,
        });
        if !s.eat(",") {
            break;
        }
    }
    Ok(written)
}

/// Gives each written operand its place, and fills in those that assembly leaves out.
fn assign(
    opcode: Opcode,
    mut written: SmallVec<[Written; 6]>,
    mut words: Words,
    subtarget: Subtarget,
    start: &Scanner,
) -> Result<Instruction> {
    let (info, mut mods) = (opcode.info(), words.mods);
    let returns = mods.has(ModifierFlags::GLC);
    let is_vector_atomic = info.is(Flags::ATOMIC) && info.format != Format::Ds;
    if is_vector_atomic {
        mods.flags -= ModifierFlags::GLC;
    }
    if info.format == Format::Smem {
        take_scalar_offset(&mut written, info, &mut mods)?;
    }
    let mut inst = Instruction::new(opcode, &[], &[]).with(mods);
    let is_unwritten = |slot| match slot {
        Slot::Tied => true,
        Slot::Dst if info.is_cmpx() => subtarget.chip.generation > Generation::Gfx9,
        Slot::Dst => is_vector_atomic && (!returns || info.format == Format::Mubuf),
        _ => false,
    };
    let places: SmallVec<[_; 7]> =
        inst.operands().enumerate().filter(|it| !is_unwritten(it.1.info.slot)).collect();
    let masks = places.iter().filter(|it| it.1.info.ty == OperandType::LaneMask).count();
    let implies_vcc = masks > 0 && written.len() + masks == places.len();
    if written.len() != places.len() && !implies_vcc {
        return Err(start.error(format!("it takes {} operands", places.len())));
    }
    let mut written = written.into_iter();
    let vcc =
        Written { value: Value::Registers(Reg::VCC_LO, subtarget.wave.mask_dwords()), ..Written::default() };
    for (index, place) in places {
        let (ty, bit) = (place.info.ty, place.bit);
        let it =
            if implies_vcc && ty == OperandType::LaneMask { vcc } else { written.next().unwrap_or_default() };
        let error = |message: &str| SyntaxError { at: it.at, message: message.to_owned() };
        let value = it.value.typed(ty, ty.dwords(subtarget.wave).unwrap_or(1));
        let value = value.ok_or_else(|| error("this constant does not fit"))?;
        match index.checked_sub(info.defs().len()) {
            Some(src) => inst.srcs[src] = value,
            None => inst.defs[index] = value,
        }
        let has_signs = (it.neg || it.abs)
            .then(|| index.checked_sub(info.defs().len()).is_some_and(|src| info.takes_neg(src)));
        if has_signs.is_some_and(|takes| !takes || info.default_opsel_hi() != 0)
            || it.extends_sign && !matches!(bit, 1 | 2)
            || it.half.is_some() && !(ty.is_16_bit() && value.is_vgpr())
        {
            return Err(error("this operand cannot be modified so"));
        }
        inst.mods.neg |= bit * u8::from(it.neg);
        inst.mods.abs |= bit * u8::from(it.abs);
        inst.mods.opsel |= bit * u8::from(it.half == Some(true));
        if it.extends_sign {
            words.sdwa.sources[usize::from(bit - 1)].is_signed = true;
        }
        if let Some(others) = it.scattered {
            inst.mods.flags |= ModifierFlags::SCATTERED;
            inst.mods.offset = others.cast_signed();
        }
    }
    if info.format == Format::Mubuf && is_vector_atomic && returns {
        inst.defs[0] = inst.srcs[0];
    }
    let tied = (0..info.srcs().len()).filter(|&src| info.srcs()[src].slot == Slot::Tied);
    tied.zip(inst.defs).for_each(|(src, def)| inst.srcs[src] = def);
    Ok(inst.with(words.extended(inst.mods)))
}

/// A scalar access writes its constant offset as an operand. It may leave out the register.
fn take_scalar_offset(written: &mut SmallVec<[Written; 6]>, info: &Info, mods: &mut Modifiers) -> Result<()> {
    let index = if info.is_prefetch() { 1 } else { 2 };
    if written.len() == 2 && info.is(Flags::LOAD) {
        written.push(Written::default());
    }
    if let Some(&Written { at, value: Value::Integer(offset), .. }) = written.get(index) {
        mods.offset =
            offset.try_into().or(Err(SyntaxError { at, message: "this offset is too large".into() }))?;
        if info.is_prefetch() {
            written.remove(index);
        } else {
            written[index].value = Value::Off;
        }
    }
    Ok(())
}
