//! Lets an instruction pick its operand out of a register or out of another lane by itself.

use smallvec::SmallVec;

use super::{Combiner, both_orders, constant};
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Extension, Flags, Generation, ModifierFlags, Modifiers, Sdwa, Selection};
use crate::amdgpu::machine::{Bank, Native, Op, Src, Word};
use crate::amdgpu::select::LOW_HALVES;
use crate::mir::{Inst, Value};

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

/// The steps of reductions. Each commutes, and has a short encoding.
#[rustfmt::skip]
pub(super) const TAKE_DPP: [Opcode; 12] = [
    V_ADD_F32, V_MUL_F32, V_MIN_F32, V_MAX_F32, V_ADD_NC_U32, V_MIN_I32, V_MAX_I32, V_MIN_U32, V_MAX_U32,
    V_AND_B32, V_OR_B32, V_XOR_B32,
];

/// How far back a move between lanes is looked for.
const NEAR: usize = 64;

impl Combiner<'_> {
    fn vector(&self, src: &Src) -> Option<Value> {
        let [Word::Value(value)] = *src.words else { return None };
        (self.f.ty(value) == Bank::Vector && self.f.def_inst(value).is_some()).then_some(value)
    }

    /// The VGPR whose high half `value` is. A lane keeps its VGPRs, so that may be made in any block.
    fn whole_of(&self, value: Value) -> Option<Value> {
        let shift = self.f.def_inst(value).filter(|&it| self.f.op(it).opcode() == Some(V_LSHRREV_B32))?;
        let [whole, amount] = self.srcs(shift)?;
        self.vector(&whole).filter(|_| constant(&amount) == Some(16))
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
        let [high, low, _] =
            self.srcs(self.inst).filter(|[_, _, bytes]| constant(bytes) == Some(LOW_HALVES))?;
        [(V_CVT_F16_F32, V_CVT_PK_F16_F32), (V_CVT_PK_BF16_F32, V_CVT_PK_BF16_F32)].into_iter().find_map(
            |(each, both)| {
                let ([low], [high]) = (self.inner(&low, each)?, self.inner(&high, each)?);
                self.replace(both, &[low, high])
            },
        )
    }

    /// A move that writes every lane needs no old value.
    pub(super) fn untie_lane_move(&mut self) -> Option<()> {
        let mut native = self.f.op(self.inst).native()?;
        let Extension::Dpp(dpp) = native.mods.extension()? else { return None };
        let [source, old] = self.f.first_args(self.inst);
        ((dpp.rows, dpp.banks, dpp.reads_zero) == (15, 15, true)).then_some(())?;
        (native.opcode, native.widths.srcs[1]) = (V_MOV_B32, 0);
        let result = self.f.result(self.inst);
        self.f.set_op(self.inst, Op::Native(native));
        self.f.set_operands(self.inst, &[result], &[source]);
        self.release([old][..].into());
        Some(())
    }

    /// The instruction reads its first source from another lane by itself.
    pub(super) fn absorb_lane_move(&mut self) -> Option<()> {
        let native = self.f.op(self.inst).native().filter(|it| it.mods == Modifiers::default())?;
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[moved, other]| {
            let (producer, other) = (self.sole_producer(&moved)?, self.vector(&other)?);
            let Native { mods, .. } = self.f.op(producer).native().filter(|it| it.opcode == V_MOV_B32)?;
            (mods.extension().is_some() && self.has_same_lanes(producer)).then_some(())?;
            self.rewrite(Native { mods, ..native }, &[(0, self.f.args(producer)[0]), (1, other)]);
            Some(())
        })
    }

    /// Whether `earlier` is near, and the same lanes are active there.
    fn has_same_lanes(&self, earlier: Inst) -> bool {
        let before = std::iter::successors(self.f.prev_inst(self.inst), |&inst| self.f.prev_inst(inst));
        let keeps_lanes = |&inst: &Inst| {
            !self.f.op(inst).flags().intersects(Flags::WRITES_EXEC | Flags::SIDE_EFFECTS)
                && self.f.defs(inst).iter().all(|&def| self.f.as_reg(def).is_none())
        };
        before.take(NEAR).take_while(keeps_lanes).any(|inst| inst == earlier)
    }
}
