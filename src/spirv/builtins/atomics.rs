//! Atomics, which become generic ones, and fences and barriers.

use rspirv::spirv::{MemorySemantics, Op as Spv};

use super::Call;
use crate::lower::expand::control;
use crate::mir::generic::{Access, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{Align, FnAttrs, Op, Type, Value};
use crate::spirv::native::{Native, RETURNS};
use crate::spirv::synchronization::{ALL_MEMORY, Numbering, spirv_scope, spirv_semantics};
use crate::spirv::target::LOCAL;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Load,
    Store,
    Update(RmwOp),
    /// An update by one.
    Step(RmwOp),
    /// Gives the old value.
    Swap,
    /// Gives whether it swapped, and else writes the old value over the expected one.
    SwapInPlace,
    SetFlag,
    ClearFlag,
}

/// An action with its names in OpenCL C 1, in OpenCL C 2 and in SPIR-V. OpenCL's are for signed integers.
type Row = (Action, &'static str, &'static str, &'static str);

const ACTIONS: [Row; 23] = [
    (Action::Load, "", "load", "Load"),
    (Action::Store, "", "store", "Store"),
    (Action::Update(RmwOp::Xchg), "xchg", "exchange", "Exchange"),
    (Action::Update(RmwOp::Add), "add", "fetch_add", "IAdd"),
    (Action::Update(RmwOp::Sub), "sub", "fetch_sub", "ISub"),
    (Action::Update(RmwOp::And), "and", "fetch_and", "And"),
    (Action::Update(RmwOp::Or), "or", "fetch_or", "Or"),
    (Action::Update(RmwOp::Xor), "xor", "fetch_xor", "Xor"),
    (Action::Update(RmwOp::Min), "min", "fetch_min", "SMin"),
    (Action::Update(RmwOp::Max), "max", "fetch_max", "SMax"),
    (Action::Update(RmwOp::UMin), "", "", "UMin"),
    (Action::Update(RmwOp::UMax), "", "", "UMax"),
    (Action::Update(RmwOp::FAdd), "", "", "FAddEXT"),
    (Action::Update(RmwOp::FMin), "", "", "FMinEXT"),
    (Action::Update(RmwOp::FMax), "", "", "FMaxEXT"),
    (Action::Step(RmwOp::Add), "inc", "", "IIncrement"),
    (Action::Step(RmwOp::Sub), "dec", "", "IDecrement"),
    (Action::Swap, "cmpxchg", "", "CompareExchange"),
    (Action::Swap, "", "", "CompareExchangeWeak"),
    (Action::SwapInPlace, "", "compare_exchange_strong", ""),
    (Action::SwapInPlace, "", "compare_exchange_weak", ""),
    (Action::SetFlag, "", "flag_test_and_set", "FlagTestAndSet"),
    (Action::ClearFlag, "", "flag_clear", "FlagClear"),
];

impl Action {
    /// The result, the address and the values, as [`Call::fits`] reads them.
    fn pattern(self) -> &'static str {
        match self {
            Self::Load | Self::Step(_) => "np",
            Self::Store => "vpn",
            Self::Update(_) => "npn",
            Self::Swap => "ipii",
            Self::SwapInPlace => "sppn",
            Self::SetFlag => "sp",
            Self::ClearFlag => "vp",
        }
    }
}

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    barrier(call).or_else(|| atomic(call))
}

