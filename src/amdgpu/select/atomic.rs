//! Atomics, and the memory model: the cache bits, waits and invalidations that order accesses.

use super::Selector;
use super::address::Space;
use super::caches::{Caches, Commands};
use crate::amdgpu::isa::Opcode;
use crate::amdgpu::isa::{
    Chip, Counter, Format, Generation, ModifierFlags, Modifiers, Number, Operand, Update, Wait,
};
use crate::amdgpu::machine::{Op, Src, Word, Words};
use crate::mir::generic::{Access, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{Align, Fault, Flags, FloatKind, Inst, Type};

/// Which way data moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Load,
    Store,
    Exchange { returns: bool },
}

/// What the hardware calls `op` on a `ty`.
pub(crate) fn atomic_of(op: RmwOp, ty: Type) -> Option<(Update, Number)> {
    Some(match op {
        RmwOp::FAdd => (Update::Add, float_number(ty)?),
        RmwOp::FMax => (Update::Max, float_number(ty)?),
        RmwOp::FMin => (Update::Min, float_number(ty)?),
        _ if !matches!(ty, Type::I32 | Type::I64 | Type::Ptr(_)) => return None,
        RmwOp::Max => (Update::Max, Number::Signed),
        RmwOp::Min => (Update::Min, Number::Signed),
        RmwOp::Xchg => (Update::Swap, Number::Unsigned),
        RmwOp::Add => (Update::Add, Number::Unsigned),
        RmwOp::Sub => (Update::Subtract, Number::Unsigned),
        RmwOp::And => (Update::And, Number::Unsigned),
        RmwOp::Or => (Update::Or, Number::Unsigned),
        RmwOp::Xor => (Update::Xor, Number::Unsigned),
        RmwOp::UMax => (Update::Max, Number::Unsigned),
        RmwOp::UMin => (Update::Min, Number::Unsigned),
        RmwOp::UIncWrap => (Update::Increment, Number::Unsigned),
        RmwOp::UDecWrap => (Update::Decrement, Number::Unsigned),
        _ => return None,
    })
}

pub(super) fn float_number(ty: Type) -> Option<Number> {
    match (ty.float_kind()?, ty.lanes()) {
        (FloatKind::Single | FloatKind::Double, 1) => Some(Number::Float),
        (FloatKind::Half, 2) => Some(Number::Halves),
        (FloatKind::BFloat, 2) => Some(Number::BFloats),
        _ => None,
    }
}

/// The opcode, and whether it returns the old value: some do so even if that is not `wanted`.
fn atomic_opcode(
    chip: &Chip,
    space: Space,
    atomic: (Update, Number),
    bytes: u32,
    wanted: bool,
) -> Option<(Opcode, bool)> {
    let format = match space {
        Space::Global => Format::Global,
        Space::Flat => Format::Flat,
        Space::Local => Format::Ds,
        Space::Private => return None,
    };
    let has_result =
        |opcode: &Opcode| !opcode.info().defs().is_empty() && !opcode.info().adds_without_return(chip);
    let opcode = Opcode::atomics(chip, format, atomic, bytes).find(|opcode| has_result(opcode) || !wanted)?;
    Some((opcode, if space == Space::Local { has_result(&opcode) } else { wanted }))
}

/// Whether `chip` has an instruction that does `op` to a `ty` behind a `pointer`.
pub(crate) fn has_atomic_opcode(chip: &Chip, op: RmwOp, pointer: Type, ty: Type) -> bool {
    let bytes = match ty {
        Type::Ptr(_) => return false,
        Type::I64 | Type::F64 => 8,
        _ => 4,
    };
    let (Some(space), Some(atomic)) = (Space::of(pointer), atomic_of(op, ty)) else { return false };
    atomic_opcode(chip, space, atomic, bytes, true).is_some()
}

