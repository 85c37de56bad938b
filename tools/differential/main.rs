//! Runs every kernel in a folder of IR as two compilers compile it, and compares. See `docs/running.md`.

#[path = "../common/command.rs"]
mod command;
mod costs;
mod inputs;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use costs::Costs;
use inputs::Recipes;
use lanec::run::{Addressing, Argument, Device, Launch, ParameterKind, Program, Sampler, Signature, Summary};

/// Values for a kernel's integer parameters, tried in turn until the reference's code changes a buffer.
const SIZES: [u32; 4] = [16, 3, 1, 0];
/// How far floats may differ, relative to their size or to one. Relaxed operations may round either way.
const TOLERANCE: f32 = 1e-5;

/// Compiles AMDGPU modules with two compilers, runs each kernel on the emulator with generated
/// inputs, and compares the buffers.
#[derive(Parser)]
struct Options {
    /// A folder of .ll files
    folder: PathBuf,
    /// A processor
    #[arg(long, default_value = "gfx1100")]
    target: String,
    /// A command that takes llc's flags
    #[arg(long, value_name = "COMMAND", default_value = "target/release/lanec")]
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
        if !options.only.matches(&module) {
            continue;
        }
        let mut reference = load(&options.reference, &options.target, &file)?;
        let mut ours = load(&options.compiler, &options.target, &file);
        for kernel in reference.kernels().to_vec() {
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
    let command = format!("{compiler} -mtriple=amdgcn-amd-amdhsa -mcpu={target} -filetype=obj -o -");
    let object = command::pipe(&command, &[file.as_os_str()], b"")?;
    Program::load(Device::Emulator, &object).with_context(|| file.display().to_string())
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
        let input = |(at, parameter)| {
            inputs::contents(parameter, at, size, recipes.get(kernel.name(), &at.to_string()))
        };
        let inputs: Vec<Vec<u8>> = kernel.parameters().iter().enumerate().map(input).collect();
        match run(reference, kernel, grid, &inputs) {
            Err(error) => reason = format!("the reference's code fails: {error}"),
            Ok((expected, _)) if expected == inputs => reason = "no buffer changes".to_owned(),
            Ok((expected, reference_cost)) => {
                return match run(ours, kernel, grid, &inputs) {
                    Ok((outputs, cost)) => {
                        costs.record(kernel.name(), cost, reference_cost);
                        compare(kernel, &inputs, &outputs, &expected)
                    }
                    Err(error) => (Verdict::Different, error.to_string()),
                };
            }
        }
    }
    (Verdict::NotCounted, reason)
}

/// The arguments after the run, and what it took.
fn run(
    program: &mut Program,
    kernel: &Signature,
    grid: &[u32],
    inputs: &[Vec<u8>],
) -> Result<(Vec<Vec<u8>>, Summary)> {
    let mut contents = inputs.to_vec();
    let mut arguments: Vec<Argument> = (kernel.parameters().iter().zip(&mut contents))
        .map(|(parameter, bytes)| match parameter.kind() {
            ParameterKind::Value(_) => Argument::Value(bytes),
            ParameterKind::Buffer => Argument::Buffer(bytes),
            ParameterKind::Local => Argument::Local(8 << 10),
            ParameterKind::Image => Argument::Image(bytes, inputs::image_layout()),
            ParameterKind::Sampler => Argument::Sampler(Sampler::new(Addressing::Edge)),
            _ => Argument::Null,
        })
        .collect();
    let summary = program.run(Launch::new(kernel.name(), grid).step_limit(50_000_000), &mut arguments)?;
    Ok((contents, summary.context("the emulator counts")?))
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}

fn compare(
    kernel: &Signature,
    inputs: &[Vec<u8>],
    outputs: &[Vec<u8>],
    expected: &[Vec<u8>],
) -> (Verdict, String) {
    let (mut verdict, mut changes) = (Verdict::Identical, String::new());
    for (at, parameter) in kernel.parameters().iter().enumerate() {
        let pairs = words(&outputs[at]).zip(words(&expected[at])).enumerate();
        for (word, (got, wanted)) in pairs.filter(|(_, (got, wanted))| got != wanted) {
            let [x, y] = [got, wanted].map(f32::from_bits);
            let is_close =
                (x - y).abs() <= TOLERANCE * y.abs().max(1.0) && y.is_finite() || x.is_nan() && y.is_nan();
            if !(inputs::holds_floats(parameter) && is_close) {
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
