//! A function's blocks, and the names of its values and blocks.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Name, decimal};
use super::{Parser, Tokens};
use crate::limits;
use crate::llvm::translate::metadata::Holder;
use crate::mir::{Block, Fault, Function, Symbol, Type, Value};

#[derive(Clone, Copy)]
enum Meaning {
    Value(Value),
    Block(Block),
}

#[derive(Clone, Copy)]
struct Local {
    meaning: Meaning,
    /// The offset of the first use, until the definition comes.
    pending: Option<u32>,
}

#[derive(Default)]
pub(super) struct Locals<'s> {
    /// By number, as far as the body has room for so many.
    numbered: Vec<Option<Local>>,
    others: FxHashMap<Name<'s>, Option<Local>>,
    /// The number that the next value or block without a name gets.
    next_number: u64,
}

impl<'s> Locals<'s> {
    #[inline(always)]
    fn entry(&mut self, name: Name<'s>) -> &mut Option<Local> {
        match name {
            Name::Number(number) if number < self.numbered.len() as u64 => {
                &mut self.numbered[number as usize]
            }
            _ => self.other_entry(name),
        }
    }

    fn other_entry(&mut self, name: Name<'s>) -> &mut Option<Local> {
        if self.others.is_empty() {
            self.others.reserve(self.numbered.len());
        }
        self.others.entry(name).or_default()
    }
}

/// About as long as a short instruction.
const BYTES_PER_INSTRUCTION: usize = 32;

