//! What debug information says: the line of the user's source that each instruction comes from.
//!
//! It stands apart from the code, keyed by location, so that it cannot change what is compiled.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Loc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourceLine {
    pub(crate) file: Arc<str>,
    /// What `file` is relative to. It may be empty.
    pub(crate) folder: Arc<str>,
    pub(crate) line: u32,
    /// 0 if it is not known.
    pub(crate) column: u32,
}

impl Display for SourceLine {
    /// Control characters in the file's name are escaped, so that the result stays on one line.
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file.escape_debug(), self.line, self.column)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SourceLines {
    /// In ascending order.
    lines: Vec<(Range<Loc>, SourceLine)>,
    files: Names,
    folders: Names,
}

type Names = FxHashMap<Box<[u8]>, Arc<str>>;

fn intern(names: &mut Names, name: &[u8]) -> Arc<str> {
    if let Some(known) = names.get(name) {
        return known.clone();
    }
    names.entry(name.into()).or_insert(String::from_utf8_lossy(name).into()).clone()
}

impl SourceLines {
    /// `locs` must follow those that were added before. Line 0 stands for no line.
    pub(crate) fn add(&mut self, locs: Range<Loc>, [folder, file]: [&[u8]; 2], line: u64, column: u64) {
        let (folder, file) = (intern(&mut self.folders, folder), intern(&mut self.files, file));
        if let (Ok(line @ 1..), Ok(column)) = (line.try_into(), column.try_into()) {
            self.lines.push((locs, SourceLine { file, folder, line, column }));
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Arc<str>> {
        self.files.values()
    }

    pub(crate) fn at(&self, loc: Loc) -> Option<&SourceLine> {
        let (locs, line) = self.lines.get(self.lines.partition_point(|(locs, _)| locs.end <= loc))?;
        locs.contains(&loc).then_some(line)
    }
}
