//! Joins machine instructions that the hardware can do as one.
//!
//! Needs: SSA form without dead code. Guarantees: the same, in no more instructions. An instruction is
//! only absorbed by its one user, in its own block, so no work is repeated or moved into a loop.
//!
//! ```text
//! %1 = V_LSHLREV_B32 2, %0     →     %2 = V_LSHL_ADD_U32 %0, 2, %base
//! %2 = V_ADD_NC_U32 %1, %base
//! ```

mod halves;
mod lanes;
mod patterns;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::isa::Opcode::{self, *};
use super::isa::{Modifiers, OperandType, Subtarget, is_inline_constant};
use super::machine::{Bank, Function, Native, Op, Src, Widths, Word, fits};
use crate::mir::{Inst, Value};

pub(crate) fn run(f: &mut Function, subtarget: Subtarget) {
    let Some(first) = f.all_insts().next() else { return };
    let mut combiner =
        Combiner { uses: f.use_counts(), positions: f.inst_table(), f, subtarget, inst: first };
    for (inst, position) in combiner.f.list_insts().into_iter().zip(0..) {
        (combiner.inst, combiner.positions[inst]) = (inst, position);
        combiner.narrow();
        combiner.absorb();
    }
}

struct Combiner<'f> {
    f: &'f mut Function,
    subtarget: Subtarget,
    uses: SecondaryMap<Value, u32>,
    /// The instruction that may absorb others.
    inst: Inst,
    /// Where it and those before it stood at first.
    positions: SecondaryMap<Inst, u32>,
}

fn is_reversed(opcode: Opcode) -> bool {
    matches!(opcode, V_LSHLREV_B32 | V_LSHRREV_B32 | V_ASHRREV_I32)
}

fn both_orders([a, b]: [Src; 2]) -> [[Src; 2]; 2] {
    [[a.clone(), b.clone()], [b, a]]
}

fn constant(src: &Src) -> Option<u32> {
    src.constant().filter(|_| !src.neg && !src.abs).map(|bits| bits as u32)
}

fn is_literal(src: &Src) -> bool {
    src.constant().is_some_and(|bits| !is_inline_constant(bits, OperandType::B32))
}

