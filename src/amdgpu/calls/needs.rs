//! What functions need from the kernel that they run in: its inputs, the runtime's services, and a place for their LDS variables.

use cranelift_entity::SecondaryMap;

use super::{Lds, Outside, services};
use crate::amdgpu::object::Inputs;
use crate::amdgpu::select::input_read_by;
use crate::mir::settings::Services;
use crate::mir::{Context, Function, Module, Op, Symbol, Users};

#[derive(Debug)]
pub(crate) struct Needs {
    /// For each function with a body, what it or its callees read.
    reads: SecondaryMap<Symbol, Option<(Inputs, Services)>>,
    pub(crate) lds: Lds,
    pub(crate) outside: Outside,
}

impl Needs {
    /// A module that `is_loadable` is linked with nothing else. It may gain a table of LDS offsets.
    pub(crate) fn of(module: &mut Module, is_loadable: bool) -> Self {
        let outside = if is_loadable { Outside::default() } else { Outside::of(module) };
        let mut needs = Self { lds: Lds::lay_out(module, &outside), outside, reads: SecondaryMap::new() };
        let Module { context: cx, functions } = &*module;
        let callees = || functions.iter().filter(|f| !cx.is_kernel(f.symbol));
        callees().for_each(|f| needs.reads[f.symbol] = Some(Default::default()));

        let mut callers = SecondaryMap::<Symbol, Vec<Symbol>>::new();
        let mut pending = Vec::new();
        for f in callees() {
            let (mut inputs, mut services) = (Inputs::empty(), services::read_by(cx, f, &Users::new(f)));
            for inst in f.notable() {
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
    pub(crate) fn services(&self, cx: &Context, kernel: &Function, users: &Users) -> Services {
        let calls = kernel.notable().filter(|&inst| matches!(kernel.op(inst), Op::Call(_)));
        calls.fold(services::read_by(cx, kernel, users), |all, call| all | self.reads(kernel.callee(call)).1)
    }
}
