//! Loads and stores of types that the target does not keep in memory as they are.

use smallvec::smallvec;

use super::parts::{self, Parts};
use super::{Legalizer, Outcome};
use crate::lower::legality::{Operation, Support};
use crate::mir::generic::Access;
use crate::mir::{Builder, Const, Flags, FloatKind, Inst, Op, Scalar, Type, Value};

/// No target carries a vector of more lanes.
const MOST_LANES: u16 = 64;
const MOST_ZEROS_BY_FIELD: u64 = 64;

/// How a value lies in memory, one step nearer to what the target takes.
enum Image {
    Itself,
    /// Bitcast to this type.
    Bits(Type),
    /// Zero-extended to an integer of whole bytes.
    Extended(Type),
    /// An integer: its lowest bytes, a power of two of them, and then the rest.
    Bytes {
        first: u16,
        rest: u16,
    },
    /// Runs of its parts, each with its type and offset. A run of several lanes is a vector.
    Runs(Vec<(Type, u64)>),
}

impl Legalizer<'_> {
    fn image(&self, ty: Type) -> Image {
        let layout = &self.cx.layout;
        match ty {
            Type::Int(bits) if bits % 8 != 0 => Image::Extended(Type::Int(bits.next_multiple_of(8))),
            Type::Vector(lane, lanes) if !layout.scalar_bits(lane).is_multiple_of(8) => {
                let bits = layout.scalar_bits(lane);
                // Eight lanes end on a byte, so a long vector never needs a huge integer.
                let run = (64 / bits / 8 * 8).max(8);
                if lanes <= run {
                    Image::Bits(Type::Int(bits * lanes))
                } else {
                    self.runs(lane, lanes, |left| left.min(run))
                }
            }
            _ if self.support(ty) > Support::Split => Image::Itself,
            Type::Int(bits) if bits % 64 == 0 => Image::Bits(Type::Vector(Scalar::Int(64), bits / 64)),
            Type::Int(bits) => Image::Bytes { first: 1 << bits.ilog2(), rest: bits - (1 << bits.ilog2()) },
            _ if ty.float_kind() == Some(FloatKind::BFloat) => Image::Bits(ty.with_lane(Scalar::Int(16))),
            Type::Vector(lane, lanes) => self.runs(lane, lanes, |left| {
                let is_carried = |&run: &u16| self.support(Type::Vector(lane, run)) > Support::Split;
                (2..=left.min(MOST_LANES)).rev().find(is_carried).unwrap_or(1)
            }),
            Type::Aggregate(id) => Image::Runs(
                parts::types(self.cx, ty)
                    .zip(0..)
                    .map(|(ty, at)| (ty, layout.field_offset(id, at)))
                    .collect(),
            ),
            _ => Image::Itself,
        }
    }

    /// Cuts a vector into runs, whose length `next_run` gives from the number of lanes left.
    fn runs(&self, lane: Scalar, lanes: u16, next_run: impl Fn(u16) -> u16) -> Image {
        let (mut runs, mut done) = (Vec::new(), 0);
        while done < lanes {
            let run = next_run(lanes - done);
            let offset = u64::from(done) * u64::from(self.cx.layout.scalar_bits(lane)) / 8;
            runs.push((if run == 1 { lane.into() } else { Type::Vector(lane, run) }, offset));
            done += run;
        }
        Image::Runs(runs)
    }

    /// Turns the store of a large aggregate of zeros into a `memset`, which needs no value for each field.
    pub(super) fn fill_instead_of_storing(&mut self, inst: Inst) {
        let (Op::Store(access), &[value, address]) = (self.f.op(inst), self.f.args(inst)) else { return };
        let (ty @ Type::Aggregate(_), Some(Const::Zero | Const::Undef)) =
            (self.f.ty(value), self.f.as_const(value))
        else {
            return;
        };
        let size = self.cx.layout.store_size(ty);
        if size > MOST_ZEROS_BY_FIELD {
            let args = [address, self.f.zero(Type::I8), self.f.int(Type::I64, size as i64)];
            self.f.rewrite(inst, Op::MemSet { dst: access.align }, &args);
        }
    }

    pub(super) fn access(&mut self, inst: Inst, access: Access) -> Outcome {
        let Operation { op, ty, source, flags, .. } = Operation::of(self.f, inst);
        let image = self.image(ty);
        if let Image::Itself = image {
            return Outcome::Kept;
        }
        let offset_type = self.cx.layout.offset_type(source.addr_space().expect("an address"));
        let args = self.f.args(inst);
        let memory = Memory { address: args[args.len() - 1], offset_type, access, flags };
        if let Op::Load(_) = op {
            return self.load(inst, ty, memory, image);
        }
        self.store(inst, args[0], memory, image);
        Outcome::Replaced(smallvec![])
    }

    fn load(&mut self, inst: Inst, ty: Type, memory: Memory, image: Image) -> Outcome {
        let b = &mut self.before(inst);
        match image {
            Image::Itself => Outcome::Kept,
            Image::Bits(stored) | Image::Extended(stored) => {
                let loaded = memory.load(b, stored, 0);
                b.cast(if let Image::Bits(_) = image { Op::Bitcast } else { Op::Trunc }, ty, loaded).into()
            }
            Image::Bytes { first, rest } => {
                let [low, high] = [(first, 0), (rest, first / 8)].map(|(bits, offset)| {
                    let loaded = memory.load(b, Type::Int(bits), offset.into());
                    b.cast(Op::ZExt, ty, loaded)
                });
                let high = b.shl(high, i64::from(first));
                b.or(high, low).into()
            }
            Image::Runs(runs) => {
                let mut parts = Parts::new();
                for (run, offset) in runs {
                    let loaded = memory.load(b, run, offset);
                    if ty.is_vector() && run.is_vector() {
                        parts.extend((0..run.lanes()).map(|lane| b.extract_lane(loaded, lane)));
                    } else {
                        parts.push(loaded);
                    }
                }
                Outcome::Split(parts)
            }
        }
    }

    fn store(&mut self, inst: Inst, value: Value, memory: Memory, image: Image) {
        let is_vector = self.f.ty(value).is_vector();
        let parts = if let Image::Runs(_) = image { self.parts(inst, value) } else { Parts::new() };
        let b = &mut self.before(inst);
        match image {
            Image::Itself => {}
            Image::Bits(stored) | Image::Extended(stored) => {
                let value =
                    b.cast(if let Image::Bits(_) = image { Op::Bitcast } else { Op::ZExt }, stored, value);
                memory.store(b, value, 0);
            }
            Image::Bytes { first, rest } => {
                for (bits, start) in [(first, 0), (rest, first)] {
                    let lowered = b.lshr(value, i64::from(start));
                    let piece = b.cast(Op::Trunc, Type::Int(bits), lowered);
                    memory.store(b, piece, (start / 8).into());
                }
            }
            Image::Runs(runs) => {
                let mut left = &parts[..];
                for (run, offset) in runs {
                    let is_built = is_vector && run.is_vector();
                    let taken;
                    (taken, left) = left.split_at(if is_built { run.lanes().into() } else { 1 });
                    let piece = if is_built { b.value(Op::BuildVector, run, taken) } else { taken[0] };
                    memory.store(b, piece, offset);
                }
            }
        }
    }
}

/// Where and how the pieces of one load or store are accessed.
#[derive(Clone, Copy)]
struct Memory {
    address: Value,
    offset_type: Type,
    access: Access,
    flags: Flags,
}

impl Memory {
    fn locate(self, b: &mut Builder, offset: u64) -> (Value, Access) {
        let bytes = b.f.int(self.offset_type, offset as i64);
        let address = b.with(Flags::INBOUNDS | Flags::NUW).binary(Op::PtrAdd, self.address, bytes);
        (address, Access::plain(self.access.align.at_offset(offset)))
    }

    fn load(self, b: &mut Builder, ty: Type, offset: u64) -> Value {
        let (address, access) = self.locate(b, offset);
        b.with(self.flags).value(Op::Load(access), ty, &[address])
    }

    fn store(self, b: &mut Builder, value: Value, offset: u64) {
        let (address, access) = self.locate(b, offset);
        b.with(self.flags).inst(Op::Store(access), &[], &[value, address]);
    }
}
