//! From allocated machine code to a finished kernel: instructions, waits, hazards, bytes and metadata.

use cranelift_entity::{EntityRef, EntitySet};

use super::annotate::{self, Origins};
use super::frame::{Budget, Frame, Transfer, check_private_bytes};
use super::isa::{Instruction, Opcode, Operand, Reg, Subtarget};
use super::machine::{Bank, Function, Native, Op};
use super::object::{Address, Arguments, Code, FloatMode, Item, Kernel, Label, Resources};
use super::program::Globals;
use super::{hazards, kernel, quirks, waits};
use crate::llvm::Lines;
use crate::mir::{Block, Context, Fault, Inst, Value};

/// With `lines`, the kernel gets its annotations.
pub(super) fn kernel(
    cx: &Context,
    f: &Function,
    subtarget: Subtarget,
    globals: &Globals,
    lines: Option<&Lines>,
) -> Result<Kernel, Fault> {
    let (symbol, decl) = (&cx.symbols[f.symbol], cx.decl(f.symbol));
    let frame = Budget::new(decl, subtarget).frame(&f.info);
    let mut origins = Origins::default();
    let mut items = items(f, &frame, globals, &mut origins)?;
    let has_scratch = frame.private_bytes != 0;
    let resources = Resources {
        lds_bytes: f.info.lds_bytes,
        scratch_bytes: check_private_bytes(frame.private_bytes, symbol.loc)?,
        sgpr_spills: f.info.slots[Bank::Scalar as usize],
        vgpr_spills: f.info.slots[Bank::Vector as usize],
        ..count_registers(&items, f.info.inputs.sgpr_count(has_scratch, subtarget))
    };
    if has_scratch {
        items.splice(..0, f.info.inputs.scratch_setup(subtarget).into_iter().map(Item::Instruction));
    }
    waits::insert(&mut items, subtarget);
    hazards::insert(&mut items, subtarget);
    let code = Code::new(items.iter().copied(), frame.temporaries(Bank::Scalar)[0], subtarget);
    let code = code.map_err(|error| Fault::internal(error, symbol.loc))?;
    Ok(Kernel {
        name: symbol.name.clone(),
        annotations: lines.map(|lines| annotate::run(f, &items, origins, &code, subtarget, lines)),
        code,
        inputs: f.info.inputs,
        resources,
        mode: FloatMode::of(decl),
        arguments: Arguments {
            has_hidden: f.info.reads_hidden_arguments,
            ..kernel::arguments(cx, f.symbol)?
        },
        max_flat_workgroup_size: kernel::largest_work_group(decl),
        required_workgroup_size: decl.reqd_work_group_size,
        uniform_workgroup_size: decl.string_attr("uniform-work-group-size") == Some("true"),
    })
}

fn label(block: Block) -> Label {
    Label(block.index() as u32)
}

fn items(f: &Function, frame: &Frame, globals: &Globals, origins: &mut Origins) -> Result<Vec<Item>, Fault> {
    let mut targets = EntitySet::new();
    targets
        .extend(f.blocks().flat_map(|block| f.terminators(block)).flat_map(|inst| f.targets(inst)).copied());
    let mut items = Vec::with_capacity(f.inst_count());
    for block in f.blocks() {
        items.extend(targets.contains(block).then(|| Item::Label(label(block))));
        for inst in f.insts(block) {
            let unfinished = || Fault::internal("this instruction is not ready to be emitted", f.loc(inst));
            let start = items.len();
            emit(f, inst, frame, globals, &mut items).ok_or_else(unfinished)?;
            origins.record(inst, &mut items[start..]);
        }
    }
    Ok(items)
}

fn emit(f: &Function, inst: Inst, frame: &Frame, globals: &Globals, items: &mut Vec<Item>) -> Option<()> {
    let first_reg = |values: &[Value]| f.as_physical(*values.first()?);
    let mut push = |instruction| items.push(Item::Instruction(instruction));
    match f.op(inst) {
        Op::Native(native) | Op::Terminator(native) => {
            quirks::emit(shortest(instruction(f, inst, native)?, frame.subtarget), frame, push)
        }
        Op::EndProgram => push(Instruction::new(Opcode::S_ENDPGM, &[], &[])),
        Op::Spill(slot) => frame.transfer(Transfer::Spill, first_reg(f.args(inst))?, slot, push),
        Op::Reload(slot) => frame.transfer(Transfer::Reload, first_reg(f.defs(inst))?, slot, push),
        Op::Jump => items.push(Item::Branch(Opcode::S_BRANCH, label(f.targets(inst)[0]))),
        Op::Branch(opcode) => items.push(Item::Branch(opcode, label(f.targets(inst)[0]))),
        Op::Address { symbol, offset } => {
            let address = Address { symbol: globals.symbol(symbol)?, offset: offset.into() };
            items.push(Item::Address(first_reg(f.defs(inst))?, address));
        }
        Op::Input(_) | Op::Boundary => {}
        Op::Phi | Op::If | Op::Else | Op::IfBreak | Op::Loop | Op::EndCf => return None,
    }
    Some(())
}

fn instruction(f: &Function, inst: Inst, Native { opcode, mods, widths }: Native) -> Option<Instruction> {
    let operand = |values: &[Value]| match *values {
        [] => Some(Operand::Off),
        [first, ..] if let Some(first) = f.as_physical(first) => {
            Some(Operand::tuple(first, values.len() as u8))
        }
        _ => values
            .iter()
            .rev()
            .try_fold(0, |bits, &value| Some(bits << 32 | f.as_bits(value)?))
            .map(Operand::Imm),
    };
    let mut instruction = Instruction::new(opcode, &[], &[]).with(mods);
    for (def, range) in instruction.defs.iter_mut().zip(widths.def_ranges()) {
        *def = operand(&f.defs(inst)[range])?;
    }
    // An implied VCC is no operand.
    for (src, range) in instruction.srcs.iter_mut().zip(widths.src_ranges()).take(opcode.info().srcs().len())
    {
        *src = operand(&f.args(inst)[range])?;
    }
    Some(instruction)
}

/// An equivalent instruction with a shorter encoding, if the registers allow one.
fn shortest(mut instruction: Instruction, subtarget: Subtarget) -> Instruction {
    let accumulates = instruction.defs[0] == instruction.srcs[2] && instruction.mods == Default::default();
    match instruction.opcode {
        Opcode::V_FMA_F32 if accumulates && Opcode::V_FMAC_F32.exists_on(subtarget.chip) => {
            instruction.opcode = Opcode::V_FMAC_F32
        }
        _ => {}
    }
    instruction.shrunk()
}

/// The hardware writes the first `input_sgprs` and one VGPR, whether or not they are read.
fn count_registers(items: &[Item], input_sgprs: u16) -> Resources {
    let mut resources = Resources { sgprs: input_sgprs, vgprs: 1, ..Resources::default() };
    let mut note = |operand: Operand| {
        let Operand::Reg { first, count } = operand else { return };
        if let Some(index) = first.vgpr_index() {
            resources.vgprs = resources.vgprs.max(index + u16::from(count));
        } else if let Some(index) = first.sgpr_index() {
            resources.sgprs = resources.sgprs.max(index + u16::from(count));
        }
        resources.uses_vcc |= matches!(first, Reg::VCC_LO | Reg::VCC_HI);
    };
    for item in items {
        match *item {
            Item::Instruction(Instruction { defs, srcs, .. }) => {
                defs.into_iter().chain(srcs).for_each(&mut note)
            }
            Item::Address(pair, _) => note(Operand::tuple(pair, 2)),
            _ => {}
        }
    }
    resources
}
