//! Attributes, attribute groups and calling conventions.

use super::Parser;
use super::lexer::{Kind, decimal};
use crate::llvm::translate::attributes::{Attributes, CONVENTIONS, DENORMAL_MODES};
use crate::mir::{Align, CallConv, Fault, Param, Type};

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn attributes(&mut self) -> Result<Attributes, Fault> {
        match self.tokens.kind {
            Kind::Word | Kind::Hash | Kind::String => self.some_attributes(),
            _ => Ok(Attributes::default()),
        }
    }

    /// Reads the attributes of a parameter or an argument. Most have none, or one that says nothing here.
    #[inline]
    pub(super) fn parameter(&mut self, ty: Type) -> Result<Param, Fault> {
        self.tokens.eat_word(b"noundef");
        if self.tokens.kind == Kind::Local { Ok(ty.into()) } else { Ok(self.attributes()?.of_param(ty)) }
    }

    fn some_attributes(&mut self) -> Result<Attributes, Fault> {
        let (mut attributes, mut strings) = (Attributes::default(), Vec::new());
        let loc = self.tokens.loc();
        loop {
            let keyword = self.tokens.text;
            match self.tokens.kind {
                Kind::Word if attributes.add(keyword, self.tokens.loc())? => {
                    self.tokens.advance();
                    self.attribute_argument(keyword, &mut attributes)?;
                }
                Kind::Hash if decimal(keyword).is_some() => self.attribute_group(&mut attributes)?,
                Kind::String => {
                    let key = self.tokens.expect_string()?;
                    let value =
                        if self.tokens.eat(b'=') { self.tokens.expect_string()? } else { String::new() };
                    strings.push((key, value));
                }
                _ => break,
            }
        }
        attributes.add_strings(&strings, loc)?;
        Ok(attributes)
    }

    fn attribute_argument(&mut self, keyword: &[u8], attributes: &mut Attributes) -> Result<(), Fault> {
        match keyword {
            b"align" | b"alignstack" if self.tokens.eat(b'=') => self.tokens.expect_number().map(drop)?,
            b"align" => attributes.align = Some(self.alignment()?),
            b"byval" | b"byref" | b"sret" => {
                self.tokens.expect(b'(')?;
                attributes.pointee = Some(self.value_type()?);
                self.tokens.expect(b')')?;
            }
            b"memory" => self.memory_effects(attributes)?,
            b"denormal_fpenv" => self.denormal_environment(attributes)?,
            _ if self.tokens.is(b'(') => {
                let first = self.tokens.peek();
                if keyword == b"captures" && first.word() == b"none" && first.peek().kind == Kind::Punct(b')')
                {
                    attributes.add_no_capture();
                }
                self.tokens.skip()?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Result<Align, Fault> {
        let in_parentheses = self.tokens.eat(b'(');
        let bytes = self.tokens.expect_number()?;
        if in_parentheses {
            self.tokens.expect(b')')?;
        }
        self.out.alignment(bytes)
    }

    /// `(default, argmem: access, other location: access)`
    fn memory_effects(&mut self, attributes: &mut Attributes) -> Result<(), Fault> {
        let (mut default, mut arguments, mut others) = (0, None, 0);
        self.tokens.expect(b'(')?;
        self.list(b')', |parser| {
            let location = (parser.tokens.kind == Kind::Label).then_some(parser.tokens.text);
            if location.is_some() {
                parser.tokens.advance();
            }
            let access = parser.tokens.expect_keyword("a kind of access", |word| {
                ["none", "read", "write", "readwrite"].iter().position(|&access| access == word)
            })? as u64;
            match location {
                None => default = access,
                Some(b"argmem") => arguments = Some(access),
                Some(_) => others |= access,
            }
            Ok(())
        })?;
        attributes.add_memory(arguments.unwrap_or(default), others | default);
        Ok(())
    }

    /// `(results|operands, float: results|operands)`
    fn denormal_environment(&mut self, attributes: &mut Attributes) -> Result<(), Fault> {
        let (mut default, mut for_float, loc) = ([0; 2], None, self.tokens.loc());
        self.tokens.expect(b'(')?;
        self.list(b')', |parser| {
            let is_for_float = parser.tokens.spelling() == b"float:";
            if is_for_float {
                parser.tokens.advance();
            }
            let results = parser.denormal_mode()?;
            let operands = if parser.tokens.eat(b'|') { parser.denormal_mode()? } else { results };
            match is_for_float {
                true => for_float = Some([results, operands]),
                false => default = [results, operands],
            }
            Ok(())
        })?;
        attributes.add_denormals(default, for_float.unwrap_or(default), loc)
    }

    fn denormal_mode(&mut self) -> Result<usize, Fault> {
        self.tokens.expect_keyword("a denormal mode such as `ieee`", |word| {
            DENORMAL_MODES.iter().position(|mode| mode.0 == word)
        })
    }

    /// As in LLVM, a group that is not defined is empty.
    fn attribute_group(&mut self, attributes: &mut Attributes) -> Result<(), Fault> {
        if let Some(&offset) = self.outline.attribute_groups.get(&self.tokens.name_or_number()) {
            if !self.known.attribute_groups.contains_key(&offset) {
                let group = self.visit(offset, |parser| {
                    parser.tokens.expect(b'{')?;
                    let group = parser.attributes()?;
                    if parser.tokens.is(b'}') {
                        Ok(group)
                    } else {
                        Err(parser.tokens.expected("an attribute"))
                    }
                })?;
                self.known.attribute_groups.insert(offset, group);
            }
            attributes.merge(&self.known.attribute_groups[&offset], self.tokens.loc())?;
        }
        self.tokens.advance();
        Ok(())
    }

    pub(super) fn calling_convention(&mut self) -> Result<CallConv, Fault> {
        const FOREIGN_PREFIXES: [&[u8]; 3] = [b"amdgpu_", b"ptx_", b"x86_"];
        let (start, word) = (self.tokens, self.tokens.word());
        let mut conventions = CONVENTIONS.iter();
        let known = if self.tokens.eat_word(b"cc") {
            let number = self.tokens.expect_number()?;
            conventions.find(|convention| convention.1 == number)
        } else if let Some(known) = conventions.find(|convention| convention.0.as_bytes() == word) {
            self.tokens.advance();
            Some(known)
        } else if word.ends_with(b"cc") || FOREIGN_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
            None
        } else {
            return Ok(CallConv::C);
        };
        known.map(|convention| convention.2).ok_or_else(|| {
            Fault::unsupported(format_args!("the calling convention {}", start.quoted()), start.loc())
        })
    }
}
