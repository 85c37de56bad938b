//! Terms that are vectors, taken apart and put together.

use crate::lower::maths::formula::Term;
use crate::mir::{Op, Type, Value};

impl Term<'_> {
    pub(in crate::spirv::vulkan) fn lanes(self) -> impl Iterator<Item = Self> {
        let ty = self.ty();
        (0..ty.lanes()).map(move |lane| {
            if ty.is_vector() { self.build(|b| b.extract_lane(self.value, lane)) } else { self }
        })
    }

    /// The lane that a term names.
    pub(super) fn lane(self, index: Self) -> Self {
        let ty = self.ty().lane();
        self.build(|b| b.value(Op::ExtractElement, ty, &[self.value, index.value]))
    }

    /// `lanes` in the shape of `self`, in which a scalar and a vector of one differ.
    pub(super) fn with_lanes(self, lanes: impl IntoIterator<Item = Self>) -> Self {
        let whole = Self::gather(lanes);
        match (self.ty(), whole.ty().scalar()) {
            (Type::Vector(_, 1), Some(lane)) => {
                whole.build(|b| b.value(Op::BuildVector, Type::Vector(lane, 1), &[whole.value]))
            }
            _ => whole,
        }
    }

    /// The vector of `lanes`, or the only one.
    pub(in crate::spirv::vulkan) fn gather(lanes: impl IntoIterator<Item = Self>) -> Self {
        let lanes: Vec<Self> = lanes.into_iter().collect();
        let values: Vec<Value> = lanes.iter().map(|lane| lane.value).collect();
        match lanes[0].ty().scalar() {
            Some(lane) if lanes.len() > 1 => {
                lanes[0].build(|b| b.value(Op::BuildVector, Type::Vector(lane, values.len() as u16), &values))
            }
            _ => lanes[0],
        }
    }
}
