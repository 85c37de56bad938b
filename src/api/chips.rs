//! What a program can ask about AMD chips, and bundles of code for several.

use std::fmt;

use super::{Error, ErrorKind};
use crate::amdgpu::isa::{self, Features};
use crate::amdgpu::object::bundle;

/// An AMD chip that lanec compiles for.
#[derive(Clone, Copy)]
pub struct Chip(&'static isa::Chip);

impl Chip {
    /// Each of them, with the generic targets.
    pub fn all() -> impl Iterator<Item = Self> {
        isa::Chip::ALL.iter().map(|&chip| Self(chip))
    }

    /// As [`Options::cpu`](super::Options::cpu) takes it.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The most local memory that a work-group can have.
    pub fn local_bytes(self) -> u32 {
        self.0.lds_bytes
    }

    /// The lanes that its waves can have. The default comes first.
    pub fn wave_sizes(self) -> &'static [u32] {
        if self.0.has(Features::WAVE32) { &[32, 64] } else { &[64] }
    }
}

impl fmt::Debug for Chip {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// Packs code objects for different chips into one file, from which HIP's runtime picks.
///
/// # Errors
///
/// If one is no code object of a known chip, or two are for the same.
pub fn offload_bundle(code_objects: &[&[u8]]) -> Result<Vec<u8>, Error> {
    bundle::write(code_objects).map_err(|problem| Error::new(ErrorKind::Usage, problem))
}
