//! Atomic operations built from those on `i32` and `i64`, in the last resort from compare-and-swap.

use smallvec::smallvec;

use super::{Results, control};
use crate::mir::generic::{Access, IntCond, Ordering, RmwOp};
use crate::mir::{Align, Builder, Context, Flags, Inst, Op, Type, Value};

pub(super) fn expand(cx: &Context, b: &mut Builder, inst: Inst) -> Option<Results> {
    let (op, args) = (b.f.op(inst), Results::from_slice(b.f.args(inst)));
    let b = &mut b.with(b.f.flags(inst) & (Flags::VOLATILE | Flags::PLACE_PROMISES));
    match (op, &*args) {
        (Op::Load(access), &[address]) => {
            let ty = b.f.ty(b.f.result(inst));
            let field = Field::locate(cx, b, ty, address, access).filter(|field| field.word != ty)?;
            Some(smallvec![field.load(b)])
        }
        (Op::Store(access), &[value, address]) => {
            let ty = b.f.ty(value);
            let field = Field::locate(cx, b, ty, address, access).filter(|field| field.word != ty)?;
            if field.shift.is_some() {
                field.update(b, RmwOp::Xchg, value);
            } else {
                let word = field.to_int(b, value);
                b.inst(op, &[], &[word, address]);
            }
            Some(Results::new())
        }
        (Op::AtomicRmw(rmw, access), &[address, operand]) => {
            let field = Field::locate(cx, b, b.f.ty(operand), address, access)?;
            if rmw == RmwOp::Xchg && field.shift.is_none() && field.word != field.ty {
                let word = field.to_int(b, operand);
                let old = b.value(op, field.word, &[address, word]);
                return Some(smallvec![field.extract(b, old)]);
            }
            Some(smallvec![field.update(b, rmw, operand)])
        }
        (Op::CmpXchg { access, on_failure }, &[address, expected, new]) => {
            let ty = b.f.ty(new);
            let field = Field::locate(cx, b, ty, address, access).filter(|field| field.word != ty)?;
            Some(field.compare_and_swap(b, expected, new, on_failure).into())
        }
        _ => None,
    }
}

/// Does what the atomic `inst` does to a `ty` that lies `shift` bits into the `i64` at `address`.
#[cfg(feature = "spirv")]
pub(crate) fn within_long_word(
    b: &mut Builder,
    inst: Inst,
    ty: Type,
    address: Value,
    shift: Value,
) -> Results {
    let (op, args) = (b.f.op(inst), Results::from_slice(b.f.args(inst)));
    let (Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. }) = op
    else {
        unreachable!("the instruction is an atomic access")
    };
    let (access, flags) = (Access { align: Align::covering(8), ..access }, b.f.flags(inst) & Flags::VOLATILE);
    let field = Field { ty, int: Type::I32, word: Type::I64, address, access, shift: Some(shift), flags };
    match op {
        Op::AtomicRmw(rmw, _) => smallvec![field.update(b, rmw, args[1])],
        Op::CmpXchg { on_failure, .. } => field.compare_and_swap(b, args[1], args[2], on_failure).into(),
        Op::Store(_) => {
            field.update(b, RmwOp::Xchg, args[0]);
            Results::new()
        }
        _ => smallvec![field.load(b)],
    }
}

/// What an atomic update leaves in memory that held `old`.
pub(crate) fn updated(b: &mut Builder, rmw: RmwOp, old: Value, operand: Value) -> Value {
    let ty = b.f.ty(old);
    let op = match rmw {
        RmwOp::Xchg => return operand,
        RmwOp::Nand => {
            let both = b.and(old, operand);
            return b.not(both);
        }
        RmwOp::UIncWrap => {
            let (wraps, next) = (b.icmp(IntCond::Uge, old, operand), b.add(old, 1));
            return b.choose(ty, wraps, 0, next);
        }
        RmwOp::UDecWrap => {
            let previous = b.sub(old, 1);
            return b.binary(Op::UMin, previous, operand);
        }
        RmwOp::USubCond => {
            let (fits, difference) = (b.icmp(IntCond::Uge, old, operand), b.sub(old, operand));
            return b.select(fits, difference, old);
        }
        RmwOp::Add => Op::Add,
        RmwOp::Sub => Op::Sub,
        RmwOp::And => Op::And,
        RmwOp::Or => Op::Or,
        RmwOp::Xor => Op::Xor,
        RmwOp::Max => Op::SMax,
        RmwOp::Min => Op::SMin,
        RmwOp::UMax => Op::UMax,
        RmwOp::UMin => Op::UMin,
        RmwOp::USubSat => Op::USubSat,
        RmwOp::FAdd => Op::FAdd,
        RmwOp::FSub => Op::FSub,
        RmwOp::FMax => Op::FMaxNum,
        RmwOp::FMin => Op::FMinNum,
        RmwOp::FMaximum => Op::FMaximum,
        RmwOp::FMinimum => Op::FMinimum,
        RmwOp::FMaximumNum => Op::FMaximumNum,
        RmwOp::FMinimumNum => Op::FMinimumNum,
    };
    b.binary(op, old, operand)
}

