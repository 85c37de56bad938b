//! The flags that describe one launch of a kernel, which `lanec run` and `lanec inspect` share.

use std::path::PathBuf;

use clap::Args;

use super::EMULATOR;
use super::given::{Given, names_file};
use crate::run::{Error, Launch, Program, Signature, Summary};

#[derive(Args)]
pub(in crate::cli) struct LaunchArgs {
    /// One for each of the kernel's parameters
    #[arg(value_name = "ARGUMENT", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// The number of work-items
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',', required = true)]
    grid: Vec<u32>,
    /// The work-items in a work-group [default: what the kernel requires, or up to 256]
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',')]
    group: Option<Vec<u32>>,
    /// Fail after this many instructions
    #[arg(long, value_name = "N", default_value_t = Launch::DEFAULT_STEP_LIMIT, help_heading = EMULATOR)]
    step_limit: u64,
    /// LDS for a variable of unknown size
    #[arg(long, value_name = "BYTES", default_value_t = 0, help_heading = EMULATOR)]
    pub(in crate::cli) dynamic_lds: u32,
    /// Go on after a data race between waves
    #[arg(long, help_heading = EMULATOR)]
    allow_races: bool,
}

impl LaunchArgs {
    pub(in crate::cli) fn is_given(&self) -> bool {
        !self.grid.is_empty()
    }

    /// The files that arguments are read from.
    pub(in crate::cli) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.arguments.iter().filter(|text| names_file(text)).map(PathBuf::from)
    }

    pub(in crate::cli) fn parse_arguments(&self, signature: &Signature) -> Result<Vec<Given>, Error> {
        signature.check_count(self.arguments.len())?;
        let parse = |(number, (text, parameter)): (usize, (&String, _))| {
            let refuse = |problem| signature.refuse(format!("argument {number}, `{text}`: {problem}"));
            Given::parse(text, parameter).map_err(refuse)
        };
        let mut given: Vec<Given> = (1..)
            .zip(self.arguments.iter().zip(signature.parameters()))
            .map(parse)
            .collect::<Result<_, _>>()?;
        signature.check(&given.iter_mut().map(Given::argument).collect::<Vec<_>>())?;
        Ok(given)
    }

    /// Without a grid, there is one work-group.
    pub(in crate::cli) fn launch_of<'a>(&'a self, kernel: &'a Signature) -> Launch<'a> {
        let one_group = self.group.as_deref().or(kernel.required_group.as_ref().map(|size| &size[..]));
        let grid = if self.is_given() { &self.grid } else { one_group.unwrap_or(&[64]) };
        let launch = Launch::new(kernel.name(), grid)
            .step_limit(self.step_limit)
            .detect_races(!self.allow_races)
            .dynamic_local_bytes(self.dynamic_lds);
        match &self.group {
            Some(group) => launch.group(group),
            None => launch,
        }
    }
}

pub(in crate::cli) fn run(
    program: &mut Program,
    launch: Launch<'_>,
    given: &mut [Given],
) -> Result<Option<Summary>, Error> {
    program.run(launch, &mut given.iter_mut().map(Given::argument).collect::<Vec<_>>())
}
