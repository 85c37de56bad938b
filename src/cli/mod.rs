//! The command line: a thin shell over the library. Not part of the library's interface.

mod args;
mod batch;
mod bundles;
mod check;
mod clang;
mod compile;
mod diff;
mod files;
mod inspect;
mod launcher;
mod llc_flags;
mod manual;
mod outputs;
mod report;
mod run;

#[cfg(test)]
pub(crate) use llc_flags::IGNORED_FLAGS;

use std::ffi::OsString;

use self::args::{Cli, Command};
use self::report::Failure;

/// Runs the command once in a process, and gives its exit status. The first argument is its name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    let cli = match Cli::from_llc_spelling(arguments.clone()) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return error.use_stderr().into();
        }
    };
    let result = match cli.command {
        None => compile::compile(&cli.compile),
        Some(Command::Run(args)) => run::run(&args),
        Some(Command::Wrap(args)) => launcher::wrap(&args),
        Some(Command::Devices) => run::list_devices(),
        Some(Command::Check(args)) => check::check(&args),
        Some(Command::Inspect(args)) => inspect::inspect(&args),
        Some(Command::Diff(args)) => diff::diff(&args, &arguments),
        Some(Command::Completions(args)) => manual::completions(&args),
        Some(Command::Man(args)) => manual::man(&args),
        Some(Command::Opt(args)) => compile::optimise(&args),
    };
    result.map_err(Failure::report).is_err().into()
}
