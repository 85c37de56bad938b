//! Checks a range of seeds: each program's output after the compiler must be its host twin's.

use std::collections::BTreeMap;

use std::fmt::{self, Display, Formatter};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lanec::run::{self, Argument, Device, Launch};

use crate::command::pipe;
use crate::program::{LANES, OUTPUT_BYTES, Program, Room, SCALARS, Statement};
use crate::render::{self, Machine};
use crate::{generate, host, reduce, translated};

/// Programs in one module, to spread the cost of starting processes.
const BATCH: usize = 25;

/// What is done to the programs.
#[derive(Clone, Debug)]
pub(crate) enum Trial {
    /// Compiled for `spirv64` or a processor such as `gfx1100`, with these flags.
    Compile { target: String, flags: String },
    /// The twins pass through `opt -passes=`.
    Optimise { passes: String },
}

pub(crate) struct Campaign {
    /// A command that takes llc's flags.
    pub(crate) compiler: String,
    pub(crate) trials: Vec<Trial>,
    /// Whether SPIR-V runs on an OpenCL driver. Programs with barriers are then left out.
    pub(crate) uses_driver: bool,
    /// Where the twins' outputs are kept between runs.
    pub(crate) cache: PathBuf,
}

pub(crate) struct Failure<'a> {
    pub(crate) program: Program,
    pub(crate) trial: &'a Trial,
    pub(crate) message: String,
}

/// How many programs had each trait.
pub(crate) type Tally = BTreeMap<String, usize>;

impl Campaign {
    pub(crate) fn run<'a>(&'a self, seeds: Range<u64>, mut report: impl FnMut(Failure<'a>)) -> Result<Tally> {
        let mut tally = Tally::new();
        for first in seeds.clone().step_by(BATCH) {
            let mut programs: Vec<Program> = (first..seeds.end).take(BATCH).map(generate::program).collect();
            programs.retain_mut(|program| !(self.uses_driver && Traits::of(program).has_barriers));
            let expected = self.expected(&programs).or_else(|error| {
                // LLVM has faults of its own.
                let count = programs.len();
                programs.retain(|program| self.expected(std::slice::from_ref(program)).is_ok());
                *tally.entry("left out, as lli fails on their twins".to_owned()).or_default() +=
                    count - programs.len();
                ensure!(2 * programs.len() > count, error);
                self.expected(&programs)
            })?;
            programs.iter_mut().for_each(|program| Traits::of(program).count(&mut tally));
            for trial in &self.trials {
                let mut verdicts = self.judge(trial, &programs, &expected, &mut tally);
                if verdicts.is_err() {
                    let alone = programs.chunks(1).zip(expected.chunks(OUTPUT_BYTES));
                    verdicts = Ok(alone
                        .map(|(one, expected)| self.judge(trial, one, expected, &mut tally)?.remove(0))
                        .collect());
                }
                for (program, verdict) in programs.iter().zip(verdicts?) {
                    if let Err(error) = verdict {
                        report(Failure { program: program.clone(), trial, message: format!("{error:#}") });
                    }
                }
            }
        }
        Ok(tally)
    }

    /// The input, as small as it gets, on which the trial fails in the same way.
    pub(crate) fn reduce(&self, failure: &Failure) -> Result<String> {
        let gist = |message: &str| {
            message.lines().next().unwrap_or("").replace(|c: char| !c.is_ascii_lowercase(), "")
        };
        let fails = |program: &Program| {
            let programs = std::slice::from_ref(program);
            let Ok(expected) = twins(programs).and_then(|text| host::run(programs, &text)) else {
                return false;
            };
            let verdict = self
                .judge(failure.trial, programs, &expected, &mut Tally::new())
                .and_then(|mut all| all.remove(0));
            verdict.is_err_and(|error| gist(&format!("{error:#}")) == gist(&failure.message))
        };
        let smallest = reduce::reduce(failure.program.clone(), fails);
        Ok(String::from_utf8(failure.trial.input(&[smallest])?)?)
    }

