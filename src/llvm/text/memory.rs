//! The instructions that allocate and access memory.

use super::Parser;
use crate::mir::generic::{Access, Ordering, RmwOp, Scope};
use crate::mir::{AddrSpace, Align, Fault, Flags, Op, Type, Value};

impl Parser<'_, '_> {
    pub(super) fn alloca(&mut self) -> Result<Value, Fault> {
        self.flags()?;
        let ty = self.value_type()?;
        let (mut count, mut align, mut space) = (None, None, AddrSpace(0));
        while self.tokens.eat_operand_comma() {
            if self.tokens.eat_word(b"align") {
                align = Some(self.alignment()?);
            } else if let Some(named) = self.address_space()? {
                space = named;
            } else {
                count = Some(self.typed_value()?);
            }
        }
        let count = count.unwrap_or_else(|| self.out.f.int(Type::I32, 1));
        Ok(self.out.alloca(ty, count, align, space))
    }

    pub(super) fn load(&mut self) -> Result<Option<Value>, Fault> {
        let is_atomic = self.tokens.eat_word(b"atomic");
        let (flags, is_elementwise) = self.access_flags()?;
        let (ty, address) = (self.value_type()?, self.next_typed_value()?);
        let access = self.access(ty, is_atomic)?;
        self.out.access(Op::Load(access), ty, &[address], flags, is_elementwise)
    }

    pub(super) fn store(&mut self) -> Result<Option<Value>, Fault> {
        let is_atomic = self.tokens.eat_word(b"atomic");
        let (flags, is_elementwise) = self.access_flags()?;
        let args = [self.typed_value()?, self.next_typed_value()?];
        let ty = self.out.f.ty(args[0]);
        let access = self.access(ty, is_atomic)?;
        self.out.access(Op::Store(access), ty, &args, flags, is_elementwise)
    }

    pub(super) fn atomic_update(&mut self) -> Result<Option<Value>, Fault> {
        let (flags, is_elementwise) = self.access_flags()?;
        let op = self.tokens.expect_keyword("an atomic operation such as `add`", RmwOp::from_keyword)?;
        let args = [self.typed_value()?, self.next_typed_value()?];
        let ty = self.out.f.ty(args[1]);
        let access = self.access(ty, true)?;
        self.out.access(Op::AtomicRmw(op, access), ty, &args, flags, is_elementwise)
    }

    fn access_flags(&mut self) -> Result<(Flags, bool), Fault> {
        Ok((self.flags()?, self.tokens.eat_word(b"elementwise")))
    }

    /// `va_arg`
    pub(super) fn next_argument(&mut self) -> Result<Value, Fault> {
        let list = self.typed_value()?;
        self.tokens.expect(b',')?;
        let ty = self.value_type()?;
        Ok(self.out.value(Op::VaArg, ty, &[list], Flags::empty()))
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Value, Fault> {
        let flags = self.flags()?;
        let args = [self.typed_value()?, self.next_typed_value()?, self.next_typed_value()?];
        let (scope, ordering, on_failure) = (self.scope()?, self.ordering()?, self.ordering()?);
        let align = self.access_alignment(self.out.f.ty(args[1]), true)?;
        self.out.compare_exchange(Access { align, ordering, scope }, on_failure, args, flags)
    }

    fn access(&mut self, ty: Type, is_atomic: bool) -> Result<Access, Fault> {
        let (scope, ordering) =
            if is_atomic { (self.scope()?, self.ordering()?) } else { (Scope::System, Ordering::NotAtomic) };
        Ok(Access { align: self.access_alignment(ty, is_atomic)?, ordering, scope })
    }

    fn access_alignment(&mut self, ty: Type, is_atomic: bool) -> Result<Align, Fault> {
        if self.tokens.eat_operand_comma() {
            self.tokens.expect_word("align")?;
            return self.alignment();
        }
        let layout = &self.out.cx().layout;
        Ok(if is_atomic { Align::covering(layout.store_size(ty)) } else { layout.align_of(ty) })
    }

    pub(super) fn scope(&mut self) -> Result<Scope, Fault> {
        if !self.tokens.eat_word(b"syncscope") {
            return Ok(Scope::System);
        }
        self.tokens.expect(b'(')?;
        let name = self.tokens.expect_string()?;
        self.tokens.expect(b')')?;
        self.out.scope(&name)
    }

    pub(super) fn ordering(&mut self) -> Result<Ordering, Fault> {
        self.tokens.expect_keyword("an ordering such as `monotonic`", |word| {
            Ordering::from_keyword(word).filter(|&ordering| ordering != Ordering::NotAtomic)
        })
    }
}
