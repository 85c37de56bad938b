//! Bitcasts from or to values that have parts.

use smallvec::smallvec;

use super::parts::{self, Parts, has_halves};
use super::{Legalizer, Outcome};
use crate::lower::legality::Support;
use crate::mir::{Builder, FloatKind, Inst, Op, Scalar, Type, Value};

const BFLOAT: Type = Type::Float(FloatKind::BFloat);

impl Legalizer<'_> {
    pub(super) fn bitcast(&mut self, inst: Inst, support: Support) -> Outcome {
        let [x] = self.f.first_args(inst);
        let (from, to) = (self.f.ty(x), self.f.ty(self.f.result(inst)));
        if from == to {
            return x.into();
        }
        if from.is_vector() && to.is_vector() && from.lanes() == to.lanes() && support < Support::Computed {
            return self.part_by_part(inst);
        }
        // Booleans are no bits in a register, even where they form a vector.
        if support > Support::Split && from.lane() != Type::I1 && to.lane() != Type::I1 {
            return Outcome::Kept;
        }
        if from == BFLOAT {
            let bits = self.parts(inst, x)[0];
            return self.before(inst).bitcast(to, bits).into();
        }
        if to == BFLOAT {
            return Outcome::Split(smallvec![self.before(inst).bitcast(Type::I16, x)]);
        }

        let is_tiled = |ty: Type| {
            ty.is_vector() || ty.int_bits().is_some_and(has_halves) && self.support(ty) == Support::Split
        };
        // Without an `i64`, the bits of a `double` are a pair of words.
        if !self.target.has_integers(64) && (from.lane() == Type::F64 || to.lane() == Type::F64) {
            return self.through_words(inst, x, to);
        }
        let is_split = is_tiled(to);
        let pieces = if is_tiled(from) { self.parts(inst, x) } else { smallvec![x] };
        let (count, tile) = match parts::types(self.cx, to).next() {
            Some(part) if is_split => (parts::types(self.cx, to).count(), part),
            _ => (1, to),
        };
        let [piece_bits, tile_bits] =
            [self.f.ty(pieces[0]), tile].map(|ty| self.cx.layout.bits_of(ty) as u16);
        let b = &mut self.before(inst);
        let tiles: Parts = if piece_bits == tile_bits {
            pieces.into_iter().map(|piece| b.bitcast(tile, piece)).collect()
        } else {
            let pieces: Parts =
                pieces.into_iter().map(|piece| b.bitcast(Type::Int(piece_bits), piece)).collect();
            let cut = |at: usize| {
                let bits = cut(b, &pieces, piece_bits, at * usize::from(tile_bits), tile_bits);
                b.bitcast(tile, bits)
            };
            (0..count).map(cut).collect()
        };
        if is_split { Outcome::Split(tiles) } else { tiles[0].into() }
    }

    fn through_words(&mut self, inst: Inst, x: Value, to: Type) -> Outcome {
        const PAIR: Type = Type::Vector(Scalar::Int(32), 2);
        let from = self.f.ty(x);
        let words = Type::Vector(Scalar::Int(32), (self.cx.layout.bits_of(to) / 32) as u16);
        if from.lane() == Type::F64 {
            let doubles = if from.is_vector() { self.parts(inst, x) } else { smallvec![x] };
            let (b, mut lanes) = (&mut self.before(inst), Parts::new());
            for double in doubles {
                let pair = b.bitcast(PAIR, double);
                lanes.extend([0, 1].map(|half| b.extract_lane(pair, half)));
            }
            let all = b.value(Op::BuildVector, words, &lanes);
            return b.bitcast(to, all).into();
        }
        let (b, mut doubles) = (&mut self.before(inst), Parts::new());
        let all = b.bitcast(words, x);
        for at in 0..to.lanes() {
            let halves = [0, 1].map(|half| b.extract_lane(all, 2 * at + half));
            let pair = b.value(Op::BuildVector, PAIR, &halves);
            doubles.push(b.bitcast(Type::F64, pair));
        }
        if to.is_vector() { Outcome::Split(doubles) } else { doubles[0].into() }
    }
}

/// The `bits` bits from `start` of integers that lie end to end.
fn cut(b: &mut Builder, pieces: &[Value], piece_bits: u16, start: usize, bits: u16) -> Value {
    let (ty, size) = (Type::Int(bits), usize::from(piece_bits));
    (start / size..(start + usize::from(bits)).div_ceil(size)).fold(b.f.zero(ty), |gathered, at| {
        let lowered = b.lshr(pieces[at], start.saturating_sub(at * size) as i64);
        let resized = b.resize(Op::ZExt, ty, lowered);
        let placed = b.shl(resized, (at * size).saturating_sub(start) as i64);
        b.or(placed, gathered)
    })
}
