//! Metadata tuples and attachments.

use super::Parser;
use super::lexer::{Kind, Name, decimal};
use super::values::integer_limbs;
use crate::llvm::translate::Nested;
use crate::llvm::translate::metadata::{self, Holder, Operand};
use crate::mir::{Fault, FloatKind};

impl Parser<'_, '_> {
    /// The operands of `!7` or `!{…}`. A node that is no tuple has none.
    pub(super) fn node(&mut self) -> Result<Vec<Operand>, Fault> {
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
        let mut operands = Vec::with_capacity(16);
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
        if self.tokens.is(b'!') {
            return self.nested(Self::tuple).map(Operand::Tuple);
        }
        if let (Kind::Metadata, [b'"', ..]) = (self.tokens.kind, self.tokens.text) {
            let text = self.tokens.string();
            self.tokens.advance();
            return Ok(Operand::String(text));
        }
        let first = self.tokens;
        self.tokens.skip()?;
        let (mut second, mut global) = (self.tokens, None);
        while !self.tokens.is(b',') && !self.tokens.is(b'}') {
            global = (self.tokens.kind == Kind::Global).then(|| self.global_number()).flatten();
            self.tokens.skip()?;
        }
        let operand = match (first.kind, first.text) {
            (Kind::Metadata, digits) => decimal(digits).map(Operand::Node),
            (Kind::Word, name @ (b"float" | b"double")) => {
                let kind = if name == b"float" { FloatKind::Single } else { FloatKind::Double };
                second.float(kind).map(|bits| Operand::Float(kind.decode(bits)))
            }
            (Kind::Word, b"i1") => Some(Operand::Int(u64::from(matches!(second.text, b"true" | b"1")))),
            (Kind::Word, [b'i', width @ ..]) if let Some(bits @ 1..=64) = decimal(width) => {
                integer_limbs(second.text, 64).map(|limbs| Operand::Int(limbs[0] & u64::MAX >> (64 - bits)))
            }
            _ => None,
        };
        let operand =
            global.map(|global| Operand::Global(self.outline.globals[global].symbol_name())).or(operand);
        Ok(operand.unwrap_or(Operand::Other))
    }

    pub(super) fn module_metadata(&mut self) -> Result<(), Fault> {
        for (name, &offset) in &self.outline.metadata {
            let Name::Text(name) = name else { continue };
            self.seek(offset);
            let loc = self.tokens.loc();
            let Some(describe) = metadata::named(name, loc)? else { continue };
            for operand in self.tuple()? {
                let Operand::Node(number) = operand else { continue };
                let node = self.numbered_node(number)?;
                self.out.loc = loc;
                describe(&mut self.out, &node)?;
            }
        }
        Ok(())
    }

    /// `!kind !7`
    pub(super) fn attachment(&mut self, holder: Holder) -> Result<(), Fault> {
        let kind = self.tokens;
        self.tokens.expect_kind(Kind::Metadata, "a metadata attachment")?;
        let Some(meaning) = metadata::kind(kind.text, kind.loc())? else {
            return self.tokens.skip_metadata();
        };
        if !meaning.reads_node() {
            self.tokens.skip_metadata()?;
            return self.out.attach(holder, meaning, Vec::new());
        }
        let mut node = self.node()?;
        meaning.look_up_inner_nodes(&mut node, |number| self.numbered_node(number))?;
        self.out.attach(holder, meaning, node)
    }
}
