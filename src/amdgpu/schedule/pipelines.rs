//! Finds the order that the calls of `sched.group.barrier` in a region ask for.
//!
//! Each in turn takes the first instructions of its kinds that are left, with whatever they need. It then becomes a
//! divider behind them, which none of the grouped kinds may cross. All groups form one pipeline, whatever their ids.

use super::order::Resources;
use super::region::Region;
use crate::amdgpu::machine::{Function, Op};

pub(super) fn order(f: &mut Function, region: &Region) -> Vec<usize> {
    let count = region.nodes.len();
    let as_group = |node: usize| match f.op(region.first_inst(node)) {
        Op::Group { kinds, size } => Some((node, Resources::of_mask(kinds), usize::from(size))),
        _ => None,
    };
    let groups: Vec<_> = (0..count).filter_map(as_group).collect();
    let grouped: Resources = groups.iter().map(|&(_, kinds, _)| kinds).collect();
    let passes = (Resources::KINDS - grouped).bits();
    // For each kind, its nodes from the last to the first.
    let with_kind =
        |kind| (kind, (0..count).rev().filter(|&node| region.nodes[node].kinds.contains(kind)).collect());
    let mut queues: Vec<(Resources, Vec<usize>)> = grouped.iter().map(with_kind).collect();

    let mut placer = Placer { region, order: Vec::with_capacity(count), is_placed: vec![false; count] };
    for (group, kinds, size) in groups {
        for _ in 0..size {
            let firsts =
                queues.iter_mut().filter(|(kind, _)| kinds.contains(*kind)).filter_map(|(_, nodes)| {
                    while nodes.pop_if(|node| placer.is_placed[*node]).is_some() {}
                    nodes.last().copied()
                });
            let Some(member) = firsts.min().filter(|&member| member < group) else { break };
            placer.place(member);
        }
        placer.place(group);
        f.set_op(region.first_inst(group), Op::Divider { passes });
    }
    (0..count).for_each(|node| placer.place(node));
    placer.order
}

struct Placer<'r> {
    region: &'r Region<'r>,
    order: Vec<usize>,
    is_placed: Vec<bool>,
}

impl Placer<'_> {
    /// With all that it needs, in their old order.
    fn place(&mut self, node: usize) {
        let (start, mut pending) = (self.order.len(), vec![node]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.is_placed[node], true) {
                self.order.push(node);
                pending.extend(self.region.preds(node).iter().map(|edge| edge.node));
            }
        }
        self.order[start..].sort_unstable();
    }
}
