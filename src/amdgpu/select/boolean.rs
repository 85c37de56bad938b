//! Booleans: comparisons, logic on lane masks, and choosing between values.
//!
//! Every boolean has a lane mask. Where a uniform one steers the scalar unit, its comparison is made
//! again right there, for SCC, and the mask is often left dead.

use smallvec::smallvec;

use super::Selector;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Format, Reg};
use crate::amdgpu::machine::{MaskOp, Src, Word, Words, mask_regs};
use crate::mir::generic::IntCond;
use crate::mir::{Inst, Op, Type, Value};

/// The comparisons in the order of [`IntCond`]: on the scalar unit, and on 32 and 64 bits in each lane.
const COMPARES: [[Opcode; 3]; 10] = [
    [S_CMP_EQ_U32, V_CMP_EQ_U32, V_CMP_EQ_U64],
    [S_CMP_LG_U32, V_CMP_NE_U32, V_CMP_NE_U64],
    [S_CMP_LT_U32, V_CMP_LT_U32, V_CMP_LT_U64],
    [S_CMP_LE_U32, V_CMP_LE_U32, V_CMP_LE_U64],
    [S_CMP_GT_U32, V_CMP_GT_U32, V_CMP_GT_U64],
    [S_CMP_GE_U32, V_CMP_GE_U32, V_CMP_GE_U64],
    [S_CMP_LT_I32, V_CMP_LT_I32, V_CMP_LT_I64],
    [S_CMP_LE_I32, V_CMP_LE_I32, V_CMP_LE_I64],
    [S_CMP_GT_I32, V_CMP_GT_I32, V_CMP_GT_I64],
    [S_CMP_GE_I32, V_CMP_GE_I32, V_CMP_GE_I64],
];

/// How many operations on masks are looked through.
const LOGIC_DEPTH: u32 = 3;

