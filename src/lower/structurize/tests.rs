//! Graphs are run before and after, and must visit the same blocks with the same values.

use cranelift_entity::SecondaryMap;
use fastrand::Rng;

use crate::cfg::Graph;
use crate::lower::structure::Structure;
use crate::lower::uniformity::Uniformity;
use crate::mir::Divergence;
use crate::mir::generic::{Branch, IntCond};
use crate::mir::*;

/// Each block's successors. A block without any returns.
type Shape = Vec<Vec<usize>>;

const LONGEST_LOG: usize = 150;

fn context(conv: CallConv) -> (Context, Symbol) {
    let mut cx = Context::default();
    let params = [Type::I64.into()].into();
    let signature =
        cx.intern_signature(Signature { conv, result: Type::I64.into(), params, variadic: false });
    let symbol = cx.symbols.push(SymbolData {
        name: "f".into(),
        linkage: Linkage::External,
        visibility: Visibility::Default,
        space: AddrSpace(0),
        loc: Loc::default(),
        kind: SymbolKind::Function(FunctionDecl::new(signature)),
    });
    (cx, symbol)
}

/// Each block mixes values that dominate it and its phis into a `G_FREEZE`, which [`execute`] logs.
fn build(symbol: Symbol, shape: &Shape, rng: &mut Rng) -> Function {
    let mut f = Function::new(symbol);
    let param = f.add_param(Type::I64);
    let blocks: Vec<Block> = shape.iter().map(|_| f.append_block()).collect();
    let mut cfg = Graph::new(blocks[0]);
    for (&block, succs) in blocks.iter().zip(shape) {
        cfg.set_succs(block, succs.iter().map(|&succ| blocks[succ]));
    }
    let tree = cfg.dominators();
    let mut defined = SecondaryMap::<Block, Vec<Value>>::new();
    let pick = |defined: &SecondaryMap<Block, Vec<Value>>, rng: &mut Rng, block: Option<Block>| {
        let home = std::iter::successors(block, |&block| tree.idom(block)).nth(rng.usize(..3));
        home.and_then(|home| rng.choice(&defined[home]).copied()).unwrap_or(param)
    };
    for (index, &block) in blocks.iter().enumerate().filter(|(_, block)| !tree.is_reachable(**block)) {
        let mut b = Builder::new(&mut f, Position::End(block), Loc(index as u32));
        b.inst(Op::Unreachable, &[], &[]);
    }
    for block in tree.pre_order() {
        let index = blocks.binary_search(&block).unwrap();
        let mut b = Builder::new(&mut f, Position::End(block), Loc(index as u32));
        let phis: Vec<Value> = (0..rng.usize(..3) * index.min(1)).map(|_| b.phi(Type::I64, &[])).collect();
        let mut mix = pick(&defined, rng, tree.idom(block));
        for &phi in &phis {
            mix = b.binary(Op::Xor, mix, phi);
        }
        let logged = b.unary(Op::Freeze, mix);
        defined[block] = phis.into_iter().chain([logged]).collect();
        match shape[index][..] {
            [] => _ = b.inst(Op::Ret, &[], &[logged]),
            [target] => _ = b.jump(blocks[target]),
            [if_true, if_false, ..] => {
                // A long chain is seldom left.
                let bound = if shape.len() > 30 { i64::MAX - i64::MAX / 16 } else { 0 };
                let condition = b.icmp_imm(IntCond::Slt, logged, bound);
                b.branch_on(Branch { condition, if_true: blocks[if_true], if_false: blocks[if_false] });
            }
        }
    }
    for &block in &blocks {
        for phi in f.phis(block).collect::<Vec<_>>() {
            for &pred in cfg.preds(block).iter().filter(|&&pred| tree.is_reachable(pred)) {
                let value = pick(&defined, rng, Some(pred));
                f.add_phi_input(phi, pred, value);
            }
        }
    }
    f
}

