//! Calls: of functions and of intrinsics.

use smallvec::SmallVec;

use super::intrinsics::{self, Meaning};
use super::{Operands, Translator};
use crate::mir::generic::{Access, CallSite, FloatCond, Ordering, Scope, Shape};
use crate::mir::{
    AddrSpace, Align, Assembly, Block, CallConv, Const, Fault, Flags, FnAttrs, FunctionDecl, Linkage, Op,
    Param, Signature, SignatureId, SymbolData, SymbolKind, Type, Value, Visibility,
};

pub(in crate::llvm) enum Callee {
    Pointer(Value),
    Intrinsic(Meaning),
    /// An intrinsic that has no meaning here, and that the input does not declare.
    Undeclared(String),
    Assembly {
        assembly: Assembly,
        has_side_effects: bool,
    },
}

/// A `call` or an `invoke`.
pub(in crate::llvm) struct Call {
    pub(in crate::llvm) callee: Callee,
    pub(in crate::llvm) conv: CallConv,
    pub(in crate::llvm) result: Param,
    pub(in crate::llvm) args: Operands,
    /// One for each argument.
    pub(in crate::llvm) params: SmallVec<[Param; 8]>,
    /// For a variadic function, how many parameters its type lists.
    pub(in crate::llvm) fixed_params: Option<usize>,
    pub(in crate::llvm) attrs: FnAttrs,
    pub(in crate::llvm) flags: Flags,
    pub(in crate::llvm) funclet: Option<Value>,
    /// The normal and the unwind destination of an `invoke`.
    pub(in crate::llvm) destinations: Option<[Block; 2]>,
}

impl Call {
    fn signature(&self) -> Signature {
        let params = self.params.iter().take(self.fixed_params.unwrap_or(usize::MAX)).copied().collect();
        Signature { conv: self.conv, result: self.result, params, variadic: self.fixed_params.is_some() }
    }
}

impl Translator<'_> {
    /// What a call to the global `name` is read as, if it is not read as a call.
    pub(in crate::llvm) fn special_callee(&self, name: &[u8]) -> Result<Option<Meaning>, Fault> {
        let intrinsic = Meaning::named(name);
        if intrinsic.is_none() && intrinsics::takes_metadata(name) {
            return Err(self.unsupported(format_args!("the intrinsic `{}`", name.escape_ascii())));
        }
        Ok(intrinsic)
    }

    pub(in crate::llvm) fn call(&mut self, mut call: Call) -> Result<Option<Value>, Fault> {
        let callee = match &call.callee {
            Callee::Pointer(pointer) => *pointer,
            Callee::Undeclared(name) => self.declare_intrinsic(name, &call)?,
            _ if call.destinations.is_some() => return Err(self.unsupported("an `invoke` of an intrinsic")),
            Callee::Intrinsic(intrinsic) => return self.intrinsic(*intrinsic, &call),
            Callee::Assembly { assembly, has_side_effects } => {
                return self.assembly(assembly, *has_side_effects, &call);
            }
        };
        let signature = self.signature(callee, &call);
        if let Some(&Const::Address { symbol, .. }) = self.f.as_const(callee)
            && self.cx().symbols[symbol].is_reserved()
        {
            // A declaration may leave out what LLVM knows by the name.
            call.attrs |= FnAttrs::CONVERGENT;
        }
        let site = CallSite { signature, attrs: call.attrs, in_funclet: call.funclet.is_some() };
        call.args.insert(0, callee);
        call.args.extend(call.funclet);

        let result = (call.result.ty != Type::Void).then(|| self.f.new_value(call.result.ty));
        let op = if call.destinations.is_some() { Op::Invoke(site) } else { Op::Call(site) };
        let inst = self.builder(call.flags).inst(op, result.as_slice(), &call.args);
        self.f.set_targets(inst, call.destinations.as_slice().as_flattened());
        Ok(result)
    }

    /// The callee's own signature, if the call has its types.
    fn signature(&mut self, callee: Value, call: &Call) -> SignatureId {
        let cx = self.cx();
        if let Some(&Const::Address { symbol, offset: 0 }) = self.f.as_const(callee)
            && let Some(decl) = cx.symbols[symbol].as_function()
            && let declared = cx.signature(decl.signature)
            && declared.result.ty == call.result.ty
            && declared.variadic == call.fixed_params.is_some()
            && declared.params.len() == call.fixed_params.unwrap_or(call.params.len())
            && declared.params.iter().zip(&call.params).all(|(declared, given)| declared.ty == given.ty)
        {
            return decl.signature;
        }
        self.cx_mut().intern_signature(call.signature())
    }

    fn declare_intrinsic(&mut self, name: &str, call: &Call) -> Result<Value, Fault> {
        let decl = FunctionDecl::new(self.cx_mut().intern_signature(call.signature()));
        let data = SymbolData {
            name: name.to_owned(),
            linkage: Linkage::External,
            visibility: Visibility::Default,
            space: AddrSpace(0),
            loc: self.loc,
            kind: SymbolKind::Function(decl),
        };
        let symbol = self.linker.bind(data, None)?;
        Ok(self.symbol_address(symbol, 0))
    }

    fn intrinsic(&mut self, intrinsic: Meaning, call: &Call) -> Result<Option<Value>, Fault> {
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
            (Meaning::Reduce(op), &[ref start @ .., vector]) if start.len() < 2 => {
                let mut builder = self.builder(flags);
                let lanes = 0..builder.f.ty(vector).lanes();
                let mut operands = Operands::from_slice(start);
                operands.extend(lanes.map(|lane| builder.with(Flags::empty()).extract_lane(vector, lane)));
                operands[1..].iter().fold(operands[0], |sum, &lane| builder.binary(op, sum, lane))
            }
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
            (Meaning::Atomic(op), &[address, operand, ..]) => {
                let align = Align::covering(self.cx().layout.store_size(ty));
                let access = Access { align, ordering: Ordering::SeqCst, scope: Scope::Device };
                self.value(Op::AtomicRmw(op, access), ty, &[address, operand], Flags::empty())
            }
            (Meaning::Identity, &[x, ..]) => x,
            (Meaning::ObjectSize, &[_, wants_least, ..]) if ty.int_bits().is_some() => {
                let unknown = if self.immediate(wants_least)? == 0 { -1 } else { 0 };
                self.f.int(ty, unknown)
            }
            _ => return Err(self.wrong_types()),
        };
        if self.f.ty(result) == ty { Ok(Some(result)) } else { Err(self.wrong_types()) }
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

    fn wrong_types(&self) -> Fault {
        self.invalid("this intrinsic takes other arguments or gives another result")
    }

    fn immediate(&self, value: Value) -> Result<u64, Fault> {
        self.f.as_bits(value).ok_or_else(|| self.invalid("this intrinsic needs a constant for its setting"))
    }

    fn flag_if(&self, setting: Value, flag: Flags) -> Result<Flags, Fault> {
        Ok(if self.immediate(setting)? == 0 { Flags::empty() } else { flag })
    }
}
