//! Inlining.
//!
//! Works from the leaves of the call graph up, and simplifies each function before its callers
//! copy it. Functions whose callees are all finished are handled in parallel. Under
//! [`Inline::Everything`], no call to a function with a body remains, or the pass fails.
//!
//! A large callee is not copied into a function that is sure to be copied in its turn. Its call is *deferred*, and
//! inlined from the top down, so that a chain of calls takes linear time.
//!
//! ```text
//!   define @twice(%x) { ret (add %x, %x) }
//!   %y = call @twice(%a)                       =>     %y = add %a, %a
//! ```

mod splice;

use cranelift_entity::{EntityRef, SecondaryMap};
use rayon::prelude::*;

pub(super) use splice::is_static_alloca;

use super::analysis::underlying;
use super::{Goal, edges, globaldce};
use crate::cfg::Graph;
use crate::ids::IdSet;
use crate::mir::{
    CallConv, Context, Fault, FnAttrs, Function, Inst, Linkage, Module, Op, Symbol, Type, Value,
};

/// Which calls to inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inline {
    /// For a target without calls. Only kernels remain.
    Everything,
    /// The same, but for large functions that compute numbers from numbers, of these integer widths at most.
    AllButFormulas(u16),
    /// Calls of `alwaysinline` functions, of kernels and of the bodies that clang splits off them. When
    /// optimising, also those of functions that are small, are called once, or take an alloca.
    Selected,
    /// The same at every level and with far higher limits, for a target on which calls are dear.
    Eager,
}

impl Inline {
    pub(super) fn flattens(self) -> bool {
        matches!(self, Self::Everything | Self::AllButFormulas(_))
    }
}

/// How many instructions inlining may add to a module.
const GROWTH_LIMIT: usize = 1 << 21;
/// The size, in instructions, up to which a callee is worth copying to any number of callers. The rows
/// are for [`Inline::Selected`] and [`Inline::Eager`], and the second column is for a callee that keeps a
/// private variable of its caller in memory.
const SMALL: [[usize; 2]; 2] = [[40, 400], [500, 2500]];
/// The size past which a call is deferred, or in a formula left for good.
const LARGE_CALLEE: usize = 500;
/// The size past which a caller takes only the callees that it must.
pub(super) const LARGE_CALLER: usize = 50_000;

/// Inlines, and runs `simplify` once on every function after its own calls are inlined, saying whether any were.
/// That, and this, return whether they may have changed anything.
pub(super) fn run(
    module: &mut Module,
    goal: Goal,
    simplify: impl Fn(&Context, &mut Function, bool) -> bool + Sync,
) -> Result<bool, Fault> {
    let cx = &module.context;
    let order: Vec<Symbol> = module.functions.iter().map(|f| f.symbol).collect();
    let mut defined = IdSet::new();
    defined.extend(order.iter().copied());
    let (levels, call_counts) = bottom_up(cx, &module.functions, &defined);
    let mut inliner = Inliner { cx, goal, defined, call_counts, finished: SecondaryMap::new() };
    let mut by_level: Vec<Vec<Function>> = Vec::new();
    for f in module.functions.drain(..) {
        by_level.resize_with(by_level.len().max(levels[f.symbol] + 1), Vec::new);
        by_level[levels[f.symbol]].push(f);
    }

    let (mut growth, mut changed) = (0, false);
    let mut uncalled = SecondaryMap::<Symbol, Option<Function>>::new();
    for mut level in by_level {
        let plans = level.iter().map(|f| inliner.plan(f, &mut growth)).collect::<Result<Vec<_>, _>>()?;
        let changes = level.par_iter_mut().zip(plans).map(|(f, plan)| {
            inliner.carry_out(f, plan.clone());
            f.resolve_aliases();
            simplify(cx, f, !plan.is_empty()) || !plan.is_empty()
        });
        changed |= changes.reduce(|| false, |a, b| a || b);
        for body in level {
            let symbol = body.symbol;
            match inliner.call_counts[symbol] {
                0 => uncalled[symbol] = Some(body),
                _ => inliner.finished[symbol] = Some(inliner.finish(body)),
            }
        }
    }
    let body = |symbol| uncalled[symbol].take().or_else(|| Some(inliner.finished[symbol].take()?.body));
    module.functions.extend(order.into_iter().filter_map(body));
    Ok(changed)
}

