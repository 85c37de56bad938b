//! Values that have parts but must exist whole: parameters, and the operands and results of calls,
//! returns, and the loads, stores and bitcasts that carry vectors.

use super::Legalizer;
use super::parts::{self, Parts};
use crate::lower::legality::Support;
use crate::mir::{Builder, Fault, FloatKind, Inst, Loc, Op, Position, Type, Value};

impl Legalizer<'_> {
    /// Returns the first instruction after those that it adds.
    pub(super) fn unpack_parameters(&mut self) -> Result<Option<Inst>, Fault> {
        let first = self.f.first_inst(self.f.entry()).expect("a block has a terminator");
        let mut params = Parts::from_slice(self.f.params());
        params.retain(|param| self.support(self.f.ty(*param)) < Support::Computed);
        if !params.is_empty() {
            let (uses, loc) = (self.f.use_counts(), self.cx.symbols[self.f.symbol].loc);
            for param in params.into_iter().filter(|&param| uses[param] > 0) {
                parts::check_size(self.cx, self.f.ty(param), loc)?;
                self.unpack(param, first, loc)?;
            }
        }
        Ok(Some(first))
    }

    /// Packs the operands of an instruction that stays, and unpacks its results.
    pub(super) fn keep_whole(&mut self, inst: Inst) -> Result<(), Fault> {
        for at in 0..self.f.args(inst).len() {
            let whole = self.pack(self.f.args(inst)[at], inst)?;
            self.f.equal_args_mut(inst)[at] = whole;
        }
        let Some(next) = self.f.next_inst(inst) else { return Ok(()) };
        (0..self.f.defs(inst).len())
            .try_for_each(|at| self.unpack(self.f.defs(inst)[at], next, self.f.loc(inst)))
    }

    fn unpack(&mut self, value: Value, before: Inst, loc: Loc) -> Result<(), Fault> {
        let ty = self.f.ty(value);
        if self.support(ty) == Support::Computed {
            return Ok(());
        }
        let mut parts = Parts::new();
        for (part_type, at) in parts::types(self.cx, ty).zip(0..) {
            let b = &mut Builder::new(self.f, Position::Before(before), loc);
            let part = match ty {
                Type::Aggregate(_) => b.value(Op::ExtractValue(at), part_type, &[value]),
                Type::Vector(..) => b.extract_lane(value, at as u16),
                Type::Float(FloatKind::BFloat) => b.bitcast(part_type, value),
                _ => return Err(self.cannot_pass(ty, loc)),
            };
            self.unpack(part, before, loc)?;
            parts.push(part);
        }
        self.define(before, value, &parts);
        Ok(())
    }

    fn pack(&mut self, value: Value, user: Inst) -> Result<Value, Fault> {
        let ty = self.f.ty(value);
        let still_exists =
            !self.f.is_const(value) && self.f.def_inst(value).is_none_or(|def| self.f.is_placed(def));
        if still_exists || self.support(ty) == Support::Computed {
            return Ok(value);
        }
        let parts: Parts = self
            .parts(user, value)
            .into_iter()
            .map(|part| self.pack(part, user))
            .collect::<Result<_, _>>()?;
        if let Type::Int(_) = ty {
            return Err(self.cannot_pass(ty, self.f.loc(user)));
        }
        Ok(assemble(&mut self.before(user), ty, &parts))
    }

    fn cannot_pass(&self, ty: Type, loc: Loc) -> Fault {
        Fault::unsupported(
            format_args!("passing `{}` to or from this function", self.cx.types.display(ty)),
            loc,
        )
    }
}

/// The aggregate, vector or `bfloat` that has these parts.
pub(crate) fn assemble(b: &mut Builder, ty: Type, parts: &[Value]) -> Value {
    match ty {
        Type::Aggregate(_) => b.aggregate(ty, parts),
        Type::Vector(..) => b.value(Op::BuildVector, ty, parts),
        _ => b.bitcast(ty, parts[0]),
    }
}
