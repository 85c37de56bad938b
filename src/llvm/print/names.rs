//! Spells names and strings, and makes a function's names unique.

use rustc_hash::FxHashMap;

use crate::llvm::text::is_name_byte;

pub(super) fn quoted(text: impl AsRef<[u8]>) -> String {
    let mut quoted = String::from('"');
    for &byte in text.as_ref() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => quoted.push(byte.into()),
            _ => quoted += &format!("\\{byte:02X}"),
        }
    }
    quoted + "\""
}

pub(super) fn identifier(name: &str) -> String {
    let is_plain = name.bytes().all(is_name_byte) && name.starts_with(|first: char| !first.is_ascii_digit());
    if is_plain { name.to_owned() } else { quoted(name) }
}

/// Hands out the names of one function's values and blocks, without the `%`.
#[derive(Default)]
pub(super) struct Names {
    /// Each name that is taken, and the last suffix that was tried on it.
    taken: FxHashMap<String, u32>,
    next_number: u32,
}

impl Names {
    /// `wanted`, with a number after it if it is taken.
    pub(super) fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(wanted.to_owned()).or_default();
            *suffix += 1;
            name = format!("{wanted}{suffix}");
        }
        self.taken.insert(name.clone(), 0);
        identifier(&name)
    }

    /// What has no name gets a number. Those must be asked for in the order of the text.
    pub(super) fn next(&mut self, wanted: Option<&str>) -> String {
        wanted.map(|wanted| self.unique(wanted)).unwrap_or_else(|| {
            self.next_number += 1;
            (self.next_number - 1).to_string()
        })
    }
}
