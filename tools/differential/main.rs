//! Runs every kernel in a folder of IR as two compilers compile it, and compares. See `docs/differential-testing.md`.

#[path = "../common/command.rs"]
mod command;
mod costs;
mod inputs;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use costs::{Cost, Costs};
use inputs::Recipes;
use lanec::run::{Addressing, Argument, Device, Launch, ParameterKind, Program, Sampler, Signature};

/// Values for a kernel's integer parameters, tried in turn until the reference's code changes a buffer.
const SIZES: [u32; 4] = [16, 3, 1, 0];
/// How far floats may differ, relative to their size or to one. Relaxed operations may round either way.
const TOLERANCE: f32 = 1e-5;
/// How often a kernel runs on a device that is timed.
const TIMINGS: usize = 15;

/// Compiles modules with two compilers, runs each kernel with generated inputs, and compares the buffers
/// and the costs. AMDGPU code runs on the emulator, and SPIR-V on an OpenCL driver.
#[derive(Parser)]
struct Options {
    /// A folder of .ll files
    folder: PathBuf,
    /// A chip, or spirv64. Nothing stops a stray access on a driver, so there only kernels with a recipe run
    #[arg(long, default_value = "gfx1100")]
    target: String,
    /// A command that takes llc's flags
    #[arg(long, value_name = "COMMAND", default_value = "target/quick/lanec")]
    compiler: String,
    /// The command that is trusted
    #[arg(long, value_name = "COMMAND", default_value = "llc-22 -O2")]
    reference: String,
    /// Inputs for kernels that generated ones do not suit
    #[arg(long, value_name = "FILE")]
    recipes: Option<PathBuf>,
    /// Take only the files whose names match
    #[arg(long, value_name = "GLOB", default_value = "*")]
    only: glob::Pattern,
    /// Print every kernel's verdict, and the first words that it changes
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Identical,
    WithinTolerance,
    /// No input was found on which the reference's code runs and changes a buffer.
    NotCounted,
    Different,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let recipes = options.recipes.as_ref().map(fs::read_to_string).transpose()?;
    let recipes = Recipes::parse(&recipes.unwrap_or_default())?;
    let mut files: Vec<PathBuf> =
        fs::read_dir(&options.folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    files.sort();

    let (mut tally, mut costs) = (BTreeMap::new(), Costs::default());
    for file in files {
        let module = file.file_stem().unwrap_or_default().to_string_lossy();
        let is_wanted = |kernel: &str| options.target != "spirv64" || recipes.get(kernel, "grid").is_some();
        if !options.only.matches(&module) || !fs::read_to_string(&file)?.split(['@', '(']).any(is_wanted) {
            continue;
        }
        let mut reference = load(&options.reference, &options.target, &file)?;
        let mut ours = load(&options.compiler, &options.target, &file);
        for kernel in reference.kernels().to_vec().into_iter().filter(|it| is_wanted(it.name())) {
            let (verdict, detail) = match &mut ours {
                Ok(ours) => judge(&mut reference, ours, &kernel, &recipes, &mut costs),
                Err(error) => (Verdict::Different, format!("{error:#}")),
            };
            *tally.entry(verdict).or_insert(0) += 1;
            if options.verbose || verdict >= Verdict::NotCounted {
                println!(
                    "{module} {}: {verdict:?}: {}",
                    kernel.name(),
                    detail.lines().next().unwrap_or_default()
                );
            }
        }
    }
    tally.iter().for_each(|(verdict, count)| println!("{count:>5} {verdict:?}"));
    costs.print();
    Ok(ExitCode::from(u8::from(tally.is_empty() || tally.contains_key(&Verdict::Different))))
}

fn load(compiler: &str, target: &str, file: &Path) -> Result<Program> {
    let (device, flags) = match target {
        "spirv64" => (Device::OpenCl, "-mtriple=spirv64".to_owned()),
        chip => (Device::Emulator, format!("-mtriple=amdgcn-amd-amdhsa -mcpu={chip}")),
    };
    let object = command::pipe(&format!("{compiler} {flags} -filetype=obj -o -"), &[file.as_os_str()], b"")?;
    Program::load(device, &object).with_context(|| file.display().to_string())
}

fn judge(
    reference: &mut Program,
    ours: &mut Program,
    kernel: &Signature,
    recipes: &Recipes,
    costs: &mut Costs,
) -> (Verdict, String) {
    let grid = recipes.get(kernel.name(), "grid").unwrap_or(&[16, 8]);
    let mut reason = String::new();
    for size in SIZES {
        let inputs: Vec<_> =
            (0..kernel.parameters().len()).map(|at| inputs::contents(kernel, at, size, recipes)).collect();
        match run(reference, kernel, grid, &inputs) {
            Err(error) => reason = format!("the reference's code fails: {error}"),
            Ok((expected, _)) if expected == inputs => reason = "no buffer changes".to_owned(),
            Ok((expected, reference_cost)) => {
                return match run(ours, kernel, grid, &inputs) {
                    Ok((outputs, cost)) => {
                        costs.record(kernel.name(), &cost, &reference_cost);
                        compare(kernel, recipes, &inputs, &outputs, &expected)
                    }
                    Err(error) => (Verdict::Different, error.to_string()),
                };
            }
        }
    }
    (Verdict::NotCounted, reason)
}

/// The arguments after the run, and what it took: by the emulator's counts, or else by the clock.
fn run(
    program: &mut Program,
    kernel: &Signature,
    grid: &[u32],
    inputs: &[Vec<u8>],
) -> Result<(Vec<Vec<u8>>, Cost)> {
    let (mut contents, mut shortest) = (Vec::new(), f64::INFINITY);
    for _ in 0..TIMINGS {
        contents = inputs.to_vec();
        let (launch, start) =
            (Launch::new(kernel.name(), grid).step_limit(50_000_000).timed(true), Instant::now());
        if let Some(counts) = program.run(launch, &mut arguments(kernel, &mut contents))? {
            let (executed, stalled) = (counts.instructions as f64, counts.stall_cycles as f64);
            let cycles = counts.speed.map_or(0, |speed| speed.cycles) as f64;
            return Ok((
                contents,
                vec![
                    ("instructions executed", executed),
                    ("cycles stalled on memory", stalled),
                    ("cycles on a full SIMD", cycles),
                ],
            ));
        }
        shortest = shortest.min(start.elapsed().as_micros() as f64);
    }
    Ok((contents, vec![("run time", shortest)]))
}

fn arguments<'a>(kernel: &Signature, contents: &'a mut [Vec<u8>]) -> Vec<Argument<'a>> {
    (kernel.parameters().iter().zip(contents))
        .map(|(parameter, bytes)| match parameter.kind() {
            ParameterKind::Value(_) => Argument::Value(bytes),
            ParameterKind::Buffer => Argument::Buffer(bytes),
            ParameterKind::Local => Argument::Local(8 << 10),
            ParameterKind::Image => Argument::Image(bytes, inputs::image_layout()),
            ParameterKind::Sampler => Argument::Sampler(Sampler::new(Addressing::Edge)),
            _ => Argument::Null,
        })
        .collect()
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}