/// A value in memory, seen as all or part of an integer word that is accessed atomically.
#[derive(Clone, Copy)]
struct Field {
    ty: Type,
    /// The integer of the field's size.
    int: Type,
    word: Type,
    /// The word's.
    address: Value,
    access: Access,
    /// Where the field starts, if it is not the whole word.
    shift: Option<Value>,
    /// For the accesses to the word.
    flags: Flags,
}

impl Field {
    fn locate(cx: &Context, b: &mut Builder, ty: Type, address: Value, access: Access) -> Option<Self> {
        let bits = u16::try_from(cx.layout.bits_of(ty)).ok().filter(|&bits| bits <= 64)?;
        let (int, word) = (Type::Int(bits), Type::Int(bits.max(32)));
        let mut field = Self { ty, int, word, address, access, shift: None, flags: b.flags };
        if bits < 32 {
            let b = &mut b.with(Flags::empty());
            let number = b.cast(Op::PtrToInt, cx.layout.offset_type(b.f.ty(address).addr_space()?), address);
            let offset = b.and(number, if access.align < Align::DWORD { 3 } else { 0 });
            let (back, bytes) = (b.neg(offset), b.resize(Op::ZExt, word, offset));
            field.address = b.binary(Op::PtrAdd, address, back);
            field.access.align = Align::DWORD;
            field.shift = Some(b.shl(bytes, 3));
        }
        Some(field)
    }

    fn to_int(self, b: &mut Builder, value: Value) -> Value {
        let op = if matches!(self.ty, Type::Ptr(_)) { Op::PtrToInt } else { Op::Bitcast };
        b.with(Flags::empty()).cast(op, self.int, value)
    }

    fn extract(self, b: &mut Builder, word: Value) -> Value {
        let b = &mut b.with(Flags::empty());
        let lowered = self.shift.map_or(word, |shift| b.lshr(word, shift));
        let int = b.cast(Op::Trunc, self.int, lowered);
        b.cast(if matches!(self.ty, Type::Ptr(_)) { Op::IntToPtr } else { Op::Bitcast }, self.ty, int)
    }

    fn insert(self, b: &mut Builder, word: Value, value: Value) -> Value {
        let int = self.to_int(b, value);
        let Some(shift) = self.shift else { return int };
        let ones = b.f.int(self.int, -1);
        let [mask, bits] = [ones, int].map(|narrow| {
            let wide = b.cast(Op::ZExt, self.word, narrow);
            b.shl(wide, shift)
        });
        let others = b.not(mask);
        let kept = b.and(word, others);
        b.or(kept, bits)
    }

    fn load(self, b: &mut Builder) -> Value {
        let word = b.with(self.flags).value(Op::Load(self.access), self.word, &[self.address]);
        self.extract(b, word)
    }

    /// A first guess at the word.
    fn peek(self, b: &mut Builder) -> Value {
        let access = Access { ordering: Ordering::Monotonic, ..self.access };
        b.with(self.flags).value(Op::Load(access), self.word, &[self.address])
    }

    fn swap_word(self, b: &mut Builder, expected: Value, new: Value, on_failure: Ordering) -> [Value; 2] {
        let access = Access { ordering: self.access.ordering.max(Ordering::Monotonic), ..self.access };
        let results = [b.f.new_value(self.word), b.f.new_value(Type::I1)];
        b.with(self.flags).inst(Op::CmpXchg { access, on_failure }, &results, &[self.address, expected, new]);
        results
    }

    /// Returns the old value.
    fn update(self, b: &mut Builder, rmw: RmwOp, operand: Value) -> Value {
        let guess = self.peek(b);
        let [old] = control::repeat(b, [guess], |b, [guess]| {
            let old = self.extract(b, guess);
            let new = updated(b, rmw, old, operand);
            let new = self.insert(b, guess, new);
            let [seen, succeeded] = self.swap_word(b, guess, new, Ordering::Monotonic);
            ([seen], b.not(succeeded))
        });
        self.extract(b, old)
    }

    fn compare_and_swap(
        self,
        b: &mut Builder,
        expected: Value,
        new: Value,
        on_failure: Ordering,
    ) -> [Value; 2] {
        let attempt = |b: &mut Builder, guess: Value| {
            let (expected, new) = (self.insert(b, guess, expected), self.insert(b, guess, new));
            self.swap_word(b, expected, new, on_failure)
        };
        let [seen, succeeded] = if self.shift.is_none() {
            attempt(b, expected)
        } else {
            // A failure that is due to the field's neighbours does not count.
            let initial = [self.peek(b), b.f.bool(false)];
            control::repeat(b, initial, |b, [guess, _]| {
                let [seen, succeeded] = attempt(b, guess);
                let old = self.extract(b, seen);
                let (matched, failed) = (b.icmp(IntCond::Eq, old, expected), b.not(succeeded));
                ([seen, succeeded], b.and(matched, failed))
            })
        };
        [self.extract(b, seen), succeeded]
    }
}
