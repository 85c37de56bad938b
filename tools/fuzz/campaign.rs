//! Checks a range of seeds: each program's output after the compiler must be its host twin's.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::path::PathBuf;
use std::slice;

use anyhow::{Result, bail};
use lanec::run::{self, Argument, Device, Launch};
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::command::pipe;
use crate::program::{INPUT, LANES, OUTPUT_BYTES, Program, Room, SCALARS, Statement, WaveSize};
use crate::render::{self, Machine};
use crate::{generate, host, radv, reduce, translated, twins};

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
    /// Whether to stop when the twins' outputs are in the cache.
    pub(crate) runs_only_twins: bool,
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
    /// Batches run in parallel, and so report their failures in any order.
    pub(crate) fn run<'a>(&'a self, seeds: Range<u64>, report: impl Fn(Failure<'a>) + Sync) -> Result<Tally> {
        let batches = seeds.clone().step_by(BATCH).map(|first| (first..seeds.end).take(BATCH));
        let tallies =
            batches.par_bridge().map(|batch| self.run_batch(batch.map(generate::program).collect(), &report));
        tallies.try_reduce(Tally::new, |mut sum, tally| {
            tally.into_iter().for_each(|(name, count)| *sum.entry(name).or_default() += count);
            Ok(sum)
        })
    }

    fn run_batch<'a>(&'a self, mut programs: Vec<Program>, report: &impl Fn(Failure<'a>)) -> Result<Tally> {
        let mut tally = Tally::new();
        programs.retain_mut(|program| !(self.uses_driver && Traits::of(program).has_barriers));
        programs.iter_mut().for_each(|program| Traits::of(program).count(&mut tally));
        let mut by_wave = BTreeMap::new();
        for trial in &self.trials {
            let (programs, expected) = match by_wave.entry(trial.wave()) {
                Entry::Occupied(known) => &*known.into_mut(),
                Entry::Vacant(place) => {
                    place.insert(self.with_outputs(&programs, trial.wave(), &mut tally)?)
                }
            };
            if self.runs_only_twins {
                continue;
            }
            let verdicts = self.judge(trial, programs, expected, &mut tally).unwrap_or_else(|_| {
                let alone = programs.chunks(1).zip(expected.chunks(1));
                alone.map(|(one, expected)| self.judge(trial, one, expected, &mut tally)?.remove(0)).collect()
            });
            for (program, verdict) in programs.iter().zip(verdicts) {
                if let Err(error) = verdict {
                    report(Failure { program: program.clone(), trial, message: format!("{error:#}") });
                }
            }
        }
        Ok(tally)
    }

    /// The programs whose twins run, and their outputs. LLVM has faults of its own, but not in most twins.
    fn with_outputs(
        &self,
        programs: &[Program],
        wave: Option<WaveSize>,
        tally: &mut Tally,
    ) -> Result<(Vec<Program>, Vec<Vec<u8>>)> {
        let (mut kept, mut outputs, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for (program, output) in programs.iter().zip(twins::outputs(&self.cache, programs, wave)?) {
            match output {
                Ok(output) => {
                    kept.push(program.clone());
                    outputs.push(output);
                }
                Err(error) => {
                    tally.insert(format!("left out, as lli fails on its twin: seed {}", program.seed), 1);
                    errors.push(error);
                }
            }
        }
        if errors.len() > kept.len() { Err(errors.remove(0)) } else { Ok((kept, outputs)) }
    }

    /// The input, as small as it gets, on which the trial fails in the same way.
    pub(crate) fn reduce(&self, failure: &Failure) -> Result<String> {
        let gist = |message: &str| {
            message.lines().next().unwrap_or("").replace(|c: char| !c.is_ascii_lowercase(), "")
        };
        let fails = |program: &Program| {
            let programs = slice::from_ref(program);
            let Ok(expected) = twins::run(programs, failure.trial.wave()) else {
                return false;
            };
            let verdict = self
                .judge(failure.trial, programs, &expected, &mut Tally::new())
                .and_then(|mut all| all.remove(0));
            verdict.is_err_and(|error| gist(&format!("{error:#}")) == gist(&failure.message))
        };
        let smallest = reduce::reduce(failure.program.clone(), fails);
        failure.trial.input(&[smallest])
    }

    /// A verdict on each program, unless the module fails as a whole.
    fn judge(
        &self,
        trial: &Trial,
        programs: &[Program],
        expected: &[Vec<u8>],
        tally: &mut Tally,
    ) -> Result<Vec<Result<()>>> {
        let input = trial.input(programs)?.into_bytes();
        let outputs = match trial {
            Trial::Compile { target, flags } => {
                self.compile_and_run(target, flags, programs, &input, tally)?
            }
            Trial::Optimise { passes } => self.optimise_and_run(passes, programs, &input, tally)?,
        };
        Ok(outputs.into_iter().zip(expected).map(|(output, expected)| compare(&output?, expected)).collect())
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
            Machine::Spirv if target == "radv" => {
                return Ok(launch_each(programs, radv::load(&self.compiler, flags, input)?));
            }
            Machine::Spirv if target.starts_with("vulkan") => {
                (Device::Vulkan, format!("spirv-unknown-{target}-compute"))
            }
            Machine::Spirv => (Device::OpenCl, target.to_owned()),
            _ => (Device::Emulator, format!("amdgcn-amd-amdhsa -mcpu={target}")),
        };
        let command =
            format!("{} -mtriple={triple} {flags} -verify-machineinstrs -filetype=obj -o - -", self.compiler);
        let binary = pipe(&command, &[], input)?;
        if device == Device::Vulkan {
            let version = if target == "vulkan" { "vulkan1.3" } else { target };
            pipe(&format!("spirv-val --target-env {version} -"), &[], &binary)?;
        } else if device == Device::OpenCl {
            pipe("spirv-val -", &[], &binary)?;
            if !self.uses_driver {
                return run_on_host(programs, &translated::module(&binary)?);
            }
        }
        let loaded = run::Program::load(device, &binary)?;
        for key in
            [".sgpr_spill_count", ".vgpr_spill_count"].into_iter().filter(|_| device == Device::Emulator)
        {
            // In the metadata a count follows its key, and zero is one byte.
            let spills =
                memchr::memmem::find_iter(&binary, key).filter(|at| binary[at + key.len()] != 0).count();
            *tally.entry(format!("with {} spills at {flags}", &key[1..5])).or_default() += spills;
        }
        Ok(launch_each(programs, loaded))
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
        let outputs = run_on_host(programs, &after)?;
        let changed =
            programs.iter().filter(|program| !bodies(&before, program).eq(bodies(&after, program))).count();
        *tally.entry(format!("changed by {passes}")).or_default() += changed;
        Ok(outputs)
    }
}

