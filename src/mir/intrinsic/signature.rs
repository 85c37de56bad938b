//! What an intrinsic takes and gives.

use smallvec::SmallVec;

use super::Row;
use crate::mir::Type;

/// An operand or a result.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pattern: Pattern,
    role: Role,
}

#[derive(Clone, Copy)]
enum Pattern {
    Is(Type),
    /// The type in LLVM 22, or that of earlier releases.
    IsOrWas(Type, Type),
    /// Any type of a kind. The intrinsic's full name lists these, the results' first.
    Overload(fn(Type) -> bool),
    /// The same as the overload with this number.
    Like(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Value,
    Immediate,
    /// An immediate that says how caches treat an access.
    CachePolicy,
    /// The hardware reads it once for the whole wave.
    Uniform,
}

impl Row {
    /// The positions of the operands that have `role`.
    pub(crate) fn operands(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.params.len()).filter(move |&at| self.params[at].role == role)
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.params.len()
    }

    pub(crate) fn result_count(&self) -> usize {
        self.results.len()
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.results.iter().chain(self.params)
    }

    pub(super) fn overload_count(&self) -> usize {
        self.slots().filter(|slot| matches!(slot.pattern, Pattern::Overload(_))).count()
    }

    /// Those of a call's types that its name lists.
    pub(crate) fn overloads(&self, results: &[Type], args: &[Type]) -> SmallVec<[Type; 4]> {
        let typed = self.slots().zip(results.iter().chain(args));
        typed.filter(|(slot, _)| matches!(slot.pattern, Pattern::Overload(_))).map(|(_, &ty)| ty).collect()
    }

    /// The types of the results and of the operands of some call.
    #[cfg(test)]
    pub(crate) fn example(&self) -> (Vec<Type>, Vec<Type>) {
        use crate::mir::{AddrSpace, Scalar};
        let candidates = [Type::F32, Type::I32, Type::Vector(Scalar::Int(32), 8), Type::Ptr(AddrSpace(1))];
        let pick = |is_of_kind: fn(Type) -> bool| candidates.into_iter().find(|&ty| is_of_kind(ty)).unwrap();
        let kinds = self
            .slots()
            .filter_map(|slot| if let Pattern::Overload(kind) = slot.pattern { Some(kind) } else { None });
        let overloads: Vec<Type> = kinds.map(pick).collect();
        let ty = |slot: &Slot| match slot.pattern {
            Pattern::Is(ty) | Pattern::IsOrWas(ty, _) => ty,
            Pattern::Overload(kind) => pick(kind),
            Pattern::Like(number) => overloads[number],
        };
        (self.results.iter().map(ty).collect(), self.params.iter().map(ty).collect())
    }

    pub(crate) fn admits(&self, results: &[Type], args: &[Type]) -> bool {
        if self.behaviour.is_assembly {
            return args.first() == Some(&Type::I32)
                && results.iter().chain(args).all(|ty| ty.scalar().is_some());
        }
        if results.len() != self.results.len() || args.len() != self.params.len() {
            return false;
        }
        let overloads = self.overloads(results, args);
        self.slots().zip(results.iter().chain(args)).all(|(slot, &ty)| match slot.pattern {
            Pattern::Is(wanted) => ty == wanted,
            Pattern::IsOrWas(now, once) => ty == now || ty == once,
            Pattern::Overload(is_of_kind) => is_of_kind(ty),
            Pattern::Like(number) => ty == overloads[number],
        })
    }
}

/// The words in which the table spells signatures.
pub(super) mod slots {
    use super::{Pattern, Role, Slot};
    use crate::mir::{AddrSpace, FloatKind, Scalar, Type};

    const fn value(pattern: Pattern) -> Slot {
        Slot { pattern, role: Role::Value }
    }

    const fn is(ty: Type) -> Slot {
        value(Pattern::Is(ty))
    }

    const fn ints(lanes: u16, bits: u16) -> Type {
        Type::Vector(Scalar::Int(bits), lanes)
    }

