//! Builds what a call to an intrinsic [means](super::intrinsics).

use super::intrinsics::Meaning;
use super::metadata::Operand;
use super::{Call, Translator};
use crate::mir::generic::{Access, FloatCond, Ordering, RmwOp, Scope, Shape};
use crate::mir::{Align, Fault, Flags, FloatKind, Intrinsic, Op, Scalar, Type, Value};

impl Translator<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Meaning, call: &Call) -> Result<Option<Value>, Fault> {
        let (ty, flags) = (call.result.ty, call.flags);
        let align = |index: usize| call.params[index].align.unwrap_or(Align::BYTE);
        let result = match (intrinsic, &call.args[..]) {
            (Meaning::Row(row), args) if row.row().result_count() == 2 => {
                self.pair(Op::Intrinsic(row), ty, args, flags)?
            }
            (Meaning::Row(row), args) => {
                let result = (ty != Type::Void).then(|| self.f.new_value(ty));
                self.builder(flags).intrinsic(row, result.as_slice(), args);
                return Ok(result);
            }
            (Meaning::Assume, &[condition]) if ty == Type::Void => {
                self.assume(condition);
                return Ok(None);
            }
            (Meaning::Hint, _) if ty == Type::Void => return Ok(None),
            (Meaning::Op(Op::Trap), [] | [_]) if ty == Type::Void => {
                self.statement(Op::Trap, &[], &[], Flags::empty());
                return Ok(None);
            }
            (Meaning::MemCpy | Meaning::MemMove | Meaning::MemSet, &[a, b, length, volatile])
                if ty == Type::Void =>
            {
                let op = match intrinsic {
                    Meaning::MemCpy => Op::MemCpy { dst: align(0), src: align(1) },
                    Meaning::MemMove => Op::MemMove { dst: align(0), src: align(1) },
                    _ => Op::MemSet { dst: align(0) },
                };
                let flags = self.flag_if(volatile, Flags::VOLATILE)?;
                self.statement(op, &[a, b, length], &[], flags);
                return Ok(None);
            }
            (Meaning::Op(op @ (Op::VaStart | Op::VaCopy | Op::VaEnd)), args) if ty == Type::Void => {
                self.statement(op, args, &[], Flags::empty());
                return Ok(None);
            }
            (Meaning::FillWithPattern, _) if ty == Type::Void => {
                return self.fill_with_pattern(call).map(|()| None);
            }
            (Meaning::MaskedStore(placement), _) if ty == Type::Void => {
                return self.masked_store(placement, call).map(|()| None);
            }
            (Meaning::MaskedLoad(placement), _) => self.masked_load(placement, call)?,
            (Meaning::Vector(op), _) => self.vector_intrinsic(op, call)?,
            (Meaning::True, _) => self.f.bool(true),
            (Meaning::Zero, _) if ty != Type::Void => self.f.zero(ty),
            _ if ty.scalar().is_none() => self.intrinsic_pair(intrinsic, call)?,
            (Meaning::Op(op @ (Op::Abs | Op::Ctlz | Op::Cttz)), &[x, edge]) => {
                let flags = self.flag_if(edge, Flags::EDGE_POISON)?;
                self.value(op, ty, &[x], flags)
            }
            (Meaning::Op(op), args) => self.value(op, ty, args, flags),
            (Meaning::IsFpClass, &[x, mask]) => {
                self.value(Op::IsFpClass(self.immediate(mask)? as u16 & 0x3ff), ty, &[x], Flags::empty())
            }
            (Meaning::Fixed(op), &[x, y, scale]) => self.fixed_point(op, [x, y, scale])?,
            (Meaning::RoundToInt(round), &[x]) => {
                let rounded = self.builder(flags).unary(round, x);
                self.value(Op::FpToSi, ty, &[rounded], Flags::empty())
            }
            (Meaning::ToHalfBits, &[x]) => {
                let half = self.value(Op::FpTrunc, Type::F16, &[x], Flags::empty());
                self.value(Op::Bitcast, ty, &[half], Flags::empty())
            }
            (Meaning::FromHalfBits, &[bits]) => {
                let half = self.value(Op::Bitcast, Type::F16, &[bits], Flags::empty());
                self.value(Op::FpExt, ty, &[half], Flags::empty())
            }
            (Meaning::Atomic(op, ordering), &[address, operand, ref settings @ ..]) => {
                let flags = match *settings {
                    [_, _, volatile] => self.flag_if(volatile, Flags::VOLATILE)?,
                    _ => Flags::empty(),
                };
                self.native_atomic(op, ordering, [address, operand], flags)
            }
            (Meaning::ReadRegister, []) => self.read_register(&call.register, ty)?,
            (Meaning::Identity, &[x, ..]) => x,
            (Meaning::ObjectSize, &[_, wants_least, ..]) if ty.int_bits().is_some() => {
                let unknown = if self.immediate(wants_least)? == 0 { -1 } else { 0 };
                self.f.int(ty, unknown)
            }
            _ => return Err(self.wrong_types()),
        };
        self.require_types(self.f.ty(result) == ty).map(|()| Some(result))
    }

    /// These intrinsics name an instruction, and so promise all that the instruction needs.
    fn native_atomic(
        &mut self,
        op: RmwOp,
        ordering: Ordering,
        [address, operand]: [Value; 2],
        flags: Flags,
    ) -> Value {
        let ty = self.f.ty(operand);
        let access = Access {
            align: Align::covering(self.cx().layout.store_size(ty)),
            ordering,
            scope: Scope::Device,
        };
        let flags = flags | Flags::COARSE_GRAINED | Flags::NOT_PRIVATE | Flags::ANY_DENORMAL_MODE;
        // They are older than the type `bfloat`.
        let is_bfloat = op == RmwOp::FAdd && ty.int_bits() == Some(16);
        let actual = if is_bfloat { ty.with_lane(Scalar::Float(FloatKind::BFloat)) } else { ty };
        let mut b = self.builder(Flags::empty());
        let operand = b.bitcast(actual, operand);
        let old = b.with(flags).value(Op::AtomicRmw(op, access), actual, &[address, operand]);
        b.bitcast(ty, old)
    }

    /// Only AMDGPU's mask of active lanes means the same whatever registers the code is given.
    fn read_register(&mut self, node: &[Operand], ty: Type) -> Result<Value, Fault> {
        let [Operand::String(name)] = node else { return Err(self.wrong_types()) };
        let (own, shift) = match name.as_str() {
            "exec" => (Type::I64, 0),
            "exec_lo" => (Type::I32, 0),
            "exec_hi" => (Type::I32, 32),
            _ => return Err(self.unsupported(format_args!("reading the register `{}`", name.escape_debug()))),
        };
        self.require_types(ty == own)?;
        let (all, mut b) = (self.f.bool(true), self.builder(Flags::empty()));
        let mask = b.value(Op::Intrinsic(const { Intrinsic::of("amdgcn.ballot") }), Type::I64, &[all]);
        let mask = if shift == 0 { mask } else { b.lshr(mask, shift) };
        Ok(b.cast(Op::Trunc, ty, mask))
    }

    fn intrinsic_pair(&mut self, intrinsic: Meaning, call: &Call) -> Result<Value, Fault> {
        match (intrinsic, &call.args[..]) {
            (Meaning::Op(op), args) if op == Op::FFrexp || op.info().shape == Shape::Overflow => {
                self.pair(op, call.result.ty, args, call.flags)
            }
            (Meaning::SinCos, &[x]) if self.is_float_pair(call.result.ty, x)? => {
                let results = [Op::FSin, Op::FCos].map(|op| self.builder(call.flags).unary(op, x));
                Ok(self.pack_pair(call.result.ty, results))
            }
            (Meaning::Modf, &[x]) if self.is_float_pair(call.result.ty, x)? => {
                let zero = self.f.zero(self.f.ty(x));
                let mut builder = self.builder(Flags::empty());
                let whole = builder.unary(Op::FTrunc, x);
                // An infinity is whole, though the difference would be a NaN.
                let (is_whole, rest) =
                    (builder.fcmp(FloatCond::Oeq, x, whole), builder.binary(Op::FSub, x, whole));
                let magnitude = builder.select(is_whole, zero, rest);
                let fraction = builder.binary(Op::FCopySign, magnitude, x);
                Ok(self.pack_pair(call.result.ty, [fraction, whole]))
            }
            _ => Err(self.wrong_types()),
        }
    }

    fn is_float_pair(&self, pair: Type, like: Value) -> Result<bool, Fault> {
        Ok(self.f.ty(like).float_kind().is_some() && self.field_type(pair, 1)? == self.f.ty(like))
    }

    pub(super) fn require_types(&self, are_right: bool) -> Result<(), Fault> {
        if are_right { Ok(()) } else { Err(self.wrong_types()) }
    }

    pub(super) fn wrong_types(&self) -> Fault {
        self.invalid("this intrinsic takes other arguments or gives another result")
    }

    pub(super) fn immediate(&self, value: Value) -> Result<u64, Fault> {
        self.f.as_bits(value).ok_or_else(|| self.invalid("this intrinsic needs a constant for its setting"))
    }

    pub(super) fn flag_if(&self, setting: Value, flag: Flags) -> Result<Flags, Fault> {
        Ok(if self.immediate(setting)? == 0 { Flags::empty() } else { flag })
    }
}