/// The first logged values with their origins, then the result. Each `G_FREEZE` hashes its operand
/// with the time. `None` stands for undef, which may neither be logged nor decide a branch.
fn execute(f: &Function, argument: u64) -> Vec<(Loc, u64)> {
    let mut values = SecondaryMap::<Value, Option<u64>>::new();
    values[f.params()[0]] = Some(argument);
    let (mut log, mut pred, mut block) = (Vec::new(), f.entry(), f.entry());
    while log.len() < LONGEST_LOG {
        let inputs: Vec<_> = (f.phis(block).map(|phi| (f.result(phi), f.phi_input(phi, pred).unwrap())))
            .map(|(result, input)| (result, f.as_bits(input).or(values[input])))
            .collect();
        inputs.into_iter().for_each(|(result, input)| values[result] = input);
        for inst in f.insts(block).filter(|&inst| !f.is_phi(inst)) {
            let arg = |index: usize| f.as_bits(f.args(inst)[index]).or(values[f.args(inst)[index]]);
            values[*f.defs(inst).first().unwrap_or(&f.params()[0])] = match f.op(inst) {
                Op::Freeze => {
                    log.push((f.loc(inst), arg(0).unwrap()));
                    Some(Rng::with_seed(arg(0).unwrap().wrapping_add(log.len() as u64)).u64(..))
                }
                Op::Xor => arg(0).zip(arg(1)).map(|(a, b)| a ^ b),
                Op::Select => arg(0).and_then(|condition| arg(2 - condition as usize)),
                Op::ICmp(cond) => arg(0).zip(arg(1)).map(|(a, b)| match cond {
                    IntCond::Eq => u64::from(a == b),
                    IntCond::Ult => u64::from(a < b),
                    _ => u64::from((a as i64) < b as i64),
                }),
                Op::BrCond if arg(0).unwrap() == 0 => continue,
                Op::BrCond | Op::Br => {
                    (pred, block) = (block, f.targets(inst)[0]);
                    break;
                }
                _ => {
                    return log
                        .into_iter()
                        .chain([(Loc(u32::MAX), arg(0).unwrap())])
                        .take(LONGEST_LOG)
                        .collect();
                }
            };
        }
    }
    log.truncate(LONGEST_LOG);
    log
}

/// How many loops lie around each logged value, by its origin.
fn depths(f: &Function) -> Vec<(Loc, u32)> {
    let loops = f.cfg().loops();
    let logged = f.all_insts().filter(|&inst| f.op(inst) == Op::Freeze);
    let mut depths: Vec<_> = logged.map(|inst| (f.loc(inst), loops.depth(f.block_of(inst)))).collect();
    depths.sort();
    depths
}

fn assert_loops_are_closed(f: &Function) {
    let loops = f.cfg().loops();
    for inst in f.all_insts() {
        for (index, &arg) in f.args(inst).iter().enumerate() {
            let read_in = if f.is_phi(inst) { f.targets(inst)[index] } else { f.block_of(inst) };
            let home = f.def_block(arg).and_then(|block| loops.innermost(block));
            assert!(home.is_none_or(|home| loops.contains(home, read_in)));
        }
    }
}

fn structurized(shape: &Shape, rng: &mut Rng) -> Function {
    let (cx, symbol) = context(CallConv::C);
    let before = build(symbol, shape, rng);
    let mut after = before.clone();
    super::run(&cx, &mut after).unwrap_or_else(|fault| panic!("{shape:?}: {fault}"));
    verify_generic(&cx, &after).unwrap_or_else(|fault| panic!("{shape:?}: {fault}"));
    Structure::of(&after).unwrap();
    assert_loops_are_closed(&after);
    assert_eq!(depths(&before), depths(&after), "{shape:?}");
    for argument in 0..8 {
        assert_eq!(execute(&before, argument), execute(&after, argument), "{shape:?}");
    }
    after
}

