//! The flags, in llc's spelling.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use super::clang::ClangArgs;
use super::inspect::adapt_flag;
use super::llc_flags::{self, FloatArgs};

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
    /// Find missing waits and hazards in AMDGPU code objects
    Check(super::check::CheckArgs),
    /// Run a kernel on the emulator or on a driver
    Run(super::run::RunArgs),
    /// Run a clang command for HIP, with lanec as its device back end and linker
    Wrap(super::launcher::WrapArgs),
    /// List the devices that `run` can use
    Devices,
    /// Show what each kernel takes of a chip, and why
    #[command(mut_args = adapt_flag)]
    Inspect(super::inspect::InspectArgs),
    /// Set two code objects, chips or sets of flags side by side
    #[command(mut_args = adapt_flag)]
    Diff(super::diff::DiffArgs),
    /// Print a script that completes lanec's flags in a shell
    Completions(super::manual::CompletionsArgs),
    /// Write the man pages
    Man(super::manual::ManArgs),
}

impl Cli {
    pub(super) fn from_llc_spelling(args: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let command = llc_flags::with_switches(llc_flags::with_ignored(Self::command()));
        let args = llc_flags::respell(&command, args);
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
    /// An offload bundle for HIP, with a code object for each chip of -mcpu
    Hipfb,
    /// Compile, but write nothing
    Null,
}

#[derive(Args)]
pub(super) struct CompileArgs {
    /// LLVM IR as text or bitcode, OpenCL C (.cl), HIP (.hip), or `-` for standard input
    #[arg(default_value = "-", value_name = "INPUT")]
    pub(super) inputs: Vec<PathBuf>,
    /// The output file or folder, or `-` for standard output [default: the input with a new extension]
    #[arg(short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// The form of the output [default: by its extension, else asm]
    #[arg(long)]
    pub(super) filetype: Option<Form>,
    /// How much to optimise
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=3))]
    pub(super) level: u8,
    /// Whether GCN assembly has comments
    #[arg(long)]
    pub(super) asm_verbose: Option<bool>,
    /// Say which line each instruction comes from: OpLine in SPIR-V, and a line table for AMDGPU
    #[arg(short = 'g')]
    pub(super) line_info: bool,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub(super) jobs: Option<NonZeroUsize>,
    /// The version of the code object, unless the module names one [default: 6]
    #[arg(long, value_name = "N", alias = "mcode-object-version")]
    pub(super) amdhsa_code_object_version: Option<u32>,
    /// Allow (+) or forbid (-) SPIR-V extensions
    #[arg(long, value_name = "+NAME,…", value_delimiter = ',', allow_hyphen_values = true)]
    pub(super) spirv_ext: Vec<String>,
    /// For Vulkan, write JSON that tells a host how to launch the kernels
    #[arg(long, value_name = "FILE")]
    pub(super) reflect: Option<PathBuf>,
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
    /// Short for `-passes='default<ON>'`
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
    /// The target: spirv64, spirv32, spirv-unknown-vulkan1.3-compute (or 1.1) or amdgcn-amd-amdhsa [default: the module's]
    #[arg(long, value_name = "TRIPLE")]
    pub(super) mtriple: Option<String>,
    /// The target, by its architecture alone
    #[arg(long, hide = true, value_parser = ["amdgcn", "spirv32", "spirv64"])]
    pub(super) march: Option<String>,
    /// The chip, such as gfx1100; for a bundle, several with commas between [default: the module's]
    #[arg(long, value_name = "CHIP")]
    pub(super) mcpu: Vec<String>,
    /// The target's features, such as +wavefrontsize64
    #[arg(long, value_name = "+NAME,…", allow_hyphen_values = true)]
    pub(super) mattr: Vec<String>,
    /// Take the definitions that the input needs from this file
    #[arg(long, value_name = "FILE")]
    pub(super) link: Vec<PathBuf>,
    /// Link ROCm's device libraries from the folder that holds ocml.bc
    #[arg(long, value_name = "FOLDER", alias = "hip-device-lib-path", env = "HIP_DEVICE_LIB_PATH")]
    pub(super) rocm_device_lib_path: Option<PathBuf>,
    /// Use what this Vulkan profile says that the device has
    #[arg(long, value_name = "FILE.json")]
    pub(super) vulkan_profile: Option<PathBuf>,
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
    #[command(flatten)]
    pub(super) float: FloatArgs,
    #[command(flatten)]
    pub(super) clang: ClangArgs,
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