    const fn floats(lanes: u16, kind: FloatKind) -> Type {
        Type::Vector(Scalar::Float(kind), lanes)
    }

    const fn used_as(role: Role, slot: Slot) -> Slot {
        Slot { role, ..slot }
    }

    macro_rules! words {
        ($($(#[$meta:meta])* $name:ident = $slot:expr;)*) => {
            $($(#[$meta])* pub(in crate::mir::intrinsic) const $name: Slot = $slot;)*
        };
    }

    words! {
        I1 = is(Type::I1);
        I16 = is(Type::I16);
        I32 = is(Type::I32);
        I64 = is(Type::I64);
        F32 = is(Type::F32);
        F64 = is(Type::F64);
        F16 = is(Type::F16);
        BF16 = value(Pattern::IsOrWas(Type::Float(FloatKind::BFloat), Type::I16));
        V8BF16 = is(floats(8, FloatKind::BFloat));
        V16BF16 = is(floats(16, FloatKind::BFloat));
        V32BF16 = is(floats(32, FloatKind::BFloat));
        V2F16 = is(floats(2, FloatKind::Half));
        V4F16 = is(floats(4, FloatKind::Half));
        V8F16 = is(floats(8, FloatKind::Half));
        V16F16 = is(floats(16, FloatKind::Half));
        V32F16 = is(floats(32, FloatKind::Half));
        V2F32 = is(floats(2, FloatKind::Single));
        V4F32 = is(floats(4, FloatKind::Single));
        V16F32 = is(floats(16, FloatKind::Single));
        V32F32 = is(floats(32, FloatKind::Single));
        V4F64 = is(floats(4, FloatKind::Double));
        V2I16 = is(ints(2, 16));
        V4I16 = is(ints(4, 16));
        V8I16 = is(ints(8, 16));
        V2I32 = is(ints(2, 32));
        V4I32 = is(ints(4, 32));
        V6I32 = is(ints(6, 32));
        V8I32 = is(ints(8, 32));
        V16I32 = is(ints(16, 32));
        V32I32 = is(ints(32, 32));
        V2BF16 = value(Pattern::IsOrWas(floats(2, FloatKind::BFloat), ints(2, 16)));
        P0 = is(Type::Ptr(AddrSpace(0)));
        P1 = is(Type::Ptr(AddrSpace(1)));
        P3 = is(Type::Ptr(AddrSpace(3)));
        P4 = is(Type::Ptr(AddrSpace(4)));
        /// The number of records in a buffer.
        RECORDS = value(Pattern::IsOrWas(Type::I64, Type::I32));

        ANY = value(Pattern::Overload(|ty| ty.scalar().is_some()));
        INT = value(Pattern::Overload(|ty| ty.int_bits().is_some()));
        /// Four, six or eight dwords of small floats.
        FACTOR = value(Pattern::Overload(|ty| matches!(ty, Type::Vector(Scalar::Int(32), 4 | 6 | 8))));
        FLOAT = value(Pattern::Overload(|ty| ty.float_kind().is_some()));
        POINTER = value(Pattern::Overload(|ty| matches!(ty, Type::Ptr(_))));
        /// Like the first overload, the second and the third.
        T = value(Pattern::Like(0));
        U = value(Pattern::Like(1));
        V = value(Pattern::Like(2));

        FLAG = used_as(Role::Immediate, I1);
        IMM16 = used_as(Role::Immediate, I16);
        IMM = used_as(Role::Immediate, I32);
        POLICY = used_as(Role::CachePolicy, I32);
        /// A buffer's descriptor, as four dwords or as a pointer.
        BUFFER = used_as(Role::Uniform, V4I32);
        BUFFER_PTR = used_as(Role::Uniform, is(Type::Ptr(AddrSpace(8))));
        SCALAR_OFFSET = used_as(Role::Uniform, I32);
        IMAGE = used_as(Role::Uniform, value(Pattern::Overload(|ty| matches!(ty, Type::Vector(Scalar::Int(32), _)))));
        SAMPLER = IMAGE;
    }
}
