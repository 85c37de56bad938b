//! Where accesses point, and whether two can touch the same bytes.
//!
//! Three things tell them apart: their regions, the objects that they point into, and constant
//! offsets from one base.

use super::address::{Base, split_address, underlying};
use crate::ids::IdSet;
use crate::mir::generic::{Effects, Ordering};
use crate::mir::{
    Const, Context, Flags, FnAttrs, Function, Inst, Op, ParamAttrs, Region, Symbol, Value, ValueDef,
};

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::opt) enum Object {
    /// An alloca, and whether only addresses that visibly come from it can point into it.
    Stack {
        alloca: Value,
        is_hidden: bool,
    },
    Variable(Symbol),
    Param {
        index: u32,
        is_unique: bool,
    },
    Unknown,
}

/// The bytes that an access touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::opt) struct Location {
    pub(in crate::opt) base: Base,
    pub(in crate::opt) offset: i64,
    pub(in crate::opt) size: Option<u32>,
    pub(in crate::opt) object: Object,
    pub(in crate::opt) region: Region,
}

/// The memory that an instruction reads, or that it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::opt) enum Footprint {
    Nothing,
    Only(Location),
    /// Whatever other code can name.
    Anything,
}

impl Location {
    pub(in crate::opt) fn is_hidden(self) -> bool {
        matches!(self.object, Object::Stack { is_hidden: true, .. })
    }

    /// Whether the two may lie in one object. Unlike [`Self::may_overlap`], this holds across lanes
    /// and iterations.
    pub(in crate::opt) fn may_share_object(self, other: Self) -> bool {
        use Object::*;
        self.region.may_overlap(other.region)
            && match (self.object, other.object) {
                (a, b) if a == b => true,
                (Stack { is_hidden, .. }, Unknown) | (Unknown, Stack { is_hidden, .. }) => !is_hidden,
                (Unknown, _) | (_, Unknown) => true,
                (Stack { .. }, _) | (_, Stack { .. }) | (Variable(_), Variable(_)) => false,
                (Param { is_unique: true, .. }, _) | (_, Param { is_unique: true, .. }) => false,
                _ => true,
            }
    }

    /// Whether the two may share a byte while each value in their addresses stays the same.
    pub(in crate::opt) fn may_overlap(self, other: Self) -> bool {
        match (self.size, other.size) {
            (Some(size), Some(other_size)) if self.base == other.base => {
                self.offset < other.offset + i64::from(other_size)
                    && other.offset < self.offset + i64::from(size)
            }
            _ => self.may_share_object(other),
        }
    }

    /// How far into these bytes `inner` starts, if it lies within them.
    pub(in crate::opt) fn position_of(self, inner: Self) -> Option<u32> {
        let position = u32::try_from(inner.offset - self.offset).ok()?;
        (self.base == inner.base && position.checked_add(inner.size?)? <= self.size?).then_some(position)
    }
}

impl Footprint {
    pub(in crate::opt) fn may_overlap(self, other: Self) -> bool {
        match (self, other) {
            (Self::Nothing, _) | (_, Self::Nothing) => false,
            (Self::Only(a), Self::Only(b)) => a.may_overlap(b),
            (Self::Only(location), _) | (_, Self::Only(location)) => !location.is_hidden(),
            _ => true,
        }
    }
}

/// Describes the accesses of one function.
pub(in crate::opt) struct Aliases<'a> {
    cx: &'a Context,
    /// The allocas whose address goes anywhere but into accesses.
    escaped: IdSet<Value>,
}

impl<'a> Aliases<'a> {
    pub(in crate::opt) fn new(cx: &'a Context, f: &Function) -> Self {
        let mut aliases = Self { cx, escaped: IdSet::new() };
        if !f.has_notable(|inst| matches!(f.op(inst), Op::Alloca { .. })) {
            return aliases;
        }
        for inst in f.all_insts() {
            let escaping = match f.op(inst) {
                // An ordered access has the footprint of anything, which must then include its own target.
                Op::Load(access) | Op::Store(access) if access.is_atomic() => f.args(inst),
                Op::Load(_) | Op::MemCpy { .. } | Op::MemMove { .. } | Op::MemSet { .. } | Op::ICmp(_) => &[],
                Op::Store(_) => &f.args(inst)[..1],
                // Past the longest chain, an address no longer shows where it comes from.
                Op::PtrAdd | Op::AddrSpaceCast
                    if underlying(f, f.result(inst)) == underlying(f, f.args(inst)[0]) =>
                {
                    &[]
                }
                _ => f.args(inst),
            };
            let pointers = escaping.iter().filter(|&&arg| f.ty(arg).addr_space().is_some());
            aliases.escaped.extend(pointers.map(|&pointer| underlying(f, pointer)));
        }
        aliases
    }

