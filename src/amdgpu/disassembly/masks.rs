//! Finds the divergent `if`s and loops of finished code, from what it does to the exec mask.
//!
//! An instruction that narrows the mask opens a construct, which is known by the registers that save the old one.
//! Widening the mask from such a register ends the construct, and all within it. These are the idioms of LLVM and
//! of lanec; other code gets a plausible nesting at best.
//!
//! ```text
//! s_and_saveexec_b32 s0, vcc_lo      if, known by s0
//! s_xor_b32 s1, exec_lo, s0          | and now by s1
//! s_and_not1_saveexec_b32 s2, s1     else, known by s2
//! s_or_b32 exec_lo, exec_lo, s2      end if
//! ```

use cranelift_entity::SecondaryMap;

use super::{Flow, Listing};
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{Flags, Instruction, Operand, Reg};
use crate::amdgpu::nesting::Step;
use crate::amdgpu::object::Item;
use crate::mir::Block;

/// A restore is matched with no more than so many of the innermost constructs.
const REACH: usize = 64;

pub(crate) struct Masks {
    /// For each item, how many constructs are around it, and its part in one.
    pub(super) items: Vec<(u32, Option<Step>)>,
    pub(super) heads_loop: SecondaryMap<Block, bool>,
    /// In ascending order of item.
    pub(crate) branches: Vec<DivergentBranch>,
}

pub(crate) struct DivergentBranch {
    pub(crate) item: usize,
    pub(crate) block: Block,
    pub(crate) is_loop: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    If,
    Loop,
    /// All lanes are turned on for a moment. It does not count as a level.
    WholeWave,
}

type Keys = [Option<Reg>; 2];

#[derive(Clone, Copy)]
struct Open {
    kind: Kind,
    keys: Keys,
    depth: u32,
    outer: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// An index into [`Walk::opened`].
    innermost: Option<usize>,
    /// Copies of the mask that no construct has claimed.
    saved: Keys,
}

struct Walk {
    /// Paths share what they have in common, so an entry never changes.
    opened: Vec<Open>,
    state: State,
}

impl Masks {
    pub(crate) fn of(listing: &Listing, flow: &Flow) -> Self {
        let items = vec![(0, None); listing.items.len()];
        let mut masks = Self { items, heads_loop: SecondaryMap::new(), branches: Vec::new() };
        let leavers = masks.find_loops(listing, flow);
        let mut walk = Walk { opened: Vec::new(), state: State::default() };
        let mut ends = SecondaryMap::<Block, Option<State>>::new();
        for &block in flow.graph.reverse_post_order() {
            // Where a restore was left out, the shallower path is right.
            let arrivals = flow.graph.preds(block).iter().filter_map(|&pred| ends[pred]);
            walk.state = arrivals.min_by_key(|state| walk.depth_of(state.innermost)).unwrap_or_default();
            if masks.heads_loop[block] {
                walk.open(Kind::Loop, [leavers[block], walk.state.saved[0]]);
            }
            let mut last_step = None;
            for index in flow.blocks[block].clone() {
                let (before, known) = (walk.depth(), masks.items[index].1);
                let step = match &listing.items[index] {
                    Item::Instruction(_) if known == Some(Step::Repeat) => walk.repeat(),
                    Item::Instruction(inst) => walk.step(inst),
                    Item::Branch(S_CBRANCH_EXECZ | S_CBRANCH_EXECNZ, _) => last_step,
                    _ => None,
                };
                let is_branch = matches!(listing.items[index], Item::Branch(..));
                let depth = match step {
                    Some(Step::Else) => walk.depth().saturating_sub(1),
                    Some(Step::If) if is_branch => before.saturating_sub(1),
                    _ => before.min(walk.depth()),
                };
                if step == Some(Step::If) && !is_branch {
                    masks.branches.push(DivergentBranch { item: index, block, is_loop: false });
                }
                masks.items[index] = (depth, step);
                last_step =
                    step.or(last_step).filter(|step| matches!(step, Step::If | Step::Else | Step::Repeat));
            }
            ends[block] = Some(walk.state);
        }
        masks.branches.sort_by_key(|branch| branch.item);
        masks
    }

    /// Marks the loops that drop lanes until none is left. For each header, returns the register of those lanes.
    fn find_loops(&mut self, listing: &Listing, flow: &Flow) -> SecondaryMap<Block, Option<Reg>> {
        let (loops, mut leavers) = (flow.graph.loops(), SecondaryMap::new());
        for (block, range) in &flow.blocks {
            let Some(own) = loops.innermost(block) else { continue };
            let items = &listing.items[range.clone()];
            if !matches!(items, [.., Item::Branch(S_CBRANCH_EXECZ | S_CBRANCH_EXECNZ, _)])
                || flow.graph.succs(block).iter().all(|&next| loops.contains(own, next))
            {
                continue;
            }
            let changes_mask = |index: usize| Some((index, listing.instruction(index).filter(writes_mask)?));
            if let Some((item, inst)) = range.clone().rev().find_map(changes_mask)
                && matches!(inst.opcode, S_AND_NOT1_B32 | S_AND_NOT1_B64 | S_XOR_B32 | S_XOR_B64)
            {
                let header = loops.entries(own)[0];
                (self.heads_loop[header], leavers[header]) = (true, other_source(&inst));
                self.items[item].1 = Some(Step::Repeat);
                self.branches.push(DivergentBranch { item, block, is_loop: true });
            }
        }
        leavers
    }
}

