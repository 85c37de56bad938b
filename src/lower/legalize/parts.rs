//! The parts that stand for a value which the target does not compute with.
//!
//! | Type | Parts |
//! |---|---|
//! | aggregate | its fields, or none if it has no size |
//! | vector | its lanes |
//! | `bfloat` | its bits |
//! | `i64`, `i128`, … | its two halves, the low one first |
//! | any other integer | itself, zero-extended to a power of two bits |
//!
//! A part may have parts in turn.

use std::cell::LazyCell;

use cranelift_entity::EntityList;
use smallvec::{SmallVec, smallvec};

use super::{Legalizer, Outcome};
use crate::ids::IdSet;
use crate::limits;
use crate::lower::expand::container_bits;
use crate::lower::legality::Support;
use crate::mir::{Const, Context, Fault, Function, Inst, Loc, Op, Type, Value};

pub(super) type Parts = SmallVec<[Value; 8]>;

pub(super) fn check_size(cx: &Context, ty: Type, loc: Loc) -> Result<(), Fault> {
    if cx.layout.store_size(ty) > limits::VALUE_BYTES {
        let what = format!("the size in bytes of a value of `{}`", cx.types.display(ty));
        return Err(Fault::limit(what, limits::VALUE_BYTES, loc));
    }
    Ok(())
}

/// See [`Legalizer::heirs`].
pub(super) fn heirs(f: &Function) -> IdSet<Inst> {
    let (mut heirs, uses) = (IdSet::new(), LazyCell::new(|| f.use_counts()));
    for inst in f.notable() {
        if let (Op::InsertValue(_), &[whole, _]) = (f.op(inst), f.args(inst))
            && matches!(f.def_op(whole), Some((Op::InsertValue(_), _)))
            && uses[whole] == 1
        {
            heirs.insert(inst);
        }
    }
    heirs
}

/// For an integer that has parts.
pub(super) fn has_halves(bits: u16) -> bool {
    bits > 32 && bits.is_power_of_two()
}

/// The types of the parts of `ty`.
pub(super) fn types(cx: &Context, ty: Type) -> impl Iterator<Item = Type> + use<'_> {
    let (count, same) = match ty {
        Type::Aggregate(_) if cx.layout.store_size(ty) == 0 => (0, ty),
        Type::Aggregate(id) => (cx.types[id].field_count(), ty),
        Type::Vector(lane, lanes) => (lanes.into(), lane.into()),
        Type::Int(bits) if has_halves(bits) => (2, Type::Int(bits / 2)),
        Type::Int(bits) => (1, Type::Int(container_bits(bits))),
        _ => (1, Type::I16),
    };
    (0..count)
        .filter_map(move |at| if let Type::Aggregate(id) = ty { cx.types[id].field(at) } else { Some(same) })
}

fn of_constant(cx: &Context, f: &mut Function, ty: Type, constant: Const) -> Parts {
    let types = types(cx, ty);
    match (ty, constant) {
        // The bits above an odd integer are zeros even if the integer is undefined.
        (Type::Int(bits), Const::Undef) if !has_halves(bits) => types.map(|ty| f.zero(ty)).collect(),
        (_, Const::Undef) => types.map(|ty| f.undef(ty)).collect(),
        (Type::I64, Const::Bits(bits)) => {
            [bits, bits >> 32].map(|half| f.int(Type::I32, half as i64)).into_iter().collect()
        }
        (_, Const::Bits(bits)) => types.map(|ty| f.constant(ty, Const::Bits(bits))).collect(),
        (Type::Int(_), Const::Composite(limbs)) => {
            let zero = f.zero(Type::I64);
            let mut limbs = limbs.into_iter().chain(std::iter::repeat(zero));
            let take = |ty: Type| match ty.int_bits().map_or(1, |bits| bits / 64) {
                1 => limbs.next().unwrap_or(zero),
                count => f.constant(ty, Const::Composite(limbs.by_ref().take(count.into()).collect())),
            };
            types.map(take).collect()
        }
        (_, Const::Composite(parts)) => types.zip(parts).map(|(_, part)| part).collect(),
        _ => types.map(|ty| f.zero(ty)).collect(),
    }
}

