//! The Rust types that a kernel computes with.

use std::cmp::Ordering;

use super::Value;
use crate::mir::{FloatKind, Op, Type};

mod sealed {
    pub trait Sealed: Copy {
        /// The type's name in OpenCL C.
        const NAME: &str;

        fn bits(self) -> u64;
    }
}

/// An integer of 8 to 64 bits, `f32` or `f64`.
pub trait Number: sealed::Sealed {}
/// An integer of 8 to 64 bits.
pub trait Integer: Number {}
/// `f32` or `f64`.
pub trait Float: Number {}

macro_rules! numbers {
    ($($class:ident $ty:ty = $name:literal),*) => {$(
        impl sealed::Sealed for $ty {
            const NAME: &str = $name;

            fn bits(self) -> u64 {
                self.to_be_bytes().into_iter().fold(0, |bits, byte| bits << 8 | u64::from(byte))
            }
        }

        impl Number for $ty {}
        impl $class for $ty {}
    )*};
}

numbers! {
    Integer i8 = "char", Integer i16 = "short", Integer i32 = "int", Integer i64 = "long",
    Integer u8 = "uchar", Integer u16 = "ushort", Integer u32 = "uint", Integer u64 = "ulong",
    Float f32 = "float", Float f64 = "double"
}

/// What is known of a [`Number`] type at run time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kind {
    pub(super) name: &'static str,
    pub(super) ty: Type,
    bits: u16,
}

impl Kind {
    pub(super) fn of<T: Number>() -> Self {
        let bits = 8 * size_of::<T>() as u16;
        let float = FloatKind::ALL.into_iter().find(|kind| kind.keyword() == T::NAME);
        Self { name: T::NAME, ty: float.map_or(Type::Int(bits), Type::Float), bits }
    }

    pub(super) fn of_value<T: Number>(_: Value<T>) -> Self {
        Self::of::<T>()
    }

    fn is_float(self) -> bool {
        self.ty.float_kind().is_some()
    }

    pub(super) fn choose(self, [signed, unsigned, float]: [Op; 3]) -> Op {
        match self.name {
            _ if self.is_float() => float,
            name if name.starts_with('u') => unsigned,
            _ => signed,
        }
    }

    /// The operation that converts to `to`, unless the bits stay as they are.
    pub(super) fn conversion(self, to: Self) -> Option<Op> {
        Some(match (self.is_float(), to.is_float(), to.bits.cmp(&self.bits)) {
            (true, false, _) => to.choose([Op::FpToSiSat, Op::FpToUiSat, Op::FpToSiSat]),
            (false, true, _) => self.choose([Op::SiToFp, Op::UiToFp, Op::SiToFp]),
            (.., Ordering::Less) => self.choose([Op::Trunc, Op::Trunc, Op::FpTrunc]),
            (.., Ordering::Greater) => self.choose([Op::SExt, Op::ZExt, Op::FpExt]),
            (.., Ordering::Equal) => return None,
        })
    }
}
