//! A block that many edges are led to, and that sends each lane on to where its edge used to go.

use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Block, Builder, Function, Loc, Position, Type, Value};

/// Ends `hub`. `choices` says for each of its predecessors which of the `targets` is meant.
/// Returns, for each target, the block that now leads to it.
pub(super) fn finish_hub(
    f: &mut Function,
    hub: Block,
    loc: Loc,
    choices: &[(Block, usize)],
    targets: &[Block],
) -> Vec<Block> {
    let inputs: Vec<(Block, Value)> =
        choices.iter().map(|&(pred, index)| (pred, f.int(Type::I32, index as i64))).collect();
    let mut b = Builder::new(f, Position::End(hub), loc);
    let selector = b.phi(Type::I32, &inputs);

    // A balanced tree of compares: each block here chooses among a range of the targets.
    let (mut pending, mut preds) = (vec![(hub, 0..targets.len())], vec![hub; targets.len()]);
    while let Some((block, range)) = pending.pop() {
        let middle = range.start.midpoint(range.end);
        let [if_true, if_false] = [range.start..middle, middle..range.end].map(|half| {
            if half.len() == 1 {
                preds[half.start] = block;
                return targets[half.start];
            }
            let test = b.f.append_block();
            pending.push((test, half));
            test
        });
        b.position = Position::End(block);
        let condition = b.icmp_imm(IntCond::Ult, selector, middle as i64);
        b.branch_on(Branch { condition, if_true, if_false });
    }
    preds
}
