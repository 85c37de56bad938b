//! One HTML page that needs no network.
//!
//! The page is a fixed frame and fixed scripts. All that comes from the input is JSON, compressed and
//! in base64, so no name can be taken for markup; the scripts only ever show it as text. Each function's
//! data is unpacked when it is first shown, and only the rows in sight are in the document.

mod graph;
mod lanes;
mod listing;
mod passes;

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use serde::Serialize;

use self::graph::Graph;
use self::lanes::Lanes;
use self::listing::{Excerpt, Row, SourceLine};
use self::passes::History;
use super::comparison::Comparison;
use super::report::Report;
use super::{Subject, function};
use crate::amdgpu::disassembly::{Flow, Listing, LiveRegisters, Masks};
use crate::amdgpu::machine;
use crate::amdgpu::pressure::Pressure;
use crate::lower::structure::Structure;
use crate::lower::uniformity::Uniformity;
use crate::mir::{Context, Function, Loc};

const FRAME: &str = include_str!("frame.html");
const STYLE: &str = include_str!("style.css");
const SCRIPTS: [&str; 12] = [
    include_str!("scripts/address.js"),
    include_str!("scripts/elements.js"),
    include_str!("scripts/rows.js"),
    include_str!("scripts/code.js"),
    include_str!("scripts/explanation.js"),
    include_str!("scripts/graph.js"),
    include_str!("scripts/pressure.js"),
    include_str!("scripts/passes.js"),
    include_str!("scripts/lanes.js"),
    include_str!("scripts/time.js"),
    include_str!("scripts/comparison.js"),
    include_str!("scripts/main.js"),
];

/// What the page shows of a function, as the compilation goes on.
#[derive(Default)]
pub(super) struct Sketch {
    history: History,
    unstructured: Graph<Loc>,
    structured: Graph<Loc>,
    pressure: Vec<(Loc, [u32; 2])>,
}

/// What the page shows of a function. A `usize` that stands for a line of the input indexes `source`.
#[derive(Serialize)]
struct View {
    source: Vec<SourceLine>,
    assembly: Vec<Row>,
    unstructured: Graph<Option<usize>>,
    structured: Graph<Option<usize>>,
    /// For each instruction: its line, and the scalar and vector values live after it.
    pressure: Vec<(Option<usize>, u32, u32)>,
    lanes: Option<Lanes>,
}

impl Sketch {
    /// The analysis is there for the function that is selected.
    pub(super) fn add_generic(
        &mut self,
        cx: &Context,
        f: &Function,
        next_pass: &str,
        analysis: Option<&(Structure, Uniformity)>,
    ) {
        self.history.add(cx, f, next_pass);
        if next_pass == "structurizecfg" {
            self.unstructured = Graph::of(f, None);
        }
        if let Some((_, uniformity)) = analysis {
            self.structured = Graph::of(f, Some(uniformity));
        }
    }

    pub(super) fn add_machine(
        &mut self,
        cx: &Context,
        f: &machine::Function,
        next_pass: &str,
        pressure: Option<&Pressure>,
    ) {
        self.history.add(cx, f, next_pass);
        if let Some(pressure) = pressure {
            self.pressure = pressure.after.iter().map(|&(inst, counts)| (f.loc(inst), counts)).collect();
        }
    }

    /// A code object has no passes, and one graph.
    pub(super) fn of_machine_code(
        listing: &Listing,
        flow: &Flow,
        masks: &Masks,
        live: &LiveRegisters,
        locs: &[Loc],
    ) -> Self {
        let instructions = (0..locs.len()).filter(|&index| listing.starts_instruction(index));
        Self {
            structured: Graph::of_machine_code(listing, flow, masks, locs),
            pressure: instructions.map(|index| (locs[index], live.counts[index])).collect(),
            ..Self::default()
        }
    }
}

impl View {
    fn of(Subject { lines, profile, .. }: &Subject, f: &function::Function) -> Self {
        let (statements, Sketch { unstructured, structured, pressure, .. }) =
            (&f.notes.statements, &f.notes.sketch);
        let of_assembly =
            statements.iter().flat_map(|it| &it.comment).flat_map(|it| it.sources.iter().copied());
        let excerpt =
            Excerpt::new(lines, of_assembly.chain(structured.places()).chain(unstructured.places()));
        let row = |loc| excerpt.row(loc);
        let assembly =
            listing::rows(statements, &excerpt, |offset| Some(f.tally(offset, profile.as_ref()?)?.cost));
        Self {
            source: excerpt.source_lines(),
            unstructured: unstructured.with_places(row),
            structured: structured.with_places(row),
            pressure: pressure.iter().map(|&(loc, [scalar, vector])| (row(loc), scalar, vector)).collect(),
            lanes: profile.as_ref().map(|profile| Lanes::of(f, &assembly, profile)),
            assembly,
        }
    }
}

/// `subjects` has one for each target of the report.
pub(crate) fn write(report: &Report, subjects: &[&Subject], comparison: Option<&Comparison>) -> String {
    let functions: Vec<_> =
        subjects.iter().flat_map(|&it| it.functions.iter().map(move |f| (it, f))).collect();
    let functions = functions.into_par_iter().enumerate().map(|(index, (subject, f))| {
        packed(&format!("view-{index}"), &View::of(subject, f))
            + &packed(&format!("passes-{index}"), &f.notes.sketch.history.passes)
    });
    let data = packed("report", report) + &packed("comparison", &comparison) + &functions.collect::<String>();
    FRAME.replacen("/* style */", STYLE, 1).replacen("/* scripts */", &SCRIPTS.concat(), 1).replacen(
        "<!-- data -->\n",
        &data,
        1,
    )
}

fn packed(id: &str, data: &impl Serialize) -> String {
    let json = serde_json::to_vec(data).expect("the page's data has no map with odd keys");
    let mut packer = GzEncoder::new(Vec::new(), Compression::new(3));
    let bytes = packer.write_all(&json).and_then(|()| packer.finish()).expect("a vector takes any bytes");
    format!("<script type=\"application/gzip\" id=\"{id}\">{}</script>\n", BASE64_STANDARD.encode(bytes))
}
