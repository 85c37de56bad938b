//! `lanec run`: compiles a module if it is IR, runs one kernel, and prints or saves its buffers.

mod array;
mod given;
pub(super) mod launch;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use self::given::Given;
pub(super) use self::launch::LaunchArgs;
use super::args::CommonArgs;
use super::bundles;
use super::report::Failure;
use super::{compile, outputs};
use crate::api::{self, FileType, Options};
use crate::run::{self, Device, Program, Signature, Step, Summary};
use crate::spirv;

const DEFAULT_CHIP: &str = "gfx1100";

pub(super) const ARGUMENT_FORMS: &str = "\
Each ARGUMENT is one of these, where TYPE is i8 … i64, u8 … u64, f16, bf16, f32 or f64:
  2.5  1,2,3,4           a number or a vector, of the parameter's type
  TYPE:2.5               the same, where the module does not record the type
  zeros:TYPE:LENGTH      a buffer of zeros
  iota:TYPE:LENGTH       a buffer that counts from 0
  fill:TYPE:LENGTH:2.5   a buffer of one number
  list:TYPE:3,1,4        a buffer of these numbers
  FILE.npy               a buffer, or a struct's bytes, from a NumPy file
  local:BYTES            local memory
  null                   a null pointer
  sampler:edge,linear    a sampler: edge, border, repeat or mirror, then perhaps linear, normalised
A LENGTH may be a shape. An image is a buffer shaped like HEIGHTxWIDTHxCHANNELS.";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum DeviceName {
    /// AMDGPU code on the wave emulator
    Emulator,
    /// SPIR-V on an installed OpenCL driver
    Opencl,
    /// SPIR-V on an installed Vulkan driver
    Vulkan,
}

impl From<DeviceName> for Device {
    fn from(name: DeviceName) -> Self {
        match name {
            DeviceName::Emulator => Self::Emulator,
            DeviceName::Opencl => Self::OpenCl,
            DeviceName::Vulkan => Self::Vulkan,
        }
    }
}

/// `lanec devices`
pub(super) fn list_devices() -> Result<(), Failure> {
    let mut text = String::new();
    for &name in DeviceName::value_variants() {
        let kind = name.to_possible_value().expect("each kind has a name");
        let kind = kind.get_name();
        match Device::from(name).names() {
            Ok(names) => {
                text.extend(names.iter().zip(0..).map(|(name, number)| format!("{kind} {number}: {name}\n")))
            }
            Err(error) => text += &format!("{kind}: {error}\n"),
        }
    }
    outputs::print(text.as_bytes())
}

#[derive(Args)]
#[command(args_override_self = true, after_help = ARGUMENT_FORMS)]
#[command(mut_arg("grid", |grid| grid.required(false).required_unless_present("build_only")))]
pub(super) struct RunArgs {
    /// LLVM IR, an AMDGPU code object, an offload bundle or a SPIR-V binary
    input: PathBuf,
    #[command(flatten)]
    launch: LaunchArgs,
    /// The kernel's name [default: the only one]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// What runs the kernel [default: by the input's target]
    #[arg(long)]
    device: Option<DeviceName>,
    /// Which device of that kind, as `lanec devices` numbers them [default: the first that fits]
    #[arg(long, value_name = "N")]
    device_number: Option<usize>,
    /// Save the Nth argument, counting from 1, instead of printing it
    #[arg(long, value_name = "N=FILE.npy", value_parser = saved)]
    save: Vec<(usize, PathBuf)>,
    /// Only have the driver compile each kernel, and print what it tells of its code
    #[arg(long, conflicts_with_all = ["save", "trace", "summary", "arguments"])]
    build_only: bool,
    /// How much to optimise IR
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=3))]
    level: u8,
    #[command(flatten)]
    common: CommonArgs,
    /// Print each instruction with its work-group, wave and exec mask; implies --summary
    #[arg(long, help_heading = EMULATOR)]
    trace: bool,
    /// Count instructions, active lanes and memory stalls
    #[arg(long, help_heading = EMULATOR)]
    summary: bool,
}

