//! Two reports side by side: kernel by kernel, and loop by loop.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ffi::OsStr;
use std::hash::Hash;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::report::{Chip, Function, Loop, Opcodes};
use super::text::{COST_FIGURES, FIGURES, heading, table, total_cost};
use crate::amdgpu::object::{Kind, one_line};
use crate::run::profile::Cost;

/// So many opcodes are listed whose counts differ most.
const MOST_OPCODES: usize = 8;

#[derive(Serialize)]
pub(crate) struct Comparison {
    labels: [String; 2],
    kernels: Vec<Pair>,
}

#[derive(Serialize)]
struct Pair {
    /// The kernel itself, and then its loops and those of its callees.
    parts: Vec<Part>,
}

#[derive(Serialize)]
struct Part {
    title: String,
    /// On each side that has it: the index of its function there, and its offset in that.
    places: [Option<(usize, usize)>; 2],
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    values: [String; 2],
    change: String,
}

impl Row {
    fn new(name: &str, values: [Option<String>; 2]) -> Self {
        let values = values.map(Option::unwrap_or_default);
        let change = match values.each_ref().map(|value| value.parse::<i64>().ok()) {
            [Some(a), Some(b)] if a == b => String::new(),
            [Some(0), Some(b)] => format!("{b:+}"),
            [Some(a), Some(b)] => format!("{:+} ({:+.0}%)", b - a, 100.0 * (b - a) as f64 / a as f64),
            _ => String::new(),
        };
        Self { name: name.to_owned(), values, change }
    }
}

impl Comparison {
    pub(crate) fn new(inputs: [&str; 2], chips: [&Chip; 2]) -> Self {
        let labels = [0, 1].map(|side| format!("{} on {}", one_line(inputs[side]), chips[side].cpu));
        let names = chips.map(|chip| chip.kernels.iter().map(|kernel| Some(&kernel.own.name)).collect());
        let are_single = chips.iter().all(|chip| chip.kernels.len() == 1);
        let kernels = match_up(names, are_single).into_iter().map(|indices| compare_kernels(chips, indices));
        Self { labels, kernels: kernels.collect() }
    }

    pub(crate) fn to_text(&self) -> String {
        let [a, b] = &self.labels;
        let mut paragraphs = vec![format!("A: {a}\nB: {b}")];
        for Pair { parts } in &self.kernels {
            paragraphs.push(heading(&parts[0].title));
            for (index, part) in parts.iter().enumerate() {
                let header = [if index == 0 { "kernel" } else { &part.title }, "A", "B", "change"];
                let cells = |Row { name, values: [a, b], change }: &Row| {
                    [name, a, b, change].map(String::clone).into()
                };
                paragraphs.push(table(
                    header.map(str::to_owned).into(),
                    part.rows.iter().map(cells),
                    |column| column > 0,
                ));
            }
        }
        paragraphs.join("\n\n") + "\n"
    }
}

/// Pairs the indices of equal keys, in order. With `pairs_rest`, those that remain are paired in order too.
fn match_up<K: Eq + Hash>([left, right]: [Vec<Option<K>>; 2], pairs_rest: bool) -> Vec<[Option<usize>; 2]> {
    let mut by_key = FxHashMap::<&K, VecDeque<usize>>::default();
    for (index, key) in right.iter().enumerate() {
        key.iter().for_each(|key| by_key.entry(key).or_default().push_back(index));
    }
    let partners: Vec<_> = left.iter().map(|key| by_key.get_mut(key.as_ref()?)?.pop_front()).collect();
    let mut is_taken = vec![false; right.len()];
    partners.iter().flatten().for_each(|&index| is_taken[index] = true);
    let mut rest = (0..right.len()).filter(|&index| !is_taken[index]);
    let mut pairs = Vec::new();
    for (index, partner) in partners.into_iter().enumerate() {
        pairs.push([Some(index), partner.or_else(|| if pairs_rest { rest.next() } else { None })]);
    }
    pairs.extend(rest.map(|index| [None, Some(index)]));
    pairs
}