/// Takes the operands that say how to synchronise out of the call, and builds the rest.
fn atomic(call: &mut Call) -> Option<Value> {
    if call.name == "atomic_init" {
        let [address, value] = call.operands("vp_")?;
        call.b.store(value, address, call.natives.cx.layout.align_of(call.b.f.ty(value)));
        return Some(call.nothing());
    }
    let find = |is_named: &dyn Fn(&Row) -> bool| ACTIONS.iter().find(|row| is_named(row)).map(|row| row.0);
    let given = call.args.clone();
    let (action, ordering, scope) = if let Some(name) = call.spirv_name() {
        let name = name.strip_prefix("Atomic").filter(|name| !name.is_empty())?;
        let action = find(&|row| row.3 == name)?;
        let (scope, ordering) =
            (Numbering::Spirv.scope(call.constant(1)), Numbering::Spirv.ordering(call.constant(2)));
        call.args = match (action, &*given) {
            (Action::Swap, &[address, _, _, _, new, expected]) => vec![address, expected, new],
            (_, [address, _, _, values @ ..]) => [&[*address], values].concat(),
            _ => return None,
        };
        (action, ordering, scope)
    } else {
        let name = call.name.strip_prefix("atomic_").or(call.name.strip_prefix("atom_"))?;
        let name = Some(name.trim_end_matches("_explicit")).filter(|name| !name.is_empty())?;
        let action = match find(&|row| row.1 == name || row.2 == name)? {
            Action::Update(RmwOp::Min) if !call.is_signed() => Action::Update(RmwOp::UMin),
            Action::Update(RmwOp::Max) if !call.is_signed() => Action::Update(RmwOp::UMax),
            action => action,
        };
        let count = action.pattern().len() - 1;
        let scope_index = count + 1 + usize::from(action == Action::SwapInPlace);
        let is_version_1 = find(&|row| row.1 == name).is_some();
        let ordering =
            if is_version_1 { Ordering::Monotonic } else { Numbering::OpenCl.ordering(call.constant(count)) };
        let scope = match given.first().map(|&address| call.type_of(address)) {
            _ if given.len() > scope_index => Numbering::OpenCl.scope(call.constant(scope_index)),
            Some(Type::Ptr(LOCAL)) => Scope::Workgroup,
            _ => Scope::Device,
        };
        call.args.truncate(count);
        (action, ordering, scope)
    };
    let result = call.fits(action.pattern()).then(|| build(call, action, ordering, scope)).flatten();
    call.args = given;
    result
}

fn build(call: &mut Call, action: Action, ordering: Ordering, scope: Scope) -> Option<Value> {
    let (address, last) = (call.args[0], *call.args.last()?);
    let ty = match action {
        Action::SetFlag | Action::ClearFlag => Type::I32,
        Action::Store | Action::SwapInPlace => call.type_of(last),
        _ => call.ty,
    };
    let bits = matches!(ty, Type::Int(8 | 16 | 32 | 64) | Type::Float(_))
        .then(|| call.natives.cx.layout.bits_of(ty))?;
    let access = Access { align: Align::covering(bits / 8), ordering, scope };
    let without = |side: Ordering| {
        let is_illegal = ordering == side || ordering == Ordering::AcqRel;
        Access { ordering: if is_illegal { Ordering::SeqCst } else { ordering }, ..access }
    };
    let b = &mut call.b;
    Some(match action {
        Action::Load => b.value(Op::Load(without(Ordering::Release)), ty, &[address]),
        Action::Store | Action::ClearFlag => {
            let value = if action == Action::Store { last } else { b.f.zero(ty) };
            b.inst(Op::Store(without(Ordering::Acquire)), &[], &[value, address]);
            call.nothing()
        }
        Action::Update(op) => b.value(Op::AtomicRmw(for_type(op, ty)?, access), ty, &[address, last]),
        Action::Step(op) => {
            let one = b.f.int(ty.int_bits().map(Type::Int)?, 1);
            b.value(Op::AtomicRmw(op, access), ty, &[address, one])
        }
        Action::SetFlag => {
            let one = b.f.int(ty, 1);
            let old = b.value(Op::AtomicRmw(RmwOp::Xchg, access), ty, &[address, one]);
            let was_set = b.icmp(IntCond::Ne, old, 0);
            b.cast(Op::ZExt, call.ty, was_set)
        }
        Action::Swap | Action::SwapInPlace => {
            let (int, place) = (Type::Int(bits as u16), call.args[1]);
            let expected = if action == Action::Swap { place } else { b.load(int, place, access.align) };
            let on_failure = match ordering {
                Ordering::Release => Ordering::Monotonic,
                Ordering::AcqRel => Ordering::Acquire,
                _ => ordering,
            };
            let (new, [old, swapped]) = (b.bitcast(int, last), [b.f.new_value(int), b.f.new_value(Type::I1)]);
            b.inst(Op::CmpXchg { access, on_failure }, &[old, swapped], &[address, expected, new]);
            if action == Action::Swap {
                return Some(old);
            }
            let failed = b.not(swapped);
            control::when(b, failed, [], |b| {
                b.store(old, place, access.align);
                []
            });
            b.cast(Op::ZExt, call.ty, swapped)
        }
    })
}

