//! The flags, in llc's spelling.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

/// A GPU back end: LLVM IR in; SPIR-V, GCN assembly and AMDGPU code objects out.
///
/// As in llc, a long flag takes one dash or two.
#[derive(Parser)]
#[command(name = "lanec", version, args_conflicts_with_subcommands = true, args_override_self = true)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    #[command(flatten)]
    pub(super) compile: CompileArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run optimiser passes and write LLVM IR
    Opt(OptArgs),
    /// Run a kernel on the emulator or on a driver
    Run(super::run::RunArgs),
}

impl Cli {
    pub(super) fn from_llc_spelling(args: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let command = Self::command();
        let flags = command.get_subcommands().chain([&command]).flat_map(clap::Command::get_arguments);
        let names = flags
            .flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()));
        let names: Vec<&str> = names.chain(["help", "version"]).collect();
        let respell =
            |arg: OsString| match arg.to_str().and_then(|arg| arg.strip_prefix('-')?.split('=').next()) {
                Some(name) if names.contains(&name) => ["-".as_ref(), arg.as_os_str()].into_iter().collect(),
                _ => arg,
            };
        let args: Vec<OsString> = args.into_iter().map(respell).collect();
        Self::from_arg_matches(&command.try_get_matches_from(args)?)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Form {
    /// GCN or SPIR-V assembly
    Asm,
    /// A SPIR-V binary, or an AMDGPU object file for a linker
    Obj,
    /// An AMDGPU code object that a runtime loads as it is
    Hsaco,
    /// Compile, but write nothing
    Null,
}

#[derive(Args)]
pub(super) struct CompileArgs {
    /// LLVM IR, or `-` for standard input
    #[arg(default_value = "-", value_name = "INPUT")]
    pub(super) input: PathBuf,
    /// The output file, or `-` for standard output [default: the input with a new extension]
    #[arg(short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// The form of the output [default: by its extension, else asm]
    #[arg(long)]
    pub(super) filetype: Option<Form>,
    /// How much to optimise
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=3))]
    pub(super) level: u8,
    /// Whether GCN assembly has comments
    #[arg(long, value_name = "BOOL", default_value_t = true, default_missing_value = "true")]
    #[arg(num_args = 0..=1, require_equals = true, action = clap::ArgAction::Set)]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub(super) asm_verbose: bool,
    /// Allow (+) or forbid (-) SPIR-V extensions
    #[arg(long, value_name = "+NAME,…", value_delimiter = ',', allow_hyphen_values = true)]
    pub(super) spirv_ext: Vec<String>,
    #[command(flatten)]
    pub(super) common: CommonArgs,
    #[command(flatten)]
    pub(super) partial: PartialArgs,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub(super) struct OptArgs {
    /// LLVM IR, or `-` for standard input
    #[arg(default_value = "-")]
    pub(super) input: PathBuf,
    /// The output file
    #[arg(short, value_name = "FILE", default_value = "-")]
    pub(super) output: PathBuf,
    /// The passes to run, in order
    #[arg(long, value_name = "PASS,…", value_delimiter = ',')]
    pub(super) passes: Vec<String>,
    /// Short for -passes='default<ON>'
    #[arg(short = 'O', value_name = "N", conflicts_with = "passes", value_parser = clap::value_parser!(u8).range(..=3))]
    pub(super) level: Option<u8>,
    /// Write text, which lanec always does
    #[arg(short = 'S')]
    text: bool,
    #[command(flatten)]
    pub(super) common: CommonArgs,
}

#[derive(Args)]
pub(super) struct CommonArgs {
    /// The target: spirv64, spirv32 or amdgcn-amd-amdhsa [default: the module's]
    #[arg(long, value_name = "TRIPLE")]
    pub(super) mtriple: Option<String>,
    /// The chip, such as gfx1100 [default: the module's]
    #[arg(long, value_name = "CHIP")]
    pub(super) mcpu: Option<String>,
    /// The target's features, such as +wavefrontsize64
    #[arg(long, value_name = "+NAME,…", allow_hyphen_values = true)]
    pub(super) mattr: Vec<String>,
    /// Take the definitions that the input needs from this file
    #[arg(long, value_name = "FILE")]
    pub(super) link: Vec<PathBuf>,
    /// Check the code after each pass
    #[arg(long, alias = "verify-each", help_heading = DEBUGGING)]
    pub(super) verify_machineinstrs: bool,
    /// Report how long each pass takes
    #[arg(long, help_heading = DEBUGGING)]
    pub(super) time_passes: bool,
    /// Print MIR after each pass
    #[arg(long, help_heading = DEBUGGING)]
    pub(super) print_after_all: bool,
    /// Print MIR after these passes
    #[arg(long, value_name = "PASS,…", value_delimiter = ',', help_heading = DEBUGGING)]
    pub(super) print_after: Vec<String>,
}

const DEBUGGING: &str = "Looking inside";

/// The flags that run a part of the pipeline.
#[derive(Args)]
#[command(next_help_heading = DEBUGGING)]
pub(super) struct PartialArgs {
    /// Write MIR as it is before this pass
    #[arg(long, value_name = "PASS", conflicts_with = "stop_after")]
    pub(super) stop_before: Option<String>,
    /// Write MIR as it is after this pass
    #[arg(long, value_name = "PASS")]
    pub(super) stop_after: Option<String>,
    /// Skip the passes before this one
    #[arg(long, value_name = "PASS", conflicts_with = "start_after")]
    pub(super) start_before: Option<String>,
    /// Skip the passes up to this one
    #[arg(long, value_name = "PASS")]
    pub(super) start_after: Option<String>,
    /// Run only these passes, and write MIR
    #[arg(long, value_name = "PASS,…", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["stop_before", "stop_after", "start_before", "start_after"])]
    pub(super) run_pass: Vec<String>,
}
