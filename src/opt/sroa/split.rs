//! Leaves a slot only scalar and vector loads and stores at constant offsets.

use std::ops::Range;

use super::survey::{Offset, Slot, Use};
use crate::mir::generic::IntCond;
use crate::mir::{Aggregate, Align, Builder, Context, Function, Inst, Op, Type, Value};
use crate::opt::fold;

pub(super) fn run(cx: &Context, f: &mut Function, slots: &[Slot]) -> bool {
    let mut changed = false;
    for (slot, &access) in slots.iter().flat_map(|slot| slot.uses.iter().map(move |access| (slot, access))) {
        // A copy between two slots is met twice.
        if f.is_placed(access.inst) {
            f.resolve_args(access.inst);
            if (Splitter { cx, b: Builder::before(f, access.inst), slot }).split(access).is_some() {
                f.remove_inst(access.inst);
                changed = true;
            }
        }
    }
    f.resolve_aliases();
    changed
}

struct Splitter<'a> {
    cx: &'a Context,
    b: Builder<'a>,
    slot: &'a Slot,
}

/// Somewhere to load from or store to.
#[derive(Clone, Copy)]
struct Place {
    pointer: Value,
    offset: u64,
    align: Align,
}

impl Place {
    fn new(pointer: Value, align: Align) -> Self {
        Self { pointer, offset: 0, align }
    }

    fn plus(self, offset: u64) -> Self {
        Self { offset: self.offset + offset, ..self }
    }
}

