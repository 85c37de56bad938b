//! `lanec` and `lanec opt`: from flags to options, and from the library's output to a file.

use std::collections::HashSet;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::args::{CommonArgs, CompileArgs, Form, OptArgs};
use super::outputs::{self, Outputs};
use super::report::{self, Failure};
use super::{batch, files};
use crate::amdgpu::isa::{Chip, Features};
use crate::api::{self, Compiler, FileType, OptLevel, Options, Output, Source};
use crate::job::{Boundary, Trace};

pub(super) fn compile(args: &CompileArgs) -> Result<(), Failure> {
    if args.common.mcpu.iter().any(|name| name == "help") {
        return outputs::print(chips().as_bytes());
    }
    let form = args.filetype.unwrap_or_else(|| args.output.as_deref().map_or(Form::Asm, form_of));
    let boundary = |before: &Option<String>, after: &Option<String>| {
        before.clone().map(Boundary::Before).or(after.clone().map(Boundary::After))
    };
    let options = Options {
        level: level(args.level),
        file_type: match form {
            Form::Asm => FileType::Assembly,
            Form::Obj | Form::Null => FileType::Object,
            Form::Hsaco | Form::Hipfb => FileType::Loadable,
        },
        omits_comments: args.asm_verbose == Some(false),
        line_info: args.line_info,
        code_object_version: args.amdhsa_code_object_version,
        spirv_extensions: args.spirv_ext.clone(),
        start: boundary(&args.partial.start_before, &args.partial.start_after),
        stop: boundary(&args.partial.stop_before, &args.partial.stop_after),
        only: args.partial.run_pass.clone(),
        ..common_options(&args.common)?
    };
    let destination = Destination::of(args)?;
    let outputs = outputs_of(args.inputs.iter().cloned(), &args.common);
    let compilers = compilers(&options);
    if compilers.len() > 1 && !matches!(form, Form::Hipfb | Form::Null) {
        return Err(Failure::Message("several chips need a bundle: write a .hipfb file".to_owned()));
    }
    batch::run(&args.inputs, args.jobs, |input| {
        let mut compiled = compile_for_each(input, &args.common, &compilers)?;
        let output = match form {
            Form::Hipfb => {
                let code_objects: Vec<&[u8]> = compiled.iter().map(Output::bytes).collect();
                Output::new(api::offload_bundle(&code_objects)?, "hipfb")
            }
            _ => compiled.remove(0),
        };
        let mut contents = Vec::new();
        if let Some(path) = &args.reflect {
            let json = output.reflection().filter(|_| args.inputs.len() <= 1);
            let missing = || Failure::Message("--reflect needs one input and a Vulkan triple".to_owned());
            contents.push((outputs.claim(path)?, format!("{}\n", json.ok_or_else(missing)?).into_bytes()));
        }
        if form != Form::Null {
            contents.push((outputs.claim(&destination.path(input, output.extension))?, output.bytes));
        }
        outputs::write(&contents)
    })
}

/// One for each chip that `-mcpu` lists.
fn compilers(options: &Options) -> Vec<Compiler> {
    match &options.cpu {
        Some(chips) => chips.split(',').map(|chip| Compiler::new(options.clone().cpu(chip))).collect(),
        None => vec![Compiler::new(options.clone())],
    }
}

fn compile_for_each(input: &Path, args: &CommonArgs, compilers: &[Compiler]) -> Result<Vec<Output>, Failure> {
    let file = files::read(input)?;
    let mut outputs = Vec::new();
    for compiler in compilers {
        let output = compiler.compile(&args.clang.to_ir(input, file.clone(), compiler.options())?)?;
        if args.time_passes {
            report::times(&output.times);
        }
        outputs.push(output);
    }
    Ok(outputs)
}

/// The outputs of a command that reads `inputs`, and the libraries that its flags name.
pub(super) fn outputs_of(inputs: impl IntoIterator<Item = PathBuf>, args: &CommonArgs) -> Outputs {
    let installed = args.rocm_device_lib_path.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let device_libraries =
        installed.map(|entry| entry.path()).filter(|path| path.extension() == Some("bc".as_ref()));
    Outputs::sparing(
        inputs
            .into_iter()
            .chain(args.link.iter().chain(&args.vulkan_profile).cloned())
            .chain(device_libraries),
    )
}

/// Reads an input, through clang if it is OpenCL C or HIP.
pub(super) fn source(path: &Path, args: &CommonArgs, options: &Options) -> Result<Source, Failure> {
    args.clang.to_ir(path, files::read(path)?, options)
}

