//! What a caller can ask for.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::{FloatSettings, Source};
use crate::mir::{Flags, settings};

/// How much work goes into better code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum OptLevel {
    /// Only what the target needs.
    O0,
    /// As [`Self::O2`].
    O1,
    /// The optimiser runs, so the input needs no LLVM `opt` first.
    #[default]
    O2,
    /// As [`Self::O2`].
    O3,
}

/// The form of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// GCN or SPIR-V assembly.
    Assembly,
    /// A SPIR-V binary, or an AMDGPU object file for a linker.
    #[default]
    Object,
    /// What a runtime loads as it is: a SPIR-V binary, or an AMDGPU code object (`.hsaco`).
    Loadable,
}

/// When a product and a sum may become one operation with one rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contraction {
    /// Only where the input calls `llvm.fma`.
    Off,
    /// Where the input allows it.
    #[default]
    On,
    /// Wherever it can be done.
    Fast,
}

/// What arithmetic does with denormal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Denormals {
    /// They count, as IEEE 754 has it.
    Keep,
    /// They may become zero.
    Flush,
    /// Either: the code is right whichever its caller has chosen.
    Dynamic,
}

impl From<Denormals> for settings::Denormals {
    fn from(denormals: Denormals) -> Self {
        match denormals {
            Denormals::Keep => Self::Keep,
            Denormals::Flush => Self::Flush,
            Denormals::Dynamic => Self::Dynamic,
        }
    }
}

/// A part of fast maths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Liberty {
    /// Reassociation, reciprocals and approximations, and ignoring the sign of zero.
    UnsafeMath,
    /// Assuming that there are no NaNs.
    NoNans,
    /// Assuming that there are no infinities.
    NoInfinities,
    /// Ignoring the sign of zero.
    NoSignedZeros,
    /// Approximating functions.
    ApproximateFunctions,
}

impl Liberty {
    pub(crate) fn flags(self) -> Flags {
        match self {
            Self::UnsafeMath => Flags::FAST_MATH - Flags::NNAN - Flags::NINF,
            Self::NoNans => Flags::NNAN,
            Self::NoInfinities => Flags::NINF,
            Self::NoSignedZeros => Flags::NSZ,
            Self::ApproximateFunctions => Flags::AFN,
        }
    }
}

/// A point in a pipeline, by the name of a pass.
#[derive(Clone, Debug)]
pub(crate) enum Boundary {
    Before(String),
    After(String),
}

impl Boundary {
    pub(crate) fn pass(&self) -> &str {
        let (Self::Before(pass) | Self::After(pass)) = self;
        pass
    }
}

/// Takes the name of a pass and the MIR text of a function after it.
type TraceFn = dyn Fn(&str, &str) + Send + Sync;

#[derive(Clone)]
pub(crate) struct Trace(pub(crate) Arc<TraceFn>);

impl fmt::Debug for Trace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Trace")
    }
}

/// The settings of a compilation. What is left unset comes from the module.
///
/// ```
/// let options = lanec::Options::new().cpu("gfx1100").file_type(lanec::FileType::Loadable);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) triple: Option<String>,
    pub(crate) cpu: Option<String>,
    pub(crate) features: String,
    pub(crate) level: OptLevel,
    pub(crate) file_type: FileType,
    pub(crate) libraries: Vec<Source>,
    pub(crate) device_libs: Option<PathBuf>,
    pub(crate) float: FloatSettings,
    pub(crate) code_object_version: Option<u32>,
    pub(crate) line_info: bool,
    pub(crate) verify: bool,
    pub(crate) omits_comments: bool,
    pub(crate) has_listing: bool,
    /// The SPIR-V extensions, each with `+` or `-`.
    pub(crate) spirv_extensions: Vec<String>,
    pub(crate) vulkan_profile: Option<String>,

    // The rest is for the command line alone: it names passes, which change between releases.
    pub(crate) start: Option<Boundary>,
    pub(crate) stop: Option<Boundary>,
    /// If there are any, no other pass runs.
    pub(crate) only: Vec<String>,
    pub(crate) trace: Option<Trace>,
    pub(crate) times_passes: bool,
}

impl Options {
    /// Settings for an object file at `-O2`, for the target that the module names.
    pub fn new() -> Self {
        Self::default()
    }

    /// The target, as `-mtriple` takes it: `spirv64`, `spirv32` or `amdgcn-amd-amdhsa`.
    pub fn triple(self, triple: impl Into<String>) -> Self {
        Self { triple: Some(triple.into()), ..self }
    }

