//! How each encoding forms its addresses.

use super::super::Result;
use super::super::code::unsupported;
use super::super::memory::{LAUNCH_SCRATCH, PRIVATE_APERTURE, Place, SHARED_APERTURE, WAVE_SCRATCH};
use super::super::state::{PerLane, State, lanes_in};
use super::Access;
use crate::amdgpu::isa::{Format, Generation, Instruction, ModifierFlags, Operand};
use crate::run::ErrorKind;

impl Access {
    /// Fills in the places of the given lanes, for each piece.
    pub(super) fn find_places(
        &self,
        inst: &Instruction,
        state: &State,
        lanes: u64,
        places: &mut Vec<PerLane<Place>>,
    ) -> Result {
        places.resize(self.pieces, [Place::Nowhere; _]);
        let offset = i64::from(inst.mods.offset).cast_unsigned();
        let (base, scalar_offset) = (state.scalar(self.base), state.scalar(self.scalar_offset));
        let generation = state.subtarget.chip.generation;
        let vector = |lane| state.value(self.vector_address, lane);
        let sum = |lane| base.wrapping_add(vector(lane)).wrapping_add(offset);
        for (piece, places) in places.iter_mut().enumerate() {
            let within = (piece * self.bytes) as u64;
            match (inst.opcode.info().format, self.base) {
                (Format::Smem, Operand::Reg { count: 4, .. }) => {
                    let buffer = Buffer::read(self.base, state);
                    places[0] = buffer
                        .scalar_place(u64::from(offset as u32) + scalar_offset + within, self.bytes as u64);
                }
                (Format::Smem, _) => {
                    let address = base.wrapping_add(offset).wrapping_add(scalar_offset);
                    if !address.is_multiple_of(self.bytes.min(4) as u64) {
                        return Err(
                            ErrorKind::Memory.because(format!("a misaligned scalar load at {address:#x}"))
                        );
                    }
                    if state.subtarget.may_replay()
                        && !address.is_multiple_of(self.bytes as u64)
                        && overwrites_address(inst)
                    {
                        return Err(ErrorKind::Hazard.because(
                            "a scalar load that may span two pages overwrites its address, so it cannot be replayed",
                        ));
                    }
                    places[0] = Place::Global(address);
                }
                (Format::Ds, _) => {
                    let offset = self
                        .transfer
                        .stride
                        .map_or(offset as u32, |stride| (offset as u32 >> (8 * piece) & 255) * stride);
                    fill(places, lanes, |lane| {
                        Ok(Place::Lds((vector(lane) as u32).wrapping_add(offset).into()))
                    })?;
                }
                (Format::Global, _) => fill(places, lanes, |lane| Ok(Place::Global(sum(lane))))?,
                (Format::Scratch, _) => fill(places, lanes, |lane| {
                    let has_both = self.base != Operand::Off && self.vector_address != Operand::Off;
                    if has_both
                        && generation == Generation::Gfx11
                        && vector(lane) % 4 + base.wrapping_add(offset) % 4 > 3
                    {
                        return Err(ErrorKind::Hazard
                            .because("gfx11 loses the carry out of a scratch address's two low bits"));
                    }
                    // Only from gfx12 on may the registers be negative.
                    scratch(
                        if generation < Generation::Gfx12 { sum(lane) } else { u64::from(sum(lane) as u32) },
                        state,
                    )
                })?,
                (Format::Flat, _) => fill(places, lanes, |lane| {
                    // The offset has no say in which memory it is.
                    Ok(match vector(lane) >> 32 << 32 {
                        SHARED_APERTURE => Place::Lds(sum(lane).wrapping_sub(SHARED_APERTURE)),
                        PRIVATE_APERTURE => scratch(sum(lane).wrapping_sub(PRIVATE_APERTURE), state)?,
                        _ => Place::Global(sum(lane)),
                    })
                })?,
                (Format::Mubuf, _) => {
                    let buffer = Buffer::read(self.base, state);
                    fill(places, lanes, |lane| {
                        let (index, vector_offset) = match vector(lane) {
                            both if inst.mods.has(ModifierFlags::IDXEN) => (both as u32, (both >> 32) as u32),
                            vector_offset => (0, vector_offset as u32),
                        };
                        let offset = vector_offset.wrapping_add((offset + within) as u32);
                        if buffer.is_scratch {
                            return buffer.scratch_place(offset, scalar_offset, state.lanes() as u64);
                        }
                        buffer.place(index.into(), offset.into(), scalar_offset, self.bytes as u64)
                    })?;
                }
                _ => return Err(unsupported()),
            }
        }
        Ok(())
    }
}

