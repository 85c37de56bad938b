//! `call` and `invoke`.

use std::collections::hash_map::Entry;

use smallvec::SmallVec;

use super::Parser;
use super::lexer::Kind;
use crate::llvm::translate::intrinsics::Meaning;
use crate::llvm::translate::{Call, Callee, Operands};
use crate::mir::{AddrSpace, Assembly, CallConv, Fault, Flags, Param, Type, Value};

/// What stands between `call` and the callee.
#[derive(Clone, Copy)]
pub(super) struct CallHead {
    flags: Flags,
    conv: CallConv,
    space: AddrSpace,
    result: Param,
    fixed_params: Option<usize>,
}

impl Parser<'_, '_> {
    pub(super) fn call(&mut self, is_invoke: bool) -> Result<Option<Value>, Fault> {
        let before_callee = self.tokens.through(b'@').and_then(|text| text.strip_suffix(b" @"));
        let CallHead { flags, conv, space, result, fixed_params } =
            self.recall(before_callee, |known| &mut known.call_heads, Self::call_head)?;
        let callee = self.callee(space)?;

        let (mut args, mut params, mut register) = (Operands::new(), SmallVec::new(), Vec::new());
        if matches!(callee, Callee::Intrinsic(Meaning::Hint)) && self.tokens.is(b'(') {
            self.tokens.skip()?;
        } else {
            self.tokens.expect(b'(')?;
            self.list(b')', |parser| {
                if matches!(callee, Callee::Intrinsic(it) if it.operands_before_metadata().is_some())
                    && parser.tokens.eat_word(b"metadata")
                {
                    return match callee {
                        Callee::Intrinsic(Meaning::ReadRegister) => parser.node().map(|node| register = node),
                        _ => parser.tokens.skip_metadata(),
                    };
                }
                let ty = parser.value_type()?;
                params.push(parser.parameter(ty)?);
                parser.value(ty).map(|arg| args.push(arg))
            })?;
        }
        let attrs = self.attributes()?.of_function();
        let funclet = self.operand_bundles()?;
        let mut destinations = None;
        if is_invoke {
            let normal = self.tokens.expect_word("to").and_then(|()| self.label())?;
            destinations = Some([normal, self.tokens.expect_word("unwind").and_then(|()| self.label())?]);
        }
        self.out.call(Call {
            callee,
            conv,
            result,
            args,
            params,
            register,
            fixed_params,
            attrs,
            flags,
            funclet,
            destinations,
        })
    }

    fn call_head(&mut self) -> Result<CallHead, Fault> {
        let (flags, conv, attributes) = (self.flags()?, self.calling_convention()?, self.attributes()?);
        let space = self.address_space()?.unwrap_or_default();
        let result = attributes.of_param(self.ty()?);
        Ok(CallHead { flags, conv, space, result, fixed_params: self.fixed_params()? })
    }

    /// Reads the parameters of a function type, if there are any, and counts those of a variadic one.
    fn fixed_params(&mut self) -> Result<Option<usize>, Fault> {
        let (mut count, mut variadic) = (0, false);
        if self.tokens.eat(b'(') {
            self.list(b')', |parser| {
                variadic = parser.tokens.eat_word(b"...");
                if variadic { Ok(()) } else { parser.ty().map(|_| count += 1) }
            })?;
        }
        Ok(variadic.then_some(count))
    }

    fn callee(&mut self, space: AddrSpace) -> Result<Callee, Fault> {
        if self.tokens.eat_word(b"asm") {
            let has_side_effects = self.tokens.eat_word(b"sideeffect");
            while self.tokens.kind == Kind::Word {
                self.tokens.advance();
            }
            let text = self.tokens.expect_string()?;
            self.tokens.expect(b',')?;
            let assembly = Assembly { text, constraints: self.tokens.expect_string()? };
            return Ok(Callee::Assembly { assembly, has_side_effects });
        }
        let token = self.tokens;
        let name = || if token.kind == Kind::Global { token.unquoted() } else { Default::default() };
        let special = match self.known.callees.entry(self.tokens.spelling()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(entry) => *entry.insert(self.out.special_callee(&name())?),
        };
        let callee = match special {
            Some(intrinsic) => Callee::Intrinsic(intrinsic),
            None if name().starts_with(b"llvm.") && self.global_number().is_none() => {
                Callee::Undeclared(self.tokens.string())
            }
            None => return self.value_like(Type::Ptr(space)).map(Callee::Pointer),
        };
        self.tokens.advance();
        Ok(callee)
    }

    /// Returns the token of the `funclet` bundle. The others tell a GPU nothing.
    fn operand_bundles(&mut self) -> Result<Option<Value>, Fault> {
        let mut funclet = None;
        if self.tokens.eat(b'[') {
            self.list(b']', |parser| {
                if parser.tokens.expect_string()? != "funclet" {
                    return parser.tokens.skip();
                }
                parser.tokens.expect(b'(')?;
                funclet = Some(parser.typed_value()?);
                parser.tokens.expect(b')')
            })?;
        }
        Ok(funclet)
    }
}
