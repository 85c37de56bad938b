//! OpenCL's work-group functions, through local memory and barriers.
//!
//! The size of a work-group may be the host's to choose, so it is scanned in parts of a fixed size. In each part, a
//! work-item adds the sum of 1, 2, 4, … neighbours below it to its own.

use rspirv::spirv::{BuiltIn, GroupOperation, MemorySemantics, Op as Spv, Scope};
use rustc_hash::FxHashMap;

use super::{declare_variable, work_items};
use crate::lower::expand::control;
use crate::mir::generic::IntCond;
use crate::mir::{Aggregate, Builder, FnAttrs, Op, Scalar, Type, Value};
use crate::spirv::native::{Native, Natives, RETURNS};
use crate::spirv::target::LOCAL;

/// The work-items in a part.
const SLOTS: i64 = 256;

/// For one kernel, the slots of each type.
pub(super) type Slots = FxHashMap<Type, Value>;

/// None if `op` is no function of a work-group.
pub(super) fn lower(
    natives: &mut Natives,
    slots: &mut Slots,
    b: &mut Builder,
    op: Spv,
    args: &[Value],
) -> Option<Value> {
    let (&scope, args) = args.split_first()?;
    (b.f.as_bits(scope)? == Scope::Workgroup as u64).then_some(())?;
    let (operation, x) = match (op, args) {
        (Spv::GroupBroadcast, &[x, _]) | (Spv::GroupAll | Spv::GroupAny, &[x]) => (GroupOperation::Reduce, x),
        (_, &[operation, x]) => (GroupOperation::from_u32(b.f.as_bits(operation)? as u32)?, x),
        _ => return None,
    };
    let ty = b.f.ty(x);
    ty.scalar().filter(|_| ty.addr_space().is_none())?;
    let combiner = if op == Spv::GroupBroadcast { None } else { Some(combiner(b, op, ty)?) };
    let slots = *slots.entry(ty).or_insert_with(|| {
        let array = natives.cx.intern_aggregate(Aggregate::Array { element: ty, length: SLOTS as u64 });
        let align = natives.cx.layout.align_of(ty);
        declare_variable(natives.cx, b.f, "slots", LOCAL, array, align)
    });
    let mut group = Group { natives, slots, ty };
    let Some((combine, identity)) = combiner else { return Some(group.broadcast(b, x, args[1])) };
    let [total, before] = group.scan(b, x, combine, identity);
    match operation {
        GroupOperation::Reduce => Some(total),
        GroupOperation::InclusiveScan => Some(b.binary(combine, before, x)),
        GroupOperation::ExclusiveScan => Some(before),
        _ => None,
    }
}

/// The operation, and the value that it leaves others unchanged with.
fn combiner(b: &mut Builder, op: Spv, ty: Type) -> Option<(Op, Value)> {
    let mut float = |op, identity| ty.float_kind().map(|_| (op, b.f.float(ty, identity)));
    let least = ty.int_bits().map_or(0, |bits| -1 << (bits.min(64) - 1));
    let (op, identity) = match op {
        Spv::GroupFAdd => return float(Op::FAdd, 0.0),
        Spv::GroupFMulKHR => return float(Op::FMul, 1.0),
        Spv::GroupFMin => return float(Op::FMinNum, f64::INFINITY),
        Spv::GroupFMax => return float(Op::FMaxNum, f64::NEG_INFINITY),
        Spv::GroupIAdd => (Op::Add, 0),
        Spv::GroupIMulKHR => (Op::Mul, 1),
        Spv::GroupUMin => (Op::UMin, -1),
        Spv::GroupUMax => (Op::UMax, 0),
        Spv::GroupSMin => (Op::SMin, !least),
        Spv::GroupSMax => (Op::SMax, least),
        Spv::GroupAll | Spv::GroupBitwiseAndKHR | Spv::GroupLogicalAndKHR => (Op::And, -1),
        Spv::GroupAny | Spv::GroupBitwiseOrKHR | Spv::GroupLogicalOrKHR => (Op::Or, 0),
        Spv::GroupBitwiseXorKHR | Spv::GroupLogicalXorKHR => (Op::Xor, 0),
        _ => return None,
    };
    ty.int_bits().map(|_| (op, b.f.int(ty, identity)))
}

struct Group<'a, 'm> {
    natives: &'a mut Natives<'m>,
    slots: Value,
    ty: Type,
}

