//! The spelling of machine code in MIR text.
//!
//! A hardware opcode is followed by the widths of its operands where they are not those of the table,
//! and by its modifiers: `GLOBAL_LOAD_B32 srcs([1, 2, 0, 0]) mods("offset:8")`.

use super::{Assembly, Bank, Demand, Info, Machine, Native, Op, Widths};
use crate::amdgpu::isa::{self, Flags, MOST_SOURCES, Modifiers, Opcode, WaveSize};
use crate::amdgpu::object::Inputs;
use crate::mir::settings::Services;
use crate::mir::text::{Reader, Syntax, Text, Writer, record, words};
use crate::mir::{Const, Context, Fault, Function, Reg};

impl Syntax for Machine {
    const NAME: &str = "amdgpu";

    fn reg_name(reg: Reg) -> String {
        isa::Reg::from_number(reg.0).to_string()
    }

    fn reg_named(name: &str) -> Option<(Reg, Bank)> {
        name.parse().ok().map(|reg: isa::Reg| (reg.into(), Bank::of(reg)))
    }

    fn write_bits(_: Bank, bits: u64, w: &mut Writer) {
        match bits as i32 {
            small @ -4096..=4096 => w.put(small),
            _ => w.put(format_args!("{bits:#x}")),
        };
    }

    fn read_bits(_: Bank, r: &mut Reader) -> Result<u64, Fault> {
        Ok(if r.at("-") { r.read::<i32>()?.cast_unsigned() } else { r.read::<u32>()? }.into())
    }

    fn admits(_: &Context, _: &Function<Self>, bank: Bank, constant: &Const) -> bool {
        matches!((constant, bank), (Const::Undef, _) | (Const::Bits(_), Bank::Scalar))
    }
}

words!(Bank, "`s`, `v` or `a`": Scalar = "s", Vector = "v", Accumulator = "a");
words!(WaveSize, "a wave size": Wave32 = "wave32", Wave64 = "wave64");
record!(Info: wave; spreads_groups, is_callee, uses_stack, grows_stack, is_exposed, callees_keep_sgprs, leaves_agprs, inputs, preloaded, reads_hidden_arguments, unused_services, lds_bytes, frame_bytes, registers, slots, whole_wave_vgprs, assemblies; nesting, survey);
record!(Assembly: text; defs, srcs, settled);
record!(Demand: start, width; fixed, tie, is_early, name);

impl Text for isa::Reg {
    fn write(&self, w: &mut Writer) {
        w.put(self);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        r.word_as("a register", |word| word.parse().ok())
    }
}

impl Text for Inputs {
    fn write(&self, w: &mut Writer) {
        w.flags(self);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        Ok(r.flags())
    }
}

impl Text for Services {
    fn write(&self, w: &mut Writer) {
        w.flags(self);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        Ok(r.flags())
    }
}

impl Text for Modifiers {
    fn write(&self, w: &mut Writer) {
        w.write(&self.to_string());
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        let loc = r.loc();
        r.read::<String>()?.parse().map_err(|message| Fault::invalid(message, loc))
    }
}

const BARE: [(&str, Op); 10] = [
    ("PHI", Op::Phi),
    ("S_BRANCH", Op::Jump),
    ("S_ENDPGM", Op::EndProgram),
    ("RETURN", Op::Return),
    ("BOUNDARY", Op::Boundary),
    ("SI_IF", Op::If),
    ("SI_ELSE", Op::Else),
    ("SI_IF_BREAK", Op::IfBreak),
    ("SI_LOOP", Op::Loop),
    ("SI_END_CF", Op::EndCf),
];

const TERMINATOR: &str = "_term";

/// The widths that need no mention: those of wave32, and one dword where they vary.
fn usual_widths(opcode: Opcode) -> Widths {
    let widths = |operands: &[isa::OperandInfo]| -> Vec<u8> {
        operands.iter().map(|operand| operand.ty.dwords(WaveSize::Wave32).unwrap_or(1)).collect()
    };
    Widths::new(&widths(opcode.info().defs()), &widths(opcode.info().srcs()))
}

