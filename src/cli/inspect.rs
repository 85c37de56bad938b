//! `lanec inspect`: reports on the kernels of a code object, or of a module on each chip that is named.

use std::path::{Path, PathBuf};

use clap::Args;

use super::args::CommonArgs;
use super::bundles;
use super::report::{self, Failure};
use super::run::{ARGUMENT_FORMS, LaunchArgs, choose_kernel, launch};
use super::{compile, files, outputs};
use crate::api::{self, Options, Source};
use crate::inspect::report::Report;
use crate::inspect::{self, Depth, Inspection, Request, Subject, page};
use crate::run::profile::Profile;
use crate::run::{Device, Program};

#[derive(Args)]
#[command(args_override_self = true, after_help = ARGUMENT_FORMS)]
pub(super) struct InspectArgs {
    /// LLVM IR, OpenCL C, HIP, an AMDGPU code object, an offload bundle or a program with one, or `-` for standard input
    input: PathBuf,
    /// Say why each branch is divergent, and what is live where most registers are needed
    #[arg(long)]
    explain: bool,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// Print assembly instead of tables; with --grid, it has the cost of each instruction
    #[arg(long, conflicts_with_all = ["json", "explain"])]
    listing: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

/// The flags that `lanec diff` has too.
#[derive(Args)]
pub(super) struct SubjectArgs {
    /// Allow (+) or forbid (-) SPIR-V extensions
    #[arg(long, value_name = "+NAME,…", value_delimiter = ',', allow_hyphen_values = true)]
    spirv_ext: Vec<String>,
    /// How much to optimise
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=3))]
    level: u8,
    /// Report on this kernel only
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The text of a file that a code object's line table names
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// Write a page to explore the kernels in
    #[arg(long, value_name = "FILE")]
    pub(super) html: Option<PathBuf>,
    #[command(flatten)]
    pub(super) common: CommonArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

/// Makes the chip a list, and the launch optional.
pub(super) fn adapt_flag(arg: clap::Arg) -> clap::Arg {
    const LAUNCH_ONLY: [&str; 4] = ["arguments", "group", "step_limit", "allow_races"];
    match arg.get_id().as_str() {
        "mcpu" => arg
            .value_delimiter(',')
            .value_name("CHIP,…")
            .help("The chips to compare, such as gfx942,gfx1100 [default: the input's]"),
        "grid" => {
            arg.required(false).help("Launch so many work-items on the emulator, to see lanes and costs")
        }
        id if LAUNCH_ONLY.contains(&id) => arg.requires("grid"),
        _ => arg,
    }
}

/// IR or a code object, and the options for it.
pub(super) struct Input {
    source: Source,
    options: Options,
}

impl SubjectArgs {
    /// Besides the input.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.launch.files().chain(self.source.iter().cloned())
    }

    pub(super) fn read_sources(&self) -> Result<Vec<Source>, Failure> {
        self.source.iter().map(|path| files::read(path)).collect()
    }

    /// What `file`, which lies at `path`, has for `chip`. Only a bundle can have several.
    pub(super) fn inputs(
        &self,
        path: &Path,
        file: &Source,
        chip: Option<&String>,
    ) -> Result<Vec<Input>, Failure> {
        let (level, spirv_extensions) = (compile::level(self.level), self.spirv_ext.clone());
        let options =
            Options { level, spirv_extensions, cpu: chip.cloned(), ..compile::common_options(&self.common)? };
        let Some(bundles) = bundles::find(file.bytes()) else {
            return Ok(vec![Input {
                source: self.common.clang.to_ir(path, file.clone(), &options)?,
                options,
            }]);
        };
        let code_objects = bundles::choose(bundles, options.cpu.as_deref(), self.kernel.as_deref())?;
        let input =
            |bytes: Vec<u8>| Input { source: Source::new(file.name(), bytes), options: options.clone() };
        Ok(code_objects.into_iter().map(input).collect())
    }

    pub(super) fn inspect<'a>(
        &'a self,
        input: &'a Input,
        sources: &'a [Source],
        explains: bool,
    ) -> Result<Inspection<'a>, Failure> {
        let depth = match (&self.html, explains) {
            (Some(_), _) => Depth::Page,
            (None, true) => Depth::Explanations,
            (None, false) => Depth::Figures,
        };
        let (has_launch, dynamic_lds) = (self.launch.is_given(), self.launch.dynamic_lds);
        let request = Request { only: self.kernel.as_deref(), depth, has_launch, dynamic_lds, sources };
        let (mut inspection, times) = inspect::inspect(&input.source, &input.options, request)?;
        if self.common.time_passes && !times.is_empty() {
            report::times(&times);
        }
        if let Inspection::Amdgpu(subject) = &mut inspection
            && has_launch
        {
            subject.profile = Some(self.profile(input, subject)?);
        }
        Ok(inspection)
    }

    fn profile(&self, Input { source, options }: &Input, subject: &Subject) -> Result<Profile, Failure> {
        let mut program = Program::load(Device::Emulator, &subject.code_object)?;
        let types = if inspect::is_code_object(source.bytes()) {
            Vec::new()
        } else {
            api::outline(source, options)?.kernels
        };
        let signature = choose_kernel(&program, subject.only_kernel(), types)?;
        let (mut given, mut profile) = (self.launch.parse_arguments(&signature)?, Profile::default());
        launch::run(&mut program, self.launch.launch_of(&signature).profile(&mut profile), &mut given)?;
        Ok(profile)
    }
}

pub(super) fn subjects<'i, 'a>(inspections: &'i [Inspection<'a>]) -> Result<Vec<&'i Subject<'a>>, Failure> {
    let subject = |inspection: &'i Inspection<'a>| match inspection {
        Inspection::Amdgpu(subject) => Ok(&**subject),
        Inspection::Spirv(_) => {
            Err(Failure::Message("SPIR-V has no machine code; name a chip with -mcpu".to_owned()))
        }
    };
    inspections.iter().map(subject).collect()
}

pub(super) fn inspect(
    InspectArgs { input, explain, json, listing, subject: args }: &InspectArgs,
) -> Result<(), Failure> {
    let outputs = compile::outputs_of(args.files().chain([input.clone()]), &args.common);
    outputs.claim(Path::new("-"))?;
    let page_output = args.html.as_ref().map(|path| outputs.claim(path)).transpose()?;
    let (file, sources, mut inputs) = (files::read(input)?, args.read_sources()?, Vec::new());
    let chips = &args.common.mcpu;
    let is_for_one_chip = inspect::is_code_object(file.bytes()) && bundles::find(file.bytes()).is_none();
    for index in 0..if is_for_one_chip { 1 } else { chips.len().max(1) } {
        inputs.extend(args.inputs(input, &file, chips.get(index))?);
    }
    let inspections: Vec<_> =
        inputs.iter().map(|input| args.inspect(input, &sources, *explain)).collect::<Result<_, _>>()?;
    let mut report = Report::new(file.name(), inspections.iter().map(Inspection::target).collect());
    if let Some(output) = page_output {
        outputs::write(&[(output, page::write(&report, &subjects(&inspections)?, None))])?;
    }
    if args.html.as_deref().is_some_and(files::is_standard_stream) {
        return Ok(());
    }
    if !explain {
        report.drop_explanations();
    }
    let text = match (listing, json) {
        (true, _) => subjects(&inspections)?.into_iter().map(Subject::listing).collect::<Vec<_>>().join("\n"),
        (_, true) => report.to_json(),
        _ => report.to_text(),
    };
    outputs::print(text.as_bytes())
}
