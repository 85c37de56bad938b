//! `si-lower-control-flow`: turns the `SI_*` instructions into operations on the exec mask.
//!
//! Needs: allocated registers and live-ins. A block that is another's only successor and starts with
//! `SI_END_CF` must end an `if` around that other block.
//!
//! Guarantees: no `SI_*` is left, and the live-ins and the dominator tree that the function keeps are those of the new code.
//!
//! ```text
//! $s0 = SI_IF $vcc_lo, bb.2      $s0 = S_AND_SAVEEXEC_B32_term $vcc_lo;           S_CBRANCH_EXECZ bb.2
//! SI_ELSE $s0, bb.4              $exec_lo = S_XOR_B32_term $exec_lo, $s0;         S_CBRANCH_EXECZ bb.4
//! $s1 = SI_IF_BREAK $s2, $s1     $s1 = S_OR_B32 $s2, $s1
//! SI_LOOP $s1, bb.5              $exec_lo = S_AND_NOT1_B32_term $exec_lo, $s1;    S_CBRANCH_EXECNZ bb.5
//! SI_END_CF $s0                  $exec_lo = S_OR_B32 $exec_lo, $s0
//! ```
//!
//! A whole block runs under one mask, so a restore stands at its top. One that cannot, because the block
//! first reloads or copies the saved mask, becomes a terminator and the block is split after it. An `if`
//! saves all of exec, so a restore that leads straight to an outer one, or to the end of the program, is
//! dropped. Blocks that are empty then are erased, and an `if` whose saved mask is dead is an `S_AND`.

use smallvec::SmallVec;

use super::isa::{Flags, Opcode, Reg};
use super::machine::{Bank, Builder, Function, MaskOp, Native, Op, mask_regs};
use super::nesting::Nesting;
use crate::cfg::DomTree;
use crate::ids::IdSet;
use crate::mir::{Block, Cfg, Fault, Inst, RegSet, Value};

type Mask = SmallVec<[Value; 2]>;

/// With `verify`, the updated live-ins are compared with fresh ones. The verifier does that for the tree.
pub(crate) fn run(f: &mut Function, verify: bool) -> Result<(), Fault> {
    f.info.nesting = Nesting::of(f);
    let exec = mask_regs(Reg::EXEC_LO, f.info.wave).map(|reg| f.physical(reg)).collect();
    drop_redundant_restores(f);
    let mut cfg = f.take_cfg();
    let tree = cfg.take_dominators().unwrap_or_else(|| DomTree::new(&cfg));
    let mut lowering = Lowering { tree, cfg, f, exec };
    let blocks: Vec<Block> = lowering.f.blocks().collect();
    let is_pseudo = |op| matches!(op, Op::If | Op::Else | Op::IfBreak | Op::Loop | Op::EndCf);
    let pseudos: Vec<Inst> = lowering.f.all_insts().filter(|&inst| is_pseudo(lowering.f.op(inst))).collect();
    pseudos.into_iter().for_each(|inst| lowering.lower(inst));
    // From the end, so that no predecessor is handed from block to block along a chain.
    for block in blocks.into_iter().rev() {
        if lowering.f.erase_block(block, &mut lowering.cfg) {
            lowering.tree.erase_node(block);
        }
    }
    let Lowering { mut cfg, tree, .. } = lowering;
    cfg.keep_dominators(tree);
    f.keep_cfg(cfg);
    if verify { check_live_ins(f) } else { Ok(()) }
}

fn drop_redundant_restores(f: &mut Function) {
    let cfg = f.cfg();
    // The blocks whose code does not depend on the mask that they are entered with.
    let mut indifferent = IdSet::new();
    let mut freed = RegSet::default();
    for block in f.blocks().rev().collect::<Vec<_>>() {
        let leads_on = match *cfg.succs(block) {
            [] => true,
            [succ] => indifferent.contains(succ),
            _ => false,
        };
        let mut dependent = f.insts(block).filter(|&inst| !ignores_exec(f, inst));
        let first = dependent.next();
        let restore = first.filter(|&inst| f.op(inst) == Op::EndCf);
        if restore.is_some() || first.is_none() && leads_on {
            indifferent.insert(block);
        }
        if let Some(restore) = restore.filter(|_| leads_on && dependent.next().is_none()) {
            drop(dependent);
            f.args(restore).iter().filter_map(|&arg| f.as_reg(arg)).for_each(|reg| freed.insert(reg));
            f.remove_inst(restore);
        }
    }
    if freed != RegSet::default() {
        f.update_live_ins(freed);
    }
}

