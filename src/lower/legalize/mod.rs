//! Legalization: leaves only the types and operations that a target takes.
//!
//! Needs a function without exception handling. Guarantees what its [`Legality`] describes, that
//! memory intrinsics are loads and stores, and that `i1` is never in memory. Parameters, calls and
//! returns keep their types ([`signatures`] makes those legal), so an aggregate may stand there,
//! next to the `G_EXTRACT_VALUE`s or `G_INSERT_VALUE`s that take it apart or put it together.
//!
//! ```text
//! %v = load <2 x i24>, ptr %p           %lo = load i32, ptr %p
//! %s = add <2 x i24> %v, %v       →     %v0 = and i32 %lo, 0xffffff
//! %x = extractelement %s, 0             %s0 = add i32 %v0, %v0
//! %r = zext i24 %x to i32               %r = and i32 %s0, 0xffffff
//! ```
//!
//! One walk does it all. An illegal instruction is replaced by a step towards legal code, and the
//! walk goes on at the first new instruction. A value of an illegal type is replaced by its
//! [`parts`]. Only instructions that move values about know of parts; arithmetic is left to
//! [`super::expand`], which sees whole values.

mod bitcast;
mod boundary;
mod fold;
mod memory;
mod parts;
mod resize;
mod signatures;
mod vectors;

use std::cell::Cell;

use cranelift_entity::{EntityList, EntityRef, ListPool, SecondaryMap};

use super::expand::{self, Results};
use super::legality::{Legality, Operation, Support};
use crate::ids::IdSet;
use crate::limits;
use crate::mir::generic::IntCond;
use crate::mir::{Builder, Context, Fault, Flow, Function, Inst, Op, Type, Value};
use crate::opt::dce;
use parts::Parts;

pub(crate) use boundary::assemble;
pub(crate) use signatures::run as signatures;

pub(crate) fn run(cx: &Context, f: &mut Function, target: &dyn Legality) -> Result<(), Fault> {
    f.remove_unreachable_blocks();
    let (old_blocks, old_insts) = (f.block_count(), f.inst_count());
    let cfg = f.cfg();
    let (heirs, parts) = (parts::heirs(f), f.value_table());
    let mut legalizer = Legalizer {
        cx,
        f,
        target,
        last_asked: Cell::new((Type::I32, Support::Computed)),
        old_insts,
        parts,
        pool: ListPool::new(),
        part_count: 0,
        heirs,
    };
    let first = legalizer.unpack_parameters()?;
    for &block in cfg.reverse_post_order() {
        let mut next = if block == legalizer.f.entry() { first } else { legalizer.f.first_inst(block) };
        while let Some(inst) = next {
            let block = legalizer.f.block_of(inst);
            // The blocks that an expansion adds follow the one that it stood in.
            next = legalizer.step(inst)?.or_else(|| {
                let added = legalizer.f.next_block(block).filter(|next| next.index() >= old_blocks)?;
                legalizer.f.first_inst(added)
            });
        }
    }
    f.resolve_aliases();
    // Expansions and unpacked values offer more than most users take.
    if f.inst_count() > old_insts {
        dce::run(cx, f);
    }
    Ok(())
}

struct Legalizer<'a> {
    cx: &'a Context,
    f: &'a mut Function,
    target: &'a dyn Legality,
    /// The type that `target` was last asked about, which is likely to be the next.
    last_asked: Cell<(Type, Support)>,
    /// Instructions from this number on are the pass's own.
    old_insts: usize,
    parts: SecondaryMap<Value, EntityList<Value>>,
    pool: ListPool<Value>,
    part_count: usize,
    /// The insertions whose aggregate is another insertion that nothing else reads, and so gives up its parts.
    heirs: IdSet<Inst>,
}

/// What becomes of an instruction.
enum Outcome {
    Kept,
    /// Other values stand for its results.
    Replaced(Results),
    /// Its one result is made of these parts.
    Split(Parts),
}

impl From<Value> for Outcome {
    fn from(result: Value) -> Self {
        Self::Replaced(Results::from_slice(&[result]))
    }
}

