//! Floating-point arithmetic, comparisons and conversions.

use smallvec::SmallVec;

use super::Selector;
use super::extremes::MAX;
use super::integer::Alu;
use crate::amdgpu::isa::Modifiers;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::machine::{Bank, Src, Word, Words};
use crate::mir::generic::FloatCond;
use crate::mir::{Flags, FloatKind, Inst, Op, Type, Value};

/// An operation's opcodes for half, float and double.
pub(super) type ByWidth = [Opcode; 3];

pub(super) const ADD: ByWidth = [V_ADD_F16, V_ADD_F32, V_ADD_F64];
pub(super) const MUL: ByWidth = [V_MUL_F16, V_MUL_F32, V_MUL_F64];
pub(super) const FMA: ByWidth = [V_FMA_F16, V_FMA_F32, V_FMA_F64];
pub(super) const RCP: ByWidth = [V_RCP_F16, V_RCP_F32, V_RCP_F64];
pub(super) const DIV_FIXUP: ByWidth = [V_DIV_FIXUP_F16, V_DIV_FIXUP_F32, V_DIV_FIXUP_F64];
pub(super) const FREXP_MANT: ByWidth = [V_FREXP_MANT_F16, V_FREXP_MANT_F32, V_FREXP_MANT_F64];
pub(super) const FREXP_EXP: ByWidth = [V_FREXP_EXP_I16_F16, V_FREXP_EXP_I32_F32, V_FREXP_EXP_I32_F64];
pub(super) const CLASS: ByWidth = [V_CMP_CLASS_F16, V_CMP_CLASS_F32, V_CMP_CLASS_F64];

/// How `s_getreg` and `s_setreg` name two bits of the MODE register, from the fourth.
const F32_DENORMALS: u32 = 1 << 11 | 4 << 6 | 1;

/// The comparisons in the order of [`FloatCond`], from `oeq` to `une`.
const COMPARES: [ByWidth; 14] = [
    [V_CMP_EQ_F16, V_CMP_EQ_F32, V_CMP_EQ_F64],
    [V_CMP_GT_F16, V_CMP_GT_F32, V_CMP_GT_F64],
    [V_CMP_GE_F16, V_CMP_GE_F32, V_CMP_GE_F64],
    [V_CMP_LT_F16, V_CMP_LT_F32, V_CMP_LT_F64],
    [V_CMP_LE_F16, V_CMP_LE_F32, V_CMP_LE_F64],
    [V_CMP_LG_F16, V_CMP_LG_F32, V_CMP_LG_F64],
    [V_CMP_O_F16, V_CMP_O_F32, V_CMP_O_F64],
    [V_CMP_U_F16, V_CMP_U_F32, V_CMP_U_F64],
    [V_CMP_NLG_F16, V_CMP_NLG_F32, V_CMP_NLG_F64],
    [V_CMP_NLE_F16, V_CMP_NLE_F32, V_CMP_NLE_F64],
    [V_CMP_NLT_F16, V_CMP_NLT_F32, V_CMP_NLT_F64],
    [V_CMP_NGE_F16, V_CMP_NGE_F32, V_CMP_NGE_F64],
    [V_CMP_NGT_F16, V_CMP_NGT_F32, V_CMP_NGT_F64],
    [V_CMP_NEQ_F16, V_CMP_NEQ_F32, V_CMP_NEQ_F64],
];

/// What the scalar unit can do instead, from RDNA 3.5 on.
const SCALAR_TWINS: [(Opcode, Opcode); 14] = [
    (V_ADD_F32, S_ADD_F32),
    (V_SUB_F32, S_SUB_F32),
    (V_MUL_F32, S_MUL_F32),
    (V_FMA_F32, S_FMAC_F32),
    (V_FLOOR_F32, S_FLOOR_F32),
    (V_CEIL_F32, S_CEIL_F32),
    (V_TRUNC_F32, S_TRUNC_F32),
    (V_RNDNE_F32, S_RNDNE_F32),
    (V_CVT_F32_I32, S_CVT_F32_I32),
    (V_CVT_F32_U32, S_CVT_F32_U32),
    (V_CVT_I32_F32, S_CVT_I32_F32),
    (V_CVT_U32_F32, S_CVT_U32_F32),
    (V_CVT_F32_F16, S_CVT_F32_F16),
    (V_CVT_F16_F32, S_CVT_F16_F32),
];