/// The numbers of blocks and of boolean phis in the result.
fn cost(shape: &[&[usize]]) -> (usize, usize) {
    let f = structurized(&shape.iter().map(|succs| succs.to_vec()).collect(), &mut Rng::with_seed(0));
    (
        f.blocks().count(),
        f.all_insts().filter(|&inst| f.is_phi(inst) && f.ty(f.result(inst)) == Type::I1).count(),
    )
}

#[test]
fn random_graphs_compute_the_same() {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let (count, backward) = (rng.usize(2..28), rng.u8(..100));
        let target = |rng: &mut Rng, from: usize| {
            let first = if rng.u8(..) < backward || from + 1 == count { 1 } else { from + 1 };
            rng.usize(first..count)
        };
        let shape = (0..count)
            .map(|from| match rng.u8(..12) {
                _ if from + 1 == count && rng.bool() => vec![],
                0 => vec![],
                1..3 => vec![target(&mut rng, from)],
                3..7 => vec![(from + 1).min(count - 1), target(&mut rng, from)],
                _ => vec![target(&mut rng, from), target(&mut rng, from)],
            })
            .collect();
        structurized(&shape, &mut rng);
    }
}

#[test]
fn deep_nests_and_loops_with_many_exits_compute_the_same() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        // Blocks 1 and 2 start two loops. Each link of the chain has a block of its own to leave by.
        let links = rng.usize(14..90);
        let (first_exit, end) = (3 + links, 3 + 2 * links);
        let mut shape = vec![vec![1], vec![2], vec![3]];
        shape.extend(
            (0..links).map(|link| vec![if link + 1 < links { 4 + link } else { 2 }, first_exit + link]),
        );
        shape.extend((first_exit..end).map(|exit| match rng.u8(..4) {
            0 => vec![1],
            1 => vec![rng.usize(exit + 1..=end)],
            _ => vec![end],
        }));
        shape.push(vec![]);
        let f = structurized(&shape, &mut rng);
        assert!(f.all_insts().filter(|&inst| f.is_phi(inst)).count() < 40 * links, "seed {seed}");
    }
}

#[test]
fn structured_shapes_gain_nothing() {
    assert_eq!(cost(&[&[1, 2], &[3], &[3], &[]]), (4, 0));
    assert_eq!(cost(&[&[2, 1], &[2], &[]]), (3, 0));
    assert_eq!(cost(&[&[1], &[1, 2], &[]]), (3, 0));
    assert_eq!(cost(&[&[1], &[2], &[2, 3], &[4, 1], &[]]), (5, 0));
}

#[test]
fn guards_reuse_conditions() {
    // A loop that tests at its top gains a latch.
    assert_eq!(cost(&[&[1], &[2, 3], &[1], &[]]), (5, 0));
    // `if p && q { x } else { y }`
    assert_eq!(cost(&[&[1, 3], &[2, 3], &[4], &[4], &[]]), (7, 1));
    // A loop with a `break`.
    assert_eq!(cost(&[&[1], &[3, 2], &[1, 3], &[]]), (5, 1));
}

#[test]
fn an_inner_loop_ends_before_the_outer_latch() {
    // Reverse post-order is 0 1 2 3 5 4: the outer latch 3 comes before the inner latch 4.
    assert_eq!(cost(&[&[1], &[2], &[3, 4], &[1, 5], &[2], &[]]), (7, 0));
    // With the inner loop 2, 4, 5 kept together, the edge from 5 to 3 runs against that order.
    assert_eq!(cost(&[&[1], &[2], &[3, 4], &[1, 6], &[5], &[2, 3], &[]]), (7, 1));
}

