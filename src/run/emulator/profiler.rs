//! Counts each instruction's runs, active lanes, bank conflicts and cache lines.

use super::access::Footprint;
use super::code::Code;
use super::memory::Place;
use super::scalar::ones;
use super::simd::LONGEST_TRACE;
use super::state::lanes_in;
use crate::amdgpu::isa::{Features, Flags, Format, Generation, Instruction, Subtarget};
use crate::run::profile::{Cost, Profile};

/// Until it is finished, its profile has the emulator's addresses.
pub(super) struct Profiler {
    subtarget: Subtarget,
    profile: Profile,
}

impl Profiler {
    pub(super) fn new(subtarget: Subtarget) -> Self {
        Self { subtarget, profile: Profile::default() }
    }

    pub(super) fn cost(&mut self, pc: u64) -> &mut Cost {
        &mut self.profile.tallies.entry(pc).or_default().cost
    }

    pub(super) fn count_run(&mut self, pc: u64, exec: u64, is_first_wave: bool) {
        let (tally, lanes) = (self.profile.tallies.entry(pc).or_default(), self.subtarget.wave.lanes());
        tally.cost.runs += 1;
        for lane in lanes_in(!exec & ones(lanes.into())) {
            tally.idle.resize(lanes as usize, 0);
            tally.idle[lane] += 1;
        }
        if is_first_wave {
            self.profile.is_path_cut = self.profile.path.len() == LONGEST_TRACE;
            self.profile.path.extend((!self.profile.is_path_cut).then_some((pc, exec)));
        }
    }

    pub(super) fn count_access(&mut self, pc: u64, inst: &Instruction, footprint: Footprint) {
        let mut cost = self.bank_conflicts(inst, footprint);
        if inst.opcode.info().format != Format::Smem {
            cost += self.cache_lines(footprint);
        }
        *self.cost(pc) += cost;
    }

    /// LDS serves as many lanes together as its banks have bytes for, and each bank gives one dword in a pass.
    fn bank_conflicts(&self, inst: &Instruction, Footprint { lanes, bytes, pieces }: Footprint) -> Cost {
        let banks: u64 = if self.subtarget.has(Features::CDNA4) { 64 } else { 32 };
        let together = banks as usize / bytes.div_ceil(4).next_power_of_two();
        let is_wide_load = bytes == 16 && inst.opcode.info().is(Flags::LOAD);
        let phase = |lane: usize| match (self.subtarget.chip.generation, banks) {
            (Generation::Gfx12, _) => lane / together,
            // Such a load pairs lanes 0 to 3 with 20 to 23, and with 64 banks also with 12 to 15 and 24 to 27.
            (_, 32) if is_wide_load => lane & 0b10_1000 | (lane >> 2 ^ lane >> 4) & 1,
            _ if is_wide_load => lane & 0b10_0000 | (lane >> 2 ^ lane >> 3 ^ lane >> 4) & 1,
            _ => lane / together,
        };
        let mut cost = Cost::default();
        for places in pieces {
            let mut requests = Vec::new();
            for lane in lanes_in(lanes) {
                let Place::Lds(offset) = places[lane] else { continue };
                let dwords = offset / 4..offset.saturating_add(bytes as u64).div_ceil(4);
                requests.extend(dwords.map(|dword| (phase(lane), dword % banks, dword)));
            }
            requests.sort_unstable();
            requests.dedup();
            for phase in requests.chunk_by(|a, b| a.0 == b.0) {
                cost.lds_passes +=
                    phase.chunk_by(|a, b| a.1 == b.1).map(<[_]>::len).max().unwrap_or(0) as u64;
                cost.least_lds_passes += 1;
            }
        }
        cost
    }

    fn cache_lines(&self, Footprint { lanes, bytes, pieces }: Footprint) -> Cost {
        let has_short_lines =
            self.subtarget.chip.generation == Generation::Gfx9 && !self.subtarget.has(Features::CDNA3);
        let line: u64 = if has_short_lines { 64 } else { 128 };
        let mut starts = Vec::new();
        for place in pieces.iter().flat_map(|places| lanes_in(lanes).map(|lane| places[lane])) {
            if let Place::Global(address) = place {
                starts.push(address);
            }
        }
        starts.sort_unstable();
        let (mut cost, mut covered) = (Cost::default(), 0);
        for start in starts {
            let end = start + bytes as u64;
            cost.used_bytes += end - start.max(covered);
            cost.line_bytes += (end.div_ceil(line) - (start / line).max(covered.div_ceil(line))) * line;
            covered = end;
        }
        cost
    }

    pub(super) fn finish(self, code: &Code) -> Profile {
        let Profile { tallies, path, is_path_cut } = self.profile;
        Profile {
            tallies: tallies
                .into_iter()
                .filter_map(|(pc, tally)| Some((code.address_in_file(pc)?, tally)))
                .collect(),
            path: path.into_iter().filter_map(|(pc, exec)| Some((code.address_in_file(pc)?, exec))).collect(),
            is_path_cut,
        }
    }
}
