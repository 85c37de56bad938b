//! Removes the functions and variables that nothing outside the module can reach.

use cranelift_entity::SecondaryMap;
use rayon::prelude::*;

use crate::ids::IdSet;
use crate::mir::{Linkage, Module, Symbol, SymbolData, SymbolKind};

/// How the name starts of the twin that clang gives an OpenCL kernel, for other kernels to call.
pub(super) const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// Which functions the outside may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entries {
    Kernels,
    Exported,
}

pub(super) fn run(module: &mut Module, entries: Entries) {
    let cx = &mut module.context;
    let mut bodies = SecondaryMap::<Symbol, Option<Vec<Symbol>>>::new();
    let named: Vec<_> = module.functions.par_iter().map(|f| (f.symbol, f.named_symbols())).collect();
    named.into_iter().for_each(|(symbol, named)| bodies[symbol] = Some(named));
    let is_root = |&(symbol, data): &(Symbol, &SymbolData)| match &data.kind {
        SymbolKind::Function(_) if bodies[symbol].is_none() => false,
        SymbolKind::Function(_) => cx.is_kernel(symbol) || entries == Entries::Exported && is_exported(data),
        SymbolKind::Variable(variable) => variable.initializer.is_some() && is_exported(data),
        SymbolKind::Removed => false,
    };

    let mut pending: Vec<Symbol> = cx.symbols.iter().filter(is_root).map(|(symbol, _)| symbol).collect();
    let mut reached = IdSet::new();
    while let Some(symbol) = pending.pop() {
        if !reached.insert(symbol) {
            continue;
        }
        if let Some(named) = &bodies[symbol] {
            pending.extend(named.iter().chain(&cx.decl(symbol).personality));
        } else if let Some(variable) = cx.symbols[symbol].as_variable() {
            pending.extend(variable.relocations().iter().map(|pointer| pointer.symbol));
        }
    }

    module.functions.retain(|f| reached.contains(f.symbol));
    for (_, data) in cx.symbols.iter_mut().filter(|&(symbol, _)| !reached.contains(symbol)) {
        data.kind = SymbolKind::Removed;
    }
}

/// Whether another module may rely on this one for the definition.
pub(super) fn is_exported(data: &SymbolData) -> bool {
    !data.linkage.is_local()
        && !data.name.starts_with(KERNEL_BODY)
        && !matches!(data.linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally)
}
