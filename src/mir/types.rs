//! The types of generic MIR.
//!
//! Scalars and vectors describe themselves, so passes match on them and make new ones without
//! touching the module. Only aggregates and opaque types are interned.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

/// An address space, numbered as the module's target numbers it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct AddrSpace(pub(crate) u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatKind {
    Half,
    BFloat,
    Single,
    Double,
}

impl FloatKind {
    pub(crate) const fn bits(self) -> u16 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    /// The bits of the nearest float of this kind.
    pub(crate) fn encode(self, value: f64) -> u64 {
        // Rounding to odd on the way keeps the second rounding from seeing a false tie.
        let odd_single = || match value as f32 {
            near if f64::from(near) == value || !near.is_finite() => near,
            near => f32::from_bits((near.to_bits() - u32::from(f64::from(near).abs() > value.abs())) | 1),
        };
        match self {
            Self::Half => half::f16::from_f32(odd_single()).to_bits().into(),
            Self::BFloat => half::bf16::from_f32(odd_single()).to_bits().into(),
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    pub(crate) fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => half::f16::from_bits(bits as u16).into(),
            Self::BFloat => half::bf16::from_bits(bits as u16).into(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }
}

/// What a vector's lane can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Int(u16),
    Float(FloatKind),
    Ptr(AddrSpace),
}

/// Its tag has a place of its own, as have those of opcodes: one that is folded into a field's costs every `match` a subtraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Type {
    Void,
    /// What exception pads define.
    Token,
    Int(u16),
    Float(FloatKind),
    Ptr(AddrSpace),
    Vector(Scalar, u16),
    Aggregate(AggregateId),
    Opaque(OpaqueId),
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Int(bits) => Self::Int(bits),
            Scalar::Float(kind) => Self::Float(kind),
            Scalar::Ptr(space) => Self::Ptr(space),
        }
    }
}

impl Type {
    pub(crate) const I1: Self = Self::Int(1);
    pub(crate) const I8: Self = Self::Int(8);
    pub(crate) const I16: Self = Self::Int(16);
    pub(crate) const I32: Self = Self::Int(32);
    pub(crate) const I64: Self = Self::Int(64);
    pub(crate) const F16: Self = Self::Float(FloatKind::Half);
    pub(crate) const F32: Self = Self::Float(FloatKind::Single);
    pub(crate) const F64: Self = Self::Float(FloatKind::Double);

    /// A scalar type itself, or a vector's lane.
    pub(crate) fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Int(bits) => Some(Scalar::Int(bits)),
            Self::Float(kind) => Some(Scalar::Float(kind)),
            Self::Ptr(space) => Some(Scalar::Ptr(space)),
            Self::Vector(lane, _) => Some(lane),
            Self::Void | Self::Token | Self::Aggregate(_) | Self::Opaque(_) => None,
        }
    }

    /// A vector's lane type; any other type itself.
    pub(crate) fn lane(self) -> Self {
        if let Self::Vector(lane, _) = self { lane.into() } else { self }
    }

    /// A vector's length; 1 for any other type.
    pub(crate) fn lanes(self) -> u16 {
        if let Self::Vector(_, lanes) = self { lanes } else { 1 }
    }

    /// The type of this shape, scalar or vector, made of `lane`.
    pub(crate) fn with_lane(self, lane: Scalar) -> Self {
        if let Self::Vector(_, lanes) = self { Self::Vector(lane, lanes) } else { lane.into() }
    }

    pub(crate) fn is_vector(self) -> bool {
        matches!(self, Self::Vector(..))
    }

    /// The width of an integer or of an integer vector's lane.
    pub(crate) fn int_bits(self) -> Option<u16> {
        if let Some(Scalar::Int(bits)) = self.scalar() { Some(bits) } else { None }
    }

    /// The kind of a float or of a float vector's lane.
    pub(crate) fn float_kind(self) -> Option<FloatKind> {
        if let Some(Scalar::Float(kind)) = self.scalar() { Some(kind) } else { None }
    }

    /// The address space of a pointer or of a pointer vector's lane.
    pub(crate) fn addr_space(self) -> Option<AddrSpace> {
        if let Some(Scalar::Ptr(space)) = self.scalar() { Some(space) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct AggregateId(u32);
entity_impl!(AggregateId, "aggregate");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct OpaqueId(u32);
entity_impl!(OpaqueId, "opaque");

/// An array or a struct. Structs with the same fields are one type, whatever their names were.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aggregate {
    Array { element: Type, length: u64 },
    Struct { fields: Box<[Type]>, packed: bool },
}

impl Aggregate {
    pub(crate) fn field_count(&self) -> u64 {
        match self {
            Self::Array { length, .. } => *length,
            Self::Struct { fields, .. } => fields.len() as u64,
        }
    }

    pub(crate) fn field(&self, index: u64) -> Option<Type> {
        match self {
            Self::Array { element, length } => (index < *length).then_some(*element),
            Self::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
        }
    }
}

/// A target extension type, such as `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Opaque {
    pub(crate) name: Box<str>,
    pub(crate) types: Box<[Type]>,
    pub(crate) ints: Box<[u32]>,
}

/// A module's interned types. An aggregate's id is greater than those of its fields.
#[derive(Clone, Debug, Default)]
pub(crate) struct Types {
    aggregates: PrimaryMap<AggregateId, Aggregate>,
    aggregate_ids: FxHashMap<Aggregate, AggregateId>,
    opaques: PrimaryMap<OpaqueId, Opaque>,
    opaque_ids: FxHashMap<Opaque, OpaqueId>,
}

impl Types {
    pub(super) fn intern_aggregate(&mut self, aggregate: Aggregate) -> AggregateId {
        *self.aggregate_ids.entry(aggregate).or_insert_with_key(|key| self.aggregates.push(key.clone()))
    }

    pub(super) fn count(&self) -> usize {
        self.aggregates.len() + self.opaques.len()
    }

    /// Every aggregate, each after those that it contains.
    pub(crate) fn aggregates(&self) -> impl Iterator<Item = (AggregateId, &Aggregate)> {
        self.aggregates.iter()
    }

    pub(crate) fn intern_opaque(&mut self, opaque: Opaque) -> Type {
        Type::Opaque(*self.opaque_ids.entry(opaque).or_insert_with_key(|key| self.opaques.push(key.clone())))
    }
}

impl std::ops::Index<AggregateId> for Types {
    type Output = Aggregate;

    fn index(&self, id: AggregateId) -> &Aggregate {
        &self.aggregates[id]
    }
}

impl std::ops::Index<OpaqueId> for Types {
    type Output = Opaque;

    fn index(&self, id: OpaqueId) -> &Opaque {
        &self.opaques[id]
    }
}