/// Only a scaled product has more than four.
fn listed_sources(widths: Widths) -> Vec<u8> {
    widths.srcs[..4 + usize::from(widths.srcs[4] != 0)].to_vec()
}

impl Text for Op {
    fn write(&self, w: &mut Writer) {
        let name = |opcode: Opcode| opcode.info().name.to_ascii_uppercase();
        match *self {
            Self::Native(native) | Self::Terminator(native) => {
                let (Native { opcode, mods, widths }, usual) = (native, usual_widths(native.opcode));
                w.put(name(opcode))
                    .put(if matches!(self, Self::Terminator(_)) { TERMINATOR } else { "" })
                    .property("defs", &Some(widths.defs).filter(|&defs| defs != usual.defs))
                    .property("srcs", &(widths.srcs != usual.srcs).then(|| listed_sources(widths)))
                    .property("mods", &mods)
            }
            Self::Branch(opcode) => w.put(name(opcode)),
            Self::Input(reg) => w.put(format_args!("INPUT({reg})")),
            Self::Address { symbol, offset } => w.put("ADDRESS(").write(&(symbol, offset)).put(")"),
            Self::Assembly { index, has_effect } => w.put("ASSEMBLY(").write(&(index, has_effect)).put(")"),
            Self::Call(callee) => w.put("CALL(").write(&callee).put(")"),
            Self::Divider { passes } => w.put(format_args!("DIVIDER({passes})")),
            Self::Group { kinds, size } => w.put("GROUP(").write(&(kinds, size)).put(")"),
            Self::Spill(slot) => w.put(format_args!("SPILL({slot})")),
            Self::Reload(slot) => w.put(format_args!("RELOAD({slot})")),
            bare => w.put(BARE.iter().find(|row| row.1 == bare).expect("the table has the other opcodes").0),
        };
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        if let Some(&(_, op)) = BARE.iter().find(|row| r.eat_word(row.0)) {
            Ok(op)
        } else if r.eat_word("INPUT") {
            r.parenthesized().map(Self::Input)
        } else if r.eat_word("ASSEMBLY") {
            r.parenthesized().map(|(index, has_effect)| Self::Assembly { index, has_effect })
        } else if r.eat_word("ADDRESS") {
            r.parenthesized().map(|(symbol, offset)| Self::Address { symbol, offset })
        } else if r.eat_word("CALL") {
            r.parenthesized().map(Self::Call)
        } else if r.eat_word("DIVIDER") {
            r.parenthesized().map(|passes| Self::Divider { passes })
        } else if r.eat_word("GROUP") {
            r.parenthesized().map(|(kinds, size)| Self::Group { kinds, size })
        } else if r.eat_word("SPILL") {
            r.parenthesized().map(Self::Spill)
        } else if r.eat_word("RELOAD") {
            r.parenthesized().map(Self::Reload)
        } else {
            read_native(r)
        }
    }
}

fn read_native(r: &mut Reader) -> Result<Op, Fault> {
    let is_terminator = r.peek_word().ends_with(TERMINATOR);
    let opcode = r.word_as("an opcode", |word| {
        Opcode::from_name(&word.trim_end_matches(TERMINATOR).to_ascii_lowercase())
    })?;
    if opcode.info().is(Flags::BRANCH) {
        return Ok(Op::Branch(opcode));
    }
    let usual = usual_widths(opcode);
    let defs = r.property::<Option<[u8; 2]>>("defs")?.unwrap_or(usual.defs);
    let loc = r.loc();
    let srcs = r.property::<Option<Vec<u8>>>("srcs")?.unwrap_or(usual.srcs.to_vec());
    if srcs.len() > MOST_SOURCES {
        return Err(Fault::invalid("no instruction has so many sources", loc));
    }
    let native = Native { opcode, widths: Widths::new(&defs, &srcs), mods: r.property("mods")? };
    Ok(if is_terminator { Op::Terminator(native) } else { Op::Native(native) })
}
