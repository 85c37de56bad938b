//! How many waves of a kernel fit on one SIMD, and which resource decides that.

use std::fmt;

use super::{Generation, Subtarget};

const GFX9_SGPR_FILE: u16 = 800;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Occupancy {
    pub(crate) waves: u16,
    pub(crate) limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    WaveSlots,
    Vgprs,
    Sgprs,
    Lds,
}

impl Occupancy {
    /// For work-groups of `group` work-items, each with `lds_bytes`.
    pub(crate) fn of(subtarget: Subtarget, sgprs: u16, vgprs: u16, lds_bytes: u32, group: u32) -> Self {
        // Since gfx10, every wave has a full set of SGPRs, and two compute units pool their LDS.
        let is_rdna = subtarget.chip.generation > Generation::Gfx9;
        let by_sgprs = if is_rdna { u16::MAX } else { GFX9_SGPR_FILE / sgprs.max(1) };
        let lds = subtarget.chip.lds_bytes << u32::from(is_rdna && subtarget.spreads_groups);
        let waves_in =
            |groups: u32| (groups * group.div_ceil(subtarget.wave.lanes())).div_ceil(subtarget.simds());
        let by_lds = lds
            .checked_div(lds_bytes.next_multiple_of(subtarget.chip.lds_granule))
            .map_or(u32::MAX, waves_in);
        let bounds = [
            (subtarget.occupancy(1), Limit::WaveSlots),
            (subtarget.occupancy(vgprs), Limit::Vgprs),
            (by_sgprs, Limit::Sgprs),
            (by_lds.try_into().unwrap_or(u16::MAX), Limit::Lds),
        ];
        let (waves, limit) = bounds.into_iter().min_by_key(|bound| bound.0).unwrap_or(bounds[0]);
        Self { waves, limit }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WaveSlots => "wave slots",
            Self::Vgprs => "VGPRs",
            Self::Sgprs => "SGPRs",
            Self::Lds => "LDS",
        })
    }
}
