//! Inline assembly. Its text is left for the target to read.

use smallvec::SmallVec;

use super::calls::Call;
use super::{Operands, Translator};
use crate::mir::generic::{Ordering, Scope};
use crate::mir::{Assembly, Fault, Flags, FnAttrs, Intrinsic, Op, Type, Value};

impl Translator<'_> {
    pub(super) fn assembly(
        &mut self,
        assembly: &Assembly,
        has_side_effects: bool,
        call: &Call,
    ) -> Result<Option<Value>, Fault> {
        let Assembly { text, constraints } = assembly;
        let orders_memory = constraints.contains("~{memory}");
        // Assembly without instructions is there to hide a value or to order memory, and means that on every target.
        let is_empty = text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with(';'));
        let hides_value = call.args.len() == 1 && constraints.split(',').nth(1) == Some("0");
        let ty = call.result.ty;
        if is_empty && (ty == Type::Void || hides_value) {
            if orders_memory {
                self.statement(Op::Fence(Ordering::SeqCst, Scope::Thread), &[], &[], Flags::empty());
            }
            return Ok((ty != Type::Void).then(|| self.value(Op::Freeze, ty, &call.args, call.flags)));
        }

        let types: SmallVec<[Type; 2]> = match ty {
            Type::Void => SmallVec::new(),
            Type::Aggregate(id) => (0..=MOST_RESULTS).map_while(|at| self.cx().types[id].field(at)).collect(),
            _ => [ty][..].into(),
        };
        if types.len() as u64 > MOST_RESULTS {
            return Err(Fault::limit("the number of results of inline assembly", MOST_RESULTS, self.loc));
        }
        let results: Operands = types.iter().map(|&ty| self.f.new_value(ty)).collect();
        let number = self.cx().assemblies.len() as i64;
        self.cx_mut().assemblies.push(assembly.clone());
        let args = [&[self.f.int(Type::I32, number)], &call.args[..]].concat();
        let is_pure =
            !has_side_effects && !orders_memory && call.attrs.contains(FnAttrs::NO_READ | FnAttrs::NO_WRITE);
        let row = if is_pure { const { Intrinsic::of("asm.pure") } } else { const { Intrinsic::of("asm") } };
        let mut b = self.builder(Flags::empty());
        b.inst(Op::Intrinsic(row), &results, &args);
        Ok(if let Type::Aggregate(_) = ty {
            Some(b.aggregate(ty, &results))
        } else {
            results.first().copied()
        })
    }
}

const MOST_RESULTS: u64 = 256;
