//! Turns variables that are assigned in several blocks into SSA values.
//!
//! Clients state what each variable holds at the end of the blocks that assign it, and ask what it
//! holds elsewhere. An answer is a placeholder until [`SsaBuilder::finish`], which finds where
//! definitions meet from dominance frontiers and makes a phi only if an answer needs it. The cost
//! of a variable depends on its definitions, meeting points and questions, not on the function's size.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::{Block, Builder, Cfg, Function, Type, Value};
use crate::cfg::DomTree;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SsaVariable(u32);
entity_impl!(SsaVariable, "variable");

struct VariableData {
    ty: Type,
    definitions: SmallVec<[(Block, Value); 2]>,
    questions: Vec<(Place, Value)>,
}

#[derive(Clone, Copy)]
enum Place {
    Start(Block),
    End(Block),
}

#[derive(Default)]
pub(crate) struct SsaBuilder {
    variables: PrimaryMap<SsaVariable, VariableData>,
}

impl SsaBuilder {
    pub(crate) fn variable(&mut self, ty: Type) -> SsaVariable {
        self.variables.push(VariableData { ty, definitions: SmallVec::new(), questions: Vec::new() })
    }

    /// States what `variable` holds at the end of `block`. A later statement overrides an earlier one.
    pub(crate) fn define(&mut self, variable: SsaVariable, block: Block, value: Value) {
        self.variables[variable].definitions.push((block, value));
    }

    pub(crate) fn value_at_start(&mut self, f: &mut Function, variable: SsaVariable, block: Block) -> Value {
        self.ask(f, variable, Place::Start(block))
    }

    pub(crate) fn value_at_end(&mut self, f: &mut Function, variable: SsaVariable, block: Block) -> Value {
        self.ask(f, variable, Place::End(block))
    }

    fn ask(&mut self, f: &mut Function, variable: SsaVariable, place: Place) -> Value {
        let placeholder = f.new_value(self.variables[variable].ty);
        self.variables[variable].questions.push((place, placeholder));
        placeholder
    }

    /// Replaces every placeholder, by `undef` where no definition reaches. Leaves no aliases.
    pub(crate) fn finish(self, f: &mut Function, cfg: &Cfg, tree: &DomTree<Block>) {
        if self.variables.values().any(|variable| !variable.questions.is_empty()) {
            let mut solver = Solver::new(cfg, tree);
            for (_, variable) in self.variables.into_iter().filter(|(_, data)| !data.questions.is_empty()) {
                solver.solve(f, variable);
            }
        }
        f.resolve_aliases();
    }
}

/// What a block does to the variable that is being solved.
#[derive(Clone, Copy, Default)]
struct Site {
    definition: PackedOption<Value>,
    is_meeting_point: bool,
    phi: PackedOption<Value>,
}

struct Solver<'a> {
    cfg: &'a Cfg,
    tree: &'a DomTree<Block>,
    frontiers: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    sites: SecondaryMap<Block, Site>,
    /// From each pre-order number of the tree on, the nearest dominator that has a site.
    nearest_site: Vec<(u32, Option<Block>)>,
}

impl<'a> Solver<'a> {
    fn new(cfg: &'a Cfg, tree: &'a DomTree<Block>) -> Self {
        let mut frontiers = SecondaryMap::<Block, SmallVec<[Block; 2]>>::new();
        for join in tree.pre_order().into_iter().filter(|&block| cfg.preds(block).len() > 1) {
            for &pred in cfg.preds(join).iter().filter(|&&pred| tree.is_reachable(pred)) {
                let mut above = Some(pred);
                while let Some(block) = above.filter(|_| above != tree.idom(join)) {
                    if frontiers[block].last() == Some(&join) {
                        break;
                    }
                    frontiers[block].push(join);
                    above = tree.idom(block);
                }
            }
        }
        Self { cfg, tree, frontiers, sites: SecondaryMap::new(), nearest_site: Vec::new() }
    }

    fn solve(&mut self, f: &mut Function, VariableData { ty, definitions, mut questions }: VariableData) {
        let blocks = self.place_sites(&definitions);
        self.index_sites(&blocks);
        while let Some((place, placeholder)) = questions.pop() {
            let answer = match self.source(place) {
                None => f.undef(ty),
                Some(Place::End(block)) => self.sites[block].definition.expect("the source is a definition"),
                Some(Place::Start(block)) => self.sites[block].phi.expand().unwrap_or_else(|| {
                    let inputs: SmallVec<[_; 4]> =
                        self.cfg.preds(block).iter().map(|&pred| (pred, f.new_value(ty))).collect();
                    questions.extend(inputs.iter().map(|&(pred, input)| (Place::End(pred), input)));
                    let (start, loc) = (f.start_of(block), f.last_loc(block));
                    let phi = Builder::new(f, start, loc).phi(ty, &inputs);
                    self.sites[block].phi = phi.into();
                    phi
                }),
            };
            f.replace_value(placeholder, answer);
        }
        blocks.into_iter().for_each(|block| self.sites[block] = Site::default());
    }

    /// Marks the definitions and their iterated dominance frontier. Returns those blocks in pre-order.
    fn place_sites(&mut self, definitions: &[(Block, Value)]) -> Vec<Block> {
        let mut blocks = Vec::new();
        for &(block, value) in definitions.iter().filter(|(block, _)| self.tree.is_reachable(*block)) {
            if std::mem::replace(&mut self.sites[block].definition, value.into()).is_none() {
                blocks.push(block);
            }
        }
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            for &join in &self.frontiers[block] {
                let site = &mut self.sites[join];
                if !std::mem::replace(&mut site.is_meeting_point, true) && site.definition.is_none() {
                    blocks.push(join);
                }
            }
            next += 1;
        }
        blocks.sort_unstable_by_key(|&block| self.tree.subtree(block).start);
        blocks
    }

    fn index_sites(&mut self, blocks: &[Block]) {
        self.nearest_site.clear();
        let mut open: Vec<Block> = Vec::new();
        for block in blocks.iter().copied().map(Some).chain([None]) {
            let start = block.map_or(u32::MAX, |block| self.tree.subtree(block).start);
            while let Some(closed) = open.pop_if(|&mut last| self.tree.subtree(last).end <= start) {
                self.nearest_site.push((self.tree.subtree(closed).end, open.last().copied()));
            }
            self.nearest_site.push((start, block));
            open.extend(block);
        }
    }

    /// The definition or the meeting point whose value reaches `place`.
    fn source(&self, place: Place) -> Option<Place> {
        let block = match place {
            Place::Start(block) if self.sites[block].is_meeting_point => return Some(place),
            Place::Start(block) => self.tree.idom(block)?,
            Place::End(block) => Some(block).filter(|&block| self.tree.is_reachable(block))?,
        };
        let number = self.tree.subtree(block).start;
        let after = self.nearest_site.partition_point(|&(from, _)| from <= number);
        let site = self.nearest_site[..after].last()?.1?;
        Some(if self.sites[site].definition.is_some() { Place::End(site) } else { Place::Start(site) })
    }
}
