//! The intrinsics that expansions call. They are declared once, before functions compile in parallel.

use crate::mir::generic::CallSite;
use crate::mir::{
    AddrSpace, Builder, CallConv, Const, Context, FnAttrs, FunctionDecl, Linkage, Loc, Op, Signature,
    SignatureId, Symbol, SymbolData, SymbolKind, Type, Value, Visibility,
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Intrinsic {
    Rcp,
    RcpF64,
    RsqF64,
    Sqrt,
    SqrtF16,
    Exp2,
    Exp2F16,
    Log2,
    Log2F16,
    /// These two take their angle in whole turns.
    Sin,
    Cos,
    /// `quotient, divisor, dividend` → the quotient, unless zeros, infinities or NaNs decide it
    DivFixup,
    KernargSegment,
    /// Convergent, but declared pure: it is only called once nothing moves any more.
    ReadFirstLane,
    /// Its operand is a flat pointer.
    IsPrivate,
}

/// For each [`Intrinsic`]: its name, the type of its result and operands, and how many operands it has.
const TABLE: [(&str, Type, usize); 15] = [
    ("llvm.amdgcn.rcp.f32", Type::F32, 1),
    ("llvm.amdgcn.rcp.f64", Type::F64, 1),
    ("llvm.amdgcn.rsq.f64", Type::F64, 1),
    ("llvm.amdgcn.sqrt.f32", Type::F32, 1),
    ("llvm.amdgcn.sqrt.f16", Type::F16, 1),
    ("llvm.amdgcn.exp2.f32", Type::F32, 1),
    ("llvm.amdgcn.exp2.f16", Type::F16, 1),
    ("llvm.amdgcn.log.f32", Type::F32, 1),
    ("llvm.amdgcn.log.f16", Type::F16, 1),
    ("llvm.amdgcn.sin.f32", Type::F32, 1),
    ("llvm.amdgcn.cos.f32", Type::F32, 1),
    ("llvm.amdgcn.div.fixup.f32", Type::F32, 3),
    ("llvm.amdgcn.kernarg.segment.ptr", Type::Ptr(AddrSpace(4)), 0),
    ("llvm.amdgcn.readfirstlane.i32", Type::I32, 1),
    ("llvm.amdgcn.is.private", Type::I1, 1),
];

const PURE: FnAttrs = FnAttrs::NO_READ
    .union(FnAttrs::NO_WRITE)
    .union(FnAttrs::NO_UNWIND)
    .union(FnAttrs::WILL_RETURN)
    .union(FnAttrs::SPECULATABLE);

#[derive(Debug)]
pub(crate) struct Intrinsics([(Symbol, SignatureId); TABLE.len()]);

impl Intrinsics {
    pub(crate) fn declare(cx: &mut Context) -> Self {
        Self(TABLE.map(|(name, ty, operands)| {
            let operand = if ty == Type::I1 { Type::Ptr(AddrSpace(0)) } else { ty };
            let params = vec![operand.into(); operands].into();
            let signature = cx.intern_signature(Signature {
                conv: CallConv::C,
                result: ty.into(),
                params,
                variadic: false,
            });
            let declared =
                cx.symbols.iter().find(|(_, data)| data.name == name && data.as_function().is_some());
            let symbol = declared.map(|(symbol, _)| symbol).unwrap_or_else(|| {
                cx.symbols.push(SymbolData {
                    name: name.to_owned(),
                    linkage: Linkage::External,
                    visibility: Visibility::Default,
                    space: AddrSpace(0),
                    loc: Loc::default(),
                    kind: SymbolKind::Function(FunctionDecl { attrs: PURE, ..FunctionDecl::new(signature) }),
                })
            });
            (symbol, signature)
        }))
    }

    pub(crate) fn call(&self, b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) -> Value {
        let (symbol, signature) = self.0[intrinsic as usize];
        let callee = b.f.constant(Type::Ptr(AddrSpace(0)), Const::Address { symbol, offset: 0 });
        let call = Op::Call(CallSite { signature, attrs: PURE, in_funclet: false });
        b.value(call, TABLE[intrinsic as usize].1, &[&[callee], args].concat())
    }
}
