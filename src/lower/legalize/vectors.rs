//! The instructions that build vectors and pick their lanes.

use super::parts::Parts;
use super::{Legalizer, Outcome};
use crate::mir::generic::IntCond;
use crate::mir::{Inst, Op, Type, Value};

impl Legalizer<'_> {
    pub(super) fn rearrange(&mut self, inst: Inst, is_computed: bool) -> Outcome {
        let (op, args) = (self.f.op(inst), Parts::from_slice(self.f.args(inst)));
        let undef = |this: &mut Self| this.f.undef(this.f.ty(args[0]).lane());
        let index = args[args.len() - 1];
        let known = self
            .f
            .as_bits(index)
            .map(|lane| lane.try_into().ok().filter(|&lane| lane < self.f.ty(args[0]).lanes()));
        match (op, known) {
            (Op::BuildVector, _) if is_computed => Outcome::Kept,
            (Op::BuildVector, _) => Outcome::Split(args),
            (Op::ExtractElement, Some(None)) => undef(self).into(),
            (Op::ExtractElement, Some(Some(_))) if is_computed && !self.has_known_lanes(args[0]) => {
                Outcome::Kept
            }
            (Op::ExtractElement, Some(Some(lane))) => self.lane(inst, args[0], lane).into(),
            (Op::InsertElement, Some(None)) => args[0].into(),
            _ if is_computed && self.takes(inst) => Outcome::Kept,
            (Op::ExtractElement, None) => {
                let lanes = self.parts(inst, args[0]);
                let tests = self.test_index(inst, index, 1..lanes.len());
                let b = &mut self.before(inst);
                tests
                    .iter()
                    .zip(&lanes[1..])
                    .fold(lanes[0], |chosen, (&test, &lane)| b.select(test, lane, chosen))
                    .into()
            }
            (Op::InsertElement, Some(Some(lane))) => {
                let mut lanes = self.parts(inst, args[0]);
                lanes[usize::from(lane)] = args[1];
                Outcome::Split(lanes)
            }
            (Op::InsertElement, None) => {
                let lanes = self.parts(inst, args[0]);
                let tests = self.test_index(inst, index, 0..lanes.len());
                let b = &mut self.before(inst);
                Outcome::Split(
                    tests.iter().zip(lanes).map(|(&test, lane)| b.select(test, args[1], lane)).collect(),
                )
            }
            _ => {
                let length = u64::from(self.f.ty(args[0]).lanes());
                let mask = self.parts(inst, index);
                let pick = |at: Value| match self.f.as_bits(at) {
                    Some(at) => self.lane(inst, args[(at / length) as usize], (at % length) as u16),
                    None => undef(self),
                };
                Outcome::Split(mask.into_iter().map(pick).collect())
            }
        }
    }

    fn has_known_lanes(&self, vector: Value) -> bool {
        self.f.is_const(vector) || matches!(self.f.def_op(vector), Some((Op::BuildVector, _)))
    }

    /// Whether `index` names each of `lanes`. An index beyond the vector gives poison, so its high bits
    /// do not matter.
    fn test_index(&mut self, inst: Inst, index: Value, lanes: std::ops::Range<usize>) -> Parts {
        let b = &mut self.before(inst);
        let index = b.resize(Op::ZExt, Type::I32, index);
        lanes.map(|lane| b.icmp(IntCond::Eq, index, lane as i64)).collect()
    }
}