impl Combiner<'_> {
    /// The first `N` sources of an instruction with no modifiers but signs.
    fn srcs<const N: usize>(&self, inst: Inst) -> Option<[Src; N]> {
        let Native { opcode, mods, widths } = self.f.op(inst).native()?;
        let ranges = widths.src_ranges();
        let is_plain = Modifiers { neg: 0, abs: 0, ..mods } == Modifiers::default();
        is_plain.then(|| {
            std::array::from_fn(|index| {
                let index = if is_reversed(opcode) { 1 - index } else { index };
                let words = match self.f.args(inst)[ranges[index].clone()] {
                    [arg] => Word::of(self.f, arg).into(),
                    ref args => args.iter().map(|&arg| Word::of(self.f, arg)).collect(),
                };
                Src { words, neg: mods.neg >> index & 1 == 1, abs: mods.abs >> index & 1 == 1 }
            })
        })
    }

    /// The instruction in this block that makes `src`. The scalar operands of one in another block may
    /// have changed since a lane left that block's loop.
    fn producer(&self, src: &Src) -> Option<Inst> {
        let ([Word::Value(value)], false, false) = (&src.words[..], src.neg, src.abs) else { return None };
        self.f.def_inst(*value).filter(|&inst| self.f.block_of(inst) == self.f.block_of(self.inst))
    }

    /// The instruction that makes `src` for the current one alone.
    fn sole_producer(&self, src: &Src) -> Option<Inst> {
        self.producer(src).filter(|&inst| matches!(*self.f.defs(inst), [def] if self.uses[def] == 1))
    }

    /// Whether an instruction that `is_wanted` makes an operand of the current one. Asking is quicker than matching sources.
    fn is_fed_by(&self, is_wanted: impl Fn(Opcode) -> bool) -> bool {
        let mut producers = self.f.args(self.inst).iter().filter_map(|&arg| self.f.def_inst(arg));
        producers.any(|producer| self.f.op(producer).opcode().is_some_and(&is_wanted))
    }

    /// The sources of the `opcode` that makes `src` for the current instruction alone.
    fn inner<const N: usize>(&self, src: &Src, opcode: Opcode) -> Option<[Src; N]> {
        self.srcs(self.sole_producer(src).filter(|&inst| self.f.op(inst).opcode() == Some(opcode))?)
    }

    /// The same, where the instruction may stay for other users.
    fn shared<const N: usize>(&self, src: &Src, opcode: Opcode) -> Option<[Src; N]> {
        self.srcs(self.producer(src).filter(|&inst| self.f.op(inst).opcode() == Some(opcode))?)
    }

    /// The `x` whose complement `src` is.
    fn complemented(&self, src: &Src) -> Option<Src> {
        let [x, ones] = self.shared(src, V_XOR_B32).or_else(|| self.shared(src, S_XOR_B32))?;
        (constant(&ones) == Some(u32::MAX)).then_some(x)
    }

    /// Makes the current instruction compute its first result as `opcode(srcs)`, if the hardware can.
    fn replace(&mut self, opcode: Opcode, srcs: &[Src]) -> Option<()> {
        self.replace_defining(self.f.result(self.inst), opcode, srcs)
    }

    /// Any further results of `opcode` are new and unused.
    fn replace_defining(&mut self, result: Value, opcode: Opcode, srcs: &[Src]) -> Option<()> {
        let info = opcode.info();
        let srcs = if is_reversed(opcode) { &[srcs[1].clone(), srcs[0].clone()] } else { srcs };
        if !opcode.exists_on(self.subtarget.chip) || !fits(self.f, self.subtarget, info, srcs) {
            return None;
        }
        let (mut mods, mut widths) = (Modifiers::default(), Widths::default());
        let (mut defs, mut args) = (SmallVec::<[Value; 4]>::new(), SmallVec::<[Value; 4]>::new());
        for (index, src) in srcs.iter().enumerate() {
            widths.srcs[index] = src.words.len() as u8;
            mods.neg |= u8::from(src.neg) << index;
            mods.abs |= u8::from(src.abs) << index;
            let bank = src.words[0].bank(self.f);
            args.extend(src.words.iter().map(|&word| match (word, bank) {
                (Word::Value(value), _) => value,
                (Word::Undef, Some(bank)) => self.f.undef(bank),
                _ => self.f.immediate(word.constant().unwrap_or_default()),
            }));
        }
        for (width, def) in widths.defs.iter_mut().zip(info.defs()) {
            *width = def.ty.dwords(self.subtarget.wave)?;
            let bank = if def.ty == OperandType::LaneMask { Bank::Scalar } else { self.f.ty(result) };
            (0..*width)
                .for_each(|_| defs.push(if defs.is_empty() { result } else { self.f.new_value(bank) }));
        }
        args.iter().for_each(|&arg| self.uses[arg] += 1);
        let old = SmallVec::<[Value; 8]>::from_slice(self.f.args(self.inst));
        self.f.set_op(self.inst, Op::Native(Native { opcode, mods, widths }));
        self.f.set_operands(self.inst, &defs, &args);
        self.release(old);
        Some(())
    }

    fn vector(&self, src: &Src) -> Option<Value> {
        let [Word::Value(value)] = *src.words else { return None };
        (self.f.ty(value) == Bank::Vector && self.f.def_inst(value).is_some()).then_some(value)
    }

    /// Gives the current instruction another opcode or other modifiers, and other values at some positions.
    fn rewrite(&mut self, native: Native, changes: &[(usize, Value)]) {
        self.f.set_op(self.inst, Op::Native(native));
        let mut old = SmallVec::new();
        for &(position, value) in changes {
            self.uses[value] += 1;
            old.push(std::mem::replace(&mut self.f.args_mut(self.inst)[position], value));
        }
        self.release(old);
    }

    /// Forgets one use of each value, and removes the instructions that were absorbed.
    fn release(&mut self, mut values: SmallVec<[Value; 8]>) {
        while let Some(value) = values.pop() {
            self.uses[value] -= 1;
            if let Some(inst) = self.f.def_inst(value).filter(|_| self.uses[value] == 0)
                && let Some(opcode) = self.f.op(inst).opcode()
                && (opcode.info().format.is_valu()
                    || matches!(
                        opcode,
                        S_ADD_I32 | S_LSHL_B32 | S_LSHR_B32 | S_ASHR_I32 | S_XOR_B32 | S_BFE_I32 | S_MOV_B32
                    ))
                && self.f.defs(inst).len() == 1
            {
                values.extend_from_slice(self.f.args(inst));
                self.f.remove_inst(inst);
            }
        }
    }

    /// Replaces an instruction with two results, of which one is used, by one that gives only that.
    fn narrow(&mut self) -> Option<()> {
        let opcode = self.f.op(self.inst).opcode()?;
        let [first, second, ..] = *self.f.defs(self.inst) else { return None };
        let used = [first, second].map(|def| self.uses[def] > 0);
        match (opcode, used) {
            (V_ADD_CO_U32 | V_SUB_CO_U32, [true, false]) => {
                let srcs: [Src; 2] = self.srcs(self.inst)?;
                self.replace(if opcode == V_ADD_CO_U32 { V_ADD_NC_U32 } else { V_SUB_NC_U32 }, &srcs)
            }
            (V_LSHLREV_B64 | V_LSHRREV_B64 | V_ASHRREV_I64, [true, false] | [false, true]) => {
                let [amount, pair] = self.srcs(self.inst)?;
                let amount = constant(&amount).filter(|amount| (1..32).contains(amount))?;
                let [low, high] = [0, 1].map(|half| self.as_constant(pair.words[half]));
                match (opcode, used[0]) {
                    (V_LSHLREV_B64, true) => self.replace(V_LSHLREV_B32, &[low, amount.into()]),
                    (V_LSHLREV_B64, false) => {
                        self.replace_defining(second, V_ALIGNBIT_B32, &[high, low, (32 - amount).into()])
                    }
                    (_, true) => self.replace(V_ALIGNBIT_B32, &[high, low, amount.into()]),
                    (V_LSHRREV_B64, false) => {
                        self.replace_defining(second, V_LSHRREV_B32, &[high, amount.into()])
                    }
                    (_, false) => self.replace_defining(second, V_ASHRREV_I32, &[high, amount.into()]),
                }
            }
            _ => None,
        }
    }

    /// `word`, or the constant that was put in a register to be part of a tuple.
    fn as_constant(&self, word: Word) -> Src {
        let Word::Value(value) = word else { return word.into() };
        self.f.moved_constant(value).map_or(word, |bits| Word::of(self.f, bits)).into()
    }
}
