//! The instructions that compute values and access memory.

use super::Decoder;
use super::codes::{self, inst};
use super::stream::signed;
use crate::llvm::translate::{GepFlags, Operands};
use crate::mir::generic::{Access, Ordering, Scope};
use crate::mir::{Fault, Flags, Op, Scalar, Value};

impl Decoder<'_, '_> {
    /// Returns the result, if there is one.
    pub(super) fn instruction(&mut self, code: u64, mut operands: &[u64]) -> Result<Option<Value>, Fault> {
        let operands = &mut operands;
        Ok(Some(match code {
            inst::BINARY | inst::COMPARE => self.binary(code, operands)?,
            inst::CAST => {
                let (x, [ty, op]) = (self.typed_value(operands)?, self.take(operands)?);
                let (ty, op) = (self.value_type(ty)?, self.require(codes::cast(op))?);
                self.out.cast(op, ty, x, last_flags(op, operands))
            }
            inst::NEGATE => {
                let (x, [_]) = (self.typed_value(operands)?, self.take(operands)?);
                self.out.builder(last_flags(Op::FNeg, operands)).unary(Op::FNeg, x)
            }
            inst::FREEZE => {
                let x = self.typed_value(operands)?;
                self.out.builder(Flags::empty()).unary(Op::Freeze, x)
            }
            inst::SELECT => {
                let (if_true, [if_false]) = (self.typed_operand(operands)?, self.take(operands)?);
                let (condition, if_true) = (self.typed_value(operands)?, self.value(if_true)?);
                let if_false = self.value(self.relative(if_false, self.out.f.ty(if_true)))?;
                self.out.builder(last_flags(Op::Select, operands)).select(condition, if_true, if_false)
            }
            inst::GEP => {
                let [flags, pointee] = self.take(operands)?;
                let (pointee, base, indices) =
                    (self.ty(pointee)?, self.typed_value(operands)?, self.typed_values(operands)?);
                self.out.element_address(
                    pointee,
                    base,
                    &indices,
                    GepFlags(codes::flags(Op::PtrAdd, flags)),
                )?
            }
            inst::EXTRACT_ELEMENT..=inst::SHUFFLE | inst::EXTRACT_VALUE | inst::INSERT_VALUE => {
                self.composite_operation(code, operands)?
            }
            inst::PHI => self.phi(operands)?,
            inst::ALLOCA => self.alloca(operands)?,
            inst::LOAD | inst::ATOMIC_LOAD => {
                let (address, [ty, align, volatile]) = (self.typed_value(operands)?, self.take(operands)?);
                let (ty, access) = (self.value_type(ty)?, self.access(align, operands)?);
                return self.out.access(
                    Op::Load(access),
                    ty,
                    &[address],
                    volatility(volatile),
                    is_elementwise(operands),
                );
            }
            inst::STORE | inst::ATOMIC_STORE => {
                let (address, value) = (self.typed_operand(operands)?, self.typed_value(operands)?);
                let (address, [align, volatile]) = (self.value(address)?, self.take(operands)?);
                let access = self.access(align, operands)?;
                let (ty, flags) = (self.out.f.ty(value), volatility(volatile));
                return self.out.access(
                    Op::Store(access),
                    ty,
                    &[value, address],
                    flags,
                    is_elementwise(operands),
                );
            }
            inst::ATOMIC_RMW => {
                const ELEMENTWISE: u64 = 1 << 5;
                let args = [self.typed_value(operands)?, self.typed_value(operands)?];
                let [code, volatile, ordering, scope, align] = self.take(operands)?;
                let update = self.require(codes::update(code & !ELEMENTWISE))?;
                let (op, ty) =
                    (Op::AtomicRmw(update, self.access(align, &[ordering, scope])?), self.out.f.ty(args[1]));
                return self.out.access(op, ty, &args, volatility(volatile), code & ELEMENTWISE != 0);
            }
            inst::VA_ARG => {
                let pointer = self.value_type(self.take::<1>(operands)?[0])?;
                let list = self.value_of(pointer, operands)?;
                let ty = self.value_type(self.take::<1>(operands)?[0])?;
                self.out.value(Op::VaArg, ty, &[list], Flags::empty())
            }
            inst::CMPXCHG => {
                let (address, expected) = (self.typed_value(operands)?, self.typed_value(operands)?);
                let args = [address, expected, self.value_of(self.out.f.ty(expected), operands)?];
                let [volatile, ordering, scope, on_failure, _weak, align] = self.take(operands)?;
                let access = self.access(align, &[ordering, scope])?;
                self.out.compare_exchange(access, self.ordering(on_failure)?, args, volatility(volatile))?
            }
            inst::CALL | inst::INVOKE => return self.call(code, operands),
            _ => return self.control(code, operands),
        }))
    }

