//! How many values are live after each instruction: the registers that an ideal allocator would need.
//!
//! [`Spans::pressure`](super::liveness::Spans::pressure) is a quick upper bound. This leaves out what only the other arm of an `if` needs,
//! and pays for that with a look at every spanning value in every block.

use super::liveness::{Liveness, Point};
use super::machine::{Bank, Function};
use crate::ids::IdSet;
use crate::mir::{Inst, Value};

pub(crate) struct Pressure {
    /// Each instruction but the phis, in layout order, with the count for each bank.
    pub(crate) after: Vec<(Inst, [u32; 2])>,
}

impl Pressure {
    /// Needs code as the allocator takes it.
    pub(crate) fn of(f: &Function) -> Self {
        let (mut liveness, mut after) = (Liveness::of(f), Vec::new());
        // The values that are defined earlier in the layout and used later. Some are dead on this path.
        let mut spanning: Vec<Value> = Vec::new();
        let mut live = IdSet::with_capacity(f.value_count());
        for block in f.blocks() {
            let start = liveness.blocks[block].start;
            spanning.extend(f.phis(block).flat_map(|phi| f.defs(phi)));
            spanning.retain(|&value| liveness.values[value].end > start);
            let mut counts = [0u32; 2];
            let mut update = |value: Value, point: Point, counts: &mut [u32; 2], was_counted: bool| {
                let bank = f.ty(value);
                counts[bank.main()] -= u32::from(live.remove(value) && was_counted);
                if liveness.is_live_after(value, bank, block, point) {
                    live.insert(value);
                    counts[bank.main()] += 1;
                }
            };
            spanning.iter().for_each(|&value| update(value, start, &mut counts, false));
            for (inst, point) in f.insts(block).filter(|&inst| !f.is_phi(inst)).zip(start + 1..) {
                let touched =
                    f.args(inst).iter().chain(f.defs(inst)).filter(|&&value| f.def_inst(value).is_some());
                touched.for_each(|&value| update(value, point, &mut counts, true));
                spanning.extend(f.defs(inst));
                after.push((inst, counts));
            }
        }
        Self { after }
    }

    /// The first instruction after which most values of `bank` are live, and those values.
    pub(crate) fn peak(&self, f: &Function, bank: Bank) -> Option<(Inst, Vec<Value>)> {
        let &(peak, _) = self.after.iter().rev().max_by_key(|(_, counts)| counts[bank.main()])?;
        let (mut liveness, block) = (Liveness::of(f), f.block_of(peak));
        let earlier = f.insts(block).filter(|&inst| !f.is_phi(inst)).take_while(|&inst| inst != peak).count();
        let point = liveness.blocks[block].start + 1 + earlier as Point;
        let mut values: Vec<Value> = f.all_insts().flat_map(|inst| f.defs(inst)).copied().collect();
        values.retain(|&value| {
            f.ty(value).main() == bank.main()
                && liveness.values[value].start <= point
                && liveness.is_live_after(value, bank, block, point)
        });
        Some((peak, values))
    }
}
