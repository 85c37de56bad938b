//! `call` and `invoke`.

use super::Decoder;
use super::body::{Operand, Slot};
use super::codes::{self, constant, inst};
use super::stream::text;
use crate::llvm::translate::intrinsics::Meaning;
use crate::llvm::translate::{Call, Callee, Operands};
use crate::mir::{Assembly, Fault, Flags, Value};

impl Decoder<'_, '_> {
    pub(super) fn call(&mut self, code: u64, operands: &mut &[u64]) -> Result<Option<Value>, Fault> {
        const HAS_FAST_MATH: u64 = 1 << 17;
        let [attributes, markers] = self.take(operands)?;
        let (conv, flags, destinations) = match code {
            inst::INVOKE => (markers, Flags::empty(), Some(self.take::<2>(operands)?)),
            _ if markers & HAS_FAST_MATH == 0 => (markers >> 1, Flags::empty(), None),
            _ => (markers >> 1, codes::fast_math(self.take::<1>(operands)?[0]), None),
        };
        let (conv, ty) = (self.convention(conv & 0x3ff)?, self.function_type(self.take::<1>(operands)?[0])?);
        let callee = self.typed_operand(operands)?;
        let callee = self.callee(callee)?;

        let is_hint = matches!(callee, Callee::Intrinsic(Meaning::Hint));
        let args = match callee {
            _ if is_hint => Operands::new(),
            Callee::Intrinsic(it) if let Some(count) = it.operands_before_metadata() => {
                self.fixed_arguments(ty.params.iter().take(count), operands)?
            }
            _ => {
                let mut args = self.fixed_arguments(ty.params.iter(), operands)?;
                args.extend(self.typed_values(operands)?);
                args
            }
        };
        let register = match callee {
            Callee::Intrinsic(Meaning::ReadRegister) => self.node_argument(operands)?,
            _ => Vec::new(),
        };
        let attributes = self.attribute_list(if is_hint { 0 } else { attributes }, args.len())?;
        let call = Call {
            callee,
            conv,
            result: attributes.result.of_param(ty.result),
            params: args
                .iter()
                .zip(&attributes.params)
                .map(|(&arg, param)| param.of_param(self.out.f.ty(arg)))
                .collect(),
            args,
            register,
            fixed_params: ty.variadic.then_some(ty.params.len()),
            attrs: attributes.function.of_function(),
            flags,
            funclet: self.locals.funclet.take().map(|token| self.value(token)).transpose()?,
            destinations: destinations.map(|blocks| blocks.map(|block| self.block(block))),
        };
        self.out.call(call)
    }

    fn fixed_arguments<'t>(
        &mut self,
        types: impl Iterator<Item = &'t u64>,
        operands: &mut &[u64],
    ) -> Result<Operands, Fault> {
        let mut args = Operands::new();
        for &param in types {
            let ty = self.value_type(param)?;
            args.push(self.value_of(ty, operands)?);
        }
        Ok(args)
    }

    fn callee(&mut self, operand: Operand) -> Result<Callee, Fault> {
        match self.slot(operand.id, &self.own_constants()) {
            Slot::Global(global)
                if let Some(intrinsic) = self.out.special_callee(self.index.globals[global].name)? =>
            {
                Ok(Callee::Intrinsic(intrinsic))
            }
            Slot::Constant(constant::ASM, [_, _, flags, strings @ ..]) => {
                let strings = &mut &strings[..];
                let (source, constraints) = (self.take_counted(strings)?, self.take_counted(strings)?);
                let assembly = Assembly { text: text(source), constraints: text(constraints) };
                Ok(Callee::Assembly { assembly, has_side_effects: flags & 1 == 1 })
            }
            _ => self.value(operand).map(Callee::Pointer),
        }
    }

    /// Keeps the token of a `funclet` bundle for the call that follows. The others tell a GPU nothing.
    pub(super) fn operand_bundle(&mut self, operands: &[u64]) -> Result<(), Fault> {
        const FUNCLET: u64 = 1;
        if let [FUNCLET, token @ ..] = operands {
            self.locals.funclet = Some(self.typed_operand(&mut &token[..])?);
        }
        Ok(())
    }
}