/// The update that a name means for values of type `ty`.
fn for_type(op: RmwOp, ty: Type) -> Option<RmwOp> {
    Some(match (op, ty.float_kind().is_some()) {
        (RmwOp::Add | RmwOp::FAdd, true) => RmwOp::FAdd,
        (RmwOp::Sub, true) => RmwOp::FSub,
        (RmwOp::Min | RmwOp::FMin, true) => RmwOp::FMin,
        (RmwOp::Max | RmwOp::FMax, true) => RmwOp::FMax,
        (RmwOp::Xchg, _) => op,
        (RmwOp::FAdd | RmwOp::FMin | RmwOp::FMax, _) | (_, true) => return None,
        _ => op,
    })
}

fn barrier(call: &mut Call) -> Option<Value> {
    let scope = |index, default| {
        if call.args.len() > index { Numbering::OpenCl.scope(call.constant(index)) } else { default }
    };
    let (group, ordering, scope) = match call.name {
        "barrier" | "work_group_barrier" => {
            (Some(Scope::Workgroup), Ordering::SeqCst, scope(1, Scope::Workgroup))
        }
        "sub_group_barrier" => (Some(Scope::Subgroup), Ordering::SeqCst, scope(1, Scope::Subgroup)),
        "mem_fence" => (None, Ordering::AcqRel, Scope::Workgroup),
        "read_mem_fence" => (None, Ordering::Acquire, Scope::Workgroup),
        "write_mem_fence" => (None, Ordering::Release, Scope::Workgroup),
        "atomic_work_item_fence" => {
            (None, Numbering::OpenCl.ordering(call.constant(1)), scope(2, Scope::Device))
        }
        "__spirv_ControlBarrier" | "__spirv_MemoryBarrier" => return spirv_barrier(call),
        _ => return None,
    };
    let memory = call.constant(0).map_or(ALL_MEMORY, |flags| {
        let kinds = [
            MemorySemantics::WORKGROUP_MEMORY,
            MemorySemantics::CROSS_WORKGROUP_MEMORY,
            MemorySemantics::IMAGE_MEMORY,
        ];
        kinds.into_iter().zip(0..).filter(|(_, bit)| flags >> bit & 1 == 1).map(|(kind, _)| kind).collect()
    });
    (call.ty == Type::Void).then(|| synchronize(call, group, scope, ordering, memory))
}

pub(super) fn work_group_barrier(call: &mut Call) -> Value {
    synchronize(call, Some(Scope::Workgroup), Scope::Workgroup, Ordering::SeqCst, ALL_MEMORY)
}

/// Gives a barrier constant operands.
fn spirv_barrier(call: &mut Call) -> Option<Value> {
    let group = call.fits("vsss").then(|| Numbering::Spirv.scope(call.constant(0)).min(Scope::Workgroup));
    let first = if group.is_some() { 1 } else { call.fits("vss").then_some(0)? };
    let (scope, semantics) = (Numbering::Spirv.scope(call.constant(first)), call.constant(first + 1));
    let kinds = ALL_MEMORY | MemorySemantics::IMAGE_MEMORY | MemorySemantics::SUBGROUP_MEMORY;
    let memory =
        semantics.map_or(ALL_MEMORY, |bits| MemorySemantics::from_bits_truncate(bits as u32) & kinds);
    Some(synchronize(call, group, scope, Numbering::Spirv.ordering(semantics), memory))
}

/// A barrier for `group`, or else a fence.
fn synchronize(
    call: &mut Call,
    group: Option<Scope>,
    scope: Scope,
    ordering: Ordering,
    memory: MemorySemantics,
) -> Value {
    if group.is_none()
        && (ordering == Ordering::Monotonic || !memory.intersects(ALL_MEMORY) && call.target.is_vulkan())
    {
        return call.nothing();
    }
    let scopes = group.into_iter().chain([scope]).map(|scope| spirv_scope(scope) as u32);
    let args: Vec<Value> =
        scopes.chain([(spirv_semantics(ordering) | memory).bits()]).map(|word| call.word(word)).collect();
    let op = if group.is_some() { Spv::ControlBarrier } else { Spv::MemoryBarrier };
    call.natives.call(
        &mut call.b,
        Native::Core(op),
        RETURNS | FnAttrs::CONVERGENT,
        Type::Void.into(),
        &args,
        None,
    )
}
