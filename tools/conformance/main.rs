//! Runs piglit's OpenCL program tests through a compiler, and executes the output. See `docs/running.md`.

mod judge;
mod known;
mod piglit;
mod suite;
mod values;
mod worker;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use known::{Known, Rule};
use rayon::prelude::*;
use worker::Worker;

/// Runs piglit's OpenCL program tests: AMDGPU code on the emulator, SPIR-V on an installed driver.
#[derive(Parser)]
struct Options {
    /// `spirv64`, `vulkan`, `vulkan1.1`, or a processor such as `gfx1100`
    #[arg(long)]
    target: String,
    /// Compile for wave64 on a processor that defaults to wave32
    #[arg(long)]
    wave64: bool,
    /// A command that takes llc's flags, such as `llc-22` or `lanec -O0`
    #[arg(long, value_name = "COMMAND", default_value = "target/quick/lanec")]
    compiler: String,
    /// clang's optimisation level
    #[arg(long, value_name = "LEVEL", default_value_t = 2)]
    clang_level: u8,
    /// Take only the files whose names match
    #[arg(long, value_name = "GLOB", default_value = "*")]
    only: glob::Pattern,
    /// Take every Nth file
    #[arg(long, value_name = "N", default_value = "1")]
    stride: NonZero<usize>,
    /// Files to judge at once [default: one for each processor]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// Seconds that one file may take
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
    /// Where piglit, the device libraries and clang's output are kept
    #[arg(long, value_name = "FOLDER", default_value = "target/conformance")]
    cache: PathBuf,
    /// Where the compiler's output goes
    #[arg(long, value_name = "FOLDER", default_value = "target/conformance/out")]
    out: PathBuf,
    /// Keep the output that the compiler left in an earlier run
    #[arg(long)]
    reuse: bool,
    /// Only compile and validate
    #[arg(long)]
    no_run: bool,
    /// The folder of ROCm's ocml.bc [default: fetched from conda-forge]
    #[arg(long, value_name = "FOLDER")]
    device_libs: Option<PathBuf>,
    #[arg(long, hide = true)]
    worker: bool,
}

impl Options {
    fn is_amdgpu(&self) -> bool {
        self.target.starts_with("gfx")
    }

    fn is_vulkan(&self) -> bool {
        self.target.starts_with("vulkan")
    }

    /// As a triple and `spirv-val` name the version.
    fn vulkan_version(&self) -> &str {
        if self.target == "vulkan" { "vulkan1.3" } else { &self.target }
    }

    /// The triple that clang compiles for.
    fn triple(&self) -> &str {
        match self.target.as_str() {
            _ if self.is_amdgpu() => "amdgcn-amd-amdhsa",
            _ if self.is_vulkan() => "spirv64",
            triple => triple,
        }
    }

    /// Names everything that clang's output depends on.
    fn variant(&self) -> String {
        let target = if self.is_vulkan() { self.triple() } else { &self.target };
        format!("{target}{}-O{}", if self.wave64 { "-wave64" } else { "" }, self.clang_level)
    }
}

enum Verdict {
    Pass,
    Skip(String),
    Fail(String),
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let known = Known::for_target(&options.target)?;
    if options.worker {
        return worker::serve(&options, &known).map(|()| ExitCode::SUCCESS);
    }
    suite::fetch(&options)?;
    let files = suite::files(&options)?;
    ensure!(!files.is_empty(), "no test file is selected");
    rayon::ThreadPoolBuilder::new().num_threads(options.jobs.unwrap_or(0)).build_global()?;
    let judge = |worker: &mut Option<Worker>, (index, file): (usize, &PathBuf)| {
        let verdict = Worker::judge(worker, file, Duration::from_secs(options.timeout))?;
        let name = suite::name(file);
        if let (Verdict::Fail(problem), None) = (&verdict, known.cause(Rule::Fails, &name)) {
            println!("FAIL {name}: {problem:.400}");
        }
        Ok((index, verdict))
    };
    let verdicts = files.iter().enumerate().par_bridge().map_init(|| None, judge);
    let verdicts: BTreeMap<usize, Verdict> = verdicts.collect::<Result<_>>()?;
    let new_failures = report(files.iter().map(PathBuf::as_path).zip(verdicts.values()), &known);
    Ok(if new_failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints the causes and the table, and returns the number of new failures.
fn report<'a>(results: impl Iterator<Item = (&'a Path, &'a Verdict)>, known: &Known) -> usize {
    const COLUMNS: [&str; 4] = ["pass", "known failure", "new failure", "skipped"];
    let mut rows: BTreeMap<String, [usize; COLUMNS.len()]> = BTreeMap::new();
    let mut notes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut total = [0; COLUMNS.len()];
    for (file, verdict) in results {
        let name = suite::name(file);
        let (column, note) = match (verdict, known.cause(Rule::Fails, &name)) {
            (Verdict::Pass, cause) => (0, cause.map(|_| "Listed as failing, but passed.".to_owned())),
            (Verdict::Fail(_), Some(cause)) => (1, Some(cause.to_owned())),
            (Verdict::Fail(_), None) => (2, None),
            (Verdict::Skip(reason), _) => (3, Some(format!("Skipped, because {reason}."))),
        };
        rows.entry(suite::name(file.parent().unwrap_or(file))).or_default()[column] += 1;
        total[column] += 1;
        note.into_iter().for_each(|note| notes.entry(note).or_default().push(name.clone()));
    }
    for (note, names) in notes {
        println!("\n{note}\n  {}", names.join(" "));
    }
    let line = |title: &str, cells: [String; COLUMNS.len()]| {
        println!("{title:<12}{}", cells.map(|cell| format!("{cell:>15}")).concat());
    };
    println!();
    line("folder", COLUMNS.map(str::to_owned));
    for (folder, counts) in rows.into_iter().chain([("all".to_owned(), total)]) {
        line(&folder, counts.map(|count| count.to_string()));
    }
    total[2]
}