/// The operations that are one instruction on their operands as they are.
fn direct(op: Op) -> Option<ByWidth> {
    Some(match op {
        Op::FMul => MUL,
        Op::Fma | Op::FMulAdd => FMA,
        Op::FFloor => [V_FLOOR_F16, V_FLOOR_F32, V_FLOOR_F64],
        Op::FCeil => [V_CEIL_F16, V_CEIL_F32, V_CEIL_F64],
        Op::FTrunc => [V_TRUNC_F16, V_TRUNC_F32, V_TRUNC_F64],
        Op::FRint => [V_RNDNE_F16, V_RNDNE_F32, V_RNDNE_F64],
        _ => return None,
    })
}

fn conversion(op: Op, from: Type, to: Type) -> Option<Opcode> {
    Some(match (op, from, to) {
        (Op::FpExt, Type::F16, Type::F32) => V_CVT_F32_F16,
        (Op::FpExt, Type::F32, Type::F64) => V_CVT_F64_F32,
        (Op::FpTrunc, Type::F32, Type::F16) => V_CVT_F16_F32,
        (Op::FpTrunc, Type::F64, Type::F32) => V_CVT_F32_F64,
        (Op::SiToFp, Type::I16, Type::F16) => V_CVT_F16_I16,
        (Op::UiToFp, Type::I16, Type::F16) => V_CVT_F16_U16,
        (Op::SiToFp, Type::I32, Type::F32) => V_CVT_F32_I32,
        (Op::UiToFp, Type::I32, Type::F32) => V_CVT_F32_U32,
        (Op::SiToFp, Type::I32, Type::F64) => V_CVT_F64_I32,
        (Op::UiToFp, Type::I32, Type::F64) => V_CVT_F64_U32,
        (Op::FpToSi, Type::F32, Type::I32) => V_CVT_I32_F32,
        (Op::FpToUi, Type::F32, Type::I32) => V_CVT_U32_F32,
        (Op::FpToSi, Type::F64, Type::I32) => V_CVT_I32_F64,
        (Op::FpToUi, Type::F64, Type::I32) => V_CVT_U32_F64,
        _ => return None,
    })
}

/// The column of [`ByWidth`] for a type.
pub(super) fn column(ty: Type) -> Option<usize> {
    match ty {
        Type::F16 => Some(0),
        Type::F32 => Some(1),
        Type::F64 => Some(2),
        _ => None,
    }
}

