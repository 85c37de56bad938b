//! What keeps instructions in order besides their operands.

use smallvec::SmallVec;

use crate::amdgpu::dce::has_effect;
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{
    Counter, Flags, Format, Generation, Info, Instruction, Opcode, Operand, Reg, Subtarget, Unit,
};
use crate::amdgpu::machine::{Function, Native, Op};
use crate::amdgpu::numbering::reads_unwritten_memory;
use crate::mir::{self, Inst, Value};

bitflags::bitflags! {
    /// An instruction that writes one of these keeps its place among all that read or write it.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Resources: u16 {
        // Each instruction reads the one for its kind, and `sched.barrier` writes those that must not cross it.
        // The bits are those of its mask.
        const VALU = 1 << 1;
        const SALU = 1 << 2;
        const MATRIX = 1 << 3;
        const VMEM_READ = 1 << 5;
        const VMEM_WRITE = 1 << 6;
        const LDS_READ = 1 << 8;
        const LDS_WRITE = 1 << 9;
        const TRANSCENDENTAL = 1 << 10;

        const GLOBAL = 1 << 11;
        const LOCAL = 1 << 12;
        const PRIVATE = 1 << 13;
        const M0 = 1 << 14;
    }
}

impl Resources {
    const MEMORY: Self = Self::GLOBAL.union(Self::LOCAL).union(Self::PRIVATE);
    const ARITHMETIC: Self = Self::VALU.union(Self::SALU).union(Self::MATRIX).union(Self::TRANSCENDENTAL);
    const VMEM: Self = Self::VMEM_READ.union(Self::VMEM_WRITE);
    const LDS: Self = Self::LDS_READ.union(Self::LDS_WRITE);
    pub(super) const KINDS: Self = Self::ARITHMETIC.union(Self::VMEM).union(Self::LDS);

    /// The kinds that a mask of `sched.barrier` names. Three of its bits stand for several.
    pub(super) fn of_mask(mask: u16) -> Self {
        let groups = [(0, Self::ARITHMETIC), (4, Self::VMEM), (7, Self::LDS)];
        let named = groups.into_iter().filter(|(bit, _)| mask >> bit & 1 == 1).map(|(_, kinds)| kinds);
        named.collect::<Self>() | Self::from_bits_truncate(mask) & Self::KINDS
    }

    fn kind_of(info: &Info) -> Self {
        match info.unit() {
            _ if info.is(Flags::MATRIX) => Self::MATRIX,
            Unit::Salu | Unit::Control | Unit::Smem => Self::SALU,
            Unit::Valu | Unit::QuarterRate | Unit::Double => Self::VALU,
            Unit::Transcendental => Self::TRANSCENDENTAL,
            Unit::Lds if info.is(Flags::STORE) => Self::LDS_WRITE,
            Unit::Lds => Self::LDS_READ,
            Unit::Vmem if info.is(Flags::STORE) => Self::VMEM_WRITE,
            Unit::Vmem => Self::VMEM_READ,
        }
    }

    fn memory_of(format: Format) -> Self {
        match format {
            Format::Ds => Self::LOCAL,
            Format::Scratch => Self::PRIVATE,
            Format::Flat => Self::MEMORY,
            _ => Self::GLOBAL,
        }
    }
}

