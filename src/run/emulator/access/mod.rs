//! Loads, stores and atomics in every address space.
//!
//! A [`Transfer`] says what an access does, and its encoding only how [`address`] finds the places.

mod address;
mod atomic;
mod spread;

pub(super) use self::address::scratch_descriptor;
pub(super) use self::spread::count_lanes;
use super::memory::{Memory, Place};
use super::scalar::{ones, sign_extend};
use super::state::{PerLane, State, lanes_in};
use super::worlds::{Worlds, decides};
use super::{JUNK, Result};
use crate::amdgpu::isa::{
    Features, Flags, Format, Instruction, Number, Operand, Reg, Slot, Subtarget, Transfer, Update,
};
use crate::run::ErrorKind;

const LARGEST_ACCESS: usize = 64;

enum Kind {
    Load { is_signed: bool },
    LoadToLds,
    Store,
    Atomic(Update),
}

pub(super) struct Access {
    kind: Kind,
    transfer: Transfer,
    /// An access is several pieces where each has an address, or a range check, of its own.
    pieces: usize,
    /// The size of one piece.
    bytes: usize,
    /// Which half of the register is transferred, as a shift, if only one is.
    half: Option<u32>,
    /// What a load leaves in the other half, unless it keeps that.
    other_half: Option<u32>,
    vector_address: Operand,
    base: Operand,
    scalar_offset: Operand,
    data: [Operand; 2],
}

/// Where each lane's part of each piece goes, in each world. It is kept to save allocations.
#[derive(Default)]
pub(super) struct Places([Vec<PerLane<Place>>; 2]);

/// Where an access has gone.
#[derive(Clone, Copy)]
pub(super) struct Footprint<'a> {
    pub(super) lanes: u64,
    /// The size of each piece.
    pub(super) bytes: usize,
    pub(super) pieces: &'a [PerLane<Place>],
}

impl Access {
    pub(super) fn of(inst: &Instruction, subtarget: Subtarget) -> Option<Self> {
        let (info, transfer) = (inst.opcode.info(), inst.opcode.transfer()?);
        let kind = match transfer.update {
            // No guide says where these put each element.
            _ if transfer.transposed.is_some_and(|bits| bits == 6 || info.format != Format::Ds) => {
                return None;
            }
            Some(update) => Kind::Atomic(update),
            None if info.is(Flags::TO_LDS) => Kind::LoadToLds,
            None if info.is(Flags::LOAD) => Kind::Load { is_signed: transfer.number == Number::Signed },
            None => Kind::Store,
        };
        let has_descriptor = inst.operand(Slot::Base).regs().count() == 4;
        let bytes =
            if has_descriptor && transfer.update.is_none() { transfer.bytes.min(4) } else { transfer.bytes };
        Some(Self {
            kind,
            transfer,
            pieces: if transfer.stride.is_some() { 2 } else { (transfer.bytes / bytes).into() },
            bytes: bytes.into(),
            half: transfer.half.map(|is_high| 16 * u32::from(is_high)),
            other_half: match subtarget.sram_ecc {
                Some(true) => Some(0),
                // Code that runs either way cannot count on either result.
                None if subtarget.has(Features::SRAM_ECC) => Some(u32::from_le_bytes([JUNK; 4])),
                _ => None,
            },
            vector_address: inst.operand(Slot::Address),
            base: inst.operand(Slot::Base),
            scalar_offset: inst.operand(Slot::Extra),
            data: [inst.operand(Slot::Data0), inst.operand(Slot::Data1)],
        })
    }

