//! Which write a read last depends on.
//!
//! Every write makes a new *state* of memory, and so does every block where different states meet.
//! A query walks back from a state, up the dominator tree, past whatever cannot touch the bytes in
//! question. Two reads, one dominating the other, that arrive at one state see the same bytes.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::alias::{Aliases, Footprint};
use crate::cfg::DomTree;
use crate::mir::generic::Effects;
use crate::mir::{Block, Cfg, Context, Function, Inst};

/// How many states one query may visit.
const BUDGET: u32 = 96;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::opt) struct State(u32);
entity_impl!(State, "state");

#[derive(Clone, Copy)]
enum Origin {
    Start,
    /// The footprint is found late, when more of the equal addresses have become one value.
    Write {
        inst: Inst,
        before: State,
        footprint: Option<Footprint>,
    },
    Meeting(Block),
}

pub(in crate::opt) struct MemoryStates<'a> {
    pub(in crate::opt) aliases: Aliases<'a>,
    cfg: &'a Cfg,
    tree: &'a DomTree<Block>,
    origins: PrimaryMap<State, Origin>,
    before: SecondaryMap<Inst, PackedOption<State>>,
    at_end: SecondaryMap<Block, PackedOption<State>>,
    /// The search that last visited each state.
    visits: SecondaryMap<State, u32>,
    searches: u32,
    pending: Vec<State>,
}

impl<'a> MemoryStates<'a> {
    pub(in crate::opt) fn new(cx: &'a Context, f: &Function, cfg: &'a Cfg, tree: &'a DomTree<Block>) -> Self {
        let mut origins = PrimaryMap::new();
        let mut before = f.inst_table();
        let mut at_end = f.block_table::<PackedOption<State>>();
        for &block in cfg.reverse_post_order() {
            let mut incoming = cfg.preds(block).iter().map(|&pred| at_end[pred].expand());
            let mut state = match incoming.next() {
                None => origins.push(Origin::Start),
                Some(Some(first)) if incoming.all(|other| other == Some(first)) => first,
                Some(_) => origins.push(Origin::Meeting(block)),
            };
            for inst in f.insts(block) {
                let effects = f.effects(cx, inst);
                if effects.contains(Effects::WRITES) {
                    state = origins.push(Origin::Write { inst, before: state, footprint: None });
                } else if effects.contains(Effects::READS) {
                    before[inst] = state.into();
                }
            }
            at_end[block] = state.into();
        }
        let (aliases, visits) = (Aliases::new(cx, f), SecondaryMap::new());
        Self { aliases, cfg, tree, origins, before, at_end, visits, searches: 0, pending: Vec::new() }
    }

    /// The earliest state found in which `reader` would read what it does; none if that never changes.
    pub(in crate::opt) fn last_change(&mut self, f: &Function, reader: Inst) -> Option<State> {
        let read = Some(self.aliases.reads(f, reader)).filter(|&read| read != Footprint::Nothing)?;
        let mut state = self.before[reader].expect("the instruction only reads, and is reachable");
        let mut budget = BUDGET;
        while budget > 0 {
            budget -= 1;
            let earlier = match self.origins[state] {
                Origin::Start => None,
                Origin::Write { .. } => self.step_over(f, state, read),
                Origin::Meeting(block) => self.climb(f, block, read, &mut budget),
            };
            let Some(earlier) = earlier else { break };
            state = earlier;
        }
        Some(state)
    }

    /// The instruction that made `state`.
    pub(in crate::opt) fn writer(&self, state: State) -> Option<Inst> {
        if let Origin::Write { inst, .. } = self.origins[state] { Some(inst) } else { None }
    }

    /// The state before a write, unless it may touch `read`.
    fn step_over(&mut self, f: &Function, state: State, read: Footprint) -> Option<State> {
        let Origin::Write { inst, before, footprint } = &mut self.origins[state] else { return None };
        (!footprint.get_or_insert_with(|| self.aliases.writes(f, *inst)).may_overlap(read)).then_some(*before)
    }

    /// The state that the dominator of `block` ends in, unless a write on the way may touch `read`.
    fn climb(&mut self, f: &Function, block: Block, read: Footprint, budget: &mut u32) -> Option<State> {
        let above = self.at_end[self.tree.idom(block)?].expand()?;
        self.searches += 1;
        self.visits[above] = self.searches;
        self.pending.clear();
        self.add_incoming(block, budget)?;
        while let Some(state) = self.pending.pop() {
            if std::mem::replace(&mut self.visits[state], self.searches) == self.searches {
                continue;
            }
            *budget = budget.checked_sub(1)?;
            match self.origins[state] {
                Origin::Meeting(block) => self.add_incoming(block, budget)?,
                _ => {
                    let before = self.step_over(f, state, read)?;
                    self.pending.push(before);
                }
            }
        }
        Some(above)
    }

    fn add_incoming(&mut self, block: Block, budget: &mut u32) -> Option<()> {
        *budget = budget.checked_sub(self.cfg.preds(block).len() as u32 / 4)?;
        self.pending.extend(self.cfg.preds(block).iter().filter_map(|&pred| self.at_end[pred].expand()));
        Some(())
    }
}
