//! Lets an instruction read or write one half of a register by itself.

use smallvec::SmallVec;

use super::{Combiner, both_orders, constant, is_literal};
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Features, Format, Generation, ModifierFlags, Modifiers, Sdwa, Selection};
use crate::amdgpu::machine::{Bank, Native, Op, Src, Word};
use crate::amdgpu::select::LOW_HALVES;
use crate::mir::{Flags, Inst, Value};

/// Each narrow store, its twin for the high half of the register, and where its data is among its arguments.
const HIGH_STORES: [(Opcode, Opcode, usize); 10] = [
    (GLOBAL_STORE_B8, GLOBAL_STORE_D16_HI_B8, 1),
    (GLOBAL_STORE_B16, GLOBAL_STORE_D16_HI_B16, 1),
    (FLAT_STORE_B8, FLAT_STORE_D16_HI_B8, 1),
    (FLAT_STORE_B16, FLAT_STORE_D16_HI_B16, 1),
    (SCRATCH_STORE_B8, SCRATCH_STORE_D16_HI_B8, 1),
    (SCRATCH_STORE_B16, SCRATCH_STORE_D16_HI_B16, 1),
    (DS_STORE_B8, DS_STORE_B8_D16_HI, 1),
    (DS_STORE_B16, DS_STORE_B16_D16_HI, 1),
    (BUFFER_STORE_B8, BUFFER_STORE_D16_HI_B8, 0),
    (BUFFER_STORE_B16, BUFFER_STORE_D16_HI_B16, 0),
];

/// Each load of 16 bits, and its twins that fill only the low and only the high half.
const HALF_LOADS: [(Opcode, [Opcode; 2]); 5] = [
    (GLOBAL_LOAD_U16, [GLOBAL_LOAD_D16_B16, GLOBAL_LOAD_D16_HI_B16]),
    (FLAT_LOAD_U16, [FLAT_LOAD_D16_B16, FLAT_LOAD_D16_HI_B16]),
    (SCRATCH_LOAD_U16, [SCRATCH_LOAD_D16_B16, SCRATCH_LOAD_D16_HI_B16]),
    (BUFFER_LOAD_U16, [BUFFER_LOAD_D16_B16, BUFFER_LOAD_D16_HI_B16]),
    (DS_LOAD_U16, [DS_LOAD_U16_D16, DS_LOAD_U16_D16_HI]),
];

