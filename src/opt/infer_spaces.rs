//! Address-space inference.
//!
//! An access through a flat pointer that can only have come from one address space is made in that
//! space. The offsets, selects and phis on the way are repeated there; the flat ones stay for any
//! other user. A kernel's flat parameters come from the host, so they are global.
//!
//! ```text
//!   %flat = addrspacecast ptr addrspace(3) %lds to ptr
//!   %p = ptradd %flat, i64 %offset            =>     %q = ptradd %lds, i32 (trunc %offset)
//!   store %x, ptr %p                                 store %x, ptr addrspace(3) %q
//! ```

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use crate::mir::{
    AddrSpace, Builder, Context, Flags, Function, Inst, Op, Region, Type, Users, Value, ValueDef,
};

/// Where a flat pointer can point.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Origin {
    #[default]
    Nowhere,
    Only(AddrSpace),
    Anywhere,
}

impl Origin {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nowhere, only) | (only, Self::Nowhere) => only,
            _ if self == other => self,
            _ => Self::Anywhere,
        }
    }
}

pub(super) fn run(cx: &Context, f: &mut Function) -> bool {
    let platform = &cx.platform;
    let Some(flat) = platform.space_of(Region::Flat).map(Type::Ptr) else { return false };
    if f.values().all(|value| f.ty(value) != flat) {
        return false;
    }
    let is_flat = |&(inst, index): &(Inst, usize)| f.ty(f.args(inst)[index]) == flat;
    let operands = f.all_insts().flat_map(|inst| address_operands(f, inst).map(move |index| (inst, index)));
    let accesses: Vec<(Inst, usize)> = operands.filter(is_flat).collect();
    if accesses.is_empty() {
        return false;
    }
    let params = platform
        .space_of(Region::Global)
        .filter(|_| platform.passes_global_pointers && cx.is_kernel(f.symbol));
    let mut inference = Inference {
        cx,
        flat,
        params,
        origins: SecondaryMap::new(),
        twins: SecondaryMap::new(),
        unfinished: Vec::new(),
    };
    inference.solve(f);
    let mut changed = false;
    for (inst, index) in accesses {
        let pointer = f.args(inst)[index];
        if let Origin::Only(space) = inference.origin(f, pointer)
            && can_access(platform.region(space), f, inst, index)
        {
            f.equal_args_mut(inst)[index] = inference.twin(f, pointer, space);
            inference.finish_twins(f, space);
            changed = true;
        }
    }
    changed
}

fn address_operands(f: &Function, inst: Inst) -> Range<usize> {
    match f.op(inst) {
        Op::MemSet { .. } => 0..1,
        Op::MemCpy { .. } | Op::MemMove { .. } => 0..2,
        op => op.address_position().map_or(0..0, |position| position..position + 1),
    }
}

/// Constant memory has no writes. A `memmove` compares its addresses, so they stay in one space.
fn can_access(region: Region, f: &Function, inst: Inst, index: usize) -> bool {
    match f.op(inst) {
        Op::MemMove { .. } => false,
        Op::Load(_) => true,
        op => region != Region::Constant || matches!(op, Op::MemCpy { .. }) && index == 1,
    }
}

/// The operands of `inst` that its result is taken from.
fn sources(f: &Function, inst: Inst) -> Option<Range<usize>> {
    match f.op(inst) {
        Op::PtrAdd => Some(0..1),
        Op::Select => Some(1..3),
        Op::Phi => Some(0..f.args(inst).len()),
        _ => None,
    }
}

struct Inference<'a> {
    cx: &'a Context,
    flat: Type,
    /// The space that flat parameters point into.
    params: Option<AddrSpace>,
    origins: SecondaryMap<Value, Origin>,
    /// Each flat pointer in its own space.
    twins: SecondaryMap<Value, Option<Value>>,
    /// Twins whose operands are still flat.
    unfinished: Vec<Inst>,
}

impl Inference<'_> {
    fn origin(&self, f: &Function, pointer: Value) -> Origin {
        match f.value_def(pointer) {
            ValueDef::Inst(inst) if sources(f, inst).is_some() => self.origins[pointer],
            ValueDef::Inst(inst) if f.op(inst) == Op::AddrSpaceCast => {
                f.ty(f.args(inst)[0]).addr_space().map_or(Origin::Anywhere, Origin::Only)
            }
            ValueDef::Param(_) => self.params.map_or(Origin::Anywhere, Origin::Only),
            _ if f.is_undef(pointer) => Origin::Nowhere,
            _ => Origin::Anywhere,
        }
    }

    fn solve(&mut self, f: &Function) {
        let users = Users::new(f);
        let flat = self.flat;
        let derives = |&inst: &Inst| sources(f, inst).is_some() && f.ty(f.result(inst)) == flat;
        let mut pending: Vec<Inst> = f.list_insts().into_iter().rev().filter(derives).collect();
        while let Some(inst) = pending.pop() {
            let inputs = &f.args(inst)[sources(f, inst).unwrap_or_default()];
            let origin = inputs.iter().fold(Origin::Nowhere, |all, &input| all.or(self.origin(f, input)));
            if std::mem::replace(&mut self.origins[f.result(inst)], origin) != origin {
                pending.extend(users.of(f.result(inst)).iter().copied().filter(derives));
            }
        }
    }

    fn twin(&mut self, f: &mut Function, pointer: Value, space: AddrSpace) -> Value {
        let ty = Type::Ptr(space);
        if self.origin(f, pointer) == Origin::Nowhere {
            return f.undef(ty);
        }
        *self.twins[pointer].get_or_insert_with(|| match f.def_inst(pointer) {
            Some(cast) if f.op(cast) == Op::AddrSpaceCast => f.args(cast)[0],
            Some(inst) => {
                let (op, mut args, targets) = (f.op(inst), f.args(inst).to_vec(), f.targets(inst).to_vec());
                let flags = f.flags(inst) & Flags::INBOUNDS;
                let mut b = Builder::before(f, inst);
                if op == Op::PtrAdd {
                    args[1] = b.resize(Op::SExt, self.cx.layout.offset_type(space), args[1]);
                }
                let twin = b.f.new_value(ty);
                let copy = b.with(flags).inst(op, &[twin], &args);
                f.set_targets(copy, &targets);
                self.unfinished.push(copy);
                twin
            }
            None => {
                let (start, loc) = (f.start_of(f.entry()), f.last_loc(f.entry()));
                Builder::new(f, start, loc).cast(Op::AddrSpaceCast, ty, pointer)
            }
        })
    }

    fn finish_twins(&mut self, f: &mut Function, space: AddrSpace) {
        while let Some(inst) = self.unfinished.pop() {
            for index in sources(f, inst).unwrap_or_default() {
                f.equal_args_mut(inst)[index] = self.twin(f, f.args(inst)[index], space);
            }
        }
    }
}