impl Trial {
    pub(crate) fn input(&self, programs: &[Program]) -> Result<String> {
        match self {
            Self::Compile { target, .. } => Ok(render::module(programs, machine(target), self.wave())),
            Self::Optimise { .. } => twins::module(programs, None),
        }
    }

    /// None where there are no lane intrinsics.
    fn wave(&self) -> Option<WaveSize> {
        let Self::Compile { target, flags } = self else { return None };
        let is_wide = target.starts_with("gfx9") || flags.contains("+wavefrontsize64");
        (machine(target) == Machine::Amdgpu).then_some(if is_wide {
            WaveSize::Wave64
        } else {
            WaveSize::Wave32
        })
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
    if target.starts_with("spirv") || ["vulkan", "vulkan1.1", "radv"].contains(&target) {
        Machine::Spirv
    } else {
        Machine::Amdgpu
    }
}

/// The bodies of a program's functions in a printed module.
fn bodies<'a>(module: &'a str, program: &Program) -> impl Iterator<Item = &'a str> {
    let names = ["(", "."].map(|end| format!("@k{}{end}", program.seed));
    module.split("\ndefine ").skip(1).filter_map(move |function| {
        let (heading, rest) = function.split_once('\n')?;
        names.iter().any(|name| heading.contains(name)).then(|| rest.split("\n}").next())?
    })
}

fn launch_each(programs: &[Program], mut loaded: run::Program) -> Vec<Result<Vec<u8>>> {
    let launch = |program: &Program| {
        let (name, lanes) = (format!("k{}", program.seed), [LANES as u32]);
        let (mut output, mut input) = (vec![0; OUTPUT_BYTES], INPUT.clone());
        let (a, b) = (SCALARS.0.to_le_bytes(), SCALARS.1.to_le_bytes());
        let arguments = &mut [
            Argument::Buffer(&mut output),
            Argument::Buffer(&mut input),
            Argument::Value(&a),
            Argument::Value(&b),
        ];
        loaded.run(
            Launch::new(&name, &lanes).group(&lanes).step_limit(20_000_000).detect_races(true),
            arguments,
        )?;
        Ok(output)
    };
    programs.iter().map(launch).collect()
}

fn run_on_host(programs: &[Program], module: &str) -> Result<Vec<Result<Vec<u8>>>> {
    Ok(host::run(programs, module, None)?.into_iter().map(Ok).collect())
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
    has_lane_intrinsics: bool,
}

impl Traits {
    fn of(program: &mut Program) -> Self {
        let mut traits = Self::default();
        for statement in &mut program.kernel.body {
            statement.walk(&mut |statement| match statement {
                Statement::Exchange { .. } => traits.has_barriers = true,
                Statement::Wave { .. } => traits.has_lane_intrinsics = true,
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
            ("with lane intrinsics on AMDGPU", self.has_lane_intrinsics),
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
