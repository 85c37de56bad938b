//! How each encoding forms its addresses.

use super::super::Result;
use super::super::code::unsupported;
use super::super::memory::{PRIVATE_APERTURE, Place, SHARED_APERTURE};
use super::super::state::{PerLane, State, lanes_in};
use super::Access;
use crate::amdgpu::isa::{Format, Instruction, ModifierFlags, Operand};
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
        let vector = |lane| state.value(self.vector_address, lane);
        let sum = |lane| base.wrapping_add(vector(lane)).wrapping_add(offset);
        for (piece, places) in places.iter_mut().enumerate() {
            let within = (piece * self.bytes) as u64;
            match (inst.opcode.info().format, self.base) {
                (Format::Smem, Operand::Reg { count: 4, .. }) => {
                    let buffer = Buffer::read(self.base, state);
                    places[0] = buffer.scalar_place(offset + scalar_offset + within, self.bytes as u64);
                }
                (Format::Smem, _) => {
                    let address = base.wrapping_add(offset).wrapping_add(scalar_offset);
                    if !address.is_multiple_of(self.bytes.min(4) as u64) {
                        return Err(
                            ErrorKind::Memory.because(format!("a misaligned scalar load at {address:#x}"))
                        );
                    }
                    places[0] = Place::Global(address);
                }
                (Format::Ds, _) => {
                    let offset = self
                        .stride
                        .map_or(offset as u32, |stride| (offset as u32 >> (8 * piece) & 255) * stride);
                    fill(places, lanes, |lane| {
                        Ok(Place::Lds((vector(lane) as u32).wrapping_add(offset).into()))
                    })?;
                }
                (Format::Global, _) => fill(places, lanes, |lane| Ok(Place::Global(sum(lane))))?,
                (Format::Scratch, _) => fill(places, lanes, |lane| Ok(Place::Scratch(sum(lane))))?,
                (Format::Flat, _) => fill(places, lanes, |lane| {
                    // The offset has no say in which memory it is.
                    Ok(match vector(lane) >> 32 << 32 {
                        SHARED_APERTURE => Place::Lds(sum(lane).wrapping_sub(SHARED_APERTURE)),
                        PRIVATE_APERTURE => Place::Scratch(sum(lane).wrapping_sub(PRIVATE_APERTURE)),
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
                        buffer.place(index.into(), offset.into(), scalar_offset, self.bytes as u64)
                    })?;
                }
                _ => return Err(unsupported()),
            }
        }
        Ok(())
    }
}

#[inline]
fn fill(places: &mut PerLane<Place>, lanes: u64, place: impl Fn(usize) -> Result<Place>) -> Result {
    for lane in lanes_in(lanes) {
        places[lane] = place(lane).map_err(|error| error.in_lane(lane))?;
    }
    Ok(())
}

/// A buffer resource descriptor.
struct Buffer {
    base: u64,
    stride: u64,
    records: u64,
    is_swizzled: bool,
    /// `OOB_SELECT`: which range check applies.
    check: u32,
}

impl Buffer {
    fn read(descriptor: Operand, state: &State) -> Self {
        let mut dwords = descriptor.regs().map(|reg| state.dword(reg, 0));
        let [low, high, records, flags] = [(); 4].map(|()| dwords.next().unwrap_or(0));
        Self {
            base: u64::from(low) | u64::from(high & 0xffff) << 32,
            stride: u64::from(high >> 16 & 0x3fff),
            records: records.into(),
            is_swizzled: high >> 30 != 0 || flags >> 23 & 1 != 0,
            check: flags >> 28 & 3,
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
