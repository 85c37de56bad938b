//! What a caller can ask for.

use std::fmt;
use std::sync::Arc;

use super::Source;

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
    pub(crate) verify: bool,
    pub(crate) omits_comments: bool,
    /// The SPIR-V extensions, each with `+` or `-`.
    pub(crate) spirv_extensions: Vec<String>,

    // The rest is for the command line alone: it names passes, which change between releases.
    pub(crate) start: Option<Boundary>,
    pub(crate) stop: Option<Boundary>,
    /// If there are any, no other pass runs.
    pub(crate) only: Vec<String>,
    pub(crate) trace: Option<Trace>,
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

    /// Whether lanec checks its own work after each pass.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Whether GCN assembly explains itself in comments, which it does unless this says otherwise.
    pub fn comments(self, comments: bool) -> Self {
        Self { omits_comments: !comments, ..self }
    }

    pub(crate) fn only_passes(&self) -> impl Iterator<Item = &str> {
        self.only.iter().map(String::as_str)
    }
}