    pub(super) fn run<'p>(
        &self,
        inst: &Instruction,
        worlds: &mut Worlds,
        memory: &mut Memory<'_>,
        Places([places, second_places]): &'p mut Places,
    ) -> Result<Footprint<'p>> {
        let is_scalar = inst.opcode.info().format == Format::Smem;
        let lanes = if is_scalar { 1 } else { worlds.first.exec() };
        self.find_places(inst, &worlds.first, lanes, places)?;
        if let Some(second) = &worlds.second {
            self.find_places(inst, second, lanes, second_places)?;
            let differs =
                |lane: &usize| places.iter().zip(&*second_places).any(|(a, b)| a[*lane] != b[*lane]);
            if let Some(lane) = lanes_in(lanes).find(differs) {
                return Err(if is_scalar {
                    decides("an address")
                } else {
                    decides("an address").in_lane(lane)
                });
            }
        }
        let footprint = Footprint { lanes, bytes: self.bytes, pieces: places };
        if let Kind::LoadToLds = self.kind {
            return self.load_to_lds(inst, &worlds.first, places, memory).map(|()| footprint);
        }
        for (piece, places) in places.iter().enumerate() {
            for lane in lanes_in(lanes) {
                let done = self.move_piece(inst.defs[0], piece, lane, places[lane], worlds, memory);
                done.map_err(|error| if is_scalar { error } else { error.in_lane(lane) })?;
            }
        }
        if let Some(bits) = self.transfer.transposed {
            worlds.step(|state| spread::transpose(inst.defs[0], bits.into(), state))?;
        }
        Ok(footprint)
    }

    #[inline]
    fn move_piece(
        &self,
        result: Operand,
        piece: usize,
        lane: usize,
        place: Place,
        worlds: &mut Worlds,
        memory: &mut Memory<'_>,
    ) -> Result {
        let part_of = |operand: Operand| Some(operand.first_reg()?.offset((piece * self.bytes / 4) as u16));
        if let Place::Lds(offset) = place {
            memory.lds_loads.check(offset, self.bytes)?;
        }
        match self.kind {
            Kind::LoadToLds => Ok(()),
            Kind::Load { is_signed } => {
                let Some(dst) = part_of(result) else { return Ok(()) };
                if !self.load(dst, is_signed, lane, place, &mut worlds.first, memory, Worlds::FILLS[0])? {
                    worlds.split();
                }
                if let Some(second) = &mut worlds.second {
                    self.load(dst, is_signed, lane, place, second, memory, Worlds::FILLS[1])?;
                }
                Ok(())
            }
            Kind::Store => {
                let src = if self.transfer.stride.is_some() {
                    self.data[piece].first_reg()
                } else {
                    part_of(self.data[0])
                };
                self.store(src.expect("a store has data"), lane, place, worlds, memory)
            }
            Kind::Atomic(update) => self.update(update, result, lane, place, worlds, memory),
        }
    }

    /// Returns whether all the bytes exist.
    #[inline]
    #[expect(clippy::too_many_arguments, reason = "it runs once in each world")]
    fn load(
        &self,
        dst: Reg,
        is_signed: bool,
        lane: usize,
        place: Place,
        state: &mut State,
        memory: &mut Memory<'_>,
        fill: u8,
    ) -> Result<bool> {
        let mut bytes = [fill; LARGEST_ACCESS];
        let available = memory.read(place, state.scratch(lane))?;
        let is_whole = available.len() >= self.bytes;
        // A copy of a fixed size is much quicker.
        match available.first_chunk::<16>() {
            Some(chunk) if self.bytes <= 16 => bytes[..16].copy_from_slice(chunk),
            _ => bytes.iter_mut().zip(available).for_each(|(to, from)| *to = *from),
        }
        let dwords = bytes.as_chunks::<4>().0;
        let dword = |index: usize| u32::from_le_bytes(dwords[index]);
        if self.bytes >= 4 {
            (0..self.bytes / 4)
                .for_each(|index| state.set_dword(dst.offset(index as u16), lane, dword(index)));
            return Ok(is_whole);
        }
        let width = 8 * self.bytes as u64;
        let value =
            if is_signed { sign_extend(dword(0).into(), width) as u32 } else { dword(0) & !(!0 << width) };
        let old = self.other_half.unwrap_or(state.dword(dst, lane));
        let merge = |shift: u32| old & !(0xffff_u32 << shift) | (value & 0xffff) << shift;
        state.set_dword(dst, lane, self.half.map_or(value, merge));
        Ok(is_whole)
    }

    #[inline]
    fn store(
        &self,
        src: Reg,
        lane: usize,
        place: Place,
        worlds: &mut Worlds,
        memory: &mut Memory<'_>,
    ) -> Result {
        let data = |state: &State| {
            let mut dwords = [[0; 4]; 4];
            for (index, dword) in (0..).zip(&mut dwords[..self.bytes.div_ceil(4)]) {
                *dword = (state.dword(src.offset(index), lane) >> self.half.unwrap_or(0)).to_le_bytes();
            }
            dwords
        };
        let first = data(&worlds.first);
        let first = &first.as_flattened()[..self.bytes];
        let mut write =
            |state: &mut State, bytes: &[u8]| memory.store(place, lane, bytes, state.scratch(lane));
        if let Some(state) = &mut worlds.second {
            let second = data(state);
            match (place, &second.as_flattened()[..self.bytes]) {
                // Each world has its own scratch, so a spill decides nothing.
                (Place::Scratch(_), second) => write(state, second)?,
                (_, second) if second != first && place != Place::Nowhere => return Err(decides("a store")),
                _ => {}
            }
        }
        write(&mut worlds.first, first)
    }

    fn update(
        &self,
        update: Update,
        result: Operand,
        lane: usize,
        place: Place,
        worlds: &mut Worlds,
        memory: &mut Memory<'_>,
    ) -> Result {
        let operands = |state: &State| match self.data {
            // A compare-and-swap has both its values in one tuple.
            [Operand::Reg { first, count }, Operand::Off] if 4 * usize::from(count) > self.bytes => {
                [0, count / 2]
                    .map(|start| state.value(Operand::tuple(first.offset(start.into()), count / 2), lane))
            }
            data => data.map(|operand| state.value(operand, lane)),
        };
        if let Place::Global(address) | Place::Lds(address) | Place::Scratch(address) = place
            && !address.is_multiple_of(self.bytes as u64)
        {
            return Err(ErrorKind::Memory.because(format!("a misaligned atomic operation at {address:#x}")));
        }
        let is_private = matches!(place, Place::Scratch(_));
        if is_private && self.bytes == 8 {
            return Err(
                ErrorKind::Memory.because("a 64-bit atomic operation on scratch, which the chip drops")
            );
        }
        // One on a variable's last byte takes in bytes past the end, and must leave those as they are.
        let present = memory.read(place, worlds.first.scratch(lane))?.len().min(self.bytes);
        if present < self.bytes {
            worlds.split();
        }
        let mut news = [None; 2];
        let states = std::iter::once(&mut worlds.first).chain(worlds.second.as_deref_mut());
        for ((state, fill), new) in states.zip(Worlds::FILLS).zip(&mut news) {
            let mut old = [fill; 8];
            old[..present].copy_from_slice(&memory.read(place, state.scratch(lane))?[..present]);
            let old = u64::from_le_bytes(old) & ones(8 * self.bytes as u64);
            let value = atomic::apply(update, self.transfer, old, operands(state));
            let size =
                if present > 0 && value ^ old <= ones(8 * present as u64) { present } else { self.bytes };
            *new = Some((value & ones(8 * size as u64), size));
            result
                .regs()
                .zip([old, old >> 32])
                .for_each(|(reg, dword)| state.set_dword(reg, lane, dword as u32));
        }
        if !is_private && place != Place::Nowhere && news[1].is_some() && news[1] != news[0] {
            return Err(decides("a store"));
        }
        // Each world has its own scratch.
        let states = std::iter::once(&mut worlds.first).chain(worlds.second.as_deref_mut());
        for (state, (value, size)) in states.zip(news.into_iter().flatten()) {
            memory.store(place, lane, &value.to_le_bytes()[..size], state.scratch(lane))?;
        }
        Ok(())
    }
}
