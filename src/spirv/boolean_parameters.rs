//! Passes a kernel's boolean parameters as bytes. OpenCL has no way to set an `OpTypeBool`.
//!
//! ```text
//! body @k(%on: i1)      →      body @k(%byte: i8)
//!                                %on: i1 = G_TRUNC %byte
//! ```

use crate::mir::{Builder, Fault, Module, Op, SymbolKind, Type};

pub(crate) fn run(Module { context: cx, functions }: &mut Module) -> Result<(), Fault> {
    for f in functions {
        let loc = cx.symbols[f.symbol].loc;
        if !cx.is_kernel(f.symbol) || f.params().iter().all(|&param| f.ty(param).int_bits() != Some(1)) {
            continue;
        }
        let mut signature = cx.signature(cx.decl(f.symbol).signature).clone();
        for (old, param) in f.take_params().into_iter().zip(&mut signature.params) {
            if param.ty.is_vector() && param.ty.int_bits() == Some(1) {
                return Err(Fault::unsupported("a vector of booleans as a kernel's parameter", loc));
            }
            let is_flag = param.ty == Type::I1;
            if is_flag {
                param.ty = Type::I8;
            }
            let mut new = f.add_param(param.ty);
            f.share_name(old, new);
            if is_flag {
                new = Builder::new(f, f.start_of(f.entry()), loc).cast(Op::Trunc, Type::I1, new);
            }
            f.replace_value(old, new);
        }
        f.resolve_aliases();
        let signature = cx.intern_signature(signature);
        if let SymbolKind::Function(decl) = &mut cx.symbols[f.symbol].kind {
            decl.signature = signature;
        }
    }
    Ok(())
}