impl Selector<'_> {
    /// A float as a source, with the negations and magnitudes that made it as modifiers.
    pub(super) fn float_src(&mut self, mut value: Value) -> Src {
        let (mut neg, mut abs) = (false, false);
        // A legal chain is short; the bound only keeps a long one from being walked by each user.
        for _ in 0..4 {
            match self.f.def_op(value) {
                Some((Op::FNeg, &[x])) => (value, neg) = (x, neg ^ !abs),
                Some((Op::FAbs, &[x])) => (value, abs) = (x, true),
                _ => break,
            }
        }
        let words = self.words(value);
        if (neg || abs) && words.iter().all(|word| word.constant().is_some()) {
            let sign = self.sign_bit(self.f.ty(value));
            let words = if abs { self.with_top_word(words, Alu::And, !sign) } else { words };
            return if neg { self.with_top_word(words, Alu::Xor, sign) } else { words }.into();
        }
        Src { words, neg, abs }
    }

    /// The negation of `value` as a source.
    fn negated_src(&mut self, value: Value) -> Src {
        let (src, sign) = (self.float_src(value), self.sign_bit(self.f.ty(value)));
        if src.constant().is_some() {
            self.with_top_word(src.words, Alu::Xor, sign).into()
        } else {
            src.negated()
        }
    }

    fn sign_bit(&self, ty: Type) -> u32 {
        1 << ((self.bits(ty) - 1) % 32)
    }

    fn with_top_word(&mut self, mut words: Words, op: Alu, bits: u32) -> Words {
        let top = words.len() - 1;
        words[top] = self.alu(op, words[top], bits);
        words
    }

    /// Each operand as a source: floats with their modifiers.
    pub(super) fn srcs(&mut self, args: &[Value]) -> SmallVec<[Src; 4]> {
        let mut srcs = SmallVec::new();
        for &arg in args {
            srcs.push(if column(self.f.ty(arg)).is_some() {
                self.float_src(arg)
            } else {
                self.words(arg).into()
            });
        }
        srcs
    }

    pub(super) fn float(&mut self, inst: Inst) -> Option<Words> {
        let (op, args) = (self.f.op(inst), self.f.args(inst));
        let (from, ty) = (self.f.ty(*args.first()?), self.f.ty(self.f.result(inst)));
        if let Some(opcode) = conversion(op, from, ty) {
            let srcs = self.srcs(args);
            let mut words = self.on_either_unit(opcode, &srcs);
            // A division of uniform `i32`s starts with a scaled reciprocal, and the scalar unit can do the rest.
            let is_scaled = matches!(self.f.def_op(args[0]), Some((Op::FMul, _)));
            if op == Op::FpToUi && is_scaled && !self.uniformity.is_divergent(self.f.result(inst)) {
                words[0] = Word::Value(self.e.in_bank(words[0], Bank::Scalar));
            }
            return Some(words);
        }
        let (column, sign) = (column(ty)?, self.sign_bit(ty));
        Some(match op {
            Op::FNeg | Op::FAbs => {
                let words = self.words(args[0]);
                let (alu, bits) = if op == Op::FNeg { (Alu::Xor, sign) } else { (Alu::And, sign - 1) };
                self.with_top_word(words, alu, bits)
            }
            Op::FCopySign => {
                let (mut words, signs) = (self.words(args[0]), self.words(args[1]));
                let top = words.len() - 1;
                words[top] =
                    self.e.word(V_BFI_B32, &[(sign - 1).into(), words[top].into(), signs[top].into()]);
                words
            }
            Op::FCanonicalize => {
                let x = self.float_src(args[0]);
                self.e.op(MAX[column], &[x.clone(), x])
            }
            Op::FMinNum | Op::FMaxNum | Op::FMinimumNum | Op::FMaximumNum => self.extreme(inst)?,
            Op::FAdd | Op::FSub => self.add_floats(inst, column),
            Op::FDiv if ty != Type::F16 => self.divide(args[0], args[1], column),
            Op::FLdexp => self.scale(args[0], args[1], column)?,
            Op::FFrexp => self.split_exponent(inst, column)?,
            _ => {
                let (opcodes, srcs) = (direct(op)?, self.srcs(args));
                self.on_either_unit(opcodes[column], &srcs)
            }
        })
    }

    fn on_either_unit(&mut self, opcode: Opcode, srcs: &[Src]) -> Words {
        let is_scalar = srcs.iter().all(|src| !src.neg && !src.abs && self.e.are_scalar(&src.words));
        let twin =
            is_scalar.then(|| SCALAR_TWINS.iter().find(|row| row.0 == opcode)).flatten().map(|row| row.1);
        self.e.op(twin.filter(|twin| twin.exists_on(self.e.subtarget.chip)).unwrap_or(opcode), srcs)
    }

    /// The sum or difference `inst` as `x × y + z`, if it may be fused so. Each says whether it is negated.
    pub(super) fn contracted(&self, inst: Inst) -> Option<[(Value, bool); 3]> {
        let ([a, b], subtracts) = (self.f.first_args(inst), self.f.op(inst) == Op::FSub);
        let contracts = |inst: Inst| self.f.flags(inst).contains(Flags::CONTRACT);
        [((a, false), (b, subtracts)), ((b, subtracts), (a, false))].into_iter().find_map(
            |(product, addend)| {
                let mul = self.sole_def(product.0).filter(|&mul| self.f.op(mul) == Op::FMul)?;
                let [x, y] = self.f.first_args(mul);
                (contracts(inst) && contracts(mul)).then_some([(x, false), (y, product.1), addend])
            },
        )
    }

    /// An operation that stays where it is, between the instructions that change the rounding mode.
    pub(super) fn strict(&mut self, opcodes: ByWidth, args: &[Value], negates_last: bool) -> Option<Words> {
        let (&last, ty) = args.last().map(|last| (last, self.f.ty(*last)))?;
        let opcode = opcodes[column(ty)?];
        (args.len() == opcode.info().srcs().len() && args.iter().all(|&arg| self.f.ty(arg) == ty))
            .then_some(())?;
        let mut srcs = self.srcs(args);
        if negates_last {
            srcs[args.len() - 1] = self.negated_src(last);
        }
        let inst =
            self.e.sized(opcode, Modifiers::default(), [self.size(ty) as u8, 0], &srcs, Flags::VOLATILE);
        Some(self.e.results(inst))
    }

    fn add_floats(&mut self, inst: Inst, column: usize) -> Words {
        let [a, b] = self.f.first_args(inst);
        let subtracts = self.f.op(inst) == Op::FSub;
        let signed =
            |this: &mut Self, x, negate| if negate { this.negated_src(x) } else { this.float_src(x) };
        if let Some(operands) = self.contracted(inst) {
            let srcs = operands.map(|(x, negate)| signed(self, x, negate));
            return self.on_either_unit(FMA[column], &srcs);
        }
        match [Some(V_SUB_F16), Some(V_SUB_F32), None][column].filter(|_| subtracts) {
            Some(subtract) => {
                let srcs = self.srcs(&[a, b]);
                self.on_either_unit(subtract, &srcs)
            }
            None => {
                let srcs = [self.float_src(a), signed(self, b, subtracts)];
                self.on_either_unit(ADD[column], &srcs)
            }
        }
    }

    /// Correctly rounded: scale both operands out of the denormal range, refine a reciprocal and then
    /// the quotient by Newton's method, undo the scale in the last step and patch the special cases.
    fn divide(&mut self, a: Value, b: Value, column: usize) -> Words {
        let is_double = self.f.ty(a) == Type::F64;
        let (scale, last_step, size) = if is_double {
            (V_DIV_SCALE_F64, V_DIV_FMAS_F64, 2)
        } else {
            (V_DIV_SCALE_F32, V_DIV_FMAS_F32, 1)
        };
        let one: Src = match is_double {
            true => super::wide::constant_pair(FloatKind::Double.encode(1.0)).into(),
            false => 1f32.to_bits().into(),
        };
        let [a, b] = [a, b].map(|x| Src::from(self.words(x)));
        let divisor = Src::from(&self.e.op(scale, &[b.clone(), b.clone(), a.clone()])[..size]).negated();
        let scaled = self.e.op(scale, &[a.clone(), b.clone(), a.clone()]);
        let (dividend, was_scaled) = (Src::from(&scaled[..size]), Src::from(&scaled[size..]));
        let mut reciprocal = Src::from(self.e.op(RCP[column], &[divisor.clone().negated()]));

        // The remainders are denormal, so they must not be flushed.
        let restore = if is_double { None } else { self.keep_denormals() };
        let fma = |this: &mut Self, x: &Src, y: &Src, z: &Src| {
            Src::from(this.e.op(FMA[column], &[x.clone(), y.clone(), z.clone()]))
        };
        for _ in 0..size {
            let error = fma(self, &divisor, &reciprocal, &one);
            reciprocal = fma(self, &error, &reciprocal, &reciprocal);
        }
        let mut quotient = Src::from(self.e.op(MUL[column], &[dividend.clone(), reciprocal.clone()]));
        let mut remainder = fma(self, &divisor, &quotient, &dividend);
        if !is_double {
            quotient = fma(self, &remainder, &reciprocal, &quotient);
            remainder = fma(self, &divisor, &quotient, &dividend);
        }
        if let Some(mode) = restore {
            self.set_denormals(mode);
        }
        let quotient = self.e.op(last_step, &[remainder, reciprocal, quotient, was_scaled]);
        self.e.op(DIV_FIXUP[column], &[quotient.into(), b, a])
    }

    /// Makes `float` arithmetic keep denormals. Returns the mode to go back to, if that may be another.
    fn keep_denormals(&mut self) -> Option<Word> {
        const KEEP: u32 = 3;
        let before = match self.floats.fields()[0] {
            Some(KEEP) => return None,
            Some(known) => Word::Const(known),
            None => self.e.word(S_GETREG_B32, &[F32_DENORMALS.into()]),
        };
        self.set_denormals(Word::Const(KEEP));
        Some(before)
    }

    fn set_denormals(&mut self, mode: Word) {
        match (mode.constant(), self.floats.fields()[1]) {
            // This one is quicker, but sets the mode of the other types too.
            (Some(mode), Some(others)) if S_DENORM_MODE.exists_on(self.e.subtarget.chip) => {
                self.e.op(S_DENORM_MODE, &[(mode | others << 2).into()])
            }
            (Some(mode), _) => self.e.op(S_SETREG_IMM32_B32, &[F32_DENORMALS.into(), mode.into()]),
            (None, _) => self.e.op(S_SETREG_B32, &[F32_DENORMALS.into(), mode.into()]),
        };
    }

    fn scale(&mut self, x: Value, exponent: Value, column: usize) -> Option<Words> {
        let bits = self.bits(self.f.ty(exponent));
        let mut exponent = (bits <= 32).then(|| self.extended(exponent, true))?;
        // The instruction for halves reads sixteen bits of the exponent.
        if self.f.ty(x) == Type::F16 && bits > 16 {
            let raised = self.alu(Alu::SMax, exponent, i32::from(i16::MIN) as u32);
            exponent = self.alu(Alu::SMin, raised, i16::MAX as u32);
        }
        let x = self.float_src(x);
        Some(self.e.op([V_LDEXP_F16, V_LDEXP_F32, V_LDEXP_F64][column], &[x, exponent.into()]))
    }

    fn split_exponent(&mut self, inst: Inst, column: usize) -> Option<Words> {
        let x = self.f.args(inst)[0];
        let (is_half, x) = (self.f.ty(x) == Type::F16, [self.float_src(x)]);
        let (mut words, exponent) = (self.e.op(FREXP_MANT[column], &x), self.e.word(FREXP_EXP[column], &x));
        words.push(if is_half {
            self.e.word(V_BFE_I32, &[exponent.into(), 0.into(), 16.into()])
        } else {
            exponent
        });
        (self.size(self.f.ty(self.f.defs(inst)[1])) == 1).then_some(words)
    }

    pub(super) fn compare_floats(&mut self, cond: FloatCond, args: [Value; 2]) -> Option<Words> {
        let column = column(self.f.ty(args[0]))?;
        if let FloatCond::False | FloatCond::True = cond {
            return Some(self.mask_of(cond == FloatCond::True));
        }
        let srcs = self.srcs(&args);
        Some(self.e.op(COMPARES[cond as usize - 1][column], &srcs))
    }

    /// LLVM and the hardware number the ten classes alike.
    pub(super) fn classify(&mut self, inst: Inst, classes: u16) -> Option<Words> {
        let x = self.f.args(inst)[0];
        let (opcode, x) = (CLASS[column(self.f.ty(x))?], self.float_src(x));
        Some(self.e.op(opcode, &[x, Word::Const(u32::from(classes) & 0x3ff).into()]))
    }
}
