//! Instructions, and constant expressions, which are spelled almost the same.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Parser;
use super::lexer::Kind;
use crate::llvm::translate::{GepFlags, Operands};
use crate::mir::generic::{FloatCond, IntCond, Shape, Spelling};
use crate::mir::{Fault, Flags, Op, Scalar, Value};

/// The keywords of the opcodes that have no fields.
static OPCODES: LazyLock<FxHashMap<&[u8], Op>> = LazyLock::new(|| {
    let keywords = Op::BARE.iter().filter_map(|&op| match op.info().spelling {
        Spelling::Keyword(keyword) => Some((keyword.as_bytes(), op)),
        Spelling::Intrinsic(_) | Spelling::Expanded => None,
    });
    keywords.chain([(&b"ptrtoaddr"[..], Op::PtrToInt)]).collect()
});

/// Where an operation stands. A constant expression has parentheses and a type on every operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Instruction,
    Constant,
}

impl Parser<'_, '_> {
    /// Returns the result, if there is one.
    pub(super) fn instruction(&mut self) -> Result<Option<Value>, Fault> {
        if let Some(value) = self.operation(Form::Instruction)? {
            return Ok(Some(value));
        }
        let start = self.tokens;
        self.tokens.advance();
        match start.word() {
            b"load" => self.load(),
            b"store" => self.store(),
            b"call" => self.call(false),
            b"tail" | b"notail" | b"musttail" => {
                self.tokens.expect_word("call").and_then(|()| self.call(false))
            }
            b"invoke" => self.call(true),
            b"phi" => self.phi().map(Some),
            b"br" => self.branch().map(|()| None),
            b"alloca" => self.alloca().map(Some),
            b"atomicrmw" => self.atomic_update(),
            b"cmpxchg" => self.compare_exchange().map(Some),
            b"landingpad" => self.landing_pad().map(Some),
            b"catchswitch" => self.catch_switch().map(Some),
            b"catchpad" => self.funclet_pad(Op::CatchPad).map(Some),
            b"cleanuppad" => self.funclet_pad(Op::CleanupPad).map(Some),
            b"va_arg" => self.next_argument().map(Some),
            b"callbr" => Err(Fault::unsupported(start.quoted(), start.loc())),
            keyword => {
                let (op, args, targets) = self.plain_statement(keyword)?.ok_or_else(|| match start.kind {
                    Kind::Label | Kind::Punct(b'}') => start.expected("a terminator such as `br` or `ret`"),
                    _ => start.expected("an instruction"),
                })?;
                self.out.statement(op, &args, &targets, Flags::empty());
                Ok(None)
            }
        }
    }

    pub(super) fn constant_expression(&mut self) -> Result<Option<Value>, Fault> {
        self.operation(Form::Constant)
    }

    /// Reads an operation that only computes a value, if the current token starts one.
    fn operation(&mut self, form: Form) -> Result<Option<Value>, Fault> {
        let mut op = match self.tokens.word() {
            b"load" | b"store" | b"tail" | b"call" | b"br" | b"phi" => return Ok(None),
            b"icmp" => Op::ICmp(IntCond::Eq),
            b"fcmp" => Op::FCmp(FloatCond::False),
            b"extractvalue" => Op::ExtractValue(0),
            b"insertvalue" => Op::InsertValue(0),
            word => match OPCODES.get(word) {
                Some(&op) if op.info().shape != Shape::Special => op,
                Some(&op @ (Op::Bitcast | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector)) => op,
                _ => return Ok(None),
            },
        };
        self.tokens.advance();
        let flags = self.flags()?;
        match &mut op {
            Op::ICmp(cond) => {
                *cond = self.tokens.expect_keyword("a condition such as `eq`", IntCond::from_keyword)?
            }
            Op::FCmp(cond) => {
                *cond = self.tokens.expect_keyword("a condition such as `oeq`", FloatCond::from_keyword)?
            }
            _ => {}
        }
        if form == Form::Instruction {
            return self.operands(op, flags, form).map(Some);
        }
        self.tokens.expect(b'(')?;
        let value = self.operands(op, flags, form)?;
        self.tokens.expect(b')').map(|()| Some(value))
    }

