//! What Vulkan needs beyond OpenCL. `docs/vulkan.md` describes the ABI.
//!
//! A compute shader has no parameters, no maths library and no pointers into private or local
//! memory, and its control flow is structured. One pass makes up for each.

pub(crate) mod arguments;
pub(crate) mod builtins;
mod maths;
pub(crate) mod memory;
pub(crate) mod merges;
pub(crate) mod ordering;
pub(crate) mod reflection;
mod specialization;
mod work_items;

pub(super) use maths::{PRIMITIVES, expand};
pub(super) use specialization::{SpecArray, WORKGROUP_SIZE_IDS};

use crate::mir::{
    AddrSpace, Align, Const, Context, Function, Initializer, Linkage, Loc, Symbol, SymbolData, SymbolKind,
    Type, Value, Variable, Visibility,
};

/// Adds a symbol that only this module sees.
fn declare(cx: &mut Context, name: String, space: AddrSpace, loc: Loc, kind: SymbolKind) -> Symbol {
    cx.symbols.push(SymbolData {
        name,
        linkage: Linkage::Internal,
        visibility: Visibility::Default,
        space,
        loc,
        kind,
    })
}

/// Adds an uninitialized variable for the kernel `f`, and returns its address.
fn declare_variable(
    cx: &mut Context,
    f: &mut Function,
    role: &str,
    space: AddrSpace,
    ty: Type,
    align: Align,
) -> Value {
    let kernel = &cx.symbols[f.symbol];
    let (name, loc) = (format!("{}.{role}", kernel.name), kernel.loc);
    let initializer = Some(Initializer::Undef);
    let variable = Variable { ty, align, is_constant: false, is_externally_initialized: false, initializer };
    let symbol = declare(cx, name, space, loc, SymbolKind::Variable(variable));
    f.constant(Type::Ptr(space), Const::Address { symbol, offset: 0 })
}
