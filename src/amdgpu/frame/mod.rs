//! How a function's registers and private memory are shared out.
//!
//! ```text
//! SGPRs    values │ two temporaries, also for long jumps │ two for spill code
//! VGPRs    values │ scalar slots, one in each lane │ two temporaries
//! AGPRs    sums of matrix products │ vector slots
//! private  allocas │ the other vector slots │ the scalar slots that found no lane
//! ```
//!
//! Whatever follows the values only counts towards the kernel's registers if the code names it.
//!
//! Where there are calls, the temporaries are `s26`–`s29`, `v38` and `v39`, which need not be preserved,
//! and the lanes start at `v40`, which must. A callee saves what it must preserve in further slots.

mod prologue;
mod spills;

use std::ops::Range;

pub(crate) use self::spills::Transfer;
use super::calls::{CLOBBERED_SGPRS_END, FRAME_POINTER, STACK_ALIGN, is_preserved};
use super::isa::{Features, Occupancy, Reg, Subtarget};
use super::kernel;
use super::machine::{Bank, Info};
use super::platform::LAUNCH;
use crate::mir::{Fault, FunctionDecl, Loc};

const SPARE_SGPRS: u16 = 4;
const SPARE_VGPRS: u16 = 2;
/// The fixed places, where there are calls.
const CALL_SGPRS: Range<u16> = 26..26 + SPARE_SGPRS;
const CALL_POINTERS: Range<u16> = 32..34;
const CALL_VGPRS: u16 = 38;
const CALL_LANES: Range<u16> = 40..48;
/// From CDNA 2 on, llc counts on the AGPRs from here to survive a call.
const FIRST_SAVED_AGPR: u16 = 32;
/// Where llc keeps the descriptor of its stack, on the chips that need one.
const STACK_DESCRIPTOR: Range<u16> = 0..4;
pub(crate) const MOST_WHOLE_WAVE_VGPRS: u16 = 16;
/// Enough for the operands of any instruction but a product of matrices.
const FEWEST_VGPRS: u16 = 24;
/// A request for more waves than leave so many is not granted.
const FEWEST_ON_REQUEST: u16 = 56;
pub(crate) const LARGEST_PRIVATE_BYTES: u64 = 128 << 10;

pub(crate) fn check_private_bytes(bytes: u64, loc: Loc) -> Result<u32, Fault> {
    let what = "the private memory of a work-item in bytes";
    (bytes <= LARGEST_PRIVATE_BYTES)
        .then_some(bytes as u32)
        .ok_or_else(|| Fault::limit(what, LARGEST_PRIVATE_BYTES, loc))
}

fn follows_convention(info: &Info) -> bool {
    info.is_callee || info.uses_stack
}

/// The VGPRs that code in whole-wave mode has for itself. They lie above those that may hold inputs.
pub(crate) fn whole_wave_vgprs(info: &Info) -> Range<u16> {
    let first = if follows_convention(info) { CALL_LANES.end } else { 4 };
    first..first + info.whole_wave_vgprs
}

/// Whether a callee that needs no private memory also suits callers with llc's other stack.
pub(crate) fn keeps_stack_descriptor(info: &Info, subtarget: Subtarget) -> bool {
    info.is_exposed && !info.uses_stack && !subtarget.has(Features::ARCHITECTED_SCRATCH)
}

/// The SGPRs that a function saves on entry. The old frame pointer is in a temporary by then.
fn saved_sgprs(info: &Info) -> impl Iterator<Item = Reg> {
    let by_callees = if info.uses_stack && !info.callees_keep_sgprs { CLOBBERED_SGPRS_END } else { 0 };
    let own = info.registers[Bank::Scalar as usize];
    let must_save = move |&number: &u16| match is_preserved(Reg::from_number(number)) {
        true => info.is_callee && number < own,
        false => info.is_exposed,
    };
    let frame_pointer = (info.frame_base() == Some(FRAME_POINTER)).then_some(Reg::sgpr(CALL_SGPRS.start));
    (CALL_POINTERS.end..own.max(by_callees)).filter(must_save).map(Reg::from_number).chain(frame_pointer)
}

/// The registers that a function may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    subtarget: Subtarget,
    vgprs: u16,
    /// Whether there is room for as many AGPRs. From CDNA 2 on, that takes all of a SIMD's registers.
    has_room_for_agprs: bool,
    /// The waves on a SIMD that the function asks for, and those beyond which more gain nothing.
    least_waves: u16,
    most_waves: u16,
    largest_group: u32,
}

