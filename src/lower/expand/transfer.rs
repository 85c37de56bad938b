//! `memcpy`, `memmove` and `memset` as loads and stores: in line if short, else in loops.

use super::control;
use crate::lower::legality::Legality;
use crate::mir::generic::{Access, IntCond};
use crate::mir::{AddrSpace, Align, Builder, Context, Flags, Inst, Op, Region, Scalar, Type, Value};

/// The most bytes that one access moves.
const WIDEST: u64 = 16;
/// The most accesses of the widest kind that stand in line.
const MOST_IN_LINE: u64 = 16;
/// How many a longer copy of known length makes in each round, so that their loads wait together.
const IN_A_ROUND: u64 = 8;

#[derive(Clone, Copy)]
struct Place {
    base: Value,
    space: AddrSpace,
    align: Align,
}

#[derive(Clone, Copy)]
enum Source {
    Memory(Place),
    Byte(Value),
}

/// `start + more` bytes, which is a multiple of the lowest bit of `multiple`.
#[derive(Clone, Copy)]
struct Offset {
    start: Value,
    more: u64,
    multiple: u64,
}

struct Transfer<'a> {
    cx: &'a Context,
    destination: Place,
    source: Source,
    flags: Flags,
    /// The size of the widest access that both sides allow.
    unit: u64,
}

pub(super) fn expand(cx: &Context, b: &mut Builder, inst: Inst, target: &dyn Legality) {
    let [to, from, length] = b.f.first_args(inst);
    let place = |base, align| Place { base, space: b.f.ty(base).addr_space().expect("a pointer"), align };
    let op = b.f.op(inst);
    let (destination, source) = match op {
        Op::MemCpy { dst, src } | Op::MemMove { dst, src } => {
            (place(to, dst), Source::Memory(place(from, src)))
        }
        Op::MemSet { dst } => (place(to, dst), Source::Byte(from)),
        _ => unreachable!("the opcode is a transfer"),
    };
    let align =
        if let Source::Memory(from) = source { from.align.min(destination.align) } else { destination.align };
    let unit = if target.takes_unaligned_accesses() { WIDEST } else { align.bytes().min(WIDEST) };
    let transfer = Transfer { cx, destination, source, flags: b.f.flags(inst), unit };

    let known = b.f.as_bits(length);
    if let Some(length) = known.filter(|&length| length <= MOST_IN_LINE * unit) {
        let start = b.f.zero(Type::I64);
        return transfer.in_line(b, start, 0, length);
    }
    let length = b.resize(Op::ZExt, cx.layout.offset_type(destination.space), length);
    if let (Op::MemMove { .. }, Source::Memory(from)) = (op, source)
        && let Some(space) = common_space(cx, from.space, destination.space)
    {
        let [from, to] = [from.base, to].map(|base| b.cast(Op::AddrSpaceCast, Type::Ptr(space), base));
        let runs_backwards = b.icmp(IntCond::Ult, from, to);
        let size = known.map_or(1, |length| Align::covering(unit).at_offset(length).bytes());
        return transfer.in_loop(b, None, length, size, Some(runs_backwards));
    }
    let round = if known.is_some() && matches!(source, Source::Memory(_)) { IN_A_ROUND * unit } else { unit };
    let bulk = b.and(length, -(round as i64));
    transfer.in_loop(b, None, bulk, round, None);
    match known {
        Some(length) => transfer.in_line(b, bulk, round, length % round),
        None if unit > 1 => transfer.in_loop(b, Some(bulk), length, 1, None),
        None => {}
    }
}

/// A space that pointers of both can be compared in, if they can overlap at all.
fn common_space(cx: &Context, a: AddrSpace, b: AddrSpace) -> Option<AddrSpace> {
    let flat = cx.platform.space_of(Region::Flat);
    if a == b { Some(a) } else { flat.filter(|&flat| flat == a || flat == b) }
}

impl Transfer<'_> {
    /// Moves `length` bytes from `start` on, which is a multiple of `multiple`. All loads come first, so the two sides
    /// may overlap.
    fn in_line(&self, b: &mut Builder, start: Value, multiple: u64, length: u64) {
        let (mut pieces, mut done) = (Vec::new(), 0);
        while done < length {
            let size = self.unit.min(1 << (length - done).ilog2());
            let offset = Offset { start, more: done, multiple: multiple | done };
            pieces.push((self.read(b, offset, size), offset));
            done += size;
        }
        for (value, offset) in pieces {
            self.write(b, value, offset);
        }
    }

    /// Moves the bytes `start..end`, whose number is a multiple of `size`.
    fn in_loop(
        &self,
        b: &mut Builder,
        start: Option<Value>,
        end: Value,
        size: u64,
        backwards: Option<Value>,
    ) {
        let start = start.unwrap_or_else(|| b.f.zero(b.f.ty(end)));
        let has_bytes = b.icmp(IntCond::Ult, start, end);
        control::when(b, has_bytes, [], |b| {
            control::repeat(b, [start], |b, [done]| {
                let next = b.add(done, size as i64);
                let offset = backwards.map_or(done, |backwards| {
                    let from_end = b.sub(end, next);
                    b.select(backwards, from_end, done)
                });
                self.in_line(b, offset, size, size);
                ([next], b.icmp(IntCond::Ult, next, end))
            });
            []
        });
    }

    fn locate(&self, b: &mut Builder, place: Place, offset: Offset) -> (Value, Access) {
        let ty = self.cx.layout.offset_type(place.space);
        let (start, more) = (b.resize(Op::ZExt, ty, offset.start), b.f.int(ty, offset.more as i64));
        let first = b.with(Flags::INBOUNDS | Flags::NUW).binary(Op::PtrAdd, place.base, start);
        let address = b.with(Flags::INBOUNDS | Flags::NUW).binary(Op::PtrAdd, first, more);
        (address, Access::plain(place.align.at_offset(offset.multiple)))
    }

    fn read(&self, b: &mut Builder, offset: Offset, size: u64) -> Value {
        let lane = Scalar::Int(8 * size.min(4) as u16);
        let ty = if size > 4 { Type::Vector(lane, size as u16 / 4) } else { lane.into() };
        match self.source {
            Source::Memory(place) => {
                let (address, access) = self.locate(b, place, offset);
                b.with(self.flags).value(Op::Load(access), ty, &[address])
            }
            Source::Byte(byte) => {
                let wide = b.cast(Op::ZExt, lane.into(), byte);
                let filled = b.mul(wide, 0x0101_0101);
                if size > 4 {
                    b.value(Op::BuildVector, ty, &[filled; 4][..ty.lanes().into()])
                } else {
                    filled
                }
            }
        }
    }

    fn write(&self, b: &mut Builder, value: Value, offset: Offset) {
        let (address, access) = self.locate(b, self.destination, offset);
        b.with(self.flags).inst(Op::Store(access), &[], &[value, address]);
    }
}
