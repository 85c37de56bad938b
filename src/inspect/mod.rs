//! Reports for people: what a module's kernels take of a chip, and why.
//!
//! An inspection is an ordinary compilation with a watcher, which sees the code between the passes.
//! So every figure is one of the code that `lanec` writes with the same flags.
//!
//! | Part | Job |
//! |---|---|
//! | [`report`] | The facts, as `--json` writes them. |
//! | [`divergence`], [`pressure`], [`spirv`] | Find those that the back end does not keep. |
//! | [`text`] | The tables and explanations for a terminal. |
//! | [`page`] | The HTML page, and what only it shows. |

mod divergence;
pub(crate) mod page;
mod pressure;
pub(crate) mod report;
mod spirv;
pub(crate) mod text;

use indexmap::IndexMap;

use self::report::{Branch, Explanation, Kernel, Peak, Target};
use crate::amdgpu::object::Program;
use crate::amdgpu::pressure::Pressure;
use crate::api::{self, Error, ErrorKind, FileType, Options, Output, Source};
use crate::llvm::Lines;
use crate::mir::{Context, Function, InstSet, Module};
use crate::pipeline::Stage;

/// How much to find out. Each level includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    Figures,
    Explanations,
    Page,
}

/// What one compilation has shown.
pub(crate) struct Inspection {
    pub(crate) target: Target,
    /// At [`Depth::Page`], one for each kernel of `target`.
    pub(crate) views: Vec<page::View>,
    pub(crate) output: Output,
}

/// Compiles a module, and reports on all its kernels or on the `only` one.
pub(crate) fn inspect(
    source: &Source,
    options: &Options,
    only: Option<&str>,
    depth: Depth,
) -> Result<Inspection, Error> {
    let refuse = |message: String| Err(Error::new(ErrorKind::Usage, message).in_file(source));
    if source.as_mir().is_some() {
        return refuse(
            "MIR text may lack the stages that a report is made from; inspect the LLVM IR".to_owned(),
        );
    }
    let options = &options.clone().file_type(FileType::Object);
    let lines = &api::lines(source, options)?;
    let mut watcher = Watcher { only, depth, lines, findings: IndexMap::new(), finished: None };
    let output = api::compile_watched(source, options, &mut |pass, stage| watcher.see(pass, stage))?;

    let names = || output.kernels().iter().map(|kernel| kernel.name.as_str());
    if let Some(only) = only.filter(|&only| names().all(|name| name != only)) {
        let known = Some(names().collect::<Vec<_>>().join(", ")).filter(|known| !known.is_empty());
        return refuse(format!(
            "there is no kernel `{only}`; the module has {}",
            known.as_deref().unwrap_or("none")
        ));
    }
    let (target, views) = match watcher.finished {
        Some(finished) => finished,
        None if depth > Depth::Figures => {
            return refuse(
                "SPIR-V leaves lanes and registers to the driver; name a chip with -mcpu".to_owned(),
            );
        }
        None => {
            let module = spirv::describe(output.bytes(), only);
            (Target::Spirv(module.map_err(|error| Error::new(ErrorKind::Internal, error))?), Vec::new())
        }
    };
    Ok(Inspection { target, views, output })
}

struct Watcher<'a> {
    only: Option<&'a str>,
    depth: Depth,
    lines: &'a Lines<'a>,
    /// By the kernel's name.
    findings: IndexMap<String, Findings>,
    finished: Option<(Target, Vec<page::View>)>,
}

/// What the stages so far have shown of one kernel.
#[derive(Default)]
struct Findings {
    divergent_branches: Vec<Branch>,
    peaks: [Peak; 2],
    sketch: page::Sketch,
}

impl Watcher<'_> {
    fn see(&mut self, next_pass: &str, stage: Stage) {
        let (lines, draws) = (self.lines, self.depth == Depth::Page);
        match stage {
            Stage::Program(program) => self.finished = Some(self.finish(program)),
            _ if self.depth == Depth::Figures => {}
            Stage::Generic(module) => self.each_kernel(module, |cx, f, found| {
                let uniformity = (next_pass == "select").then(|| divergence::analyse(cx, f)).flatten();
                if let Some(uniformity) = &uniformity {
                    found.divergent_branches = divergence::explain(f, uniformity, lines);
                }
                if draws {
                    found.sketch.add_generic(cx, f, next_pass, uniformity.as_ref());
                }
            }),
            Stage::Machine(module) => self.each_kernel(module, |cx, f, found| {
                let pressure = (next_pass == "regalloc").then(|| Pressure::of(f));
                if let Some(pressure) = &pressure {
                    found.peaks = pressure::peaks(f, pressure, lines);
                }
                if draws {
                    found.sketch.add_machine(cx, f, next_pass, pressure.as_ref());
                }
            }),
        }
    }

    fn wants(&self, name: &str) -> bool {
        self.only.is_none_or(|only| only == name)
    }

    fn each_kernel<I: InstSet>(
        &mut self,
        Module { context, functions }: &Module<I>,
        look: impl Fn(&Context, &Function<I>, &mut Findings),
    ) {
        for f in functions {
            let name = &context.symbols[f.symbol].name;
            if context.is_kernel(f.symbol) && self.wants(name) {
                look(context, f, self.findings.entry(name.clone()).or_default());
            }
        }
    }

    fn finish(&mut self, program: &Program) -> (Target, Vec<page::View>) {
        let (mut kernels, mut views) = (Vec::new(), Vec::new());
        for (index, kernel) in program.kernels.iter().enumerate() {
            let Some(summary) = program.summary(kernel).filter(|_| self.wants(&kernel.name)) else {
                continue;
            };
            let mut kernel = Kernel::new(&kernel.name, &summary);
            if let Some(Findings { divergent_branches, peaks, sketch }) =
                self.findings.swap_remove(&kernel.name)
            {
                let [scalar_peak, vector_peak] = peaks;
                kernel.explanation = Some(Explanation { divergent_branches, vector_peak, scalar_peak });
                views.extend(
                    (self.depth == Depth::Page)
                        .then(|| sketch.finish(&program.statements(index), self.lines)),
                );
            }
            kernels.push(kernel);
        }
        let (cpu, wave_size) = (program.subtarget.target_id().to_string(), program.subtarget.wave.lanes());
        (Target::Amdgpu(report::Chip { cpu, wave_size, kernels }), views)
    }
}
