//! Watches a compilation, for what the code object cannot tell.

use rustc_hash::FxHashMap;

use super::function::Notes;
use super::report::{Branch, Explanation, Peak};
use super::{Depth, Request, divergence, names, page, pressure};
use crate::amdgpu::object::Program;
use crate::amdgpu::pressure::Pressure;
use crate::llvm::Lines;
use crate::mir::{Context, Function, InstSet, Module, Symbol};
use crate::pipeline::Stage;

pub(super) struct Watcher<'a> {
    request: Request<'a>,
    lines: &'a Lines<'a>,
    findings: FxHashMap<Symbol, Findings>,
    /// The functions in the order of the code object, and whether each may be wanted.
    order: Vec<(Symbol, bool)>,
    /// In that order, once there is a code object.
    pub(super) notes: Option<Vec<Notes>>,
}

/// What the stages so far have shown of one function.
#[derive(Default)]
struct Findings {
    divergent_branches: Vec<Branch>,
    peaks: [Peak; 2],
    sketch: page::Sketch,
}

impl<'a> Watcher<'a> {
    pub(super) fn new(request: Request<'a>, lines: &'a Lines) -> Self {
        Self { request, lines, findings: FxHashMap::default(), order: Vec::new(), notes: None }
    }

    pub(super) fn see(&mut self, next_pass: &str, stage: Stage) {
        let (lines, draws) = (self.lines, self.request.depth == Depth::Page);
        match stage {
            Stage::Generic(module) => self.each_function(module, next_pass, |cx, f, found| {
                let uniformity = (next_pass == "select").then(|| divergence::analyse(cx, f)).flatten();
                if let Some(uniformity) = &uniformity {
                    found.divergent_branches = divergence::explain(f, uniformity, lines);
                }
                if draws {
                    found.sketch.add_generic(cx, f, next_pass, uniformity.as_ref());
                }
            }),
            Stage::Machine(module) => self.each_function(module, next_pass, |cx, f, found| {
                let pressure = (next_pass == "regalloc").then(|| Pressure::of(f));
                if let Some(pressure) = &pressure {
                    found.peaks = pressure::peaks(f, pressure, lines);
                }
                if draws {
                    found.sketch.add_machine(cx, f, next_pass, pressure.as_ref());
                }
            }),
            Stage::Program(program) => self.notes = Some(self.finish(program)),
        }
    }

    fn each_function<I: InstSet>(
        &mut self,
        Module { context: cx, functions }: &Module<I>,
        next_pass: &str,
        look: impl Fn(&Context, &Function<I>, &mut Findings),
    ) {
        let is_wanted = |f: &Function<I>| match cx.is_kernel(f.symbol) {
            true => names::is_chosen(self.request.only, &cx.symbols[f.symbol].name),
            // Most are about to be inlined.
            false => next_pass != "optimise",
        };
        self.order = functions.iter().map(|f| (f.symbol, is_wanted(f))).collect();
        for (f, &(symbol, is_wanted)) in functions.iter().zip(&self.order) {
            if is_wanted && self.request.depth > Depth::Figures {
                look(cx, f, self.findings.entry(symbol).or_default());
            }
        }
        self.order.sort_by_key(|&(symbol, _)| !cx.is_kernel(symbol));
    }

    fn finish(&mut self, program: &Program) -> Vec<Notes> {
        let (mut all, listings) = (Vec::new(), program.statements(|index| self.order[index].1));
        for ((f, statements), (symbol, _)) in program.functions().zip(listings).zip(&self.order) {
            let annotations = f.annotations.expect("a watched compilation has comments");
            let mut notes = Notes {
                statements,
                uniform_branches: annotations.uniform_branches,
                divergent_branches: annotations.divergent_branches,
                ..Notes::default()
            };
            if let Some(Findings { divergent_branches, peaks, sketch }) = self.findings.remove(symbol) {
                let [scalar_peak, vector_peak] = peaks;
                notes.explanation = Some(Explanation { divergent_branches, vector_peak, scalar_peak });
                notes.sketch = sketch;
            }
            all.push(notes);
        }
        all
    }
}