impl Splitter<'_> {
    /// Builds what replaces the instruction, if anything has to.
    fn split(&mut self, access: Use) -> Option<()> {
        let (f, inst) = (&*self.b.f, access.inst);
        let Offset::Constant(start) = access.offset else {
            self.choose(access);
            return Some(());
        };
        match (f.op(inst), f.args(inst)) {
            (Op::Load(how), &[pointer]) if matches!(f.ty(f.result(inst)), Type::Aggregate(_)) => {
                let old = f.result(inst);
                let new = self.load(f.ty(old), Place::new(pointer, how.align));
                self.b.f.replace_value(old, new);
            }
            (Op::Store(how), &[value, pointer]) if matches!(f.ty(value), Type::Aggregate(_)) => {
                self.store(value, Place::new(pointer, how.align));
            }
            (Op::MemCpy { dst, src } | Op::MemMove { dst, src }, &[to, from, _]) => {
                let pieces = self.pieces(start, access.size).into_iter();
                let loaded: Vec<_> =
                    pieces.map(|(at, ty)| (at, self.load(ty, Place::new(from, src).plus(at)))).collect();
                loaded.into_iter().for_each(|(at, value)| self.store(value, Place::new(to, dst).plus(at)));
            }
            (Op::MemSet { dst }, &[to, byte, _]) => {
                for (at, ty) in self.pieces(start, access.size) {
                    self.fill(ty, byte, Place::new(to, dst).plus(at));
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn address(&mut self, place: Place) -> (Value, Align) {
        let space = self.b.f.ty(place.pointer).addr_space().expect("an address is a pointer");
        let offset = self.b.f.int(self.cx.layout.offset_type(space), place.offset as i64);
        (self.b.binary(Op::PtrAdd, place.pointer, offset), place.align.at_offset(place.offset))
    }

    /// The index, offset and type of each field of `ty` that takes room.
    fn fields(&self, ty: Type) -> Option<Vec<(u32, u64, Type)>> {
        let (Type::Aggregate(id), layout) = (ty, &self.cx.layout) else { return None };
        let count = if layout.store_size(ty) == 0 { 0 } else { self.cx.types[id].field_count() };
        let field =
            |index| Some((index as u32, layout.field_offset(id, index), self.cx.types[id].field(index)?));
        Some((0..count).filter_map(field).collect())
    }

    fn load(&mut self, ty: Type, place: Place) -> Value {
        let Some(fields) = self.fields(ty) else {
            let (address, align) = self.address(place);
            return self.b.load(ty, address, align);
        };
        fields.into_iter().fold(self.b.f.undef(ty), |whole, (index, offset, field)| {
            let field = self.load(field, place.plus(offset));
            self.b.apply(Op::InsertValue(index), &[whole, field])
        })
    }

    fn store(&mut self, value: Value, place: Place) {
        let Some(fields) = self.fields(self.b.f.ty(value)) else {
            let (address, align) = self.address(place);
            self.b.store(value, address, align);
            return;
        };
        for (index, offset, ty) in fields {
            let field = self.b.value(Op::ExtractValue(index), ty, &[value]);
            self.store(field, place.plus(offset));
        }
    }

    /// Sets every byte of a `ty` to `byte`.
    fn fill(&mut self, ty: Type, byte: Value, place: Place) {
        let size = self.cx.layout.store_size(ty);
        let bytes = self.b.f.as_bits(byte).map(|byte| vec![byte as u8; size as usize]);
        match bytes.and_then(|bytes| fold::from_bytes(self.cx, self.b.f, ty, &bytes)) {
            Some(constant) => self.store(constant, place),
            None => (0..size).for_each(|offset| self.store(byte, place.plus(offset))),
        }
    }

    /// Cuts `size` bytes from `start` on into the slot's own scalars and vectors, and integers for
    /// whatever lies between those. Offsets count from `start`.
    fn pieces(&self, start: i64, size: u64) -> Vec<(u64, Type)> {
        let start = start.max(0) as u64;
        let mut leaves = Vec::new();
        self.collect_leaves(self.slot.ty, 0, &(start..start + size), &mut leaves);
        let (mut pieces, mut next) = (Vec::new(), start);
        for (offset, ty) in leaves.into_iter().chain([(start + size, Type::Void)]) {
            while next < offset {
                let width = Align::DWORD.at_offset(next).bytes().min(1 << (offset - next).ilog2());
                pieces.push((next - start, Type::Int(8 * width as u16)));
                next += width;
            }
            pieces.extend((ty != Type::Void).then_some((offset - start, ty)));
            next += self.cx.layout.store_size(ty);
        }
        pieces
    }

    /// The leaves of the `ty` at `offset` that lie `within` a range. Byte arrays tell nothing about
    /// their use, and a type with unused bits would not copy them.
    fn collect_leaves(&self, ty: Type, offset: u64, within: &Range<u64>, leaves: &mut Vec<(u64, Type)>) {
        let layout = &self.cx.layout;
        let end = offset.saturating_add(layout.store_size(ty));
        let Type::Aggregate(id) = ty else {
            let is_whole =
                within.start <= offset && end <= within.end && layout.bits_of(ty).is_multiple_of(8);
            return leaves.extend(is_whole.then_some((offset, ty)));
        };
        let indices = match self.cx.types[id] {
            _ if offset.max(within.start) >= end.min(within.end) => 0..0,
            Aggregate::Array { element: Type::I8, .. } => 0..0,
            Aggregate::Array { element, length } => {
                let stride = layout.size_of(element);
                within.start.saturating_sub(offset) / stride
                    ..length.min((within.end - offset).div_ceil(stride))
            }
            ref fields => 0..fields.field_count(),
        };
        for (index, field) in indices.filter_map(|index| Some((index, self.cx.types[id].field(index)?))) {
            self.collect_leaves(field, offset + layout.field_offset(id, index), within, leaves);
        }
    }

    /// Replaces an access at a variable offset by one at each offset that it can have.
    fn choose(&mut self, access: Use) {
        let (inst, is_load) = (access.inst, matches!(self.b.f.op(access.inst), Op::Load(_)));
        let moved = if is_load { self.b.f.result(inst) } else { self.b.f.args(inst)[0] };
        let (ty, offset) = (self.b.f.ty(moved), self.offset_of(inst));
        let mut loaded = self.b.f.undef(ty);
        for choice in self.slot.choices(self.b.f, access) {
            let place = Place::new(self.slot.alloca, self.slot.align).plus(choice);
            let (is_chosen, old) =
                (self.b.icmp_imm(IntCond::Eq, offset, choice as i64), self.load(ty, place));
            if !is_load {
                let new = self.b.select(is_chosen, moved, old);
                self.store(new, place);
            } else if self.b.f.is_undef(loaded) {
                loaded = old;
            } else {
                loaded = self.b.select(is_chosen, old, loaded);
            }
        }
        if is_load {
            self.b.f.replace_value(moved, loaded);
        }
    }

    /// How far into the slot a load or a store points.
    fn offset_of(&mut self, access: Inst) -> Value {
        let mut pointer = *self.b.f.args(access).last().expect("an access ends with its address");
        let mut sum = self.b.f.int(Type::I32, 0);
        while let Some((op @ (Op::PtrAdd | Op::AddrSpaceCast), args)) = self.b.f.def_op(pointer) {
            pointer = args[0];
            if op == Op::PtrAdd {
                let step = self.b.f.resolve(args[1]);
                let step = self.b.resize(Op::SExt, Type::I32, step);
                sum = self.b.binary(Op::Add, step, sum);
            }
        }
        sum
    }
}
