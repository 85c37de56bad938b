//! Lets the exits of a loop share the phis that carry their values out.
//!
//! A structured loop has one way out, so each value that some exit needs passes every join on the way there. With
//! many exits, that would take a register for each, and phis by the square. But a lane takes only one of them.
//!
//! ```text
//! a: br p, x, b          a: br p, h, b     h: s = phi(0 from a, 1 from b)
//! b: br q, y, a     →    b: br q, h, a        w = phi(u from a, v from b)
//! x: use u               x: use w             br s == 0, x, y
//! y: use v               y: use w
//! ```
//!
//! Other definitions may no longer dominate their uses, which [`super::repair`] mends with all the rest.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::dispatch::finish_hub;
use crate::cfg::Loop;
use crate::mir::{Block, Builder, Function, Inst, Position, Type, Value};

/// Fewer exits are cheaper apart.
const FEWEST_EXITS: usize = 8;

/// An edge to a block that has no other predecessor.
#[derive(Clone)]
struct Exit {
    from: Block,
    to: Block,
    /// The operands behind it that the loop defines, each as an instruction and a position.
    uses: Vec<(Inst, usize)>,
}

pub(super) fn share_values(f: &mut Function) {
    let cfg = f.cfg();
    let loops = cfg.loops();
    let mut exits = SecondaryMap::<Loop, Vec<Exit>>::new();
    for &to in loops.order() {
        if let &[from] = cfg.preds(to)
            && let Some(of) = loops.innermost(from).filter(|&of| !loops.contains(of, to))
        {
            exits[of].push(Exit { from, to, uses: Vec::new() });
        }
    }
    if exits.values().all(|exits| exits.len() < FEWEST_EXITS) {
        return;
    }
    let tree = cfg.dominators();
    exits.values_mut().for_each(|exits| exits.sort_by_key(|exit| tree.subtree(exit.to).start));
    for inst in f.all_insts() {
        for (position, &arg) in f.args(inst).iter().enumerate() {
            let Some(of) = f.def_block(arg).and_then(|home| loops.innermost(home)) else { continue };
            let reader = if f.is_phi(inst) { f.targets(inst)[position] } else { f.block_of(inst) };
            let after =
                exits[of].partition_point(|exit| tree.subtree(exit.to).start <= tree.subtree(reader).start);
            if let Some(exit) = exits[of][..after].last_mut().filter(|exit| tree.dominates(exit.to, reader)) {
                exit.uses.push((inst, position));
            }
        }
    }
    for exits in exits.values_mut() {
        exits.retain(|exit| !exit.uses.is_empty());
        if exits.len() >= FEWEST_EXITS {
            join(f, exits);
        }
    }
}

/// A shared phi gets no input from an exit that has no use for it.
fn join(f: &mut Function, exits: &[Exit]) {
    let (hub, loc) = (f.append_block(), f.last_loc(exits[0].from));
    let mut phis = FxHashMap::<Type, Vec<Value>>::default();
    for exit in exits {
        f.retarget(exit.from, exit.to, hub);
        let (mut carriers, mut taken) = (FxHashMap::default(), FxHashMap::<Type, usize>::default());
        for &(user, position) in &exit.uses {
            let (value, ty) = (f.args(user)[position], f.ty(f.args(user)[position]));
            f.equal_args_mut(user)[position] = *carriers.entry(value).or_insert_with(|| {
                let (phis, taken) = (phis.entry(ty).or_default(), taken.entry(ty).or_default());
                if *taken == phis.len() {
                    phis.push(Builder::new(f, Position::End(hub), loc).phi(ty, &[]));
                }
                let phi = phis[std::mem::replace(taken, *taken + 1)];
                f.add_phi_input(f.def_inst(phi).expect("it was just built"), exit.from, value);
                phi
            });
        }
    }
    let choices: Vec<(Block, usize)> = exits.iter().map(|exit| exit.from).zip(0..).collect();
    let targets: Vec<Block> = exits.iter().map(|exit| exit.to).collect();
    for (exit, pred) in exits.iter().zip(finish_hub(f, hub, loc, &choices, &targets)) {
        f.rename_phi_pred(exit.to, exit.from, pred);
    }
}
