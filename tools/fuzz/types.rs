//! The types that generated programs compute with, as LLVM IR spells them.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Float {
    Half,
    /// `bfloat`
    Brain,
    Single,
    Double,
}

impl Float {
    pub(crate) fn bits(self) -> u32 {
        [16, 16, 32, 64][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Int(u32),
    Float(Float),
    /// Null, or a multiple of four bytes into the first half of the input buffer.
    Ptr,
    Vector(Box<Type>, u32),
    Struct(Vec<Type>),
    Array(Box<Type>, u32),
}

pub(crate) const I1: Type = Type::Int(1);
pub(crate) const I32: Type = Type::Int(32);

impl Type {
    /// A vector's lane; any other type itself.
    pub(crate) fn lane(&self) -> &Self {
        if let Self::Vector(lane, _) = self { lane } else { self }
    }

    pub(crate) fn lanes(&self) -> Option<u32> {
        if let Self::Vector(_, lanes) = self { Some(*lanes) } else { None }
    }

    pub(crate) fn vector(&self, lanes: u32) -> Self {
        Self::Vector(Box::new(self.clone()), lanes)
    }

    /// The type of this shape, scalar or vector, made of `lane`.
    pub(crate) fn with_lane(&self, lane: Self) -> Self {
        self.lanes().map_or(lane.clone(), |lanes| lane.vector(lanes))
    }

    /// The types of a vector's lanes or of an aggregate's fields.
    pub(crate) fn parts(&self) -> Vec<Self> {
        match self {
            Self::Vector(part, count) | Self::Array(part, count) => vec![(**part).clone(); *count as usize],
            Self::Struct(fields) => fields.clone(),
            _ => Vec::new(),
        }
    }

    /// The width of a number or of a vector of numbers.
    pub(crate) fn bits(&self) -> Option<u32> {
        match self {
            Self::Int(bits) => Some(*bits),
            Self::Float(float) => Some(float.bits()),
            Self::Vector(lane, lanes) => Some(lane.bits()? * lanes),
            _ => None,
        }
    }

    /// How an intrinsic's name spells the type.
    pub(crate) fn suffix(&self) -> String {
        match self {
            Self::Float(Float::Brain) => "bf16".to_owned(),
            Self::Float(float) => format!("f{}", float.bits()),
            Self::Vector(lane, lanes) => format!("v{lanes}{}", lane.suffix()),
            _ => self.to_string(),
        }
    }

    /// The constant of this shape whose every lane is `lane`.
    pub(crate) fn splat(&self, lane: impl Display) -> String {
        if self.lanes().is_some() { format!("splat ({} {lane})", self.lane()) } else { lane.to_string() }
    }

    /// A constant from the constants of its [`Self::parts`].
    pub(crate) fn composite(&self, mut constant: impl FnMut(&Self) -> String) -> String {
        let parts: Vec<String> =
            self.parts().iter().map(|part| format!("{part} {}", constant(part))).collect();
        let (open, close) = match self {
            Self::Vector(..) => ('<', '>'),
            Self::Array(..) => ('[', ']'),
            _ => ('{', '}'),
        };
        format!("{open}{}{close}", parts.join(", "))
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(out, "i{bits}"),
            Self::Float(float) => out.write_str(["half", "bfloat", "float", "double"][*float as usize]),
            Self::Ptr => out.write_str("ptr addrspace(1)"),
            Self::Vector(lane, lanes) => write!(out, "<{lanes} x {lane}>"),
            Self::Array(element, length) => write!(out, "[{length} x {element}]"),
            Self::Struct(fields) => {
                write!(out, "{{{}}}", fields.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
