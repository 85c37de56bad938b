//! Image instructions, on images of one level and no layers.

pub(super) mod descriptor;
mod texels;

use half::f16;
use smallvec::SmallVec;

pub(super) use self::texels::Image;
use self::texels::Texel;
use super::Result;
use super::code::unsupported;
use super::counts::Counts;
use super::dispatch::Dispatch;
use super::memory::Memory;
use super::scoreboard::{Scoreboard, Use};
use super::state::{State, lanes_in};
use super::worlds::{Worlds, decides};
use crate::amdgpu::isa::{Flags, Generation, Instruction, ModifierFlags, Opcode, Reg, Slot};
use crate::run::ErrorKind;

type Dwords = SmallVec<[u32; 8]>;

/// An instruction together with the image that its descriptor names.
struct Transfer<'a> {
    inst: &'a Instruction,
    image: Image,
    coordinates: SmallVec<[Reg; 3]>,
}

pub(super) fn run(
    inst: &Instruction,
    worlds: &mut Worlds,
    memory: &mut Memory<'_>,
    dispatch: &Dispatch<'_>,
    loads: &Scoreboard,
) -> Result {
    let transfer = Transfer::new(inst, &worlds.first, dispatch)?;
    dispatch.counts.grant(Counts::covering(transfer.coordinates.iter().copied(), 0, dispatch.subtarget))?;
    // Its own result is pending already, and may take the place of its address.
    let mut others =
        transfer.coordinates.iter().filter(|&&reg| inst.defs[0].regs().all(|result| result != reg));
    others.try_for_each(|&reg| loads.check(reg, Use::READ))?;
    lanes_in(worlds.first.exec())
        .try_for_each(|lane| transfer.run(lane, worlds, memory).map_err(|error| error.in_lane(lane)))
}

fn dwords(regs: impl Iterator<Item = Reg>, state: &State, lane: usize) -> Dwords {
    regs.map(|reg| state.dword(reg, lane)).collect()
}

/// Splits each dword in two, if the values are of 16 bits.
fn unpack(dwords: Dwords, are_halves: bool) -> Dwords {
    if are_halves { dwords.iter().flat_map(|dword| [dword & 0xffff, dword >> 16]).collect() } else { dwords }
}

fn widen(half: u32) -> f32 {
    f16::from_bits(half as u16).into()
}

impl<'a> Transfer<'a> {
    fn new(inst: &'a Instruction, state: &State, dispatch: &Dispatch<'_>) -> Result<Self> {
        let generation = state.subtarget.chip.generation;
        let resource = dwords(inst.operand(Slot::Base).regs(), state, 0);
        let matches = |image: &&Image| {
            descriptor::image(image.address, image.layout, generation).starts_with(&resource)
        };
        let image = dispatch.images.iter().find(matches);
        let &image =
            image.ok_or_else(|| ErrorKind::Memory.because("the descriptor is that of no image argument"))?;
        let count = image.layout.axes.div_ceil(1 + usize::from(inst.mods.has(ModifierFlags::A16)));
        // With one level, gradients have nothing to choose.
        let gradients = if inst.opcode == Opcode::IMAGE_SAMPLE_D { 2 * image.layout.axes } else { 0 };
        let coordinates = match inst.address_regs().next() {
            _ if inst.opcode == Opcode::IMAGE_GET_RESINFO => SmallVec::new(),
            // There, only the descriptor says how many there are.
            Some(first) if generation == Generation::Gfx9 => {
                (gradients..gradients + count).map(|index| first.offset(index as u16)).collect()
            }
            _ if inst.mods.dim as usize + 1 == image.layout.axes => {
                inst.address_regs().skip(gradients).take(count).collect()
            }
            _ => return Err(ErrorKind::Memory.because(format!("the image has {} axes", image.layout.axes))),
        };
        Ok(Self { inst, image, coordinates })
    }

    fn run(&self, lane: usize, worlds: &mut Worlds, memory: &mut Memory<'_>) -> Result {
        let Self { inst, image, .. } = *self;
        let (address, data) = self.inputs(&worlds.first, lane);
        match worlds.second.as_ref().map(|second| self.inputs(second, lane)) {
            Some((other, _)) if other != address => return Err(decides("an address")),
            Some((_, other)) if other != data => return Err(decides("a store")),
            _ => {}
        }
        let point = address.map(|it| i64::from(it.cast_signed()));
        let texel = match inst.opcode {
            _ if inst.opcode.info().is(Flags::STORE) => return image.write(point, data, memory),
            Opcode::IMAGE_GET_RESINFO => {
                [image.layout.size[0], image.layout.size[1], image.layout.size[2], 1]
            }
            Opcode::IMAGE_GATHER4_LZ => return Err(unsupported()),
            Opcode::IMAGE_LOAD | Opcode::IMAGE_LOAD_MIP => image.read(point, memory)?.unwrap_or_default(),
            _ => {
                let sampler = dwords(inst.operand(Slot::Extra).regs(), &worlds.first, 0);
                let (sampler, border) = descriptor::read_sampler(&sampler).ok_or_else(unsupported)?;
                let sampler =
                    sampler.normalised(sampler.is_normalised && !inst.mods.has(ModifierFlags::UNORM));
                let float = if inst.mods.has(ModifierFlags::A16) { widen } else { f32::from_bits };
                image.sample(address.map(float), sampler, border, memory)?
            }
        };
        let results = self.results(texel);
        worlds.step(|state| {
            inst.defs[0].regs().zip(&results).for_each(|(reg, &dword)| state.set_dword(reg, lane, dword));
            Ok(())
        })
    }

    fn channels(&self) -> impl Iterator<Item = usize> {
        lanes_in(self.inst.mods.dmask.into())
    }

    /// The coordinates, and the channels to store.
    fn inputs(&self, state: &State, lane: usize) -> ([u32; 3], Texel) {
        let (mods, layout) = (self.inst.mods, self.image.layout);
        let given =
            unpack(dwords(self.coordinates.iter().copied(), state, lane), mods.has(ModifierFlags::A16));
        let address =
            [0, 1, 2].map(|axis| given.get(axis).filter(|_| axis < layout.axes).copied().unwrap_or(0));
        let mut data =
            unpack(dwords(self.inst.operand(Slot::Data0).regs(), state, lane), mods.has(ModifierFlags::D16));
        if mods.has(ModifierFlags::D16) && self.image.holds_floats() {
            data.iter_mut().for_each(|value| *value = widen(*value).to_bits());
        }
        // The channels that are left out are zero; from gfx12 on, they repeat the first.
        let repeats = state.subtarget.chip.generation >= Generation::Gfx12;
        let mut texel = [data.first().filter(|_| repeats).copied().unwrap_or(0); 4];
        self.channels().zip(data).for_each(|(channel, value)| texel[channel] = value);
        texel[layout.channels..].fill(0);
        (address, texel)
    }

    fn results(&self, texel: Texel) -> Dwords {
        let values: Dwords = self.channels().map(|channel| texel[channel]).collect();
        if !self.inst.mods.has(ModifierFlags::D16) {
            return values;
        }
        let narrow = |value: u32| {
            if self.image.holds_floats() {
                f16::from_f32(f32::from_bits(value)).to_bits()
            } else {
                value as u16
            }
        };
        values
            .chunks(2)
            .map(|pair| pair.iter().rev().fold(0, |dword, &value| dword << 16 | u32::from(narrow(value))))
            .collect()
    }
}
