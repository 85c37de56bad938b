//! The flags that describe one launch of a kernel, which `lanec run` and `lanec inspect` share.

use std::path::PathBuf;

use clap::Args;

use super::EMULATOR;
use super::given::{Given, names_file};
use crate::run::{Error, Launch, Program, Signature, Step, Summary};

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
    dynamic_lds: u32,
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
        (1..).zip(self.arguments.iter().zip(signature.parameters())).map(parse).collect()
    }

    /// Without a grid, there is one work-group.
    pub(super) fn launch_of<'a>(&'a self, kernel: &'a Signature) -> Launch<'a> {
        let one_group = self.group.as_deref().or(kernel.required_group.as_ref().map(|size| &size[..]));
        let grid = if self.is_given() { &self.grid } else { one_group.unwrap_or(&[64]) };
        let launch = Launch::new(kernel.name(), grid)
            .step_limit(self.step_limit)
            .dynamic_local_bytes(self.dynamic_lds);
        match &self.group {
            Some(group) => launch.group(group),
            None => launch,
        }
    }

    pub(in crate::cli) fn run(
        &self,
        program: &mut Program,
        signature: &Signature,
        given: &mut [Given],
        observer: Option<&mut dyn FnMut(&Step<'_>)>,
        is_timed: bool,
    ) -> Result<Option<Summary>, Error> {
        let mut launch = self.launch_of(signature).timed(is_timed);
        if let Some(observer) = observer {
            launch = launch.trace(observer);
        }
        let mut arguments: Vec<_> = given.iter_mut().map(Given::argument).collect();
        signature.check(&arguments)?;
        program.run(launch, &mut arguments)
    }
}
