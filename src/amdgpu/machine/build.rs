//! Builds legal instructions from sources of any kind, copying those that the hardware cannot read.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::operands::{Route, routes};
use super::{Bank, Builder, Function, Native, Op, Widths};
use crate::amdgpu::isa::{Banks, Modifiers, Opcode, Subtarget};
use crate::mir::{Block, Flags, Inst, Loc, Position, Value};

/// One dword of data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Word {
    Value(Value),
    Const(u32),
    Undef,
}

/// Data of any size, least significant dword first.
pub(crate) type Words = SmallVec<[Word; 4]>;

impl Word {
    pub(crate) const ZERO: Self = Self::Const(0);
    pub(crate) const ONES: Self = Self::Const(u32::MAX);

    pub(crate) fn of(f: &Function, value: Value) -> Self {
        match f.as_bits(value) {
            Some(bits) => Self::Const(bits as u32),
            None if f.is_undef(value) => Self::Undef,
            None => Self::Value(value),
        }
    }

    /// The bank of a word that is in a register.
    pub(crate) fn bank(self, f: &Function) -> Option<Bank> {
        if let Self::Value(value) = self { Some(f.ty(value)) } else { None }
    }

    /// An undefined word counts as zero.
    pub(crate) fn constant(self) -> Option<u32> {
        match self {
            Self::Value(_) => None,
            Self::Const(bits) => Some(bits),
            Self::Undef => Some(0),
        }
    }
}

impl From<u32> for Word {
    fn from(bits: u32) -> Self {
        Self::Const(bits)
    }
}

/// A source operand. One without words is left out.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Src {
    pub(crate) words: Words,
    pub(crate) neg: bool,
    pub(crate) abs: bool,
}

/// The derived way would copy word by word.
impl Clone for Src {
    fn clone(&self) -> Self {
        let words = if let [word] = *self.words { word.into() } else { Words::from_slice(&self.words) };
        Self { words, ..*self }
    }
}

impl Src {
    pub(crate) fn negated(self) -> Self {
        Self { neg: !self.neg, ..self }
    }

    /// The bits of a constant of one or two dwords.
    pub(crate) fn constant(&self) -> Option<u64> {
        match *self.words {
            [word] => word.constant().map(u64::from),
            [low, high] => Some(u64::from(low.constant()?) | u64::from(high.constant()?) << 32),
            _ => None,
        }
    }
}

impl From<Words> for Src {
    fn from(words: Words) -> Self {
        Self { words, neg: false, abs: false }
    }
}

impl From<&[Word]> for Src {
    fn from(words: &[Word]) -> Self {
        Words::from_slice(words).into()
    }
}

impl From<&Words> for Src {
    fn from(words: &Words) -> Self {
        words[..].into()
    }
}

impl From<[Word; 2]> for Src {
    fn from(pair: [Word; 2]) -> Self {
        pair[..].into()
    }
}

impl From<Word> for Words {
    fn from(word: Word) -> Self {
        Self::from_buf_and_len([word; 4], 1)
    }
}

impl From<Word> for Src {
    fn from(word: Word) -> Self {
        Words::from(word).into()
    }
}

impl From<u32> for Src {
    fn from(bits: u32) -> Self {
        Word::Const(bits).into()
    }
}

/// Appends instructions at a position.
pub(crate) struct Emitter {
    pub(crate) f: Function,
    pub(crate) subtarget: Subtarget,
    pub(crate) loc: Loc,
    position: Position,
    /// The copies made since the position was set.
    copies: FxHashMap<(Word, Bank), Value>,
    /// Room for those of one instruction.
    operands: Vec<Value>,
}

impl Emitter {
    pub(crate) fn new(f: Function, subtarget: Subtarget) -> Self {
        let position = Position::End(f.entry());
        Self {
            f,
            subtarget,
            loc: Loc::default(),
            position,
            copies: FxHashMap::default(),
            operands: Vec::with_capacity(32),
        }
    }

    pub(crate) fn position(&self) -> Position {
        self.position
    }

    pub(crate) fn block(&self) -> Block {
        match self.position {
            Position::Before(inst) => self.f.block_of(inst),
            Position::End(block) => block,
        }
    }

    pub(crate) fn move_to(&mut self, position: Position) {
        self.position = position;
        // Clearing takes as long as the table is large.
        self.copies.clear();
        self.copies.shrink_to(32);
    }