impl Selector<'_> {
    /// The flags that keep a machine instruction in its place and alive.
    pub(super) fn ordering_flags(&self, inst: Inst, access: Access) -> Flags {
        if access.is_atomic() { Flags::VOLATILE } else { self.f.flags(inst) & Flags::VOLATILE }
    }

    pub(super) fn wait(&mut self, counters: impl IntoIterator<Item = Counter>) {
        for wait in Wait::for_all(counters).instructions(self.e.subtarget.chip.generation) {
            let src = |operand: &Operand| match *operand {
                Operand::Off => None,
                Operand::Reg { first, .. } => Some(Word::Value(self.e.f.physical(first)).into()),
                Operand::Imm(bits) => Some((bits as u32).into()),
            };
            let srcs: Vec<Src> = wait.srcs.iter().filter_map(src).collect();
            self.e.op(wait.opcode, &srcs);
        }
    }

    fn caches(&self) -> &'static Caches {
        Caches::of(self.e.subtarget)
    }

    fn command(&mut self, commands: Commands) {
        for &(opcode, flags) in commands {
            self.e.op_with(opcode, Modifiers { flags, ..Modifiers::default() }, &[]);
        }
    }

    /// Lets earlier accesses finish; for a release, so that all of `scope` sees them.
    fn drain(&mut self, ordering: Ordering, scope: Scope) {
        if ordering.releases() {
            self.command(self.caches().write_back.get(scope));
        }
        self.wait(self.caches().awaited.get(scope).iter().copied());
    }

    pub(super) fn fence(&mut self, ordering: Ordering, scope: Scope) -> Words {
        if scope < Scope::Workgroup {
            // A wave's accesses are seen in order, so the fence only has to stop the scheduler.
            self.e.builder().inst(Op::Boundary, &[], &[]);
        } else {
            self.drain(ordering, scope);
            if ordering.acquires() {
                self.command(self.caches().invalidate.get(scope));
            }
        }
        Words::new()
    }

    /// Surrounds what `emit` makes with what `access` demands. `emit` gets the cache bits.
    pub(super) fn ordered(
        &mut self,
        inst: Inst,
        access: Access,
        space: Space,
        direction: Direction,
        emit: impl FnOnce(&mut Self, ModifierFlags) -> Words,
    ) -> Words {
        let flags = self.f.flags(inst);
        let is_shared = access.ordering >= Ordering::Monotonic && access.scope >= Scope::Workgroup;
        let is_volatile = flags.contains(Flags::VOLATILE) && !access.is_atomic() && space != Space::Local;
        let is_streamed = flags.contains(Flags::NONTEMPORAL) && !access.is_atomic();
        let caches = self.caches();
        let cache = match direction {
            _ if space == Space::Local => ModifierFlags::empty(),
            Direction::Load if is_shared => caches.load.get(access.scope),
            Direction::Store if is_shared => caches.store.get(access.scope),
            Direction::Exchange { .. } if is_shared => caches.exchange.get(access.scope),
            Direction::Exchange { .. } => ModifierFlags::empty(),
            _ if is_volatile => caches.volatile[usize::from(direction == Direction::Store)],
            _ if is_streamed => caches.streamed[usize::from(direction == Direction::Store)],
            _ => ModifierFlags::empty(),
        };
        if is_shared && access.ordering.releases() {
            self.drain(access.ordering, access.scope);
        } else if is_volatile
            && direction == Direction::Store
            && self.e.subtarget.chip.generation == Generation::Gfx12
        {
            // A store to the whole system could overtake earlier accesses.
            self.wait(Counter::ALL);
        }
        let words = emit(self, cache);
        let vector = match direction {
            Direction::Load | Direction::Exchange { returns: true } => Counter::Load,
            Direction::Store | Direction::Exchange { returns: false } => Counter::Store,
        };
        if is_volatile {
            self.wait([vector]);
        } else if is_shared && access.ordering.acquires() && direction != Direction::Store {
            let counters = [
                (vector, space != Space::Local),
                (Counter::Lds, matches!(space, Space::Flat | Space::Local)),
            ];
            self.wait(counters.into_iter().filter_map(|(counter, counts)| counts.then_some(counter)));
            self.command(caches.invalidate.get(if space == Space::Local {
                Scope::Workgroup
            } else {
                access.scope
            }));
        }
        words
    }

    pub(super) fn atomic_rmw(&mut self, inst: Inst, op: RmwOp, access: Access) -> Result<Words, Fault> {
        let [_, data] = self.f.first_args(inst);
        let atomic = atomic_of(op, self.f.ty(data)).ok_or_else(|| self.unsupported(inst))?;
        let data = self.words(data);
        self.atomic(inst, atomic, access, &[&data])
    }

    pub(super) fn ordered_sum(&mut self, inst: Inst) -> Result<Words, Fault> {
        let data = self.words(self.f.args(inst)[1]);
        self.atomic(inst, (Update::OrderedAdd, Number::Unsigned), Access::plain(Align::BYTE), &[&data])
    }

    pub(super) fn compare_exchange(
        &mut self,
        inst: Inst,
        access: Access,
        on_failure: Ordering,
    ) -> Result<Words, Fault> {
        let [_, expected, new] = self.f.first_args(inst);
        let (expected, new) = (self.words(expected), self.words(new));
        let ordering = match (access.ordering, on_failure) {
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            (on_success, on_failure) => on_success.max(on_failure),
        };
        let mut words = self.atomic(
            inst,
            (Update::CompareSwap, Number::Unsigned),
            Access { ordering, ..access },
            &[&new, &expected],
        )?;
        let succeeded = self.compare_words(IntCond::Eq, &words, &expected);
        words.extend(succeeded);
        Ok(words)
    }

    fn atomic(
        &mut self,
        inst: Inst,
        atomic: (Update, Number),
        access: Access,
        data: &[&[Word]],
    ) -> Result<Words, Fault> {
        let ty = self.f.ty(self.f.result(inst));
        let address = self.address(self.f.args(inst)[0], 8)?;
        let is_used = self.f.defs(inst).iter().any(|&def| self.is_used(def));
        let found = atomic_opcode(self.e.subtarget.chip, address.space, atomic, self.bits(ty) / 8, is_used);
        let (opcode, returns) = found.ok_or_else(|| self.unsupported(inst))?;
        // LDS instructions have a field for each operand, and the others one tuple for all.
        let srcs =
            if address.space == Space::Local { address.srcs(data) } else { address.srcs(&[&data.concat()]) };
        let size = self.size(ty);
        let mut words =
            self.ordered(inst, access, address.space, Direction::Exchange { returns }, |this, flags| {
                let widths = [if returns { size as u8 } else { 0 }, 0];
                let atomic = this.e.sized(
                    opcode,
                    Modifiers { flags, ..Modifiers::offset(address.offset) },
                    widths,
                    &srcs,
                    Flags::VOLATILE,
                );
                this.e.results(atomic)
            });
        words.resize(size, Word::Undef);
        Ok(words)
    }
}