    fn expected(&self, programs: &[Program]) -> Result<Vec<u8>> {
        let (text, mut hasher) = (twins(programs)?, DefaultHasher::new());
        (&text, host::harness(programs)).hash(&mut hasher);
        let path = self.cache.join(format!("{:016x}.bin", hasher.finish()));
        if let Some(outputs) =
            fs::read(&path).ok().filter(|outputs| outputs.len() == programs.len() * OUTPUT_BYTES)
        {
            return Ok(outputs);
        }
        let outputs = host::run(programs, &text)?;
        fs::create_dir_all(&self.cache)?;
        fs::write(path, &outputs)?;
        Ok(outputs)
    }

    /// A verdict on each program, unless the module fails as a whole.
    fn judge(
        &self,
        trial: &Trial,
        programs: &[Program],
        expected: &[u8],
        tally: &mut Tally,
    ) -> Result<Vec<Result<()>>> {
        let input = trial.input(programs)?;
        let outputs = match trial {
            Trial::Compile { target, flags } => {
                self.compile_and_run(target, flags, programs, &input, tally)?
            }
            Trial::Optimise { passes } => self.optimise_and_run(passes, programs, &input, tally)?,
        };
        Ok(outputs
            .into_iter()
            .zip(expected.chunks(OUTPUT_BYTES))
            .map(|(output, expected)| compare(&output?, expected))
            .collect())
    }

    fn compile_and_run(
        &self,
        target: &str,
        flags: &str,
        programs: &[Program],
        input: &[u8],
        tally: &mut Tally,
    ) -> Result<Vec<Result<Vec<u8>>>> {
        let (device, triple) = match machine(target) {
            Machine::Spirv if target == "vulkan" => {
                (Device::Vulkan, "spirv-unknown-vulkan1.3-compute".to_owned())
            }
            Machine::Spirv => (Device::OpenCl, target.to_owned()),
            _ => (Device::Emulator, format!("amdgcn-amd-amdhsa -mcpu={target}")),
        };
        let command =
            format!("{} -mtriple={triple} {flags} -verify-machineinstrs -filetype=obj -o - -", self.compiler);
        let binary = pipe(&command, &[], input)?;
        if device == Device::Vulkan {
            pipe("spirv-val --target-env vulkan1.3 -", &[], &binary)?;
        } else if device == Device::OpenCl {
            pipe("spirv-val -", &[], &binary)?;
            if !self.uses_driver {
                return Ok(each_output(&host::run(programs, &translated::module(&binary)?)?));
            }
        }
        let mut loaded = run::Program::load(device, &binary)?;
        for key in
            [".sgpr_spill_count", ".vgpr_spill_count"].into_iter().filter(|_| device == Device::Emulator)
        {
            // In the metadata a count follows its key, and zero is one byte.
            let spills =
                memchr::memmem::find_iter(&binary, key).filter(|at| binary[at + key.len()] != 0).count();
            *tally.entry(format!("with {} spills at {flags}", &key[1..5])).or_default() += spills;
        }
        let launch = |program: &Program| {
            let (name, lanes) = (format!("k{}", program.seed), [LANES as u32]);
            let (mut output, mut input) = (vec![0; OUTPUT_BYTES], host::input());
            let (a, b) = (SCALARS.0.to_le_bytes(), SCALARS.1.to_le_bytes());
            let arguments = &mut [
                Argument::Buffer(&mut output),
                Argument::Buffer(&mut input),
                Argument::Value(&a),
                Argument::Value(&b),
            ];
            loaded.run(Launch::new(&name, &lanes).group(&lanes).step_limit(20_000_000), arguments)?;
            Ok(output)
        };
        Ok(programs.iter().map(launch).collect())
    }