fn compare_kernels(chips: [&Chip; 2], indices: [Option<usize>; 2]) -> Pair {
    let sides = [0, 1].map(|side| Some((chips[side], indices[side]?)));
    let kernels = sides.map(|side| side.map(|(chip, index)| &chip.kernels[index]));
    let mut rows: Vec<Row> =
        FIGURES.iter().map(|(name, _, figure)| Row::new(name, kernels.map(|it| it.map(figure)))).collect();
    rows.extend(compare_costs(sides.map(|side| side.and_then(|(chip, index)| total_cost(chip, index)))));
    let reached = sides.map(|side| side.into_iter().flat_map(|(chip, index)| chip.reached(index)));
    let opcodes = reached.clone().map(|functions| {
        let mut all = Opcodes::new();
        functions
            .flat_map(|(_, f)| &f.opcodes)
            .for_each(|(name, count)| *all.entry(name).or_default() += count);
        all
    });
    if let [Some(_), Some(_)] = kernels {
        rows.extend(compare_opcodes(opcodes.each_ref()));
    }
    let title = title_of(kernels.map(|kernel| kernel.map(|it| it.own.title.clone())));
    let mut parts = vec![Part { title, places: indices.map(|index| Some((index?, 0))), rows }];

    let loops = reached.map(|functions| {
        let of_each = functions.enumerate().flat_map(|(rank, (index, function))| {
            function.loops.iter().map(move |own| Located {
                index,
                callee: (rank > 0).then_some(function),
                own,
            })
        });
        of_each.collect::<Vec<_>>()
    });
    let lines = loops.each_ref().map(|loops| loops.iter().map(Located::line).collect());
    for pair in match_up(lines, true) {
        parts.push(compare_loops([0, 1].map(|side| Some(&loops[side][pair[side]?]))));
    }
    Pair { parts }
}

struct Located<'a> {
    /// Of its function.
    index: usize,
    callee: Option<&'a Function>,
    own: &'a Loop,
}

impl Located<'_> {
    fn line(&self) -> Option<(&OsStr, u32)> {
        let origin = self.own.origin.as_ref()?;
        Some((Path::new(&*origin.file).file_name()?, origin.line))
    }

    fn title(&self) -> String {
        let callee = self.callee.map(|function| format!(" in {}", function.title)).unwrap_or_default();
        format!("{}{callee}", self.own.title())
    }
}

fn compare_loops(sides: [Option<&Located>; 2]) -> Part {
    let loops = sides.map(|side| side.map(|it| it.own));
    let row = |name: &str, figure: &dyn Fn(&Loop) -> u32| {
        Row::new(name, loops.map(|it| Some(figure(it?).to_string())))
    };
    let mut rows = vec![row("instructions", &|it| it.instructions.total())];
    for (kind, name) in Kind::ALL {
        if loops.iter().flatten().any(|it| it.instructions.of(kind) > 0) {
            rows.push(row(&format!("  {name}"), &|it| it.instructions.of(kind)));
        }
    }
    let rounds = loops.map(|it| Some(it?.rounds?.to_string()));
    rows.extend(rounds.iter().any(Option::is_some).then(|| Row::new("rounds", rounds.clone())));
    rows.extend(compare_costs(loops.map(|it| it?.cost)));
    if let [Some(a), Some(b)] = loops {
        rows.extend(compare_opcodes([&a.opcodes, &b.opcodes]));
    }
    let places = sides.map(|side| side.map(|it| (it.index, it.own.offset)));
    Part { title: title_of(sides.map(|side| side.map(Located::title))), places, rows }
}

fn title_of(titles: [Option<String>; 2]) -> String {
    match titles {
        [Some(a), Some(b)] if a == b => a,
        [Some(a), Some(b)] => format!("{a} | {b}"),
        [Some(a), None] => format!("{a}, only in A"),
        [None, b] => format!("{}, only in B", b.unwrap_or_default()),
    }
}

fn compare_costs(costs: [Option<Cost>; 2]) -> impl Iterator<Item = Row> {
    let rows = COST_FIGURES.map(|(name, figure)| Row::new(name, costs.map(|cost| cost.as_ref().map(figure))));
    rows.into_iter().filter(|row| row.values.iter().any(|value| !value.is_empty()))
}

fn compare_opcodes(sides: [&Opcodes; 2]) -> Vec<Row> {
    let mut names: Vec<&str> = sides.iter().flat_map(|side| side.keys().copied()).collect();
    let counts = |name: &str| sides.map(|side| side.get(name).copied().unwrap_or_default());
    let difference = |name: &str| counts(name)[0].abs_diff(counts(name)[1]);
    names.sort_by_key(|&name| (Reverse(difference(name)), name));
    names.dedup();
    let differing = names.into_iter().filter(|name| difference(name) > 0).take(MOST_OPCODES);
    differing.map(|name| Row::new(name, counts(name).map(|count| Some(count.to_string())))).collect()
}
