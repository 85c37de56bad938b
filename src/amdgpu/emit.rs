//! From allocated machine code to the bytes of one function.
//!
//! [`Listing::start`] turns MIR into a row of instructions, with the frame. The passes after that edit the row:
//! they add waits, pair instructions, close hazards and add hints. [`Listing::encode`] ends it.

use std::fmt;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::annotate::{Annotator, Origins};
use super::calls::{CALLEE, RETURN_ADDRESS};
use super::frame::{Budget, Frame, Transfer, check_private_bytes};
use super::isa::{
    Counter, Flags, Format, Instruction, Modifiers, Opcode, Operand, OperandType, Reg, Subtarget, Wait,
    is_inline_constant,
};
use super::machine::{Assembly, Bank, Function, Info, Op, Widths};
use super::nesting::Nesting;
use super::object::{self, Address, Annotations, Code, Item, Label, Resources};
use super::{assembler, hazards, hints, pairing, quirks, waits};
use crate::ids::IdSet;
use crate::llvm::Lines;
use crate::mir::{Block, Context, Fault, Inst, Loc, Symbol, Value};

/// The code of a kernel or of a callee, and all that is still needed of its function.
pub(crate) struct Emitted {
    pub(super) symbol: Symbol,
    pub(super) info: Info,
    /// Until the program is assembled, its addresses name the entries of `addresses`, as if those were external symbols.
    pub(super) code: Code,
    pub(super) addresses: Vec<(Symbol, Loc)>,
    /// One for each call, and none for one that is indirect.
    pub(super) callees: Vec<Option<Symbol>>,
    pub(super) annotations: Option<Annotations>,
    /// Without those of its callees.
    pub(super) resources: Resources,
}

/// What code says of itself beside its bytes.
#[derive(Clone, Copy)]
pub(crate) struct Notes<'a> {
    pub(crate) lines: &'a Lines<'a>,
    pub(crate) has_comments: bool,
    pub(crate) has_line_table: bool,
}

/// A function on its way out.
pub(crate) struct Listing {
    pub(crate) f: Function,
    subtarget: Subtarget,
    items: Vec<Item>,
    origins: Origins,
    addresses: Vec<(Symbol, Loc)>,
    resources: Resources,
    encoded: Option<(Code, Option<Annotations>)>,
}

impl Listing {
    pub(crate) fn new(f: Function, common: Subtarget) -> Self {
        let (items, origins, addresses, resources) = Default::default();
        Self { subtarget: f.info.subtarget(common), f, items, origins, addresses, resources, encoded: None }
    }

    fn frame(&self, cx: &Context) -> Frame {
        Budget::new(cx.decl(self.f.symbol), self.subtarget).frame(&self.f.info)
    }

    pub(crate) fn start(&mut self, cx: &Context) -> Result<(), Fault> {
        let (f, subtarget, frame) = (&self.f, self.subtarget, self.frame(cx));
        let sets_up_scratch = !f.info.is_callee && (frame.private_bytes != 0 || f.info.uses_stack);
        let items = &mut self.items;
        items.reserve(2 * f.inst_count());
        if sets_up_scratch {
            items.extend(f.info.arrival(subtarget).scratch_setup().into_iter().map(Item::Instruction));
        }
        frame.prologue(|instruction| items.push(Item::Instruction(instruction)));
        append_body(f, &frame, &mut self.addresses, &mut self.origins, items)?;
        let input_sgprs =
            if f.info.is_callee { 0 } else { f.info.arrival(subtarget).sgpr_count(sets_up_scratch) };
        self.resources = Resources {
            lds_bytes: f.info.lds_bytes,
            scratch_bytes: check_private_bytes(frame.private_bytes, cx.symbols[f.symbol].loc)?,
            has_dynamic_stack: f.info.grows_stack,
            sgpr_spills: f.info.slots[Bank::Scalar as usize],
            vgpr_spills: f.info.slots[Bank::Vector as usize],
            ..count_registers(items, input_sgprs, subtarget)
        };
        Ok(())
    }

    pub(crate) fn insert_waits(&mut self) {
        waits::insert(&mut self.items, self.subtarget);
        if self.f.info.is_callee {
            // The caller may have left anything unfinished.
            let waits = Wait::for_all(Counter::ALL).instructions(self.subtarget.chip.generation);
            self.items.splice(..0, waits.into_iter().map(Item::Instruction));
        }
    }

    pub(crate) fn pair(&mut self) {
        pairing::run(&mut self.items, self.subtarget);
    }