    /// Takes all the remaining operands.
    pub(super) fn typed_values(&mut self, operands: &mut &[u64]) -> Result<Operands, Fault> {
        std::iter::from_fn(|| (!operands.is_empty()).then(|| self.typed_value(operands))).collect()
    }

    fn binary(&mut self, code: u64, operands: &mut &[u64]) -> Result<Value, Fault> {
        let a = self.typed_value(operands)?;
        let ty = self.out.f.ty(a);
        let (b, [op]) = (self.value_of(ty, operands)?, self.take(operands)?);
        let (op, ty) = match code {
            inst::COMPARE => (codes::compare(op), ty.with_lane(Scalar::Int(1))),
            _ => (codes::binary(op, ty), ty),
        };
        let op = self.require(op)?;
        Ok(self.out.value(op, ty, &[a, b], last_flags(op, operands)))
    }

    fn composite_operation(&mut self, code: u64, operands: &mut &[u64]) -> Result<Value, Fault> {
        let whole = self.typed_value(operands)?;
        let ty = self.out.f.ty(whole);
        match code {
            inst::EXTRACT_ELEMENT => {
                let index = self.typed_value(operands)?;
                Ok(self.out.value(Op::ExtractElement, ty.lane(), &[whole, index], Flags::empty()))
            }
            inst::INSERT_ELEMENT => {
                let args = [whole, self.value_of(ty.lane(), operands)?, self.typed_value(operands)?];
                Ok(self.out.value(Op::InsertElement, ty, &args, Flags::empty()))
            }
            inst::SHUFFLE => {
                let args = [whole, self.value_of(ty, operands)?, self.typed_value(operands)?];
                Ok(self.out.shuffle(args))
            }
            inst::EXTRACT_VALUE => self.out.extract_value(whole, operands),
            _ => {
                let field = self.typed_value(operands)?;
                self.out.insert_value(whole, field, operands)
            }
        }
    }

    fn phi(&mut self, operands: &mut &[u64]) -> Result<Value, Fault> {
        let ty = self.value_type(self.take::<1>(operands)?[0])?;
        let (inputs, flags) = operands.as_chunks();
        let result = self.out.f.new_value(ty);
        let phi = self.out.builder(last_flags(Op::Phi, flags)).inst(Op::Phi, &[result], &[]);
        let position = self.out.hoist();
        for &[distance, pred] in inputs {
            let (value, pred) = (self.value(self.relative(signed(distance) as u64, ty))?, self.block(pred));
            self.out.add_phi_input(phi, pred, value)?;
        }
        self.out.resume(position);
        Ok(result)
    }

    fn alloca(&mut self, operands: &mut &[u64]) -> Result<Value, Fault> {
        let [ty, _, count, packed] = self.take(operands)?;
        // Three flags stand between the low five bits of the alignment and its high three.
        let align = self.alignment(packed & 0x1f | packed >> 3 & 0xe0)?;
        let space = operands.first().map_or(Ok(self.known.stack), |&space| self.out.address_space(space))?;
        let (ty, count) = (self.value_type(ty)?, self.absolute(count)?);
        Ok(self.out.alloca(ty, count, align, space))
    }

    /// `atomic` is an ordering and a scope, or nothing.
    fn access(&self, align: u64, atomic: &[u64]) -> Result<Access, Fault> {
        let align = self.require(self.alignment(align)?)?;
        match *atomic {
            [ordering, scope, ..] => {
                Ok(Access { align, ordering: self.ordering(ordering)?, scope: self.scope(scope)? })
            }
            _ => Ok(Access::plain(align)),
        }
    }

    pub(super) fn ordering(&self, number: u64) -> Result<Ordering, Fault> {
        self.require(codes::ordering(number).filter(|&ordering| ordering != Ordering::NotAtomic))
    }

    pub(super) fn scope(&self, number: u64) -> Result<Scope, Fault> {
        self.out.scope(self.require(self.index.scopes.get(number as usize))?)
    }
}

/// The flags that may end a record.
fn last_flags(op: Op, rest: &[u64]) -> Flags {
    rest.first().map_or(Flags::empty(), |&bits| codes::flags(op, bits))
}

fn volatility(operand: u64) -> Flags {
    if operand == 0 { Flags::empty() } else { Flags::VOLATILE }
}

/// `atomic` is the end of a load's or a store's record, from its ordering on.
fn is_elementwise(atomic: &[u64]) -> bool {
    matches!(atomic, [_, _, 1, ..])
}
