//! The way back from a location to the line of IR text that holds it, for output that people read.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::mir::{Function, Loc};

/// The input files that are text. Each is indexed when it is first asked about.
#[derive(Default)]
pub(crate) struct Lines<'s>(Vec<File<'s>>);

struct File<'s> {
    base: Loc,
    name: &'s str,
    text: &'s [u8],
    /// The offset of each line.
    starts: OnceLock<Vec<usize>>,
}

/// A line of the input. Lines are ordered as they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Line {
    file: usize,
    /// From 1.
    pub(crate) number: usize,
}

impl File<'_> {
    fn starts(&self) -> &[usize] {
        self.starts.get_or_init(|| {
            let first = if self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            [first].into_iter().chain(memchr::memchr_iter(b'\n', self.text).map(|end| end + 1)).collect()
        })
    }
}

impl<'s> Lines<'s> {
    /// Takes the location of each file's first byte, its name and its text, in ascending order.
    pub(crate) fn new(files: impl IntoIterator<Item = (Loc, &'s str, &'s [u8])>) -> Self {
        let file = |(base, name, text)| File { base, name, text, starts: OnceLock::new() };
        Self(files.into_iter().map(file).collect())
    }

    pub(crate) fn at(&self, loc: Loc) -> Option<Line> {
        let file = self.0.iter().rposition(|file| file.base <= loc)?;
        let offset = (loc.0 - self.0[file].base.0) as usize;
        let number = || self.0[file].starts().partition_point(|&start| start <= offset).max(1);
        (offset < self.0[file].text.len()).then(|| Line { file, number: number() })
    }

    pub(crate) fn file_name(&self, line: Line) -> &'s str {
        self.0[line.file].name
    }

    /// How a person would refer to a line: by its number, and by its file too if that is a library.
    pub(crate) fn place(&self, line: Line) -> String {
        match self.0[line.file].base {
            Loc(0 | 1) => format!("line {}", line.number),
            _ => format!("{}:{}", self.file_name(line), line.number),
        }
    }

    /// All of a line but its end.
    pub(crate) fn text(&self, Line { file, number }: Line) -> Cow<'s, str> {
        let (text, starts) = (self.0[file].text, self.0[file].starts());
        let end = starts.get(number).copied().unwrap_or(text.len());
        String::from_utf8_lossy(text[starts[number - 1]..end].trim_ascii_end())
    }

    /// The instruction on a line, without its metadata and its comment.
    pub(crate) fn instruction(&self, line: Line) -> String {
        let (text, mut is_quoted) = (self.text(line), false);
        let end = text.char_indices().find(|&(index, c)| {
            is_quoted ^= c == '"';
            !is_quoted && (c == ';' || text[index..].starts_with(", !"))
        });
        text[..end.map_or(text.len(), |(index, _)| index)].trim().to_owned()
    }

    /// Names the blocks that the text only numbers, which the reader does not spend time on.
    pub(crate) fn name_numbered_blocks(&self, f: &mut Function) {
        let mut floor = None;
        for block in f.blocks().collect::<Vec<_>>() {
            let Some(last) = self.at(f.last_loc(block)) else { continue };
            // Stopping at the block before keeps the search linear.
            let earlier = (1..last.number).rev().map(|number| Line { number, ..last });
            let label = earlier.take_while(|&line| Some(line) > floor).find_map(|line| {
                let text = self.text(line);
                let (label, _) = text.trim_start().split_once(':')?;
                label.parse::<u32>().ok()
            });
            if let Some(label) = label.filter(|_| floor.is_some() && f.block_name(block).is_none()) {
                f.set_block_name(block, &label.to_string());
            }
            floor = floor.max(Some(last));
        }
    }
}
