//! Lowers `G_SWITCH` to compares and branches.
//!
//! Takes any generic function. Neighbouring case values with one destination become a range,
//! which costs one subtraction and one compare:
//!
//! ```text
//! G_SWITCH %x, 1, 4, 5, bb.default, bb.a, bb.b, bb.b
//!
//!   [G_SWITCH_MARKER %x, 1, 4, 5]
//!   %0 = G_ICMP(eq) %x, 1
//!   G_BRCOND %0, bb.a
//!   G_BR bb.0
//! bb.0:
//!   %1 = G_SUB %x, 4
//!   %2 = G_ICMP(ule) %1, 1
//!   G_BRCOND %2, bb.b
//!   G_BR bb.default
//! ```

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Block, Builder, Const, Function, Inst, Op, Position, Value};

/// The most ranges that are tested one after another. More are first halved by a compare, so that
/// divergent code holds a logarithmic number of saved masks.
const LONGEST_CHAIN: usize = 3;

/// Lowers every switch to a balanced tree, for a target that has no switch.
pub(crate) fn to_trees(f: &mut Function) {
    lower(f, None);
}

/// Lowers each switch to a marker that lists its case values and one chain that tests each of them,
/// in ascending order. A target that has a switch folds the chain back into the marker. A switch of
/// more than `most_cases` becomes a tree.
pub(crate) fn to_marked_chains(f: &mut Function, most_cases: usize) {
    lower(f, Some(most_cases));
}

fn lower(f: &mut Function, most_marked: Option<usize>) {
    let mut lost_a_default = false;
    for switch in switches(f) {
        let (operands, default, mut ranges) =
            (f.args(switch).to_vec(), f.targets(switch)[0], ranges(f, switch));
        if Some(operands.len() - 1) <= most_marked {
            Builder::before(f, switch).inst(Op::SwitchMarker, &[], &operands);
            Lowering::of(f, switch, |lowering, head| lowering.chain(head, &ranges, default));
        } else {
            ranges.retain(|range| range.target != default);
            let is_exhaustive = f.first_inst(default).is_some_and(|first| f.op(first) == Op::Unreachable);
            lost_a_default |= is_exhaustive;
            Lowering::of(f, switch, |lowering, head| lowering.tree(head, &ranges, is_exhaustive));
        }
    }
    if lost_a_default {
        f.remove_unreachable_blocks();
    }
}

fn switches(f: &Function) -> Vec<Inst> {
    f.blocks().filter_map(|block| f.last_inst(block)).filter(|&last| f.op(last) == Op::Switch).collect()
}

/// The case values from `low` to `low + span`.
struct Range {
    low: Value,
    span: u64,
    target: Block,
}

/// The cases of `switch`, in ascending unsigned order.
fn ranges(f: &Function, switch: Inst) -> Vec<Range> {
    let mut cases: Vec<_> = f.args(switch).iter().zip(f.targets(switch)).skip(1).collect();
    cases.sort_by_cached_key(|&(&case, _)| -> SmallVec<[Option<u64>; 1]> {
        match f.as_const(case) {
            Some(Const::Composite(limbs)) => limbs.iter().rev().map(|&limb| f.as_bits(limb)).collect(),
            _ => smallvec![f.as_bits(case)],
        }
    });
    let mut ranges: Vec<Range> = Vec::new();
    for (&case, &target) in cases {
        let continues = |range: &Range| {
            f.as_bits(case).zip(f.as_bits(range.low)).is_some_and(|(case, low)| case - low == range.span + 1)
        };
        match ranges.last_mut() {
            Some(last) if last.target == target && continues(last) => last.span += 1,
            _ => ranges.push(Range { low: case, span: 0, target }),
        }
    }
    ranges
}

struct Lowering<'f> {
    b: Builder<'f>,
    selector: Value,
    default: Block,
    /// For each destination of the switch, the blocks that now lead to it.
    preds: FxHashMap<Block, SmallVec<[Block; 2]>>,
}

impl<'f> Lowering<'f> {
    /// Replaces `switch` with what `build` puts at the end of its block, and repairs the phis.
    fn of(f: &'f mut Function, switch: Inst, build: impl FnOnce(&mut Self, Block)) {
        let (head, selector, default) = (f.block_of(switch), f.args(switch)[0], f.targets(switch)[0]);
        let preds = f.targets(switch).iter().map(|&target| (target, SmallVec::new())).collect();
        let mut lowering = Self { b: Builder::before(f, switch), selector, default, preds };
        lowering.b.f.remove_inst(switch);
        build(&mut lowering, head);

        let Self { b: Builder { f, .. }, preds, .. } = lowering;
        for (target, preds) in preds {
            for phi in f.phis(target).collect::<Vec<_>>() {
                let value = f.remove_phi_input(phi, head).expect("a phi names each predecessor");
                preds.iter().for_each(|&pred| f.add_phi_input(phi, pred, value));
            }
        }
    }

    fn tree(&mut self, block: Block, ranges: &[Range], is_exhaustive: bool) {
        if ranges.len() <= LONGEST_CHAIN {
            return match ranges.split_last() {
                Some((last, others)) if is_exhaustive => self.chain(block, others, last.target),
                _ => self.chain(block, ranges, self.default),
            };
        }
        let (lower, upper) = ranges.split_at(ranges.len() / 2);
        let if_false = self.b.f.insert_block_after(block);
        let if_true = self.b.f.insert_block_after(block);
        self.b.position = Position::End(block);
        let condition = self.b.icmp(IntCond::Ult, self.selector, upper[0].low);
        self.b.branch_on(Branch { condition, if_true, if_false });
        self.tree(if_true, lower, is_exhaustive);
        self.tree(if_false, upper, is_exhaustive);
    }

    fn chain(&mut self, mut block: Block, ranges: &[Range], otherwise: Block) {
        self.b.position = Position::End(block);
        for (index, range) in ranges.iter().enumerate() {
            if index > 0 {
                block = self.b.f.insert_block_after(block);
                self.b.jump(block);
                self.b.position = Position::End(block);
            }
            let condition = self.test(range);
            self.b.branch(Op::BrCond, &[condition], &[range.target]);
            self.note_edge(block, range.target);
        }
        self.b.jump(otherwise);
        self.note_edge(block, otherwise);
    }

    fn test(&mut self, range: &Range) -> Value {
        if range.span == 0 {
            return self.b.icmp(IntCond::Eq, self.selector, range.low);
        }
        let distance = match self.b.f.as_bits(range.low) {
            Some(0) => self.selector,
            _ => self.b.binary(Op::Sub, self.selector, range.low),
        };
        self.b.icmp_imm(IntCond::Ule, distance, range.span as i64)
    }

    fn note_edge(&mut self, pred: Block, target: Block) {
        let preds = self.preds.entry(target).or_default();
        if preds.last() != Some(&pred) {
            preds.push(pred);
        }
    }
}
