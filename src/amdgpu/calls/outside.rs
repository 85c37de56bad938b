//! Calls to and from code of other objects, which may come from another compiler.
//!
//! Such code differs from lanec's in three ways:
//!
//! - Up to LLVM 20, a caller expects all SGPRs from `s34` to survive. Later callees keep only some stripes.
//!   So an *exposed* function keeps them all, and no caller counts on more than the stripes.
//! - Where the chip has AGPRs, llc gives them half of a function's vector registers.
//! - Where scratch is not architected, llc's default is another stack; see [`flat_scratch_name`].

use rustc_hash::FxHashMap;

use crate::amdgpu::machine::Info;
use crate::amdgpu::select::names_agprs;
use crate::ids::IdSet;
use crate::mir::{Const, Context, Function, Linkage, Module, Op, Symbol, SymbolData, SymbolKind};

/// What other objects have to do with a module's functions.
#[derive(Debug, Default)]
pub(crate) struct Outside {
    /// The functions that they can name, or may be handed the address of.
    exposed: IdSet<Symbol>,
    /// Those and their callees, which keep all SGPRs too; and those of them whose calls all go to such functions.
    careful: IdSet<Symbol>,
    trusting: IdSet<Symbol>,
    /// Whether the module may call a function of theirs that uses AGPRs, or has inline assembly that does.
    may_use_agprs: bool,
}

impl Outside {
    pub(crate) fn of(Module { context: cx, functions }: &Module) -> Self {
        let is_kernel_or_own_data = |(symbol, data): (Symbol, &SymbolData)| match &data.kind {
            SymbolKind::Function(_) => cx.is_kernel(symbol),
            SymbolKind::Variable(variable) => variable.initializer.is_some(),
            SymbolKind::Removed => true,
        };
        if cx.symbols.iter().all(is_kernel_or_own_data) {
            return Self::default();
        }
        let mut bodies = IdSet::new();
        bodies.extend(functions.iter().map(|f| f.symbol));
        let may_use_agprs = cx.assemblies.iter().any(|assembly| names_agprs(&assembly.constraints));
        let mut outside = Self { may_use_agprs, ..Self::default() };
        let mut address_taken = Vec::new();
        let (mut reads_their_data, mut calls_pointers) = (false, false);
        let mut note = |symbol: Symbol, is_called: bool| {
            let data = &cx.symbols[symbol];
            if bodies.contains(symbol) {
                address_taken.extend((!is_called).then_some(symbol));
            } else if let Some(variable) = data.as_variable() {
                reads_their_data |= variable.initializer.is_none();
            } else if data.as_function().is_some() {
                outside.may_use_agprs |= !cx.decl(symbol).settings.needs_no_agprs;
            }
        };
        for f in functions {
            let is_call = |inst| matches!(f.op(inst), Op::Call(_));
            calls_pointers |= f.has_notable(|inst| is_call(inst) && f.callee(inst).is_none());
            if !f.may_name_symbols() {
                continue;
            }
            for inst in f.all_insts() {
                for (position, &arg) in f.args(inst).iter().enumerate() {
                    if let Some(&Const::Address { symbol, .. }) = f.as_const(arg) {
                        note(symbol, is_call(inst) && position == 0);
                    }
                }
            }
        }
        for variable in cx.symbols.values().filter_map(|data| data.as_variable()) {
            variable.relocations().iter().for_each(|relocation| note(relocation.symbol, false));
        }
        outside.may_use_agprs |= reads_their_data && calls_pointers;
        let named = functions.iter().map(|f| f.symbol).filter(|&it| !cx.symbols[it].linkage.is_local());
        outside.exposed.extend(named.chain(address_taken).filter(|&symbol| !cx.is_kernel(symbol)));
        outside.find_careful(cx, functions);
        outside
    }

    fn find_careful(&mut self, cx: &Context, functions: &[Function]) {
        let bodies: FxHashMap<Symbol, &Function> = functions.iter().map(|f| (f.symbol, f)).collect();
        // The linker may choose another object's function for one that is weak.
        let is_own = |symbol: &Symbol| {
            let linkage = cx.symbols[*symbol].linkage;
            bodies.contains_key(symbol) && (linkage.is_local() || linkage == Linkage::External)
        };
        let mut pending: Vec<Symbol> = self.exposed.iter().collect();
        while let Some(symbol) = pending.pop() {
            if self.careful.insert(symbol) {
                let (f, start) = (bodies[&symbol], pending.len());
                let calls = || f.all_insts().filter(|&inst| matches!(f.op(inst), Op::Call(_)));
                pending.extend(calls().filter_map(|call| f.callee(call).filter(is_own)));
                self.trusting.extend((pending.len() - start == calls().count()).then_some(symbol));
            }
        }
    }

    pub(super) fn exposes(&self, function: Symbol) -> bool {
        self.exposed.contains(function)
    }

    /// Tells a function what it owes to other objects.
    pub(crate) fn constrain(&self, function: Symbol, info: &mut Info) {
        info.is_exposed = self.careful.contains(function);
        info.callees_keep_sgprs = info.uses_stack && self.trusting.contains(function);
        // Any callee may run below an exposed one, in a kernel that has set AGPRs aside.
        let runs_below_others = info.is_callee && !self.exposed.is_empty();
        info.leaves_agprs = runs_below_others || self.may_use_agprs && (info.is_callee || info.uses_stack);
    }
}

/// The symbol by which code that reaches its stack with `scratch_*` instructions calls such code.
///
/// On the older chips llc does so only with `+enable-flat-scratch`. By default its stack pointer counts
/// the bytes of a whole wave, and `s[0:3]` hold a descriptor. Nothing in an object says which it is, so
/// lanec's functions go by other names there, and a call between the two kinds does not link.
pub(crate) fn flat_scratch_name(function: &str) -> String {
    format!("{function}.enable_flat_scratch")
}
