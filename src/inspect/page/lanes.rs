//! Which lanes were active in each block of a kernel, from the emulator's trace of one launch.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::View;
use super::listing::Row;
use crate::amdgpu::object::Topic;
use crate::run::Step;

const LONGEST_PATH: usize = 10_000;

#[derive(Default, Serialize)]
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

/// Takes the steps of a launch.
pub(crate) struct Recorder<'v> {
    lanes: &'v mut Lanes,
    /// The offset of the instruction that stands for each block.
    probes: FxHashMap<u64, usize>,
}

impl<'v> Recorder<'v> {
    pub(crate) fn new(view: &'v mut View) -> Self {
        let (lanes, mut probes, mut row) = (view.lanes.insert(Lanes::default()), FxHashMap::default(), 0);
        for block in view.assembly.chunk_by(|_, next| !matches!(next, Row::Block { .. })) {
            // A block's mask is the one that it has once it has brought lanes back.
            let widens = |row: &Row| matches!(row, Row::Instruction { remark: Some(it), .. } if it.topic == Topic::Widening);
            if let Some(&Row::Instruction { offset, .. }) =
                block.get(block.iter().rposition(widens).unwrap_or(0) + 1)
            {
                probes.insert(offset as u64, lanes.blocks.len());
                lanes.blocks.push(Activity { row, visits: 0, lanes: Vec::new() });
            }
            row += block.len();
        }
        Self { lanes, probes }
    }

    pub(crate) fn record(&mut self, step: &Step<'_>) {
        let Some(&index) = self.probes.get(&step.offset) else { return };
        let Lanes { blocks, path, is_path_cut } = self.lanes;
        let block = &mut blocks[index];
        block.visits += 1;
        block.lanes.resize(step.lanes, 0);
        block.lanes.iter_mut().enumerate().for_each(|(lane, count)| *count += step.exec >> lane & 1);
        if (step.group, step.wave) == ([0; 3], 0) {
            *is_path_cut = path.len() == LONGEST_PATH;
            path.extend((!*is_path_cut).then(|| (index, format!("{:x}", step.exec))));
        }
    }
}
