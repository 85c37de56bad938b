//! Tests the compiler on generated programs, against their twins on the host.
//! See `docs/differential-testing.md`.

mod campaign;
#[path = "../common/command.rs"]
mod command;
mod generate;
mod host;
mod program;
#[path = "../common/radv.rs"]
mod radv;
mod reduce;
mod render;
mod translated;
mod twins;
mod types;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use campaign::{Campaign, Failure, Trial};
use clap::Parser;

/// Compiles generated kernels, runs them, and compares their output with that of their host twins under lli.
#[derive(Parser)]
struct Options {
    /// `spirv64`, `vulkan`, `vulkan1.1`, `radv`, or a processor such as `gfx1100`
    #[arg(long, required_unless_present = "passes")]
    target: Option<String>,
    /// The compiler's flags for one trial of each kernel; may be repeated
    #[arg(long, allow_hyphen_values = true, default_values = ["-O0", "-O2"])]
    flags: Vec<String>,
    /// Test `lanec opt -passes=LIST` on the twins; may be repeated
    #[arg(long, value_name = "LIST")]
    passes: Vec<String>,
    /// A command that takes llc's flags
    #[arg(long, value_name = "COMMAND", default_value = "target/quick/lanec")]
    compiler: String,
    /// The first seed
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first: u64,
    /// How many seeds to try
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// Run SPIR-V on an OpenCL driver, and not through llvm-spirv and lli; leaves out kernels with barriers
    #[arg(long)]
    opencl: bool,
    /// Shrink each failing program before saving it
    #[arg(long)]
    reduce: bool,
    /// Only keep the outputs of the twins that these trials need, for a later run
    #[arg(long)]
    only_twins: bool,
    /// Where failing programs and the twins' outputs go
    #[arg(long, value_name = "FOLDER", default_value = "target/fuzz")]
    out: PathBuf,
}

fn main() -> Result<ExitCode> {
    let Options { target, flags, passes, compiler, first, count, opencl, reduce, only_twins, out } =
        Options::parse();
    let compile = |target| {
        flags.iter().map(move |flags| Trial::Compile { target: String::clone(target), flags: flags.clone() })
    };
    let optimise = passes.into_iter().map(|passes| Trial::Optimise { passes });
    let trials = target.iter().flat_map(compile).chain(optimise).collect();
    let campaign = Campaign {
        compiler,
        trials,
        uses_driver: opencl,
        runs_only_twins: only_twins,
        cache: out.join("twins"),
    };

    let save = |failure: &Failure| -> Result<PathBuf> {
        let path = out.join(format!("k{}.ll", failure.program.seed));
        let programs = std::slice::from_ref(&failure.program);
        fs::write(&path, if reduce { campaign.reduce(failure)? } else { failure.trial.input(programs)? })?;
        Ok(path)
    };
    let failures = AtomicUsize::new(0);
    let tally = campaign.run(first..first.saturating_add(count), |failure| {
        failures.fetch_add(1, Ordering::Relaxed);
        let saved = save(&failure)
            .map_or_else(|error| format!("not saved ({error})"), |path| path.display().to_string());
        let summary: Vec<&str> = failure.message.lines().take(2).collect();
        println!("{saved}: {}: {}", failure.trial, summary.join(": "));
    })?;
    for (name, count) in tally {
        println!("{count:>7} {name}");
    }
    let failures = failures.into_inner();
    println!("{failures:>7} failures");
    Ok(ExitCode::from(u8::from(failures > 0)))
}