impl Walk {
    fn depth_of(&self, construct: Option<usize>) -> u32 {
        construct.map_or(0, |index| self.opened[index].depth)
    }

    fn depth(&self) -> u32 {
        self.depth_of(self.state.innermost)
    }

    /// From the innermost out.
    fn constructs(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.state.innermost, |&index| self.opened[index].outer).take(REACH)
    }

    fn known_by(&self, reg: Option<Reg>) -> Option<usize> {
        self.constructs().find(|&index| reg.is_some() && self.opened[index].keys.contains(&reg))
    }

    fn open(&mut self, kind: Kind, keys: Keys) -> Option<Step> {
        let depth = self.depth() + u32::from(kind != Kind::WholeWave);
        self.opened.push(Open { kind, keys, depth, outer: self.state.innermost });
        self.state = State { innermost: Some(self.opened.len() - 1), saved: Keys::default() };
        (kind == Kind::If).then_some(Step::If)
    }

    /// Makes `construct` the innermost, and known by `key` as well.
    fn rename(&mut self, construct: usize, key: Option<Reg>) {
        let old = self.opened[construct];
        self.opened.push(Open { keys: [key, old.keys[0]], ..old });
        self.state.innermost = Some(self.opened.len() - 1);
    }

    fn close(&mut self, construct: usize) -> Option<Step> {
        let Open { kind, outer, .. } = self.opened[construct];
        self.state = State { innermost: outer, saved: Keys::default() };
        match kind {
            Kind::If => Some(Step::EndIf),
            Kind::Loop => Some(Step::EndLoop),
            Kind::WholeWave => None,
        }
    }

    fn repeat(&mut self) -> Option<Step> {
        let own = self.constructs().find(|&index| self.opened[index].kind == Kind::Loop);
        self.state.innermost = own.or(self.state.innermost);
        Some(Step::Repeat)
    }

    fn step(&mut self, inst: &Instruction) -> Option<Step> {
        let (result, source) = (inst.defs[0].first_reg(), other_source(inst));
        if !writes_mask(inst) {
            self.follow_copy(inst);
            return None;
        }
        let is_all_lanes = matches!(inst.srcs[0], Operand::Imm(bits) if bits as u32 == u32::MAX);
        let saved = if result == Some(Reg::EXEC_LO) || inst.opcode.info().format.is_valu() {
            self.state.saved
        } else {
            [result, None]
        };
        let known = self.known_by(source);
        // A key is lost when its register is spilled.
        let likely = known.or(self.state.innermost);
        match inst.opcode {
            _ if is_all_lanes && !inst.opcode.info().format.is_valu() => self.open(Kind::WholeWave, saved),
            S_NOT_B32 | S_NOT_B64 => None,
            S_OR_B32 | S_OR_B64 => self.close(likely?),
            S_MOV_B32 | S_MOV_B64 if known.is_some() || saved[0].is_none() => self.close(likely?),
            S_XOR_B32 | S_XOR_B64 => Some(Step::Else),
            S_OR_SAVEEXEC_B32 | S_OR_SAVEEXEC_B64 | S_AND_NOT1_SAVEEXEC_B32 | S_AND_NOT1_SAVEEXEC_B64 => {
                self.rename(likely?, result);
                Some(Step::Else)
            }
            _ => self.open(Kind::If, saved),
        }
    }

    fn follow_copy(&mut self, inst: &Instruction) {
        let result = inst.defs[0].first_reg();
        let reads = |key: Option<Reg>| key.is_some() && inst.srcs.iter().any(|src| src.first_reg() == key);
        match inst.opcode {
            S_MOV_B32 | S_MOV_B64 if reads(Some(Reg::EXEC_LO)) => self.state.saved = [result, None],
            S_XOR_B32 | S_XOR_B64 if reads(self.state.saved[0]) && !reads(Some(Reg::EXEC_LO)) => {
                self.state.saved[1] = result
            }
            S_XOR_B32 | S_XOR_B64
                if let Some(own) = self.state.innermost
                    && reads(self.opened[own].keys[0])
                    && reads(Some(Reg::EXEC_LO)) =>
            {
                self.rename(own, result)
            }
            S_ENDPGM => self.state = State::default(),
            _ => {}
        }
    }
}

fn writes_mask(inst: &Instruction) -> bool {
    inst.opcode.info().is(Flags::WRITES_EXEC) || inst.defs[0].first_reg() == Some(Reg::EXEC_LO)
}

/// The first register that it reads, other than the mask.
fn other_source(inst: &Instruction) -> Option<Reg> {
    inst.srcs.iter().filter_map(|src| src.first_reg()).find(|&reg| reg != Reg::EXEC_LO)
}
