//! `structurizecfg`: turns any control flow into a nest of `if`s and loops.
//!
//! Needs a function without switches. Guarantees the form that [`Structure`] describes, with one
//! return, and that a value leaves a loop only through a phi of its exit. No code is duplicated
//! and no block changes loops, so lanes that met at a barrier still meet there.
//!
//! ```text
//! a: br p, b, y          a: if p {
//! b: br q, x, y               b: if q { x }
//! x: br z         →         }
//! y: br z                   g = phi(q, false)
//! z:                        if g {} else { y }
//!                           z
//! ```
//!
//! Blocks are written out in their final order. The edges that have been left but not followed
//! are held as [`Routes`]. A block is *claimed*, and written next, once the routes in hand hold
//! all its forward edges and it belongs to the current loop. If other routes remain, it is guarded:
//! it opens one arm of an `if`, and they are the other. When nothing can be claimed, the innermost
//! arm or loop ends and its routes pass outward. So an inner loop is finished before the outer one
//! goes on, and the back edges are whatever leads to the header when it ends.

mod dispatch;
mod entries;
mod exits;
mod repair;
mod routes;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use self::routes::{Condition, Meeting, Router, Routes};
use super::structure::Structure;
use crate::cfg::LoopForest;
use crate::ids::IdSet;
use crate::mir::generic::Branch;
use crate::mir::{Block, Builder, Context, Fault, Function, Inst, Loc, Op, Position, Type, Value};

/// How deep `if`s are nested. Each level holds a lane mask, and Vulkan has a limit.
const DEEPEST: usize = 64;

pub(crate) fn run(cx: &Context, f: &mut Function) -> Result<(), Fault> {
    f.remove_unreachable_blocks();
    let exit = unify_returns(cx, f)?;
    entries::make_reducible(f);
    exits::share_values(f);
    let cfg = f.cfg();
    let loops = cfg.loops();
    let mut loop_ends = SecondaryMap::new();
    let router = Router::new(&cfg, &loops, exit);
    for (header, end) in loop_spans(&loops, &router) {
        loop_ends[header] = Some(end);
    }
    let (entry, block) = (f.entry(), f.append_block());
    let ((open, loc, located_phis), tested_at) = (Default::default(), f.value_table());
    let writer =
        Writer { f, router, loop_ends, open, horizon: u32::MAX, block, loc, tested_at, located_phis };
    writer.write_function(entry, exit);
    f.resolve_aliases();
    repair::carry_values_outward(f, &Structure::of(f)?);
    Ok(())
}

/// Makes every way out of the function jump to a new block that returns.
fn unify_returns(cx: &Context, f: &mut Function) -> Result<Block, Fault> {
    let result = cx.signature(cx.decl(f.symbol).signature).result.ty;
    let ends: Vec<Inst> = f.blocks().filter_map(|block| f.last_inst(block)).collect();
    let exit = f.append_block();
    let (mut inputs, mut loc) = (Vec::new(), Loc::default());
    for end in ends {
        match f.op(end) {
            Op::Br => continue,
            Op::Ret | Op::Unreachable => loc = f.loc(end),
            op => return Err(Fault::unsupported(op.info().name, f.loc(end))),
        }
        inputs.extend(f.args(end).first().map(|&value| (f.block_of(end), value)));
        f.rewrite(end, Op::Br, &[]);
        f.set_targets(end, &[exit]);
    }
    let mut b = Builder::new(f, Position::End(exit), loc);
    let returned = (result != Type::Void).then(|| b.phi(result, &inputs));
    b.inst(Op::Ret, &[], returned.as_slice());
    Ok(exit)
}

/// Each loop's header, and the rank of the first block after the loop.
fn loop_spans(loops: &LoopForest<Block>, router: &Router) -> impl Iterator<Item = (Block, u32)> {
    loops.loops().map(|of| {
        let nodes = loops.nodes(of);
        (nodes[0], router.rank(nodes[0]) + nodes.len() as u32)
    })
}

/// A claimed block of the input, with the values of its phis.
struct Claim {
    source: Block,
    values: Vec<Value>,
}

/// One side of a guard.
enum Arm {
    Claimed(Claim),
    Others(Routes),
}

