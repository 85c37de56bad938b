//! Explains a function from its bytes and its line table alone.

use std::path::Path;

use super::function::Notes;
use super::report::{Branch, BranchKind, Explanation, Place};
use super::{Depth, page, pressure};
use crate::amdgpu::disassembly::{
    Calls, Commentary, Flow, LineTable, Listing, LiveRegisters, Masks, Routine,
};
use crate::api::Source;
use crate::llvm::Lines;
use crate::mir::{Loc, SourceLines};

/// The location of a row of the line table. The default one is left for none.
fn loc_of(row: usize) -> Loc {
    Loc(row as u32 + 1)
}

/// The object may have been built anywhere, so a file is one of `sources` if its last component is.
pub(super) fn lines<'a>(table: &LineTable, sources: &'a [Source]) -> Lines<'a> {
    let mut origins = SourceLines::default();
    for (index, (_, row)) in table.0.iter().enumerate() {
        let Some(line) = &row.line else { continue };
        let is_same = |path: &&str| Path::new(path).file_name() == Path::new(&*line.file).file_name();
        let file = sources.iter().map(Source::name).find(is_same).unwrap_or(&line.file);
        let path = [line.folder.as_bytes(), file.as_bytes()];
        origins.add(loc_of(index)..loc_of(index + 1), path, line.line.into(), line.column.into());
    }
    let given: Vec<_> = sources.iter().map(|source| (source.name(), source.bytes())).collect();
    Lines::default().with_origins(origins, &given)
}

pub(super) struct Code<'a> {
    pub(super) routine: &'a Routine<'a>,
    pub(super) listing: &'a Listing,
    pub(super) flow: &'a Flow,
    pub(super) calls: &'a Calls,
}

impl Code<'_> {
    /// Each function of an object has another `number`.
    pub(super) fn notes(&self, number: usize, table: &LineTable, lines: &Lines, depth: Depth) -> Notes {
        let &Self { routine, listing, flow, calls } = self;
        let loc_at = |&offset: &usize| {
            table.index_at(routine.address.wrapping_add(offset as u64)).map(loc_of).unwrap_or_default()
        };
        let locs: Vec<Loc> = listing.offsets.iter().map(loc_at).collect();
        let masks = Masks::of(listing, flow);
        let commentary = Commentary { listing, flow, masks: &masks, calls, lines, locs: &locs };
        let mut notes = Notes {
            statements: commentary.statements(routine.bytes, number),
            uniform_branches: listing.items.iter().filter(|item| item.is_uniform_branch()).count() as u32,
            divergent_branches: masks.branches.len() as u32,
            ..Notes::default()
        };
        if depth == Depth::Figures {
            return notes;
        }
        let live = LiveRegisters::of(listing, flow);
        let [scalar_peak, vector_peak] = [false, true].map(|is_vector| {
            let (item, writers) = live.peak(listing, is_vector);
            let origins = writers.into_iter().map(|writer| writer.map(|writer| locs[writer]));
            pressure::peak(locs.get(item).copied().unwrap_or_default(), origins, lines)
        });
        let branches = masks.branches.iter().map(|branch| Branch {
            kind: if branch.is_loop { BranchKind::Loop } else { BranchKind::If },
            block: None,
            place: Place::at(lines, locs[branch.item]),
            offset: Some(listing.offsets[branch.item]),
            chain: Vec::new(),
        });
        notes.explanation =
            Some(Explanation { divergent_branches: branches.collect(), vector_peak, scalar_peak });
        if depth == Depth::Page {
            notes.sketch = page::Sketch::of_machine_code(listing, flow, &masks, &live, &locs);
        }
        notes
    }
}
