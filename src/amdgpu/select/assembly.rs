//! Inline assembly: its constraints become demands on the allocator. Its text is read once registers are chosen.

use rustc_hash::FxHashSet;

use super::Selector;
use crate::amdgpu::isa::Opcode::S_CSELECT_B32;
use crate::amdgpu::isa::{Features, Operand, Reg, Scanner};
use crate::amdgpu::machine::{Assembly, Bank, Demand, Op, WIDEST, Word, Words};
use crate::mir::{Fault, Flags, FnAttrs, Inst, Intrinsic, Type, Value};

/// Where a constraint wants its operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    Bank(Bank),
    Register(Reg),
    /// In the registers of the result with this number.
    Tied(u16),
    Constant,
}

/// Whether a list of constraints gives any AGPR a part.
pub(crate) fn names_agprs(constraints: &str) -> bool {
    constraints.split(',').any(|it| it.trim_start_matches(['=', '&', '~', '{']).starts_with('a'))
}

/// The registers in braces, if they are any.
fn named(code: &str) -> Option<(Reg, u8)> {
    let name = code.strip_prefix('{')?.strip_suffix('}')?;
    let mut scanner = Scanner::new(if name == "scc" { "src_scc" } else { name });
    scanner.registers().ok().filter(|_| scanner.rest().is_empty())
}

fn is_allocatable(reg: Reg) -> bool {
    reg.is_vgpr() || reg <= Reg::VCC_HI
}

impl Wish {
    /// Of the alternatives in `code`, the best for an operand that `is_constant` or not.
    fn of(code: &str, is_constant: bool) -> Option<Self> {
        const CONSTANTS: [char; 9] = ['i', 'n', 'X', 'I', 'J', 'A', 'B', 'C', 'D'];
        let code = code.replace("^VA", "v");
        match code.parse() {
            Ok(result) => Some(Self::Tied(result)),
            _ if code.starts_with('{') => named(&code).map(|(first, _)| Self::Register(first)),
            _ if code.contains('*') => None,
            _ if is_constant && code.contains(CONSTANTS) => Some(Self::Constant),
            _ if code.contains(['v', 'X']) => Some(Self::Bank(Bank::Vector)),
            _ if code.contains(['s', 'r']) => Some(Self::Bank(Bank::Scalar)),
            _ => code.contains('a').then_some(Self::Bank(Bank::Accumulator)),
        }
    }
}

/// A piece of assembly, with the values of its operands so far.
#[derive(Default)]
struct Draft {
    assembly: Assembly,
    defs: Vec<Value>,
    args: Vec<Value>,
    /// The named registers that it writes, and those that it reads.
    claimed: [FxHashSet<Reg>; 2],
}

/// Where a result is once the assembly has run.
enum Output {
    Operand(Demand),
    Special(Reg, usize),
}

