//! What an instruction means for the order of accesses, as LLVM's AMDGPUUsage gives the memory model of each chip.

use std::fmt;

use super::order::Track;
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{
    Features, Flags, Format, Generation, Instruction, ModifierFlags as Bits, Operand, Subtarget, Update,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Load,
    Store,
    /// An atomic store or update.
    Atomic,
    /// Compilers start a loop of these with a plain load, so the two do not race.
    CompareSwap,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Load => "load",
            Self::Store => "store",
            Self::Atomic | Self::CompareSwap => "atomic",
        })
    }
}

#[derive(Clone, Copy)]
pub(in super::super) struct Role {
    /// Whether it is a plain load. An atomic one races with nothing, since the store that it reads may be atomic too.
    pub(super) checks_load: bool,
    pub(super) load_track: Track,
    pub(super) store: Option<Kind>,
    pub(super) acquires: bool,
    pub(super) releases: bool,
    /// Whether an atomic store to global memory would look the same.
    pub(super) may_release: bool,
}

impl Role {
    /// The line table may say that it `is_atomic` where its bits do not.
    pub(in super::super) fn of(inst: &Instruction, is_atomic: bool, subtarget: Subtarget) -> Self {
        let (info, bits) = (inst.opcode.info(), inst.mods.flags);
        let (stores_show_scope, passes_cache) = match subtarget.chip.generation {
            Generation::Gfx12 => (true, bits.intersects(Bits::SCOPE_SYS)),
            _ if subtarget.has(Features::CDNA3) => (true, bits.intersects(Bits::GLC | Bits::DLC)),
            // With `slc`, it only streams.
            _ => (false, bits.intersects(Bits::GLC | Bits::DLC) && !bits.contains(Bits::SLC)),
        };
        let update = inst.opcode.transfer().and_then(|transfer| transfer.update);
        let is_atomic = update.is_some() || !info.is(Flags::TO_LDS) && (is_atomic || passes_cache);
        let store = match update {
            Some(Update::CompareSwap) => Some(Kind::CompareSwap),
            _ if !info.flags.intersects(Flags::STORE | Flags::TO_LDS) => None,
            _ if is_atomic => Some(Kind::Atomic),
            _ => Some(Kind::Store),
        };
        Self {
            checks_load: info.flags.intersects(Flags::LOAD | Flags::TO_LDS) && !is_atomic,
            load_track: if info.format == Format::Smem { Track::Scalar } else { Track::Load },
            store,
            acquires: is_atomic && inst.defs[0] != Operand::Off,
            releases: is_atomic && store.is_some(),
            may_release: info.is(Flags::STORE) && !info.is(Flags::TO_LDS) && !stores_show_scope,
        }
    }
}

/// How far an invalidation reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Group,
    Device,
}

#[derive(Clone, Copy)]
pub(in super::super) struct CacheCommand {
    pub(super) invalidates: Option<Reach>,
    pub(super) writes_back: bool,
}

impl CacheCommand {
    pub(in super::super) fn of(inst: &Instruction) -> Self {
        let reach_by = |bit| Some(if inst.mods.has(bit) { Reach::Device } else { Reach::Group });
        let invalidates = match inst.opcode {
            BUFFER_GL0_INV => Some(Reach::Group),
            BUFFER_GL1_INV | BUFFER_WBINVL1 | BUFFER_WBINVL1_VOL => Some(Reach::Device),
            BUFFER_INV => reach_by(Bits::DLC),
            GLOBAL_INV | GLOBAL_WBINV => reach_by(Bits::SCOPE_DEV),
            _ => None,
        };
        Self { invalidates, writes_back: inst.opcode.info().is(Flags::WRITES_BACK) }
    }
}