const EMULATOR: &str = "On the emulator";

fn saved(text: &str) -> Result<(usize, PathBuf), String> {
    let parts = text.split_once('=').and_then(|(number, path)| Some((number.parse().ok()?, path.into())));
    parts.ok_or_else(|| "expected an argument's number and a file, as in 2=out.npy".to_owned())
}

impl From<run::Error> for Failure {
    fn from(error: run::Error) -> Self {
        match error.kind() {
            run::ErrorKind::Race => Self::Message(format!("{error}\n  --allow-races turns this check off")),
            _ => Self::Message(error.to_string()),
        }
    }
}

pub(super) fn run(args: &RunArgs) -> Result<(), Failure> {
    let outputs = compile::outputs_of(args.launch.files().chain([args.input.clone()]), &args.common);
    outputs.claim(Path::new("-"))?;
    let destinations: Vec<_> =
        args.save.iter().map(|(_, path)| outputs.claim(path)).collect::<Result<_, _>>()?;
    let (mut program, types_in_ir) = load(args)?;
    if args.build_only {
        return outputs::print(build(args, &program)?.as_bytes());
    }
    let signature = choose_kernel(&program, args.kernel.as_deref(), types_in_ir)?;
    let mut given = args.launch.parse_arguments(&signature)?;
    for (number, _) in &args.save {
        if !matches!(given.get(number.wrapping_sub(1)), Some(Given::Buffer { .. })) {
            return Err(signature.refuse(format!("--save: argument {number} is not a buffer")).into());
        }
    }
    let mut out = BufWriter::new(io::stdout().lock());
    let mut is_open = true;
    let mut trace = |step: &Step<'_>| is_open = is_open && writeln!(out, "{step}").is_ok();
    let sums_up = args.summary || args.trace;
    let mut launch = args.launch.launch_of(&signature).timed(sums_up);
    if args.trace {
        launch = launch.trace(&mut trace);
    }
    let summary = launch::run(&mut program, launch, &mut given)?;
    let mut contents = Vec::new();
    for ((number, path), destination) in args.save.iter().zip(destinations) {
        if let Given::Buffer { array, .. } = &given[number - 1] {
            contents
                .push((destination, array.to_npy().map_err(|error| outputs::cannot_write(path, &error))?));
        }
    }
    outputs::write(&contents)?;
    let summary = summary.filter(|_| sums_up);
    print(args, &signature, &given, summary, &mut out)
        .map_err(|error| outputs::cannot_write(Path::new("-"), &error))
}

/// What the driver tells of the chosen kernel, or of each.
fn build(args: &RunArgs, program: &Program) -> Result<String, Failure> {
    let kernels = match &args.kernel {
        Some(name) => std::slice::from_ref(program.kernel(name)?),
        None => program.kernels(),
    };
    let mut text = String::new();
    for kernel in kernels {
        let code = program.build(&args.launch.launch_of(kernel))?;
        text += &format!("{kernel}\n");
        text.extend(code.statistics.iter().map(|(name, value)| format!("  {name}: {value}\n")));
        text.extend(code.listings.iter().map(|(name, listing)| format!("\n# {name}\n{listing}\n")));
    }
    Ok(text)
}

