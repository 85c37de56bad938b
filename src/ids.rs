//! Tables and sets over dense ids.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxBuildHasher;

/// A side table for `size` ids, since growing it id by id is slow. It can take some more without moving.
pub(crate) fn table<K: EntityRef, T: Clone + Default>(size: usize) -> SecondaryMap<K, T> {
    let mut table = SecondaryMap::with_capacity(size + size / 4);
    table.resize(size);
    table
}

/// A bit for each id. `EntitySet` makes a call for every insertion, which most passes would feel.
#[derive(Clone, Debug)]
pub(crate) struct IdSet<K>(Vec<u64>, PhantomData<K>);

impl<K: EntityRef> Default for IdSet<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: EntityRef> IdSet<K> {
    pub(crate) fn new() -> Self {
        Self(Vec::new(), PhantomData)
    }

    pub(crate) fn with_capacity(ids: usize) -> Self {
        Self(vec![0; ids.div_ceil(64)], PhantomData)
    }

    fn place(id: K) -> (usize, u64) {
        (id.index() / 64, 1 << (id.index() % 64))
    }

    pub(crate) fn contains(&self, id: K) -> bool {
        let (index, bit) = Self::place(id);
        self.0.get(index).is_some_and(|word| word & bit != 0)
    }

    /// Returns whether it is new.
    #[inline]
    pub(crate) fn insert(&mut self, id: K) -> bool {
        let (index, bit) = Self::place(id);
        if index >= self.0.len() {
            self.grow(index);
        }
        let word = &mut self.0[index];
        std::mem::replace(word, *word | bit) & bit == 0
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.0.resize(2 * index + 4, 0);
    }

    /// Returns whether it was there.
    pub(crate) fn remove(&mut self, id: K) -> bool {
        let (index, bit) = Self::place(id);
        self.0.get_mut(index).is_some_and(|word| std::mem::replace(word, *word & !bit) & bit != 0)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// In ascending order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = K> {
        (0..64 * self.0.len()).map(K::new).filter(|&id| self.contains(id))
    }
}

impl<K: EntityRef> Extend<K> for IdSet<K> {
    fn extend<T: IntoIterator<Item = K>>(&mut self, ids: T) {
        ids.into_iter().for_each(|id| _ = self.insert(id));
    }
}

/// The numbers of the bits that are set, from the lowest.
#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// The latest id for each hash, in a table that cannot grow. Value numbering asks it about every instruction, and a
/// `HashMap` takes three times as long. Two hashes may share an entry, so the caller compares what they stand for.
pub(crate) struct Latest<K: ReservedValue>(Vec<(u32, PackedOption<K>)>);

impl<K: EntityRef + ReservedValue> Latest<K> {
    /// For at most so many hashes.
    pub(crate) fn new(hashes: usize) -> Self {
        Self(vec![(0, None.into()); (2 * hashes + 1).next_power_of_two()])
    }

    #[inline]
    pub(crate) fn entry(&mut self, key: impl Hash) -> &mut PackedOption<K> {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let hash = (FxBuildHasher.hash_one(key).wrapping_mul(GOLDEN_RATIO) >> 32) as u32;
        let last = self.0.len() - 1;
        let mut index = hash as usize & last;
        while self.0[index].1.is_some() && self.0[index].0 != hash {
            index = (index + 1) & last;
        }
        self.0[index].0 = hash;
        &mut self.0[index].1
    }
}