impl<'s> Parser<'_, 's> {
    /// `length` is that of the function's text.
    pub(super) fn body(
        &mut self,
        symbol: Symbol,
        params: &[Option<Tokens<'s>>],
        length: usize,
    ) -> Result<(), Fault> {
        let expected = (length / BYTES_PER_INSTRUCTION).min(limits::INSTRUCTIONS as usize);
        self.locals.numbered = vec![None; expected];
        self.out.f.reserve(expected);
        self.out.start_function(symbol);
        for (index, name) in params.iter().enumerate() {
            let param = self.out.f.params()[index];
            self.define_value(name.as_ref(), param, true)?;
        }
        self.tokens.expect(b'{')?;
        let mut entry = Some(self.out.f.entry());
        loop {
            self.block_label(entry.take())?;
            while !self.statement()? {}
            while self.tokens.eat_word(b"uselistorder") {
                self.skip_until(|tokens| tokens.is(b'{'))?;
                self.tokens.skip()?;
            }
            if self.tokens.eat(b'}') {
                break;
            }
        }
        let locals = self.locals.numbered.iter().chain(self.locals.others.values());
        match locals.filter_map(|&local| local?.pending).min() {
            Some(offset) => Err(self.tokens.at(offset as usize).complaint("is not defined")),
            None => Ok(()),
        }
    }

    /// Reads an instruction with its name and attachments, and returns whether it ends its block.
    fn statement(&mut self) -> Result<bool, Fault> {
        // Debug records, such as `#dbg_value(…)`.
        while self.tokens.kind == Kind::Hash {
            self.tokens.advance();
            self.tokens.skip()?;
        }
        self.out.loc = self.tokens.loc();
        self.out.check_size()?;
        let name = Some(self.tokens).filter(|name| name.kind == Kind::Local);
        if name.is_some() {
            self.tokens.advance();
            self.tokens.expect(b'=')?;
        }
        let known = self.out.f.inst_count();
        let result = self.instruction()?;
        let last = self.out.newest_inst(known);
        while self.tokens.eat(b',') {
            self.attachment(last.map_or(Holder::Other, Holder::Instruction))?;
        }
        match (result, name) {
            (Some(value), _) => self.define_value(name.as_ref(), value, self.out.is_fresh(value, known))?,
            (None, Some(name)) => return Err(name.complaint("names an instruction that has no result")),
            (None, None) => {}
        }
        Ok(last.is_some_and(|last| self.out.f.is_terminator(last)))
    }

    /// The key under which something is defined, whether it has a name, a number or neither.
    #[inline(always)]
    fn new_name(&mut self, written: Option<&Tokens<'s>>) -> Result<Name<'s>, Fault> {
        let name = written.map_or(Name::Number(self.locals.next_number), |name| name.name_or_number());
        if let Name::Number(number) = name {
            if let Some(written) = written.filter(|_| number < self.locals.next_number) {
                return Err(
                    written.complaint(format_args!("must be numbered {} or higher", self.locals.next_number))
                );
            }
            self.locals.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    #[cold]
    fn redefinition(&self, written: Option<&Tokens>, earlier: Local) -> Fault {
        match earlier.pending {
            Some(offset) => {
                self.tokens.at(offset as usize).complaint("is used both as a value and as a block")
            }
            None => written.unwrap_or(&self.tokens).complaint("is defined more than once"),
        }
    }

    fn define_value(
        &mut self,
        written: Option<&Tokens<'s>>,
        value: Value,
        is_fresh: bool,
    ) -> Result<(), Fault> {
        let name = self.new_name(written)?;
        if let (Name::Text(text), true) = (&name, is_fresh) {
            self.out.f.reserve_names(self.locals.numbered.len());
            self.out.f.set_value_name(value, &String::from_utf8_lossy(text));
        }
        match self.locals.entry(name).replace(Local { meaning: Meaning::Value(value), pending: None }) {
            None => Ok(()),
            Some(Local { meaning: Meaning::Value(placeholder), pending: Some(_) }) => {
                self.out.resolve_forward(placeholder, value)
            }
            Some(earlier) => Err(self.redefinition(written, earlier)),
        }
    }

    /// Starts a block, whose label may be missing.
    fn block_label(&mut self, entry: Option<Block>) -> Result<(), Fault> {
        let written = Some(self.tokens).filter(|label| label.kind == Kind::Label);
        let name = self.new_name(written.as_ref())?;
        let block = match *self.locals.entry(name.clone()) {
            None => entry.unwrap_or_else(|| self.out.f.new_block()),
            Some(Local { meaning: Meaning::Block(block), pending: Some(_) }) => block,
            Some(earlier) => return Err(self.redefinition(written.as_ref(), earlier)),
        };
        if let Name::Text(text) = &name {
            self.out.f.set_block_name(block, &String::from_utf8_lossy(text));
        }
        *self.locals.entry(name) = Some(Local { meaning: Meaning::Block(block), pending: None });
        self.out.start_block(block);
        if written.is_some() {
            self.tokens.advance();
        }
        Ok(())
    }

    /// What the current token names. If that is not known yet, `placeholder` stands in for it.
    fn local(&mut self, placeholder: impl FnOnce(&mut Function) -> Meaning) -> Meaning {
        let (local, pending) =
            (self.locals.entry(self.tokens.name_or_number()), Some(self.tokens.start as u32));
        local.get_or_insert_with(|| Local { meaning: placeholder(&mut self.out.f), pending }).meaning
    }

    /// The value that the current token names.
    #[inline]
    pub(super) fn local_value(&mut self, ty: Type) -> Result<Value, Fault> {
        match decimal(self.tokens.text)
            .and_then(|number| *self.locals.numbered.get(usize::try_from(number).ok()?)?)
        {
            Some(Local { meaning: Meaning::Value(value), .. }) => Ok(value),
            _ => self.any_local_value(ty),
        }
    }

    fn any_local_value(&mut self, ty: Type) -> Result<Value, Fault> {
        if !self.out.is_in_function {
            return Err(self.tokens.expected("a constant"));
        }
        match self.local(|f| Meaning::Value(f.new_value(ty))) {
            Meaning::Value(value) => Ok(value),
            Meaning::Block(_) => Err(self.tokens.complaint("is a block, not a value")),
        }
    }

    pub(super) fn block(&mut self) -> Result<Block, Fault> {
        if self.tokens.kind != Kind::Local {
            return Err(self.tokens.expected("the name of a block"));
        }
        let Meaning::Block(block) = self.local(|f| Meaning::Block(f.new_block())) else {
            return Err(self.tokens.complaint("is a value, not a block"));
        };
        self.tokens.advance();
        Ok(block)
    }

    /// `label %block`
    pub(super) fn label(&mut self) -> Result<Block, Fault> {
        self.tokens.expect_word("label")?;
        self.block()
    }
}