pub(super) fn optimise(args: &OptArgs) -> Result<(), Failure> {
    let mut passes: Vec<String> = args.passes.iter().filter(|name| !name.is_empty()).cloned().collect();
    passes.extend(args.level.map(|level| format!("default<O{level}>")));
    let options = common_options(&args.common)?;
    let destination = outputs_of([args.input.clone()], &args.common).claim(&args.output)?;
    let output = api::run_passes(&source(&args.input, &args.common, &options)?, &options, &passes)?;
    if args.common.time_passes {
        report::times(&output.times);
    }
    outputs::write(&[(destination, output.bytes)])
}

pub(super) fn level(number: u8) -> OptLevel {
    [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(number)]
}

pub(super) fn common_options(args: &CommonArgs) -> Result<Options, Failure> {
    let (all, chosen) = (args.print_after_all, args.print_after.clone());
    let trace = (all || !chosen.is_empty()).then(|| {
        Trace(Arc::new(move |pass: &str, text: &str| {
            if all || chosen.iter().any(|name| name == pass) {
                report::note(format_args!("; after {pass}\n{text}"));
            }
        }))
    });
    let profile = args.vulkan_profile.as_deref().map(files::read).transpose()?;
    Ok(Options {
        triple: args
            .mtriple
            .clone()
            .or(args.march.as_deref().map(|name| name.replace("amdgcn", "amdgcn-amd-amdhsa"))),
        cpu: args.mcpu.last().cloned(),
        features: args.mattr.join(","),
        libraries: args.link.iter().map(|path| files::read(path)).collect::<Result<_, _>>()?,
        device_libs: args.rocm_device_lib_path.clone(),
        vulkan_profile: profile.map(|file| String::from_utf8_lossy(file.bytes()).into_owned()),
        float: args.float.settings(),
        verify: args.verify_machineinstrs,
        times_passes: args.time_passes,
        trace,
        ..Options::new()
    })
}

/// A line for each chip: its name, and what `-mattr` can choose on it.
fn chips() -> String {
    let choices = [
        (Features::WAVE32, " wavefrontsize32"),
        (Features::empty(), " wavefrontsize64"),
        (Features::WAVE32, " cumode"),
        (Features::CDNA2, " tgsplit"),
        (Features::SRAM_ECC, " sramecc"),
        (Features::XNACK, " xnack"),
    ];
    let line = |chip: &&Chip| {
        let choices: String =
            choices.iter().filter(|choice| chip.has(choice.0)).map(|choice| choice.1).collect();
        format!("{:16}{choices}\n", chip.name)
    };
    Chip::ALL.iter().map(line).collect()
}

fn form_of(output: &Path) -> Form {
    match output.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("o" | "obj" | "spv") => Form::Obj,
        Some("hsaco" | "co") => Form::Hsaco,
        Some("hipfb" | "fatbin") => Form::Hipfb,
        _ => Form::Asm,
    }
}

/// Where outputs go.
enum Destination<'a> {
    File(&'a Path),
    Folder(&'a Path),
    BesideInput,
}

impl<'a> Destination<'a> {
    fn of(args: &'a CompileArgs) -> Result<Self, Failure> {
        let destination = match args.output.as_deref() {
            Some(folder) if folder.is_dir() => Self::Folder(folder),
            Some(file) if args.inputs.len() == 1 => Self::File(file),
            Some(file) => {
                let file = file.display();
                return Err(Failure::Message(format!(
                    "with several inputs, -o must be a folder, and {file} is none"
                )));
            }
            None => Self::BesideInput,
        };
        let mut taken = HashSet::new();
        let stem = |input| path::absolute(destination.stem(input)).unwrap_or_default();
        match args.inputs.iter().find(|input| !taken.insert(stem(input))) {
            Some(input) if args.filetype != Some(Form::Null) => Err(Failure::Message(format!(
                "{} would have the same output as another input",
                input.display()
            ))),
            _ => Ok(destination),
        }
    }

    /// The output of `input`, but for its extension.
    fn stem(&self, input: &Path) -> PathBuf {
        match self {
            Self::Folder(folder) => folder.join(input.file_stem().unwrap_or_default()),
            Self::File(_) | Self::BesideInput => input.with_extension(""),
        }
    }

    fn path(&self, input: &Path, extension: &str) -> PathBuf {
        match self {
            Self::File(file) => file.into(),
            _ if files::is_standard_stream(input) => input.into(),
            _ => self.stem(input).with_added_extension(extension),
        }
    }
}
