//! What Vulkan needs beyond OpenCL. `docs/vulkan.md` describes the ABI.
//!
//! A compute shader has no parameters, no maths library, no `printf` and no pointers into private or local
//! memory, and its control flow is structured. One pass makes up for each.

pub(crate) mod arguments;
pub(crate) mod builtins;
mod descriptors;
mod images;
mod layout;
mod maths;
pub(crate) mod memory;
pub(crate) mod merges;
pub(crate) mod ordering;
pub(crate) mod printf;
mod profile;
pub(crate) mod reflection;
mod specialization;
mod words;
mod work_groups;
mod work_items;

pub(super) use descriptors::{BufferDescriptor, BufferUse, ImageDescriptor, Texel};
pub(super) use maths::expand;
pub(crate) use profile::Profile;
pub(super) use specialization::{SpecArray, WORKGROUP_SIZE_IDS};
pub(crate) use words::with_fewest_integers;

use crate::mir::{
    AddrSpace, Align, Const, Context, Fault, Function, Initializer, Linkage, Loc, Symbol, SymbolData,
    SymbolKind, Type, Value, Variable, Visibility,
};

/// Refuses what would need the addresses of buffers.
fn needs_addresses(construct: &str, loc: Loc) -> Fault {
    let construct = format_args!("{construct}, which needs `spirv-unknown-vulkan1.3-compute`,");
    Fault::unsupported(format_args!("on Vulkan 1.1, {construct}"), loc)
}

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
