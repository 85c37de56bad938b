//! Lanes of vectors and fields of aggregates.

use smallvec::SmallVec;

use super::Combiner;
use crate::mir::{Op, Type, Value};
use crate::opt::{Stage, fold};

/// How far a chain of insertions is searched.
const LONGEST_CHAIN: usize = 64;
/// The longest vector that is rebuilt for each lane put into it.
const MOST_LANES: u16 = 64;

/// Where the content of a lane comes from.
enum Origin {
    Scalar(Value),
    Lane(Value, u16),
}

impl Combiner<'_, '_> {
    pub(super) fn composite(&mut self, op: Op, ty: Type) -> Option<Value> {
        match (op, self.f.args(self.inst)) {
            (Op::ExtractElement, &[vector, index]) => {
                self.extract(ty, vector, self.lane_index(vector, index)?)
            }
            (Op::InsertElement | Op::ShuffleVector, _) if ty.lanes() <= MOST_LANES => self.rebuild(ty),
            (Op::BuildVector, _) => self.reassembled(ty),
            (Op::ExtractValue(index), &[aggregate]) => self.field(index, ty, aggregate),
            _ => None,
        }
    }

    fn lane_index(&self, vector: Value, index: Value) -> Option<u16> {
        u16::try_from(self.f.as_bits(index)?).ok().filter(|&index| index < self.f.ty(vector).lanes())
    }

    /// Follows one lane back through insertions and shuffles.
    fn origin(&mut self, mut vector: Value, mut lane: u16) -> Origin {
        let ty = self.f.ty(vector).lane();
        for _ in 0..LONGEST_CHAIN {
            match self.f.def_op(vector) {
                Some((Op::BuildVector, lanes)) => return Origin::Scalar(lanes[usize::from(lane)]),
                Some((Op::InsertElement, &[rest, new, index])) => match self.lane_index(rest, index) {
                    Some(index) if index == lane => return Origin::Scalar(new),
                    Some(_) => vector = rest,
                    None => break,
                },
                Some((Op::ShuffleVector, &[a, b, indices])) => {
                    let index = fold::part(self.f, indices, lane.into(), Type::I32);
                    let Some(index) = index.and_then(|index| self.f.as_bits(index)) else {
                        return Origin::Scalar(self.f.undef(ty));
                    };
                    let length = u64::from(self.f.ty(a).lanes());
                    (vector, lane) = (if index < length { a } else { b }, (index % length) as u16);
                }
                _ => break,
            }
        }
        fold::part(self.f, vector, lane.into(), ty).map_or(Origin::Lane(vector, lane), Origin::Scalar)
    }

    fn extract(&mut self, ty: Type, vector: Value, lane: u16) -> Option<Value> {
        match self.origin(vector, lane) {
            Origin::Scalar(scalar) => Some(scalar),
            Origin::Lane(source, lane) if source != vector => Some(self.extract_lane(source, lane)),
            Origin::Lane(..) => {
                let [source] = self.made_by(Op::Bitcast, vector)?;
                let is_lane_wise =
                    self.f.ty(source).is_vector() && self.f.ty(source).lanes() == self.f.ty(vector).lanes();
                match is_lane_wise.then(|| self.origin(source, lane))? {
                    Origin::Scalar(scalar) => Some(self.cast(Op::Bitcast, ty, scalar)),
                    Origin::Lane(..) => None,
                }
            }
        }
    }

    /// An insertion or a shuffle whose lanes are all scalars at hand, or all another vector's own.
    fn rebuild(&mut self, ty: Type) -> Option<Value> {
        let result = self.f.result(self.inst);
        let origins: SmallVec<[Origin; 16]> = (0..ty.lanes()).map(|lane| self.origin(result, lane)).collect();
        let scalar = |origin: &Origin| if let Origin::Scalar(scalar) = *origin { Some(scalar) } else { None };
        match origins.iter().map(scalar).collect::<Option<SmallVec<[Value; 16]>>>() {
            Some(lanes) => Some(self.value(Op::BuildVector, ty, &lanes)),
            None => self.whole(ty, origins).filter(|&whole| whole != result),
        }
    }

    /// The vector that a `G_BUILD_VECTOR` puts together again.
    fn reassembled(&mut self, ty: Type) -> Option<Value> {
        let origin = |&scalar: &Value| {
            let lane = self.made_by(Op::ExtractElement, scalar);
            let lane =
                lane.and_then(|[vector, index]| Some(Origin::Lane(vector, self.lane_index(vector, index)?)));
            lane.unwrap_or(Origin::Scalar(scalar))
        };
        self.whole(ty, self.f.args(self.inst).iter().map(origin))
    }

    /// The vector of type `ty` whose lanes, in order, are those of `origins` that are defined.
    fn whole(&self, ty: Type, origins: impl IntoIterator<Item = Origin>) -> Option<Value> {
        let mut whole = None;
        for (position, origin) in (0..).zip(origins) {
            match origin {
                Origin::Scalar(scalar) if self.f.is_undef(scalar) => {}
                Origin::Lane(vector, lane) if lane == position && *whole.get_or_insert(vector) == vector => {}
                _ => return None,
            }
        }
        whole.filter(|&whole| self.f.ty(whole) == ty)
    }

    fn field(&mut self, index: u32, ty: Type, aggregate: Value) -> Option<Value> {
        let mut source = aggregate;
        for _ in 0..LONGEST_CHAIN {
            match self.f.def_op(source) {
                Some((Op::InsertValue(inserted), &[_, field])) if inserted == index => return Some(field),
                Some((Op::InsertValue(_), &[rest, _])) => source = rest,
                _ => break,
            }
        }
        (source != aggregate && self.stage == Stage::Generic)
            .then(|| self.value(Op::ExtractValue(index), ty, &[source]))
    }
}
