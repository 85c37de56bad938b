//! `lanec inspect`: compiles a module for each chip that is named, and reports on its kernels.

use std::path::{Path, PathBuf};

use clap::Args;

use super::args::CommonArgs;
use super::report::{self, Failure};
use super::run::{ARGUMENT_FORMS, LaunchArgs};
use super::{compile, files, outputs};
use crate::api::{self, Options, Source};
use crate::inspect::report::Report;
use crate::inspect::{self, Depth, Inspection, page};
use crate::run::{Device, Program, Step};

#[derive(Args)]
#[command(args_override_self = true, after_help = ARGUMENT_FORMS)]
#[command(mut_arg("mcpu", |chips| chips.value_delimiter(',').value_name("CHIP,…").help(CHIPS_HELP)))]
#[command(mut_arg("grid", |grid| grid.required(false).requires("html")))]
#[command(mut_args(|arg| if LAUNCH_ONLY.contains(&arg.get_id().as_str()) { arg.requires("grid") } else { arg }))]
pub(super) struct InspectArgs {
    /// LLVM IR or OpenCL C, or `-` for standard input
    input: PathBuf,
    /// Allow (+) or forbid (-) SPIR-V extensions
    #[arg(long, value_name = "+NAME,…", value_delimiter = ',', allow_hyphen_values = true)]
    spirv_ext: Vec<String>,
    /// How much to optimise
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=3))]
    level: u8,
    /// Report on this kernel only
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Say why each branch is divergent, and what is live where most registers are needed
    #[arg(long)]
    explain: bool,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// Write a page to explore the kernels in; with --grid, it shows the lanes of that launch
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    common: CommonArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

const CHIPS_HELP: &str = "The chips to compare, such as gfx942,gfx1100 [default: the module's]";
const LAUNCH_ONLY: [&str; 4] = ["arguments", "group", "step_limit", "dynamic_lds"];

pub(super) fn inspect(args: &InspectArgs) -> Result<(), Failure> {
    let outputs = compile::outputs_of(args.launch.files().chain([args.input.clone()]), &args.common);
    outputs.claim(Path::new("-"))?;
    let page_output = args.html.as_ref().map(|path| outputs.claim(path)).transpose()?;
    let (level, spirv_extensions) = (compile::level(args.level), args.spirv_ext.clone());
    let common = Options { level, spirv_extensions, ..compile::common_options(&args.common)? };
    let depth = match (&args.html, args.explain) {
        (Some(_), _) => Depth::Page,
        (None, true) => Depth::Explanations,
        (None, false) => Depth::Figures,
    };
    let (mut targets, mut views, file) = (Vec::new(), Vec::new(), files::read(&args.input)?);
    for index in 0..args.common.mcpu.len().max(1) {
        let options = Options { cpu: args.common.mcpu.get(index).cloned(), ..common.clone() };
        let source = args.common.clang.to_ir(&args.input, file.clone(), &options)?;
        let mut inspection = inspect::inspect(&source, &options, args.kernel.as_deref(), depth)?;
        if args.common.time_passes {
            report::times(&inspection.output.times);
        }
        if args.launch.is_given() {
            record_lanes(args, &source, &options, &mut inspection)?;
        }
        targets.push(inspection.target);
        views.extend(inspection.views);
    }
    let mut report = Report::new(file.name(), targets);
    if let Some(output) = page_output {
        outputs::write(&[(output, page::write(&report, &views))])?;
    }
    if args.html.as_deref().is_some_and(files::is_standard_stream) {
        return Ok(());
    }
    if !args.explain {
        report.drop_explanations();
    }
    outputs::print(if args.json { report.to_json() } else { report.to_text() }.as_bytes())
}

fn record_lanes(
    args: &InspectArgs,
    source: &Source,
    options: &Options,
    inspection: &mut Inspection,
) -> Result<(), Failure> {
    let mut program = Program::load(Device::Emulator, inspection.output.bytes())?;
    let signature =
        super::run::choose_kernel(&program, args.kernel.as_deref(), api::outline(source, options)?.kernels)?;
    let mut given = args.launch.parse_arguments(&signature)?;
    // A kernel could be chosen, so it is the only one that was inspected.
    let mut recorder = page::Recorder::new(&mut inspection.views[0]);
    args.launch.run(
        &mut program,
        &signature,
        &mut given,
        Some(&mut |step: &Step<'_>| recorder.record(step)),
        false,
    )?;
    Ok(())
}