/// The program, and the types of parameters that only the IR knows.
fn load(args: &RunArgs) -> Result<(Program, api::ParameterTypes), Failure> {
    let options = compile::common_options(&args.common)?;
    // OpenCL C names no target, so clang gets the device's.
    let device = args.device.unwrap_or(match &options.triple {
        Some(triple) if triple.starts_with("spir") => DeviceName::Opencl,
        _ => DeviceName::Emulator,
    });
    let for_clang = Options { level: compile::level(args.level), ..options.clone() };
    let source =
        compile::source(&args.input, &args.common, &for_device(device, for_clang, &api::Outline::default()))?;
    let mut types_in_ir = Vec::new();
    let choose = |bundles| bundles::choose(bundles, options.cpu.as_deref(), args.kernel.as_deref());
    let code_objects = bundles::find(source.bytes()).map(choose).transpose()?;
    let bytes = code_objects.as_ref().map_or(source.bytes(), |all| &all[0]);
    let (device, binary) = match Device::of(bytes) {
        Some(own) => (args.device.map_or(own, Device::from), bytes.to_vec()),
        None => {
            let outline = api::outline(&source, &options)?;
            let device = args.device.unwrap_or(if outline.is_for_vulkan {
                DeviceName::Vulkan
            } else if outline.is_for_spirv {
                DeviceName::Opencl
            } else {
                DeviceName::Emulator
            });
            let mut options =
                Options { level: compile::level(args.level), ..for_device(device, options, &outline) };
            if device == DeviceName::Opencl
                && let Some(newest) = run::newest_spirv(args.device_number)?
                && let Some(triple) = options.triple.as_ref().or(outline.triple.as_ref())
            {
                options.triple = Some(spirv::Target::triple_for_driver(triple, newest));
            }
            if device == DeviceName::Vulkan && options.vulkan_profile.is_none() {
                options.vulkan_profile = Some(run::vulkan_profile(args.device_number)?);
            }
            types_in_ir = outline.kernels;
            (device.into(), api::compile(&source, &options)?.bytes)
        }
    };
    if device != Device::Emulator && (args.trace || args.summary) {
        return Err(Failure::Message("--trace and --summary need the emulator".to_owned()));
    }
    let program = Program::load_on(device, args.device_number, &binary, "")?;
    for caveat in program.caveats() {
        _ = writeln!(io::stderr(), "warning: {caveat}");
    }
    Ok((program, types_in_ir))
}

/// The signature of the kernel with this name, or of the only one.
pub(super) fn choose_kernel(
    program: &Program,
    name: Option<&str>,
    types_in_ir: api::ParameterTypes,
) -> Result<Signature, Failure> {
    let mut signature = program.choose_kernel(name)?.clone();
    if let Some((_, types)) = types_in_ir.into_iter().find(|kernel| kernel.0 == signature.name()) {
        signature.add_type_names(types);
    }
    Ok(signature)
}

/// Fills in the target where neither the flags nor the module name one that the device takes.
fn for_device(device: DeviceName, mut options: Options, outline: &api::Outline) -> Options {
    let is_spirv = device != DeviceName::Emulator;
    let (fits, triple) = match device {
        DeviceName::Emulator => (!outline.is_for_spirv, "amdgcn-amd-amdhsa"),
        DeviceName::Opencl => (outline.is_for_spirv && !outline.is_for_vulkan, "spirv64"),
        DeviceName::Vulkan => (outline.is_for_vulkan, "spirv-unknown-vulkan1.3-compute"),
    };
    if outline.triple.is_none() || !fits {
        options.triple.get_or_insert_with(|| triple.to_owned());
    }
    if !is_spirv && !outline.names_chip {
        options.cpu.get_or_insert_with(|| DEFAULT_CHIP.to_owned());
    }
    // The emulator's errors name lines.
    Options { file_type: FileType::Object, line_info: !is_spirv, ..options }
}

fn print(
    args: &RunArgs,
    signature: &Signature,
    given: &[Given],
    summary: Option<Summary>,
    out: &mut impl Write,
) -> io::Result<()> {
    for (number, (given, parameter)) in (1..).zip(given.iter().zip(signature.parameters())) {
        if let Some(array) = given.result().filter(|_| args.save.iter().all(|saved| saved.0 != number)) {
            let name = parameter.name().map(|name| format!(" ({name})")).unwrap_or_default();
            writeln!(out, "argument {number}{name}: {array}")?;
        }
    }
    if args.save.is_empty() && given.iter().all(|given| given.result().is_none()) {
        writeln!(out, "the kernel changed no buffer")?;
    }
    summary.iter().try_for_each(|summary| writeln!(out, "{summary}"))?;
    out.flush()
}
