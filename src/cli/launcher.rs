//! `lanec wrap`: runs a clang command for HIP, with lanec as the back end and linker of its device code.
//!
//! `clang -###` lists the jobs of a command. They run as they are, but for two on each chip:
//!
//! ```text
//! clang -cc1 -fcuda-is-device -emit-obj -o k.o     →    clang -cc1 -fcuda-is-device -emit-llvm-bc | lanec -o k.o
//! lld -m elf64_amdgpu k.o -o k.out                 →    a copy, since lanec's k.o is loadable
//! ```

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use clap::Args;

use super::outputs::{self, Outputs};
use super::report::{self, Failure};
use crate::api::{self, Contraction, FileType, OptLevel, Options, Source};

#[derive(Args)]
pub(super) struct WrapArgs {
    /// clang or hipcc, and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// A program and its arguments.
struct Job(Vec<String>);

pub(super) fn wrap(args: &WrapArgs) -> Result<(), Failure> {
    let (compiler, arguments) = args.command.split_first().expect("clap requires a command");
    let scratch = tempfile::tempdir().map_err(|error| cannot("make a temporary folder", error))?;
    // The newer driver leaves the back end to a linker that starts its own jobs.
    let mut listing = Command::new(compiler);
    listing.args(["-###", "--no-offload-new-driver"]).args(arguments).env("TMPDIR", scratch.path());
    let listing = listing.output().map_err(|error| cannot(&format!("run {}", compiler.display()), error))?;
    let text = String::from_utf8(listing.stderr).map_err(|error| cannot("read clang's jobs", error))?;
    let jobs: Vec<Job> = text.lines().filter_map(Job::parse).collect();

    for job in jobs.iter().filter(|job| job.is_for_device()) {
        job.refuse_late_back_end()?;
    }
    let is_dry_run = arguments.iter().any(|argument| argument == "-###");
    if is_dry_run || !jobs.iter().any(Job::is_device_back_end) {
        return run(Command::new(compiler).args(arguments));
    }
    text.lines()
        .filter(|line| line.contains(": warning: ") || line.contains(": error: "))
        .for_each(report::note);
    if !listing.status.success() {
        return Err(Failure::Silent);
    }

    let mut code_objects = Vec::new();
    for job in &jobs {
        if job.is_device_back_end() {
            let is_linked = jobs.iter().any(|linker| linker.is_device_linker() && linker.has(job.output()));
            let file_type = match is_linked {
                _ if job.has("-S") => FileType::Assembly,
                true => FileType::Loadable,
                false => FileType::Object,
            };
            job.compile_with_lanec(file_type)?;
            code_objects.extend(is_linked.then(|| job.output()));
        } else if let Some(linked) = code_objects.iter().find(|path| job.is_device_linker() && job.has(path))
        {
            write(job.output(), fs::read(linked).map_err(|error| cannot(&format!("read {linked}"), error))?)?;
        } else {
            run(Command::new(&job.0[0]).args(&job.0[1..]))?;
        }
    }
    Ok(())
}

impl Job {
    /// clang quotes each word for a shell.
    fn parse(line: &str) -> Option<Self> {
        shlex::split(line).filter(|words| line.starts_with(" \"") && !words.is_empty()).map(Self)
    }

    fn has(&self, word: &str) -> bool {
        self.0.iter().any(|it| it == word)
    }

    fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.array_windows().filter(move |[it, _]| it == flag).map(|[_, value]| value.as_str())
    }

    /// What follows `prefix` in the last word that has it.
    fn last(&self, prefix: &str) -> Option<&str> {
        self.0.iter().rev().find_map(|word| word.strip_prefix(prefix))
    }

    fn output(&self) -> &str {
        self.values("-o").last().unwrap_or("-")
    }

    fn is_for_device(&self) -> bool {
        self.has("-cc1") && self.values("-triple").any(|triple| triple.starts_with("amdg"))
    }

    fn is_device_back_end(&self) -> bool {
        self.is_for_device() && (self.has("-emit-obj") || self.has("-S"))
    }

    fn is_device_linker(&self) -> bool {
        self.values("-m").any(|emulation| emulation == "elf64_amdgpu")
    }

    /// With these, clang writes bitcode, and LLVM would make the machine code after all.
    fn refuse_late_back_end(&self) -> Result<(), Failure> {
        let is_late = |word: &&String| {
            ["-fgpu-rdc", "--offload-new-driver"].contains(&word.as_str()) || word.starts_with("-flto=")
        };
        match self.0.iter().find(is_late) {
            Some(flag) => Err(Failure::Message(format!("lanec cannot stand in for LLVM under {flag}"))),
            None => Ok(()),
        }
    }

    fn compile_with_lanec(&self, file_type: FileType) -> Result<(), Failure> {
        let mut words = self.0.clone();
        for index in 1..words.len() {
            if words[index - 1] == "-o" {
                words[index] = "-".to_owned();
            } else if ["-emit-obj", "-S"].contains(&words[index].as_str()) {
                words[index] = "-emit-llvm-bc".to_owned();
            }
        }
        let front_end = Command::new(&words[0])
            .args(&words[1..])
            .stdin(Stdio::inherit())
            .stderr(Stdio::inherit())
            .output();
        let front_end = front_end.map_err(|error| cannot(&format!("run {}", words[0]), error))?;
        if !front_end.status.success() {
            return Err(Failure::Silent);
        }
        // Every other setting is among the functions' attributes.
        let options = Options {
            cpu: self.values("-target-cpu").last().map(str::to_owned),
            features: self.values("-target-feature").collect::<Vec<_>>().join(","),
            level: if self.last("-O").is_none_or(|level| level == "0") { OptLevel::O0 } else { OptLevel::O2 },
            file_type,
            line_info: self.last("-debug-info-kind=").is_some(),
            ..Options::new()
        };
        let fuses_all = self.last("-ffp-contract=") == Some("fast");
        let options = options.contraction(if fuses_all { Contraction::Fast } else { Contraction::On });
        let name = self.values("-main-file-name").last().unwrap_or("<stdin>");
        write(self.output(), api::compile(&Source::new(name, front_end.stdout), &options)?.into_bytes())
    }
}

/// A program that fails has said why.
fn run(command: &mut Command) -> Result<(), Failure> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Failure::Silent),
        Err(error) => Err(cannot(&format!("run {}", command.get_program().display()), error)),
    }
}

fn write(path: &str, bytes: Vec<u8>) -> Result<(), Failure> {
    outputs::write(&[(Outputs::sparing([]).claim(Path::new(path))?, bytes)])
}

fn cannot(what: &str, error: impl std::fmt::Display) -> Failure {
    Failure::Message(format!("cannot {what}: {error}"))
}
