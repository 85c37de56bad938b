//! Gives an address that moves by a fixed step in a loop, or the largest such part of it, a counter of its own.
//!
//! Needs addresses of the form `ptradd(base, constant)`, so that neighbours share one counter. Later passes can
//! no longer tell what a counter points into. A counter that is only read shifted is shifted beforehand.
//! What only the old value needed is left for `dce`.
//!
//! ```text
//!                                                   %first = ptradd %a, (shl (sext %n), 2)
//!   loop: %i = phi %n, (add nsw %i, 1)     =>  loop: %p = phi %first, (ptradd %p, 4)
//!         load (ptradd %a, (shl (sext %i), 2))      load %p
//! ```

use cranelift_entity::SecondaryMap;

use super::analysis::{Form, Term};
use super::{cost, edges};
use crate::cfg::{Loop, LoopForest};
use crate::mir::{Block, Builder, Cfg, Context, Function, Inst, Op, Type, Value};

/// Each counter holds registers throughout its loop.
const MOST_COUNTERS: usize = 4;
/// How far into an address a part that moves steadily is looked for.
const DEEPEST: usize = 6;

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    if !edges::has_loops(f) || !edges::are_plain(f) {
        return false;
    }
    let cfg = f.cfg();
    let forest = cfg.loops();
    let (tree, uses) = (cfg.dominators(), f.use_counts());
    let mut counters = SecondaryMap::<Loop, Counters>::new();
    for &block in forest.order() {
        let Some(of) = forest.innermost(block) else { continue };
        let Some((header, entrance, latch)) = forest.simple_edges(&cfg, of) else { continue };
        if !tree.dominates(block, latch) || forest.innermost(entrance) != forest.parent(of) {
            continue;
        }
        let round = Round { cx, forest: &forest, uses: &uses, of, header, entrance, latch };
        let addresses: Vec<Value> = f.insts(block).filter_map(|inst| address(f, inst)).collect();
        for address in addresses {
            round.reduce(f, address, DEEPEST, &mut counters[of]);
        }
    }
    for &(old, counter) in counters.values().flatten() {
        f.remove_inst(f.def_inst(old).expect("it is computed in the loop"));
        f.replace_value(old, counter);
    }
    f.resolve_aliases();
    let has_new_counters = counters.values().any(|counters| !counters.is_empty());
    let uses = if has_new_counters { f.use_counts() } else { uses };
    shift_counters(f, &cfg, &forest, &uses) || has_new_counters
}

/// Finds `%next = add %counter, %step` that only the counter's phi and `shl %next, amount` read.
fn shift_counters(
    f: &mut Function,
    cfg: &Cfg,
    forest: &LoopForest<Block>,
    uses: &SecondaryMap<Value, u32>,
) -> bool {
    let found = |shift: Inst| {
        let (Op::Shl, &[next, amount]) = (f.op(shift), f.args(shift)) else { return None };
        let (Op::Add, &[counter, step]) = f.def_op(next)? else { return None };
        let (phi, of) = (f.def_inst(counter)?, forest.innermost(f.block_of(shift))?);
        let (header, entrance, latch) = forest.simple_edges(cfg, of)?;
        let is_fixed =
            f.is_const(amount) && f.def_block(step).is_none_or(|block| !forest.contains(of, block));
        let is_counter = f.is_phi(phi) && f.block_of(phi) == header && f.phi_input(phi, latch) == Some(next);
        (is_fixed && is_counter && (uses[counter], uses[next]) == (1, 2)).then_some((shift, phi, entrance))
    };
    let shifts: Vec<_> = f.all_insts().filter_map(found).collect();
    for &(shift, phi, entrance) in &shifts {
        let [next, amount] = f.first_args(shift);
        let (add, first) = (f.def_inst(next).expect("a sum"), usize::from(f.targets(phi)[1] == entrance));
        for (inst, index) in [(phi, first), (add, 1)] {
            let (old, position, loc) = (f.args(inst)[index], f.before_terminators(entrance), f.loc(shift));
            f.args_mut(inst)[index] = Builder::new(f, position, loc).binary(Op::Shl, old, amount);
        }
        f.replace_value(f.result(shift), next);
        f.remove_inst(shift);
    }
    f.resolve_aliases();
    !shifts.is_empty()
}

