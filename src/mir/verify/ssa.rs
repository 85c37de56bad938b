//! SSA form: one definition for each value, which dominates its uses, and phis that name each
//! predecessor once. Physical registers are exempt.

use std::fmt::Display;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::describe_block;
use crate::cfg::DomTree;
use crate::ids::IdSet;
use crate::mir::{Block, Cfg, Fault, Function, Inst, InstSet, Value, ValueDef};

/// Needs well-shaped blocks.
pub(super) fn check<I: InstSet>(f: &Function<I>) -> Result<(), Fault> {
    let mut checker = Checker {
        f,
        plain: Edges::new(f.cfg()),
        logical: I::logical_cfg(f).map(Edges::new),
        homes: f.value_table(),
        named_by: f.block_table(),
    };
    for block in f.blocks() {
        for inst in f.insts(block) {
            if f.is_phi(inst) {
                checker.check_phi(inst, block)?;
            } else {
                for (index, &arg) in f.args(inst).iter().enumerate() {
                    if checker.homes[arg] != block.into() && !f.is_const(arg) {
                        checker.check_use(inst, index, block)?;
                    }
                }
            }
            checker.check_defs(inst, block)?;
        }
    }
    Ok(())
}

struct Edges {
    cfg: Cfg,
    tree: Arc<DomTree<Block>>,
}

impl Edges {
    fn new(cfg: Cfg) -> Self {
        Self { tree: cfg.dominators(), cfg }
    }
}

struct Checker<'f, I: InstSet> {
    f: &'f Function<I>,
    plain: Edges,
    logical: Option<Edges>,
    /// The block of each value that is defined before the current instruction in the layout.
    homes: SecondaryMap<Value, PackedOption<Block>>,
    /// The last phi that named each block.
    named_by: SecondaryMap<Block, PackedOption<Inst>>,
}

impl<I: InstSet> Checker<'_, I> {
    fn edges(&self, value: Value) -> &Edges {
        self.logical.as_ref().filter(|_| I::is_logical(self.f, value)).unwrap_or(&self.plain)
    }

    fn fail(&self, inst: Inst, message: impl Display) -> Result<(), Fault> {
        Err(Fault::invalid(message, self.f.loc(inst)))
    }

    fn describe(&self, value: Value, role: &str, index: usize) -> String {
        self.f.value_name(value).map_or_else(|| format!("{role} {}", index + 1), |name| format!("`%{name}`"))
    }

    fn check_defs(&mut self, inst: Inst, block: Block) -> Result<(), Fault> {
        for (index, &def) in self.f.defs(inst).iter().enumerate() {
            if self.f.def_inst(def) != Some(inst) && self.f.as_reg(def).is_none() {
                let def = self.describe(def, "result", index);
                return self.fail(inst, format_args!("{def} is defined more than once"));
            }
            self.homes[def] = block.into();
        }
        Ok(())
    }

    /// Checks an operand that is read in `block`: at `user`, or at the block's end if that is a phi.
    fn check_use(&self, user: Inst, index: usize, block: Block) -> Result<(), Fault> {
        let f = self.f;
        let value = f.args(user)[index];
        let problem = match f.value_def(value) {
            ValueDef::Param(_) | ValueDef::Const(_) | ValueDef::Reg(_) => return Ok(()),
            ValueDef::Pending => "is never defined",
            ValueDef::Alias(_) => "was replaced, but is still used",
            ValueDef::Inst(def)
                if self.homes[value].is_none() && !(f.is_placed(def) && f.defs(def).contains(&value)) =>
            {
                "has lost its definition"
            }
            ValueDef::Inst(def) => {
                let (home, tree) = (f.block_of(def), &self.edges(value).tree);
                let dominates = if home == block {
                    f.is_phi(user) || !tree.is_reachable(block)
                } else {
                    tree.dominates(home, block)
                };
                if dominates {
                    return Ok(());
                }
                "is used where its definition does not dominate"
            }
        };
        self.refuse_operand(user, index, problem)
    }

    #[cold]
    fn refuse_operand(&self, user: Inst, index: usize, problem: &str) -> Result<(), Fault> {
        self.fail(
            user,
            format_args!("{} {problem}", self.describe(self.f.args(user)[index], "operand", index)),
        )
    }

    fn check_phi(&mut self, phi: Inst, block: Block) -> Result<(), Fault> {
        let f = self.f;
        let sources = f.targets(phi);
        let (&[result], true) = (f.defs(phi), sources.len() == f.args(phi).len()) else {
            return self.fail(phi, "a phi has one result, and one block for each input");
        };
        for (index, &source) in sources.iter().enumerate() {
            if std::mem::replace(&mut self.named_by[source], phi.into()) == phi.into() {
                return self.fail(phi, format_args!("this phi names {} twice", describe_block(f, source)));
            }
            self.check_use(phi, index, source)?;
        }
        let preds = self.edges(result).cfg.preds(block);
        if let Some(&missing) = preds.iter().find(|&&pred| self.named_by[pred] != phi.into()) {
            return self.fail(phi, format_args!("this phi has no value for {}", describe_block(f, missing)));
        }
        if sources.len() > preds.len() {
            let mut known = IdSet::new();
            known.extend(preds.iter().copied());
            let stranger = sources.iter().find(|&&source| !known.contains(source));
            let stranger = describe_block(f, *stranger.expect("there are more sources than predecessors"));
            return self.fail(phi, format_args!("this phi names {stranger}, which is no predecessor"));
        }
        Ok(())
    }
}
