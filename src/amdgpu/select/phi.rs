//! Phis. A vector phi follows the logical edges, where it means what the generic one does.
//!
//! A scalar register belongs to the whole wave, so wherever lanes arrive at different times, a lane mask
//! is merged lane by lane, `(old & ~exec) | (new & exec)`, and a scalar that differs from one arrival to
//! the next is first copied to a vector register.

use cranelift_entity::EntityRef;

use super::Selector;
use crate::amdgpu::machine::{Bank, Builder, MaskOp, Op, Word, Words};
use crate::lower::structure::Branch;
use crate::mir::{Block, Const, Inst, Position, Type, Value};

/// The machine blocks of a divergent `if`.
#[derive(Clone, Copy)]
struct Diamond {
    header: Block,
    first_end: Block,
    /// The block with `SI_ELSE` and the end of the second arm, if there is one.
    second: Option<(Block, Block)>,
    join: Block,
}

impl Selector<'_> {
    /// Runs `emit` before the terminators of a machine block.
    fn at_end_of<T>(&mut self, block: Block, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (position, end) = (self.e.position(), self.e.f.before_terminators(block));
        if position == end {
            return emit(self);
        }
        self.e.move_to(end);
        let result = emit(self);
        self.e.move_to(position);
        result
    }

    /// What `phi` takes from the generic block `pred`.
    fn incoming(&self, phi: Inst, pred: Block) -> Value {
        self.f.phi_input(phi, pred).expect("a phi has an input for each predecessor")
    }

    /// A machine phi without inputs.
    fn new_phi(&mut self, block: Block, bank: Bank) -> Value {
        let position = self.e.f.start_of(block);
        Builder::new(&mut self.e.f, position, self.e.loc).phi(bank, &[])
    }

    fn add_input(&mut self, phi: Value, pred: Block, word: Word) {
        let bank = self.e.f.ty(phi);
        let input = match word {
            Word::Const(bits) => self.e.f.immediate(bits),
            Word::Undef => self.e.f.undef(bank),
            Word::Value(value) if self.e.f.ty(value) == bank && self.e.f.as_reg(value).is_none() => value,
            Word::Value(_) => self.at_end_of(pred, |this| {
                let word = this.e.detached(word);
                this.e.in_bank(word, bank)
            }),
        };
        let inst = self.e.f.def_inst(phi).expect("a phi defines its result");
        self.e.f.add_phi_input(inst, pred, input);
    }

    /// The word that is one of two, by the machine block that control came from.
    fn meet(&mut self, block: Block, bank: Bank, inputs: [(Block, Word); 2]) -> Word {
        match inputs.map(|(_, word)| word) {
            [a, b] if a == b => a,
            [word @ Word::Const(_), Word::Undef] | [Word::Undef, word @ Word::Const(_)] => word,
            _ => {
                let phi = self.new_phi(block, bank);
                inputs.into_iter().for_each(|(pred, word)| self.add_input(phi, pred, word));
                Word::Value(phi)
            }
        }
    }

    fn meet_words(&mut self, block: Block, bank: Bank, a: (Block, &[Word]), b: (Block, &[Word])) -> Words {
        a.1.iter().zip(b.1).map(|(&x, &y)| self.meet(block, bank, [(a.0, x), (b.0, y)])).collect()
    }

    pub(super) fn join_phis(&mut self, header: Block, join: Block) {
        let Branch::If { then, otherwise, .. } = self.structure.branch(header) else { return };
        let last = self.f.prev_block(join).expect("an arm precedes the join");
        let (first, other) = match then.and(otherwise).and_then(|second| self.f.prev_block(second)) {
            Some(first) => (first, last),
            None => (last, header),
        };
        let [first_end, other_end, block] = [first, other, join].map(|block| self.machine_block(block));
        let second = self.regions[header].turn.map(|turn| (turn, other_end));
        let diamond = Diamond { header: self.machine_block(header), first_end, second, join: block };
        for phi in self.f.phis(join) {
            self.e.loc = self.f.loc(phi);
            let result = self.f.result(phi);
            if let [a, b] = self.f.first_args(phi)
                && a == b
            {
                self.words[result] = self.words_in(header, a);
                continue;
            }
            let [a, b] = [first, other].map(|pred| self.words_in(pred, self.incoming(phi, pred)));
            let words = if !self.uniformity.is_divergent_branch(header) {
                let meet = |(&x, &y)| {
                    let bank = if self.e.are_scalar(&[x, y]) { Bank::Scalar } else { Bank::Vector };
                    self.meet(block, bank, [(first_end, x), (other_end, y)])
                };
                a.iter().zip(&b).map(meet).collect()
            } else if !self.uniformity.is_divergent(result) {
                self.join_uniform(diamond, self.f.ty(result), a, b)
            } else if self.f.ty(result) == Type::I1 {
                self.join_masks(diamond, &a, &b)
            } else {
                self.meet_words(block, Bank::Vector, (first_end, &a), (other_end, &b))
            };
            self.define(result, words);
        }
    }

    /// The words of `value`, available at the end of the finished block `pred`. Making a global's
    /// address writes SCC, so it must not come between a comparison and its branch.
    fn words_in(&mut self, pred: Block, value: Value) -> Words {
        if !matches!(self.f.as_const(value), Some(Const::Address { .. })) {
            return self.words(value);
        }
        let (position, f) = (self.e.position(), &self.e.f);
        let first =
            f.insts(self.machine_block(pred)).find(|&inst| !f.is_phi(inst) && f.op(inst) != Op::EndCf);
        self.e.move_to(first.map_or(Position::End(self.machine_block(pred)), Position::Before));
        let words = self.words(value);
        self.e.move_to(position);
        words
    }

    /// One arm's value, which the lanes of the other do not use. The whole wave must hold it, since
    /// any lane may be the one that a later instruction reads.
    fn join_uniform(&mut self, diamond: Diamond, ty: Type, a: Words, b: Words) -> Words {
        let is_undefined = |words: &Words| words.iter().all(|&word| word == Word::Undef);
        let (mut words, undefined, end, (skip, block)) = match diamond.second {
            _ if a == b => return a,
            None if is_undefined(&a) => return b,
            None => (a, b, diamond.first_end, (diamond.header, diamond.join)),
            Some((turn, second_end)) if is_undefined(&a) => (b, a, second_end, (turn, diamond.join)),
            Some((turn, _)) => (a, b, diamond.first_end, (diamond.header, turn)),
        };
        if ty == Type::I1 && words[0].constant().is_none() {
            words = self.at_end_of(end, |this| {
                this.test_any_lane(&words);
                this.mask_from_scc()
            });
        }
        self.meet_words(block, Bank::Scalar, (end, &words), (skip, &undefined))
    }

    fn join_masks(&mut self, diamond: Diamond, a: &[Word], b: &[Word]) -> Words {
        let Diamond { header, first_end, second, join } = diamond;
        // The second arm has nothing to add if its value is known before the branch.
        let is_early = second.is_none() || b[0].constant().is_some();
        let before = if is_early { b.into() } else { self.mask_of(false) };
        let merged = self.at_end_of(first_end, |this| this.merge_masks(&before, a));
        let block = second.map_or(join, |(turn, _)| turn);
        let first = self.meet_words(block, Bank::Scalar, (first_end, &merged), (header, &before));
        let Some((turn, second_end)) = second.filter(|_| !is_early) else { return first };
        let merged = self.at_end_of(second_end, |this| {
            let added = this.confined(b);
            this.mask_op(MaskOp::OR, &first, &added)
        });
        self.meet_words(join, Bank::Scalar, (second_end, &merged), (turn, &first))
    }

    /// `new` in the active lanes and `old` in the others.
    fn merge_masks(&mut self, old: &[Word], new: &[Word]) -> Words {
        let exec = self.exec();
        match (old[0], new[0]) {
            (Word::Undef, _) => new.into(),
            (_, Word::Undef) => old.into(),
            (_, Word::ONES) => self.mask_op(MaskOp::OR, old, &exec),
            (Word::ONES, _) => self.mask_op(MaskOp::OR_NOT, new, &exec),
            _ => {
                let (kept, added) = (self.mask_op(MaskOp::AND_NOT, old, &exec), self.confined(new));
                self.mask_op(MaskOp::OR, &kept, &added)
            }
        }
    }

    fn preheader(&self, header: Block) -> Block {
        self.f.prev_block(header).expect("a loop has a preheader")
    }

    /// The bank must be chosen before the loop's body is known. The vector unit computes all floats.
    pub(super) fn open_loop_phis(&mut self, header: Block) {
        let (preheader, block) = (self.preheader(header), self.machine_block(header));
        for phi in self.f.phis(header) {
            self.e.loc = self.f.loc(phi);
            let (result, ty) = (self.f.result(phi), self.f.ty(self.f.result(phi)));
            let is_scalar =
                ty == Type::I1 || !self.uniformity.is_divergent(result) && ty.float_kind().is_none();
            let bank = if is_scalar { Bank::Scalar } else { Bank::Vector };
            let mut words = self.words(self.incoming(phi, preheader));
            let count = if self.fits_low_word(result) { 1 } else { words.len() };
            for word in &mut words[..count] {
                let value = self.new_phi(block, bank);
                self.add_input(value, self.machine_block(preheader), *word);
                *word = Word::Value(value);
            }
            self.define(result, words);
        }
    }

    pub(super) fn close_loop_phis(&mut self, header: Block, latch: Block) {
        for phi in self.f.phis(header) {
            self.e.loc = self.f.loc(phi);
            for (word, input) in
                self.words(self.f.result(phi)).into_iter().zip(self.words(self.incoming(phi, latch)))
            {
                if let Word::Value(value) = word {
                    self.add_input(value, self.machine_block(latch), input);
                }
            }
        }
    }

    /// A mask that starts empty, and that `update` changes at the end of each iteration.
    pub(super) fn carry_mask(
        &mut self,
        header: Block,
        latch: Block,
        update: impl FnOnce(&mut Self, &[Word]) -> Words,
    ) -> Words {
        let [preheader, header, latch] =
            [self.preheader(header), header, latch].map(|it| self.machine_block(it));
        let phis: Vec<Value> = (0..self.size(Type::I1)).map(|_| self.new_phi(header, Bank::Scalar)).collect();
        let next = update(self, &phis.iter().copied().map(Word::Value).collect::<Words>());
        for (&phi, &word) in phis.iter().zip(&next) {
            self.add_input(phi, preheader, Word::ZERO);
            self.add_input(phi, latch, word);
        }
        next
    }

    /// Runs in the latch. A lane that leaves must keep what the loop's scalars were at that time.
    pub(super) fn exit_phis(&mut self, header: Block, latch: Block, exit: Block) {
        let older_values = self.regions[header].older_values;
        let varies = |word: &Word| matches!(word, Word::Value(value) if value.index() >= older_values);
        for phi in self.f.phis(exit) {
            self.e.loc = self.f.loc(phi);
            let (result, mut words) = (self.f.result(phi), self.words(self.incoming(phi, latch)));
            if self.uniformity.is_divergent_branch(latch) && words.iter().any(varies) {
                if self.f.ty(result) == Type::I1 {
                    words = self.carry_mask(header, latch, |this, old| this.merge_masks(old, &words));
                } else {
                    for word in words.iter_mut().filter(|word| varies(word)) {
                        *word = Word::Value(self.e.in_bank(*word, Bank::Vector));
                    }
                }
            }
            self.define(result, words);
        }
    }
}
