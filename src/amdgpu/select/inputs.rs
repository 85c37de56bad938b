//! What a function is given: its parameters, the registers that it starts with, and its LDS.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Selector;
use super::integer::Alu;
use super::intrinsic::reads_item_y_or_z;
use super::wide::{Pair, constant_pair, pair};
use crate::amdgpu::calls::{LDS_ROW, Place, Spot, barriers_in, forwarded_register};
use crate::amdgpu::isa::Opcode::S_LOAD_B32;
use crate::amdgpu::isa::{Features, Modifiers, Reg};
use crate::amdgpu::kernel::{self, CONSTANT, FLAT, GLOBAL, LOCAL};
use crate::amdgpu::machine::{Bank, Builder, Info, Native, Op, Word, Words};
use crate::amdgpu::object::{Arguments, Inputs, MOST_USER_SGPRS};
use crate::mir::generic::IntCond;
use crate::mir::{
    Const, Context, Fault, Function, Initializer, Inst, Linkage, Param, ParamAttrs, Symbol, Type, Value,
};

const MOST_NAMED_BARRIERS: u32 = 16;

const ITEM_IDS: [Inputs; 3] = [Inputs::empty(), Inputs::ITEM_ID_Y, Inputs::ITEM_ID_Z];
pub(super) const GROUP_IDS: [Inputs; 3] = [Inputs::GROUP_ID_X, Inputs::GROUP_ID_Y, Inputs::GROUP_ID_Z];
/// On the chips that pass those in trap temporaries.
pub(crate) const GROUP_ID_X: Reg = Reg::ttmp(9);
const GROUP_IDS_Y_Z: Reg = Reg::ttmp(7);

pub(super) struct Environment {
    /// Whether the kernel asks for no other work-item id than x, so that `v0` holds nothing else.
    has_one_item_id: bool,
    pub(super) arguments: Arguments,
    /// The values of the input registers that are used. The work-item ids are listed as no input.
    registers: Vec<(Inputs, Vec<Value>)>,
    /// The same for the arguments and the return address of a callee.
    arguments_in_registers: Vec<(Reg, Value)>,
    /// The first dwords of a kernel's arguments, as far as it asks to have them preloaded.
    preloaded: Vec<Value>,
    /// The offsets of what the function names in LDS.
    lds_offsets: FxHashMap<Spot, Word>,
    /// Where its kernel's row starts in the table of such offsets.
    pub(super) lds_row: Word,
}

impl Environment {
    pub(super) fn new(cx: &Context, f: &Function, info: &Info) -> Result<Self, Fault> {
        if f.may_name_symbols() {
            f.all_insts().try_for_each(|inst| check_symbols(cx, f, inst))?;
        }
        let arguments = if info.is_callee { Arguments::default() } else { kernel::arguments(cx, f.symbol)? };
        let has_one_item_id =
            !(info.is_callee || info.uses_stack || f.has_notable(|inst| reads_item_y_or_z(f.op(inst))));
        Ok(Self {
            has_one_item_id,
            arguments,
            registers: Vec::new(),
            arguments_in_registers: Vec::new(),
            preloaded: Vec::new(),
            lds_offsets: FxHashMap::default(),
            lds_row: Word::Undef,
        })
    }
}

/// Refuses the symbols whose address cannot be had.
fn check_symbols(cx: &Context, f: &Function, inst: Inst) -> Result<(), Fault> {
    for &arg in f.args(inst) {
        let Some(&Const::Address { symbol, .. }) = f.as_const(arg) else { continue };
        let data = &cx.symbols[symbol];
        let has_contents = || {
            data.as_variable().is_some_and(|it| !matches!(it.initializer, None | Some(Initializer::Undef)))
        };
        let what = match data.space {
            _ if data.linkage == Linkage::ExternWeak => "the `extern_weak` symbol",
            LOCAL if data.as_variable().is_some_and(|it| barriers_in(cx, it.ty) > 1) => {
                "the array of named barriers"
            }
            LOCAL if has_contents() => "an initializer for the LDS variable",
            LOCAL if data.as_variable().is_some() => continue,
            FLAT | GLOBAL | CONSTANT => continue,
            _ => "the address space of",
        };
        return Err(Fault::unsupported(format_args!("{what} `@{}`", data.name), f.loc(inst)));
    }
    Ok(())
}

