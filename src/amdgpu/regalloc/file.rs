//! What the registers of one bank hold at one point.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::amdgpu::isa::{Reg, Subtarget};
use crate::amdgpu::machine::Bank;
use crate::ids::table;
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
    occupants: [PackedOption<Value>; SIZE],
    occupied: Set,
    /// Only meaningful where `occupants` agrees.
    homes: SecondaryMap<Value, u8>,
    /// What the registers of `written` were last given in this block.
    contents: [PackedOption<Value>; SIZE],
    written: Set,
}

impl File {
    pub(super) fn new(value_count: usize) -> Self {
        let (empty, none) = ([None.into(); SIZE], Set::default());
        Self { occupants: empty, occupied: none, homes: table(value_count), contents: empty, written: none }
    }

    pub(super) fn occupied(&self) -> Set {
        self.occupied
    }

    pub(super) fn holds(&self, index: Index, value: Value) -> bool {
        self.contents[usize::from(index)] == value.into() && self.written.contains(index)
    }

    pub(super) fn holders(&self, value: Value) -> Set {
        let contents = (0..self.written.end()).zip(&self.contents);
        contents.filter(|it| *it.1 == value.into()).map(|it| it.0).collect::<Set>().intersection(self.written)
    }

    pub(super) fn occupant(&self, index: Index) -> Option<Value> {
        self.occupants[usize::from(index)].expand()
    }

    #[inline]
    pub(super) fn home(&self, value: Value) -> Option<Index> {
        let index = self.homes[value];
        (self.occupants[usize::from(index)] == value.into()).then_some(index.into())
    }

    #[inline]
    pub(super) fn occupy(&mut self, index: Index, value: Value) {
        self.note_copy(index, value);
        self.occupants[usize::from(index)] = value.into();
        self.occupied.insert(index);
        self.homes[value] = index as u8;
    }

    pub(super) fn note_copy(&mut self, index: Index, value: Value) {
        self.contents[usize::from(index)] = value.into();
        self.written.insert(index);
    }

    pub(super) fn release(&mut self, index: Index) {
        self.occupants[usize::from(index)] = None.into();
        self.occupied.remove(index);
    }

    /// No register counts as a copy of `value` any more.
    pub(super) fn forget(&mut self, value: Value) {
        self.contents.iter_mut().filter(|it| **it == value.into()).for_each(|it| *it = None.into());
    }

    pub(super) fn forget_copies(&mut self) {
        self.written = self.occupied;
    }

    pub(super) fn residents(&self) -> impl Iterator<Item = (Index, Value)> {
        self.occupied.iter().map(|index| (index, self.occupants[usize::from(index)].unwrap()))
    }

    pub(super) fn reset(&mut self, residents: &[(Index, Value)]) {
        self.restore(Snapshot::default(), &[]);
        residents.iter().for_each(|&(index, value)| self.occupy(index, value));
    }

    /// Copies what the registers hold to the end of `pool`.
    pub(super) fn save(&self, pool: &mut Vec<PackedOption<Value>>) -> Snapshot {
        let start = pool.len();
        pool.extend_from_slice(&self.occupants[..self.occupied.end().into()]);
        Snapshot { occupied: self.occupied, start }
    }

    pub(super) fn restore(&mut self, snapshot: Snapshot, pool: &[PackedOption<Value>]) {
        let saved = &pool[snapshot.start..][..snapshot.occupied.end().into()];
        self.occupants[..self.occupied.end().into()].fill(None.into());
        self.occupants[..saved.len()].copy_from_slice(saved);
        self.contents[..saved.len()].copy_from_slice(saved);
        (self.occupied, self.written) = (snapshot.occupied, snapshot.occupied);
        snapshot.residents(pool).for_each(|(index, value)| self.homes[value] = index as u8);
    }
}

/// What the registers held at one point, in a pool of all such.
#[derive(Clone, Copy, Default)]
pub(super) struct Snapshot {
    occupied: Set,
    start: usize,
}

impl Snapshot {
    #[inline]
    pub(super) fn residents(self, pool: &[PackedOption<Value>]) -> impl Iterator<Item = (Index, Value)> {
        (0..self.occupied.end())
            .zip(&pool[self.start..])
            .filter_map(|(index, value)| Some((index, value.expand()?)))
    }
}