    pub(crate) fn close_hazards(&mut self) {
        hazards::insert(&mut self.items, self.subtarget, self.f.info.is_callee);
    }

    pub(crate) fn insert_hints(&mut self) {
        hints::insert(&mut self.items, self.subtarget);
    }

    /// Refuses an instruction that has no encoding. Registers, and the constants of plain arithmetic, are legal by the way
    /// that they are chosen, so those are only looked at if there is `doubt`. Other immediates and modifiers may come from the input.
    pub(crate) fn check(&self, doubt: bool) -> Result<(), Fault> {
        for item in &self.items {
            if let Item::Instruction(instruction) = item
                && (doubt
                    || !is_plain_arithmetic(instruction) && !is_plain_access(instruction, self.subtarget))
            {
                instruction.check(self.subtarget).map_err(|error| Fault::internal(error, Loc::default()))?;
            }
        }
        Ok(())
    }

    pub(crate) fn encode(&mut self, cx: &Context, notes: Option<Notes>) -> Result<(), Fault> {
        let (f, subtarget, mut resources) = (&self.f, self.subtarget, self.resources);
        let (mut items, origins) = (std::mem::take(&mut self.items), std::mem::take(&mut self.origins));
        items.splice(..0, f.info.arrival(subtarget).loads_of_preloaded().into_iter().map(Item::Instruction));
        let code = Code::new(&items, self.frame(cx).temporaries(Bank::Scalar)[0], subtarget);
        let mut code = code.map_err(|error| Fault::internal(error, Loc::default()))?;
        // A register may only be passed on, and so appear in no instruction.
        resources.sgprs =
            resources.sgprs.max(code.sgprs_for_jumps()).max(f.info.registers[Bank::Scalar as usize]);
        resources.vgprs = resources.vgprs.max(f.info.registers[Bank::Vector as usize]);
        resources.agprs = resources.agprs.max(f.info.registers[Bank::Accumulator as usize]);
        let mut annotations = None;
        if let Some(Notes { lines, has_comments, has_line_table }) = notes {
            let annotator = Annotator::new(f, &items, origins, lines);
            annotations = has_comments.then(|| annotator.annotations(&code));
            if has_line_table {
                code.lines = annotator.line_table(&code);
            }
        }
        (self.resources, self.encoded) = (resources, Some((code, annotations)));
        Ok(())
    }

    /// Drops the instructions, whose memory the next function can have.
    pub(crate) fn finish(self) -> Emitted {
        let Self { f, addresses, resources, encoded, .. } = self;
        let (code, annotations) = encoded.expect("the last pass encodes");
        let callee = |inst| if let Op::Call(callee) = f.op(inst) { Some(callee) } else { None };
        let callees = f.find_notable(|inst| callee(inst).is_some()).into_iter().filter_map(callee).collect();
        let info = Info { nesting: Nesting::default(), ..f.info };
        Emitted { symbol: f.symbol, info, code, addresses, callees, annotations, resources }
    }
}

/// For `-print-after`.
impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let subtarget = self.subtarget;
        for item in &self.items {
            match item {
                Item::Label(Label(number)) => writeln!(out, "bb.{number}:")?,
                Item::Instruction(it) if it.leads_pair => write!(out, "  {} ::", it.assembly(subtarget))?,
                Item::Instruction(it) => writeln!(out, "  {}", it.assembly(subtarget))?,
                Item::Branch(opcode, Label(number)) => {
                    writeln!(out, "  {} bb.{number}", opcode.mnemonic(subtarget.chip))?
                }
                Item::Address(pair, address) => {
                    writeln!(out, "  {} = {address:?}", Operand::tuple(*pair, 2))?
                }
            }
        }
        self.encoded.iter().try_for_each(|(code, _)| writeln!(out, "  {} bytes", code.size()))
    }
}

fn is_plain_arithmetic(instruction: &Instruction) -> bool {
    let info = instruction.opcode.info();
    matches!(
        info.format,
        Format::Sop2
            | Format::Sopc
            | Format::Sopp
            | Format::Vop1
            | Format::Vop2
            | Format::Vopc
            | Format::Vop3
    ) && !info.is(Flags::CROSS_LANE)
        && Modifiers { neg: 0, abs: 0, ..instruction.mods } == Modifiers::default()
}

fn is_plain_access(instruction: &Instruction, subtarget: Subtarget) -> bool {
    matches!(instruction.opcode.info().format, Format::Smem | Format::Ds | Format::Global)
        && !instruction.srcs.iter().any(|src| matches!(src, Operand::Imm(_)))
        && instruction.opcode.exists_on(subtarget.chip)
        && instruction.has_legal_modifiers(subtarget)
}

