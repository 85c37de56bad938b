//! Compiles and runs kernels that are written once for both targets.

use std::fs::File;
use std::process::Command;

use lanec::run::{Argument, Device, Launch, Program};
use lanec::{FileType, OptLevel, Options, Source};

use crate::{command, radv};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    /// A chip, and what `-mattr` would say.
    Amdgpu(&'static str, &'static str),
    Spirv64,
    Vulkan,
    /// Vulkan 1.1.
    Portable,
    /// Vulkan, through a real GPU's compiler and the emulator.
    Radv,
}

impl Target {
    pub(crate) const GFX1100: Self = Self::Amdgpu("gfx1100", "");

    /// `KERNEL_CC`, `PRIVATE_AS` and `LANE_ID` stand for what differs between targets.
    fn specialise(self, text: &str) -> String {
        let spellings: &[(&str, &str)] = match self {
            Self::Amdgpu(..) => &[
                ("KERNEL_CC", "amdgpu_kernel"),
                ("PRIVATE_AS", "5"),
                ("LANE_ID", "llvm.amdgcn.workitem.id.x"),
            ],
            Self::Spirv64 | Self::Vulkan | Self::Portable | Self::Radv => &[
                ("KERNEL_CC", "spir_kernel"),
                ("PRIVATE_AS", "0"),
                ("declare i32 @LANE_ID()", "declare spir_func i64 @_Z12get_local_idj(i32)"),
                (
                    "%lane = call i32 @LANE_ID()",
                    "%lane.64 = call spir_func i64 @_Z12get_local_idj(i32 0)\n%lane = trunc i64 %lane.64 to i32",
                ),
            ],
        };
        spellings.iter().fold(text.to_owned(), |text, (token, spelling)| text.replace(token, spelling))
    }

    pub(crate) fn load(self, text: &str, level: OptLevel) -> Kernel {
        let text = self.specialise(text);
        let compile = |options: Options| {
            let options = options.opt_level(level).file_type(FileType::Object).verify(true);
            let output = lanec::compile(&Source::new("case.ll", text.clone()), &options);
            output.unwrap_or_else(|error| panic!("{error}")).bytes().to_vec()
        };
        let load = |device, options| {
            Program::load(device, &compile(options)).unwrap_or_else(|error| panic!("{error}"))
        };
        Kernel::Loaded(match self {
            Self::Amdgpu(chip, features) => {
                load(Device::Emulator, Options::new().cpu(chip).features(features))
            }
            Self::Spirv64 => load(Device::OpenCl, Options::new().triple("spirv64")),
            Self::Radv => radv::load(&command::lanec(), &format!("-{level:?}"), text.as_bytes()).unwrap(),
            Self::Vulkan => return Kernel::ForVulkan(compile(Options::new().triple("spirv-unknown-vulkan"))),
            Self::Portable => {
                return Kernel::ForVulkan(compile(Options::new().triple("spirv-unknown-vulkan1.1")));
            }
        })
    }
}

pub(crate) enum Kernel {
    Loaded(Program),
    /// It runs in another process, since lavapipe's LLVM and PoCL's crash in one.
    ForVulkan(Vec<u8>),
}

/// Runs `k(out, in)` on one work-group.
pub(crate) fn run(kernel: &mut Kernel, lanes: u32, out: &mut [u8], input: &mut [u8]) {
    match kernel {
        Kernel::Loaded(program) => {
            let arguments = &mut [Argument::Buffer(out), Argument::Buffer(input)];
            let outcome = program.run(Launch::new("k", &[lanes]).group(&[lanes]), arguments);
            outcome.unwrap_or_else(|error| panic!("{error}"));
        }
        Kernel::ForVulkan(module) => {
            let folder = tempfile::tempdir().unwrap();
            let path = |name: &str| folder.path().join(name);
            std::fs::write(path("k.spv"), module).unwrap();
            npyz::to_file_1d(path("out.npy"), out.iter().copied()).unwrap();
            npyz::to_file_1d(path("in.npy"), input.iter().copied()).unwrap();
            let words =
                format!("run k.spv --grid {lanes} --group {lanes} out.npy in.npy --save 1=result.npy");
            let mut lanec = Command::new(env!("CARGO_BIN_EXE_lanec"));
            let outcome = lanec.args(words.split(' ')).current_dir(&folder).output().unwrap();
            assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
            let result = npyz::NpyFile::new(File::open(path("result.npy")).unwrap()).unwrap();
            out.copy_from_slice(&result.into_vec::<u8>().unwrap());
        }
    }
}

/// The `%r` that `code` computes on gfx1100 from each pair of `%x` and `%y`. Values are given as their bits.
pub(crate) fn evaluate(types: [&str; 2], code: &str, attributes: &str, pairs: &[[u128; 2]]) -> Vec<u128> {
    evaluate_on(Target::GFX1100, types, code, attributes, pairs)
}

pub(crate) fn evaluate_on(
    target: Target,
    types: [&str; 2],
    code: &str,
    attributes: &str,
    pairs: &[[u128; 2]],
) -> Vec<u128> {
    let ([operand, result], rounds) = (types, pairs.len().div_ceil(32));
    let text = format!(
        "declare i32 @LANE_ID()
         define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {attributes} {{
         entry:
           %lane = call i32 @LANE_ID()
           br label %next
         next:
           %at = phi i32 [%lane, %entry], [%later, %next]
           %x.at = getelementptr [2 x [16 x i8]], ptr addrspace(1) %in, i32 %at, i32 0
           %y.at = getelementptr [2 x [16 x i8]], ptr addrspace(1) %in, i32 %at, i32 1
           %r.at = getelementptr [16 x i8], ptr addrspace(1) %out, i32 %at
           %x = load {operand}, ptr addrspace(1) %x.at
           %y = load {operand}, ptr addrspace(1) %y.at
           {code}
           store {result} %r, ptr addrspace(1) %r.at
           %later = add i32 %at, 32
           %goes_on = icmp ult i32 %later, {}
           br i1 %goes_on, label %next, label %end
         end:
           ret void
         }}
         !1 = !{{float 1.0}}
         !2 = !{{float 2.5}}",
        32 * rounds
    );
    let padded = pairs.iter().cycle().take(32 * rounds);
    let mut input: Vec<u8> = padded.flatten().flat_map(|bits| bits.to_le_bytes()).collect();
    let mut out = vec![0; input.len() / 2];
    run(&mut target.load(&text, OptLevel::O2), 32, &mut out, &mut input);
    out.as_chunks().0.iter().take(pairs.len()).map(|&bytes| u128::from_le_bytes(bytes)).collect()
}
