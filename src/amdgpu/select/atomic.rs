//! Atomics, and the memory model: the cache bits, waits and invalidations that order accesses.

use super::Selector;
use super::address::Space;
use super::caches::{Caches, Commands};
use crate::amdgpu::isa::Opcode;
use crate::amdgpu::isa::{Chip, Counter, Generation, ModifierFlags, Modifiers, Operand, Wait};
use crate::amdgpu::machine::{Op, Src, Word, Words};
use crate::mir::generic::{Access, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{Fault, Flags, Inst, Type};

/// Which way data moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Load,
    Store,
    Exchange { returns: bool },
}

/// The mnemonic's word for an operation, and its letter for the type.
fn spelling(op: RmwOp) -> Option<(&'static str, char)> {
    Some(match op {
        RmwOp::Xchg => ("swap", 'b'),
        RmwOp::Add => ("add", 'u'),
        RmwOp::Sub => ("sub", 'u'),
        RmwOp::And => ("and", 'b'),
        RmwOp::Or => ("or", 'b'),
        RmwOp::Xor => ("xor", 'b'),
        RmwOp::Max => ("max", 'i'),
        RmwOp::Min => ("min", 'i'),
        RmwOp::UMax => ("max", 'u'),
        RmwOp::UMin => ("min", 'u'),
        RmwOp::FAdd => ("add", 'f'),
        RmwOp::FMax => ("max", 'f'),
        RmwOp::FMin => ("min", 'f'),
        RmwOp::UIncWrap => ("inc", 'u'),
        RmwOp::UDecWrap => ("dec", 'u'),
        _ => return None,
    })
}

/// The opcode, and whether it returns the old value: some do so even if that is not `wanted`.
fn atomic_opcode(
    space: Space,
    (word, letter): (&str, char),
    bits: u32,
    wanted: bool,
) -> Option<(Opcode, bool)> {
    let named = |prefix: &str, word: &str, returns: &str| {
        Opcode::from_name(&format!("{prefix}_{word}{returns}_{letter}{bits}"))
    };
    match space {
        Space::Global => Some((named("global_atomic", word, "")?, wanted)),
        Space::Flat => Some((named("flat_atomic", word, "")?, wanted)),
        Space::Local => {
            let word = [("swap", "storexchg"), ("cmpswap", "cmpstore")]
                .iter()
                .find(|it| it.0 == word)
                .map_or(word, |it| it.1);
            let silent = named("ds", word, "").filter(|_| !wanted);
            silent.map(|opcode| (opcode, false)).or_else(|| Some((named("ds", word, "_rtn")?, true)))
        }
        Space::Private => None,
    }
}

/// Whether `chip` has an instruction that does `op` to a `ty` behind a `pointer`.
pub(crate) fn has_atomic_opcode(chip: &Chip, op: RmwOp, pointer: Type, ty: Type) -> bool {
    let bits = match (op, ty) {
        (RmwOp::Xchg, Type::Float(_)) => return false,
        (_, Type::I32 | Type::F32) => 32,
        (_, Type::I64 | Type::F64) => 64,
        _ => return false,
    };
    let (Some(space), Some(spelling)) = (Space::of(pointer), spelling(op)) else { return false };
    atomic_opcode(space, spelling, bits, true).is_some_and(|(opcode, _)| opcode.exists_on(chip))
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
        let spelling = spelling(op).ok_or_else(|| self.unsupported(inst))?;
        let data = self.words(self.f.args(inst)[1]);
        self.atomic(inst, spelling, access, &[&data])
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
        let mut words =
            self.atomic(inst, ("cmpswap", 'b'), Access { ordering, ..access }, &[&new, &expected])?;
        let succeeded = self.compare_words(IntCond::Eq, &words, &expected);
        words.extend(succeeded);
        Ok(words)
    }

    fn atomic(
        &mut self,
        inst: Inst,
        spelling: (&str, char),
        access: Access,
        data: &[&[Word]],
    ) -> Result<Words, Fault> {
        let ty = self.f.ty(self.f.result(inst));
        let address = self.address(self.f.args(inst)[0], 8)?;
        let is_used = self.f.defs(inst).iter().any(|&def| self.use_counts[def] > 0);
        let found = atomic_opcode(address.space, spelling, self.bits(ty), is_used)
            .filter(|found| !ty.is_vector() && found.0.exists_on(self.e.subtarget.chip));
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