    pub(in crate::opt) fn location(&self, f: &Function, pointer: Value, size: Option<u64>) -> Location {
        let pointer = f.resolve(pointer);
        let ((base, offset), root) = (split_address(f, pointer), underlying(f, pointer));
        let object = match (f.value_def(root), f.as_const(root)) {
            (ValueDef::Inst(inst), _) if matches!(f.op(inst), Op::Alloca { .. }) => {
                Object::Stack { alloca: root, is_hidden: !self.escaped.contains(root) }
            }
            (ValueDef::Param(index), _) => {
                let param = self.cx.signature(self.cx.decl(f.symbol).signature).params[index as usize];
                Object::Param {
                    index,
                    is_unique: param.attrs.intersects(ParamAttrs::NO_ALIAS | ParamAttrs::BY_VAL),
                }
            }
            // Local variables without a size all name the start of dynamic local memory.
            (_, Some(&Const::Address { symbol, .. }))
                if self.cx.symbols[symbol]
                    .as_variable()
                    .is_some_and(|data| self.cx.layout.size_of(data.ty) > 0) =>
            {
                Object::Variable(symbol)
            }
            _ => Object::Unknown,
        };
        let region_of =
            |value| f.ty(value).addr_space().map_or(Region::Unknown, |space| self.cx.platform.region(space));
        let region = match object {
            Object::Variable(symbol)
                if self.cx.symbols[symbol].as_variable().is_some_and(|data| data.is_constant) =>
            {
                Region::Constant
            }
            _ if region_of(root) == Region::Flat => region_of(pointer),
            _ => region_of(root),
        };
        Location { base, offset, size: size.and_then(|size| size.try_into().ok()), object, region }
    }

    /// What a load, a store or an atomic update accesses, whatever its ordering.
    pub(in crate::opt) fn accessed(&self, f: &Function, inst: Inst) -> Option<Location> {
        let (pointer, ty) = f.access(inst)?;
        Some(self.location(f, pointer, Some(self.cx.layout.store_size(ty))))
    }

    /// What a load or a copy reads.
    pub(in crate::opt) fn source(&self, f: &Function, inst: Inst) -> Option<Location> {
        match f.op(inst) {
            Op::Load(_) => self.accessed(f, inst),
            Op::MemCpy { .. } | Op::MemMove { .. } => Some(self.block_operand(f, inst, 1)),
            _ => None,
        }
    }

    /// What `inst` reads that can change.
    pub(in crate::opt) fn reads(&self, f: &Function, inst: Inst) -> Footprint {
        let footprint = match f.op(inst) {
            _ if !f.effects(self.cx, inst).contains(Effects::READS) => Footprint::Nothing,
            Op::Load(_) if f.flags(inst).contains(Flags::INVARIANT) => Footprint::Nothing,
            Op::MemCpy { .. } | Op::MemMove { .. } => Footprint::Only(self.block_operand(f, inst, 1)),
            _ => self.footprint(f, inst),
        };
        match footprint {
            Footprint::Only(Location { region: Region::Constant, .. }) => Footprint::Nothing,
            _ => footprint,
        }
    }

    /// What may hold other bytes after `inst`, whether it writes them or lets another thread's writes be seen.
    pub(in crate::opt) fn writes(&self, f: &Function, inst: Inst) -> Footprint {
        match f.op(inst) {
            _ if !f.effects(self.cx, inst).contains(Effects::WRITES) => Footprint::Nothing,
            Op::MemCpy { .. } | Op::MemMove { .. } | Op::MemSet { .. } => {
                Footprint::Only(self.block_operand(f, inst, 0))
            }
            _ => self.footprint(f, inst),
        }
    }

    fn block_operand(&self, f: &Function, inst: Inst, index: usize) -> Location {
        let args = f.args(inst);
        self.location(f, args[index], f.as_bits(args[2]))
    }

    fn footprint(&self, f: &Function, inst: Inst) -> Footprint {
        let (Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. }) =
            f.op(inst)
        else {
            return self.call_footprint(f, inst);
        };
        let orders_others = access.ordering > Ordering::Monotonic
            || matches!(f.op(inst), Op::CmpXchg { on_failure, .. } if on_failure.acquires());
        self.accessed(f, inst).filter(|_| !orders_others).map_or(Footprint::Anything, Footprint::Only)
    }

    fn call_footprint(&self, f: &Function, inst: Inst) -> Footprint {
        let attrs = f.call_attrs(self.cx, inst);
        if attrs.contains(FnAttrs::ARG_MEMORY_ONLY) && !attrs.contains(FnAttrs::CONVERGENT) {
            let first = usize::from(!matches!(f.op(inst), Op::Intrinsic(_)));
            let mut pointers = f.args(inst)[first..].iter().filter(|&&arg| f.ty(arg).addr_space().is_some());
            if let (Some(&only), None) = (pointers.next(), pointers.next()) {
                return Footprint::Only(self.location(f, only, None));
            }
        }
        Footprint::Anything
    }
}
