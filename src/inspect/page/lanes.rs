//! Which lanes were active in each block of a function, in one launch.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::listing::Row;
use crate::amdgpu::object::Topic;
use crate::inspect::function::Function;
use crate::run::profile::Profile;

const LONGEST_PATH: usize = 10_000;

#[derive(Serialize)]
pub(super) struct Lanes {
    blocks: Vec<Activity>,
    /// The blocks that the first wave ran, as indices into `blocks`, each with its mask in hexadecimal.
    path: Vec<(usize, String)>,
    is_path_cut: bool,
}

#[derive(Serialize)]
struct Activity {
    /// Of the block's heading in the assembly.
    row: usize,
    visits: u64,
    /// For each lane, in how many of those it was active.
    lanes: Vec<u64>,
}

impl Lanes {
    pub(super) fn of(f: &Function, assembly: &[Row], profile: &Profile) -> Self {
        // The address of the instruction that stands for each block.
        let (mut blocks, mut probes, mut row) = (Vec::new(), FxHashMap::default(), 0);
        for block in assembly.chunk_by(|_, next| !matches!(next, Row::Block { .. })) {
            // A block's mask is the one that it has once it has brought lanes back.
            let widens = |row: &Row| matches!(row, Row::Instruction { remark: Some(it), .. } if it.topic == Topic::Widening);
            if let Some(&Row::Instruction { offset, .. }) =
                block.get(block.iter().rposition(widens).unwrap_or(0) + 1)
            {
                probes.insert(f.address.wrapping_add(offset as u64), blocks.len());
                let tally = f.tally(offset, profile).cloned().unwrap_or_default();
                let visits = tally.cost.runs;
                let active = |lane| visits - tally.idle.get(lane).copied().unwrap_or_default();
                let lanes = (0..f.listing.subtarget.wave.lanes() as usize).map(active).collect();
                blocks.push(Activity { row, visits, lanes });
            }
            row += block.len();
        }
        let mut steps = profile
            .path
            .iter()
            .filter_map(|(address, exec)| Some((*probes.get(address)?, format!("{exec:x}"))));
        let path = steps.by_ref().take(LONGEST_PATH).collect();
        Self { blocks, path, is_path_cut: profile.is_path_cut || steps.next().is_some() }
    }
}