#[test]
fn long_chains_grow_linearly() {
    const LINKS: usize = 2000;
    let tests = |target: fn(usize) -> usize| (1..=LINKS).map(move |link| vec![link + 1, target(link)]);
    let early_returns = tests(|_| LINKS + 1).chain([vec![]]).collect();
    let fall_through = (tests(|link| LINKS + 1 + link).chain([vec![2 * LINKS + 2]]))
        .chain((1..=LINKS).map(|link| vec![LINKS + 2 + link]))
        .chain([vec![]])
        .collect();
    let loop_exits = tests(|link| LINKS + 1 + link).chain([vec![1]]).chain(vec![vec![]; LINKS]).collect();
    for chain in [early_returns, fall_through, loop_exits] {
        let shape: Shape = [vec![vec![1]], chain].concat();
        let (cx, symbol) = context(CallConv::C);
        let mut f = Function::new(symbol);
        let param = f.add_param(Type::I64);
        let blocks: Vec<Block> = shape.iter().map(|_| f.append_block()).collect();
        for (&block, succs) in blocks.iter().zip(&shape) {
            let mut b = Builder::new(&mut f, Position::End(block), Loc::default());
            let condition = b.icmp_imm(IntCond::Eq, param, 0);
            match succs[..] {
                [] => _ = b.inst(Op::Ret, &[], &[param]),
                [target] => _ = b.jump(blocks[target]),
                [x, y, ..] => b.branch_on(Branch { condition, if_true: blocks[x], if_false: blocks[y] }),
            }
        }
        super::run(&cx, &mut f).unwrap();
        verify_generic(&cx, &f).unwrap();
        assert!(f.all_insts().count() < 20 * LINKS);
    }
}

#[test]
fn unstructured_functions_are_told_apart() {
    let (_, symbol) = context(CallConv::C);
    let shapes: [&[&[usize]]; 5] = [
        &[&[1, 2], &[], &[]],
        &[&[2, 1], &[3], &[3], &[]],
        &[&[1, 3], &[2, 3], &[3], &[]],
        &[&[1, 2], &[1, 2], &[]],
        &[&[1], &[2, 3], &[1], &[]],
    ];
    for shape in shapes {
        let f = build(symbol, &shape.iter().map(|succs| succs.to_vec()).collect(), &mut Rng::with_seed(0));
        assert!(Structure::of(&f).is_err(), "{shape:?}");
    }
}

#[test]
fn divergence_spreads_through_joins_and_exits() {
    let (cx, symbol) = context(CallConv::AmdgpuKernel);
    let mut f = Function::new(symbol);
    let param = f.add_param(Type::I64);
    let [entry, header, arm, latch, exit] = [(); 5].map(|()| f.append_block());
    let undef = f.undef(Type::I64);
    let mut b = Builder::new(&mut f, Position::End(entry), Loc::default());
    let lane = b.unary(Op::Freeze, param);
    b.jump(header);
    b.position = Position::End(header);
    let counter = b.phi(Type::I64, &[(entry, param)]);
    let condition = b.icmp(IntCond::Ult, counter, lane);
    b.branch_on(Branch { condition, if_true: arm, if_false: latch });
    b.position = Position::End(arm);
    let next = b.binary_imm(Op::Add, counter, 1);
    b.jump(latch);
    b.position = Position::End(latch);
    let carried = b.phi(Type::I64, &[(header, undef), (arm, next)]);
    let chosen = b.phi(Type::I64, &[(header, counter), (arm, next)]);
    b.branch_on(Branch { condition, if_true: header, if_false: exit });
    b.position = Position::End(exit);
    let last = b.phi(Type::I64, &[(latch, counter)]);
    b.inst(Op::Ret, &[], &[last]);
    f.add_phi_input(f.def_inst(counter).unwrap(), latch, carried);

    let structure = Structure::of(&f).unwrap();
    let values = [lane, condition, chosen, last, param, counter, next, carried];
    for (lanes, divergent) in [(Divergence::Divergent, 4), (Divergence::Uniform, 0)] {
        let source = |inst| if f.op(inst) == Op::Freeze { lanes } else { Divergence::AsOperands };
        let uniformity = Uniformity::of(&cx, &f, &structure, &crate::mir::Users::new(&f), source);
        let found: Vec<Value> = values.into_iter().filter(|&value| uniformity.is_divergent(value)).collect();
        assert_eq!(found, values[..divergent]);
        assert_eq!(uniformity.is_divergent_branch(latch), divergent > 0);
    }
}
