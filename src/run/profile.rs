//! What each instruction of one launch on the emulator has cost.

use std::ops::AddAssign;

use rustc_hash::FxHashMap;
use serde::Serialize;

/// Instructions go by their addresses in a [`CodeObject`](crate::amdgpu::disassembly::CodeObject).
#[derive(Default)]
pub(crate) struct Profile {
    /// Those that have run.
    pub(crate) tallies: FxHashMap<u64, Tally>,
    /// What the first wave has run, each with its exec mask.
    pub(crate) path: Vec<(u64, u64)>,
    pub(crate) is_path_cut: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub(crate) cost: Cost,
    /// For each lane, in how many runs it was not active. Empty if all always were.
    pub(crate) idle: Vec<u64>,
}

/// Of one instruction or of several.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Cost {
    /// By all waves.
    pub(crate) runs: u64,
    /// How long one wave spends here, without the turns that other waves take.
    pub(crate) cycles: f64,
    /// The part of that in which it waits for operands, loads or a barrier.
    pub(crate) stall_cycles: f64,
    /// The passes through the banks of LDS, and how many there would be without conflicts.
    pub(crate) lds_passes: u64,
    pub(crate) least_lds_passes: u64,
    /// The bytes of global memory that lanes asked for, and those of the cache lines that hold them.
    pub(crate) used_bytes: u64,
    pub(crate) line_bytes: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.runs += other.runs;
        self.cycles += other.cycles;
        self.stall_cycles += other.stall_cycles;
        self.lds_passes += other.lds_passes;
        self.least_lds_passes += other.least_lds_passes;
        self.used_bytes += other.used_bytes;
        self.line_bytes += other.line_bytes;
    }
}