impl Selector<'_> {
    pub(super) fn mask_of(&self, value: bool) -> Words {
        smallvec![if value { Word::ONES } else { Word::ZERO }; self.size(Type::I1)]
    }

    pub(super) fn exec(&mut self) -> Words {
        mask_regs(Reg::EXEC_LO, self.e.subtarget.wave)
            .map(|reg| Word::Value(self.e.f.physical(reg)))
            .collect()
    }

    /// `op(a, b)`, without an instruction if a constant decides it.
    pub(super) fn mask_op(&mut self, op: MaskOp, a: &[Word], b: &[Word]) -> Words {
        let truth = |mask: &[Word]| mask[0].constant().map(|bits| bits != 0);
        match (op, truth(a), truth(b)) {
            (MaskOp::AND | MaskOp::AND_NOT, Some(false), _)
            | (MaskOp::AND | MaskOp::OR_NOT, _, Some(true))
            | (MaskOp::OR | MaskOp::OR_NOT, Some(true), _)
            | (MaskOp::OR | MaskOp::XOR | MaskOp::AND_NOT, _, Some(false)) => a.into(),
            (MaskOp::AND, Some(true), _) | (MaskOp::OR | MaskOp::XOR, Some(false), _) => b.into(),
            (MaskOp::AND, _, Some(false)) | (MaskOp::AND_NOT, _, Some(true)) => self.mask_of(false),
            (MaskOp::OR, _, Some(true)) | (MaskOp::OR_NOT, _, Some(false)) => self.mask_of(true),
            _ => self.e.op(op.opcode(self.e.subtarget.wave), &[a.into(), b.into()]),
        }
    }

    /// The `x` of which `value` is the negation.
    fn negation_of(&self, value: Value) -> Option<Value> {
        match self.f.def_op(value)? {
            (Op::Xor, &[x, one] | &[one, x]) if self.f.as_bits(one) == Some(1) => Some(x),
            _ => None,
        }
    }

    /// The mask of `value` or of its negation.
    pub(super) fn mask(&mut self, value: Value, negate: bool) -> Words {
        if negate && let Some(x) = self.negation_of(value) {
            return self.words(x);
        }
        let mask = self.words(value);
        if !negate {
            return mask;
        }
        match self.is_cheap_to_negate(value, LOGIC_DEPTH).then(|| self.negated(value)).flatten() {
            Some(negated) => negated,
            None if let Some(bits) = mask[0].constant() => self.mask_of(bits == 0),
            None => {
                let exec = self.exec();
                self.mask_op(MaskOp::AND_NOT, &exec, &mask)
            }
        }
    }

    /// `value` as a conjunction or a disjunction of two others.
    fn as_junction(&self, value: Value) -> Option<(MaskOp, [Value; 2])> {
        match self.f.def_op(value)? {
            (Op::And, &[a, b]) => Some((MaskOp::AND, [a, b])),
            (Op::Or, &[a, b]) => Some((MaskOp::OR, [a, b])),
            (Op::Select, &[a, b, other]) if self.f.as_bits(other) == Some(0) => Some((MaskOp::AND, [a, b])),
            (Op::Select, &[a, other, b]) if self.f.as_bits(other) == Some(1) => Some((MaskOp::OR, [a, b])),
            _ => None,
        }
    }

    /// Whether `value` is comparisons, joined by logic, that nothing else uses and that this block makes.
    fn is_cheap_to_negate(&self, value: Value, depth: u32) -> bool {
        let is_here = |inst| self.blocks[self.f.block_of(inst)] == Some(self.e.block());
        self.sole_def(value).filter(|&inst| is_here(inst)).is_some_and(|inst| match self.as_junction(value) {
            Some((_, parts)) => {
                depth > 0 && parts.iter().all(|&part| self.is_cheap_to_negate(part, depth - 1))
            }
            None => matches!(self.f.op(inst), Op::ICmp(_) | Op::FCmp(_) | Op::IsFpClass(_)),
        })
    }

    /// Computes such a value again, the other way round.
    fn negated(&mut self, value: Value) -> Option<Words> {
        let Some((op, [a, b])) = self.as_junction(value) else {
            return self.compare(self.f.def_inst(value)?, true);
        };
        let (a, b) = (self.negated(a)?, self.negated(b)?);
        Some(self.mask_op(if op == MaskOp::AND { MaskOp::OR } else { MaskOp::AND }, &a, &b))
    }

    /// `mask` without its inactive lanes.
    pub(super) fn confined(&mut self, mask: &[Word]) -> Words {
        let exec = self.exec();
        if self.is_confined(mask[0], LOGIC_DEPTH) {
            mask.into()
        } else {
            self.mask_op(MaskOp::AND, mask, &exec)
        }
    }

    /// Whether the mask that starts with `word` is known to have no inactive lane.
    fn is_confined(&self, word: Word, depth: u32) -> bool {
        let Word::Value(value) = word else { return word == Word::ZERO };
        let (block, wave) = (self.e.block(), self.e.subtarget.wave);
        let f = &self.e.f;
        let inst = f.def_inst(value).filter(|&inst| f.block_of(inst) == block && depth > 0);
        let Some((inst, opcode)) = inst.and_then(|inst| Some((inst, f.op(inst).opcode()?))) else {
            return f.as_physical(value) == Some(Reg::EXEC_LO);
        };
        let is = |op: MaskOp| opcode == op.opcode(wave);
        if !(is(MaskOp::AND) || is(MaskOp::AND_NOT) || is(MaskOp::OR) || is(MaskOp::XOR)) {
            return opcode.info().format == Format::Vopc;
        }
        let operands = [0, wave.mask_dwords().into()].map(|index: usize| Word::of(f, f.args(inst)[index]));
        let [a, b] = operands.map(|operand| self.is_confined(operand, depth - 1));
        a && (b || is(MaskOp::AND_NOT)) || (a || b) && is(MaskOp::AND)
    }

    pub(super) fn logic(&mut self, inst: Inst) -> Option<Words> {
        if let Some(x) = self.negation_of(self.f.result(inst)) {
            return Some(self.mask(x, true));
        }
        let op = match self.f.op(inst) {
            Op::And | Op::Mul | Op::UMin | Op::SMax => MaskOp::AND,
            Op::Or | Op::UMax | Op::SMin => MaskOp::OR,
            Op::Xor | Op::Add | Op::Sub => MaskOp::XOR,
            // Any amount but zero gives poison.
            Op::Shl | Op::LShr | Op::AShr => return Some(self.words(self.f.args(inst)[0])),
            _ => return None,
        };
        let [a, b] = self.f.first_args(inst);
        let (a, b) = if self.costly_negation(a).is_some() { (b, a) } else { (a, b) };
        let a = self.words(a);
        Some(self.combine_with(op, &a, b, false))
    }

    /// The `x` of which `value` is the negation, if computing that takes an instruction of its own.
    fn costly_negation(&self, value: Value) -> Option<Value> {
        self.negation_of(value).filter(|&x| !self.is_cheap_to_negate(x, LOGIC_DEPTH))
    }

    /// `op(a, b)` or, with `negate`, `op(a, not b)`.
    fn combine_with(&mut self, op: MaskOp, a: &[Word], b: Value, negate: bool) -> Words {
        let (b, negate) = self.costly_negation(b).map_or((b, negate), |x| (x, !negate));
        let (op, b) = match op {
            MaskOp::AND if negate && !self.is_cheap_to_negate(b, LOGIC_DEPTH) => {
                (MaskOp::AND_NOT, self.words(b))
            }
            MaskOp::OR if negate && !self.is_cheap_to_negate(b, LOGIC_DEPTH) => {
                (MaskOp::OR_NOT, self.words(b))
            }
            _ => (op, self.mask(b, negate)),
        };
        self.mask_op(op, a, &b)
    }

    /// The mask of a comparison or of its negation. None for any other instruction.
    pub(super) fn compare(&mut self, inst: Inst, negate: bool) -> Option<Words> {
        match self.f.op(inst) {
            Op::ICmp(cond) => Some(
                self.compare_integers(if negate { cond.inverted() } else { cond }, self.f.first_args(inst)),
            ),
            Op::FCmp(cond) => {
                self.compare_floats(if negate { cond.inverted() } else { cond }, self.f.first_args(inst))
            }
            Op::IsFpClass(classes) => self.classify(inst, if negate { !classes } else { classes }),
            _ => None,
        }
    }

    pub(super) fn compare_integers(&mut self, cond: IntCond, args: [Value; 2]) -> Words {
        let [a, b] = self.compared_words(cond, args);
        self.compare_words(cond, &a, &b)
    }

    /// The operands of an integer comparison, in whole dwords and as few as will do.
    fn compared_words(&mut self, cond: IntCond, args: [Value; 2]) -> [Words; 2] {
        let ty = self.f.ty(args[0]);
        let [mut a, mut b] = args.map(|arg| match ty {
            Type::I1 => {
                self.choose_words(arg, &[if cond.is_signed() { Word::ONES } else { 1.into() }], &[Word::ZERO])
            }
            _ if self.size(ty) == 1 => smallvec![self.extended(arg, cond.is_signed())],
            _ => self.words(arg),
        });
        // Sign extension keeps both orders, and zero extension makes the signed one unsigned.
        let fit = |fits: fn(crate::opt::Bits, u32) -> bool| args.iter().all(|&arg| fits(self.known(arg), 32));
        if ty == Type::I64
            && (fit(crate::opt::Bits::fits_signed)
                || !cond.is_signed() && fit(crate::opt::Bits::fits_unsigned))
        {
            a.truncate(1);
            b.truncate(1);
        }
        [a, b]
    }

    /// The scalar instruction for a comparison, if there is one.
    fn scalar_compare(&self, cond: IntCond, a: &[Word], b: &[Word]) -> Option<Opcode> {
        match (cond, a.len()) {
            _ if !self.e.are_scalar(a) || !self.e.are_scalar(b) => None,
            (_, 1) => Some(COMPARES[cond as usize][0]),
            (IntCond::Eq, _) => Some(S_CMP_EQ_U64),
            (IntCond::Ne, _) => Some(S_CMP_LG_U64),
            _ => None,
        }
    }

    pub(super) fn compare_words(&mut self, cond: IntCond, a: &[Word], b: &[Word]) -> Words {
        match self.scalar_compare(cond, a, b) {
            Some(opcode) => {
                self.e.op(opcode, &[a.into(), b.into()]);
                self.mask_from_scc()
            }
            None => self.e.op(COMPARES[cond as usize][a.len()], &[a.into(), b.into()]),
        }
    }

    pub(super) fn mask_from_scc(&mut self) -> Words {
        let opcode = MaskOp::SELECT.opcode(self.e.subtarget.wave);
        self.e.op(opcode, &[self.mask_of(true).into(), self.mask_of(false).into()])
    }

    /// Puts a uniform boolean in SCC. Returns true if SCC has its negation instead.
    pub(super) fn set_scc(&mut self, value: Value) -> bool {
        let (value, is_negated) = self.negation_of(value).map_or((value, false), |x| (x, true));
        let is_near = |this: &mut Self, inst| {
            this.users.of(value).len() == 1 || this.blocks[this.f.block_of(inst)] == Some(this.e.block())
        };
        if let Some(inst) = self.f.def_inst(value)
            && let Op::ICmp(cond) = self.f.op(inst)
            && is_near(self, inst)
            && let [a, b] = self.compared_words(cond, self.f.first_args(inst))
            && let Some(opcode) = self.scalar_compare(cond, &a, &b)
        {
            self.e.op(opcode, &[a.into(), b.into()]);
        } else {
            let mask = self.words(value);
            self.test_any_lane(&mask);
        }
        is_negated
    }

    /// Sets SCC if `mask` has an active lane.
    pub(super) fn test_any_lane(&mut self, mask: &[Word]) {
        let exec = self.exec();
        self.e.op(MaskOp::AND.opcode(self.e.subtarget.wave), &[mask.into(), exec.into()]);
    }

    pub(super) fn choose(&mut self, condition: Value, if_true: Value, if_false: Value) -> Words {
        let (a, b) = (self.words(if_true), self.words(if_false));
        match (self.f.ty(if_true), a[0].constant(), b[0].constant()) {
            (Type::I1, _, Some(0)) => self.combine_with(MaskOp::AND, &a, condition, false),
            (Type::I1, _, Some(_)) => self.combine_with(MaskOp::OR, &a, condition, true),
            (Type::I1, Some(0), _) => self.combine_with(MaskOp::AND, &b, condition, true),
            (Type::I1, Some(_), _) => self.combine_with(MaskOp::OR, &b, condition, false),
            (Type::I1, ..) if self.uniformity.is_divergent(condition) => {
                let mask = self.words(condition);
                let (a, b) = (self.mask_op(MaskOp::AND, &a, &mask), self.mask_op(MaskOp::AND_NOT, &b, &mask));
                self.mask_op(MaskOp::OR, &a, &b)
            }
            (Type::F32, ..) if !self.e.are_scalar(&[a[0], b[0]]) => {
                let [a, b] = [if_true, if_false].map(|value| self.float_src(value));
                smallvec![self.choose_per_lane(condition, a, b)]
            }
            _ => self.choose_words(condition, &a, &b),
        }
    }

    pub(super) fn choose_words(&mut self, condition: Value, a: &[Word], b: &[Word]) -> Words {
        let is_scalar =
            !self.uniformity.is_divergent(condition) && self.e.are_scalar(a) && self.e.are_scalar(b);
        let is_negated = is_scalar && self.set_scc(condition);
        let (a, b) = if is_negated { (b, a) } else { (a, b) };
        let choose = |(&a, &b): (&Word, &Word)| match (a, b) {
            (word, Word::Undef) | (Word::Undef, word) => word,
            _ if a == b => a,
            _ if is_scalar => self.e.word(S_CSELECT_B32, &[a.into(), b.into()]),
            _ => self.choose_per_lane(condition, a.into(), b.into()),
        };
        a.iter().zip(b).map(choose).collect()
    }

    fn choose_per_lane(&mut self, condition: Value, a: Src, b: Src) -> Word {
        let (condition, a, b) = match self.negation_of(condition) {
            Some(x) => (x, b, a),
            None => (condition, a, b),
        };
        let mask = self.words(condition);
        // Where an SGPR has no room beside the mask, all such choices can share the one that spreads the mask.
        for (kept, zero, bits) in [(&a, &b, [0, u32::MAX]), (&b, &a, [u32::MAX, 0])] {
            let is_sgpr =
                kept.constant().is_none() && self.e.are_scalar(&kept.words) && !kept.neg && !kept.abs;
            if self.e.subtarget.chip.constant_bus == 1 && is_sgpr && zero.constant() == Some(0) {
                let spread = self.e.word(V_CNDMASK_B32, &[bits[0].into(), bits[1].into(), mask.into()]);
                return self.e.word(V_AND_B32, &[kept.clone(), spread.into()]);
            }
        }
        self.e.word(V_CNDMASK_B32, &[b, a, mask.into()])
    }
}
