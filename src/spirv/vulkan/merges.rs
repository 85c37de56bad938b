//! `vulkan-merges`: states the structure of control flow as SPIR-V wants it stated.
//!
//! Needs structured functions. Each `if` gets an `OpSelectionMerge`. Each loop gets a header that
//! holds only phis and the `OpLoopMerge`, and a continue block that holds only the latch's branch.
//!
//! A loop with results tests its condition at the top of the next round instead, so that they leave
//! it from the header's phis. Mesa 22's lavapipe goes on computing other values in lanes that have
//! left a loop, and those lanes would read the later values.
//!
//! The structurizer sees a switch as a marked chain of tests, which it nests as
//! `if … else { if … else { … } }`. As far as nothing but joins came between them, the tests are
//! folded back into one `G_SWITCH`.

use cranelift_entity::SecondaryMap;
use rspirv::spirv::Op as Spv;

use crate::lower::structure::{Branch, Entry, Structure};
use crate::mir::{
    Block, Builder, Cfg, Const, Fault, Function, Inst, Module, Op, Position, Type, Value, generic,
};
use crate::spirv::native::{Native, Natives, RETURNS};
use crate::spirv::prelegalizer::Sequence;
use crate::spirv::target::PRIVATE;

/// The most cases of a switch that is given to the structurizer as a chain.
pub(crate) const MOST_CASES: usize = 256;
/// How deep every consumer must let constructs nest.
const DEEPEST: usize = 1023;

pub(crate) fn run(module: &mut Module) -> Result<(), Fault> {
    let known = Native::by_symbol(module);
    let natives = &mut Natives::new(&mut module.context, &known);
    module.functions.iter_mut().try_for_each(|f| add_merges(natives, f))
}

fn add_merges(natives: &mut Natives, f: &mut Function) -> Result<(), Fault> {
    let (structure, cfg, uses) = (Structure::of(f)?, f.cfg(), f.use_counts());
    let blocks: Vec<Block> = f.blocks().collect();
    let markers: Vec<Inst> = f.all_insts().filter(|&inst| f.op(inst) == Op::SwitchMarker).collect();
    let chains: Vec<Vec<Link>> =
        markers.iter().map(|&marker| links(f, &structure, &cfg, &uses, marker)).collect();
    for (marker, chain) in markers.into_iter().zip(chains) {
        if chain.len() > 1 {
            fold(f, marker, chain);
        }
        f.remove_inst(marker);
    }
    check_depth(f, &structure)?;

    let mut merge = |f: &mut Function, block: Block, op: Spv, targets: &[Block]| {
        let mut args: Vec<Value> = targets
            .iter()
            .map(|&target| f.constant(Type::Ptr(PRIVATE), Const::BlockAddress(target)))
            .collect();
        args.push(f.int(Type::I32, 0));
        let (position, loc) = (f.before_terminators(block), f.last_loc(block));
        natives.call(
            &mut Builder::new(f, position, loc),
            Native::Core(op),
            RETURNS,
            Type::Void.into(),
            &args,
            None,
        );
    };
    for &block in blocks.iter().rev() {
        if let (true, Branch::If { join, .. }) = (f.has_block(block), structure.branch(block)) {
            merge(f, block, Spv::SelectionMerge, &[join]);
        }
    }
    for &block in blocks.iter().rev() {
        if let Branch::Latch { header, exit } = structure.branch(block) {
            let continuing = shape_loop(f, header, block, exit);
            merge(f, header, Spv::LoopMerge, &[exit, continuing]);
        }
    }
    Ok(())
}

/// Splits off a header that holds only phis, and a continue block, which is returned.
fn shape_loop(f: &mut Function, header: Block, latch: Block, exit: Block) -> Block {
    let test = f.branch(latch).expect("a latch branches");
    let continuing = f.split_at(f.prev_inst(f.last_inst(latch).expect("a jump")).expect("a test"));
    let first = f.insts(header).find(|&inst| !f.is_phi(inst)).expect("a block has a terminator");
    let (body, results) = (f.split_at(first), f.phis(exit).collect::<Vec<_>>());
    if results.is_empty() {
        return continuing;
    }

    let (preheader, loc) = (f.prev_block(header).expect("a loop has a preheader"), f.last_loc(continuing));
    for inst in f.insts(continuing).chain(f.last_inst(header)).collect::<Vec<_>>() {
        f.remove_inst(inst);
    }
    Builder::new(f, Position::End(continuing), loc).jump(header);
    for phi in results {
        let nothing = f.undef(f.ty(f.result(phi)));
        f.add_phi_input(phi, preheader, nothing);
        f.place(phi, Position::End(header));
    }
    let [if_true, if_false] = if test.if_true == header { [body, exit] } else { [exit, body] };
    let inputs = [(preheader, f.bool(if_true == body)), (continuing, test.condition)];
    let b = &mut Builder::new(f, Position::End(header), loc);
    let condition = b.phi(Type::I1, &inputs);
    b.branch_on(generic::Branch { condition, if_true, if_false });
    continuing
}

