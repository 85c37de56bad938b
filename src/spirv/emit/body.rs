//! One function: its blocks, phis, branches and operands.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rspirv::dr::Operand::{self, IdRef, LiteralBit32, LiteralExtInstInteger};
use rspirv::spirv::{Op as Spv, StorageClass};
use rustc_hash::FxHashMap;

use super::assembler::{Id, Ids, Operands, Section, ids};
use super::pointers::Plan;
use super::{Emitter, Needs, Pointer};
use crate::cfg::DomTree;
use crate::ids::IdSet;
use crate::mir::{Block, Const, Function, Inst, Op, SourceLine, Symbol, Type, Value};
use crate::spirv::stack::Stack;
use crate::spirv::target::PRIVATE;

pub(super) fn write(e: &mut Emitter, f: &Function) {
    let cx = e.cx;
    let is_kernel = cx.is_kernel(f.symbol);
    let plan = Plan::of(e, f);
    e.asm.loc = cx.symbols[f.symbol].loc;
    // Nothing calls a kernel, so its pointers may have the types that its body accesses.
    let accessed = |index: usize| plan.accessed(f.params()[index]).filter(|_| is_kernel);
    let params = e.open_function(Section::Functions, f.symbol, cx.decl(f.symbol), accessed);
    if !is_kernel {
        let id = e.function(f.symbol, cx.decl(f.symbol));
        e.link(id, f.symbol, true);
    }

    let mut body = Body::new(e, f, plan);
    f.params().iter().zip(params).for_each(|(&param, written)| body.values[param] = written);
    let order = block_order(f, &body.tree);
    for &block in &order {
        body.labels[block] = body.e.asm.id();
        f.phis(block).for_each(|phi| body.announce_phi(phi));
    }
    body.e.asm.define_as(Section::Functions, body.labels[f.entry()], Spv::Label, None, []);
    order.into_iter().for_each(|block| body.write_block(block));
    body.finish();
}

/// The reachable blocks as they are laid out, except that each waits for its dominator.
fn block_order(f: &Function, tree: &DomTree<Block>) -> Vec<Block> {
    let (mut order, mut placed, mut ready) = (Vec::with_capacity(f.block_count()), IdSet::new(), Vec::new());
    let mut waiting = SecondaryMap::<Block, Vec<Block>>::new();
    for block in f.blocks().filter(|&block| tree.is_reachable(block)) {
        if let Some(dominator) = tree.idom(block).filter(|&dominator| !placed.contains(dominator)) {
            waiting[dominator].push(block);
            continue;
        }
        ready.push(block);
        while let Some(block) = ready.pop() {
            placed.insert(block);
            order.push(block);
            ready.extend(waiting[block].iter().rev());
        }
    }
    order
}

fn reachable_inputs(f: &Function, tree: &DomTree<Block>, phi: Inst) -> impl Iterator<Item = (Block, Value)> {
    f.phi_inputs(phi).filter(|&(pred, _)| tree.is_reachable(pred))
}

/// An operand of a phi. Its id is known only at the end of the predecessor, which may have to cast it.
#[derive(Clone, Copy)]
struct PhiInput {
    phi: Value,
    value: Value,
    /// Its index in [`Body::phi_operands`].
    slot: usize,
}

/// A phi that waits for its operands.
struct Phi {
    id: Id,
    ty: Id,
    operand_count: usize,
}

pub(super) struct Body<'a, 'm> {
    pub(super) e: &'a mut Emitter<'m>,
    pub(super) f: &'a Function,
    pub(super) tree: Arc<DomTree<Block>>,
    pub(super) stack: Stack,
    pub(super) plan: Plan,
    pub(super) needs: Needs,
    /// The block that is being written.
    pub(super) block: Block,
    /// On Vulkan, where the outermost branch or loop around that block ends.
    pub(super) outer_merge: Option<Block>,
    /// Whether fast-math flags go to the driver. It would see through an arithmetic fence, which has become a freeze.
    pub(super) takes_liberties: bool,
    pub(super) labels: SecondaryMap<Block, Id>,
    /// Each value's id; zero before it has one.
    pub(super) values: SecondaryMap<Value, Pointer>,
    pub(super) symbols: FxHashMap<Symbol, Pointer>,
    /// By a pointer's id and a pointee, the last cast to that type and its block.
    pub(super) casts: FxHashMap<(Id, Id), (Id, Block)>,
    phi_inputs: SecondaryMap<Block, Vec<PhiInput>>,
    /// The phis so far, each with its position in the body.
    phis: Vec<(usize, Phi)>,
    /// For each phi in turn, a value and a label for each input.
    phi_operands: Vec<Id>,
}