impl Legalizer<'_> {
    /// The parts of an operand of `user`.
    pub(super) fn parts(&mut self, user: Inst, value: Value) -> Parts {
        let value = self.f.resolve(value);
        let ty = self.f.ty(value);
        if let Some(constant) = self.f.as_const(value).cloned() {
            return of_constant(self.cx, self.f, ty, constant);
        }
        if self.support(ty) == Support::Computed {
            return (0..ty.lanes()).map(|lane| self.lane(user, value, lane)).collect();
        }
        if self.parts[value].is_empty() {
            // The walk has not reached the definition. These stand in until it does.
            let pending = types(self.cx, ty).map(|ty| self.f.new_value(ty));
            self.parts[value] = EntityList::from_iter(pending, &mut self.pool);
        }
        let mut parts = Parts::from_slice(self.parts[value].as_slice(&self.pool));
        parts.iter_mut().for_each(|part| *part = self.f.resolve(*part));
        parts
    }

    /// One lane of a vector that `user` reads.
    pub(super) fn lane(&mut self, user: Inst, vector: Value, lane: u16) -> Value {
        let at = usize::from(lane);
        let known = match (self.f.def_op(vector), self.f.as_const(vector)) {
            (Some((Op::BuildVector, lanes)), _) => Some(lanes[at]),
            (_, Some(Const::Composite(lanes))) => Some(lanes[at]),
            (_, Some(_)) => Some(self.f.undef(self.f.ty(vector).lane())),
            _ => self.parts[vector].get(at, &self.pool),
        };
        known.map(|part| self.f.resolve(part)).unwrap_or_else(|| self.before(user).extract_lane(vector, lane))
    }

    /// Records the parts of a result of `inst`. A vector that the target computes with is built instead.
    pub(super) fn define(&mut self, inst: Inst, value: Value, parts: &[Value]) {
        let ty = self.f.ty(value);
        if self.support(ty) == Support::Computed {
            let vector = self.before(inst).value(Op::BuildVector, ty, parts);
            self.f.replace_value(value, vector);
        } else if self.parts[value].is_empty() {
            self.parts[value] = EntityList::from_slice(parts, &mut self.pool);
            self.part_count += parts.len();
        } else {
            let pending = Parts::from_slice(self.parts[value].as_slice(&self.pool));
            pending.into_iter().zip(parts).for_each(|(old, &new)| self.replace(inst, old, new));
        }
    }

    /// Makes `old` mean `new`, and likewise any parts that stood in for its own.
    pub(super) fn replace(&mut self, inst: Inst, old: Value, new: Value) {
        if !self.parts[old].is_empty() {
            let parts = self.parts(inst, new);
            self.define(inst, old, &parts);
        }
        self.f.replace_value(old, new);
    }

    /// Repeats a lane-wise operation for each lane, or a select or freeze for each part.
    pub(super) fn part_by_part(&mut self, inst: Inst) -> Outcome {
        let (op, flags) = (self.f.op(inst), self.f.flags(inst));
        let (wholes, operands) = (Parts::from_slice(self.f.defs(inst)), Parts::from_slice(self.f.args(inst)));
        let ty = self.f.ty(wholes[0]);
        let operands: SmallVec<[(Value, Option<Parts>); 3]> = (operands.into_iter())
            .map(|arg| {
                (arg, (self.f.ty(arg).is_vector() || self.f.ty(arg) == ty).then(|| self.parts(inst, arg)))
            })
            .collect();
        let results: SmallVec<[Parts; 2]> = (wholes.iter())
            .map(|&whole| types(self.cx, self.f.ty(whole)).map(|ty| self.f.new_value(ty)).collect())
            .collect();
        for at in 0..results[0].len() {
            let defs: Parts = results.iter().map(|parts| parts[at]).collect();
            let args: Parts =
                operands.iter().map(|(arg, parts)| parts.as_ref().map_or(*arg, |parts| parts[at])).collect();
            self.before(inst).with(flags).inst(op, &defs, &args);
            // Freezing poison may give any bits, but those above an odd integer must be zeros.
            if let (Op::Freeze, Type::Int(bits)) = (op, ty)
                && !has_halves(bits)
            {
                return self.before(inst).cast(Op::Trunc, ty, defs[0]).into();
            }
        }
        wholes.into_iter().zip(results).for_each(|(whole, parts)| self.define(inst, whole, &parts));
        Outcome::Replaced(smallvec![])
    }

    pub(super) fn access_field(&mut self, inst: Inst) -> Outcome {
        let (whole, result) = (self.f.args(inst)[0], self.f.result(inst));
        match (self.f.op(inst), self.parts[whole].is_empty()) {
            (Op::ExtractValue(at), false) => {
                return self.f.resolve(self.parts[whole].as_slice(&self.pool)[at as usize]).into();
            }
            (Op::InsertValue(at), false) if self.heirs.contains(inst) && self.parts[result].is_empty() => {
                self.parts[result] = self.parts[whole].take();
                self.parts[result].as_mut_slice(&mut self.pool)[at as usize] = self.f.args(inst)[1];
                return Outcome::Replaced(smallvec![]);
            }
            _ => {}
        }
        let mut fields = self.parts(inst, whole);
        match self.f.op(inst) {
            Op::InsertValue(at) if !fields.is_empty() => {
                fields[at as usize] = self.f.args(inst)[1];
                Outcome::Split(fields)
            }
            Op::ExtractValue(at) if !fields.is_empty() => fields[at as usize].into(),
            _ => self.f.undef(self.f.ty(self.f.result(inst))).into(),
        }
    }
}
