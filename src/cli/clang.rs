//! OpenCL C inputs, which an installed clang turns into bitcode.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Args;

use super::files;
use super::report::Failure;
use crate::api::{OptLevel, Options, Source};
use crate::pipeline::target;

/// The newest comes first. Debian installs each version under its own name.
const NAMES: [&str; 9] =
    ["clang-22", "clang-21", "clang-20", "clang-19", "clang-18", "clang-17", "clang-16", "clang-15", "clang"];

#[derive(Args)]
#[command(next_help_heading = "OpenCL C input")]
pub(super) struct ClangArgs {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<PathBuf>,
    /// The version of the language
    #[arg(long, value_name = "VERSION", default_value = "CL1.2")]
    cl_std: String,
    /// Pass this argument to clang, such as -cl-fast-relaxed-math
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    clang_arg: Vec<String>,
    /// The clang to call [default: the newest on the path]
    #[arg(long, value_name = "PROGRAM", env = "LANEC_CLANG")]
    clang: Option<PathBuf>,
}

pub(super) fn is_opencl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl"))
}

impl ClangArgs {
    /// clang's own messages go straight to standard error.
    pub(super) fn compile(&self, path: &Path, options: &Options) -> Result<Source, Failure> {
        let name = path.display();
        let fail = |problem: &str| Failure::Message(format!("cannot compile {name}: {problem}"));
        let triple = target::triple(options, None).ok_or_else(|| {
            fail("choose a target, with -mtriple=spirv64 or with a chip such as -mcpu=gfx1100")
        })?;
        let clang = self.clang.clone().or_else(|| NAMES.iter().find_map(|name| which::which(name).ok()));
        let clang = clang.ok_or_else(|| {
            fail("OpenCL C needs clang 15 or later; install it (`apt install clang-22`) or name it with --clang")
        })?;

        let mut command = Command::new(&clang);
        // Line tables let lanec's errors and comments point into the source.
        command.args(["-x", "cl", "-c", "-emit-llvm", "-gline-tables-only", "-o", "-"]);
        command.arg(format!("-cl-std={}", self.cl_std));
        command.arg(if options.level == OptLevel::O0 { "-O0" } else { "-O2" });
        if target::is_amdgpu(triple) {
            command
                .args(["-target", "amdgcn-amd-amdhsa", "-nogpulib"])
                .args(options.cpu.iter().map(|cpu| format!("-mcpu={cpu}")));
            command.args(options.features.contains("+wavefrontsize64").then_some("-mwavefrontsize64"));
        } else {
            command.args(["-target", if triple.contains("32") { "spirv32" } else { "spirv64" }]);
        }
        command.args(options.float.exact_sqrt.then_some("-cl-fp32-correctly-rounded-divide-sqrt"));
        command.args(self.defines.iter().map(|define| format!("-D{define}")));
        command.args(self.includes.iter().flat_map(|folder| [Path::new("-I"), folder]));
        command.args(&self.clang_arg).arg("--").arg(path).stderr(Stdio::inherit());

        let output =
            command.output().map_err(|error| fail(&format!("cannot run {}: {error}", clang.display())))?;
        if !output.status.success() {
            return Err(fail("clang failed"));
        }
        Ok(files::read(path)?.compiled_to(output.stdout))
    }
}
