//! Accesses whose data does not stay with its lane: loads to LDS, transposed loads and the wave's counters.

use super::super::Result;
use super::super::memory::{Memory, Place};
use super::super::scalar::ones;
use super::super::state::{PerLane, State, lanes_in};
use super::super::worlds::{Worlds, decides};
use super::Access;
use crate::amdgpu::isa::{Instruction, Opcode, Operand, Reg};
use crate::run::ErrorKind;

impl Access {
    /// Each lane has a dword from M0 on, or four if it loads more than one. The offset applies to both addresses.
    pub(super) fn load_to_lds(
        &self,
        inst: &Instruction,
        state: &State,
        places: &[PerLane<Place>],
        memory: &mut Memory<'_>,
    ) -> Result {
        let size = (self.pieces * self.bytes).max(4);
        let stride = if size == 4 { 4 } else { 16 };
        let base = state.dword(Reg::M0, 0).wrapping_add_signed(inst.mods.offset) as usize;
        for (lane, (piece, places)) in
            lanes_in(state.exec()).flat_map(|lane| places.iter().enumerate().map(move |it| (lane, it)))
        {
            let mut data = [0; 16];
            let source = memory.read(places[lane], &[]).map_err(|error| error.in_lane(lane))?;
            // LDS has only one world, so what is missing could never be told from data again.
            data[..self.bytes]
                .copy_from_slice(source.get(..self.bytes).ok_or_else(|| decides("a store").in_lane(lane))?);
            let place = Place::Lds((base + lane * stride + piece * self.bytes) as u64);
            memory
                .store(place, lane, &data[..self.bytes.max(4)], &mut [])
                .map_err(|error| error.in_lane(lane))?;
        }
        let ranges = lanes_in(state.exec()).map(|lane| base + lane * stride..base + lane * stride + size);
        memory.lds_loads.issue(ranges.collect());
        Ok(())
    }
}

/// Lines up what each 16 lanes have loaded, and deals those elements out again, one to each lane in turn.
pub(super) fn transpose(result: Operand, bits: usize, state: &mut State) -> Result {
    if state.exec() != ones(state.lanes() as u64) {
        return Err(
            ErrorKind::Unsupported.because("what a transposed load does with inactive lanes is not defined")
        );
    }
    let loaded: PerLane<u64> = std::array::from_fn(|lane| state.value(result, lane));
    let each = 64 / bits;
    for lane in 0..state.lanes() {
        let element =
            |index: usize| loaded[lane / 16 * 16 + index / each] >> (index % each * bits) & ones(bits as u64);
        let column: u64 = (0..each).map(|row| element(16 * row + lane % 16) << (row * bits)).sum();
        result
            .regs()
            .zip([column, column >> 32])
            .for_each(|(reg, dword)| state.set_dword(reg, lane, dword as u32));
    }
    Ok(())
}

/// Adds the number of active lanes to a counter in LDS, or takes it off. Each lane gets the old count.
pub(in super::super) fn count_lanes(
    inst: &Instruction,
    worlds: &mut Worlds,
    memory: &mut Memory<'_>,
) -> Result {
    let (exec, mut old) = (worlds.first.exec(), [0; 4]);
    let place = Place::Lds(worlds.first.dword(Reg::M0, 0).wrapping_add_signed(inst.mods.offset).into());
    let change =
        if inst.opcode == Opcode::DS_APPEND { exec.count_ones() } else { exec.count_ones().wrapping_neg() };
    if let Some(counter) = memory.write(place, 4, &mut [])? {
        old.copy_from_slice(counter);
        counter.copy_from_slice(&u32::from_le_bytes(old).wrapping_add(change).to_le_bytes());
    }
    worlds.step(|state| {
        for (lane, reg) in lanes_in(exec).flat_map(|lane| inst.defs[0].regs().map(move |reg| (lane, reg))) {
            state.set_dword(reg, lane, u32::from_le_bytes(old));
        }
        Ok(())
    })
}