    fn operands(&mut self, op: Op, flags: Flags, form: Form) -> Result<Value, Fault> {
        if matches!(op, Op::PtrAdd) {
            return self.element_address(flags);
        }
        let first = self.typed_value()?;
        let ty = self.out.f.ty(first);
        Ok(match op {
            Op::FNeg | Op::Freeze => self.out.value(op, ty, &[first], flags),
            Op::Select => {
                let args = [first, self.next_typed_value()?, self.next_typed_value()?];
                self.out.value(op, self.out.f.ty(args[1]), &args, flags)
            }
            Op::ExtractElement => {
                let args = [first, self.next_typed_value()?];
                self.out.value(op, ty.lane(), &args, flags)
            }
            Op::InsertElement => {
                let args = [first, self.next_typed_value()?, self.next_typed_value()?];
                self.out.value(op, ty, &args, flags)
            }
            Op::ShuffleVector => {
                let args = [first, self.next_typed_value()?, self.next_typed_value()?];
                self.out.shuffle(args)
            }
            Op::ExtractValue(_) => {
                let path = self.field_path()?;
                self.out.extract_value(first, &path)?
            }
            Op::InsertValue(_) => {
                let (field, path) = (self.next_typed_value()?, self.field_path()?);
                self.out.insert_value(first, field, &path)?
            }
            _ if matches!(op, Op::Bitcast) || op.info().shape == Shape::Convert => {
                self.tokens.expect_word("to")?;
                let to = self.value_type()?;
                self.out.cast(op, to, first, flags)
            }
            _ => {
                self.tokens.expect(b',')?;
                let second = if form == Form::Constant { self.typed_value()? } else { self.value(ty)? };
                let compares = matches!(op, Op::ICmp(_) | Op::FCmp(_));
                self.out.value(
                    op,
                    if compares { ty.with_lane(Scalar::Int(1)) } else { ty },
                    &[first, second],
                    flags,
                )
            }
        })
    }

    #[inline]
    pub(super) fn flags(&mut self) -> Result<Flags, Fault> {
        let mut flags = Flags::empty();
        loop {
            flags |= match self.tokens.word() {
                b"nuw" => Flags::NUW,
                b"nsw" | b"nusw" => Flags::NSW,
                b"exact" => Flags::EXACT,
                b"disjoint" => Flags::DISJOINT,
                b"nneg" => Flags::NNEG,
                b"inbounds" => Flags::INBOUNDS,
                b"nnan" => Flags::NNAN,
                b"ninf" => Flags::NINF,
                b"nsz" => Flags::NSZ,
                b"arcp" => Flags::ARCP,
                b"contract" => Flags::CONTRACT,
                b"afn" => Flags::AFN,
                b"reassoc" => Flags::REASSOC,
                b"fast" => Flags::FAST_MATH,
                b"volatile" => Flags::VOLATILE,
                b"samesign" | b"weak" | b"inalloca" => Flags::empty(),
                b"inrange" => {
                    self.tokens.advance();
                    Flags::empty()
                }
                _ => return Ok(flags),
            };
            self.tokens.skip()?;
        }
    }

    fn element_address(&mut self, flags: Flags) -> Result<Value, Fault> {
        let pointee = self.ty()?;
        let base = self.next_typed_value()?;
        let mut indices = Operands::new();
        while self.tokens.eat_operand_comma() {
            self.tokens.eat_word(b"inrange");
            indices.push(self.typed_value()?);
        }
        self.out.element_address(pointee, base, &indices, GepFlags(flags))
    }

    fn field_path(&mut self) -> Result<SmallVec<[u64; 4]>, Fault> {
        self.tokens.expect(b',')?;
        let mut path = smallvec![self.tokens.expect_number()?];
        while self.tokens.eat_operand_comma() {
            path.push(self.tokens.expect_number()?);
        }
        Ok(path)
    }

    fn phi(&mut self) -> Result<Value, Fault> {
        let (flags, ty) = (self.flags()?, self.value_type()?);
        let result = self.out.f.new_value(ty);
        let phi = self.out.builder(flags).inst(Op::Phi, &[result], &[]);
        let position = self.out.hoist();
        while self.tokens.eat(b'[') {
            let value = self.value(ty)?;
            self.tokens.expect(b',')?;
            let pred = self.block()?;
            self.tokens.expect(b']')?;
            self.out.add_phi_input(phi, pred, value)?;
            self.tokens.eat_operand_comma();
        }
        self.out.resume(position);
        Ok(result)
    }
}