    fn optimise_and_run(
        &self,
        passes: &str,
        programs: &[Program],
        input: &[u8],
        tally: &mut Tally,
    ) -> Result<Vec<Result<Vec<u8>>>> {
        let host = host::triple();
        // The twins number their address spaces as SPIR-V does, which only that triple reveals.
        let triple = if passes == "infer-address-spaces" { "spirv64" } else { &host };
        let optimise = |passes: &str| -> Result<String> {
            let text =
                pipe(&format!("{} opt -mtriple={triple} {passes} -S -o - -", self.compiler), &[], input)?;
            let text = String::from_utf8(text)?;
            let contents = text.lines().filter(|line| !line.starts_with("target "));
            Ok(host::header()?.lines().chain(contents).collect::<Vec<_>>().join("\n"))
        };
        let (before, after) = (optimise("")?, optimise(&format!("-passes={passes}"))?);
        pipe("opt-22 -passes=verify -disable-output", &[], after.as_bytes())?;
        let outputs = host::run(programs, after.as_bytes())?;
        let changed =
            programs.iter().filter(|program| !bodies(&before, program).eq(bodies(&after, program))).count();
        *tally.entry(format!("changed by {passes}")).or_default() += changed;
        Ok(each_output(&outputs))
    }
}

impl Trial {
    pub(crate) fn input(&self, programs: &[Program]) -> Result<Vec<u8>> {
        match self {
            Self::Compile { target, .. } => Ok(render::module(programs, machine(target)).into()),
            Self::Optimise { .. } => twins(programs),
        }
    }
}

impl Display for Trial {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Compile { target, flags } => write!(out, "{target} {flags}"),
            Self::Optimise { passes } => write!(out, "-passes={passes}"),
        }
    }
}

fn machine(target: &str) -> Machine {
    if target.starts_with("spirv") || target == "vulkan" { Machine::Spirv } else { Machine::Amdgpu }
}

fn twins(programs: &[Program]) -> Result<Vec<u8>> {
    Ok(format!("{}{}", host::header()?, render::module(programs, Machine::Host)).into())
}

/// The bodies of a program's functions in a printed module.
fn bodies<'a>(module: &'a str, program: &Program) -> impl Iterator<Item = &'a str> {
    let names = ["(", "."].map(|end| format!("@k{}{end}", program.seed));
    module.split("\ndefine ").skip(1).filter_map(move |function| {
        let (heading, rest) = function.split_once('\n')?;
        names.iter().any(|name| heading.contains(name)).then(|| rest.split("\n}").next())?
    })
}

fn each_output(outputs: &[u8]) -> Vec<Result<Vec<u8>>> {
    outputs.chunks(OUTPUT_BYTES).map(|output| Ok(output.to_vec())).collect()
}

fn compare(output: &[u8], expected: &[u8]) -> Result<()> {
    let [output, expected] =
        [output, expected].map(|bytes| bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    if let Some((at, (got, wanted))) =
        output.zip(expected).enumerate().find(|(_, (got, wanted))| got != wanted)
    {
        bail!("wrong value\nword {at} is {got:#x}, not {wanted:#x}");
    }
    Ok(())
}

#[derive(Default)]
struct Traits {
    has_barriers: bool,
    is_irreducible: bool,
}

impl Traits {
    fn of(program: &mut Program) -> Self {
        let mut traits = Self::default();
        for statement in &mut program.kernel.body {
            statement.walk(&mut |statement| match statement {
                Statement::Exchange { .. } => traits.has_barriers = true,
                Statement::Maze { rooms, .. } => traits.is_irreducible |= has_round_trip(rooms),
                _ => {}
            });
        }
        traits
    }

    fn count(self, tally: &mut Tally) {
        for (name, holds) in [
            ("programs", true),
            ("with barriers", self.has_barriers),
            ("with irreducible loops", self.is_irreducible),
        ] {
            *tally.entry(name.to_owned()).or_default() += usize::from(holds);
        }
    }
}

/// Whether two rooms lead to each other. Every room is an entrance, so theirs is an irreducible loop.
fn has_round_trip(rooms: &[Room]) -> bool {
    let leads = |from: usize, to: usize| rooms.get(from).is_some_and(|room| room.doors.contains(&to));
    (0..rooms.len()).any(|one| (0..one).any(|other| leads(one, other) && leads(other, one)))
}