fn label(block: Block) -> Label {
    Label(block.index() as u32)
}

fn append_body(
    f: &Function,
    frame: &Frame,
    addresses: &mut Vec<(Symbol, Loc)>,
    origins: &mut Origins,
    items: &mut Vec<Item>,
) -> Result<(), Fault> {
    let mut targets = IdSet::new();
    targets
        .extend(f.blocks().flat_map(|block| f.terminators(block)).flat_map(|inst| f.targets(inst)).copied());
    // The labels before it are those of blocks and of traps.
    let mut next_label = (f.block_count() + f.inst_count()) as u32;
    for block in f.blocks() {
        items.extend(targets.contains(block).then(|| Item::Label(label(block))));
        for inst in f.insts(block) {
            let unfinished = || Fault::internal("this instruction is not ready to be emitted", f.loc(inst));
            let start = items.len();
            if let Op::Assembly { index, .. } = f.op(inst) {
                let assembly = &f.info.assemblies[index as usize];
                let operands = spell_operands(f, inst, assembly).ok_or_else(unfinished)?;
                let assembled =
                    assembler::assemble(&assembly.text, &operands, frame.subtarget, &mut next_label);
                items.extend(assembled.map_err(|message| Fault::invalid(message, f.loc(inst)))?);
            } else {
                emit(f, inst, frame, addresses, items).ok_or_else(unfinished)?;
            }
            origins.record(inst, &mut items[start..]);
        }
    }
    Ok(())
}

/// By their numbers in the text.
fn spell_operands(f: &Function, inst: Inst, assembly: &Assembly) -> Option<FxHashMap<u16, String>> {
    let mut operands: FxHashMap<u16, String> = assembly.settled.iter().cloned().collect();
    for (demands, values) in [(&assembly.defs, f.defs(inst)), (&assembly.srcs, f.args(inst))] {
        for demand in demands {
            let registers = Operand::tuple(f.as_physical(values[demand.range().start])?, demand.width);
            operands.extend(demand.name.map(|name| (name, registers.to_string())));
        }
    }
    Some(operands)
}

fn emit(
    f: &Function,
    inst: Inst,
    frame: &Frame,
    addresses: &mut Vec<(Symbol, Loc)>,
    items: &mut Vec<Item>,
) -> Option<()> {
    let first_reg = |values: &[Value]| f.as_physical(*values.first()?);
    let mut push = |instruction| items.push(Item::Instruction(instruction));
    match f.op(inst) {
        Op::Native(native) | Op::Terminator(native) => {
            // It is large, and so is made in its place.
            let (at, mut before) = (items.len(), Vec::new());
            let blank = Item::Instruction(Instruction::new(native.opcode, &[], &[]).with(native.mods));
            let Item::Instruction(instruction) = items.push_mut(blank) else { return None };
            set_operands(instruction, f, inst, native.widths)?;
            shorten(instruction, frame.subtarget);
            quirks::work_around(instruction, frame, |first| before.push(Item::Instruction(first)));
            if !before.is_empty() {
                items.splice(at..at, before);
            }
            if native.opcode == Opcode::S_TRAP {
                quirks::after_trap(frame, Label((f.block_count() + inst.index()) as u32), items);
            }
        }
        Op::EndProgram => push(Instruction::new(Opcode::S_ENDPGM, &[], &[])),
        Op::Call(_) => {
            let [back, callee] = [RETURN_ADDRESS, CALLEE].map(|first| Operand::tuple(first, 2));
            push(Instruction::new(Opcode::S_SWAPPC_B64, &[back], &[callee]));
        }
        Op::Return => frame.epilogue(push),
        Op::Spill(slot) => {
            frame.transfer(Transfer::Spill, first_reg(f.args(inst))?, slot, f.args(inst).len(), push)
        }
        Op::Reload(slot) => {
            frame.transfer(Transfer::Reload, first_reg(f.defs(inst))?, slot, f.defs(inst).len(), push)
        }
        Op::Jump => items.push(Item::Branch(Opcode::S_BRANCH, label(f.targets(inst)[0]))),
        Op::Branch(opcode) => items.push(Item::Branch(opcode, label(f.targets(inst)[0]))),
        Op::Address { symbol, offset } => {
            let address =
                Address { symbol: object::Symbol::External(addresses.len()), offset: offset.into() };
            addresses.push((symbol, f.loc(inst)));
            items.push(Item::Address(first_reg(f.defs(inst))?, address));
        }
        Op::Input(_) | Op::Boundary | Op::Divider { .. } | Op::Group { .. } => {}
        Op::Phi | Op::If | Op::Else | Op::IfBreak | Op::Loop | Op::EndCf | Op::Assembly { .. } => {
            return None;
        }
    }
    Some(())
}

