//! The output side: tokens, and labels that tell apart things of one name.

use std::fmt::{self, Display, Write};

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::Text;
use super::reader::is_word_byte;
use crate::mir::{Context, Symbol};

pub(crate) struct Writer<'a> {
    pub(crate) cx: &'a Context,
    pub(super) symbols: Labels<'a, Symbol>,
    /// Whether a body's unnamed values and blocks are numbered by id rather than in order.
    pub(super) numbers_by_id: bool,
    out: String,
}

impl<'a> Writer<'a> {
    pub(super) fn new(cx: &'a Context) -> Self {
        Self { cx, symbols: Labels::new("@", false), numbers_by_id: false, out: String::new() }
    }

    pub(super) fn finish(self) -> String {
        self.out
    }

    pub(crate) fn put(&mut self, text: impl Display) -> &mut Self {
        write!(self.out, "{text}").expect("a string takes any text");
        self
    }

    pub(crate) fn write(&mut self, item: &impl Text) -> &mut Self {
        item.write(self);
        self
    }

    /// Writes `items` with commas between them.
    pub(crate) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            self.put(if index > 0 { ", " } else { "" });
            write(self, item);
        }
        self
    }

    /// Writes ` key(value)`, unless the value is its type's default.
    pub(crate) fn property<T: Text + Default + PartialEq>(&mut self, key: &str, value: &T) -> &mut Self {
        if *value != T::default() {
            self.put(format_args!(" {key}(")).write(value).put(")");
        }
        self
    }

    /// Writes the name of each set flag, after a space.
    pub(crate) fn flags(&mut self, flags: &impl bitflags::Flags) -> &mut Self {
        for (name, _) in flags.iter_names() {
            self.put(" ").put(name.to_ascii_lowercase());
        }
        self
    }
}

/// Bytes between quotes, with `\` and two hexadecimal digits for all but printable ASCII.
pub(super) fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_char('"')?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => out.write_char(byte.into())?,
                _ => write!(out, "\\{byte:02X}")?,
            }
        }
        out.write_char('"')
    })
}

/// Gives each entity a label when it is first mentioned: its name, with `#2` if it is the second
/// of that name, or a number if it has none.
pub(super) struct Labels<'a, E: EntityRef> {
    sigil: &'static str,
    numbers_by_id: bool,
    /// Each entity's place among those of its name, from 1.
    ranks: SecondaryMap<E, u32>,
    counts: FxHashMap<&'a str, u32>,
}

impl<'a, E: EntityRef> Labels<'a, E> {
    pub(super) fn new(sigil: &'static str, numbers_by_id: bool) -> Self {
        Self { sigil, numbers_by_id, ranks: SecondaryMap::new(), counts: FxHashMap::default() }
    }

    pub(super) fn of(&mut self, entity: E, name: Option<&'a str>) -> impl Display + use<'a, E> {
        let name = name.unwrap_or_default();
        if self.ranks[entity] == 0 {
            let count = self.counts.entry(name).or_default();
            *count += 1;
            self.ranks[entity] =
                if self.numbers_by_id && name.is_empty() { entity.index() as u32 + 1 } else { *count };
        }
        let (sigil, rank) = (self.sigil, self.ranks[entity]);
        fmt::from_fn(move |out| {
            if name.is_empty() {
                return write!(out, "{sigil}{}", rank - 1);
            }
            if name.bytes().all(is_word_byte) && !name.bytes().all(|byte| byte.is_ascii_digit()) {
                write!(out, "{sigil}{name}")?;
            } else {
                write!(out, "{sigil}{}", quoted(name.as_bytes()))?;
            }
            if rank > 1 { write!(out, "#{rank}") } else { Ok(()) }
        })
    }
}