impl<'a, 'm> Body<'a, 'm> {
    fn new(e: &'a mut Emitter<'m>, f: &'a Function, plan: Plan) -> Self {
        let freezes_float = |inst| f.op(inst) == Op::Freeze && f.ty(f.result(inst)).float_kind().is_some();
        Self {
            takes_liberties: !f.has_notable(freezes_float),
            e,
            f,
            tree: f.cfg().dominators(),
            stack: Stack::default(),
            plan,
            needs: Needs::default(),
            block: f.entry(),
            outer_merge: None,
            labels: f.block_table(),
            values: f.value_table(),
            symbols: FxHashMap::default(),
            casts: FxHashMap::default(),
            phi_inputs: f.block_table(),
            phis: Vec::new(),
            phi_operands: Vec::new(),
        }
    }

    fn finish(mut self) {
        self.statement(Spv::FunctionEnd, []);
        let mut operands = ids(&self.phi_operands);
        self.e.asm.close_body(self.phis, |asm, Phi { id, ty, operand_count }| {
            asm.define_as(Section::Functions, id, Spv::Phi, Some(ty), operands.by_ref().take(operand_count))
        });
        self.e.needs[self.f.symbol] = self.needs;
    }

    /// Writes an instruction without a result.
    pub(super) fn statement(&mut self, op: Spv, operands: impl IntoIterator<Item = Operand>) {
        self.e.asm.push(Section::Body, op, operands);
    }

    /// Writes an instruction whose result has the type of id `ty`.
    pub(super) fn define(&mut self, op: Spv, ty: Id, operands: impl IntoIterator<Item = Operand>) -> Id {
        self.e.asm.define(Section::Body, op, Some(ty), operands)
    }

    /// Writes an instruction that has only ids for operands.
    pub(super) fn compute(&mut self, op: Spv, ty: Type, operands: &[Id]) -> Id {
        self.compute_from(op, ty, ids(operands))
    }

