//! `lanec completions` and `lanec man`: the flags, for shells and for `man`.

use std::path::PathBuf;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::args::Cli;
use super::outputs;
use super::report::Failure;

#[derive(Args)]
pub(super) struct CompletionsArgs {
    /// The shell to write them for
    shell: Shell,
}

#[derive(Args)]
pub(super) struct ManArgs {
    /// Where to write lanec.1 and a page for each subcommand
    folder: PathBuf,
}

pub(super) fn completions(args: &CompletionsArgs) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "lanec", &mut script);
    outputs::print(&script)
}

pub(super) fn man(ManArgs { folder }: &ManArgs) -> Result<(), Failure> {
    let written =
        std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
    written.map_err(|error| Failure::Message(format!("cannot write to {}: {error}", folder.display())))
}