fn overwrites_address(inst: &Instruction) -> bool {
    let mut sources = inst.srcs.iter().filter_map(|src| src.span());
    inst.defs[0].span().is_some_and(|result| sources.any(|source| source.overlaps(result)))
}

#[inline]
fn fill(places: &mut PerLane<Place>, lanes: u64, place: impl Fn(usize) -> Result<Place>) -> Result {
    for lane in lanes_in(lanes) {
        places[lane] = place(lane).map_err(|error| error.in_lane(lane))?;
    }
    Ok(())
}

#[inline]
fn scratch(offset: u64, state: &State) -> Result<Place> {
    if state.has_scratch_base() {
        return Ok(Place::Scratch(offset));
    }
    Err(ErrorKind::Memory.because("FLAT_SCRATCH does not point at the wave's scratch"))
}

/// The bits of a descriptor's second and fourth dword that interleave the lanes' memory.
const SWIZZLED: u32 = 1 << 31;
const ADDS_LANE: u32 = 1 << 23;

/// The private segment buffer, as the runtime gives it to a kernel.
pub(in super::super) fn scratch_descriptor() -> [u32; 4] {
    [LAUNCH_SCRATCH as u32, (LAUNCH_SCRATCH >> 32) as u32 | SWIZZLED, u32::MAX, ADDS_LANE]
}

/// A buffer resource descriptor.
struct Buffer {
    base: u64,
    stride: u64,
    records: u64,
    is_swizzled: bool,
    is_scratch: bool,
    /// `OOB_SELECT`: which range check applies.
    check: u32,
}

impl Buffer {
    fn read(descriptor: Operand, state: &State) -> Self {
        let mut dwords = descriptor.regs().map(|reg| state.dword(reg, 0));
        let [low, high, records, flags] = [(); 4].map(|()| dwords.next().unwrap_or(0));
        let stride = u64::from(high >> 16 & 0x3fff);
        Self {
            base: u64::from(low) | u64::from(high & 0xffff) << 32,
            stride,
            records: records.into(),
            is_swizzled: high & SWIZZLED != 0 || flags & ADDS_LANE != 0,
            is_scratch: high & SWIZZLED != 0 && flags & ADDS_LANE != 0,
            check: match state.subtarget.chip.generation {
                Generation::Gfx9 => {
                    if stride == 0 {
                        3
                    } else {
                        1
                    }
                }
                _ => flags >> 28 & 3,
            },
        }
    }

    /// The base and the scalar offset count the bytes of all lanes together.
    fn scratch_place(&self, offset: u32, scalar_offset: u64, lanes: u64) -> Result<Place> {
        match u32::try_from((self.base + scalar_offset).wrapping_sub(WAVE_SCRATCH)).map(u64::from) {
            Ok(frame) if frame.is_multiple_of(4 * lanes) => {
                Ok(Place::Scratch(frame / lanes + u64::from(offset)))
            }
            _ => Err(ErrorKind::Memory.because("the buffer descriptor does not point at the wave's scratch")),
        }
    }

    fn scalar_place(&self, offset: u64, size: u64) -> Place {
        let is_inside = offset + size <= self.records * self.stride.max(1);
        if is_inside { Place::Global((self.base + offset) & !(size - 1)) } else { Place::Nowhere }
    }

    fn place(&self, index: u64, offset: u64, scalar_offset: u64, size: u64) -> Result<Place> {
        let is_inside = match self.check {
            _ if self.is_swizzled => return Err(unsupported()),
            0 => index < self.records && offset + size <= self.stride,
            1 => index < self.records,
            2 => self.records != 0,
            _ => offset + size + scalar_offset <= self.records,
        };
        let address = self.base + scalar_offset + index * self.stride + offset;
        Ok(if is_inside { Place::Global(address) } else { Place::Nowhere })
    }
}