/// A construct whose end is not written yet.
enum Open {
    /// `phis` pairs each phi of the input's header with the one that replaces it.
    Loop {
        source: Block,
        header: Block,
        phis: Vec<(Inst, Inst)>,
        outer_horizon: u32,
    },
    TrueArm {
        header: Block,
        condition: Value,
        loc: Loc,
        first: Option<Block>,
        otherwise: Arm,
    },
    FalseArm {
        header: Block,
        condition: Value,
        loc: Loc,
        firsts: [Option<Block>; 2],
        then: (Block, Routes),
    },
}

/// Moves the code of the input's blocks into new ones, which it appends to the layout.
struct Writer<'f> {
    f: &'f mut Function,
    router: Router,
    /// For each loop header, the horizon within its loop.
    loop_ends: SecondaryMap<Block, Option<u32>>,
    open: Vec<Open>,
    /// Blocks of this rank and higher lie past the current loop.
    horizon: u32,
    /// The block being written. It has no terminator yet.
    block: Block,
    loc: Loc,
    /// For a condition of the input, the last branch on it.
    tested_at: SecondaryMap<Value, Option<Loc>>,
    located_phis: IdSet<Inst>,
}

impl Writer<'_> {
    fn builder(&mut self, block: Block) -> Builder<'_> {
        Builder::new(self.f, Position::End(block), self.loc)
    }

    /// A branch that the input has too keeps its location.
    fn branch_loc(&self, condition: Value) -> Loc {
        self.tested_at[condition].unwrap_or(self.loc)
    }

    fn write_function(mut self, entry: Block, exit: Block) {
        let mut routes = self.write(Claim { source: entry, values: Vec::new() });
        loop {
            routes =
                if let Some(target) = routes.next_claim(self.horizon).filter(|_| self.may_follow(&routes)) {
                    self.follow(routes, target)
                } else if let Some(innermost) = self.open.pop() {
                    self.close(innermost, routes)
                } else {
                    break;
                };
        }
        let claim = self.claim(&mut routes, exit);
        self.move_code(claim);
    }

    /// Past [`DEEPEST`], an arm ends early, and the rest of it follows under a guard of its own.
    fn may_follow(&self, routes: &Routes) -> bool {
        self.open.len() < DEEPEST
            || routes.target_count() == 1
            || matches!(self.open.last(), Some(Open::Loop { .. }))
    }

    fn claim(&mut self, routes: &mut Routes, source: Block) -> Claim {
        let mut phis = SmallVec::<[Inst; 16]>::new();
        self.f.phis(source).for_each(|phi| phis.push(phi));
        Claim { source, values: self.router.arrive(self.f, routes, source, &phis) }
    }

    /// Goes on with `target`, under a guard unless all routes lead there.
    fn follow(&mut self, mut routes: Routes, target: Block) -> Routes {
        if routes.target_count() == 1 {
            let claim = self.claim(&mut routes, target);
            self.router.recycle(routes);
            return self.write(claim);
        }
        let header = self.block;
        let Condition { value: condition, is_negated } = self.condition(&routes, target);
        let (claimed, others) = (Arm::Claimed(self.claim(&mut routes, target)), Arm::Others(routes));
        let (then, otherwise) = if is_negated { (others, claimed) } else { (claimed, others) };
        let (first, loc) = (self.first_block(header, &then), self.branch_loc(condition));
        self.open.push(Open::TrueArm { header, condition, loc, first, otherwise });
        self.enter(then)
    }

    /// Whether a lane at the end of the current block is bound for `target`.
    fn condition(&mut self, routes: &Routes, target: Block) -> Condition {
        let mut b = Builder::new(self.f, Position::End(self.block), self.loc);
        self.router.condition(&mut b, routes, target)
    }

    /// Starts the first block of an arm, unless the arm will be empty.
    fn first_block(&mut self, header: Block, arm: &Arm) -> Option<Block> {
        let is_empty = matches!(arm, Arm::Others(routes) if routes.next_claim(self.horizon).is_none());
        let first = (!is_empty).then(|| self.f.append_block());
        self.block = first.unwrap_or(header);
        first
    }

    fn enter(&mut self, arm: Arm) -> Routes {
        match arm {
            Arm::Claimed(claim) => self.write(claim),
            Arm::Others(routes) => routes,
        }
    }

    fn close(&mut self, innermost: Open, mut routes: Routes) -> Routes {
        let last = self.block;
        match innermost {
            Open::TrueArm { header, condition, loc, first, otherwise } => {
                let firsts = [first, self.first_block(header, &otherwise)];
                self.open.push(Open::FalseArm { header, condition, loc, firsts, then: (last, routes) });
                self.enter(otherwise)
            }
            Open::FalseArm { header, condition, loc, firsts, then: (then_last, then_routes) } => {
                let (join, preds) = (self.f.append_block(), [then_last, last]);
                for pred in preds.into_iter().filter(|&pred| pred != header) {
                    self.builder(pred).jump(join);
                }
                let [if_true, if_false] = firsts.map(|first| first.unwrap_or(join));
                Builder::new(self.f, Position::End(header), loc).branch_on(Branch {
                    condition,
                    if_true,
                    if_false,
                });
                self.block = join;
                self.router.fork(condition, [then_routes, routes], Meeting::Join { join, preds })
            }
            Open::Loop { source, header, phis, outer_horizon } => {
                let Condition { value: condition, is_negated } = self.condition(&routes, source);
                let (old_phis, new_phis): (Vec<Inst>, Vec<Inst>) = phis.into_iter().unzip();
                let values = self.router.arrive(self.f, &mut routes, source, &old_phis);
                for (phi, value) in new_phis.into_iter().zip(values) {
                    self.f.add_phi_input(phi, last, value);
                }
                let exit = self.f.append_block();
                let (if_true, if_false) = if is_negated { (exit, header) } else { (header, exit) };
                self.loc = self.branch_loc(condition);
                self.builder(last).branch_on(Branch { condition, if_true, if_false });
                (self.block, self.horizon) = (exit, outer_horizon);
                routes
            }
        }
    }

    /// Writes a block, and returns the routes that leave it.
    fn write(&mut self, mut claim: Claim) -> Routes {
        let source = claim.source;
        if let Some(end) = self.loop_ends[source] {
            self.open_loop(&mut claim, end);
        }
        let branch = self.f.branch(source).filter(|branch| branch.if_true != branch.if_false);
        let target = self.f.successors(source).next().expect("only the exit has no successor");
        self.loc = self.f.last_loc(source);
        self.move_code(claim);
        let Some(Branch { condition, if_true, if_false }) = branch else {
            return self.router.edge(source, target);
        };
        let sides = [if_true, if_false].map(|target| self.router.edge(source, target));
        let condition = self.f.resolve(condition);
        self.tested_at[condition] = Some(self.loc);
        self.router.fork(condition, sides, Meeting::Select(self.block))
    }

    /// Starts a header, whose phis then stand for the claim's values.
    fn open_loop(&mut self, claim: &mut Claim, end: u32) {
        let (preheader, header) = (self.block, self.f.append_block());
        self.builder(preheader).jump(header);
        let old_phis: Vec<Inst> = self.f.phis(claim.source).collect();
        for value in &mut claim.values {
            let ty = self.f.ty(*value);
            *value = self.builder(header).phi(ty, &[(preheader, *value)]);
        }
        let phis = old_phis.into_iter().zip(self.f.phis(header)).collect();
        self.open.push(Open::Loop { source: claim.source, header, phis, outer_horizon: self.horizon });
        (self.block, self.horizon) = (header, end);
    }

    /// A new phi stands for the input's that it replaces first, and takes its location.
    fn replace_phi(&mut self, old: Inst, value: Value) {
        let new = self.f.def_inst(self.f.resolve(value));
        if let Some(new) = new.filter(|&new| self.f.is_phi(new) && self.located_phis.insert(new)) {
            self.f.set_loc(new, self.f.loc(old));
        }
        self.f.replace_value(self.f.result(old), value);
    }

    /// Moves all but the phis and branches of the claimed block to the current one.
    fn move_code(&mut self, Claim { source, values }: Claim) {
        for value in values {
            let phi = self.f.first_inst(source).expect("there is a phi for each value");
            self.f.remove_inst(phi);
            self.replace_phi(phi, value);
        }
        while let Some(branch) =
            self.f.last_inst(source).filter(|&it| matches!(self.f.op(it), Op::Br | Op::BrCond))
        {
            self.f.remove_inst(branch);
        }
        if let Some(first) = self.f.first_inst(source) {
            self.f.move_rest(first, self.block);
        }
        if self.f.block_name(self.block).is_none() {
            self.f.share_block_name(source, self.block);
        }
        self.f.remove_block(source);
    }
}

#[cfg(test)]
mod tests;
