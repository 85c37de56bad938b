//! Arithmetic on integers of at most one dword.

use super::Selector;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{ModifierFlags, Modifiers};
use crate::amdgpu::machine::Word;
use crate::mir::{Flags, Inst, Op, Value};

/// An operation that both units have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Alu {
    Add,
    Sub,
    Mul,
    UMulH,
    SMulH,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    UMin,
    UMax,
    SMin,
    SMax,
}

struct Row {
    scalar: Opcode,
    vector: Opcode,
    /// The second operand that gives the first, and the one that gives itself.
    identity: Option<u32>,
    absorbing: Option<u32>,
    fold: fn(u32, u32) -> u32,
}

impl Alu {
    #[rustfmt::skip]
    fn row(self) -> Row {
        const ONES: Option<u32> = Some(u32::MAX);
        let row = |scalar, vector, identity, absorbing, fold| Row { scalar, vector, identity, absorbing, fold };
        match self {
            Self::Add => row(S_ADD_I32, V_ADD_NC_U32, Some(0), None, u32::wrapping_add),
            Self::Sub => row(S_SUB_I32, V_SUB_NC_U32, Some(0), None, u32::wrapping_sub),
            Self::Mul => row(S_MUL_I32, V_MUL_LO_U32, Some(1), Some(0), u32::wrapping_mul),
            Self::UMulH => row(S_MUL_HI_U32, V_MUL_HI_U32, None, Some(0), |a, b| a.carrying_mul(b, 0).1),
            Self::SMulH => row(S_MUL_HI_I32, V_MUL_HI_I32, None, Some(0), |a, b| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32),
            Self::And => row(S_AND_B32, V_AND_B32, ONES, Some(0), |a, b| a & b),
            Self::Or => row(S_OR_B32, V_OR_B32, Some(0), ONES, |a, b| a | b),
            Self::Xor => row(S_XOR_B32, V_XOR_B32, Some(0), None, |a, b| a ^ b),
            Self::Shl => row(S_LSHL_B32, V_LSHLREV_B32, Some(0), None, u32::wrapping_shl),
            Self::LShr => row(S_LSHR_B32, V_LSHRREV_B32, Some(0), None, u32::wrapping_shr),
            Self::AShr => row(S_ASHR_I32, V_ASHRREV_I32, Some(0), None, |a, b| (a as i32).wrapping_shr(b) as u32),
            Self::UMin => row(S_MIN_U32, V_MIN_U32, ONES, Some(0), u32::min),
            Self::UMax => row(S_MAX_U32, V_MAX_U32, Some(0), ONES, u32::max),
            Self::SMin => row(S_MIN_I32, V_MIN_I32, None, None, |a, b| (a as i32).min(b as i32) as u32),
            Self::SMax => row(S_MAX_I32, V_MAX_I32, None, None, |a, b| (a as i32).max(b as i32) as u32),
        }
    }

    pub(super) fn of(op: Op) -> Option<Self> {
        Some(match op {
            Op::Add | Op::PtrAdd => Self::Add,
            Op::Sub => Self::Sub,
            Op::Mul => Self::Mul,
            Op::UMulH => Self::UMulH,
            Op::SMulH => Self::SMulH,
            Op::And | Op::PtrMask => Self::And,
            Op::Or => Self::Or,
            Op::Xor => Self::Xor,
            Op::Shl => Self::Shl,
            Op::LShr => Self::LShr,
            Op::AShr => Self::AShr,
            Op::UMin => Self::UMin,
            Op::UMax => Self::UMax,
            Op::SMin => Self::SMin,
            Op::SMax => Self::SMax,
            _ => return None,
        })
    }

    fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    /// Whether a narrow operand must be extended first, and if so, whether with its sign.
    fn extension(self) -> Option<bool> {
        match self {
            Self::LShr | Self::UMin | Self::UMax => Some(false),
            Self::AShr | Self::SMin | Self::SMax => Some(true),
            _ => None,
        }
    }
}

