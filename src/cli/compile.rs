//! `lanec` and `lanec opt`: from flags to options, and from the library's output to a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::{CommonArgs, CompileArgs, Form, OptArgs};
use super::files;
use super::report::{self, Failure};
use crate::api::{self, Boundary, FileType, OptLevel, Options, Trace};

pub(super) fn compile(args: &CompileArgs) -> Result<(), Failure> {
    let form = args.filetype.unwrap_or_else(|| args.output.as_deref().map_or(Form::Asm, form_of));
    let boundary = |before: &Option<String>, after: &Option<String>| {
        before.clone().map(Boundary::Before).or(after.clone().map(Boundary::After))
    };
    let options = Options {
        level: level(args.level),
        file_type: match form {
            Form::Asm => FileType::Assembly,
            Form::Obj | Form::Null => FileType::Object,
            Form::Hsaco => FileType::Loadable,
        },
        omits_comments: !args.asm_verbose,
        spirv_extensions: args.spirv_ext.clone(),
        start: boundary(&args.partial.start_before, &args.partial.start_after),
        stop: boundary(&args.partial.stop_before, &args.partial.stop_after),
        only: args.partial.run_pass.clone(),
        ..common_options(&args.common)?
    };
    let output = api::compile(&files::read(&args.input)?, &options)?;
    if args.common.time_passes {
        report::times(&output.times);
    }
    if form == Form::Null {
        return Ok(());
    }
    let path = args.output.clone().map_or_else(|| default_output(&args.input, output.extension), Ok)?;
    files::write(&path, &output.bytes)
}

pub(super) fn optimise(args: &OptArgs) -> Result<(), Failure> {
    let mut passes: Vec<String> = args.passes.iter().filter(|name| !name.is_empty()).cloned().collect();
    passes.extend(args.level.map(|level| format!("default<O{level}>")));
    let output = api::run_passes(&files::read(&args.input)?, &common_options(&args.common)?, &passes)?;
    if args.common.time_passes {
        report::times(&output.times);
    }
    files::write(&args.output, &output.bytes)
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
    Ok(Options {
        triple: args.mtriple.clone(),
        cpu: args.mcpu.clone(),
        features: args.mattr.join(","),
        libraries: args.link.iter().map(|path| files::read(path)).collect::<Result<_, _>>()?,
        verify: args.verify_machineinstrs,
        trace,
        ..Options::new()
    })
}

fn form_of(output: &Path) -> Form {
    match output.extension().and_then(|extension| extension.to_str()) {
        Some("o" | "obj" | "spv") => Form::Obj,
        Some("hsaco" | "co") => Form::Hsaco,
        _ => Form::Asm,
    }
}

fn default_output(input: &Path, extension: &str) -> Result<PathBuf, Failure> {
    let output =
        if files::is_standard_stream(input) { input.to_owned() } else { input.with_extension(extension) };
    if output == input && !files::is_standard_stream(input) {
        return Err(Failure::Message(format!(
            "the output would replace {}; name it with -o",
            input.display()
        )));
    }
    Ok(output)
}
