//! Calls, and what their callees are.

use smallvec::SmallVec;

use super::intrinsics::{self, Meaning};
use super::metadata::Operand;
use super::{Operands, Translator};
use crate::mir::generic::CallSite;
use crate::mir::{
    AddrSpace, Aggregate, Align, Assembly, Block, CallConv, Const, Fault, Flags, FnAttrs, FunctionDecl,
    Linkage, Op, Param, ParamAttrs, Signature, SignatureId, SymbolData, SymbolKind, Type, Value, Visibility,
};

pub(in crate::llvm) enum Callee {
    Pointer(Value),
    Intrinsic(Meaning),
    /// An intrinsic that has no meaning here, and that the input does not declare.
    Undeclared(String),
    Assembly {
        assembly: Assembly,
        has_side_effects: bool,
    },
}

/// A `call` or an `invoke`.
pub(in crate::llvm) struct Call {
    pub(in crate::llvm) callee: Callee,
    pub(in crate::llvm) conv: CallConv,
    pub(in crate::llvm) result: Param,
    pub(in crate::llvm) args: Operands,
    /// One for each argument.
    pub(in crate::llvm) params: SmallVec<[Param; 8]>,
    /// The node that names the register of an intrinsic that reads one.
    pub(in crate::llvm) register: Vec<Operand>,
    /// For a variadic function, how many parameters its type lists.
    pub(in crate::llvm) fixed_params: Option<usize>,
    pub(in crate::llvm) attrs: FnAttrs,
    pub(in crate::llvm) flags: Flags,
    pub(in crate::llvm) funclet: Option<Value>,
    /// The normal and the unwind destination of an `invoke`.
    pub(in crate::llvm) destinations: Option<[Block; 2]>,
}

impl Call {
    fn signature(&self) -> Signature {
        let params = self.params.iter().take(self.fixed_params.unwrap_or(usize::MAX)).copied().collect();
        Signature { conv: self.conv, result: self.result, params, variadic: self.fixed_params.is_some() }
    }
}

impl Translator<'_> {
    /// What a call to the global `name` is read as, if it is not read as a call.
    pub(in crate::llvm) fn special_callee(&self, name: &[u8]) -> Result<Option<Meaning>, Fault> {
        let intrinsic = Meaning::named(name);
        if intrinsic.is_none() && intrinsics::takes_metadata(name) {
            return Err(self.unsupported(format_args!("the intrinsic `{}`", name.escape_ascii())));
        }
        Ok(intrinsic)
    }

    pub(in crate::llvm) fn call(&mut self, mut call: Call) -> Result<Option<Value>, Fault> {
        let callee = match &call.callee {
            Callee::Pointer(pointer) => *pointer,
            Callee::Undeclared(name) => self.declare_intrinsic(name, &call)?,
            _ if call.destinations.is_some() => return Err(self.unsupported("an `invoke` of an intrinsic")),
            Callee::Intrinsic(intrinsic) => return self.intrinsic(*intrinsic, &call),
            Callee::Assembly { assembly, has_side_effects } => {
                return self.assembly(assembly, *has_side_effects, &call);
            }
        };
        let signature = self.signature(callee, &call);
        if let Some(&Const::Address { symbol, .. }) = self.f.as_const(callee)
            && self.cx().symbols[symbol].is_reserved()
        {
            // A declaration may leave out what LLVM knows by the name.
            call.attrs |= FnAttrs::CONVERGENT;
        }
        if let Some(fixed) = call.fixed_params {
            self.load_further_copies(&mut call, fixed)?;
        }
        let site = CallSite { signature, attrs: call.attrs, in_funclet: call.funclet.is_some() };
        call.args.insert(0, callee);
        call.args.extend(call.funclet);

        let result = (call.result.ty != Type::Void).then(|| self.f.new_value(call.result.ty));
        let op = if call.destinations.is_some() { Op::Invoke(site) } else { Op::Call(site) };
        let inst = self.builder(call.flags).inst(op, result.as_slice(), &call.args);
        self.f.set_targets(inst, call.destinations.as_slice().as_flattened());
        Ok(result)
    }

    /// MIR has no attributes for the further arguments of a variadic call. On AMDGPU, the bytes of one that is `byval`
    /// travel just as a value does.
    fn load_further_copies(&mut self, call: &mut Call, fixed: usize) -> Result<(), Fault> {
        for (arg, param) in call.args.iter_mut().zip(&call.params).skip(fixed) {
            let Some(ty) = param.pointee.filter(|_| param.attrs.contains(ParamAttrs::BY_VAL)) else {
                continue;
            };
            if !self.cx().layout.is_for_amdgpu() {
                return Err(self.unsupported("on this target, a variadic argument that is `byval`"));
            }
            let bytes =
                self.aggregate(Aggregate::Array { element: Type::I8, length: self.cx().layout.size_of(ty) })?;
            *arg = self.builder(Flags::empty()).load(bytes, *arg, param.align.unwrap_or(Align::BYTE));
        }
        Ok(())
    }

    /// The callee's own signature, if the call has its types.
    fn signature(&mut self, callee: Value, call: &Call) -> SignatureId {
        let cx = self.cx();
        if let Some(&Const::Address { symbol, offset: 0 }) = self.f.as_const(callee)
            && let Some(decl) = cx.symbols[symbol].as_function()
            && let declared = cx.signature(decl.signature)
            && declared.result.ty == call.result.ty
            && declared.variadic == call.fixed_params.is_some()
            && declared.params.len() == call.fixed_params.unwrap_or(call.params.len())
            && declared.params.iter().zip(&call.params).all(|(declared, given)| declared.ty == given.ty)
        {
            return decl.signature;
        }
        self.cx_mut().intern_signature(call.signature())
    }

    fn declare_intrinsic(&mut self, name: &str, call: &Call) -> Result<Value, Fault> {
        let decl = FunctionDecl::new(self.cx_mut().intern_signature(call.signature()));
        let data = SymbolData {
            name: name.to_owned(),
            linkage: Linkage::External,
            visibility: Visibility::Default,
            space: AddrSpace(0),
            loc: self.loc,
            kind: SymbolKind::Function(decl),
        };
        let symbol = self.linker.bind(data, None)?;
        Ok(self.symbol_address(symbol, 0))
    }
}