impl Group<'_, '_> {
    /// `id` is a local id of one to three axes.
    fn broadcast(&mut self, b: &mut Builder, x: Value, id: Value) -> Value {
        let ty = b.f.ty(id);
        let own =
            work_items::read(self.natives, b, BuiltIn::LocalInvocationId, Type::Vector(Scalar::Int(64), 3));
        let mut is_source = b.f.bool(true);
        for axis in 0..3 {
            let wanted = match axis {
                _ if axis >= ty.lanes() => b.f.zero(Type::I32),
                _ if ty.is_vector() => b.extract_lane(id, axis),
                _ => id,
            };
            let [wanted, own] =
                [wanted, b.extract_lane(own, axis)].map(|id| b.resize(Op::ZExt, Type::I32, id));
            let agrees = b.icmp(IntCond::Eq, own, wanted);
            is_source = b.and(is_source, agrees);
        }
        let first = b.f.zero(Type::I32);
        self.publish(b, is_source, first, x);
        self.read(b, first)
    }

    /// The result for the whole group, and that for the work-items before this one.
    fn scan(&mut self, b: &mut Builder, x: Value, combine: Op, identity: Value) -> [Value; 2] {
        let index = work_items::read(self.natives, b, BuiltIn::LocalInvocationIndex, Type::I32);
        let size = work_items::group_size(self.natives, b);
        let size = b.cast(Op::Trunc, Type::I32, size);
        let (zero, one, slot) = (b.f.zero(Type::I32), b.f.int(Type::I32, 1), b.and(index, SLOTS - 1));
        let [_, total, before] =
            control::repeat(b, [zero, identity, identity], |b, [start, total, before]| {
                let (left, own_start) = (b.sub(size, start), b.sub(index, slot));
                let (count, takes_part) =
                    (b.binary(Op::UMin, left, SLOTS), b.icmp(IntCond::Eq, own_start, start));
                self.publish(b, takes_part, slot, x);
                control::repeat(b, [one, x], |b, [distance, sum]| {
                    let below = self.read_below(b, slot, distance, identity);
                    let sum = b.binary(combine, below, sum);
                    self.publish(b, takes_part, slot, sum);
                    let distance = b.shl(distance, 1);
                    ([distance, sum], b.icmp(IntCond::Ult, distance, count))
                });
                let last = b.sub(count, 1);
                let [own, whole] = [self.read_below(b, slot, one, identity), self.read(b, last)];
                let [own, total] = [own, whole].map(|part| b.binary(combine, total, part));
                let next = b.add(start, SLOTS);
                ([next, total, b.select(takes_part, own, before)], b.icmp(IntCond::Ult, next, size))
            });
        [total, before]
    }

    /// Writes a slot once all have read, and lets them read it.
    fn publish(&mut self, b: &mut Builder, condition: Value, slot: Value, x: Value) {
        barrier(self.natives, b);
        let (address, align) = (self.address(b, slot), self.natives.cx.layout.align_of(self.ty));
        control::when(b, condition, [], |b| {
            b.store(x, address, align);
            []
        });
        barrier(self.natives, b);
    }

    fn read_below(&mut self, b: &mut Builder, slot: Value, distance: Value, identity: Value) -> Value {
        let (exists, lower) = (b.icmp(IntCond::Uge, slot, distance), b.sub(slot, distance));
        let [below] = control::when(b, exists, [identity], |b| [self.read(b, lower)]);
        below
    }

    fn read(&mut self, b: &mut Builder, slot: Value) -> Value {
        let address = self.address(b, slot);
        b.load(self.ty, address, self.natives.cx.layout.align_of(self.ty))
    }

    fn address(&self, b: &mut Builder, slot: Value) -> Value {
        let slot = b.cast(Op::ZExt, Type::I64, slot);
        let offset = b.mul(slot, self.natives.cx.layout.size_of(self.ty) as i64);
        b.binary(Op::PtrAdd, self.slots, offset)
    }
}

fn barrier(natives: &mut Natives, b: &mut Builder) -> Value {
    let semantics = (MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::ACQUIRE_RELEASE).bits();
    let args = [Scope::Workgroup as u32, Scope::Workgroup as u32, semantics]
        .map(|word| b.f.int(Type::I32, word.into()));
    natives.call(
        b,
        Native::Core(Spv::ControlBarrier),
        RETURNS | FnAttrs::CONVERGENT,
        Type::Void.into(),
        &args,
        None,
    )
}
