//! OpenCL C and HIP inputs, which an installed clang turns into bitcode.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Args;

use super::report::Failure;
use crate::amdgpu::isa::{Chip, Features};
use crate::api::{OptLevel, Options, Source};
use crate::pipeline::target;

/// The newest comes first. Debian installs each version under its own name.
const NAMES: [&str; 9] =
    ["clang-22", "clang-21", "clang-20", "clang-19", "clang-18", "clang-17", "clang-16", "clang-15", "clang"];

#[derive(Args)]
#[command(next_help_heading = "OpenCL C and HIP input")]
pub(super) struct ClangArgs {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<PathBuf>,
    /// The version of OpenCL C
    #[arg(long, value_name = "VERSION", default_value = "CL1.2")]
    cl_std: String,
    /// Pass this argument to clang, such as -cl-fast-relaxed-math
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    clang_arg: Vec<String>,
    /// The clang to call [default: the newest on the path]
    #[arg(long, value_name = "PROGRAM", env = "LANEC_CLANG")]
    clang: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    OpenCl,
    Hip,
}

impl ClangArgs {
    /// `file` is what lies at `path`, and stays as it is unless it is in one of clang's languages.
    /// clang's own messages go straight to standard error.
    pub(super) fn to_ir(&self, path: &Path, file: Source, options: &Options) -> Result<Source, Failure> {
        let language = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("cl") => Language::OpenCl,
            Some("hip") => Language::Hip,
            _ => return Ok(file),
        };
        let name = path.display();
        let fail = |problem: &str| Failure::Message(format!("cannot compile {name}: {problem}"));
        let triple = target::triple(options, None).ok_or_else(|| {
            fail("choose a target, with -mtriple=spirv64 or with a chip such as -mcpu=gfx1100")
        })?;
        let clang = self.clang.clone().or_else(|| NAMES.iter().find_map(|name| which::which(name).ok()));
        let clang = clang.ok_or_else(|| {
            fail("it needs clang 15 or later; install it (`apt install clang-22`) or name it with --clang")
        })?;

        let mut command = Command::new(&clang);
        // Line tables let lanec's errors and comments point into the source.
        command.args(["-c", "-emit-llvm", "-gline-tables-only", "-o", "-"]);
        command.arg(match options.level {
            OptLevel::O0 => "-O0",
            OptLevel::O3 if language == Language::Hip => "-O3",
            _ => "-O2",
        });
        let is_amdgpu = target::is_amdgpu(triple);
        command.args(
            (is_amdgpu && options.features.contains("+wavefrontsize64")).then_some("-mwavefrontsize64"),
        );
        match (language, &options.cpu) {
            (Language::OpenCl, _) => self.add_opencl_flags(&mut command, triple, options),
            (Language::Hip, Some(chip)) if is_amdgpu => add_hip_flags(&mut command, chip, options),
            (Language::Hip, _) => return Err(fail("HIP needs a chip, such as -mcpu=gfx942")),
        }
        command.args(self.defines.iter().map(|define| format!("-D{define}")));
        command.args(self.includes.iter().flat_map(|folder| [Path::new("-I"), folder]));
        command.args(&self.clang_arg).arg("--").arg(path).stderr(Stdio::inherit());

        let output =
            command.output().map_err(|error| fail(&format!("cannot run {}: {error}", clang.display())))?;
        if !output.status.success() {
            return Err(fail("clang failed"));
        }
        Ok(file.compiled_to(output.stdout))
    }

    fn add_opencl_flags(&self, command: &mut Command, triple: &str, options: &Options) {
        command.args(["-x", "cl"]).arg(format!("-cl-std={}", self.cl_std));
        if target::is_amdgpu(triple) {
            command.args(["-target", "amdgcn-amd-amdhsa", "-nogpulib"]);
            command.args(options.cpu.iter().map(|cpu| format!("-mcpu={cpu}")));
        } else {
            command.args(["-target", if triple.contains("32") { "spirv32" } else { "spirv64" }]);
        }
        command.args(options.float.exact_sqrt.then_some("-cl-fp32-correctly-rounded-divide-sqrt"));
    }
}

/// clang finds HIP's headers and links the device libraries, as it does for itself.
fn add_hip_flags(command: &mut Command, chip: &str, options: &Options) {
    command.args(["-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-fuse-cuid=none"]);
    command.arg(format!("--offload-arch={chip}"));
    // The headers of ROCm 6 and earlier need this, and clang 22 no longer defines it.
    let has_wave32 =
        Chip::from_name(chip.split(':').next().unwrap_or(chip)).is_some_and(|it| it.has(Features::WAVE32));
    let lanes = if has_wave32 && !options.features.contains("+wavefrontsize64") { 32 } else { 64 };
    command.arg(format!("-D__AMDGCN_WAVEFRONT_SIZE={lanes}"));
    command.args(options.code_object_version.map(|version| format!("-mcode-object-version={version}")));
    if let Some(folder) = &options.device_libs {
        command
            .arg(["--rocm-device-lib-path=".as_ref(), folder.as_os_str()].into_iter().collect::<OsString>());
    }
}