    pub(crate) fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.f, self.position, self.loc)
    }

    /// Whether every lane sees the same `words` without a VGPR.
    pub(crate) fn are_scalar(&self, words: &[Word]) -> bool {
        words.iter().all(|word| word.bank(&self.f) != Some(Bank::Vector))
    }

    /// A register of `bank` that holds `word`. A vector word goes to the scalar bank only if it is uniform.
    #[inline]
    pub(crate) fn in_bank(&mut self, word: Word, bank: Bank) -> Value {
        match word {
            Word::Value(value) if self.f.ty(value) == bank => value,
            _ => self.copy_to(word, bank),
        }
    }

    fn copy_to(&mut self, word: Word, bank: Bank) -> Value {
        let source = match word {
            _ if let Some(&copy) = self.copies.get(&(word, bank)) => return copy,
            Word::Value(value) => value,
            Word::Const(bits) => self.f.immediate(bits),
            Word::Undef => self.f.immediate(0),
        };
        let op = Op::copy(bank, self.f.ty(source));
        let copy = self.builder().value(op, bank, &[source]);
        self.copies.insert((word, bank), copy);
        copy
    }

    /// `word`, or if that is a hardware register such as exec, a copy of what it holds now.
    pub(crate) fn detached(&mut self, word: Word) -> Word {
        let is_register = matches!(word, Word::Value(value) if self.f.as_reg(value).is_some());
        if is_register { self.word(Opcode::S_MOV_B32, &[word.into()]) } else { word }
    }

    /// Emits an instruction whose results have the widths that the table gives, and returns them all.
    pub(crate) fn op(&mut self, opcode: Opcode, srcs: &[Src]) -> Words {
        self.op_with(opcode, Modifiers::default(), srcs)
    }

    /// The first dword of what [`Self::op`] gives.
    pub(crate) fn word(&mut self, opcode: Opcode, srcs: &[Src]) -> Word {
        let inst = self.sized(opcode, Modifiers::default(), self.def_widths(opcode), srcs, Flags::empty());
        Word::Value(self.f.result(inst))
    }

    pub(crate) fn op_with(&mut self, opcode: Opcode, mods: Modifiers, srcs: &[Src]) -> Words {
        let inst = self.sized(opcode, mods, self.def_widths(opcode), srcs, Flags::empty());
        self.results(inst)
    }

    #[inline]
    fn def_widths(&self, opcode: Opcode) -> [u8; 2] {
        let mut widths = [0; 2];
        for (width, def) in widths.iter_mut().zip(opcode.info().defs()) {
            *width = def.ty.dwords(self.subtarget.wave).expect("the caller sizes results that vary");
        }
        widths
    }

    pub(crate) fn results(&self, inst: Inst) -> Words {
        match *self.f.defs(inst) {
            [def] => Word::Value(def).into(),
            ref defs => defs.iter().map(|&def| Word::Value(def)).collect(),
        }
    }

    /// Emits an instruction whose results have so many dwords.
    pub(crate) fn sized(
        &mut self,
        opcode: Opcode,
        mut mods: Modifiers,
        def_widths: [u8; 2],
        srcs: &[Src],
        flags: Flags,
    ) -> Inst {
        let info = opcode.info();
        let mut widths = Widths { defs: def_widths, srcs: Default::default() };
        let mut operands = std::mem::take(&mut self.operands);
        let routes = routes(&self.f, self.subtarget, info, srcs);
        for (index, (src, &route)) in srcs.iter().zip(&routes).enumerate() {
            widths.srcs[index] = src.words.len() as u8;
            mods.neg |= u8::from(src.neg) << index;
            mods.abs |= u8::from(src.abs) << index;
            let has_data = || src.words.iter().any(|word| !matches!(word, Word::Undef));
            for &word in &src.words {
                operands.push(match (route, word) {
                    (Route::Encoded, _) => self.f.immediate(word.constant().unwrap_or_default()),
                    (Route::Registers(bank), Word::Undef) if has_data() => self.f.undef(bank),
                    (Route::Registers(bank), _) => self.in_bank(word, bank),
                });
            }
        }
        let arg_count = operands.len();
        for (def, width) in info.defs().iter().zip(def_widths) {
            let bank = if def.banks.contains(Banks::VGPR) { Bank::Vector } else { Bank::Scalar };
            (0..width).for_each(|_| operands.push(self.f.new_value(bank)));
        }
        let (args, defs) = operands.split_at(arg_count);
        let inst = self.builder().with(flags).inst(Op::Native(Native { opcode, mods, widths }), defs, args);
        operands.clear();
        self.operands = operands;
        inst
    }

    /// Emits a pseudo instruction on scalar registers, with so many dwords of results.
    pub(crate) fn pseudo(&mut self, op: Op, results: usize, srcs: &[Word]) -> Inst {
        let args: SmallVec<[Value; 4]> = srcs.iter().map(|&word| self.in_bank(word, Bank::Scalar)).collect();
        let defs: SmallVec<[Value; 2]> = (0..results).map(|_| self.f.new_value(Bank::Scalar)).collect();
        self.builder().inst(op, &defs, &args)
    }
}
