//! Finds an order that needs few registers.
//!
//! It is built from the end. A node whose readers all have their places frees its results' registers, and takes
//! some for the operands that nothing later reads. So a load comes to stand just before its first use.

use std::collections::BinaryHeap;

use super::region::Region;

/// What a register of each bank counts for.
const WEIGHTS: [i32; 3] = [1, 4, 4];

/// Which node goes next. Either leaves ties to the order of the input.
#[derive(Clone, Copy)]
pub(super) enum Choice {
    /// The one that leaves fewest values live. It finds its own way through a product of matrices.
    Cheapest,
    /// One that frees registers. Without such, the input's order stays.
    AnyGain,
}

pub(super) fn order(region: &Region, choice: Choice) -> Vec<usize> {
    let count = region.nodes.len();
    let weight = |local: usize| WEIGHTS[region.locals[local].bank as usize];
    let mut is_live: Vec<bool> = region.locals.iter().map(|local| local.is_live_out).collect();
    let gain = |node: usize| {
        let freed: i32 =
            region.nodes[node].born.iter().zip(WEIGHTS).map(|(count, weight)| count * weight).sum();
        let taken = region.reads_of(node).iter().filter(|read| !is_live[read.local]);
        freed - taken.map(|read| weight(read.local)).sum::<i32>()
    };
    let mut gains: Vec<i32> = (0..count).map(gain).collect();
    let rank = |node: usize, gain: i32| match choice {
        // Until it has its place, that load's result would be live however early it is read.
        Choice::Cheapest if region.nodes[node].holds_up_load && region.nodes[node].born == [0; 3] => {
            gain.max(1)
        }
        Choice::Cheapest => gain,
        Choice::AnyGain => (gain > 0).into(),
    };
    let mut unplaced_succs = vec![0u32; count];
    (0..count).flat_map(|node| region.preds(node)).for_each(|edge| unplaced_succs[edge.node] += 1);

    // A node whose gain grows is added again. Its old entries come out later, and are passed over.
    let mut ready: BinaryHeap<(i32, usize)> = (0..count)
        .filter(|&node| unplaced_succs[node] == 0)
        .map(|node| (rank(node, gains[node]), node))
        .collect();
    let (mut order, mut is_placed) = (Vec::with_capacity(count), vec![false; count]);
    while let Some((_, node)) = ready.pop() {
        if std::mem::replace(&mut is_placed[node], true) {
            continue;
        }
        order.push(node);
        for local in region.reads_of(node).iter().map(|read| read.local) {
            let was_live = std::mem::replace(&mut is_live[local], true);
            let mut next = region.locals[local].last_read.filter(|_| !was_live);
            while let Some(read) = next.map(|read| &region.reads[read]) {
                next = read.previous;
                gains[read.node] += weight(local);
                if unplaced_succs[read.node] == 0 && !is_placed[read.node] {
                    ready.push((rank(read.node, gains[read.node]), read.node));
                }
            }
        }
        for edge in region.preds(node) {
            unplaced_succs[edge.node] -= 1;
            if unplaced_succs[edge.node] == 0 {
                ready.push((rank(edge.node, gains[edge.node]), edge.node));
            }
        }
    }
    order.reverse();
    order
}
