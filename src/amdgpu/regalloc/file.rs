//! What the registers of one bank hold at one point.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::amdgpu::isa::{Reg, Subtarget};
use crate::amdgpu::machine::Bank;
use crate::cfg::table;
use crate::mir::Value;

/// A register's number within its bank.
pub(super) type Index = u16;

pub(super) const SIZE: usize = 256;
/// VCC counts among the scalar registers, but is only given to values that ask for it.
pub(super) const VCC: Index = Reg::VCC_LO.number();

pub(super) fn register(bank: Bank, index: Index) -> Reg {
    match bank {
        Bank::Scalar => Reg::from_number(index),
        Bank::Vector => Reg::vgpr(index),
        Bank::Accumulator => Reg::agpr(index),
    }
}

pub(super) fn index_of(reg: Reg) -> Index {
    reg.vgpr_index().unwrap_or(reg.number())
}

/// What the first register of an operand must be a multiple of.
pub(super) fn alignment(bank: Bank, width: u16, subtarget: Subtarget) -> u16 {
    match bank {
        Bank::Scalar => width.next_power_of_two().min(4),
        Bank::Vector | Bank::Accumulator => width.min(subtarget.vgpr_alignment()),
    }
}

/// A set of registers of one bank.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Set([u64; SIZE / 64]);

impl Set {
    pub(super) fn below(bound: Index) -> Self {
        Self(std::array::from_fn(|word| match bound.saturating_sub(64 * word as u16) {
            64.. => u64::MAX,
            bits => (1 << bits) - 1,
        }))
    }

    pub(super) fn contains(&self, index: Index) -> bool {
        self.0.get(usize::from(index / 64)).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    pub(super) fn contains_all(&self, mut window: Range<Index>) -> bool {
        window.all(|index| self.contains(index))
    }

    pub(super) fn insert(&mut self, index: Index) {
        self.0[usize::from(index / 64)] |= 1 << (index % 64);
    }

    fn remove(&mut self, index: Index) {
        self.0[usize::from(index / 64)] &= !(1 << (index % 64));
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub(super) fn len(self) -> u16 {
        self.0.iter().map(|word| word.count_ones() as u16).sum()
    }

    /// In ascending order.
    pub(super) fn iter(mut self) -> impl Iterator<Item = Index> {
        let mut word = 0;
        std::iter::from_fn(move || {
            while *self.0.get(word)? == 0 {
                word += 1;
            }
            let bit = self.0[word].trailing_zeros() as u16;
            self.0[word] &= self.0[word] - 1;
            Some(64 * word as u16 + bit)
        })
    }
}

impl FromIterator<Index> for Set {
    fn from_iter<T: IntoIterator<Item = Index>>(indices: T) -> Self {
        let mut set = Self::default();
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }
}

/// A live value has at most one *home*. Other registers may hold copies of it, but count as free.
pub(super) struct File {
    /// What was last written to each register in this block, or is at home there.
    contents: [PackedOption<Value>; SIZE],
    occupied: Set,
    /// Only meaningful where the two fields above agree.
    homes: SecondaryMap<Value, Index>,
}

impl File {
    pub(super) fn new(value_count: usize) -> Self {
        Self { contents: [None.into(); SIZE], occupied: Set::default(), homes: table(value_count) }
    }

    pub(super) fn occupied(&self) -> Set {
        self.occupied
    }

    pub(super) fn holds(&self, index: Index, value: Value) -> bool {
        self.contents[usize::from(index)] == value.into()
    }

    pub(super) fn occupant(&self, index: Index) -> Option<Value> {
        self.contents[usize::from(index)].expand().filter(|_| self.occupied.contains(index))
    }

    pub(super) fn home(&self, value: Value) -> Option<Index> {
        Some(self.homes[value]).filter(|&index| self.occupant(index) == Some(value))
    }

    pub(super) fn occupy(&mut self, index: Index, value: Value) {
        self.note_copy(index, value);
        self.occupied.insert(index);
        self.homes[value] = index;
    }

    pub(super) fn note_copy(&mut self, index: Index, value: Value) {
        self.contents[usize::from(index)] = value.into();
    }

    pub(super) fn release(&mut self, index: Index) {
        self.occupied.remove(index);
    }

    pub(super) fn residents(&self) -> impl Iterator<Item = (Index, Value)> {
        self.occupied.iter().map(|index| (index, self.contents[usize::from(index)].unwrap()))
    }

    pub(super) fn reset(&mut self, residents: &[(Index, Value)]) {
        (self.contents, self.occupied) = ([None.into(); SIZE], Set::default());
        residents.iter().for_each(|&(index, value)| self.occupy(index, value));
    }
}