fn check_live_ins(f: &Function) -> Result<(), Fault> {
    let mut fresh = f.clone();
    fresh.update_live_ins(RegSet::ALL);
    match f.blocks().find(|&block| fresh.live_ins[block] != f.live_ins[block]) {
        Some(block) => {
            Err(Fault::internal(format_args!("the live-ins of {block} are stale"), f.last_loc(block)))
        }
        None => Ok(()),
    }
}

struct Lowering<'f> {
    f: &'f mut Function,
    cfg: Cfg,
    tree: DomTree<Block>,
    exec: Mask,
}

impl Lowering<'_> {
    fn lower(&mut self, inst: Inst) {
        let f = &*self.f;
        let (block, exec) = (f.block_of(inst), Mask::from_slice(&self.exec));
        let (defs, args) = (Mask::from_slice(f.defs(inst)), SmallVec::<[Value; 4]>::from_slice(f.args(inst)));
        let mut with_exec = SmallVec::<[Value; 8]>::from_slice(&exec);
        with_exec.extend_from_slice(&args);
        match f.op(inst) {
            Op::If => {
                let live = f.live_outs(block);
                if defs.iter().filter_map(|&def| f.as_reg(def)).any(|reg| live.contains(reg)) {
                    self.insert(inst, Op::Terminator, MaskOp::AND_SAVEEXEC, &defs, &args);
                } else {
                    self.insert(inst, Op::Terminator, MaskOp::AND, &exec, &with_exec);
                }
                self.make_branch(inst, Opcode::S_CBRANCH_EXECZ);
            }
            Op::Else => {
                self.insert(inst, Op::Terminator, MaskOp::XOR, &exec, &with_exec);
                self.make_branch(inst, Opcode::S_CBRANCH_EXECZ);
            }
            Op::Loop => {
                self.insert(inst, Op::Terminator, MaskOp::AND_NOT, &exec, &with_exec);
                self.make_branch(inst, Opcode::S_CBRANCH_EXECNZ);
            }
            Op::IfBreak => {
                self.insert(inst, Op::Native, MaskOp::OR, &defs, &args);
                self.f.remove_inst(inst);
            }
            _ => self.lower_restore(inst, &with_exec),
        }
    }

    fn lower_restore(&mut self, inst: Inst, with_exec: &[Value]) {
        let (f, exec) = (&*self.f, Mask::from_slice(&self.exec));
        let (block, next) = (f.block_of(inst), f.next_inst(inst));
        let mut earlier = f.insts(block).take_while(|&other| other != inst);
        let is_at_top = !earlier.any(|other| f.defs(other).iter().any(|def| f.args(inst).contains(def)));
        drop(earlier);
        self.insert(inst, if is_at_top { Op::Native } else { Op::Terminator }, MaskOp::OR, &exec, with_exec);
        self.f.remove_inst(inst);
        if let Some(next) = next.filter(|_| !is_at_top) {
            let tail = self.f.split_at(next);
            self.f.info.nesting.depths[tail] = self.f.info.nesting.depths[block];
            self.cfg.set_succs(tail, self.f.successors(tail));
            self.cfg.set_succs(block, [tail]);
            self.tree.split_block(block, tail);
        }
    }

    /// Inserts an operation on masks before `inst`.
    fn insert(&mut self, inst: Inst, form: fn(Native) -> Op, op: MaskOp, defs: &[Value], args: &[Value]) {
        let width = self.f.info.wave.mask_dwords();
        let native =
            Native::new(op.opcode(self.f.info.wave), &[width], &[width; 2][..args.len() / defs.len()]);
        let lowered = Builder::before(self.f, inst).inst(form(native), defs, args);
        self.f.info.nesting.steps[lowered] = self.f.info.nesting.steps[inst];
    }

    fn make_branch(&mut self, inst: Inst, opcode: Opcode) {
        self.f.set_op(inst, Op::Branch(opcode));
        self.f.set_operands(inst, &[], &[]);
    }
}

/// Whether `inst` does the same, and harms nothing, under every exec mask.
fn ignores_exec(f: &Function, inst: Inst) -> bool {
    let is_plain = |&value: &Value| {
        f.ty(value) == Bank::Scalar && !matches!(f.as_physical(value), Some(Reg::EXEC_LO | Reg::EXEC_HI))
    };
    !f.op(inst).flags().intersects(Flags::READS_EXEC | Flags::WRITES_EXEC | Flags::SIDE_EFFECTS)
        && f.operands(inst).iter().all(is_plain)
}
