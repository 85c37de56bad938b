//! Loads, stores and atomics in every address space.
//!
//! Mnemonics spell out what an access does (`ds_load_u8_d16_hi`, `global_atomic_min_i64`), so [`Access::of`]
//! reads that from their words, and the encoding only decides how [`address`] finds the places.

mod address;
mod atomic;

pub(super) use self::address::scratch_descriptor;
use self::atomic::Atomic;
use super::memory::{Memory, Place};
use super::scalar::sign_extend;
use super::state::{PerLane, State, lanes_in};
use super::worlds::{Worlds, decides};
use super::{JUNK, Result};
use crate::amdgpu::isa::{Features, Flags, Format, Instruction, Operand, Reg, Slot, Subtarget};
use crate::run::ErrorKind;

const LARGEST_ACCESS: usize = 64;

enum Kind {
    Load { is_signed: bool },
    Store,
    Atomic(Atomic),
}

pub(super) struct Access {
    kind: Kind,
    /// An access is several pieces where each has an address, or a range check, of its own.
    pieces: usize,
    /// The size of one piece.
    bytes: usize,
    /// The bytes between the elements that the two offsets of a `ds_*_2addr_*` count.
    stride: Option<u32>,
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

impl Access {
    pub(super) fn of(inst: &Instruction, subtarget: Subtarget) -> Option<Self> {
        let info = inst.opcode.info();
        let words: Vec<&str> = info.name.split('_').collect();
        let has = |word| words.contains(&word);
        let (letter, bits) = words.iter().find_map(|word| {
            let (letter, bits) = word.split_at_checked(1)?;
            Some((letter, bits.parse::<usize>().ok().filter(|_| "biuf".contains(letter))?))
        })?;
        let kind = match info.flags & Flags::ATOMIC {
            Flags::LOAD => Kind::Load { is_signed: letter == "i" },
            Flags::STORE => Kind::Store,
            _ => Kind::Atomic(Atomic::of(&words, letter, bits)?),
        };
        let is_buffer = has("buffer") && !matches!(kind, Kind::Atomic(_));
        let bytes = if is_buffer { bits.min(32) / 8 } else { bits / 8 };
        Some(Self {
            kind,
            pieces: if has("2addr") { 2 } else { bits / 8 / bytes },
            bytes,
            stride: has("2addr").then_some(bytes as u32 * if has("stride64") { 64 } else { 1 }),
            half: has("d16").then_some(16 * u32::from(has("hi"))),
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

    pub(super) fn run(
        &self,
        inst: &Instruction,
        worlds: &mut Worlds,
        memory: &mut Memory<'_>,
        Places([places, second_places]): &mut Places,
    ) -> Result {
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
        for (piece, places) in places.iter().enumerate() {
            for lane in lanes_in(lanes) {
                let done = self.transfer(inst.defs[0], piece, lane, places[lane], worlds, memory);
                done.map_err(|error| if is_scalar { error } else { error.in_lane(lane) })?;
            }
        }
        Ok(())
    }

    #[inline]
    fn transfer(
        &self,
        result: Operand,
        piece: usize,
        lane: usize,
        place: Place,
        worlds: &mut Worlds,
        memory: &mut Memory<'_>,
    ) -> Result {
        let part_of = |operand: Operand| Some(operand.first_reg()?.offset((piece * self.bytes / 4) as u16));
        match &self.kind {
            &Kind::Load { is_signed } => {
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
                let src =
                    if self.stride.is_some() { self.data[piece].first_reg() } else { part_of(self.data[0]) };
                self.store(src.expect("a store has data"), lane, place, worlds, memory)
            }
            Kind::Atomic(atomic) => self.update(atomic, result, lane, place, worlds, memory),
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
        let mut write = |state: &mut State, bytes: &[u8]| -> Result {
            memory
                .write(place, bytes.len(), state.scratch(lane))?
                .into_iter()
                .for_each(|to| to.copy_from_slice(bytes));
            Ok(())
        };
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
        atomic: &Atomic,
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
        let mut exchange = |state: &mut State| -> Result<u64> {
            let (values, mut old) = (operands(state), [0; 8]);
            if let Some(bytes) = memory.write(place, self.bytes, state.scratch(lane))? {
                old[..self.bytes].copy_from_slice(bytes);
                let new = atomic.apply(u64::from_le_bytes(old), values);
                bytes.copy_from_slice(&new.to_le_bytes()[..self.bytes]);
            }
            Ok(u64::from_le_bytes(old))
        };
        let deliver = |state: &mut State, old: u64| {
            let dwords = [old as u32, (old >> 32) as u32];
            result.regs().zip(dwords).for_each(|(reg, dword)| state.set_dword(reg, lane, dword));
            Ok(())
        };
        match place {
            Place::Global(address) | Place::Lds(address) | Place::Scratch(address)
                if !address.is_multiple_of(self.bytes as u64) =>
            {
                Err(ErrorKind::Memory.because(format!("a misaligned atomic operation at {address:#x}")))
            }
            Place::Scratch(_) if self.bytes == 8 => {
                Err(ErrorKind::Memory.because("a 64-bit atomic operation on scratch, which the chip drops"))
            }
            // Each world has its own scratch.
            Place::Scratch(_) => worlds.step(|state| exchange(state).and_then(|old| deliver(state, old))),
            _ if worlds.second.as_ref().is_some_and(|second| operands(second) != operands(&worlds.first)) => {
                Err(decides("a store"))
            }
            _ => {
                let old = exchange(&mut worlds.first)?;
                worlds.step(|state| deliver(state, old))
            }
        }
    }
}
