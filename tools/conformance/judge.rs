//! Takes one test file through the front end, the compiler and the device.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use lanec::run::{self, Argument, Device, Launch, ParameterKind};

use crate::known::{Known, Rule};
use crate::piglit::{Case, Program};
use crate::values::Form;
use crate::{Options, Verdict, suite};

/// What a buffer that is only an output starts as, so that a kernel which writes nothing fails.
const UNWRITTEN: u8 = 0xa7;
const LARGEST_GROUP: u32 = 1024;
const STEP_LIMIT: u64 = 100_000_000;

pub(crate) fn judge(file: &Path, options: &Options, known: &Known) -> Verdict {
    let name = suite::name(file);
    let outcome =
        Program::read(file).context("cannot read the test").and_then(|program| {
            match reason_to_skip(&program, options) {
                Some(reason) => Ok(Verdict::Skip(reason.to_owned())),
                None => run_file(&name, &program, options, known).map(|()| Verdict::Pass),
            }
        });
    outcome.unwrap_or_else(|error| Verdict::Fail(format!("{error:#}")))
}

fn reason_to_skip(program: &Program, options: &Options) -> Option<&'static str> {
    let is_too_large = |case: &Case| {
        case.group.iter().flatten().fold(1u32, |all, &size| all.saturating_mul(size)) > LARGEST_GROUP
    };
    [
        (program.cases.is_empty(), "it has no launches"),
        (program.needs_amdgpu && !options.is_amdgpu(), "it is for AMD GPUs"),
        (program.cases.iter().any(is_too_large), "its work-groups are too large"),
    ]
    .into_iter()
    .find_map(|(applies, reason)| applies.then_some(reason))
}

fn run_file(name: &str, program: &Program, options: &Options, known: &Known) -> Result<()> {
    let ir = suite::ir(name, program, options).context("front end")?;
    let binary = compile(name, &ir, options).context("compiler")?;
    if options.no_run {
        return Ok(());
    }
    let device = match options {
        _ if options.is_amdgpu() => Device::Emulator,
        _ if options.is_vulkan() => Device::Vulkan,
        _ => Device::OpenCl,
    };
    // SPIR-V does not record this option, so the driver must be told.
    let flush = program.options.iter().find(|&it| it == "-cl-denorms-are-zero");
    let mut loaded = run::Program::load_with_options(device, &binary, flush.map_or("", String::as_str))?;
    program.cases.iter().try_for_each(|case| {
        run_case(case, &mut loaded, |rule| known.cause(rule, name).is_some()).context(case.name.clone())
    })
}

fn compile(name: &str, ir: &Path, options: &Options) -> Result<Vec<u8>> {
    let mut words = options.compiler.split_whitespace();
    let compiler = words.next().context("--compiler is empty")?;
    let folder = options.out.join(suite::name(Path::new(compiler))).join(options.variant());
    let output = folder.join(if options.is_vulkan() {
        format!("{name}.{}.o", options.target)
    } else {
        format!("{name}.o")
    });
    if !(options.reuse && output.exists()) {
        std::fs::create_dir_all(folder)?;
        // A compiler that writes nothing must not pass with an earlier output.
        std::fs::remove_file(&output).ok();
        let mut command = Command::new(compiler);
        let for_vulkan = format!("spirv-unknown-{}-compute", options.vulkan_version());
        let triple = if options.is_vulkan() { &for_vulkan } else { options.triple() };
        command.args(words).args(["-filetype=obj", &format!("-mtriple={triple}")]);
        command.args(options.is_amdgpu().then(|| format!("-mcpu={}", options.target)));
        command.args(options.wave64.then_some("-mattr=+wavefrontsize64"));
        suite::call(command.arg(ir).arg("-o").arg(&output))?;
    }
    if !options.is_amdgpu() {
        let environment = options.is_vulkan().then_some(["--target-env", options.vulkan_version()]);
        suite::call(Command::new("spirv-val").args(environment.iter().flatten()).arg(&output))?;
    }
    Ok(std::fs::read(output)?)
}

fn run_case(case: &Case, program: &mut run::Program, applies: impl Fn(Rule) -> bool) -> Result<()> {
    let kinds: Vec<_> = program.kernel(&case.kernel)?.parameters().iter().map(|it| it.kind()).collect();
    let mut contents = Vec::new();
    for index in 0..kinds.len() {
        contents.push(match (case.inputs.get(&index), case.outputs.get(&index)) {
            (Some(input), None) if input.form == Form::Buffer && applies(Rule::Padded) => {
                [&input.bytes[..], &[0; 8]].concat()
            }
            (Some(input), _) => input.bytes.clone(),
            (None, Some(output)) => vec![UNWRITTEN; output.bytes.len()],
            (None, None) => bail!("the test gives no argument {index}"),
        });
    }
    let mut arguments: Vec<_> = (contents.iter_mut().zip(kinds).enumerate())
        .map(|(index, (bytes, kind))| {
            match case.inputs.get(&index).or(case.outputs.get(&index)).map(|it| it.form) {
                // piglit grants at least a pointer's worth, and some tests count on that.
                Some(Form::Null) if kind == ParameterKind::Local => {
                    Argument::Local(bytes.len().max(8) as u32)
                }
                Some(Form::Null) => Argument::Null,
                Some(Form::Value) => Argument::Value(bytes),
                Some(Form::Image(layout)) => Argument::Image(bytes, layout),
                Some(Form::Sampler(sampler)) => Argument::Sampler(sampler),
                Some(Form::Buffer) | None => Argument::Buffer(bytes),
            }
        })
        .collect();
    let mut launch = Launch::new(&case.kernel, &case.grid).step_limit(STEP_LIMIT).detect_races(true);
    if let Some(group) = &case.group {
        launch = launch.group(group);
    }
    if let Some(offset) = &case.offset {
        launch = launch.offset(offset);
    }
    program.run(launch, &mut arguments)?;
    for (&index, expected) in &case.outputs {
        let result = contents.get(index).filter(|result| result.len() >= expected.bytes.len());
        let result = result.ok_or_else(|| anyhow!("argument {index} is missing or too small"))?;
        let mismatch = expected.mismatch(result, applies(Rule::FiniteOnly));
        ensure!(mismatch.is_none(), "argument {index}{}", mismatch.unwrap_or_default());
    }
    Ok(())
}
