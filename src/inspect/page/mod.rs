//! One HTML page that needs no network.
//!
//! The page is a fixed frame and fixed scripts. All that comes from the input is JSON, compressed and
//! in base64, so no name can be taken for markup; the scripts only ever show it as text. Each kernel's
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
pub(crate) use self::lanes::Recorder;
use self::listing::{Excerpt, Row, SourceLine};
use self::passes::{History, Pass};
use super::report::Report;
use crate::amdgpu::machine;
use crate::amdgpu::object::Statement;
use crate::amdgpu::pressure::Pressure;
use crate::llvm::Lines;
use crate::lower::structure::Structure;
use crate::lower::uniformity::Uniformity;
use crate::mir::{Context, Function, Loc};

const FRAME: &str = include_str!("frame.html");
const STYLE: &str = include_str!("style.css");
const SCRIPTS: [&str; 8] = [
    include_str!("scripts/elements.js"),
    include_str!("scripts/code.js"),
    include_str!("scripts/explanation.js"),
    include_str!("scripts/graph.js"),
    include_str!("scripts/pressure.js"),
    include_str!("scripts/passes.js"),
    include_str!("scripts/lanes.js"),
    include_str!("scripts/main.js"),
];

/// What the page shows of a kernel, as the compilation goes on.
#[derive(Default)]
pub(super) struct Sketch {
    history: History,
    unstructured: Graph<Loc>,
    structured: Graph<Loc>,
    pressure: Vec<(Loc, [u32; 2])>,
}

/// What the page shows of a kernel. A `usize` that stands for a line of the input indexes `source`.
#[derive(Serialize)]
pub(crate) struct View {
    source: Vec<SourceLine>,
    assembly: Vec<Row>,
    unstructured: Graph<Option<usize>>,
    structured: Graph<Option<usize>>,
    /// For each instruction before allocation: its line, and the scalar and vector values live after it.
    pressure: Vec<(Option<usize>, u32, u32)>,
    lanes: Option<Lanes>,
    #[serde(skip)]
    passes: Vec<Pass>,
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

    pub(super) fn finish(self, statements: &[Statement], lines: &Lines) -> View {
        let of_assembly = statements.iter().filter_map(|statement| Some(Loc(statement.comment?.source)));
        let excerpt = Excerpt::new(
            lines,
            of_assembly.chain(self.structured.places()).chain(self.unstructured.places()),
        );
        let row = |loc| excerpt.row(loc);
        View {
            assembly: listing::rows(statements, row),
            unstructured: self.unstructured.with_places(row),
            structured: self.structured.with_places(row),
            pressure: self
                .pressure
                .iter()
                .map(|&(loc, [scalar, vector])| (row(loc), scalar, vector))
                .collect(),
            source: excerpt.source_lines(),
            lanes: None,
            passes: self.history.passes,
        }
    }
}

/// `views` has one for each kernel of each target, in the order of the report.
pub(crate) fn write(report: &Report, views: &[View]) -> String {
    let kernels = views.par_iter().enumerate().map(|(index, view)| {
        packed(&format!("view-{index}"), view) + &packed(&format!("passes-{index}"), &view.passes)
    });
    let data = packed("report", report) + &kernels.collect::<String>();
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
