//! Makes `G_TRAP` stop the work-item. SPIR-V has no instruction for that, but a kernel can return.
//!
//! [`expose`] has every function that may trap inlined, and [`lower`] then turns each trap into a return. What remains
//! of such a function can only be called by another module, which would carry on after a return, so it waits forever.
//!
//! ```text
//! fail:  G_CALL @panic               fail:  G_RET
//!        G_BR store            →
//! ```

use cranelift_entity::SecondaryMap;

use crate::ids::IdSet;
use crate::mir::{
    Align, Builder, Context, Flags, FnAttrs, Function, Inst, Module, Op, Position, Symbol, SymbolKind, Type,
};
use crate::spirv::target::PRIVATE;

fn traps(f: &Function) -> Vec<Inst> {
    f.find_notable(|inst| f.op(inst) == Op::Trap)
}

/// Runs before inlining.
pub(crate) fn expose(Module { context: cx, functions }: &mut Module) {
    let mut pending: Vec<Symbol> =
        functions.iter().filter(|f| !traps(f).is_empty()).map(|f| f.symbol).collect();
    if pending.is_empty() {
        return;
    }
    let mut callers = SecondaryMap::<Symbol, Vec<Symbol>>::new();
    for f in functions.iter() {
        f.notable().filter_map(|inst| f.callee(inst)).for_each(|callee| callers[callee].push(f.symbol));
    }
    let mut seen = IdSet::new();
    while let Some(function) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        pending.extend(&callers[function]);
        // A kernel that is called is inlined anyway.
        if !cx.is_kernel(function)
            && let SymbolKind::Function(decl) = &mut cx.symbols[function].kind
        {
            decl.attrs = (decl.attrs - FnAttrs::NO_INLINE) | FnAttrs::ALWAYS_INLINE;
        }
    }
}

/// Runs after inlining, and leaves no trap.
pub(crate) fn lower(cx: &Context, f: &mut Function) -> bool {
    // From the back, so that each split moves only what lies before the next trap.
    let traps = traps(f);
    for &trap in traps.iter().rev() {
        let (block, loc) = (f.block_of(trap), f.loc(trap));
        f.split_at(trap);
        f.remove_inst(f.last_inst(block).expect("a split leaves a jump"));
        let b = &mut Builder::new(f, Position::End(block), loc);
        if cx.is_kernel(b.f.symbol) {
            b.branch(Op::Ret, &[], &[]);
        } else {
            let forever = b.f.insert_block_after(block);
            b.jump(forever);
            b.position = Position::End(forever);
            keep_busy(b);
            b.jump(forever);
        }
    }
    !traps.is_empty() && f.remove_unreachable_blocks()
}

/// A driver may delete a loop without effects.
fn keep_busy(b: &mut Builder) {
    let slot = b.variable(Type::I8, Align::BYTE, PRIVATE);
    let zero = b.f.zero(Type::I8);
    b.with(Flags::VOLATILE).store(zero, slot, Align::BYTE);
}
