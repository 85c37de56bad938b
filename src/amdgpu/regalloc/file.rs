//! What the registers of one bank hold at one point.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::amdgpu::isa::{Reg, Subtarget};
use crate::amdgpu::machine::Bank;
use crate::cfg::table;
use crate::mir::{RegSet, Value};

/// A register's number within its bank.
pub(super) type Index = u16;

pub(super) const SIZE: usize = Set::CAPACITY as usize;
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
    reg.vector_index().unwrap_or(reg.number())
}

/// What the first register of an operand must be a multiple of.
pub(super) fn alignment(bank: Bank, width: u16, subtarget: Subtarget) -> u16 {
    match bank {
        Bank::Scalar => width.next_power_of_two().min(4),
        Bank::Vector | Bank::Accumulator => width.min(subtarget.vgpr_alignment()),
    }
}

/// A set of registers of one bank.
pub(super) type Set = RegSet<Index>;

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

    /// No register counts as a copy of `value` any more.
    pub(super) fn forget(&mut self, value: Value) {
        self.contents.iter_mut().filter(|it| **it == value.into()).for_each(|it| *it = None.into());
    }

    pub(super) fn residents(&self) -> impl Iterator<Item = (Index, Value)> {
        self.occupied.iter().map(|index| (index, self.contents[usize::from(index)].unwrap()))
    }

    pub(super) fn reset(&mut self, residents: &[(Index, Value)]) {
        (self.contents, self.occupied) = ([None.into(); SIZE], Set::default());
        residents.iter().for_each(|&(index, value)| self.occupy(index, value));
    }
}