impl Budget {
    pub(crate) fn new(decl: &FunctionDecl, subtarget: Subtarget) -> Self {
        let waves = kernel::least_occupancy(decl, subtarget);
        let vgprs = subtarget.most_vgprs(waves).clamp(FEWEST_VGPRS, subtarget.chip.vgprs);
        let has_room_for_agprs =
            subtarget.has(Features::MATRIX_CORES) && (waves == 1 || !subtarget.has(Features::CDNA2));
        Self {
            subtarget,
            vgprs,
            has_room_for_agprs,
            least_waves: decl.settings.least_waves,
            most_waves: decl.settings.most_waves.unwrap_or(u16::MAX),
            largest_group: LAUNCH.largest_group_of(decl),
        }
    }

    /// Whether AGPRs are worth using where VGPRs would do. No caller counts on one to survive a call.
    pub(crate) fn allows_agprs(self, info: &Info) -> bool {
        self.has_room_for_agprs
            && self.subtarget.has(Features::CDNA2)
            && !follows_convention(info)
            && self.least_waves <= 1
    }

    /// The VGPRs that a function may use. Like llc, it may have to leave half of them to be AGPRs.
    pub(crate) fn vgprs_for(self, info: &Info) -> u16 {
        let shares =
            info.leaves_agprs && self.subtarget.has(Features::MATRIX_CORES) && !self.has_room_for_agprs;
        if shares {
            (self.vgprs / 2).max(CALL_LANES.end + FEWEST_VGPRS / 2).min(self.vgprs)
        } else {
            self.vgprs
        }
    }

    /// The AGPRs that it may use beside those VGPRs.
    pub(crate) fn agprs_for(self, info: &Info) -> u16 {
        match self.has_room_for_agprs {
            true if self.subtarget.has(Features::CDNA2) => Reg::VGPRS,
            true => self.vgprs,
            false => self.vgprs.saturating_sub(self.vgprs_for(info).next_multiple_of(4)),
        }
    }

    /// How many registers of `bank` values may have, for each occupancy from the highest down.
    pub(crate) fn bounds(self, bank: Bank, info: &Info) -> Vec<u16> {
        let (spare_sgprs, fewest, above) = match follows_convention(info) {
            true => (0, CALL_LANES.end, self.subtarget.gather_overhang().into()),
            false => (SPARE_SGPRS, FEWEST_VGPRS, self.lane_vgprs(info) + SPARE_VGPRS),
        };
        match bank {
            Bank::Scalar => return vec![self.subtarget.chip.sgprs - spare_sgprs],
            Bank::Accumulator => return vec![self.agprs_for(info)],
            Bank::Vector => {}
        }
        let by_lds = Occupancy::of(self.subtarget, 0, 1, info.lds_bytes, self.largest_group).waves;
        // Only spill code needs the second temporary.
        let occupancy = |count: u16| {
            self.subtarget.occupancy(count + above.saturating_sub(1)).min(by_lds).min(self.most_waves)
        };
        let most = self.vgprs_for(info) - above;
        let step = |waves| self.subtarget.most_vgprs(waves).saturating_sub(above.saturating_sub(1));
        let steps = (1..=occupancy(fewest)).rev().map(step).filter(|count| (fewest..most).contains(count));
        let mut bounds: Vec<u16> = steps.chain([most]).collect();
        bounds.dedup();
        // Callees and inline assembly may need registers whatever the kernel asks for.
        let enough = bounds.partition_point(|&bound| occupancy(bound) >= self.least_waves);
        if enough > 0
            && bounds[enough - 1] >= FEWEST_ON_REQUEST
            && !follows_convention(info)
            && info.assemblies.is_empty()
        {
            // It is the last step now, so spill code may need its temporary.
            bounds[enough - 1] -= u16::from(enough < bounds.len());
            bounds.truncate(enough);
        }
        bounds
    }

    /// The registers of `bank` within its bounds that no value may have.
    pub(crate) fn set_aside(self, bank: Bank, info: &Info) -> impl Iterator<Item = u16> + use<> {
        let ranges = match bank {
            Bank::Vector if !follows_convention(info) => [whole_wave_vgprs(info), 0..0, 0..0],
            _ if !follows_convention(info) => [0..0, 0..0, 0..0],
            Bank::Accumulator => [0..0, 0..0, 0..0],
            Bank::Scalar if keeps_stack_descriptor(info, self.subtarget) => {
                [STACK_DESCRIPTOR, CALL_SGPRS, CALL_POINTERS]
            }
            Bank::Scalar => [CALL_SGPRS, CALL_POINTERS, 0..0],
            Bank::Vector => [
                CALL_VGPRS..CALL_LANES.start,
                CALL_LANES.start..CALL_LANES.start + self.lane_vgprs(info),
                whole_wave_vgprs(info),
            ],
        };
        ranges.into_iter().flatten()
    }