fn set_operands(instruction: &mut Instruction, f: &Function, inst: Inst, widths: Widths) -> Option<()> {
    let mut values = f.operands(inst);
    let mut next = |width: u8| {
        let operand = values.split_off(..width.into())?;
        match *operand {
            [] => Some(Operand::Off),
            [first, ..] if let Some(first) = f.as_physical(first) => Some(Operand::tuple(first, width)),
            _ => f.constant_operand(operand).map(Operand::Imm),
        }
    };
    instruction.defs = [next(widths.defs[0])?, next(widths.defs[1])?];
    // An implied VCC is no operand.
    for (src, &width) in
        instruction.srcs.iter_mut().zip(&widths.srcs[..instruction.opcode.info().srcs().len()])
    {
        *src = next(width)?;
    }
    Some(())
}

/// Makes it an equivalent instruction with a shorter encoding, if the registers allow one.
fn shorten(instruction: &mut Instruction, subtarget: Subtarget) {
    let accumulates = |it: &Instruction| it.defs[0] == it.srcs[2] && it.mods == Default::default();
    match instruction.opcode {
        Opcode::V_MOV_B32_DPP => {
            (instruction.opcode, instruction.srcs[1]) = (Opcode::V_MOV_B32, Operand::Off)
        }
        Opcode::V_FMA_F32 if accumulates(instruction) && Opcode::V_FMAC_F32.exists_on(subtarget.chip) => {
            instruction.opcode = Opcode::V_FMAC_F32
        }
        Opcode::V_FMA_F32 if let Some(short) = with_literal(instruction, subtarget) => *instruction = short,
        // One that writes half a register need not name what the other half holds.
        opcode
            if let Some(tied) = opcode.info().tied()
                && instruction.srcs[tied] == Operand::Off =>
        {
            instruction.srcs[tied] = instruction.defs[0]
        }
        _ => {}
    }
    instruction.shrink();
}

/// The short form of a `v_fma_f32` that has one literal.
fn with_literal(fma: &Instruction, subtarget: Subtarget) -> Option<Instruction> {
    (fma.mods == Default::default() && Opcode::V_FMAAK_F32.exists_on(subtarget.chip)).then_some(())?;
    let is_literal = |src| matches!(src, Operand::Imm(bits) if !is_inline_constant(bits, OperandType::F32));
    let [a, b, c, ..] = fma.srcs;
    [[a, b], [b, a]].into_iter().filter(|&[a, _]| !is_literal(a)).find_map(|[a, b]| {
        let opcode = match (is_literal(b), is_literal(c)) {
            (false, true) if b.is_vgpr() => Opcode::V_FMAAK_F32,
            (true, false) if c.is_vgpr() => Opcode::V_FMAMK_F32,
            _ => return None,
        };
        Some(Instruction::new(opcode, &fma.defs[..1], &[a, b, c]))
    })
}

/// The hardware writes the first `input_sgprs` and one VGPR, whether or not they are read.
fn count_registers(items: &[Item], input_sgprs: u16, subtarget: Subtarget) -> Resources {
    // For each of the three files, where the registers that are used end.
    let mut ends = [input_sgprs, Reg::vgpr(1).number(), Reg::agpr(0).number()];
    let mut uses_vcc = false;
    let mut note = |operand: Operand| {
        let Operand::Reg { first, count } = operand else { return };
        if first.is_vgpr() || first.number() < subtarget.chip.sgprs {
            let end = &mut ends[Bank::of(first) as usize];
            *end = (*end).max(first.number() + u16::from(count));
        } else {
            uses_vcc |= matches!(first, Reg::VCC_LO | Reg::VCC_HI);
        }
    };
    for item in items {
        match *item {
            Item::Instruction(ref inst) => {
                note(inst.counted_result(subtarget));
                note(inst.defs[1]);
                inst.srcs.iter().for_each(|&src| note(src));
            }
            Item::Address(pair, _) => note(Operand::tuple(pair, 2)),
            _ => {}
        }
    }
    let [sgprs, vgprs, agprs] = ends;
    let (vgprs, agprs) = (vgprs - Reg::vgpr(0).number(), agprs - Reg::agpr(0).number());
    Resources { sgprs, vgprs, agprs, uses_vcc, ..Resources::default() }
}
