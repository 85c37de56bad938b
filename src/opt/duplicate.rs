//! Gives some of a region's predecessors a copy of it. Threading a jump, rotating a loop and
//! peeling an iteration are all this.
//!
//! Edges and phis are right after each copy. Values that are used beyond their region are repaired
//! once, in [`Duplicator::finish`].

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use super::copy::Copier;
use crate::mir::{Block, Cfg, Context, FnAttrs, Function, Inst, Position, SsaBuilder, SsaVariable, Value};

#[derive(Default)]
pub(super) struct Duplicator {
    copier: Copier,
    ssa: SsaBuilder,
    /// Unites each copied value with its copies.
    variables: SecondaryMap<Value, PackedOption<SsaVariable>>,
}

/// Whether `inst` may exist twice. Only a copy that runs under other conditions is a danger to a
/// convergent call, so that is the caller's to judge.
pub(super) fn may_copy(cx: &Context, f: &Function, inst: Inst) -> bool {
    !f.call_attrs(cx, inst).contains(FnAttrs::NO_DUPLICATE)
}

impl Duplicator {
    /// Copies `region`, whose first block is its only way in, and leads `preds` to the copy. The
    /// copy's edges to that first block lead to the original. Updates `cfg`, and returns the copies.
    pub(super) fn copy_for(
        &mut self,
        f: &mut Function,
        cfg: &mut Cfg,
        region: &[Block],
        preds: &[Block],
    ) -> Vec<Block> {
        let head = region[0];
        let copies = self.copy_blocks(f, region);
        for (&original, &copy) in region.iter().zip(&copies) {
            for inst in f.insts(copy).collect::<Vec<Inst>>() {
                if original == head && f.is_phi(inst) {
                    cfg.preds(head)
                        .iter()
                        .filter(|pred| !preds.contains(pred))
                        .for_each(|&pred| _ = f.remove_phi_input(inst, pred));
                } else {
                    self.copier.translate(f, inst);
                }
            }
            f.retarget(copy, copies[0], head);
        }
        for (&original, &copy) in region.iter().zip(&copies) {
            for &succ in
                cfg.succs(original).iter().filter(|&&succ| succ == head || self.copier.block(succ) == succ)
            {
                for phi in f.phis(succ).collect::<SmallVec<[Inst; 8]>>() {
                    let input = f.phi_input(phi, original).expect("a phi names each predecessor");
                    f.add_phi_input(phi, copy, self.copier.value(input));
                }
            }
            cfg.set_succs(copy, f.successors(copy));
        }
        for &pred in preds {
            f.remove_phi_pred(head, pred);
            f.retarget(pred, head, copies[0]);
            cfg.set_succs(pred, f.successors(pred));
        }
        self.copier.forget(f, region);
        copies
    }

    fn copy_blocks(&mut self, f: &mut Function, region: &[Block]) -> Vec<Block> {
        let copy_block = |&original: &Block| {
            let block = f.new_block();
            f.place_block(block, Some(region[0]));
            f.share_block_name(original, block);
            self.copier.map_block(original, block);
            for inst in f.insts(original).collect::<Vec<Inst>>() {
                self.copier.copy(f, None, inst, Position::End(block));
                for &def in f.defs(inst) {
                    let variable = self.variables[def].expand().unwrap_or_else(|| {
                        let variable = self.ssa.variable(f.ty(def));
                        self.ssa.define(variable, original, def);
                        variable
                    });
                    self.variables[def] = variable.into();
                    self.ssa.define(variable, block, self.copier.value(def));
                }
            }
            block
        };
        region.iter().map(copy_block).collect()
    }

    /// Makes each use of a copied value take whichever of its definitions reaches it.
    pub(super) fn finish(mut self, f: &mut Function, cfg: &Cfg) {
        for inst in f.list_insts() {
            for index in 0..f.args(inst).len() {
                let value = f.args(inst)[index];
                let Some(variable) = self.variables[value].expand() else { continue };
                let block = if f.is_phi(inst) { f.targets(inst)[index] } else { f.block_of(inst) };
                f.equal_args_mut(inst)[index] = match f.is_phi(inst) {
                    _ if f.def_block(value) == Some(block) => value,
                    true => self.ssa.value_at_end(f, variable, block),
                    false => self.ssa.value_at_start(f, variable, block),
                };
            }
        }
        self.ssa.finish(f, cfg, &cfg.dominators());
    }
}
