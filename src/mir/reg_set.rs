//! A set of physical registers.

use std::marker::PhantomData;

use super::Reg;

/// Holds the registers numbered below [`Self::CAPACITY`], and ignores others.
///
/// For liveness from block to block, a target numbers its wave-wide registers there: a write under a lane
/// mask does not end the life of a per-lane register. An allocator numbers each bank from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RegSet<R = Reg>([u64; 4], PhantomData<R>);

impl<R> Default for RegSet<R> {
    fn default() -> Self {
        Self([0; 4], PhantomData)
    }
}

impl<R: Copy + From<u16> + Into<u16>> RegSet<R> {
    pub(crate) const CAPACITY: u16 = 256;
    pub(crate) const ALL: Self = Self([u64::MAX; 4], PhantomData);

    fn from_words(word: impl FnMut(usize) -> u64) -> Self {
        Self(std::array::from_fn(word), PhantomData)
    }

    pub(crate) fn below(bound: R) -> Self {
        Self::from_words(|word| !u64::MAX.unbounded_shl(bound.into().saturating_sub(64 * word as u16).into()))
    }

    pub(crate) fn contains(&self, reg: R) -> bool {
        self.0.get(usize::from(reg.into() / 64)).is_some_and(|word| word >> (reg.into() % 64) & 1 == 1)
    }

    pub(crate) fn contains_all(&self, mut regs: impl Iterator<Item = R>) -> bool {
        regs.all(|reg| self.contains(reg))
    }

    pub(crate) fn insert(&mut self, reg: R) {
        if let Some(word) = self.0.get_mut(usize::from(reg.into() / 64)) {
            *word |= 1 << (reg.into() % 64);
        }
    }

    pub(crate) fn remove(&mut self, reg: R) {
        if let Some(word) = self.0.get_mut(usize::from(reg.into() / 64)) {
            *word &= !(1 << (reg.into() % 64));
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self::from_words(|word| self.0[word] | other.0[word])
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::from_words(|word| self.0[word] & other.0[word])
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self::from_words(|word| self.0[word] & !other.0[word])
    }

    pub(crate) fn len(self) -> u16 {
        self.0.iter().map(|word| word.count_ones() as u16).sum()
    }

    /// One more than the highest member.
    pub(crate) fn end(self) -> u16 {
        let last = self.0.iter().rposition(|&word| word != 0);
        last.map_or(0, |last| 64 * (last as u16 + 1) - self.0[last].leading_zeros() as u16)
    }

    /// In ascending order.
    pub(crate) fn iter(self) -> impl Iterator<Item = R> {
        let (mut word, mut left) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while left == 0 {
                word += 1;
                left = *self.0.get(word)?;
            }
            let bit = left.trailing_zeros() as u16;
            left &= left - 1;
            Some((64 * word as u16 + bit).into())
        })
    }
}

impl<R: Copy + From<u16> + Into<u16>> FromIterator<R> for RegSet<R> {
    fn from_iter<T: IntoIterator<Item = R>>(regs: T) -> Self {
        let mut set = Self::default();
        regs.into_iter().for_each(|reg| set.insert(reg));
        set
    }
}

impl From<u16> for Reg {
    fn from(number: u16) -> Self {
        Self(number)
    }
}

impl From<Reg> for u16 {
    fn from(reg: Reg) -> Self {
        reg.0
    }
}
