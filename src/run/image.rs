//! The images and samplers that a kernel can be given.

use crate::spirv::sampler;
use crate::spirv::vulkan::reflection::{FIRST_CHANNEL_ORDER, FIRST_CHANNEL_TYPE};

/// How one channel of a texel is stored. A `Unorm` reads as a float from zero to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum Channel {
    Unorm8,
    Unorm16,
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    F16,
    F32,
}

impl Channel {
    /// Its size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Unorm8 | Self::I8 | Self::U8 => 1,
            Self::Unorm16 | Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    /// Its place among OpenCL's channel types, from `CL_SNORM_INT8` on.
    pub(super) const fn number(self) -> u32 {
        [2, 3, 7, 8, 9, 10, 11, 12, 13, 14][self as usize]
    }
}

/// The size of an image and the format of its texels, which lie row after row with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    pub(super) axes: usize,
    pub(super) size: [u32; 3],
    pub(super) channels: usize,
    pub(super) channel: Channel,
}

impl ImageLayout {
    /// Takes one to three sizes of up to 16,384 (a depth of up to 8,192), and 1, 2 or 4 channels: R, RG or RGBA.
    pub fn new(size: &[u32], channels: usize, channel: Channel) -> Option<Self> {
        let fits = size.iter().zip([1 << 14, 1 << 14, 1 << 13]).all(|(size, most)| (1..=most).contains(size));
        let is_valid = (1..=3).contains(&size.len()) && fits && [1, 2, 4].contains(&channels);
        let padded = std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1));
        is_valid.then_some(Self { axes: size.len(), size: padded, channels, channel })
    }

    /// The size of all its texels.
    pub fn bytes(self) -> usize {
        self.size.iter().fold(self.texel_bytes(), |bytes, &size| bytes.saturating_mul(size as usize))
    }

    /// OpenCL's channel order and channel type.
    pub(super) fn opencl_format(self) -> [u16; 2] {
        let order = FIRST_CHANNEL_ORDER + [0, 2, 5][self.channels / 2];
        [order, FIRST_CHANNEL_TYPE + self.channel.number()].map(|number| number as u16)
    }

    pub(super) const fn texel_bytes(self) -> usize {
        self.channels * self.channel.size()
    }
}

/// What a coordinate outside an image reads, in the order of OpenCL's codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Addressing {
    /// The nearest texel on the edge.
    Edge,
    /// Zeros.
    Border,
    /// The image repeats. Coordinates must be normalised.
    Repeat,
    /// Every other repeat is mirrored.
    Mirror,
}

/// How a kernel samples an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Sampler {
    pub(super) addressing: Addressing,
    pub(super) is_normalised: bool,
    pub(super) is_linear: bool,
}

impl Sampler {
    /// Takes the nearest texel, with coordinates in texels.
    pub const fn new(addressing: Addressing) -> Self {
        Self { addressing, is_normalised: false, is_linear: false }
    }

    /// Sets whether coordinates go from zero to one.
    pub const fn normalised(self, is_normalised: bool) -> Self {
        Self { is_normalised, ..self }
    }

    /// Sets whether it interpolates between texels.
    pub const fn linear(self, is_linear: bool) -> Self {
        Self { is_linear, ..self }
    }

    /// As OpenCL C spells it with `CLK_*` flags.
    pub(super) fn bits(self) -> u32 {
        let addressing = match self.addressing {
            Addressing::Edge => sampler::CLAMP_TO_EDGE,
            Addressing::Border => sampler::CLAMP,
            Addressing::Repeat => sampler::REPEAT,
            Addressing::Mirror => sampler::MIRRORED_REPEAT,
        };
        let coordinates = if self.is_normalised { sampler::NORMALISED } else { 0 };
        let filter = if self.is_linear { sampler::LINEAR } else { sampler::NEAREST };
        (coordinates | addressing | filter) as u32
    }
}
