//! SPIR-V instructions in generic MIR.
//!
//! What has no generic opcode is a call to a declaration named as in SPIR-V friendly LLVM IR:
//! `__spirv_ControlBarrier`, `__spirv_ocl_cbrt`, `__spirv_BuiltInWorkgroupId`. The arguments are the
//! instruction's operands, literals as constants. One declaration serves every type, and the
//! call's own signature says what each pointer points to.

use cranelift_entity::SecondaryMap;
use rspirv::grammar::{INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};
use rspirv::spirv::{self, BuiltIn, FPRoundingMode, OpenclStd100Op as Ocl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::mir::generic::CallSite;
use crate::mir::{
    AddrSpace, Builder, CallConv, Const, Context, FnAttrs, FunctionDecl, Linkage, Module, Op, Param,
    Signature, Symbol, SymbolData, SymbolKind, Type, Value, Visibility,
};

/// The attributes of a call that only computes its result.
pub(super) const PURE: FnAttrs =
    FnAttrs::NO_READ.union(FnAttrs::NO_WRITE).union(RETURNS).union(FnAttrs::SPECULATABLE);
/// The attributes of a call that may touch any memory.
pub(super) const RETURNS: FnAttrs = FnAttrs::NO_UNWIND.union(FnAttrs::WILL_RETURN);

/// The suffixes that name rounding modes, in OpenCL C and here.
pub(super) const ROUNDINGS: [(&str, FPRoundingMode); 4] = [
    ("_rte", FPRoundingMode::RTE),
    ("_rtz", FPRoundingMode::RTZ),
    ("_rtp", FPRoundingMode::RTP),
    ("_rtn", FPRoundingMode::RTN),
];

/// Takes a rounding mode off the end of a name.
pub(super) fn strip_rounding(name: &str) -> (&str, Option<FPRoundingMode>) {
    let stripped =
        ROUNDINGS.iter().find_map(|&(suffix, mode)| Some((name.strip_suffix(suffix)?, Some(mode))));
    stripped.unwrap_or((name, None))
}

/// The instruction that each declared function stands for.
pub(super) type Known = SecondaryMap<Symbol, Option<Native>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Native {
    Core(spirv::Op),
    /// A conversion that rounds in a given direction.
    Rounded(spirv::Op, FPRoundingMode),
    /// An instruction of `OpenCL.std`.
    OpenCl(Ocl),
    /// Reads a built-in variable.
    BuiltIn(BuiltIn),
}

impl Native {
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("__spirv_")?;
        if let Some(name) = name.strip_prefix("ocl_") {
            return opencl_instruction(name).map(Self::OpenCl);
        }
        if let Some(name) = name.strip_prefix("BuiltIn") {
            return name.parse().ok().map(Self::BuiltIn);
        }
        let (name, rounding) = strip_rounding(name);
        let op = core_instruction(name)?;
        Some(rounding.map_or(Self::Core(op), |mode| Self::Rounded(op, mode)))
    }

    pub(super) fn name(self) -> String {
        match self {
            Self::Core(op) => format!("__spirv_{op:?}"),
            Self::Rounded(op, mode) => format!("__spirv_{op:?}{}", ROUNDINGS[mode as usize].0),
            Self::OpenCl(op) => format!("__spirv_ocl_{op:?}"),
            Self::BuiltIn(variable) => format!("__spirv_BuiltIn{variable:?}"),
        }
    }

    pub(super) fn by_symbol(module: &Module) -> Known {
        let mut natives = SecondaryMap::new();
        for (symbol, data) in module.context.symbols.iter().filter(|(_, data)| data.as_function().is_some()) {
            natives[symbol] = Self::named(&data.name);
        }
        module.functions.iter().for_each(|f| natives[f.symbol] = None);
        natives
    }
}

pub(super) fn core_instruction(name: &str) -> Option<spirv::Op> {
    INSTRUCTION_TABLE.iter().find(|row| row.opname == name).map(|row| row.opcode)
}

pub(super) fn opencl_instruction(name: &str) -> Option<Ocl> {
    let row = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|row| row.opname == name)?;
    Ocl::from_u32(row.opcode.into())
}

/// An operand or a result of a native call: its type and, for a pointer, what it points to.
pub(super) fn pointing_to(ty: Type, pointee: Option<Type>) -> Param {
    Param { pointee: pointee.filter(|_| matches!(ty, Type::Ptr(_))), ..ty.into() }
}

/// Builds native calls, and declares each callee once.
pub(super) struct Natives<'m> {
    pub(super) cx: &'m mut Context,
    declared: FxHashMap<Native, Symbol>,
}

impl<'m> Natives<'m> {
    pub(super) fn new(cx: &'m mut Context, known: &Known) -> Self {
        Self { cx, declared: known.iter().filter_map(|(symbol, &native)| Some((native?, symbol))).collect() }
    }

    /// Calls `native`. Its pointer operands point to `pointee`, or else to bytes. The value that
    /// is returned for an instruction without a result is never defined.
    pub(super) fn call(
        &mut self,
        b: &mut Builder,
        native: Native,
        attrs: FnAttrs,
        result: Param,
        args: &[Value],
        pointee: Option<Type>,
    ) -> Value {
        let params = args.iter().map(|&arg| pointing_to(b.f.ty(arg), pointee)).collect();
        let signature = Signature { conv: CallConv::SpirFunc, result, params, variadic: false };
        let signature = self.cx.intern_signature(signature);
        let symbol = *self.declared.entry(native).or_insert_with(|| {
            self.cx.symbols.push(SymbolData {
                name: native.name(),
                linkage: Linkage::External,
                visibility: Visibility::Default,
                space: AddrSpace::default(),
                loc: b.loc,
                kind: SymbolKind::Function(FunctionDecl::new(signature)),
            })
        });
        call(b, self.cx, symbol, CallSite { signature, attrs, in_funclet: false }, args)
    }

    /// Calls an instruction that takes no pointer and only computes its result.
    pub(super) fn compute(&mut self, b: &mut Builder, native: Native, ty: Type, args: &[Value]) -> Value {
        self.call(b, native, PURE, ty.into(), args, None)
    }
}

/// Builds a direct call.
pub(super) fn call(b: &mut Builder, cx: &Context, symbol: Symbol, site: CallSite, args: &[Value]) -> Value {
    let callee = b.f.constant(Type::Ptr(cx.symbols[symbol].space), Const::Address { symbol, offset: 0 });
    let ty = cx.signature(site.signature).result.ty;
    let result = b.f.new_value(ty);
    let mut operands = SmallVec::<[Value; 8]>::from_slice(args);
    operands.insert(0, callee);
    b.inst(Op::Call(site), &[result][..usize::from(ty != Type::Void)], &operands);
    result
}
