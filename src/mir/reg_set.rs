//! A set of physical registers.

use super::Reg;

/// The registers whose liveness is tracked from block to block: those numbered below
/// [`RegSet::CAPACITY`]. A target numbers its wave-wide registers there. Others are ignored, since
/// a write under a lane mask does not end the life of a per-lane register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet([u64; 4]);

impl RegSet {
    pub(crate) const CAPACITY: u16 = 256;
    pub(crate) const ALL: Self = Self([u64::MAX; 4]);

    pub(crate) fn contains(&self, reg: Reg) -> bool {
        self.0.get(usize::from(reg.0 / 64)).is_some_and(|word| word >> (reg.0 % 64) & 1 == 1)
    }

    pub(crate) fn insert(&mut self, reg: Reg) {
        if let Some(word) = self.0.get_mut(usize::from(reg.0 / 64)) {
            *word |= 1 << (reg.0 % 64);
        }
    }

    pub(crate) fn remove(&mut self, reg: Reg) {
        if let Some(word) = self.0.get_mut(usize::from(reg.0 / 64)) {
            *word &= !(1 << (reg.0 % 64));
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub(crate) fn difference(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Reg> {
        (0..Self::CAPACITY).map(Reg).filter(move |&reg| self.contains(reg))
    }
}
