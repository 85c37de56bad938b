//! Sorts the names that LLVM has for one kind of thing, so that none is dropped by accident.
//!
//! `docs/input.md` shows every vocabulary, and a test keeps it current.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

/// What lanec does about a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict<T> {
    Honoured(T),
    /// Ignoring it changes no result.
    Harmless,
    Refused,
}

pub(crate) struct Entry<T> {
    /// With spaces between. A `*` at the start or at the end of one stands for anything.
    pub(crate) names: &'static str,
    pub(crate) verdict: Verdict<T>,
    /// For the manual: what honouring does, or why the verdict is another.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(crate) note: &'static str,
}

pub(crate) const fn honoured<T>(names: &'static str, meaning: T, note: &'static str) -> Entry<T> {
    Entry { names, verdict: Verdict::Honoured(meaning), note }
}

pub(crate) const fn harmless<T>(names: &'static str, note: &'static str) -> Entry<T> {
    Entry { names, verdict: Verdict::Harmless, note }
}

pub(crate) const fn refused<T>(names: &'static str, note: &'static str) -> Entry<T> {
    Entry { names, verdict: Verdict::Refused, note }
}

pub(crate) struct Vocabulary<T: 'static> {
    pub(crate) entries: &'static [Entry<T>],
    index: OnceLock<FxHashMap<&'static [u8], Verdict<T>>>,
    numbers: OnceLock<FxHashMap<u64, Verdict<T>>>,
}

impl<T: Copy> Vocabulary<T> {
    pub(crate) const fn new(entries: &'static [Entry<T>]) -> Self {
        Self { entries, index: OnceLock::new(), numbers: OnceLock::new() }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = (&'static str, Verdict<T>)> {
        self.entries.iter().flat_map(|entry| entry.names.split(' ').map(|name| (name, entry.verdict)))
    }

    /// The names that are honoured, each with its meaning.
    pub(crate) fn meanings(&self) -> impl Iterator<Item = (&'static str, T)> {
        self.names().filter_map(|(name, verdict)| match verdict {
            Verdict::Honoured(meaning) => Some((name, meaning)),
            Verdict::Harmless | Verdict::Refused => None,
        })
    }

    /// For a vocabulary without patterns, in which a miss is common.
    pub(crate) fn exactly(&self, name: &[u8]) -> Option<Verdict<T>> {
        let index = || self.names().map(|(name, verdict)| (name.as_bytes(), verdict)).collect();
        self.index.get_or_init(index).get(name).copied()
    }

    /// For a vocabulary whose names start with a number and a colon.
    pub(crate) fn numbered(&self, number: u64) -> Option<Verdict<T>> {
        let entry = |(name, verdict): (&str, _)| Some((name.split_once(':')?.0.parse().ok()?, verdict));
        self.numbers.get_or_init(|| self.names().filter_map(entry).collect()).get(&number).copied()
    }

    /// A name that is listed wins over a pattern.
    pub(crate) fn verdict(&self, name: &[u8]) -> Option<Verdict<T>> {
        let matches = |pattern: &str| match pattern.as_bytes() {
            [b'*', end @ ..] => name.ends_with(end),
            [start @ .., b'*'] => name.starts_with(start),
            _ => false,
        };
        self.exactly(name).or_else(|| {
            let mut patterned = self.entries.iter().filter(|entry| entry.names.contains('*'));
            Some(patterned.find(|entry| entry.names.split(' ').any(matches))?.verdict)
        })
    }
}

#[cfg(test)]
mod tests;