impl Combiner<'_> {
    /// The VGPR whose high half `value` is. A lane keeps its VGPRs, so that may be made in any block.
    fn whole_of(&self, value: Value) -> Option<Value> {
        let shift = self.f.def_inst(value).filter(|&it| self.f.op(it).opcode() == Some(V_LSHRREV_B32))?;
        let [whole, amount] = self.srcs(shift)?;
        self.vector(&whole).filter(|_| constant(&amount) == Some(16))
    }

    pub(super) fn store_high_half(&mut self) -> Option<()> {
        let native = self.f.op(self.inst).native()?;
        let &(_, opcode, data) = HIGH_STORES.iter().find(|row| row.0 == native.opcode)?;
        let position = native.widths.src_ranges()[data].start;
        let whole = self.whole_of(self.f.args(self.inst)[position])?;
        self.rewrite(Native { opcode, ..native }, &[(position, whole)]);
        Some(())
    }

    pub(super) fn widen_high_half(&mut self) -> Option<()> {
        let mut native = self.f.op(self.inst).native()?;
        let whole = self.whole_of(self.f.args(self.inst)[0])?;
        if self.subtarget.chip.generation < Generation::Gfx11 {
            let sources = [Selection { low: 16, width: 16, is_signed: false }, Selection::NONE];
            let sdwa = Modifiers::sdwa(Sdwa { result: Selection::WHOLE, preserves: false, sources });
            native.mods = Modifiers { neg: native.mods.neg, abs: native.mods.abs, ..sdwa };
        } else {
            native.mods.opsel = self.subtarget.names_halves.then_some(1)?;
        }
        self.rewrite(native, &[(0, whole)]);
        Some(())
    }

    /// `v_fma_mix_f32` widens any of its operands from a half. It has no room for a constant.
    pub(super) fn mix_halves(&mut self) -> Option<()> {
        self.is_fed_by(|inner| inner == V_CVT_F32_F16).then_some(())?;
        let srcs: [Src; 3] = self.srcs(self.inst).filter(|_| V_FMA_MIX_F32.exists_on(self.subtarget.chip))?;
        srcs.iter().all(|src| src.constant().is_none()).then_some(())?;
        let mut native = Native { opcode: V_FMA_MIX_F32, ..self.f.op(self.inst).native()? };
        let mut changes = SmallVec::<[(usize, Value); 3]>::new();
        for (index, src) in srcs.iter().enumerate() {
            if let Some((half, is_high)) = self.widened(src.words[0]) {
                native.mods.opsel_hi |= 1 << index;
                native.mods.opsel |= u8::from(is_high) << index;
                changes.push((index, half));
            }
        }
        (!changes.is_empty()).then(|| self.rewrite(native, &changes))
    }

    /// The VGPR with the half that is widened to `word` for one user, and whether it is the high one.
    fn widened(&self, word: Word) -> Option<(Value, bool)> {
        let producer = self.sole_producer(&word.into())?;
        let Native { mods, .. } = self.f.op(producer).native().filter(|it| it.opcode == V_CVT_F32_F16)?;
        let half = self.vector(&Word::of(self.f, self.f.args(producer)[0]).into())?;
        (mods.neg | mods.abs == 0 && !mods.has(ModifierFlags::CLAMP)).then_some(())?;
        Some(match self.whole_of(half) {
            _ if mods != Modifiers::default() => (half, true),
            Some(whole) => (whole, true),
            None => (half, false),
        })
    }

    /// `(x & 0xffff) << 16` needs no mask, and `x >> 16 << 16` is one.
    pub(super) fn raise_half(&mut self) -> Option<()> {
        let [half, amount] = self.srcs(self.inst).filter(|[_, amount]| constant(amount) == Some(16))?;
        if let Some(whole) = self.whole_of(self.vector(&half)?) {
            return self.replace(V_AND_B32, &[Word::Value(whole).into(), 0xffff_0000.into()]);
        }
        let [x, _] = self.shared(&half, V_AND_B32).filter(|[_, mask]| constant(mask) == Some(0xffff))?;
        self.replace(V_LSHLREV_B32, &[x, amount])
    }

    /// `low & 0xffff | high << 16`
    pub(super) fn join_halves(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[low, high]| {
            let [low, _] = self.inner(&low, V_AND_B32).filter(|[_, mask]| constant(mask) == Some(0xffff))?;
            let [high, _] = self.inner(&high, V_LSHLREV_B32).filter(|[_, by]| constant(by) == Some(16))?;
            self.replace(V_PERM_B32, &[high, low, LOW_HALVES.into()])
        })
    }

    /// Two floats that are narrowed and then joined are narrowed together.
    pub(super) fn narrow_pair(&mut self) -> Option<()> {
        let [high, low] = self.joined_halves()?;
        [(V_CVT_F16_F32, V_CVT_PK_F16_F32), (V_CVT_PK_BF16_F32, V_CVT_PK_BF16_F32)].into_iter().find_map(
            |(each, both)| {
                let ([low], [high]) = (self.inner(&low, each)?, self.inner(&high, each)?);
                self.replace(both, &[low, high])
            },
        )
    }

    /// The high and the low half that the current `v_perm_b32` joins.
    fn joined_halves(&self) -> Option<[Src; 2]> {
        let [high, low, bytes] = self.srcs(self.inst)?;
        (constant(&bytes) == Some(LOW_HALVES)).then_some([high, low])
    }

    /// `v_fma_mixlo_f16` narrows its result.
    pub(super) fn mix_into_low_half(&mut self) -> Option<()> {
        let [sum] = self.srcs(self.inst).filter(|_| V_FMA_MIXLO_F16.exists_on(self.subtarget.chip))?;
        let fma = self.sole_producer(&sum)?;
        let native = self.f.op(fma).native().filter(|it| matches!(it.opcode, V_FMA_F32 | V_FMA_MIX_F32))?;
        let is_strict = [fma, self.inst].iter().any(|&it| self.f.flags(it).contains(Flags::VOLATILE));
        let has_literal = self.f.args(fma).iter().any(|&arg| is_literal(&Word::of(self.f, arg).into()));
        let is_plain = !is_strict && !has_literal && native.mods.flags.is_empty();
        is_plain.then(|| self.take_over(fma, V_FMA_MIXLO_F16, None))?
    }

    pub(super) fn mix_into_high_half(&mut self) -> Option<()> {
        let [high, low] = self.joined_halves()?;
        let mix = self.sole_producer(&high).filter(|&it| self.f.op(it).opcode() == Some(V_FMA_MIXLO_F16))?;
        let low = self.vector(&low).filter(|&low| self.uses[low] == 1)?;
        self.take_over(mix, V_FMA_MIXHI_F16, Some(low))
    }

    /// Makes `inst` an `opcode` that writes half a register, whose other half is that of `rest`.
    fn narrow_result(
        &mut self,
        inst: Inst,
        opcode: Opcode,
        result: Value,
        rest: Option<Value>,
    ) -> Option<()> {
        let mut native = Native { opcode, ..self.f.op(inst).native()? };
        native.widths.srcs[opcode.info().tied()?] = rest.is_some().into();
        let args: SmallVec<[Value; 8]> = self.f.args(inst).iter().copied().chain(rest).collect();
        self.f.set_op(inst, Op::Native(native));
        self.f.set_operands(inst, &[result], &args);
        Some(())
    }

    /// The same for a `producer` that then takes the place of the current instruction.
    fn take_over(&mut self, producer: Inst, opcode: Opcode, rest: Option<Value>) -> Option<()> {
        self.narrow_result(producer, opcode, self.f.result(self.inst), rest)?;
        self.f.place(producer, self.f.after(self.inst));
        self.positions[producer] = self.positions[self.inst];
        self.f.remove_inst(self.inst);
        Some(())
    }

    fn half_loads(&self, inst: Inst) -> Option<[Opcode; 2]> {
        let opcode = self.f.op(inst).opcode()?;
        HALF_LOADS.iter().find(|row| row.0 == opcode).map(|row| row.1)
    }

    /// Joins a half that is loaded with an earlier one at once, so that the two do not hold two registers
    /// until they are needed. Where it can, the load does that itself.
    pub(super) fn join_loaded_halves(&mut self) -> Option<()> {
        let [high, low] = self.joined_halves()?;
        let (high, low) = (self.sole_producer(&high)?, self.sole_producer(&low)?);
        let is_high_first = self.positions[high] < self.positions[low];
        let (first, load) = if is_high_first { (high, low) } else { (low, high) };
        let opcode = self.half_loads(load)?[usize::from(!is_high_first)];
        let rest = Some(self.f.result(first)).filter(|&rest| self.f.ty(rest) == Bank::Vector)?;
        let is_ordered =
            opcode.info().format == Format::Ds || !self.subtarget.has(Features::LOADS_WRITE_IN_ANY_ORDER);
        if !is_ordered || !self.subtarget.loads_keep_other_half() {
            self.f.place(self.inst, self.f.after(load));
            self.positions[self.inst] = self.positions[load];
            return Some(());
        }
        if is_high_first || self.half_loads(first).is_some() {
            self.narrow_result(first, self.half_loads(first)?[usize::from(is_high_first)], rest, None)?;
        }
        self.narrow_result(load, opcode, self.f.result(self.inst), Some(rest))?;
        self.f.remove_inst(self.inst);
        Some(())
    }
}