    fn lane_vgprs(self, info: &Info) -> u16 {
        let slots = info.slots[Bank::Scalar as usize] + saved_sgprs(info).count() as u32;
        let most = if follows_convention(info) { CALL_LANES.len() as u16 } else { self.vgprs / 4 };
        slots.div_ceil(self.subtarget.wave.lanes()).min(most.into()) as u16
    }

    /// The layout after allocation.
    pub(crate) fn frame(self, info: &Info) -> Frame {
        let ([sgprs, vgprs, agprs], lanes) = (info.registers, self.lane_vgprs(info));
        let (spare_sgpr, first_lanes, spare_vgpr, align) = match follows_convention(info) {
            true => (CALL_SGPRS.start, CALL_LANES.start, CALL_VGPRS, STACK_ALIGN),
            false => (sgprs.next_multiple_of(2), vgprs, vgprs + lanes, 1),
        };
        let lane_slots = u32::from(lanes) * self.subtarget.wave.lanes();
        let mut slots = info.slots;
        let mut with_slot = |reg: Reg| {
            slots[Bank::of(reg).main()] += 1;
            (reg, slots[Bank::of(reg).main()] - 1)
        };
        let mut saved: Vec<(Reg, u32)> = saved_sgprs(info).map(&mut with_slot).collect();
        let mut saved_whole = Vec::new();
        if info.is_callee {
            let overflows = info.slots[Bank::Scalar as usize] + saved.len() as u32 > lane_slots;
            let whole = if overflows { spare_vgpr } else { first_lanes }..first_lanes + lanes;
            saved.extend(
                (whole.end..vgprs).map(Reg::vgpr).filter(|&reg| is_preserved(reg)).map(&mut with_slot),
            );
            let is_shared_file = self.subtarget.has(Features::CDNA2);
            saved.extend(
                (FIRST_SAVED_AGPR..agprs).filter(|_| is_shared_file).map(Reg::agpr).map(&mut with_slot),
            );
            saved_whole.extend(whole.chain(whole_wave_vgprs(info)).map(Reg::vgpr).map(with_slot));
        }
        let vector_start = u64::from(info.frame_bytes).next_multiple_of(4);
        let agpr_slots = if self.allows_agprs(info) { agprs..Reg::VGPRS } else { 0..0 };
        let in_memory = slots[Bank::Vector as usize].saturating_sub(agpr_slots.len() as u32);
        let scalar_start = vector_start + 4 * u64::from(in_memory);
        let end = scalar_start + 4 * u64::from(slots[Bank::Scalar as usize].saturating_sub(lane_slots));
        Frame {
            subtarget: self.subtarget,
            base: info.frame_base(),
            uses_stack: info.uses_stack,
            spare_sgpr: Reg::from_number(spare_sgpr),
            first_lanes: Reg::vgpr(0).offset(first_lanes),
            spare_vgpr: Reg::vgpr(0).offset(spare_vgpr),
            lane_slots,
            agpr_slots,
            vector_start,
            scalar_start,
            saved,
            saved_whole,
            private_bytes: end.next_multiple_of(align),
        }
    }
}

pub(crate) struct Frame {
    pub(crate) subtarget: Subtarget,
    base: Option<Reg>,
    uses_stack: bool,
    spare_sgpr: Reg,
    first_lanes: Reg,
    spare_vgpr: Reg,
    lane_slots: u32,
    /// The AGPRs that are the first vector slots.
    agpr_slots: Range<u16>,
    vector_start: u64,
    scalar_start: u64,
    /// The registers that a callee saves, and their slots: in the active lanes, and in all.
    saved: Vec<(Reg, u32)>,
    saved_whole: Vec<(Reg, u32)>,
    pub(crate) private_bytes: u64,
}

impl Frame {
    pub(crate) fn temporaries(&self, bank: Bank) -> [Reg; 2] {
        let first = if bank == Bank::Scalar { self.spare_sgpr } else { self.spare_vgpr };
        [first, first.offset(1)]
    }

    /// Whether this slot of the vector bank is in memory, and no AGPR.
    pub(crate) fn is_in_memory(&self, slot: u32) -> bool {
        slot as usize >= self.agpr_slots.len()
    }
}
