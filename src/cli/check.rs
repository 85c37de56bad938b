//! `lanec check`: looks for missing waits and hazards in AMDGPU code objects.

use std::path::PathBuf;

use clap::Args;

use super::files;
use super::report::{self, Failure};
use crate::amdgpu::audit;

#[derive(Args)]
pub(super) struct CheckArgs {
    /// Object files or code objects, from any compiler
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
}

pub(super) fn check(args: &CheckArgs) -> Result<(), Failure> {
    let mut result = Ok(());
    for path in &args.inputs {
        let functions = audit::code_object(files::read(path)?.bytes())
            .map_err(|error| Failure::Message(format!("cannot check {}: {error}", path.display())))?;
        for (function, findings) in functions {
            for finding in findings {
                report::note(format_args!("{}: {function}+{finding}", path.display()));
                result = Err(Failure::Silent);
            }
        }
    }
    result
}
