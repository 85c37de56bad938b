//! The two sides of the page's code view: a kernel's part of the input, and its assembly.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::amdgpu::object::{Statement, Topic};
use crate::llvm::{Line, Lines};
use crate::mir::Loc;
use crate::run::profile::Cost;

#[derive(Serialize)]
pub(super) struct SourceLine {
    file: String,
    number: usize,
    /// Such as `line 12`.
    name: String,
    text: String,
}

/// The parts of the input that a kernel's code comes from.
pub(super) struct Excerpt<'a> {
    lines: &'a Lines<'a>,
    /// In ascending order.
    shown: Vec<Line>,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(lines: &'a Lines, places: impl Iterator<Item = Loc>) -> Self {
        let mut shown = Vec::new();
        for line in places.filter_map(|loc| lines.at(loc)).collect::<BTreeSet<Line>>() {
            let last = shown.last().copied();
            if last < Some(line) {
                shown.extend(lines.around(line, last));
            }
        }
        Self { lines, shown }
    }

    pub(super) fn row(&self, loc: Loc) -> Option<usize> {
        self.shown.binary_search(&self.lines.at(loc)?).ok()
    }

    pub(super) fn source_lines(&self) -> Vec<SourceLine> {
        let lines = self.lines;
        let describe = |&line: &Line| SourceLine {
            file: lines.file_name(line).to_owned(),
            number: line.number,
            name: lines.place(line),
            text: lines.text(line).into_owned(),
        };
        self.shown.iter().map(describe).collect()
    }
}

/// A line of assembly.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Row {
    Block {
        /// None if only labels stand here.
        number: Option<u32>,
        name: String,
        labels: Vec<String>,
        depth: u32,
    },
    Instruction {
        offset: usize,
        text: String,
        depth: u32,
        sources: Vec<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cost: Option<Cost>,
        #[serde(skip_serializing_if = "Option::is_none")]
        remark: Option<Remark>,
    },
}

#[derive(Serialize)]
pub(super) struct Remark {
    #[serde(with = "TopicName")]
    pub(super) topic: Topic,
    text: String,
}

#[derive(Serialize)]
#[serde(remote = "Topic", rename_all = "snake_case")]
enum TopicName {
    Source,
    Narrowing,
    Widening,
    Wait,
    Hazard,
    Spill,
    Address,
}

pub(super) fn rows(
    statements: &[Statement],
    excerpt: &Excerpt,
    cost: impl Fn(usize) -> Option<Cost>,
) -> Vec<Row> {
    let (mut rows, mut sources) = (Vec::new(), Vec::new());
    for &Statement { offset, ref labels, ref text, depth, ref comment, .. } in statements {
        if let Some(comment) = comment {
            sources = comment.sources.iter().filter_map(|&loc| excerpt.row(loc)).collect();
            sources.sort_unstable();
            sources.dedup();
        }
        let heading = comment.as_ref().and_then(|comment| comment.heading.as_ref());
        if heading.is_some() || !labels.is_empty() {
            let (number, name) = heading.map(|heading| (heading.number, heading.to_string())).unzip();
            rows.push(Row::Block { number, name: name.unwrap_or_default(), labels: labels.clone(), depth });
        }
        // The page links to the source, so it need not quote it.
        let remark = comment.as_ref().and_then(|comment| comment.remark.clone());
        let remark =
            remark.filter(|remark| remark.0 != Topic::Source).map(|(topic, text)| Remark { topic, text });
        let (text, sources, cost) = (text.clone(), sources.clone(), cost(offset));
        rows.push(Row::Instruction { offset, text, depth, sources, cost, remark });
    }
    rows
}
