//! Tables and sets over dense ids.

use std::marker::PhantomData;

use cranelift_entity::{EntityRef, SecondaryMap};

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