    /// The chip, such as `gfx1100`. An AMD chip implies its triple.
    pub fn cpu(self, cpu: impl Into<String>) -> Self {
        Self { cpu: Some(cpu.into()), ..self }
    }

    /// The target's features, as `-mattr` takes them, such as `+wavefrontsize64`.
    pub fn features(self, features: impl Into<String>) -> Self {
        Self { features: features.into(), ..self }
    }

    /// How much to optimise.
    pub fn opt_level(self, level: OptLevel) -> Self {
        Self { level, ..self }
    }

    /// The form of the output.
    pub fn file_type(self, file_type: FileType) -> Self {
        Self { file_type, ..self }
    }

    /// Adds a library, of which only the functions and variables that the module needs are read.
    /// Where several libraries define a name, the first one's definition counts.
    pub fn link(mut self, library: Source) -> Self {
        self.libraries.push(library);
        self
    }

    /// Links ROCm's device libraries from the folder that holds `ocml.bc`, after all other libraries.
    /// They are read only for an AMDGPU module that calls something which it does not define.
    pub fn rocm_device_libs(self, folder: impl Into<PathBuf>) -> Self {
        Self { device_libs: Some(folder.into()), ..self }
    }

    /// The version of an AMDGPU code object, 5 or 6, where the module does not name one.
    pub fn code_object_version(self, version: u32) -> Self {
        Self { code_object_version: Some(version), ..self }
    }

    /// When products and sums are fused.
    pub fn contraction(self, contraction: Contraction) -> Self {
        Self { float: FloatSettings { contraction, ..self.float }, ..self }
    }

    /// What happens to denormal numbers in functions that do not say.
    pub fn denormals(self, denormals: Denormals) -> Self {
        Self { float: FloatSettings { denormals: Some(denormals.into()), ..self.float }, ..self }
    }

    /// The same for `float` alone.
    pub fn f32_denormals(self, denormals: Denormals) -> Self {
        Self { float: FloatSettings { denormals_f32: Some(denormals.into()), ..self.float }, ..self }
    }

    /// Whether every float operation counts as having LLVM's `fast` flag.
    pub fn fast_math(self, is_on: bool) -> Self {
        let liberties = if is_on { Flags::FAST_MATH } else { Flags::empty() };
        Self { float: FloatSettings { liberties, ..self.float }, ..self }
    }

    /// Whether every float operation may take this liberty.
    pub fn liberty(mut self, liberty: Liberty, is_on: bool) -> Self {
        self.float.liberties.set(liberty.flags(), is_on);
        self
    }

    /// Whether the device library's square root for OpenCL C is correctly rounded.
    pub fn exact_sqrt(self, exact_sqrt: bool) -> Self {
        Self { float: FloatSettings { exact_sqrt, ..self.float }, ..self }
    }

    /// The SPIR-V extensions to allow or forbid, as `-spirv-ext` takes them: `+SPV_a,-SPV_b`, `khr` or `all`.
    pub fn spirv_extensions(self, list: &str) -> Self {
        Self { spirv_extensions: list.split(',').map(str::to_owned).collect(), ..self }
    }

    /// What the Vulkan device has, as the JSON of a Vulkan profile. Modules then use it where that pays.
    pub fn vulkan_profile(self, json: impl Into<String>) -> Self {
        Self { vulkan_profile: Some(json.into()), ..self }
    }

    /// Whether the output also has the module's assembly, as its [`listing`](super::Output::listing).
    pub fn listing(self, has_listing: bool) -> Self {
        Self { has_listing, ..self }
    }

    /// Whether the output says which line each instruction comes from: by `OpLine` in SPIR-V, and by a DWARF
    /// line table for AMDGPU.
    pub fn line_info(self, line_info: bool) -> Self {
        Self { line_info, ..self }
    }

    /// Whether lanec checks its own work after each pass.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Whether GCN assembly explains itself in comments, which it does unless this says otherwise.
    pub fn comments(self, comments: bool) -> Self {
        Self { omits_comments: !comments, ..self }
    }

    /// Whether the output has assembly that says where its instructions come from.
    pub(crate) fn has_comments(&self) -> bool {
        let ends_early = self.stop.is_some() || !self.only.is_empty();
        (self.file_type == FileType::Assembly || self.has_listing) && !self.omits_comments && !ends_early
    }

    pub(crate) fn looks_between_passes(&self) -> bool {
        let names_passes = self.start.is_some() || self.stop.is_some() || !self.only.is_empty();
        names_passes || self.trace.is_some() || self.verify || self.times_passes
    }

    pub(crate) fn only_passes(&self) -> impl Iterator<Item = &str> {
        self.only.iter().map(String::as_str)
    }
}
