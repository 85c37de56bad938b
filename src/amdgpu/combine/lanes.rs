//! Lets an instruction fetch its operand from another lane by itself.

use super::{Combiner, both_orders};
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Extension, Flags, Modifiers};
use crate::amdgpu::machine::{Native, Op};
use crate::mir::{Inst, Value};

/// The steps of reductions. Each commutes, and has a short encoding.
#[rustfmt::skip]
pub(super) const TAKE_DPP: [Opcode; 12] = [
    V_ADD_F32, V_MUL_F32, V_MIN_F32, V_MAX_F32, V_ADD_NC_U32, V_MIN_I32, V_MAX_I32, V_MIN_U32, V_MAX_U32,
    V_AND_B32, V_OR_B32, V_XOR_B32,
];

/// How far back a move between lanes is looked for.
const NEAR: usize = 64;

impl Combiner<'_> {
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
        let is_move =
            |&arg: &Value| self.f.def_inst(arg).is_some_and(|def| self.f.op(def).opcode() == Some(V_MOV_B32));
        self.f.args(self.inst).iter().any(is_move).then_some(())?;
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