impl Selector<'_> {
    /// The cheapest way to `op(a, b)`, which may be no instruction at all.
    pub(super) fn alu(&mut self, op: Alu, a: impl Into<Word>, b: impl Into<Word>) -> Word {
        let (mut a, mut b, row) = (a.into(), b.into(), op.row());
        if a.constant().is_some() && op != Alu::Sub && !op.is_shift() {
            (a, b) = (b, a);
        }
        match (a.constant(), b.constant()) {
            (Some(a), Some(b)) => Word::Const((row.fold)(a, b)),
            (Some(0), _) if op.is_shift() => Word::ZERO,
            (_, Some(b)) if row.identity == Some(b) => a,
            (_, Some(b)) if row.absorbing == Some(b) => Word::Const(b),
            (_, Some(b)) if op == Alu::Mul && b.is_power_of_two() => self.alu(Alu::Shl, a, b.ilog2()),
            _ if self.e.are_scalar(&[a, b]) => self.e.word(row.scalar, &[a.into(), b.into()]),
            _ if op.is_shift() => self.e.word(row.vector, &[b.into(), a.into()]),
            _ => self.e.word(row.vector, &[a.into(), b.into()]),
        }
    }

    fn unary(&mut self, scalar: Opcode, vector: Opcode, x: Word) -> Word {
        self.e.word(if self.e.are_scalar(&[x]) { scalar } else { vector }, &[x.into()])
    }

    pub(super) fn integer(&mut self, inst: Inst) -> Option<Word> {
        let (op, args) = (self.f.op(inst), self.f.args(inst));
        let bits = self.bits(self.f.ty(self.f.result(inst)));
        match Alu::of(op) {
            _ if bits > 32 => None,
            Some(Alu::Mul) => Some(self.multiply(args[0], args[1], bits)),
            Some(Alu::UMulH | Alu::SMulH) | None if bits < 32 => None,
            Some(alu) => {
                let [a, b] = [(args[0], true), (args[1], !alu.is_shift())].map(|(arg, is_data)| {
                    match alu.extension().filter(|_| is_data) {
                        Some(is_signed) => self.extended(arg, is_signed),
                        None => self.word(arg),
                    }
                });
                Some(self.alu(alu, a, b))
            }
            None => self.full_dword(inst),
        }
    }

    /// The low `bits` of a product. The vector unit multiplies 24 bits four times as fast as 32.
    pub(super) fn multiply(&mut self, a: Value, b: Value, bits: u32) -> Word {
        let words = [self.word(a), self.word(b)];
        let is_trivial = |word: &Word| word.constant().is_some_and(|bits| bits.count_ones() <= 1);
        let known = [self.known(a), self.known(b)];
        let opcode = if self.e.are_scalar(&words) || words.iter().any(is_trivial) {
            None
        } else if bits <= 24 || known.iter().all(|known| known.fits_unsigned(24)) {
            Some(V_MUL_U32_U24)
        } else {
            known.iter().all(|known| known.fits_signed(24)).then_some(V_MUL_I32_I24)
        };
        match opcode {
            Some(opcode) => self.e.word(opcode, &words.map(Into::into)),
            None => self.alu(Alu::Mul, words[0], words[1]),
        }
    }

    /// The operations that exist for `i32` only.
    fn full_dword(&mut self, inst: Inst) -> Option<Word> {
        let args = self.f.args(inst);
        let x = self.word(*args.first()?);
        let is_scalar = self.e.are_scalar(&[x]);
        let count_zeros = |this: &mut Self, scalar, vector| {
            // The hardware gives -1 for zero.
            let count = this.unary(scalar, vector, x);
            if this.f.flags(inst).contains(Flags::EDGE_POISON) {
                count
            } else {
                this.alu(Alu::UMin, count, 32)
            }
        };
        let saturating = |this: &mut Self, opcode| {
            let (y, clamp) =
                (this.word(args[1]), Modifiers { flags: ModifierFlags::CLAMP, ..Modifiers::default() });
            this.e.op_with(opcode, clamp, &[x.into(), y.into()])[0]
        };
        Some(match self.f.op(inst) {
            Op::Ctlz => count_zeros(self, S_CLZ_I32_U32, V_CLZ_I32_U32),
            Op::Cttz => count_zeros(self, S_CTZ_I32_B32, V_CTZ_I32_B32),
            Op::Ctpop if is_scalar => self.e.word(S_BCNT1_I32_B32, &[x.into()]),
            Op::Ctpop => self.e.word(V_BCNT_U32_B32, &[x.into(), 0.into()]),
            Op::BitReverse => self.unary(S_BREV_B32, V_BFREV_B32, x),
            Op::BSwap => self.e.word(V_PERM_B32, &[0.into(), x.into(), 0x0001_0203.into()]),
            Op::Abs if is_scalar => self.e.word(S_ABS_I32, &[x.into()]),
            Op::Abs => {
                let negated = self.alu(Alu::Sub, 0, x);
                self.alu(Alu::SMax, x, negated)
            }
            Op::FShr => {
                let (low, amount) = (self.word(args[1]), self.word(args[2]));
                self.funnel_right(x, low, amount)
            }
            Op::UAddSat => saturating(self, V_ADD_NC_U32),
            Op::USubSat => saturating(self, V_SUB_NC_U32),
            Op::SAddSat => saturating(self, V_ADD_NC_I32),
            Op::SSubSat => saturating(self, V_SUB_NC_I32),
            _ => return None,
        })
    }

    /// The low word of `high:low` shifted right by `amount` modulo 32.
    pub(super) fn funnel_right(&mut self, high: Word, low: Word, amount: Word) -> Word {
        match amount.constant().map(|amount| amount % 32) {
            Some(0) => low,
            Some(amount) if low.constant() == Some(0) => self.alu(Alu::Shl, high, 32 - amount),
            _ if high.constant() == Some(0) => self.alu(Alu::LShr, low, amount),
            _ if self.e.are_scalar(&[high, low, amount]) => {
                let amount = self.alu(Alu::And, amount, 31);
                self.e.word(S_LSHR_B64, &[[low, high].into(), amount.into()])
            }
            fixed => self
                .e
                .word(V_ALIGNBIT_B32, &[high.into(), low.into(), fixed.map_or(amount, Word::Const).into()]),
        }
    }
}
