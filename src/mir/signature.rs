//! How a function is called, and what it promises.

use cranelift_entity::entity_impl;

use super::{Align, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum CallConv {
    #[default]
    C,
    Fast,
    Cold,
    SpirFunc,
    SpirKernel,
    AmdgpuKernel,
}

impl CallConv {
    pub(crate) fn is_kernel(self) -> bool {
        matches!(self, Self::SpirKernel | Self::AmdgpuKernel)
    }
}

bitflags::bitflags! {
    /// Attributes of a function or of one call. A call has its own and its callee's.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct FnAttrs: u16 {
        const NO_READ = 1 << 0;
        const NO_WRITE = 1 << 1;
        /// Touches only memory that its pointer arguments point into.
        const ARG_MEMORY_ONLY = 1 << 2;
        const NO_UNWIND = 1 << 3;
        const WILL_RETURN = 1 << 4;
        const NO_RETURN = 1 << 5;
        const SPECULATABLE = 1 << 6;
        /// Communicates with other lanes, so the set of lanes that run it together must not change.
        const CONVERGENT = 1 << 7;
        const ALWAYS_INLINE = 1 << 8;
        const NO_INLINE = 1 << 9;
        const NO_DUPLICATE = 1 << 10;
    }
}

bitflags::bitflags! {
    /// Attributes of a parameter or of a return value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct ParamAttrs: u16 {
        const ZERO_EXT = 1 << 0;
        const SIGN_EXT = 1 << 1;
        const IN_REG = 1 << 2;
        const NO_ALIAS = 1 << 3;
        const NO_CAPTURE = 1 << 4;
        const NO_READ = 1 << 5;
        const NO_WRITE = 1 << 6;
        /// The callee gets its own copy of the pointee.
        const BY_VAL = 1 << 7;
        const BY_REF = 1 << 8;
        const STRUCT_RET = 1 << 9;
    }
}

/// A parameter or a return value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Param {
    pub(crate) ty: Type,
    pub(crate) attrs: ParamAttrs,
    pub(crate) align: Option<Align>,
    /// The type that `byval`, `byref` or `sret` names.
    pub(crate) pointee: Option<Type>,
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Self { ty, attrs: ParamAttrs::empty(), align: None, pointee: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub(crate) conv: CallConv,
    pub(crate) result: Param,
    pub(crate) params: Box<[Param]>,
    pub(crate) variadic: bool,
}

/// An interned [`Signature`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SignatureId(u32);
entity_impl!(SignatureId, "signature");