/// For each function, a level above those of its callees, but for calls that close a cycle; and how
/// often it is called.
fn bottom_up(
    cx: &Context,
    functions: &[Function],
    defined: &IdSet<Symbol>,
) -> (SecondaryMap<Symbol, usize>, SecondaryMap<Symbol, u32>) {
    let outside = cx.symbols.next_key();
    let (mut graph, mut counts) = (Graph::new(outside), SecondaryMap::new());
    graph.set_succs(outside, functions.iter().map(|f| f.symbol));
    for f in functions {
        let calls = f.find_notable(|inst| f.callee(inst).is_some_and(|callee| defined.contains(callee)));
        let callees = calls.into_iter().filter_map(|call| f.callee(call));
        graph.set_succs(f.symbol, callees.inspect(|&callee| counts[callee] += 1));
    }
    let mut levels = SecondaryMap::<Symbol, usize>::new();
    for symbol in graph.post_order() {
        levels[symbol] = graph.succs(symbol).iter().map(|&callee| levels[callee] + 1).max().unwrap_or(0);
    }
    (levels, counts)
}

/// A function that is ready to be copied.
#[derive(Clone)]
struct Callee {
    body: Function,
    /// With the callees whose calls are deferred.
    size: usize,
    /// Whether it touches no memory, asks nothing of its launch, and passes only numbers.
    is_formula: bool,
    /// Why it cannot be inlined anywhere.
    obstacle: Option<&'static str>,
    has_dynamic_alloca: bool,
    may_duplicate: bool,
}

impl Callee {
    fn new(cx: &Context, body: Function, size: usize, is_formula: bool) -> Self {
        let f = &body;
        let obstacle = if cx.signature(cx.decl(f.symbol).signature).variadic {
            Some("a call of the variadic function")
        } else {
            (!edges::are_plain(f)).then_some("exception handling or a computed jump in")
        };
        let is_dynamic_alloca = |inst| matches!(f.op(inst), Op::Alloca { .. }) && !is_static_alloca(f, inst);
        let has_dynamic_alloca = f.has_notable(is_dynamic_alloca);
        let may_duplicate = !f.has_notable(|inst| f.call_attrs(cx, inst).contains(FnAttrs::NO_DUPLICATE));
        Self { size, is_formula, obstacle, has_dynamic_alloca, may_duplicate, body }
    }
}

struct Inliner<'a> {
    cx: &'a Context,
    goal: Goal,
    defined: IdSet<Symbol>,
    call_counts: SecondaryMap<Symbol, u32>,
    finished: SecondaryMap<Symbol, Option<Callee>>,
}