/// The values of one loop that are to be replaced, each with its phi.
type Counters = Vec<(Value, Value)>;

fn address(f: &Function, inst: Inst) -> Option<Value> {
    let address = f.address(inst).filter(|_| matches!(f.op(inst), Op::Load(_) | Op::Store(_)))?;
    match f.def_op(address) {
        Some((Op::PtrAdd, &[base, offset])) if f.as_bits(offset).is_some() => Some(base),
        _ => Some(address),
    }
}

/// How a value changes from round to round, as a tree of what is the same in all of them.
enum Motion {
    Fixed(Term),
    Constant(i64),
    /// A phi of the header: its first value, the operation that advances it, and its step.
    Counter(Term, Op, Term),
    Sum(Op, Box<Self>, Box<Self>),
    /// The second factor does not move.
    Product(Box<Self>, Box<Self>),
}

impl Motion {
    fn moves(&self) -> bool {
        match self {
            Self::Fixed(_) | Self::Constant(_) => false,
            Self::Counter(..) => true,
            Self::Sum(_, a, b) | Self::Product(a, b) => a.moves() || b.moves(),
        }
    }

    /// Builds the value in the first round. `ty` is that of the integers in it.
    fn start(&self, b: &mut Builder, ty: Type) -> Value {
        let (op, x, y) = match self {
            Self::Fixed(term) | Self::Counter(term, ..) => return term.extended(b, ty),
            Self::Constant(constant) => return b.f.int(ty, *constant),
            Self::Sum(op, x, y) => (*op, x, y),
            Self::Product(x, y) => (Op::Mul, x, y),
        };
        let [x, y] = [x, y].map(|part| part.start(b, ty));
        b.binary(op, x, y)
    }

    /// Builds what each round adds.
    fn step(&self, b: &mut Builder, ty: Type) -> Value {
        let (op, x, y) = match self {
            Self::Fixed(_) | Self::Constant(_) => return b.f.zero(ty),
            Self::Counter(_, op, step) => (*op, b.f.zero(ty), step.extended(b, ty)),
            Self::Sum(op, x, y) => (*op, x.step(b, ty), y.step(b, ty)),
            Self::Product(x, y) => (Op::Mul, x.step(b, ty), y.start(b, ty)),
        };
        // A pointer's step is an integer.
        b.binary(if op == Op::PtrAdd { Op::Add } else { op }, x, y)
    }
}

/// A loop with one way in and one way round.
struct Round<'a> {
    cx: &'a Context,
    forest: &'a LoopForest<Block>,
    uses: &'a SecondaryMap<Value, u32>,
    of: Loop,
    header: Block,
    entrance: Block,
    latch: Block,
}

