//! The way back from a location to a line that a person can read.
//!
//! For IR text that is the line of the text. Bitcode has none, so there it is the line of the source
//! that debug information names. A file is never opened for that: its text is known only if it was given.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::mir::{Function, Loc, SourceLine, SourceLines};

/// In bytes. A whole module may stand on one line, which each comment would otherwise go through.
const LONGEST_LINE: usize = 2000;

#[derive(Default)]
pub(crate) struct Lines<'s> {
    /// The files of IR text in ascending order of location, then the sources in that of their names.
    files: Vec<File<'s>>,
    /// The location of the first byte of each file of IR text.
    bases: Vec<Loc>,
    origins: SourceLines,
}

struct File<'s> {
    name: Arc<str>,
    text: &'s [u8],
    /// Whether it is the one that the user asked to compile.
    is_main: bool,
    /// The offset of each line, once one is asked for.
    starts: OnceLock<Vec<usize>>,
}

/// A line of the input. Lines are ordered as they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Line {
    file: usize,
    /// From 1.
    pub(crate) number: usize,
}

impl<'s> File<'s> {
    fn new(name: Arc<str>, text: &'s [u8], is_main: bool) -> Self {
        Self { name, text, is_main, starts: OnceLock::new() }
    }

    fn starts(&self) -> &[usize] {
        self.starts.get_or_init(|| {
            let first = if self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            [first].into_iter().chain(memchr::memchr_iter(b'\n', self.text).map(|end| end + 1)).collect()
        })
    }
}

impl<'s> Lines<'s> {
    /// Adds a file of IR text, whose first byte has the location `base`. Files come in that order.
    pub(crate) fn add_ir(&mut self, base: Loc, name: &str, text: &'s [u8], is_main: bool) {
        self.bases.push(base);
        self.files.push(File::new(name.into(), text, is_main));
    }

    /// Ends the list of files with those that debug information names. `given` has the path and the text of some,
    /// from the main one on.
    pub(crate) fn with_origins(mut self, origins: SourceLines, given: &[(&str, &'s [u8])]) -> Self {
        let mut names: Vec<&Arc<str>> = origins.files().collect();
        names.sort();
        self.files.extend(names.into_iter().map(|name| {
            // clang drops what the path has in common with the working directory.
            let tail: PathBuf =
                Path::new(&**name).components().filter(|&it| it != Component::CurDir).collect();
            let index = given.iter().position(|(path, _)| Path::new(path).ends_with(&tail));
            File::new(name.clone(), index.map_or(&[], |index| given[index].1), index == Some(0))
        }));
        Self { origins, ..self }
    }

    pub(crate) fn at(&self, loc: Loc) -> Option<Line> {
        self.in_ir(loc).or_else(|| {
            let SourceLine { file, line, .. } = self.origins.at(loc)?;
            let index = self.files[self.bases.len()..].binary_search_by_key(&file, |it| &it.name).ok()?;
            Some(Line { file: self.bases.len() + index, number: *line as usize })
        })
    }

    fn in_ir(&self, loc: Loc) -> Option<Line> {
        let file = self.bases.iter().rposition(|&base| base <= loc)?;
        let offset = (loc.0 - self.bases[file].0) as usize;
        let number = || self.files[file].starts().partition_point(|&start| start <= offset).max(1);
        (offset < self.files[file].text.len()).then(|| Line { file, number: number() })
    }

    /// What debug information says of a line of IR text.
    pub(crate) fn origin_of_ir(&self, loc: Loc) -> Option<&SourceLine> {
        self.in_ir(loc).and(self.origins.at(loc))
    }

    /// For a line table: what debug information says or, if there is none at all, the line of IR text.
    pub(crate) fn for_debugger(&self, loc: Loc) -> Option<SourceLine> {
        if !self.origins.is_empty() {
            return self.origins.at(loc).cloned();
        }
        let Line { file, number } = self.in_ir(loc)?;
        let file = self.files[file].name.clone();
        Some(SourceLine { file, folder: Arc::default(), line: number as u32, column: 0 })
    }

    fn is_ir(&self, line: Line) -> bool {
        line.file < self.bases.len()
    }

    pub(crate) fn file_name(&self, line: Line) -> &str {
        &self.files[line.file].name
    }

    /// How a person would refer to a line: by its number, and by its file unless that is the main one.
    pub(crate) fn place(&self, line: Line) -> String {
        match &self.files[line.file] {
            File { is_main: true, .. } => format!("line {}", line.number),
            File { name, .. } => format!("{name}:{}", line.number),
        }
    }

    /// A line without its end; nothing if its text is not known.
    pub(crate) fn text(&self, Line { file, number }: Line) -> Cow<'s, str> {
        let (text, starts) = (self.files[file].text, self.files[file].starts());
        let [start, end] = [number - 1, number].map(|index| starts.get(index).copied().unwrap_or(text.len()));
        String::from_utf8_lossy(text[start..end.min(start + LONGEST_LINE)].trim_ascii_end())
    }

    /// What a line says: in IR, without its metadata and its comment.
    pub(crate) fn statement(&self, line: Line) -> String {
        let (text, mut is_quoted) = (self.text(line), false);
        let end = text.char_indices().find(|&(index, c)| {
            is_quoted ^= c == '"';
            self.is_ir(line) && !is_quoted && (c == ';' || text[index..].starts_with(", !"))
        });
        text[..end.map_or(text.len(), |(index, _)| index)].trim().to_owned()
    }

    /// The function of IR or the whole source that holds `line`, as far as it comes after `floor`.
    pub(crate) fn around(&self, line: Line, floor: Option<Line>) -> impl Iterator<Item = Line> {
        let numbered = move |number| Line { number, ..line };
        let is_edge =
            |number, edge| self.is_ir(line) && self.text(numbered(number)).trim_start().starts_with(edge);
        let count = self.files[line.file].starts().len();
        let (mut first, mut last) = (line.number, line.number);
        while (2..=count).contains(&first) && Some(numbered(first - 1)) > floor && !is_edge(first, "define") {
            first -= 1;
        }
        while last < count && !is_edge(last, "}") && !is_edge(last + 1, "define") {
            last += 1;
        }
        (first..=last).map(numbered)
    }

    /// Names the blocks that have none: by the number that IR text gives them, which the reader does not
    /// spend time on, or else by their first line of source.
    pub(crate) fn name_blocks(&self, f: &mut Function) {
        let mut floor = None;
        for block in f.blocks().collect::<Vec<_>>() {
            let Some(last) = self.in_ir(f.last_loc(block)) else {
                let first = f.insts(block).find_map(|inst| self.at(f.loc(inst)));
                if let Some(first) = first.filter(|_| block != f.entry() && f.block_name(block).is_none()) {
                    f.set_block_name(block, &format!("line.{}", first.number));
                }
                continue;
            };
            if floor.is_some() && f.block_name(block).is_none() {
                // Stopping at the block before keeps the search linear.
                let earlier = (1..last.number).rev().map(|number| Line { number, ..last });
                let label = |line| self.text(line).trim_start().split_once(':')?.0.parse::<u32>().ok();
                if let Some(label) = earlier.take_while(|&line| Some(line) > floor).find_map(label) {
                    f.set_block_name(block, &label.to_string());
                }
            }
            floor = floor.max(Some(last));
        }
    }
}
