//! Random splits and erasures keep a function well formed, and its updated dominator tree fresh.

use cranelift_entity::EntityRef;

use super::{Block, Builder, Function, Loc, Op, Position, Symbol, Type, verify};
use crate::cfg::DomTree;

/// Blocks that jump, branch or switch at random. Some have a phi and some code; others are empty.
fn random_function(rng: &mut fastrand::Rng) -> Function {
    let mut f = Function::new(Symbol::new(0));
    let (x, condition) = (f.add_param(Type::I32), f.add_param(Type::I1));
    let blocks: Vec<Block> = (0..rng.usize(2..14)).map(|_| f.append_block()).collect();
    for &block in &blocks {
        let targets: [Block; 3] = std::array::from_fn(|_| blocks[rng.usize(1..blocks.len())]);
        let mut b = Builder::new(&mut f, Position::End(block), Loc::default());
        for _ in 0..rng.usize(..2) * 2 {
            b.binary(Op::Add, x, x);
        }
        match rng.u8(..4) {
            0 => {
                let cases = [x, b.f.int(Type::I32, 0), b.f.int(Type::I32, 1)];
                b.branch(Op::Switch, &cases, &targets);
            }
            1 => {
                b.branch(Op::BrCond, &[condition], &targets[..1]);
                b.jump(targets[1]);
            }
            _ => _ = b.jump(targets[0]),
        }
    }
    let cfg = f.cfg();
    for &block in blocks[1..].iter().step_by(3) {
        let inputs: Vec<_> =
            cfg.preds(block).iter().map(|&pred| (pred, f.int(Type::I32, rng.i64(0..2)))).collect();
        let position = f.start_of(block);
        Builder::new(&mut f, position, Loc::default()).phi(Type::I32, &inputs);
    }
    f
}

#[test]
fn an_updated_dominator_tree_equals_a_fresh_one() {
    let (mut splits, mut erasures) = (0, 0);
    for seed in 0..300 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut f = random_function(rng);
        let mut tree = DomTree::new(&f.cfg());
        for _ in 0..20 {
            let block = rng.choice(f.blocks().collect::<Vec<_>>()).unwrap();
            let mut cfg = f.cfg();
            if rng.bool() && f.erase_block(block, &mut cfg) {
                tree.erase_node(block);
                assert!(DomTree::new(&cfg) == tree, "seed {seed}");
                erasures += 1;
            } else {
                let plain = f.insts(block).filter(|&inst| !f.is_phi(inst) && !f.is_terminator(inst));
                let first = rng.choice(plain.chain(f.terminators(block).next()).collect::<Vec<_>>());
                tree.split_block(block, f.split_at(first.unwrap()));
                splits += 1;
            }
            verify(&f).unwrap();
            let fresh = DomTree::new(&f.cfg());
            assert!(tree == fresh, "seed {seed}");
            assert!(f.blocks().all(|other| tree.dominates(block, other) == fresh.dominates(block, other)));
        }
    }
    assert!(splits > 1000 && erasures > 1000, "{splits} splits, {erasures} erasures");
}