impl Round<'_> {
    fn def_inside(&self, f: &Function, value: Value) -> Option<Inst> {
        f.def_inst(value).filter(|&def| self.forest.contains(self.of, f.block_of(def)))
    }

    fn reduce(&self, f: &mut Function, value: Value, depth: usize, counters: &mut Counters) {
        let is_wanted =
            depth > 0 && counters.len() < MOST_COUNTERS && counters.iter().all(|it| it.0 != value);
        let is_own = |&def: &Inst| self.forest.innermost(f.block_of(def)) == Some(self.of);
        let Some(def) = f.def_inst(value).filter(|def| is_wanted && is_own(def)) else { return };
        let (ty, op) = match f.ty(value) {
            Type::Ptr(space) => (self.cx.layout.offset_type(space), Op::PtrAdd),
            ty @ (Type::I32 | Type::I64) => (ty, Op::Add),
            _ => return,
        };
        if self.saving(f, value, DEEPEST) <= cost::registers(self.cx, ty) as f32 {
            return;
        }
        let Some(motion) = self.motion(f, Term::new(value)).filter(Motion::moves) else {
            for operand in f.args(def).to_vec() {
                self.reduce(f, operand, depth - 1, counters);
            }
            return;
        };
        let mut b = Builder::before(f, def);
        b.position = b.f.before_terminators(self.entrance);
        let (start, step) = (motion.start(&mut b, ty), motion.step(&mut b, ty));
        b.position = b.f.start_of(self.header);
        let counter = b.phi(b.f.ty(value), &[(self.entrance, start)]);
        b.position = b.f.before_terminators(self.latch);
        let next = b.binary(op, counter, step);
        f.add_phi_input(f.def_inst(counter).expect("a phi"), self.latch, next);
        counters.push((value, counter));
    }

    /// About how many machine instructions in the loop go to computing `value`. Of an operand that others
    /// use too, it bears its share.
    fn saving(&self, f: &Function, value: Value, depth: usize) -> f32 {
        let Some(def) = self.def_inside(f, value).filter(|_| depth > 0) else { return 0.0 };
        let words = cost::registers(self.cx, f.ty(value)) as f32;
        let own = match f.op(def) {
            Op::PtrAdd | Op::Add | Op::Sub | Op::Or => words,
            Op::Mul => 2.0 * words,
            Op::Shl | Op::SExt | Op::ZExt => 1.0,
            _ => return 0.0,
        };
        let operands = f.args(def).iter().filter(|&&operand| self.uses[operand] <= MOST_COUNTERS as u32);
        let share = |&operand: &Value| self.saving(f, operand, depth - 1) / self.uses[operand].max(1) as f32;
        own + operands.map(share).sum::<f32>()
    }

    fn motion(&self, f: &Function, term: Term) -> Option<Motion> {
        let Some(def) = self.def_inside(f, term.value) else { return Some(Motion::Fixed(term)) };
        if f.is_phi(def) {
            return self.counter(f, def, term);
        }
        let part = |term| self.motion(f, term).map(Box::new);
        Some(match form(f, term) {
            Form::Constant(constant) => Motion::Constant(constant),
            Form::Sum(op, a, b) => Motion::Sum(op, part(a)?, part(b)?),
            Form::Scaled(a, factor) => Motion::Product(part(a)?, Box::new(Motion::Constant(factor))),
            Form::Product(a, b) => match (part(a)?, part(b)?) {
                (a, b) if !b.moves() => Motion::Product(a, b),
                (a, b) if !a.moves() => Motion::Product(b, a),
                _ => return None,
            },
            Form::Opaque => return None,
        })
    }

    fn counter(&self, f: &Function, phi: Inst, term: Term) -> Option<Motion> {
        let input = |pred| Some(Term { value: f.phi_input(phi, pred)?, depth: 0, ..term });
        let (first, next) =
            (input(self.entrance).filter(|_| f.block_of(phi) == self.header)?, input(self.latch)?);
        let (op, step) = match form(f, next) {
            Form::Sum(op, a, step) if a.value == term.value => (op, step),
            Form::Sum(Op::Add, step, b) if b.value == term.value => (Op::Add, step),
            _ => return None,
        };
        self.def_inside(f, step.value).is_none().then_some(Motion::Counter(first, op, step))
    }
}

/// As [`Term::form`], with additions to pointers among the sums.
fn form(f: &Function, term: Term) -> Form {
    match f.def_op(term.value) {
        Some((Op::PtrAdd, &[base, offset])) if term.depth < DEEPEST => {
            Form::Sum(Op::PtrAdd, Term { value: base, depth: term.depth + 1, ..term }, Term::new(offset))
        }
        _ => term.form(f),
    }
}