impl Selector<'_> {
    pub(super) fn assembly(&mut self, inst: Inst, row: Intrinsic) -> Result<Words, Fault> {
        let (f, loc) = (self.f, self.f.loc(inst));
        let (&number, args) = f.args(inst).split_first().expect("it has its number");
        let source = f.as_bits(number).and_then(|number| self.cx.assemblies.get(number as usize));
        let source = source.ok_or_else(|| Fault::invalid("this inline assembly has no text", loc))?;
        let codes = source.constraints.split(',').filter(|code| !code.is_empty());
        let (clobbers, codes): (Vec<&str>, Vec<&str>) = codes.partition(|code| code.starts_with('~'));
        let (outputs, inputs) = codes.split_at(codes.iter().take_while(|code| code.starts_with('=')).count());
        if (outputs.len(), inputs.len()) != (f.defs(inst).len(), args.len())
            || codes.len() + clobbers.len() > MOST_OPERANDS
        {
            return Err(Fault::unsupported(
                format_args!("here, the constraints `{}`", source.constraints.escape_debug()),
                loc,
            ));
        }
        self.e.f.info.leaves_agprs |= names_agprs(&source.constraints);

        let mut draft = Draft::default();
        draft.assembly.text.clone_from(&source.text);
        let refuse = |code: &str, value: Value| {
            let (code, ty) = (code.escape_debug(), self.cx.types.display(f.ty(value)));
            Fault::unsupported(format_args!("here, the constraint `{code}` on `{ty}`"), loc)
        };
        let mut results = Vec::new();
        for ((code, &def), name) in outputs.iter().zip(f.defs(inst)).zip(0..) {
            results
                .push(self.add_output(&mut draft, code, name, f.ty(def)).ok_or_else(|| refuse(code, def))?);
        }
        for ((code, &arg), name) in inputs.iter().zip(args).zip(outputs.len() as u16..) {
            self.add_source(&mut draft, code, name, arg).ok_or_else(|| refuse(code, arg))?;
        }
        // Other clobbers are of memory, of flags, or of registers that hold no value between instructions.
        for (first, count) in clobbers.iter().filter_map(|code| named(&code[1..])) {
            for reg in Operand::tuple(first, count).regs().filter(|&reg| is_allocatable(reg)) {
                self.add_result(
                    &mut draft,
                    Bank::of(reg),
                    Demand { width: 1, fixed: Some(reg), is_early: true, ..Demand::default() },
                );
            }
        }
        let defs = self.finish(draft, !row.row().behaviour.attrs.contains(FnAttrs::NO_WRITE));
        Ok(results.into_iter().flat_map(|output| self.read_output(output, &defs)).collect())
    }

    /// Ends the wave, wherever in a block that is.
    pub(super) fn end_program(&mut self) -> Words {
        let assembly = Assembly { text: "s_endpgm".to_owned(), ..Assembly::default() };
        self.finish(Draft { assembly, ..Draft::default() }, true);
        Words::new()
    }

    fn finish(&mut self, Draft { assembly, defs, args, .. }: Draft, has_effect: bool) -> Vec<Value> {
        let index = self.e.f.info.assemblies.len() as u32;
        // One that names a special register stays between the moves to and from that.
        let has_effect =
            has_effect || assembly.settled.iter().any(|(_, text)| text.starts_with(char::is_alphabetic));
        self.e.f.info.assemblies.push(assembly);
        self.e.builder().inst(Op::Assembly { index, has_effect }, &defs, &args);
        defs
    }

    /// The bank and the demand for an operand of type `ty`, if registers can be had as `wish` says.
    fn in_registers(&self, wish: Wish, ty: Type) -> Option<(Bank, Demand)> {
        let (width, subtarget) =
            (Some(self.size(ty)).filter(|&size| size <= WIDEST)? as u8, self.e.subtarget);
        let (bank, fixed) = match wish {
            Wish::Bank(bank) => (bank, None),
            Wish::Register(first) => (Bank::of(first), Some(first)),
            Wish::Tied(_) | Wish::Constant => return None,
        };
        let is_aligned = |first: Reg| {
            !first.is_vgpr() || width == 1 || first.number().is_multiple_of(subtarget.vgpr_alignment())
        };
        let is_possible = fixed.is_none_or(|first| first.starts_tuple(width) && is_aligned(first))
            && (bank != Bank::Accumulator || subtarget.has(Features::MATRIX_CORES))
            && (bank == Bank::Scalar || ty != Type::I1)
            && (ty == Type::I1 || ty.lane() != Type::I1);
        is_possible.then_some((bank, Demand { width, fixed, ..Demand::default() }))
    }

    fn add_output(&mut self, draft: &mut Draft, code: &str, name: u16, ty: Type) -> Option<Output> {
        let (bank, demand) = self.in_registers(Wish::of(code.trim_start_matches(['=', '&']), false)?, ty)?;
        match demand.fixed {
            Some(first) if !is_allocatable(first) => {
                draft.assembly.settled.push((name, Operand::tuple(first, demand.width).to_string()));
                let is_readable = matches!(first, Reg::M0 | Reg::EXEC_LO | Reg::EXEC_HI)
                    || first == Reg::SCC && ty != Type::I1;
                is_readable.then_some(Output::Special(first, self.size(ty)))
            }
            _ => self
                .add_result(draft, bank, Demand { is_early: code.contains('&'), name: Some(name), ..demand })
                .map(Output::Operand),
        }
    }

    /// None if it names a register that another result has.
    fn add_result(&mut self, draft: &mut Draft, bank: Bank, demand: Demand) -> Option<Demand> {
        claim(&mut draft.claimed[0], demand)?;
        let demand = Demand { start: draft.defs.len() as u16, ..demand };
        draft.defs.extend((0..demand.width).map(|_| self.e.f.new_value(bank)));
        draft.assembly.defs.push(demand);
        Some(demand)
    }

    fn add_source(&mut self, draft: &mut Draft, code: &str, name: u16, value: Value) -> Option<()> {
        let (ty, mut words) = (self.f.ty(value), self.words(value));
        let constant =
            self.f.as_bits(value).or_else(|| words[0].constant().filter(|_| words.len() == 1).map(u64::from));
        let (bank, demand) = match Wish::of(code, constant.is_some())? {
            Wish::Constant => {
                draft.assembly.settled.push((name, spelled(constant?, self.bits(ty))));
                return Some(());
            }
            Wish::Register(Reg::M0) if words.len() == 1 => {
                self.write_register(Reg::M0, words[0]);
                draft.assembly.settled.push((name, Reg::M0.to_string()));
                return Some(());
            }
            Wish::Tied(result) => {
                let tie = draft.assembly.defs.iter().position(|def| def.name == Some(result))? as u16;
                let def = draft.assembly.defs[usize::from(tie)];
                let is_taken = draft.assembly.srcs.iter().any(|src| src.tie == Some(tie));
                (!is_taken && words.len() <= def.width.into())
                    .then(|| words.resize(def.width.into(), Word::Undef))?;
                (
                    self.e.f.ty(draft.defs[def.range().start]),
                    Demand { tie: Some(tie), is_early: false, ..def },
                )
            }
            wish => self.in_registers(wish, ty).filter(|it| it.1.fixed.is_none_or(is_allocatable))?,
        };
        claim(&mut draft.claimed[1], demand)?;
        draft.assembly.srcs.push(Demand { start: draft.args.len() as u16, name: Some(name), ..demand });
        for word in words {
            // Not every chip can write an AGPR from anywhere but a VGPR.
            let word = if bank == Bank::Accumulator {
                Word::Value(self.e.in_bank(word, Bank::Vector))
            } else {
                word
            };
            draft.args.push(self.e.in_bank(word, bank));
        }
        Some(())
    }

    fn read_output(&mut self, output: Output, defs: &[Value]) -> Words {
        match output {
            Output::Operand(demand) => {
                let usual = |&def: &Value| {
                    Word::Value(self.e.in_bank(Word::Value(def), Bank::MAIN[self.e.f.ty(def).main()]))
                };
                defs[demand.range()].iter().map(usual).collect()
            }
            Output::Special(Reg::SCC, size) => {
                let mut words = self.e.op(S_CSELECT_B32, &[1.into(), 0.into()]);
                words.resize(size, Word::ZERO);
                words
            }
            Output::Special(first, size) => {
                let read = |offset| {
                    let (register, copy) =
                        (self.e.f.physical(first.offset(offset)), Op::copy(Bank::Scalar, Bank::Scalar));
                    Word::Value(self.e.builder().with(Flags::VOLATILE).value(copy, Bank::Scalar, &[register]))
                };
                (0..size as u16).map(read).collect()
            }
        }
    }
}

/// Few enough that all their dwords have 16-bit positions.
const MOST_OPERANDS: usize = 1024;

/// None if the operand names a register that is taken.
fn claim(taken: &mut FxHashSet<Reg>, demand: Demand) -> Option<()> {
    let regs = demand.fixed.into_iter().flat_map(|first| Operand::tuple(first, demand.width).regs());
    regs.clone().all(|reg| !taken.contains(&reg)).then(|| taken.extend(regs))
}

/// A small number has its sign, so that it is an inline constant at any width.
fn spelled(bits: u64, width: u32) -> String {
    let unused = 64 - width.clamp(2, 64);
    match (bits << unused).cast_signed() >> unused {
        small @ -16..=64 => small.to_string(),
        _ => format!("{bits:#x}"),
    }
}