impl Inliner<'_> {
    /// The calls of `f` to inline, in layout order. Adds their size to `growth`.
    fn plan(&self, f: &Function, growth: &mut usize) -> Result<Vec<(Inst, &Callee)>, Fault> {
        let mut plan = Vec::new();
        let mut size = f.inst_count();
        let is_variable = |inst| matches!(f.op(inst), Op::Alloca { ty, .. } if ty.scalar().is_some());
        let keeps_variables = f.insts(f.entry()).any(is_variable);
        for call in f.find_notable(|inst| f.callee(inst).is_some_and(|it| self.defined.contains(it))) {
            let Some(symbol) = f.callee(call) else { continue };
            let callee = match self.callee(f, call, symbol) {
                Ok(callee) if self.stays(callee) || self.defers(f, call, callee) => continue,
                Ok(callee) if self.must_inline(f, call, callee) => callee,
                Ok(callee)
                    if size < LARGE_CALLER
                        && *growth + callee.size < GROWTH_LIMIT / 2
                        && self.is_worth_it(f, call, callee, keeps_variables) =>
                {
                    callee
                }
                Err(obstacle) if self.goal.inline.flattens() => {
                    let construct = format_args!("{obstacle} `@{}`", self.cx.symbols[symbol].name);
                    return Err(Fault::unsupported(construct, f.loc(call)));
                }
                _ => continue,
            };
            (size, *growth) = (size.saturating_add(callee.size), growth.saturating_add(callee.size));
            if *growth > GROWTH_LIMIT {
                let what = "the number of instructions that inlining adds";
                return Err(Fault::limit(what, GROWTH_LIMIT as u64, f.loc(call)));
            }
            plan.push((call, callee));
        }
        Ok(plan)
    }

    /// Inlines the calls of `plan` and, unless `f` moves on, the deferred ones that those bring along.
    fn carry_out<'c>(&'c self, f: &mut Function, mut plan: Vec<(Inst, &'c Callee)>) {
        while let Some((call, callee)) = plan.pop() {
            let known = f.inst_count();
            f.resolve_args(call);
            splice::splice(self.cx, f, call, &callee.body);
            if !self.moves_on(f) {
                let calls =
                    (known..f.inst_count()).map(Inst::new).filter(|&inst| matches!(f.op(inst), Op::Call(_)));
                plan.extend(calls.filter_map(|call| Some((call, self.deferred_at(f, call)?))));
            }
        }
    }

    fn finish(&self, body: Function) -> Callee {
        let deferred = body.all_insts().filter_map(|inst| self.deferred_at(&body, inst));
        let size = deferred.fold(body.all_insts().count(), |size, callee| size.saturating_add(callee.size));
        let is_formula = self.is_formula(&body);
        Callee::new(self.cx, body, size, is_formula)
    }

    fn is_formula(&self, f: &Function) -> bool {
        let Inline::AllButFormulas(widest) = self.goal.inline else { return false };
        let signature = self.cx.signature(self.cx.decl(f.symbol).signature);
        let is_passed = |ty: Type| match ty.lane() {
            _ if ty.is_vector() && !(2..=4).contains(&ty.lanes()) => false,
            Type::Int(bits) => bits == 32 || bits == widest,
            lane => matches!(lane, Type::F32 | Type::F64),
        };
        let is_number = |&value: &Value| f.ty(value).scalar().is_some() && f.ty(value).addr_space().is_none();
        let computes = |inst: Inst| match (f.op(inst), f.callee(inst), f.args(inst)) {
            (_, Some(callee), _) if self.defined.contains(callee) => {
                self.finished[callee].as_ref().is_some_and(|callee| callee.is_formula)
            }
            (_, Some(_), [_, args @ ..]) => {
                f.call_attrs(self.cx, inst).contains(FnAttrs::SPECULATABLE)
                    && !args.is_empty()
                    && args.iter().all(is_number)
            }
            (Op::Trap | Op::Fence(..) | Op::Intrinsic(_), ..) => false,
            _ => f.operands(inst).iter().all(is_number),
        };
        !self.cx.is_kernel(f.symbol)
            && signature.params.iter().chain([&signature.result]).all(|param| is_passed(param.ty))
            && f.all_insts().all(computes)
    }

    fn stays(&self, callee: &Callee) -> bool {
        callee.is_formula && callee.size > LARGE_CALLEE
    }

    fn may_defer(&self, f: &Function, call: Inst, callee: &Callee) -> bool {
        callee.size > LARGE_CALLEE
            && match self.goal.inline.flattens() {
                true => !callee.is_formula,
                false => self.is_called_once(callee.body.symbol) && self.is_allowed(f, call, callee),
            }
    }

    /// What must be inlined is not left to a caller that only probably takes `f`.
    fn defers(&self, f: &Function, call: Inst, callee: &Callee) -> bool {
        self.moves_on(f)
            && self.may_defer(f, call, callee)
            && (self.goal.inline.flattens() || !self.must_inline(f, call, callee))
    }

    /// Whether `f` is expected to end up inside its callers.
    fn moves_on(&self, f: &Function) -> bool {
        let is_kept =
            self.cx.decl(f.symbol).attrs.contains(FnAttrs::NO_INLINE) || !self.is_called_once(f.symbol);
        !self.cx.is_kernel(f.symbol) && (self.goal.inline.flattens() || !is_kept)
    }

    fn is_called_once(&self, symbol: Symbol) -> bool {
        self.call_counts[symbol] == 1 && !globaldce::is_exported(&self.cx.symbols[symbol])
    }

    fn deferred_at(&self, f: &Function, inst: Inst) -> Option<&Callee> {
        self.callee(f, inst, f.callee(inst)?).ok().filter(|callee| self.may_defer(f, inst, callee))
    }

    /// The body that can replace `call`, or why there is none.
    fn callee(&self, f: &Function, call: Inst, symbol: Symbol) -> Result<&Callee, &'static str> {
        let callee = self.finished[symbol].as_ref().ok_or("a recursive call of")?;
        let Op::Call(site) = f.op(call) else { return Err("an `invoke` of") };
        let [called, declared] =
            [site.signature, self.cx.decl(symbol).signature].map(|id| self.cx.signature(id));
        let types_agree = called.result.ty == declared.result.ty
            && called.params.iter().map(|param| param.ty).eq(declared.params.iter().map(|param| param.ty));
        match callee.obstacle {
            Some(obstacle) => Err(obstacle),
            None if site.in_funclet => Err("a call in a funclet of"),
            None if !types_agree => Err("a call with another function type of"),
            None => Ok(callee),
        }
    }

    fn must_inline(&self, f: &Function, call: Inst, callee: &Callee) -> bool {
        let symbol = callee.body.symbol;
        // Only a return gives back what a dynamic alloca takes.
        self.goal.inline.flattens()
            || f.call_attrs(self.cx, call).contains(FnAttrs::ALWAYS_INLINE) && !callee.has_dynamic_alloca
            || self.cx.symbols[symbol].name.starts_with(globaldce::KERNEL_BODY)
            || self.cx.is_kernel(symbol)
    }

    fn is_allowed(&self, f: &Function, call: Inst, callee: &Callee) -> bool {
        (self.goal.optimise || self.goal.inline == Inline::Eager)
            && !f.call_attrs(self.cx, call).contains(FnAttrs::NO_INLINE)
            && !matches!(self.cx.symbols[callee.body.symbol].linkage, Linkage::Weak | Linkage::LinkOnce)
            && !callee.has_dynamic_alloca
    }

    fn is_worth_it(&self, f: &Function, call: Inst, callee: &Callee, keeps_variables: bool) -> bool {
        let (symbol, data) = (callee.body.symbol, &self.cx.symbols[callee.body.symbol]);
        let is_eager = self.goal.inline == Inline::Eager;
        let is_private = |&arg| matches!(f.def_op(underlying(f, arg)), Some((Op::Alloca { .. }, _)));
        let limit = SMALL[usize::from(is_eager)][usize::from(f.args(call).iter().any(is_private))];
        // LLVM's optimiser gives `fastcc` to the local functions that it leaves, so it has weighed these calls.
        let conv = self.cx.signature(self.cx.decl(symbol).signature).conv;
        let was_declined = !keeps_variables && data.linkage.is_local() && conv == CallConv::Fast;
        let copies = if was_declined { self.call_counts[symbol] as usize } else { 1 };
        self.is_allowed(f, call, callee)
            && (self.is_called_once(symbol) || callee.may_duplicate && callee.size * copies <= limit)
    }
}
