//! The image and sampler objects that a kernel's arguments point to.
//!
//! They have the fields that ROCm's device library reads or writes. The texel format, whose code differs
//! with each generation, is not among them: the emulator knows an image by its whole descriptor.

use crate::amdgpu::isa::Generation;
use crate::run::{Addressing, ImageLayout, Sampler};

/// The hardware's descriptor, and then the channel type, the channel order and the width for the library.
pub(in super::super) fn image(address: u64, layout: ImageLayout, generation: Generation) -> [u32; 12] {
    let [width, height, depth] = layout.size.map(|size| size - 1);
    let (low_width, width) =
        if generation == Generation::Gfx9 { (0, width) } else { (width << 30, width >> 2) };
    let kind = 7 + layout.axes as u32;
    let order = [0, 1, 3, 0, 8][layout.channels];
    // HSA lists one more type than OpenCL, `UNORM_INT24`, in fifth place.
    let channel = layout.channel.number() + u32::from(layout.channel.number() >= 4);
    let base = [(address >> 8) as u32, (address >> 40) as u32 | low_width];
    [base[0], base[1], width | height << 14, kind << 28, depth, 0, 0, 0, channel, order, layout.size[0], 0]
}

const UNNORMALISED: u32 = 1 << 15;
const LINEAR: u32 = 1 << 20;

pub(in super::super) fn sampler(sampler: Sampler) -> [u32; 4] {
    let clamp = match sampler.addressing {
        Addressing::Repeat => 0,
        Addressing::Mirror => 1,
        Addressing::Edge => 2,
        Addressing::Border => 6,
    };
    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    [(clamp * 0o111) | flag(!sampler.is_normalised, UNNORMALISED), 0, flag(sampler.is_linear, LINEAR), 0]
}

/// The sampler that a descriptor stands for, and the channels of its border as bits: those that are one.
pub(super) fn read_sampler(dwords: &[u32]) -> Option<(Sampler, u8)> {
    let addressing = match dwords[0] & 0o777 {
        0o000 => Addressing::Repeat,
        0o111 => Addressing::Mirror,
        0o222 => Addressing::Edge,
        0o666 => Addressing::Border,
        _ => return None,
    };
    let sampler =
        Sampler::new(addressing).normalised(dwords[0] & UNNORMALISED == 0).linear(dwords[2] & LINEAR != 0);
    Some((sampler, *[0, 0b1000, 0b1111].get(dwords[3] as usize >> 30)?))
}
