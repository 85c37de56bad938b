//! Makes variadic functions plain ones, with the convention that llc has for AMDGPU.
//!
//! The caller stores the further arguments in a private buffer, each at the next multiple of four bytes, and
//! passes a flat pointer to it last. A `va_list` is one such pointer. Other machines are left alone.
//!
//! ```text
//!                                                   store i8 %a, ptr %buffer
//!   call void (i32, ...) @f(i32 2, i8 %a, i64 %b)   =>   store i64 %b, ptr %buffer+4
//!                                                   call void @f(i32 2, ptr %buffer)
//! ```

use crate::mir::generic::CallSite;
use crate::mir::{
    Aggregate, Align, Builder, Context, Fault, FnAttrs, Function, Inst, Module, Op, Region, Signature,
    SignatureId, Symbol, SymbolKind, Type, Value,
};

const SLOT: Align = Align::DWORD;
/// The promises that reading the buffer breaks.
const BROKEN: FnAttrs = FnAttrs::NO_READ.union(FnAttrs::ARG_MEMORY_ONLY).union(FnAttrs::SPECULATABLE);

pub(super) fn run(Module { context: cx, functions }: &mut Module) -> Result<(), Fault> {
    let Some(flat) = cx.platform.space_of(Region::Flat).filter(|_| !cx.platform.has_driver) else {
        return Ok(());
    };
    let cursor = Type::Ptr(flat);
    let mut converted: Vec<Symbol> = Vec::new();
    if cx.signatures().any(|signature| signature.variadic) {
        converted.extend(cx.symbols.keys().filter(|&symbol| is_converted(cx, functions, symbol)));
    }
    for f in functions {
        let buffer = converted.binary_search(&f.symbol).is_ok().then(|| f.add_param(cursor));
        let is_affected = |inst| match f.op(inst) {
            Op::Call(site) | Op::Invoke(site) if cx.signature(site.signature).variadic => {
                f.callee(inst).is_none_or(|callee| converted.binary_search(&callee).is_ok())
            }
            op => matches!(op, Op::VaStart | Op::VaCopy | Op::VaArg | Op::VaEnd),
        };
        let affected = f.find_notable(is_affected);
        for &inst in &affected {
            match f.op(inst) {
                Op::Call(site) | Op::Invoke(site) => convert_call(cx, f, inst, site, cursor),
                _ => expand_list_operation(cx, f, inst, buffer, cursor)?,
            }
        }
        if !affected.is_empty() {
            f.resolve_aliases();
        }
    }
    for symbol in converted {
        let signature = with_buffer(cx, cx.decl(symbol).signature, cursor);
        if let SymbolKind::Function(decl) = &mut cx.symbols[symbol].kind {
            (decl.signature, decl.attrs) = (signature, decl.attrs - BROKEN);
        }
    }
    Ok(())
}

fn is_converted(cx: &Context, functions: &[Function], symbol: Symbol) -> bool {
    let data = &cx.symbols[symbol];
    // OpenCL's `printf` is no function that an object could define: llc turns it into writes to a buffer.
    let is_builtin =
        || data.is_reserved() || data.name == "printf" && functions.iter().all(|f| f.symbol != symbol);
    data.as_function().is_some_and(|decl| cx.signature(decl.signature).variadic)
        && !cx.is_kernel(symbol)
        && !is_builtin()
}

fn with_buffer(cx: &mut Context, variadic: SignatureId, cursor: Type) -> SignatureId {
    let signature = cx.signature(variadic);
    let params = signature.params.iter().copied().chain([cursor.into()]).collect();
    cx.intern_signature(Signature { params, variadic: false, ..*signature })
}

fn slot_size(cx: &Context, ty: Type) -> u64 {
    SLOT.round_up(cx.layout.size_of(ty))
}

fn advance(cx: &Context, b: &mut Builder, pointer: Value, bytes: u64) -> Value {
    let space = b.f.ty(pointer).addr_space().expect("a pointer");
    let bytes = b.f.int(cx.layout.offset_type(space), bytes as i64);
    b.binary(Op::PtrAdd, pointer, bytes)
}

fn convert_call(cx: &mut Context, f: &mut Function, call: Inst, site: CallSite, cursor: Type) {
    let mut args = f.args(call).to_vec();
    let further = 1 + cx.signature(site.signature).params.len()..args.len() - usize::from(site.in_funclet);
    let size: u64 = args[further.clone()].iter().map(|&arg| slot_size(cx, f.ty(arg))).sum();
    let ty = cx.intern_aggregate(Aggregate::Array { element: Type::I32, length: (size / 4).max(1) });

    let b = &mut Builder::before(f, call);
    let (buffer, mut offset) = (b.variable(ty, SLOT, cx.layout.alloca_space()), 0);
    for &arg in &args[further.clone()] {
        let slot = advance(cx, b, buffer, offset);
        b.store(arg, slot, SLOT);
        offset += slot_size(cx, b.f.ty(arg));
    }
    args.splice(further, [b.cast(Op::AddrSpaceCast, cursor, buffer)]);

    let site =
        CallSite { signature: with_buffer(cx, site.signature, cursor), attrs: site.attrs - BROKEN, ..site };
    let op = if matches!(f.op(call), Op::Call(_)) { Op::Call(site) } else { Op::Invoke(site) };
    let defs = f.defs(call).to_vec();
    f.set_op(call, op);
    f.set_operands(call, &defs, &args);
}

fn expand_list_operation(
    cx: &Context,
    f: &mut Function,
    inst: Inst,
    buffer: Option<Value>,
    cursor: Type,
) -> Result<(), Fault> {
    let (list, align, b) = (f.args(inst)[0], cx.layout.align_of(cursor), &mut Builder::before(f, inst));
    let next = match b.f.op(inst) {
        Op::VaStart => {
            Some(buffer.ok_or_else(|| Fault::invalid("`llvm.va_start` needs a variadic function", b.loc))?)
        }
        Op::VaCopy => Some(b.load(cursor, b.f.args(inst)[1], align)),
        Op::VaArg => {
            let (result, slot) = (b.f.result(inst), b.load(cursor, list, align));
            let value = b.load(b.f.ty(result), slot, SLOT);
            b.f.replace_value(result, value);
            Some(advance(cx, b, slot, slot_size(cx, b.f.ty(value))))
        }
        _ => None,
    };
    if let Some(next) = next {
        b.store(next, list, align);
    }
    f.remove_inst(inst);
    Ok(())
}
