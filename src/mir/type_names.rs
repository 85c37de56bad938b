//! Types as LLVM IR spells them, for messages and for MIR text.

use std::fmt::{self, Display, Formatter};

use super::{AddrSpace, Aggregate, FloatKind, Type, Types};

impl FloatKind {
    pub(crate) const ALL: [Self; 4] = [Self::Half, Self::BFloat, Self::Single, Self::Double];

    pub(crate) fn keyword(self) -> &'static str {
        ["half", "bfloat", "float", "double"][self as usize]
    }
}

impl Types {
    pub(crate) fn display(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |out| self.write(out, ty, 0))
    }

    fn write(&self, out: &mut Formatter, ty: Type, depth: u32) -> fmt::Result {
        /// Structs that nest each other twice have spellings of exponential length.
        const DEEPEST: u32 = 3;
        let list = |out: &mut Formatter, types: &[Type]| {
            types.iter().enumerate().try_for_each(|(index, &ty)| {
                out.write_str(if index > 0 { ", " } else { "" })?;
                self.write(out, ty, depth + 1)
            })
        };
        match ty {
            Type::Void => out.write_str("void"),
            Type::Token => out.write_str("token"),
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::Float(kind) => out.write_str(kind.keyword()),
            Type::Ptr(AddrSpace(0)) => out.write_str("ptr"),
            Type::Ptr(AddrSpace(space)) => write!(out, "ptr addrspace({space})"),
            Type::Vector(lane, lanes) => write!(out, "<{lanes} x {}>", self.display(lane.into())),
            Type::Aggregate(_) | Type::Opaque(_) if depth == DEEPEST => out.write_str("…"),
            Type::Aggregate(id) => match &self[id] {
                Aggregate::Array { element, length } => {
                    write!(out, "[{length} x ")?;
                    list(out, &[*element])?;
                    out.write_str("]")
                }
                Aggregate::Struct { fields, packed } => {
                    out.write_str(if *packed { "<{ " } else { "{ " })?;
                    list(out, fields)?;
                    out.write_str(if *packed { " }>" } else { " }" })
                }
            },
            Type::Opaque(id) => {
                let opaque = &self[id];
                write!(out, "target({:?}{}", opaque.name, if opaque.types.is_empty() { "" } else { ", " })?;
                list(out, &opaque.types)?;
                opaque.ints.iter().try_for_each(|int| write!(out, ", {int}"))?;
                out.write_str(")")
            }
        }
    }
}
