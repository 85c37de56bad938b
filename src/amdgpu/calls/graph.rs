//! The call graph of a module in generic MIR.

use rustc_hash::FxHashSet;

use super::Outside;
use crate::cfg::Graph;
use crate::ids::IdSet;
use crate::mir::{Const, Context, Function, Linkage, Op, Symbol, SymbolData, Variable};

/// Who may call whom. The graph's entry stands for unknown code, which may call any function whose address is
/// taken or that other objects see.
pub(super) struct Calls(Graph<Symbol>);

impl Calls {
    pub(super) fn none(cx: &Context) -> Self {
        Self(Graph::new(cx.symbols.next_key()))
    }

    pub(super) fn of(cx: &Context, functions: &[Function], outside: &Outside) -> Self {
        let Self(mut graph) = Self::none(cx);
        let unknown = graph.entry();
        let (mut bodies, mut named) = (IdSet::new(), IdSet::new());
        for f in functions {
            bodies.insert(f.symbol);
            let mut callees = Vec::new();
            for inst in f.all_insts() {
                let callee = f.callee(inst);
                if let Op::Call(_) = f.op(inst) {
                    callees.push(callee.unwrap_or(unknown));
                }
                for &arg in &f.args(inst)[usize::from(callee.is_some())..] {
                    if let Some(&Const::Address { symbol, .. }) = f.as_const(arg) {
                        named.insert(symbol);
                    }
                }
            }
            graph.set_succs(f.symbol, callees);
        }
        let mut entries = Vec::new();
        // An appending variable such as `llvm.used` only speaks to the compiler.
        let data = cx.symbols.values().filter(|data| data.linkage != Linkage::Appending);
        let relocations = data.filter_map(SymbolData::as_variable).flat_map(Variable::relocations);
        named.extend(relocations.map(|relocation| relocation.symbol));
        for (symbol, data) in cx.symbols.iter() {
            if data.as_function().is_none() || cx.is_kernel(symbol) {
                continue;
            }
            if !bodies.contains(symbol) {
                graph.set_succs(symbol, [unknown]);
            } else if named.contains(symbol) || outside.exposes(symbol) {
                entries.push(symbol);
            }
        }
        graph.set_succs(unknown, entries);
        Self(graph)
    }

    /// `targets`, and all whose calls may lead to one of them.
    pub(super) fn leading_to(&self, targets: impl IntoIterator<Item = Symbol>) -> IdSet<Symbol> {
        let (mut found, mut pending) = (IdSet::new(), Vec::from_iter(targets));
        while let Some(function) = pending.pop() {
            if found.insert(function) {
                pending.extend(self.0.preds(function));
            }
        }
        found
    }

    /// Those `among` a set that the calls of `kernel` may lead to, by way of that set.
    pub(super) fn reached_from(&self, kernel: Symbol, among: &IdSet<Symbol>) -> Vec<Symbol> {
        let (mut found, mut pending) = (FxHashSet::default(), self.0.succs(kernel).to_vec());
        while let Some(function) = pending.pop() {
            if among.contains(function) && found.insert(function) {
                pending.extend(self.0.succs(function));
            }
        }
        found.into_iter().collect()
    }

    /// As calls name them.
    pub(super) fn as_callees(&self, nodes: &IdSet<Symbol>) -> impl Iterator<Item = Option<Symbol>> {
        let nodes = nodes.iter();
        nodes.map(|node| Some(node).filter(|&node| node != self.0.entry()))
    }
}