impl Selector<'_> {
    /// The words of an input, or with no input, of `v0`.
    pub(super) fn input(&mut self, input: Inputs) -> Words {
        let registers = &mut self.environment.registers;
        let index = registers.iter().position(|(other, _)| *other == input).unwrap_or_else(|| {
            let (bank, count) = match input.bits() {
                bit if bit == 0 || bit >= Inputs::ITEM_ID_Y.bits() => (Bank::Vector, 1),
                bit => (Bank::Scalar, if bit < Inputs::GROUP_ID_X.bits() { 2 } else { 1 }),
            };
            registers.push((input, (0..count).map(|_| self.e.f.new_value(bank)).collect()));
            registers.len() - 1
        });
        self.e.f.info.inputs |= input;
        registers[index].1.iter().copied().map(Word::Value).collect()
    }

    /// What a callee finds in `reg`.
    pub(super) fn arriving(&mut self, reg: Reg) -> Word {
        let value = self.e.f.new_value(Bank::of(reg));
        self.environment.arguments_in_registers.push((reg, value));
        Word::Value(value)
    }

    pub(super) fn hidden_arguments(&mut self) -> Words {
        self.e.f.info.reads_hidden_arguments = true;
        let (base, offset) =
            (pair(&self.input(Inputs::KERNARG_PTR)), self.environment.arguments.hidden_offset());
        self.add_pairs(Alu::Add, base, constant_pair(offset.into()))[..].into()
    }

    /// Whether the three work-item ids share one register, ten bits each.
    pub(super) fn has_packed_ids(&self) -> bool {
        self.e.f.info.is_callee || self.e.subtarget.has(Features::PACKED_ITEM_IDS)
    }

    pub(super) fn item_id(&mut self, axis: u32) -> Word {
        if !self.has_packed_ids() || self.environment.has_one_item_id {
            return self.input(ITEM_IDS[axis as usize])[0];
        }
        self.e.f.info.inputs |= ITEM_IDS[axis as usize];
        let ids = self.input(Inputs::empty())[0];
        let id = self.shifted_down(ids, 10 * axis);
        self.alu(Alu::And, id, 0x3ff)
    }

    pub(super) fn group_id(&mut self, axis: u32) -> Word {
        if !self.e.subtarget.has(Features::GROUP_IDS_IN_TTMPS) {
            return self.input(GROUP_IDS[axis as usize])[0];
        }
        self.e.f.info.inputs |= GROUP_IDS[axis as usize];
        let ids = Word::Value(self.e.f.physical(if axis == 0 { GROUP_ID_X } else { GROUP_IDS_Y_Z }));
        match axis {
            0 => self.e.detached(ids),
            1 => self.alu(Alu::And, ids, 0xffff),
            _ => self.shifted_down(ids, 16),
        }
    }

    /// Defines the inputs. Where each arrives depends on which others are used.
    pub(super) fn declare_inputs(&mut self) -> Result<(), Fault> {
        self.declare_preloaded();
        let (f, subtarget, loc) = (&mut self.e.f, self.e.subtarget, self.cx.symbols[self.f.symbol].loc);
        let (arrival, position) = (f.info.arrival(subtarget), f.start_of(f.entry()));
        let mut arriving = std::mem::take(&mut self.environment.arguments_in_registers);
        for (input, values) in &self.environment.registers {
            let item_id = || Reg::vgpr(ITEM_IDS.iter().position(|id| id == input).unwrap_or(0) as u16);
            let first = match f.info.is_callee {
                true => forwarded_register(*input),
                false => arrival.sgpr(*input).unwrap_or_else(item_id),
            };
            arriving.extend((0..).map(|index| first.offset(index)).zip(values.iter().copied()));
        }
        for (reg, value) in arriving {
            Builder::new(f, position, loc).inst(Op::Input(reg), &[value], &[]);
        }
        if self.needs.lds.barriers(f.symbol) > MOST_NAMED_BARRIERS {
            return Err(Fault::limit(
                "the number of a kernel's named barriers",
                MOST_NAMED_BARRIERS.into(),
                loc,
            ));
        }
        let limit = subtarget.chip.lds_bytes;
        f.info.lds_bytes = u32::try_from(self.needs.lds.bytes(f.symbol))
            .ok()
            .filter(|&bytes| bytes <= limit)
            .ok_or_else(|| Fault::limit("the kernel's LDS in bytes", limit.into(), loc))?;
        Ok(())
    }

    /// Preloads the dwords that the other inputs leave room for, and loads the rest.
    fn declare_preloaded(&mut self) {
        let values = std::mem::take(&mut self.environment.preloaded);
        let first = self.e.f.info.arrival(self.e.subtarget).first_preloaded();
        self.e.f.info.preloaded = (values.len() as u16).min(MOST_USER_SGPRS - first);
        let (position, loc) = (self.e.f.start_of(self.e.f.entry()), self.cx.symbols[self.f.symbol].loc);
        for (index, value) in (0..).zip(values) {
            if index < self.e.f.info.preloaded {
                self.environment.arguments_in_registers.push((Reg::sgpr(first + index), value));
            } else {
                let base = self
                    .input(Inputs::KERNARG_PTR)
                    .into_iter()
                    .map(|word| self.e.in_bank(word, Bank::Scalar));
                let base: Vec<Value> = base.collect();
                let load = Native {
                    mods: Modifiers::offset(4 * i32::from(index)),
                    ..Native::new(S_LOAD_B32, &[1], &[2])
                };
                Builder::new(&mut self.e.f, position, loc).inst(Op::Native(load), &[value], &base);
            }
        }
    }

    /// Loads the parameters that are used, several at a time.
    pub(super) fn load_parameters(&mut self) {
        let signature = self.cx.signature(self.cx.decl(self.f.symbol).signature);
        let offsets = self.environment.arguments.explicit.iter().map(|argument| argument.offset);
        let used = self.f.params().iter().zip(&signature.params).zip(offsets);
        let used: Vec<_> = used.filter(|((value, _), _)| self.is_used(**value)).collect();
        if used.is_empty() {
            return;
        }
        self.e.loc = self.cx.symbols[self.f.symbol].loc;
        let base = pair(&self.input(Inputs::KERNARG_PTR));
        let dwords = |ty: Type, offset: u32| {
            offset as usize / 4..(offset as usize + self.cx.layout.store_size(ty) as usize).div_ceil(4)
        };
        let mut wanted = vec![false; self.environment.arguments.segment_size() as usize / 4];
        for &((_, param), offset) in
            used.iter().filter(|((_, param), _)| !param.attrs.contains(ParamAttrs::BY_REF))
        {
            wanted[dwords(param.ty, offset)].fill(true);
        }
        let asks =
            |param: &&Param| param.attrs & (ParamAttrs::IN_REG | ParamAttrs::BY_REF) == ParamAttrs::IN_REG;
        let asking = signature.params.iter().take_while(asks).zip(&self.environment.arguments.explicit);
        let ends = asking.map(|(param, argument)| dwords(param.ty, argument.offset).end);
        let end = ends
            .take_while(|&end| end + 2 <= MOST_USER_SGPRS.into() && self.e.subtarget.has(Features::CDNA2))
            .last();
        let count =
            wanted[..end.unwrap_or(0)].iter().rposition(|&is_wanted| is_wanted).map_or(0, |last| last + 1);
        wanted[..count].fill(false);
        let mut loaded = self.load_dwords(base, &wanted);
        self.environment.preloaded = (0..count).map(|_| self.e.f.new_value(Bank::Scalar)).collect();
        loaded.splice(..count.min(loaded.len()), self.environment.preloaded.iter().copied().map(Word::Value));
        for ((&value, param), offset) in used {
            self.words[value] = if param.attrs.contains(ParamAttrs::BY_REF) {
                self.add_pairs(Alu::Add, base, constant_pair(offset.into()))[..].into()
            } else {
                let mut words = Words::from_slice(&loaded[dwords(param.ty, offset)]);
                words[0] = self.shifted_down(words[0], offset % 4 * 8);
                if param.ty == Type::I1 {
                    let bit = self.alu(Alu::And, words[0], 1);
                    words = self.compare_words(IntCond::Ne, &[bit], &[Word::ZERO]);
                }
                words
            };
        }
    }

    /// Covers the `wanted` dwords with loads of which at least half is wanted.
    fn load_dwords(&mut self, base: Pair, wanted: &[bool]) -> Vec<Word> {
        let mut loaded = Vec::with_capacity(wanted.len());
        while let Some(rest) = wanted.get(loaded.len()..).filter(|rest| rest.contains(&true)) {
            // Starting at an even dword keeps pointers in aligned pairs.
            let is_worthwhile = |&count: &usize| {
                rest.get(..count).is_some_and(|window| {
                    let hits = |part: &[bool]| part.iter().filter(|&&is_wanted| is_wanted).count();
                    hits(&window[..count.min(2)]) > 0
                        && hits(&window[count / 2..]) > 0
                        && 2 * hits(window) >= count
                })
            };
            let sizes: &[usize] = if loaded.len() % 2 == 0 { &[16, 8, 4, 2, 1] } else { &[1] };
            match sizes.iter().copied().find(is_worthwhile) {
                Some(count) => {
                    let offset = 4 * loaded.len() as i32;
                    loaded.extend(self.scalar_load(count, base, None, offset));
                }
                None => loaded.push(Word::Undef),
            }
        }
        loaded
    }

    /// Finds the offsets of what the function names in LDS.
    pub(super) fn locate_lds(&mut self) {
        let (lds, function) = (&self.needs.lds, self.f.symbol);
        self.e.loc = self.cx.symbols[function].loc;
        if !self.e.f.info.is_callee {
            self.environment.lds_row = lds.row(function).map_or(Word::Undef, Word::Const);
        } else if lds.takes_row(Some(function)) {
            self.environment.lds_row = self.arriving(LDS_ROW);
        }
        for (spot, place) in lds.places_in(function) {
            let offset = match place {
                Place::At(offset) => Word::Const(offset),
                Place::Listed { table, column } => {
                    let column = pair(&self.symbol_address(table, column.into()));
                    self.scalar_load(1, column, Some(self.environment.lds_row), 0)[0]
                }
            };
            self.environment.lds_offsets.insert(spot, offset);
        }
    }

    /// If no kernel of the module reaches the function, none has made room, and the code traps as llc's does.
    fn lds_offset(&mut self, spot: Spot) -> Word {
        self.environment.lds_offsets.get(&spot).copied().unwrap_or_else(|| {
            self.trap();
            Word::ZERO
        })
    }

    /// The bytes of LDS that the running kernel has without what its launch adds.
    pub(super) fn static_lds_size(&mut self) -> Word {
        self.lds_offset(Spot::End)
    }

    pub(super) fn symbol_address(&mut self, symbol: Symbol, offset: i64) -> Words {
        if let Some(spot) = Spot::of(self.cx, symbol) {
            let start = self.lds_offset(spot);
            return smallvec![self.alu(Alu::Add, start, offset as u32)];
        }
        let near = i32::try_from(offset).unwrap_or(0);
        let inst = self.e.pseudo(Op::Address { symbol, offset: near }, 2, &[]);
        let address = pair(&self.e.results(inst));
        self.add_pairs(Alu::Add, address, constant_pair((offset - i64::from(near)) as u64))[..].into()
    }
}
