//! What functions need from the kernel that they run in: its inputs, the runtime's services, and a place for their LDS variables.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Outside, services};
use crate::amdgpu::kernel::LOCAL;
use crate::amdgpu::object::Inputs;
use crate::amdgpu::select::input_read_by;
use crate::mir::settings::Services;
use crate::mir::{Const, Context, Function, Module, Op, Symbol};

/// The offsets of LDS variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct LdsLayout {
    pub(crate) offsets: FxHashMap<Symbol, u32>,
    pub(crate) bytes: u64,
}

impl LdsLayout {
    /// Adds the variables that `functions` name. Falling alignment leaves no gaps. Those of no size come
    /// last: they stand for the LDS that a launch adds.
    pub(crate) fn extend<'a>(&mut self, cx: &Context, functions: impl IntoIterator<Item = &'a Function>) {
        let named = functions.into_iter().flat_map(|f| {
            f.all_insts().flat_map(|inst| f.args(inst)).filter_map(|&arg| match f.as_const(arg) {
                Some(&Const::Address { symbol, .. }) if cx.symbols[symbol].space == LOCAL => Some(symbol),
                _ => None,
            })
        });
        let mut variables: Vec<_> = named
            .filter(|symbol| !self.offsets.contains_key(symbol))
            .filter_map(|symbol| {
                cx.symbols[symbol].as_variable().map(|it| (symbol, it.align, cx.layout.size_of(it.ty)))
            })
            .collect();
        variables.sort_by_key(|&(symbol, align, size)| (size == 0, std::cmp::Reverse(align), symbol));
        variables.dedup();
        for (symbol, align, size) in variables {
            let offset = align.round_up(self.bytes);
            self.offsets.insert(symbol, offset as u32);
            self.bytes = offset.saturating_add(size);
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Needs {
    /// For each function with a body, what it or its callees read.
    reads: SecondaryMap<Symbol, Option<(Inputs, Services)>>,
    /// The variables of all callees. They start the LDS of every kernel that makes a call.
    pub(crate) lds: LdsLayout,
    pub(crate) outside: Outside,
}

impl Needs {
    /// A module that `is_loadable` is linked with nothing else.
    pub(crate) fn of(module: &Module, is_loadable: bool) -> Self {
        let Module { context: cx, functions } = module;
        let outside = if is_loadable { Outside::default() } else { Outside::of(module) };
        let mut needs = Self { outside, ..Self::default() };
        let callees = || functions.iter().filter(|f| !cx.is_kernel(f.symbol));
        needs.lds.extend(cx, callees());
        callees().for_each(|f| needs.reads[f.symbol] = Some(Default::default()));

        let mut callers = SecondaryMap::<Symbol, Vec<Symbol>>::new();
        let mut pending = Vec::new();
        for f in callees() {
            let (mut inputs, mut services) = (Inputs::empty(), services::read_by(cx, f));
            for inst in f.all_insts() {
                if let Op::Call(_) = f.op(inst) {
                    let callee = f.callee(inst);
                    callee.into_iter().for_each(|callee| callers[callee].push(f.symbol));
                    inputs |= needs.inputs(callee);
                    services |= needs.reads(callee).1;
                }
                inputs |= input_read_by(f.op(inst));
            }
            pending.push((f.symbol, (inputs, services)));
        }
        while let Some((function, (inputs, services))) = pending.pop() {
            let known = needs.reads(Some(function));
            let all = (known.0 | inputs, known.1 | services);
            if all != known {
                needs.reads[function] = Some(all);
                pending.extend(callers[function].iter().map(|&caller| (caller, all)));
            }
        }
        needs
    }

    /// An unknown callee may read all.
    fn reads(&self, callee: Option<Symbol>) -> (Inputs, Services) {
        callee.and_then(|callee| self.reads[callee]).unwrap_or((Inputs::all(), Services::all()))
    }

    /// The inputs to pass to a callee.
    pub(crate) fn inputs(&self, callee: Option<Symbol>) -> Inputs {
        self.reads(callee).0
    }

    /// The services that a kernel or its callees may use.
    pub(crate) fn services(&self, cx: &Context, kernel: &Function) -> Services {
        let calls = kernel.all_insts().filter(|&inst| matches!(kernel.op(inst), Op::Call(_)));
        calls.fold(services::read_by(cx, kernel), |all, call| all | self.reads(kernel.callee(call)).1)
    }
}
