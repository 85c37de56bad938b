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

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::isa::Opcode::{self, *};
use super::isa::{Flags, ModifierFlags, Modifiers, OperandType, Setting, Subtarget, is_inline_constant};
use super::machine::{Bank, Function, Native, Op, Src, Widths, Word, fits};
use super::select::GROUP_ID_X;
use crate::mir::{Inst, Value};

/// `outer(inner(a, b), c)` is `fused(a, b, c)`. A vector shift's operands count in their natural order.
const FUSIONS: [(Opcode, Opcode, Opcode); 23] = [
    (V_ADD_NC_U32, V_MUL_U32_U24, V_MAD_U32_U24),
    (V_ADD_NC_U32, V_MUL_I32_I24, V_MAD_I32_I24),
    (V_ADD_NC_U32, V_ADD_NC_U32, V_ADD3_U32),
    (V_ADD_NC_U32, V_LSHLREV_B32, V_LSHL_ADD_U32),
    (V_ADD_NC_U32, V_XOR_B32, V_XAD_U32),
    (V_LSHLREV_B32, V_ADD_NC_U32, V_ADD_LSHL_U32),
    (V_OR_B32, V_LSHLREV_B32, V_LSHL_OR_B32),
    (V_OR_B32, V_AND_B32, V_AND_OR_B32),
    (V_OR_B32, V_OR_B32, V_OR3_B32),
    (V_XOR_B32, V_XOR_B32, V_XOR3_B32),
    (V_MIN_I32, V_MIN_I32, V_MIN3_I32),
    (V_MIN_U32, V_MIN_U32, V_MIN3_U32),
    (V_MIN_F32, V_MIN_F32, V_MIN3_F32),
    (V_MAX_I32, V_MAX_I32, V_MAX3_I32),
    (V_MAX_U32, V_MAX_U32, V_MAX3_U32),
    (V_MAX_F32, V_MAX_F32, V_MAX3_F32),
    (V_MIN_I32, V_MAX_I32, V_MAXMIN_I32),
    (V_MIN_U32, V_MAX_U32, V_MAXMIN_U32),
    (V_MIN_F32, V_MAX_F32, V_MAXMIN_F32),
    (V_MAX_I32, V_MIN_I32, V_MINMAX_I32),
    (V_MAX_U32, V_MIN_U32, V_MINMAX_U32),
    (V_MAX_F32, V_MIN_F32, V_MINMAX_F32),
    (V_ADD_NC_U32, S_ADD_I32, V_ADD3_U32),
];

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
        let (info, mut srcs) = (opcode.info(), SmallVec::<[&Src; 4]>::from_iter(srcs));
        if is_reversed(opcode) {
            srcs.reverse();
        }
        let srcs: SmallVec<[Src; 4]> = srcs.into_iter().cloned().collect();
        if !opcode.exists_on(self.subtarget.chip) || !fits(self.f, self.subtarget, info, &srcs) {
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

    fn absorb(&mut self) -> Option<()> {
        let opcode = self.f.op(self.inst).opcode()?;
        if lanes::TAKE_DPP.contains(&opcode) && self.absorb_lane_move().is_some() {
            return Some(());
        }
        match opcode {
            V_MOV_B32_DPP => self.untie_lane_move(),
            V_CVT_F32_F16 => self.widen_high_half(),
            V_FMA_F32 => self.mix_halves(),
            V_LSHLREV_B32 => self.raise_half().or_else(|| self.fuse(opcode)),
            V_AND_B32 | S_AND_B32 => self
                .mask_field(opcode)
                .or_else(|| self.with_complement(opcode))
                .or_else(|| self.tabulate(opcode)),
            V_ASHRREV_I32 | S_ASHR_I32 | V_LSHRREV_B32 | S_LSHR_B32 => self.shifted_field(opcode),
            V_XOR_B32 => {
                self.blend_by_difference().or_else(|| self.fuse(opcode)).or_else(|| self.tabulate(opcode))
            }
            V_OR_B32 => self
                .blend()
                .or_else(|| self.join_halves())
                .or_else(|| self.with_complement(opcode))
                .or_else(|| self.fuse(opcode))
                .or_else(|| self.tabulate(opcode)),
            V_ADD_NC_U32 => {
                self.fuse(opcode).or_else(|| self.multiply_add()).or_else(|| self.add_boolean(opcode))
            }
            V_SUB_NC_U32 => self.add_boolean(opcode),
            V_MUL_I32_I24 | V_MUL_U32_U24 => self.skip_extension(opcode),
            V_MED3_F32 => self.clamp(self.srcs(self.inst)?),
            V_MIN_F32 => self.clamp_of_maximum().or_else(|| self.fuse(opcode)),
            V_MIN_I32 | V_MIN_U32 | V_MAX_I32 | V_MAX_U32 | V_MAX_F32 => self.fuse(opcode),
            V_CVT_F32_U32 | V_CVT_F32_I32 => self.convert_byte(),
            V_PERM_B32 => {
                self.narrow_pair().or_else(|| self.mix_into_high_half()).or_else(|| self.join_loaded_halves())
            }
            V_CVT_F16_F32 => self.mix_into_low_half(),
            S_ADD_I32 => self.scalar_shift_add(),
            S_MUL_I32 => self.multiply_group_id(),
            _ if opcode.info().is(Flags::STORE) => self.store_high_half(),
            _ => None,
        }
    }

    fn fuse(&mut self, outer: Opcode) -> Option<()> {
        let orders = both_orders(self.srcs(self.inst)?);
        let orders = &orders[..if outer.info().is(Flags::COMMUTES) { 2 } else { 1 }];
        orders.iter().find_map(|[x, c]| {
            let producer = self.sole_producer(x)?;
            let inner = self.f.op(producer).opcode()?;
            let fused = FUSIONS.iter().find(|row| (row.0, row.1) == (outer, inner))?.2;
            let [a, b] = self.srcs(producer)?;
            self.replace(fused, &[a, b, c.clone()])
        })
    }

    /// Any two logical operations are one, with a truth table.
    fn tabulate(&mut self, outer: Opcode) -> Option<()> {
        let apply = |opcode, a: u8, b: u8| match opcode {
            V_AND_B32 => Some(a & b),
            V_OR_B32 => Some(a | b),
            V_XOR_B32 => Some(a ^ b),
            _ => None,
        };
        V_BITOP3_B32.exists_on(self.subtarget.chip).then_some(())?;
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[x, c]| {
            let producer = self.sole_producer(&x)?;
            let table = apply(outer, apply(self.f.op(producer).opcode()?, 0xf0, 0xcc)?, 0xaa)?;
            let [a, b] = self.srcs(producer)?;
            let srcs = [a, b, c];
            (!srcs.iter().any(is_literal)).then(|| self.replace(V_BITOP3_B32, &srcs))??;
            let native = self.f.op(self.inst).native()?;
            self.rewrite(Native { mods: Setting::TruthTable.set(native.mods, table), ..native }, &[]);
            Some(())
        })
    }

    /// `a * b + c`, as the low half of the 64-bit multiply-add.
    fn multiply_add(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[product, mut addend]| {
            let [a, b] = self.inner(&product, V_MUL_LO_U32)?;
            addend.words.push(Word::Undef);
            self.replace(V_MAD_U64_U32, &[a, b, addend])
        })
    }

    /// `x ± (condition ? 1 : 0)` takes the condition as its carry.
    fn add_boolean(&mut self, opcode: Opcode) -> Option<()> {
        let adds = opcode == V_ADD_NC_U32;
        both_orders(self.srcs(self.inst)?).into_iter().take(1 + usize::from(adds)).find_map(|[x, bit]| {
            let [zero, one, condition] = self.inner(&bit, V_CNDMASK_B32)?;
            let with_carry = match (constant(&zero)?, constant(&one)?, adds) {
                (0, 1, true) | (0, u32::MAX, false) => V_ADD_CO_CI_U32,
                (0, 1, false) | (0, u32::MAX, true) => V_SUB_CO_CI_U32,
                _ => return None,
            };
            self.replace(with_carry, &[x, zero, condition])
        })
    }

    /// A 24-bit multiply extends its operands by itself.
    fn skip_extension(&mut self, opcode: Opcode) -> Option<()> {
        let srcs: [Src; 2] = self.srcs(self.inst)?;
        let unextended = |src: &Src| match opcode {
            V_MUL_U32_U24 => (self.shared(src, V_AND_B32).or_else(|| self.shared(src, S_AND_B32)))
                .and_then(|[x, mask]| (constant(&mask)? == 0xff_ffff).then_some(x)),
            _ if let Some([x, field]) = self.shared(src, S_BFE_I32) => {
                (constant(&field)? == 24 << 16).then_some(x)
            }
            _ => self.shared(src, V_BFE_I32).and_then(|[x, start, width]| {
                ((constant(&start)?, constant(&width)?) == (0, 24)).then_some(x)
            }),
        };
        let [a, b] = srcs.each_ref().map(|src| unextended(src).unwrap_or_else(|| src.clone()));
        self.replace(opcode, &[a, b])
    }

    /// `width` bits of `x`, from bit `start`.
    fn extract(&mut self, is_signed: bool, x: Src, start: Src, width: u32) -> Option<()> {
        if self.f.ty(self.f.result(self.inst)) == Bank::Vector {
            self.replace(if is_signed { V_BFE_I32 } else { V_BFE_U32 }, &[x, start, width.into()])
        } else {
            let field = constant(&start).filter(|&start| start < 32)? | width << 16;
            self.replace(if is_signed { S_BFE_I32 } else { S_BFE_U32 }, &[x, field.into()])
        }
    }

    /// `x >> start & mask`
    fn mask_field(&mut self, opcode: Opcode) -> Option<()> {
        let [shifted, mask] = self.srcs(self.inst)?;
        let width = constant(&mask)?.checked_add(1).filter(|bound| bound.is_power_of_two())?.ilog2();
        let [x, start] =
            self.inner(&shifted, if opcode == V_AND_B32 { V_LSHRREV_B32 } else { S_LSHR_B32 })?;
        self.extract(false, x, start, width)
    }

    /// `x << up >> down`
    fn shifted_field(&mut self, opcode: Opcode) -> Option<()> {
        let [shifted, down] = self.srcs(self.inst)?;
        let [x, up] = self.inner(&shifted, if is_reversed(opcode) { V_LSHLREV_B32 } else { S_LSHL_B32 })?;
        let down = constant(&down).filter(|down| (1..32).contains(down))?;
        let start = down.checked_sub(constant(&up)?)?;
        self.extract(matches!(opcode, V_ASHRREV_I32 | S_ASHR_I32), x, start.into(), 32 - down)
    }

    /// `a & ~b` and `a | ~b`
    fn with_complement(&mut self, opcode: Opcode) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[a, not_b]| {
            let b = self.sole_producer(&not_b).and_then(|_| self.complemented(&not_b))?;
            match opcode {
                S_AND_B32 => self.replace(S_AND_NOT1_B32, &[a, b]),
                V_AND_B32 => self.replace(V_BFI_B32, &[b, 0.into(), a]),
                _ => self.replace(V_BFI_B32, &[b, a, u32::MAX.into()]),
            }
        })
    }

    /// `(a ^ b) & mask ^ b` takes `a` where the mask is set and `b` elsewhere.
    fn blend_by_difference(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[masked, b]| {
            both_orders(self.inner(&masked, V_AND_B32)?).into_iter().find_map(|[difference, mask]| {
                let orders = both_orders(
                    self.shared(&difference, V_XOR_B32).or_else(|| self.shared(&difference, S_XOR_B32))?,
                );
                let [a, b] = orders.into_iter().find(|[_, other]| *other == b)?;
                self.replace(V_BFI_B32, &[mask, a, b])
            })
        })
    }

    /// `a & mask | b & ~mask`, and the majority `a & b | c & (a | b)`.
    fn blend(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[first, second]| {
            both_orders(self.inner(&first, V_AND_B32)?).into_iter().find_map(|[a, mask]| {
                if let Some([other, zero, b]) = self.inner(&second, V_BFI_B32) {
                    return (other == mask && constant(&zero) == Some(0))
                        .then(|| self.replace(V_BFI_B32, &[mask, a, b]))?;
                }
                let is_complement = |[_, other]: &[Src; 2]| {
                    constant(other).is_some_and(|bits| constant(&mask) == Some(!bits))
                        || self.complemented(other).as_ref() == Some(&mask)
                };
                let [b, _] = both_orders(self.inner(&second, V_AND_B32)?).into_iter().find(is_complement)?;
                self.replace(V_BFI_B32, &[mask, a, b])
            })
        })
    }

    fn clamp_of_maximum(&mut self) -> Option<()> {
        let [raised, high] = self.srcs(self.inst)?;
        let is_unit = |low: &Src| (constant(low), constant(&high)) == (Some(0), Some(1f32.to_bits()));
        if let Some([a, b, low]) = self.inner(&raised, V_MAX3_F32) {
            is_unit(&low).then(|| self.replace(V_MAX_F32, &[a, b]))??;
            let mut native = self.f.op(self.inst).native()?;
            native.mods.flags |= ModifierFlags::CLAMP;
            self.f.set_op(self.inst, Op::Native(native));
            return Some(());
        }
        let [x, low] = self.inner(&raised, V_MAX_F32)?;
        is_unit(&low).then(|| self.replace(V_MED3_F32, &[x, low, high]))??;
        self.clamp(self.srcs(self.inst)?).or(Some(()))
    }

    /// The median of `x`, 0 and 1 is a modifier of the instruction that makes `x`. Both turn NaN into 0.
    fn clamp(&mut self, [x, low, high]: [Src; 3]) -> Option<()> {
        let producer = self
            .sole_producer(&x)
            .filter(|_| (constant(&low), constant(&high)) == (Some(0), Some(1f32.to_bits())))?;
        let mut native = self.f.op(producer).native()?;
        let info = native.opcode.info();
        if !info.is(Flags::CLAMP)
            || info.defs()[0].ty != OperandType::F32
            || native.mods.extension().is_some()
        {
            return None;
        }
        native.mods.flags |= ModifierFlags::CLAMP;
        let (result, args) =
            (self.f.result(self.inst), SmallVec::<[Value; 4]>::from_slice(self.f.args(producer)));
        self.f.remove_inst(self.inst);
        self.f.set_op(producer, Op::Native(native));
        self.f.set_operands(producer, &[result], &args);
        Some(())
    }

    fn convert_byte(&mut self) -> Option<()> {
        let [byte] = self.srcs(self.inst)?;
        let (x, start) = if let Some([x, mask]) = self.shared(&byte, V_AND_B32) {
            (x, (constant(&mask)? == 0xff).then_some(0)?)
        } else if let Some([x, start, width]) = self.shared(&byte, V_BFE_U32) {
            (x, constant(&start).filter(|start| start % 8 == 0 && constant(&width) == Some(8))?)
        } else {
            self.shared(&byte, V_LSHRREV_B32)
                .and_then(|[x, start]| Some((x, constant(&start).filter(|&it| it == 24)?)))?
        };
        let opcodes = [V_CVT_F32_UBYTE0, V_CVT_F32_UBYTE1, V_CVT_F32_UBYTE2, V_CVT_F32_UBYTE3];
        self.replace(*opcodes.get(start as usize / 8)?, &[x])
    }

    /// Where a trap temporary holds the work-group's id, it needs no copy.
    fn multiply_group_id(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[copy, factor]| {
            let [id] = self.shared(&copy, S_MOV_B32)?;
            let is_id =
                matches!(id.words[0], Word::Value(value) if self.f.as_reg(value) == Some(GROUP_ID_X.into()));
            is_id.then(|| self.replace(S_MUL_I32, &[id, factor]))?
        })
    }

    fn scalar_shift_add(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[shifted, addend]| {
            let [x, amount] = self.inner(&shifted, S_LSHL_B32)?;
            let opcodes = [S_LSHL1_ADD_U32, S_LSHL2_ADD_U32, S_LSHL3_ADD_U32, S_LSHL4_ADD_U32];
            self.replace(*opcodes.get(constant(&amount)?.checked_sub(1)? as usize)?, &[x, addend])
        })
    }
}
