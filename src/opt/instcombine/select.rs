//! Selects and phis.

use smallvec::SmallVec;

use super::Combiner;
use crate::mir::generic::Shape;
use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Block, Builder, Op, Scalar, Type, Value};
use crate::opt::Stage;
use crate::opt::analysis::{mask, narrow_width};
use crate::opt::fold;

impl Combiner<'_, '_> {
    pub(super) fn simplify_select(&mut self, ty: Type) -> Option<Value> {
        let [condition, a, b] = self.operands();
        if a == b || self.f.is_undef(b) {
            return Some(a);
        }
        if self.f.is_undef(a) {
            return Some(b);
        }
        if let Some(plain) = self.inverse_of(condition) {
            return Some(self.select(plain, b, a));
        }
        let arm = |value, index: usize| match self.made_by::<3>(Op::Select, value) {
            Some(inner) if inner[0] == condition => inner[index],
            _ => value,
        };
        if let arms @ (if_true, if_false) = (arm(a, 1), arm(b, 2))
            && arms != (a, b)
        {
            return Some(self.select(condition, if_true, if_false));
        }
        self.select_to_phi(ty)
            .or_else(|| self.select_to_arithmetic(ty))
            .or_else(|| self.select_by_own_operands(ty))
    }

    fn select_to_arithmetic(&mut self, ty: Type) -> Option<Value> {
        let [condition, a, b] = self.operands();
        let width = narrow_width(ty).filter(|_| self.f.ty(condition) == ty.with_lane(Scalar::Int(1)))?;
        // Unlike a select, `and` and `or` pass on poison from either side. A machine has none.
        let is_logic = width == 1 && self.stage == Stage::Legal;
        match (self.f.as_splat(a), self.f.as_splat(b)) {
            (Some(1), Some(0)) => Some(self.cast(Op::ZExt, ty, condition)),
            (Some(ones), Some(0)) if ones == mask(width) => Some(self.cast(Op::SExt, ty, condition)),
            (Some(0), Some(1)) if width == 1 => Some(self.not(condition)),
            (_, Some(0)) if is_logic => Some(self.binary(Op::And, condition, a)),
            (Some(1), _) if is_logic => Some(self.binary(Op::Or, condition, b)),
            (Some(0), _) | (_, Some(1)) if is_logic => {
                let inverse = self.not(condition);
                Some(if self.f.as_splat(a) == Some(0) {
                    self.binary(Op::And, inverse, b)
                } else {
                    self.binary(Op::Or, inverse, a)
                })
            }
            _ => None,
        }
    }

    /// A choice between the two integers that its condition compares.
    fn select_by_own_operands(&mut self, ty: Type) -> Option<Value> {
        let [condition, a, b] = self.operands();
        let width = narrow_width(ty)?;
        let cond = match self.f.def_op(condition)? {
            (Op::ICmp(cond), &[x, y]) if (x, y) == (a, b) => cond,
            (Op::ICmp(cond), &[x, y]) if (x, y) == (b, a) => cond.swapped(),
            _ => return None,
        };
        let op = match cond {
            IntCond::Eq => return Some(b),
            IntCond::Ne => return Some(a),
            IntCond::Ult | IntCond::Ule => Op::UMin,
            IntCond::Ugt | IntCond::Uge => Op::UMax,
            IntCond::Slt | IntCond::Sle => Op::SMin,
            IntCond::Sgt | IntCond::Sge => Op::SMax,
        };
        (width == 32 || width > 1 && self.stage == Stage::Generic).then(|| self.binary(op, a, b))
    }

    /// Replaces the select by a phi in a block whose incoming edges have already made its choice.
    ///
    /// ```text
    ///          br %c, %then, %else
    ///   join:  %p = phi [%a, %then], [%b, %else]     =>    join:  %s = phi [%a, %then], [%x, %else]
    ///   later: %s = select %c, %p, %x
    /// ```
    fn select_to_phi(&mut self, ty: Type) -> Option<Value> {
        let operands = self.operands::<3>();
        if self.has_one_use(operands[0]) {
            return None;
        }
        let mut candidates = SmallVec::<[Block; 4]>::from_slice(&[self.block()]);
        for block in operands.into_iter().filter_map(|operand| self.f.def_block(operand)) {
            if !candidates.contains(&block) {
                candidates.push(block);
            }
        }
        let (block, inputs) =
            candidates.into_iter().find_map(|block| Some((block, self.inputs_in(block)?)))?;
        let (start, loc) = (self.f.start_of(block), self.loc);
        Some(Builder::new(self.f, start, loc).phi(ty, &inputs))
    }

