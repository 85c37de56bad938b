//! `spirv-prelegalizer`: folds each switch's compare sequences back into its marker.
//!
//! Needs markers as [`crate::lower::switch::to_marked_chains`] leaves them. Each becomes a
//! `G_SWITCH` that names its destinations. The sequences and the blocks that held nothing else
//! are erased, and phis name the switch's block again, so the emitter has nothing to skip.
//!
//! ```text
//!   G_SWITCH_MARKER %x, 1, 4, 5                 G_SWITCH %x, 1, 4, 5, bb.d, bb.a, bb.b, bb.b
//!   %0 = G_ICMP(eq) %x, 1
//!   G_BRCOND %0, bb.a
//!   G_BR bb.0
//! bb.0:
//!   %1 = G_SUB %x, 4
//!   %2 = G_ICMP(ule) %1, 1
//!   G_BRCOND %2, bb.b
//!   G_BR bb.d
//! ```
//!
//! A chain is followed from its marker and ends once it has tested every value that the marker
//! lists. So a compare of the user's own, or a second switch on the same value, is never taken
//! for a part of it, however alike they look.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use crate::ids::IdSet;
use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Block, Builder, Cfg, Fault, Function, Inst, Op, Position, Value};

pub(crate) fn run(f: &mut Function) -> Result<(), Fault> {
    let markers: Vec<Inst> = f.find_notable(|inst| f.op(inst) == Op::SwitchMarker);
    if markers.is_empty() {
        return Ok(());
    }
    let (cfg, uses) = (f.cfg(), f.use_counts());
    // For each erased block, the block of its switch.
    let mut heads = SecondaryMap::<Block, Option<Block>>::new();
    let mut destinations = IdSet::new();
    for marker in markers {
        let chain = Chain::after(f, &cfg, &uses, marker).ok_or_else(|| {
            Fault::invalid("this marker is not followed by a test of each case", f.loc(marker))
        })?;
        let (head, operands, loc) = (f.block_of(marker), f.args(marker).to_vec(), f.loc(marker));
        while f.is_placed(marker) {
            f.remove_inst(f.last_inst(head).expect("the marker is in the block"));
        }
        Builder::new(f, Position::End(head), loc).branch(Op::Switch, &operands, &chain.targets);
        for block in chain.blocks {
            heads[block] = Some(head);
            f.remove_block(block);
        }
        destinations.extend(chain.targets);
    }
    for phi in destinations.iter().flat_map(|block| f.phis(block)).collect::<Vec<_>>() {
        repair(f, phi, &heads)?;
    }
    Ok(())
}

/// Makes `phi` take from a switch's block, once, what it took from the blocks of the chain.
fn repair(f: &mut Function, phi: Inst, heads: &SecondaryMap<Block, Option<Block>>) -> Result<(), Fault> {
    let mut inputs = BTreeMap::new();
    for (pred, value) in f.phi_inputs(phi) {
        if *inputs.entry(heads[pred].unwrap_or(pred)).or_insert(value) != value {
            return Err(Fault::invalid("this phi tells apart two cases of one switch", f.loc(phi)));
        }
    }
    let (preds, values): (Vec<Block>, Vec<Value>) = inputs.into_iter().unzip();
    f.rewrite(phi, Op::Phi, &values);
    f.set_targets(phi, &preds);
    Ok(())
}

/// The sequences of one switch.
struct Chain {
    /// The default, then the destination of each case in the marker's order.
    targets: Vec<Block>,
    /// The blocks that hold only a sequence.
    blocks: Vec<Block>,
}

impl Chain {
    fn after(f: &Function, cfg: &Cfg, uses: &SecondaryMap<Value, u32>, marker: Inst) -> Option<Self> {
        let (&selector, cases) = f.args(marker).split_first()?;
        let mut untested: BTreeMap<u64, usize> = cases
            .iter()
            .zip(1..)
            .map(|(&case, slot)| Some((f.as_bits(case)?, slot)))
            .collect::<Option<_>>()?;
        let mut first = f.next_inst(marker)?;
        if cases.is_empty() {
            return (f.op(first) == Op::Br)
                .then(|| Self { targets: f.targets(first).to_vec(), blocks: Vec::new() });
        }
        let mut chain = Self { targets: vec![f.entry(); 1 + cases.len()], blocks: Vec::new() };
        loop {
            let Sequence { low, span, branch } = Sequence::at(f, uses, selector, first)?;
            for value in low..=low.checked_add(span)? {
                chain.targets[untested.remove(&value)?] = branch.if_true;
            }
            if untested.is_empty() {
                chain.targets[0] = branch.if_false;
                return Some(chain);
            }
            let is_private = cfg.preds(branch.if_false).len() == 1 && branch.if_true != branch.if_false;
            first = f.first_inst(branch.if_false).filter(|_| is_private)?;
            chain.blocks.push(branch.if_false);
        }
    }
}

/// `[G_SUB] + G_ICMP + G_BRCOND + G_BR`, which tests for the values from `low` to `low + span`.
pub(super) struct Sequence {
    pub(super) low: u64,
    pub(super) span: u64,
    pub(super) branch: Branch,
}

impl Sequence {
    /// The sequence from `first` to the end of its block, if nothing else uses what it computes.
    pub(super) fn at(
        f: &Function,
        uses: &SecondaryMap<Value, u32>,
        selector: Value,
        first: Inst,
    ) -> Option<Self> {
        let (tested, base, compare) = match (f.op(first), f.args(first)) {
            (Op::Sub, &[x, base]) if x == selector && uses[f.result(first)] == 1 => {
                (f.result(first), Some(f.as_bits(base)?), f.next_inst(first)?)
            }
            _ => (selector, None, first),
        };
        let (low, span) = match (f.op(compare), f.args(compare), base) {
            (Op::ICmp(IntCond::Eq), &[x, case], None) if x == tested => (f.as_bits(case)?, 0),
            (Op::ICmp(IntCond::Ule), &[x, span], _) if x == tested => (base.unwrap_or(0), f.as_bits(span)?),
            _ => return None,
        };
        let branch = f.branch(f.block_of(compare))?;
        let is_whole = f.op(f.next_inst(compare)?) == Op::BrCond && branch.condition == f.result(compare);
        (is_whole && uses[branch.condition] == 1).then_some(Self { low, span, branch })
    }
}