fn check_depth(f: &Function, structure: &Structure) -> Result<(), Fault> {
    let mut depth = 0;
    for block in f.blocks() {
        match structure.entry_kind(block) {
            Entry::Join { .. } | Entry::LoopExit { .. } => depth -= 1,
            Entry::LoopHeader { .. } => depth += 1,
            Entry::Plain => {}
        }
        depth += usize::from(matches!(structure.branch(block), Branch::If { .. }));
        if depth > DEEPEST {
            return Err(Fault::limit(
                "on Vulkan, the depth of control flow",
                DEEPEST as u64,
                f.last_loc(block),
            ));
        }
    }
    Ok(())
}

/// One `if` of a chain.
struct Link {
    header: Block,
    join: Block,
    test: Sequence,
    /// The last block of the true arm and of the false arm; the header for an arm that is empty.
    ends: [Block; 2],
}

/// The nested `if`s that test the cases of `marker` and hold nothing else.
fn links(
    f: &Function,
    structure: &Structure,
    cfg: &Cfg,
    uses: &SecondaryMap<Value, u32>,
    marker: Inst,
) -> Vec<Link> {
    let (selector, mut untested) = (f.args(marker)[0], f.args(marker).len() as u64 - 1);
    let mut link_at = |first: Inst| {
        let (header, test) = (f.block_of(first), Sequence::at(f, uses, selector, first)?);
        let Branch::If { then, otherwise, join } = structure.branch(header) else { return None };
        untested = untested.checked_sub(test.span.checked_add(1)?)?;
        let last = f.prev_block(join)?;
        let other = cfg.preds(join).iter().copied().find(|&pred| pred != last)?;
        let ends = if otherwise.is_some() { [other, last] } else { [last, other] };
        (then.unwrap_or(join) == test.branch.if_true).then_some(Link { header, join, test, ends })
    };
    let mut chain: Vec<Link> = f.next_inst(marker).and_then(&mut link_at).into_iter().collect();
    while let Some(outer) = chain.last()
        && let Some(inner) = f.first_inst(outer.test.branch.if_false).and_then(&mut link_at)
        && inner.test.low > outer.test.low + outer.test.span
        && inner.join == outer.ends[1]
        && f.insts(inner.join).all(|inst| f.is_phi(inst) || f.op(inst) == Op::Br)
    {
        chain.push(inner);
    }
    chain
}

/// Replaces the `if`s of `chain` with a switch whose arms all end at the outermost join.
fn fold(f: &mut Function, marker: Inst, chain: Vec<Link>) {
    let (head, join, selector) = (chain[0].header, chain[0].join, f.args(marker)[0]);
    // The arms: each link's true one, and then the last link's false one as the default.
    let sides = chain.iter().map(|link| (link, 0)).chain(chain.last().map(|link| (link, 1)));
    let sides: Vec<(&Link, usize)> = sides.collect();

    let phis: Vec<Inst> = f.phis(join).collect();
    let inputs: Vec<Vec<Value>> = phis.iter().map(|&phi| arm_values(f, f.result(phi), &chain)).collect();
    let (mut operands, mut targets, mut ends) = (vec![selector], vec![join], Vec::new());
    for (link, side) in sides {
        let (mut first, mut end) =
            ([link.test.branch.if_true, link.test.branch.if_false][side], link.ends[side]);
        if end == link.header {
            first = f.split_edge(link.header, link.join);
            end = first;
        }
        f.retarget(end, link.join, join);
        ends.push(end);
        if side == 1 {
            targets[0] = first;
            continue;
        }
        for case in link.test.low..=link.test.low + link.test.span {
            operands.push(f.int(f.ty(selector), case as i64));
            targets.push(first);
        }
    }
    for (phi, values) in phis.into_iter().zip(inputs) {
        f.rewrite(phi, Op::Phi, &values);
        f.set_targets(phi, &ends);
    }
    while let Some(inst) = f.next_inst(marker) {
        f.remove_inst(inst);
    }
    let loc = f.loc(marker);
    Builder::new(f, Position::End(head), loc).branch(Op::Switch, &operands, &targets);
    for link in &chain[1..] {
        f.remove_block(link.header);
        f.remove_block(link.join);
    }
}

/// What a phi of the outermost join takes from each arm, through the phis of the inner joins.
fn arm_values(f: &Function, mut value: Value, chain: &[Link]) -> Vec<Value> {
    let mut values = Vec::new();
    for link in chain {
        let phi = f.def_inst(value).filter(|&phi| f.block_of(phi) == link.join);
        let [taken, passed_on] =
            link.ends.map(|end| phi.and_then(|phi| f.phi_input(phi, end)).unwrap_or(value));
        values.push(taken);
        value = passed_on;
    }
    values.push(value);
    values
}