/// These order accesses to memory, and nothing else.
#[rustfmt::skip]
const FENCES: [Opcode; 15] = [
    S_BARRIER, S_BARRIER_SIGNAL, S_BARRIER_WAIT, S_NOTE_LDS_LOAD, S_ASYNC_MARK, S_WAIT_ASYNC_MARK,
    S_WAITCNT, S_WAITCNT_VSCNT, S_WAIT_LOADCNT, S_WAIT_STORECNT, S_WAIT_SAMPLECNT, S_WAIT_DSCNT, S_WAIT_KMCNT,
    S_WAIT_LOADCNT_DSCNT, S_WAIT_STORECNT_DSCNT,
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Effects {
    pub(super) reads: Resources,
    /// What it reads, but nothing before it writes. It may rise past a write, but not sink past one.
    pub(super) reads_fresh: Resources,
    pub(super) writes: Resources,
    /// The memory whose earlier accesses it waits for.
    pub(super) awaits: Resources,
}

impl Effects {
    /// Nothing may cross an instruction that has none.
    #[inline]
    pub(super) fn of(f: &Function, inst: Inst, generation: Generation) -> Option<Self> {
        let is_special = Flags::SIDE_EFFECTS | Flags::WRITES_EXEC | Flags::READS_M0 | Flags::CROSS_LANE;
        match f.op(inst) {
            Op::Native(Native { opcode, .. })
                if opcode.info().format.is_valu()
                    && !opcode.info().flags.intersects(is_special)
                    && opcode != V_WRITELANE_B32
                    && !f.flags(inst).contains(mir::Flags::VOLATILE)
                    && f.operands(inst).iter().all(|&value| f.as_reg(value).is_none()) =>
            {
                let effects = Self { reads: Resources::kind_of(opcode.info()), ..Self::default() };
                debug_assert!(Self::of_any(f, inst, generation) == Some(effects));
                Some(effects)
            }
            _ => Self::of_any(f, inst, generation),
        }
    }

    fn of_any(f: &Function, inst: Inst, generation: Generation) -> Option<Self> {
        let mut effects = Self::default();
        let opcode = match f.op(inst) {
            Op::Native(native) => native.opcode,
            Op::Address { .. } => return Some(Self { reads: Resources::SALU, ..effects }),
            Op::Group { .. } => return Some(effects),
            Op::Boundary => return Some(Self { writes: Resources::MEMORY, ..effects }),
            Op::Divider { passes: passes @ 1.. } => {
                return Some(Self { writes: Resources::KINDS - Resources::of_mask(passes), ..effects });
            }
            _ => return None,
        };
        let info = opcode.info();
        let is_m0 = |&value| f.as_physical(value) == Some(Reg::M0);
        let is_access = matches!(info.unit(), Unit::Lds | Unit::Vmem);
        effects.reads = Resources::kind_of(info);
        if info.is(Flags::READS_M0) || f.args(inst).iter().any(is_m0) {
            effects.reads |= Resources::M0;
        }
        if opcode == S_MOV_B32 && is_m0(&f.result(inst)) {
            effects.writes = Resources::M0;
        } else if f.defs(inst).iter().any(|&def| f.as_reg(def).is_some()) {
            return None;
        } else if opcode == V_WRITELANE_B32 && !has_effect(f, inst) {
            // On gfx9, its lane may have to go through M0.
            effects.writes = Resources::M0;
        } else if FENCES.contains(&opcode) {
            effects.reads -= Resources::KINDS;
            effects.writes = Resources::MEMORY;
            effects.awaits = awaited(f, inst, opcode, generation);
        } else if has_effect(f, inst) && !is_access {
            return None;
        } else if info.is(Flags::SIDE_EFFECTS) || f.flags(inst).contains(mir::Flags::VOLATILE) {
            effects.writes = Resources::MEMORY;
        } else if info.is(Flags::STORE) {
            effects.writes = Resources::memory_of(info.format);
        } else if info.is(Flags::LOAD) && reads_unwritten_memory(f, inst) {
            effects.reads_fresh = Resources::memory_of(info.format);
        } else if info.is(Flags::LOAD) {
            effects.reads |= Resources::memory_of(info.format);
        }
        Some(effects)
    }

    pub(super) fn lets_arithmetic_pass(self) -> bool {
        !self.writes.intersects(Resources::ARITHMETIC)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            reads_fresh: self.reads_fresh | other.reads_fresh,
            writes: self.writes | other.writes,
            awaits: self.awaits | other.awaits,
        }
    }
}

/// Whether `inst` gives a lane the same result in any block that its operands reach.
pub(super) fn is_arithmetic(f: &Function, inst: Inst, subtarget: Subtarget) -> bool {
    let Op::Native(native) = f.op(inst) else { return false };
    native.opcode.info().format.is_valu()
        && !native.reads_other_lanes()
        && !native.opcode.info().is(Flags::READS_M0)
        && f.args(inst).iter().all(|&arg| f.as_reg(arg).is_none())
        && Effects::of(f, inst, subtarget.chip.generation).is_some_and(|effects| effects.writes.is_empty())
}

fn awaited(f: &Function, inst: Inst, opcode: Opcode, generation: Generation) -> Resources {
    let operand = |&arg: &Value| f.as_bits(arg).map_or(Operand::Off, Operand::Imm);
    let srcs: SmallVec<[Operand; 2]> = f.args(inst).iter().map(operand).collect();
    let wait = Instruction::new(opcode, &[], &srcs).wait(generation).unwrap_or_default();
    let memory = |(counter, _)| if counter == Counter::Lds { Resources::LOCAL } else { Resources::GLOBAL };
    wait.limits().filter(|&(_, limit)| limit == 0).map(memory).collect()
}