impl Legalizer<'_> {
    fn before(&mut self, inst: Inst) -> Builder<'_> {
        Builder::before(self.f, inst)
    }

    /// Takes one step with `inst`, and returns the next instruction of its block to look at.
    fn step(&mut self, inst: Inst) -> Result<Option<Inst>, Fault> {
        self.f.resolve_args(inst);
        let (block, previous, next) = (self.f.block_of(inst), self.f.prev_inst(inst), self.f.next_inst(inst));
        self.fill_instead_of_storing(inst);
        let support = self.least_support(inst)?;
        let folded = if inst.index() >= self.old_insts { fold::simplify(self.f, inst) } else { None };
        if folded.is_none() && self.is_taken(inst, support) || !self.replace_inst(inst, support, folded)? {
            if support < Support::Computed {
                self.keep_whole(inst)?;
                self.check_growth(inst)?;
            }
            return Ok(next);
        }
        self.check_growth(inst)?;
        Ok(previous.map_or(self.f.first_inst(block), |previous| self.f.next_inst(previous)))
    }

    fn check_growth(&self, inst: Inst) -> Result<(), Fault> {
        if (self.f.inst_count() + self.part_count) as u64 > limits::LEGALIZED_VALUES {
            let what = "the size of the function after legalization";
            return Err(Fault::limit(what, limits::LEGALIZED_VALUES, self.f.loc(inst)));
        }
        Ok(())
    }

    /// Returns false if it stays after all.
    #[inline(never)]
    fn replace_inst(&mut self, inst: Inst, support: Support, folded: Option<Value>) -> Result<bool, Fault> {
        match &folded.map_or_else(|| self.rework(inst, support), |result| Ok(result.into()))? {
            Outcome::Kept => return Ok(false),
            Outcome::Replaced(results) => {
                for (at, &new) in results.iter().enumerate() {
                    self.replace(inst, self.f.defs(inst)[at], new);
                }
            }
            Outcome::Split(parts) => self.define(inst, self.f.result(inst), parts),
        }
        self.f.remove_inst(inst);
        Ok(true)
    }

    #[inline(always)]
    fn support(&self, ty: Type) -> Support {
        if matches!(ty, Type::Int(1 | 32) | Type::F32 | Type::Ptr(_)) {
            Support::Computed
        } else {
            self.ask(ty)
        }
    }

    #[inline(never)]
    fn ask(&self, ty: Type) -> Support {
        if self.last_asked.get().0 != ty {
            self.last_asked.set((ty, self.target.support(ty)));
        }
        self.last_asked.get().1
    }

    /// How far the target takes the worst type that `inst` touches.
    fn least_support(&self, inst: Inst) -> Result<Support, Fault> {
        let mut least = Support::Computed;
        for &value in self.f.operands(inst) {
            let support = self.support(self.f.ty(value));
            if support == Support::Split && inst.index() < self.old_insts {
                parts::check_size(self.cx, self.f.ty(value), self.f.loc(inst))?;
            }
            least = least.min(support);
        }
        Ok(least)
    }

    /// Whether `inst` stays as it is, for the opcodes that need no closer look.
    fn is_taken(&self, inst: Inst, support: Support) -> bool {
        let is_computed = support == Support::Computed;
        match self.f.op(inst) {
            Op::Call(_) | Op::Intrinsic(_) | Op::Ret => true,
            Op::Phi | Op::Alloca { .. } => is_computed,
            Op::Load(access) | Op::Store(access) if !access.is_atomic() => false,
            Op::ArithmeticFence | Op::Switch | Op::Bitcast | Op::ExtractValue(_) | Op::InsertValue(_) => {
                false
            }
            Op::BuildVector | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => false,
            Op::MemCpy { .. } | Op::MemMove { .. } | Op::MemSet { .. } => false,
            _ if is_computed && (self.f.flow(inst) != Flow::Plain || self.takes(inst)) => true,
            Op::AtomicRmw(..) | Op::FpTrunc => self.target.takes_whole(Operation::of(self.f, inst)),
            _ => false,
        }
    }

    fn rework(&mut self, inst: Inst, support: Support) -> Result<Outcome, Fault> {
        let is_computed = support == Support::Computed;
        Ok(match self.f.op(inst) {
            // No later pass looks through a freeze.
            Op::ArithmeticFence => {
                let [x] = self.f.first_args(inst);
                self.before(inst).unary(Op::Freeze, x).into()
            }
            Op::Phi => self.split_phi(inst),
            Op::Switch => self.switch(inst, is_computed),
            Op::Alloca { .. } => {
                let [count] = self.f.first_args(inst);
                let count = self.before(inst).resize(Op::ZExt, Type::I64, count);
                self.copy_with(inst, &[count])
            }
            Op::Load(access) | Op::Store(access) if !access.is_atomic() => self.access(inst, access),
            Op::Bitcast => self.bitcast(inst, support),
            Op::BuildVector | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => {
                self.rearrange(inst, is_computed)
            }
            Op::ExtractValue(_) | Op::InsertValue(_) => self.access_field(inst),
            Op::MemCpy { .. } | Op::MemMove { .. } | Op::MemSet { .. } => self.expand(inst, false)?,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => self.expand(inst, is_computed)?,
            _ if Operation::of(self.f, inst).ty.is_vector() => self.part_by_part(inst),
            Op::Select | Op::Freeze if !is_computed => self.part_by_part(inst),
            Op::Trunc | Op::ZExt | Op::SExt if !is_computed => self.resize(inst),
            _ => self.expand(inst, is_computed)?,
        })
    }

    fn takes(&self, inst: Inst) -> bool {
        let exponent = match self.f.op(inst) {
            Op::FLdexp | Op::FPowI => Some(self.f.args(inst)[1]),
            Op::FFrexp => Some(self.f.defs(inst)[1]),
            _ => None,
        };
        exponent.is_none_or(|exponent| self.f.ty(exponent).lane() == Type::I32)
            && self.target.takes(Operation::of(self.f, inst))
    }

    fn expand(&mut self, inst: Inst, has_legal_types: bool) -> Result<Outcome, Fault> {
        let b = &mut Builder::before(self.f, inst);
        let own = if has_legal_types { self.target.expand(b, inst) } else { None };
        let results = own.or_else(|| expand::expand(self.cx, b, inst, self.target));
        results.map(Outcome::Replaced).ok_or_else(|| self.unsupported(inst))
    }

    fn unsupported(&self, inst: Inst) -> Fault {
        let Operation { op, ty, .. } = Operation::of(self.f, inst);
        let name = op.llvm_name();
        let atomic = if matches!(op, Op::Load(_) | Op::Store(_)) { "an atomic " } else { "" };
        Fault::unsupported(
            format_args!("{atomic}`{name}` on `{}`", self.cx.types.display(ty)),
            self.f.loc(inst),
        )
    }

    /// Replaces `inst` with one like it that has other operands.
    fn copy_with(&mut self, inst: Inst, args: &[Value]) -> Outcome {
        let (op, flags, targets) = (self.f.op(inst), self.f.flags(inst), self.f.targets(inst).to_vec());
        let mut results = Results::from_slice(self.f.defs(inst));
        results.iter_mut().for_each(|result| *result = self.f.new_value(self.f.ty(*result)));
        let copy = self.before(inst).with(flags).inst(op, &results, args);
        self.f.set_targets(copy, &targets);
        Outcome::Replaced(results)
    }

    fn split_phi(&mut self, phi: Inst) -> Outcome {
        let types = parts::types(self.cx, self.f.ty(self.f.result(phi)));
        let phis: Parts = types.map(|ty| self.before(phi).phi(ty, &[])).collect();
        for at in 0..self.f.args(phi).len() {
            let (pred, inputs) = (self.f.targets(phi)[at], self.parts(phi, self.f.args(phi)[at]));
            for (&part, input) in phis.iter().zip(inputs) {
                self.f.add_phi_input(self.f.def_inst(part).expect("a phi"), pred, input);
            }
        }
        Outcome::Split(phis)
    }

    /// Gives a switch a selector that the target takes: a wider one, or the number of the case.
    fn switch(&mut self, inst: Inst, is_computed: bool) -> Outcome {
        let mut args = self.f.args(inst).to_vec();
        let bits = self.f.ty(args[0]).int_bits().expect("an integer selector");
        if is_computed && (bits == 32 || self.takes(inst)) {
            return Outcome::Kept;
        }
        let b = &mut self.before(inst);
        if bits < 64 {
            let wide = Type::Int(expand::container_bits(bits));
            args.iter_mut().for_each(|arg| *arg = b.cast(Op::ZExt, wide, *arg));
        } else {
            let (selector, mut chosen) = (args[0], b.f.zero(Type::I32));
            for (number, case) in (1..).zip(&mut args[1..]) {
                let matches = b.icmp(IntCond::Eq, selector, *case);
                *case = b.f.int(Type::I32, number);
                chosen = b.select(matches, *case, chosen);
            }
            args[0] = chosen;
        }
        self.copy_with(inst, &args)
    }
}
