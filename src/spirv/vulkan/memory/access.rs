//! One load, store or atomic operation, once its address is an integer.

use cranelift_entity::EntityRef;
use rspirv::spirv::Op as Spv;
use smallvec::{SmallVec, smallvec};

use super::arrays::{Array, Place, is_atomic};
use super::points_into;
use crate::lower::expand::{Results, control, updated, within_long_word};
use crate::lower::legality::Operation;
use crate::mir::generic::{Access, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{Align, Builder, Flags, Function, Inst, Op, Scalar, Type, Value};
use crate::spirv::native::{Native, Natives, RETURNS, pointing_to};
use crate::spirv::target::{GLOBAL, LOCAL, PRIVATE, PUSH_CONSTANT, STORAGE_BUFFER};

struct Accessor<'a, 'm> {
    natives: &'a mut Natives<'m>,
    inst: Inst,
    op: Op,
    flags: Flags,
    /// What is loaded, stored or updated.
    ty: Type,
    address: Value,
    args: Results,
}

/// Rewrites `inst` for the places that it may access, of which a generic pointer has several.
pub(super) fn replace(natives: &mut Natives, f: &mut Function, inst: Inst, places: &[Place]) {
    f.resolve_args(inst);
    let Operation { op, ty, flags, .. } = Operation::of(f, inst);
    let address = f.address(inst).expect("the instruction is an access");
    let mut accessor = Accessor { natives, inst, op, flags, ty, address, args: f.args(inst).into() };

    let defs = Results::from_slice(f.defs(inst));
    let mut results: Results = defs.iter().map(|&def| f.undef(f.ty(def))).collect();
    let b = &mut Builder::before(f, inst);
    for &place in places {
        if places.len() == 1 {
            results = accessor.at(b, place);
            break;
        }
        let is_there = match place {
            Place::Array(array) => {
                let tag = b.lshr(address, 32);
                b.icmp(IntCond::Eq, tag, array.tag)
            }
            Place::Buffer => points_into(b, address, GLOBAL),
        };
        results = match *results {
            [] => control::when(b, is_there, [], |b| first(&accessor.at(b, place))).into_iter().collect(),
            [x] => control::when(b, is_there, [x], |b| first(&accessor.at(b, place))).into_iter().collect(),
            _ => control::when(b, is_there, first::<2>(&results), |b| first(&accessor.at(b, place))).into(),
        };
    }
    defs.into_iter().zip(results).for_each(|(old, new)| f.replace_value(old, new));
    f.remove_inst(inst);
}

fn first<const N: usize>(values: &[Value]) -> [Value; N] {
    std::array::from_fn(|index| values[index])
}

impl Accessor<'_, '_> {
    fn at(&mut self, b: &mut Builder, place: Place) -> Results {
        let layout = &self.natives.cx.layout;
        let (size, lane_size) = (layout.store_size(self.ty), layout.store_size(self.ty.lane()));
        match (self.op, place) {
            (Op::Load(access) | Op::Store(access), Place::Buffer)
                if !access.is_atomic() && access.align.bytes() < lane_size =>
            {
                self.in_chunks(b, place, access.align.bytes())
            }
            (_, Place::Buffer) => {
                let pointer = self.buffer_pointer(b, self.address, self.ty);
                self.repeat_with(b, pointer)
            }
            (_, Place::Array(array)) if is_atomic(self.op) && array.word == Type::I64 && size < 8 => {
                self.in_half_a_word(b, array)
            }
            (_, Place::Array(array)) if is_atomic(self.op) && array.space != PRIVATE => {
                let pointer = self.word_pointer(b, array, self.address);
                self.repeat_with(b, pointer)
            }
            (Op::Load(access) | Op::Store(access), Place::Array(array)) => {
                let chunk = access.align.at_offset(size).bytes().min(layout.size_of(array.word));
                self.in_chunks(b, place, chunk)
            }
            (_, Place::Array(_)) => self.update_private(b, place),
        }
    }

    /// The same instruction with another address.
    fn repeat_with(&mut self, b: &mut Builder, pointer: Value) -> Results {
        let mut args = self.args.clone();
        args[self.op.address_position().expect("the instruction is an access")] = pointer;
        let results: Results =
            b.f.defs(self.inst).to_vec().into_iter().map(|def| b.f.new_value(b.f.ty(def))).collect();
        b.with(self.flags).inst(self.op, &results, &args);
        results
    }

    /// Where an object takes atomics of both widths, the narrow ones are built from the wide.
    fn in_half_a_word(&mut self, b: &mut Builder, array: Array) -> Results {
        let (known, shift) = (b.f.inst_count(), self.shift(b, array, self.address));
        let results = within_long_word(b, self.inst, self.ty, self.address, shift);
        for wide in (known..b.f.inst_count()).map(Inst::new) {
            if is_atomic(b.f.op(wide)) {
                replace(self.natives, b.f, wide, &[Place::Array(array)]);
            }
        }
        results
    }

    /// No other thread sees private memory, so an atomic update of it is a load and a store.
    fn update_private(&mut self, b: &mut Builder, place: Place) -> Results {
        let old = self.load_chunks(b, place, 4);
        let (new, results) = match self.op {
            Op::AtomicRmw(op, _) => (updated(b, op, old, self.args[1]), smallvec![old]),
            _ => {
                let matches = b.icmp(IntCond::Eq, old, self.args[1]);
                (b.select(matches, self.args[2], old), smallvec![old, matches])
            }
        };
        self.store_chunks(b, place, 4, new);
        results
    }

    fn in_chunks(&mut self, b: &mut Builder, place: Place, chunk: u64) -> Results {
        if let Op::Load(_) = self.op {
            return smallvec![self.load_chunks(b, place, chunk)];
        }
        self.store_chunks(b, place, chunk, self.args[0]);
        Results::new()
    }

    /// The accessed type as integers of `chunk` bytes, and the address of each.
    fn chunks(&self, b: &mut Builder, chunk: u64) -> (Type, SmallVec<[Value; 8]>) {
        let (lane, count) =
            (Scalar::Int(8 * chunk as u16), self.natives.cx.layout.store_size(self.ty) / chunk);
        let addresses = (0..count)
            .map(|index| if index == 0 { self.address } else { b.add(self.address, (index * chunk) as i64) });
        (if count == 1 { lane.into() } else { Type::Vector(lane, count as u16) }, addresses.collect())
    }

    fn load_chunks(&mut self, b: &mut Builder, place: Place, chunk: u64) -> Value {
        let (bits, addresses) = self.chunks(b, chunk);
        let parts: SmallVec<[Value; 8]> =
            addresses.into_iter().map(|address| self.load(b, place, address, bits.lane())).collect();
        let whole = if bits.is_vector() { b.value(Op::BuildVector, bits, &parts) } else { parts[0] };
        b.bitcast(self.ty, whole)
    }

    fn store_chunks(&mut self, b: &mut Builder, place: Place, chunk: u64, value: Value) {
        let (bits, addresses) = self.chunks(b, chunk);
        let whole = b.bitcast(bits, value);
        for (address, lane) in addresses.into_iter().zip(0..) {
            let part = if bits.is_vector() { b.extract_lane(whole, lane) } else { whole };
            self.store(b, place, address, part);
        }
    }

    fn load(&mut self, b: &mut Builder, place: Place, address: Value, ty: Type) -> Value {
        let Place::Array(array) = place else {
            let pointer = self.buffer_pointer(b, address, ty);
            return b.with(self.flags).load(ty, pointer, self.natural(ty));
        };
        let pointer = self.word_pointer(b, array, address);
        let is_shared = ty != array.word && array.is_contended;
        let access = if is_shared { self.relaxed(array) } else { Access::plain(self.natural(array.word)) };
        let word = b.with(self.flags).value(Op::Load(access), array.word, &[pointer]);
        if ty == array.word {
            return word;
        }
        let shift = self.shift(b, array, address);
        let lowered = b.lshr(word, shift);
        b.cast(Op::Trunc, ty, lowered)
    }

    fn store(&mut self, b: &mut Builder, place: Place, address: Value, value: Value) {
        let ty = b.f.ty(value);
        let (pointer, array) = match place {
            Place::Buffer => (self.buffer_pointer(b, address, ty), None),
            Place::Array(array) => (self.word_pointer(b, array, address), Some(array)),
        };
        let Some(array) = array.filter(|array| array.word != ty) else {
            b.with(self.flags).store(value, pointer, self.natural(ty));
            return;
        };
        let (shift, ones) = (self.shift(b, array, address), b.f.int(ty, -1));
        let [field, bits] = [ones, value].map(|narrow| {
            let wide = b.cast(Op::ZExt, array.word, narrow);
            b.shl(wide, shift)
        });
        let others = b.not(field);
        if array.space == PRIVATE {
            let old = b.load(array.word, pointer, Align::DWORD);
            let kept = b.and(old, others);
            let new = b.or(kept, bits);
            b.with(self.flags).store(new, pointer, Align::DWORD);
        } else {
            // Each step leaves the other bytes as it finds them.
            let keep = b.or(others, bits);
            b.value(Op::AtomicRmw(RmwOp::And, self.relaxed(array)), array.word, &[pointer, keep]);
            b.value(Op::AtomicRmw(RmwOp::Or, self.relaxed(array)), array.word, &[pointer, bits]);
        }
    }

    fn natural(&self, ty: Type) -> Align {
        Align::covering(self.natives.cx.layout.store_size(ty))
    }

    fn relaxed(&self, array: Array) -> Access {
        let scope = if array.space == LOCAL { Scope::Workgroup } else { Scope::Device };
        Access { align: self.natural(array.word), ordering: Ordering::Monotonic, scope }
    }

    /// The position in its word, in bits, of the byte at `address`.
    fn shift(&self, b: &mut Builder, array: Array, address: Value) -> Value {
        let low = b.resize(Op::ZExt, array.word, address);
        let byte = b.and(low, self.natural(array.word).bytes() as i64 - 1);
        b.shl(byte, 3)
    }

    // Logical pointers cannot pass through phis, so the calls that make them do not pass for pure,
    // and stay next to their one access.

    fn buffer_pointer(&mut self, b: &mut Builder, address: Value, ty: Type) -> Value {
        let result = pointing_to(Type::Ptr(GLOBAL), Some(ty));
        self.natives.call(b, Native::Core(Spv::ConvertUToPtr), RETURNS, result, &[address], None)
    }

    fn word_pointer(&mut self, b: &mut Builder, array: Array, address: Value) -> Value {
        let offset = b.cast(Op::Trunc, Type::I32, address);
        let index = b.lshr(offset, i64::from(self.natural(array.word).bytes().ilog2()));
        let member = matches!(array.space, PUSH_CONSTANT | STORAGE_BUFFER).then(|| b.f.zero(Type::I32));
        let args: Vec<Value> = [array.base].into_iter().chain(member).chain([index]).collect();
        let result = pointing_to(Type::Ptr(array.space), Some(array.word));
        self.natives.call(b, Native::Core(Spv::AccessChain), RETURNS, result, &args, None)
    }
}
