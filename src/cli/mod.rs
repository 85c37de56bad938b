//! The command line: a thin shell over the library. Not part of the library's interface.

mod args;
mod batch;
mod check;
mod clang;
mod compile;
mod files;
mod inspect;
mod llc_flags;
mod manual;
mod outputs;
mod report;
mod run;

#[cfg(test)]
pub(crate) use llc_flags::IGNORED_FLAGS;

use std::process::ExitCode;

use self::args::{Cli, Command};
use self::report::Failure;

/// Runs the command with the arguments of this process.
pub fn main() -> ExitCode {
    let cli = match Cli::from_llc_spelling(std::env::args_os()) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    let result = match cli.command {
        None => compile::compile(&cli.compile),
        Some(Command::Run(args)) => run::run(&args),
        Some(Command::Devices) => run::list_devices(),
        Some(Command::Check(args)) => check::check(&args),
        Some(Command::Inspect(args)) => inspect::inspect(&args),
        Some(Command::Completions(args)) => manual::completions(&args),
        Some(Command::Man(args)) => manual::man(&args),
        Some(Command::Opt(args)) => compile::optimise(&args),
    };
    result.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
