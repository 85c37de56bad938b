//! `spirv-shared-cases`: leads each switch to a phi by one edge only.
//!
//! Needs `G_SWITCH`. A phi names a block once, however many of its cases lead there. Intel's compiler takes that for
//! LLVM's phi, which has an input for each case, and crashes. So such cases share a block on the way.
//!
//! ```text
//!   G_SWITCH %x, 1, 2, bb.d, bb.a, bb.a         G_SWITCH %x, 1, 2, bb.d, bb.1, bb.1
//! bb.a:                                       bb.1:
//!   %y = G_PHI …                                G_BR bb.a
//! ```

use crate::mir::{Block, Fault, Function, Op};

pub(crate) fn run(f: &mut Function) -> Result<(), Fault> {
    let switches = f.blocks().filter_map(|block| f.last_inst(block)).filter(|&last| f.op(last) == Op::Switch);
    for switch in switches.collect::<Vec<_>>() {
        let mut targets: Vec<Block> = f.targets(switch).to_vec();
        targets.sort();
        for cases in targets.chunk_by(Block::eq) {
            if cases.len() > 1 && f.phis(cases[0]).next().is_some() {
                f.split_edge(f.block_of(switch), cases[0]);
            }
        }
    }
    Ok(())
}