    /// What the select chooses on each edge into `block`, if that is settled and available on all.
    fn inputs_in(&self, block: Block) -> Option<SmallVec<[(Block, Value); 4]>> {
        let ([condition, a, b], f, tree) = (self.operands(), &*self.f, self.sweep.tree());
        let head = tree.idom(block)?;
        let Branch { condition: tested, if_true, if_false } = f.branch(head)?;
        let arms = match f.resolve(tested) {
            _ if if_true == if_false => return None,
            tested if tested == condition => [(if_true, a), (if_false, b)],
            tested if self.inverse_of(tested) == Some(condition) => [(if_false, a), (if_true, b)],
            _ => return None,
        };
        let is_only_way_in =
            arms.map(|(arm, _)| self.sweep.preds(arm).all(|pred| pred == head || tree.dominates(arm, pred)));
        let input = |pred: Block| {
            let dominates_edge = |&side: &usize| {
                (pred, block) == (head, arms[side].0)
                    || is_only_way_in[side] && tree.dominates(arms[side].0, pred)
            };
            let chosen = arms[(0..2).find(dominates_edge)?].1;
            let own_phi = f.def_inst(chosen).filter(|&def| f.is_phi(def) && f.block_of(def) == block);
            let input =
                own_phi.map_or(Some(chosen), |phi| f.phi_input(phi, pred).map(|input| f.resolve(input)))?;
            let is_available = f
                .def_inst(input)
                .is_none_or(|def| !f.is_terminator(def) && tree.dominates(f.block_of(def), pred));
            is_available.then_some((pred, input))
        };
        self.sweep.preds(block).map(input).collect()
    }

    /// `phi [x, undef]` is `x` wherever `x` is defined.
    pub(super) fn phi_with_undef(&mut self) -> Option<Value> {
        let (f, phi) = (&*self.f, self.inst);
        let mut defined =
            f.args(phi).iter().copied().filter(|&input| !f.is_undef(input) && input != f.result(phi));
        let only = defined.next().filter(|&first| defined.all(|other| other == first))?;
        let is_above = |def| {
            let home = f.block_of(def);
            home != self.block() && !f.is_terminator(def) && self.sweep.tree().dominates(home, self.block())
        };
        f.def_inst(only).is_none_or(is_above).then_some(only)
    }

    /// A loop's variable that starts as a constant, and that a round with that value leaves as it is.
    pub(super) fn steady_phi(&mut self) -> Option<Value> {
        const DEEPEST: u32 = 4;
        let (phi, &[a, b]) = (self.f.result(self.inst), self.f.args(self.inst)) else { return None };
        let (start, next) = if self.f.is_const(a) { (a, b) } else { (b, a) };
        let bits = self.f.as_bits(start).filter(|_| matches!(self.f.ty(phi), Type::Int(..=64)))?;
        (self.evaluate_with(next, (phi, bits), DEEPEST)? == bits).then_some(start)
    }

    /// The bits of `value`, if they follow from those that one value is `assumed` to have.
    fn evaluate_with(&self, value: Value, assumed: (Value, u64), depth: u32) -> Option<u64> {
        let value = self.f.resolve(value);
        if let Some(bits) = self.f.as_bits(value).or((value == assumed.0).then_some(assumed.1)) {
            return Some(bits);
        }
        let evaluate = |operand| self.evaluate_with(operand, assumed, depth.checked_sub(1)?);
        match self.f.def_op(value)? {
            (Op::Select, &[condition, a, b]) => evaluate(if evaluate(condition)? == 1 { a } else { b }),
            (op, &[a, b]) if matches!(op, Op::ICmp(_)) || op.info().shape == Shape::Int(2) => {
                let ty = Some(self.f.ty(a)).filter(|ty| matches!(ty, Type::Int(..=64)))?;
                fold::evaluate(op, self.f.ty(value), &[(ty, evaluate(a)?), (ty, evaluate(b)?)])
            }
            _ => None,
        }
    }
}