fn compare(
    kernel: &Signature,
    recipes: &Recipes,
    inputs: &[Vec<u8>],
    outputs: &[Vec<u8>],
    expected: &[Vec<u8>],
) -> (Verdict, String) {
    let (mut verdict, mut changes) = (Verdict::Identical, String::new());
    for at in 0..kernel.parameters().len() {
        let pairs = words(&outputs[at]).zip(words(&expected[at])).enumerate();
        for (word, (got, wanted)) in pairs.filter(|(_, (got, wanted))| got != wanted) {
            let [x, y] = [got, wanted].map(f32::from_bits);
            let is_close =
                (x - y).abs() <= TOLERANCE * y.abs().max(1.0) && y.is_finite() || x.is_nan() && y.is_nan();
            if !(recipes.holds_floats(kernel, at) && is_close) {
                return (
                    Verdict::Different,
                    format!("word {word} of argument {at} is {got:#x} ({x}), not {wanted:#x} ({y})"),
                );
            }
            verdict = Verdict::WithinTolerance;
        }
        if let Some(first) = words(&inputs[at]).zip(words(&expected[at])).position(|(old, new)| old != new) {
            let shown: Vec<String> =
                words(&expected[at]).skip(first).take(4).map(|word| format!("{word:#x}")).collect();
            changes += &format!("{at}[{first}]={} ", shown.join(","));
        }
    }
    (verdict, changes)
}