    pub(super) fn compute_from(
        &mut self,
        op: Spv,
        ty: Type,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Id {
        let ty = self.e.ty(ty);
        self.define(op, ty, operands)
    }

    /// Writes an instruction of the extended set.
    pub(super) fn extended(
        &mut self,
        number: u32,
        ty: Type,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Id {
        let which = [IdRef(self.e.extended_set()), LiteralExtInstInteger(number)];
        self.compute_from(Spv::ExtInst, ty, which.into_iter().chain(operands))
    }

    /// Declares a variable at the start of the function.
    pub(super) fn variable(&mut self, pointee: Id, initializer: Option<Id>) -> Pointer {
        let ty = self.e.pointer_ty(PRIVATE, pointee);
        let operands = [StorageClass::Function.into()].into_iter().chain(initializer.map(IdRef));
        Pointer { id: self.e.asm.define(Section::Functions, Spv::Variable, Some(ty), operands), pointee }
    }

    /// The id of an operand, which has the type that [`Emitter::ty`] gives.
    #[inline(always)]
    pub(super) fn operand(&mut self, value: Value) -> Id {
        match (self.values[value].id, self.f.ty(value)) {
            (0, _) | (_, Type::Ptr(_)) => self.pointer_or_new_constant(value),
            (id, _) => id,
        }
    }

    fn pointer_or_new_constant(&mut self, value: Value) -> Id {
        let ty = self.f.ty(value);
        if let Type::Ptr(_) = ty {
            let byte = self.e.ty(Type::I8);
            return self.pointer_to(value, byte);
        }
        match self.f.as_const(value) {
            Some(Const::Composite(parts)) if self.holds_address(value) => {
                let parts = self.operands(parts);
                return self.compute(Spv::CompositeConstruct, ty, &parts);
            }
            Some(constant) if self.values[value].id == 0 => {
                self.values[value].id = self.constant(ty, constant)
            }
            _ => {}
        }
        self.values[value].id
    }

    pub(super) fn operands(&mut self, values: &[Value]) -> Ids {
        let mut ids = Ids::new();
        values.iter().for_each(|&value| ids.push(self.operand(value)));
        ids
    }

    /// Whether a constant has a pointer in it that takes instructions to compute.
    fn holds_address(&self, value: Value) -> bool {
        match (self.f.ty(value), self.f.as_const(value)) {
            (Type::Aggregate(_), Some(Const::Composite(parts))) => {
                parts.iter().any(|&part| self.holds_address(part))
            }
            (ty, _) => matches!(ty, Type::Ptr(_)),
        }
    }

    fn constant(&mut self, ty: Type, constant: &Const) -> Id {
        let declared = Some(self.e.ty(ty));
        match constant {
            &Const::Bits(bits) => self.e.scalar(ty, bits),
            Const::Composite(parts) if !parts.is_empty() => {
                let parts = self.operands(parts);
                self.e.asm.share(Spv::ConstantComposite, declared, ids(&parts))
            }
            Const::Undef => self.e.asm.share(Spv::Undef, declared, []),
            _ => self.e.asm.share(Spv::ConstantNull, declared, []),
        }
    }

    fn announce_phi(&mut self, inst: Inst) {
        let phi = self.f.result(inst);
        if let Type::Ptr(_) = self.f.ty(phi) {
            self.values[phi].pointee = self.planned_pointee(phi);
        }
        for (pred, value) in reachable_inputs(self.f, &self.tree, inst) {
            self.phi_inputs[pred].push(PhiInput { phi, value, slot: self.phi_operands.len() });
            self.phi_operands.extend([0, 0]);
        }
    }

    fn write_phi(&mut self, inst: Inst) {
        let phi = self.f.result(inst);
        let ty = match self.f.ty(phi) {
            Type::Ptr(space) => self.e.pointer_ty(space, self.values[phi].pointee),
            ty => self.e.ty(ty),
        };
        let (id, operand_count) = (self.e.asm.id(), 2 * reachable_inputs(self.f, &self.tree, inst).count());
        self.values[phi].id = id;
        self.phis.push((self.e.asm.body_position(), Phi { id, ty, operand_count }));
    }

    fn write_block(&mut self, block: Block) {
        let f = self.f;
        self.block = block;
        self.outer_merge.take_if(|merge| *merge == block);
        if block != f.entry() {
            self.e.asm.define_as(Section::Body, self.labels[block], Spv::Label, None, []);
        }
        let mut line = None;
        for inst in f.insts(block) {
            self.e.asm.loc = f.loc(inst);
            if f.is_terminator(inst) {
                return self.write_terminator(inst);
            } else if f.is_phi(inst) {
                self.write_phi(inst);
            } else if !self.plan.is_folded(f, inst) {
                let own = self.e.cx.source_lines.at(f.loc(inst));
                if std::mem::replace(&mut line, own) != own {
                    self.write_line(own);
                }
                self.write_inst(inst);
            }
        }
    }

    /// Says where the instructions up to the next such call, or to the end of the block, come from.
    fn write_line(&mut self, source: Option<&'m SourceLine>) {
        let Some(SourceLine { file, line, column, .. }) = source else {
            return self.statement(Spv::NoLine, []);
        };
        let file = self.e.file(file);
        self.statement(Spv::Line, [IdRef(file), LiteralBit32(*line), LiteralBit32(*column)]);
    }

    fn write_inst(&mut self, inst: Inst) {
        match self.f.op(inst) {
            Op::Call(site) => self.write_call(inst, site),
            Op::Alloca { .. }
            | Op::PtrAdd
            | Op::IntToPtr
            | Op::AddrSpaceCast
            | Op::Select
            | Op::Freeze
            | Op::Bitcast
                if matches!(self.f.ty(self.f.result(inst)), Type::Ptr(_)) =>
            {
                self.values[self.f.result(inst)] = self.write_pointer(inst);
            }
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Fence(..) => {
                self.write_access(inst);
            }
            _ => self.write_arithmetic(inst),
        }
    }

    /// Records the id of a result that has the type that [`Emitter::ty`] gives.
    pub(super) fn bind(&mut self, value: Value, id: Id) {
        let pointee = if let Type::Ptr(_) = self.f.ty(value) { self.e.ty(Type::I8) } else { 0 };
        self.values[value] = Pointer { id, pointee };
    }

    fn write_terminator(&mut self, inst: Inst) {
        let f = self.f;
        for PhiInput { phi, value, slot } in std::mem::take(&mut self.phi_inputs[self.block]) {
            self.phi_operands[slot + 1] = self.labels[self.block];
            self.phi_operands[slot] = match f.ty(phi) {
                Type::Ptr(_) => self.pointer_to(value, self.values[phi].pointee),
                _ => self.operand(value),
            };
        }
        let (args, targets) = (f.args(inst), f.targets(inst));
        let mut operands: Operands =
            args.first().map(|&first| IdRef(self.operand(first))).into_iter().collect();
        let op = match (f.op(inst), f.branch(self.block)) {
            (_, Some(branch)) if branch.if_true != branch.if_false => {
                operands.extend(ids(&[self.labels[branch.if_true], self.labels[branch.if_false]]));
                Spv::BranchConditional
            }
            (Op::Br | Op::BrCond, _) => {
                operands = ids(&[self.labels[targets[0]]]).collect();
                Spv::Branch
            }
            (Op::Switch, _) => {
                operands.push(IdRef(self.labels[targets[0]]));
                for (&case, &target) in args.iter().zip(targets).skip(1) {
                    operands.push(self.e.literal(f.ty(case), f.as_bits(case).unwrap_or_default()));
                    operands.push(IdRef(self.labels[target]));
                }
                Spv::Switch
            }
            (Op::Unreachable, _) => Spv::Unreachable,
            (Op::Ret, _) if operands.is_empty() => Spv::Return,
            (Op::Ret, _) => Spv::ReturnValue,
            _ => {
                self.refuse(inst);
                return;
            }
        };
        self.statement(op, operands);
    }

    pub(super) fn refuse(&mut self, inst: Inst) -> Id {
        let name = self.f.op(inst).llvm_name();
        self.e.asm.refuse(format_args!("in SPIR-V, this `{name}`"))
    }
}
