//! Evaluates the constant expressions of initializers, as far as a relocation can express them.
//!
//! Nothing has been verified yet, so whatever is ill-typed just has no value.

use super::Translator;
use crate::limits;
use crate::mir::{AddrSpace, Const, Op, Symbol, Type, Value};
use crate::opt;

/// A scalar of at most 64 bits.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    /// A symbol, as a pointer of that address space has it. It may be cut short, but is never widened again.
    pub(super) address: Option<(Symbol, AddrSpace)>,
    pub(super) number: u64,
}

impl From<u64> for Sum {
    fn from(number: u64) -> Self {
        Self { address: None, number }
    }
}

impl Translator<'_> {
    /// A lane of `value`, of which a scalar has one.
    pub(super) fn link_time_value(&self, value: Value, lane: u16, depth: u32) -> Option<Sum> {
        let (f, ty) = (&self.f, self.f.ty(value));
        let width = self.cx().layout.scalar_bits(ty.scalar()?);
        // One `getelementptr` is several operations.
        if !(1..=64).contains(&width) || lane >= ty.lanes() || depth > 4 * limits::NESTING {
            return None;
        }
        let sum = match (f.as_const(value), f.def_op(value)) {
            (Some(Const::Undef), _) => 0.into(),
            (Some(&Const::Bits(bits)), _) => bits.into(),
            (Some(&Const::Address { symbol, offset }), _) => {
                Sum { address: Some((symbol, ty.addr_space()?)), number: offset as u64 }
            }
            (Some(Const::Composite(lanes)), _) => {
                self.link_time_value(lanes[usize::from(lane)], 0, depth + 1)?
            }
            (_, Some((op, args))) => self.link_time_result(op, ty, args, lane, depth + 1)?,
            _ => return None,
        };
        Some(Sum { number: sum.number & u64::MAX >> (64 - width), ..sum })
    }

    fn link_time_result(&self, op: Op, ty: Type, args: &[Value], lane: u16, depth: u32) -> Option<Sum> {
        let (f, layout) = (&self.f, &self.cx().layout);
        let operand =
            |arg: Value| self.link_time_value(arg, lane, depth).filter(|_| f.ty(arg).lanes() == ty.lanes());
        match (op, args) {
            (Op::BuildVector, lanes) => self.link_time_value(*lanes.get(usize::from(lane))?, 0, depth),
            (Op::ExtractElement, &[vector, index]) => {
                self.link_time_value(vector, f.as_bits(index)?.try_into().ok()?, depth)
            }
            (Op::Trunc | Op::Bitcast, &[x])
                if let Some(Const::Composite(parts)) = f.as_const(x)
                    && !ty.is_vector() =>
            {
                let (step, width) = (layout.bits_of(f.ty(parts[0])), layout.bits_of(ty));
                let mut number = 0;
                for (&part, start) in parts.iter().zip((0..width).step_by(step.max(1) as usize)) {
                    number |= self.link_time_number(part, 0, depth)? << start;
                }
                Some(number.into())
            }
            (Op::Add | Op::PtrAdd, &[a, b]) => {
                let (a, b) = (operand(a)?, operand(b)?);
                let sum = Sum { address: a.address.or(b.address), number: a.number.wrapping_add(b.number) };
                (a.address.is_none() || b.address.is_none()).then_some(sum)
            }
            (Op::Sub, &[a, b]) => {
                let (a, b) = (operand(a)?, operand(b)?);
                let number = a.number.wrapping_sub(b.number);
                match b.address {
                    None => Some(Sum { number, ..a }),
                    same => (same == a.address).then_some(number.into()),
                }
            }
            (Op::AddrSpaceCast, &[x]) => self.in_space(operand(x)?, f.ty(x).addr_space()?, ty.addr_space()?),
            (Op::Trunc | Op::ZExt | Op::Bitcast | Op::PtrToInt | Op::IntToPtr, &[x]) => {
                match (operand(x)?, ty.addr_space()) {
                    (sum @ Sum { address: None, .. }, _) => Some(sum),
                    _ if layout.bits_of(ty) > layout.bits_of(f.ty(x)) => None,
                    (sum @ Sum { address: Some((_, from)), .. }, Some(to)) if from != to => {
                        self.in_space(sum, from, to).filter(|_| layout.is_for_amdgpu())
                    }
                    (sum, _) => Some(sum),
                }
            }
            _ => {
                let number =
                    |&arg: &Value| Some((f.ty(arg).lane(), self.link_time_number(arg, lane, depth)?));
                opt::evaluate(op, ty.lane(), &args.iter().map(number).collect::<Option<Vec<_>>>()?)
                    .map(Sum::from)
            }
        }
    }

    fn link_time_number(&self, value: Value, lane: u16, depth: u32) -> Option<u64> {
        self.link_time_value(value, lane, depth).filter(|sum| sum.address.is_none()).map(|sum| sum.number)
    }

    fn in_space(&self, pointer: Sum, from: AddrSpace, to: AddrSpace) -> Option<Sum> {
        let layout = &self.cx().layout;
        let keeps_width = layout.pointer_bits(from) == layout.pointer_bits(to);
        // Where address zero is in use, null is all ones: in GDS, in LDS and in private memory.
        let null = |space: AddrSpace| match space.0 {
            2 | 3 | 5 if layout.is_for_amdgpu() => u32::MAX.into(),
            _ => 0,
        };
        match pointer.address {
            Some((symbol, _)) => keeps_width.then_some(Sum { address: Some((symbol, to)), ..pointer }),
            None if pointer.number == null(from) => {
                (keeps_width || layout.is_for_amdgpu()).then_some(null(to).into())
            }
            None => (keeps_width && layout.is_for_amdgpu()).then_some(pointer),
        }
    }
}
