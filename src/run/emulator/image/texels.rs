//! Reads, writes and filters an image's texels. Each channel is a dword, as in a register.

use half::f16;

use super::super::Result;
use super::super::memory::{Memory, Place};
use super::super::scalar::sign_extend;
use crate::run::{Addressing, Channel, ImageLayout, Sampler};

pub(super) type Texel = [u32; 4];

#[derive(Clone, Copy)]
pub(in super::super) struct Image {
    pub(in super::super) address: u64,
    pub(in super::super) layout: ImageLayout,
}

impl Image {
    pub(super) fn holds_floats(self) -> bool {
        matches!(self.layout.channel, Channel::Unorm8 | Channel::Unorm16 | Channel::F16 | Channel::F32)
    }

    fn one(self) -> u32 {
        if self.holds_floats() { 1f32.to_bits() } else { 1 }
    }

    fn place(self, point: [i64; 3]) -> Option<Place> {
        let index = point.iter().zip(self.layout.size).rev().try_fold(0, |index, (&at, size)| {
            Some(index * u64::from(size) + u64::try_from(at).ok().filter(|&at| at < size.into())?)
        })?;
        Some(Place::Global(self.address + index * self.layout.texel_bytes() as u64))
    }

    /// Nothing, if the point is outside.
    pub(super) fn read(self, point: [i64; 3], memory: &mut Memory<'_>) -> Result<Option<Texel>> {
        let Some(place) = self.place(point) else { return Ok(None) };
        let (channel, mut texel) = (self.layout.channel, [0, 0, 0, self.one()]);
        for (value, bytes) in
            texel[..self.layout.channels].iter_mut().zip(memory.read(place, &[])?.chunks(channel.size()))
        {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
            *value = match channel {
                Channel::Unorm8 => (bits as f32 / 255.0).to_bits(),
                Channel::Unorm16 => (bits as f32 / 65535.0).to_bits(),
                Channel::F16 => f16::from_bits(bits as u16).to_f32().to_bits(),
                Channel::I8 | Channel::I16 => sign_extend(bits.into(), 8 * channel.size() as u64) as u32,
                _ => bits,
            };
        }
        Ok(Some(texel))
    }

    /// Does nothing if the point is outside.
    pub(super) fn write(self, point: [i64; 3], texel: Texel, memory: &mut Memory<'_>) -> Result {
        let (channel, place) = (self.layout.channel, self.place(point).unwrap_or_default());
        let Some(bytes) = memory.write(place, self.layout.texel_bytes(), &mut [])? else { return Ok(()) };
        let most = u32::MAX >> (32 - 8 * channel.size());
        for (bytes, value) in bytes.chunks_mut(channel.size()).zip(texel) {
            let (float, largest) = (f32::from_bits(value), (most / 2).cast_signed());
            let bits = match channel {
                Channel::Unorm8 | Channel::Unorm16 => {
                    (float.clamp(0.0, 1.0) * most as f32).round_ties_even() as u32
                }
                Channel::F16 => f16::from_f32(float).to_bits().into(),
                Channel::I8 | Channel::I16 => value.cast_signed().clamp(!largest, largest).cast_unsigned(),
                _ => value.min(most),
            };
            bytes.copy_from_slice(&bits.to_le_bytes()[..channel.size()]);
        }
        Ok(())
    }

    /// The weights are exact, where the hardware's have eight bits.
    pub(super) fn sample(
        self,
        point: [f32; 3],
        sampler: Sampler,
        border: u8,
        memory: &mut Memory<'_>,
    ) -> Result<Texel> {
        let ImageLayout { axes, size, .. } = self.layout;
        let is_linear = sampler.is_linear && self.holds_floats();
        let position = [0, 1, 2].map(|axis| {
            match point[axis] * if sampler.is_normalised { size[axis] as f32 } else { 1.0 } {
                at if at.is_nan() || axis >= axes => 0.0,
                at => f64::from(at).clamp(-1e9, 1e9) - if is_linear { 0.5 } else { 0.0 },
            }
        });
        let mut fetch = |corner: usize| {
            let point = [0, 1, 2].map(|axis| {
                let index = position[axis].floor() as i64 + (corner >> axis & 1) as i64;
                wrap(index, size[axis].into(), sampler.addressing)
            });
            let outside = [0, 1, 2, 3].map(|channel| u32::from(border >> channel & 1) * self.one());
            self.read(point, memory).map(|texel| texel.unwrap_or(outside))
        };
        if !is_linear {
            return fetch(0);
        }
        let mut sum = [0.0; 4];
        for corner in 0..1 << axes {
            let share = |axis: usize| {
                (position[axis] - position[axis].floor() - f64::from(corner >> axis & 1 == 0)).abs()
            };
            let weight: f64 = (0..axes).map(share).product();
            for (sum, value) in sum.iter_mut().zip(fetch(corner)?).filter(|_| weight != 0.0) {
                *sum += weight * f64::from(f32::from_bits(value));
            }
        }
        Ok(sum.map(|value| (value as f32).to_bits()))
    }
}

fn wrap(index: i64, size: i64, addressing: Addressing) -> i64 {
    match addressing {
        Addressing::Edge => index.clamp(0, size - 1),
        Addressing::Border => index,
        Addressing::Repeat => index.rem_euclid(size),
        Addressing::Mirror => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
    }
}
