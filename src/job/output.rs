//! What a compilation gives.

use std::time::Duration;

/// A compiled module.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub(crate) bytes: Vec<u8>,
    /// The usual extension of a file with these bytes.
    pub(crate) extension: &'static str,
    pub(crate) kernels: Vec<KernelStats>,
    pub(crate) listing: Option<String>,
    pub(crate) reflection: Option<String>,
    pub(crate) times: Vec<PassTime>,
}

impl Output {
    pub(crate) fn new(bytes: impl Into<Vec<u8>>, extension: &'static str) -> Self {
        Self { bytes: bytes.into(), extension, ..Self::default() }
    }

    /// The contents of the output file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The contents of the output file.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The module's assembly, if [`Options::listing`](super::Options::listing) asked for it.
    pub fn listing(&self) -> Option<&str> {
        self.listing.as_deref()
    }

    /// For Vulkan, JSON that tells a host how to launch the kernels. See `docs/vulkan.md`.
    pub fn reflection(&self) -> Option<&str> {
        self.reflection.as_deref()
    }

    /// The module's kernels, in the order of the input.
    pub fn kernels(&self) -> &[KernelStats] {
        &self.kernels
    }
}

/// What one kernel takes of the chip. SPIR-V leaves that to the driver, so there only the name is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelStats {
    /// The name under which a runtime finds the kernel.
    pub name: String,
    /// The size of its machine code.
    pub code_bytes: Option<u64>,
    /// The scalar registers that it uses.
    pub sgprs: Option<u32>,
    /// The vector registers that it uses.
    pub vgprs: Option<u32>,
    /// The local memory of each work-group, without that of `local` arguments.
    pub local_bytes: Option<u32>,
    /// The private memory of each work-item, spills included.
    pub scratch_bytes: Option<u32>,
    /// How many of its waves fit on one SIMD, as far as registers decide that.
    pub occupancy: Option<u32>,
}

impl KernelStats {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct PassTime {
    pub(crate) name: String,
    pub(crate) time: Duration,
}

impl PassTime {
    pub(crate) fn new(name: &str, time: Duration) -> Self {
        Self { name: name.to_owned(), time }
    }
}
