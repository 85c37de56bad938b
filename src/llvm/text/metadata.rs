//! Metadata tuples and attachments.

use super::Parser;
use super::lexer::{Kind, Name, decimal};
use super::values::{double, integer_limbs};
use crate::llvm::translate::metadata::{self, Meaning, Operand};
use crate::mir::{Fault, Flags, Symbol};

impl Parser<'_, '_> {
    /// The operands of `!7` or `!{…}`. A node that is no tuple has none.
    fn node(&mut self) -> Result<Vec<Operand>, Fault> {
        match decimal(self.tokens.text).filter(|_| self.tokens.kind == Kind::Metadata) {
            Some(number) => {
                let operands = self.numbered_node(number)?;
                self.tokens.advance();
                Ok(operands)
            }
            None => self.tuple(),
        }
    }

    fn numbered_node(&mut self, number: u64) -> Result<Vec<Operand>, Fault> {
        let offset = self.outline.metadata.get(&Name::Number(number));
        let undefined = || Fault::invalid(format_args!("`!{number}` is not defined"), self.tokens.loc());
        let &offset = offset.ok_or_else(undefined)?;
        self.visit(offset, Self::tuple)
    }

    fn tuple(&mut self) -> Result<Vec<Operand>, Fault> {
        let mut operands = Vec::new();
        self.tokens.eat_word(b"distinct");
        if self.tokens.eat(b'!') {
            self.tokens.expect(b'{')?;
            self.list(b'}', |parser| parser.metadata_operand().map(|operand| operands.push(operand)))?;
        } else {
            self.tokens.skip_metadata()?;
        }
        Ok(operands)
    }

    fn metadata_operand(&mut self) -> Result<Operand, Fault> {
        let first = self.tokens;
        self.tokens.skip()?;
        let second = self.tokens;
        while !self.tokens.is(b',') && !self.tokens.is(b'}') {
            self.tokens.skip()?;
        }
        let operand = match (first.kind, first.text) {
            (Kind::Metadata, [b'"', ..]) => Some(Operand::String(first.string())),
            (Kind::Metadata, digits) => decimal(digits).map(Operand::Node),
            (Kind::Word, b"float" | b"double") => double(second.text).map(Operand::Float),
            (Kind::Word, b"i1") => Some(Operand::Int(u64::from(matches!(second.text, b"true" | b"1")))),
            (Kind::Word, [b'i', width @ ..]) if let Some(bits @ 1..=64) = decimal(width) => {
                integer_limbs(second.text, 64).map(|limbs| Operand::Int(limbs[0] & u64::MAX >> (64 - bits)))
            }
            _ => None,
        };
        Ok(operand.unwrap_or(Operand::Other))
    }

    pub(super) fn module_metadata(&mut self) -> Result<(), Fault> {
        for (name, &offset) in &self.outline.metadata {
            let Name::Text(name) = name else { continue };
            self.seek(offset);
            let Some(describe) = metadata::named(name, self.tokens.loc())? else { continue };
            for operand in self.tuple()? {
                let Operand::Node(number) = operand else { continue };
                let node = self.numbered_node(number)?;
                describe(self.out.cx_mut(), &node);
            }
        }
        Ok(())
    }

    /// `!kind !7`, any number of times.
    pub(super) fn function_attachments(&mut self, function: Symbol) -> Result<(), Fault> {
        let params = self.out.cx().signature(self.out.cx().decl(function).signature).params.len();
        while self.tokens.kind == Kind::Metadata {
            if let Some((meaning, node)) = self.attachment()? {
                meaning.describe_function(self.out.decl_mut(function), params, node);
            }
        }
        Ok(())
    }

    /// `, !kind !7`, any number of times.
    pub(super) fn instruction_attachments(&mut self) -> Result<Flags, Fault> {
        let mut flags = Flags::empty();
        while self.tokens.eat(b',') {
            if let Some((meaning, node)) = self.attachment()? {
                flags |= meaning.flags(&node);
            }
        }
        Ok(flags)
    }

    /// `!kind !7`, and what that says if it says anything.
    pub(super) fn attachment(&mut self) -> Result<Option<(Meaning, Vec<Operand>)>, Fault> {
        let kind = self.tokens;
        self.tokens.expect_kind(Kind::Metadata, "a metadata attachment")?;
        match metadata::kind(kind.text, kind.loc())? {
            Some(meaning) if meaning.reads_node() => Ok(Some((meaning, self.node()?))),
            meaning => self.tokens.skip_metadata().map(|()| meaning.map(|meaning| (meaning, Vec::new()))),
        }
    }
}
