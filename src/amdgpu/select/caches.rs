//! What each chip's caches need for an access to be seen in a scope, as LLVM's AMDGPUUsage gives it.
//!
//! Where a work-group may spread over several compute units, each with a first-level cache of its own, even
//! that scope must pass the cache by.

use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Counter, Features, Generation, ModifierFlags, Subtarget};
use crate::mir::generic::Scope;

/// Something for the work-group, for the device and for the system.
#[derive(Clone, Copy)]
pub(super) struct ByScope<T>([T; 3]);

impl<T: Copy> ByScope<T> {
    const fn for_group(self, group: T) -> Self {
        Self([group, self.0[1], self.0[2]])
    }

    pub(super) fn get(&self, scope: Scope) -> T {
        self.0[usize::from(scope >= Scope::Device) + usize::from(scope >= Scope::System)]
    }
}

pub(super) type Commands = &'static [(Opcode, ModifierFlags)];

pub(super) struct Caches {
    /// The cache bits of atomic accesses.
    pub(super) load: ByScope<ModifierFlags>,
    pub(super) store: ByScope<ModifierFlags>,
    pub(super) exchange: ByScope<ModifierFlags>,
    /// Those of other loads and stores.
    pub(super) volatile: [ModifierFlags; 2],
    pub(super) streamed: [ModifierFlags; 2],
    /// A release writes back and then waits; an acquire waits and then invalidates.
    pub(super) write_back: ByScope<Commands>,
    pub(super) awaited: ByScope<&'static [Counter]>,
    pub(super) invalidate: ByScope<Commands>,
}

impl Caches {
    pub(super) fn of(subtarget: Subtarget) -> &'static Self {
        let [on_one_unit, spread] = match subtarget.chip.generation {
            Generation::Gfx9 if subtarget.has(Features::CDNA3) => [&CDNA3, &SPREAD_CDNA3],
            Generation::Gfx9 if subtarget.has(Features::CDNA2) => [&CDNA2, &SPREAD_CDNA2],
            Generation::Gfx9 => [&GFX9; 2],
            Generation::Gfx10 => [&const { GFX10.on_one_unit() }, &GFX10],
            Generation::Gfx11 => [&const { GFX11.on_one_unit() }, &GFX11],
            Generation::Gfx12 => [&const { GFX12.on_one_unit() }, &GFX12],
        };
        if subtarget.spreads_groups { spread } else { on_one_unit }
    }

    /// The waits stay, since a wider release by another wave of the group must cover this one's accesses.
    const fn on_one_unit(self) -> Self {
        Self {
            load: self.load.for_group(NONE),
            store: self.store.for_group(NONE),
            exchange: self.exchange.for_group(NONE),
            invalidate: self.invalidate.for_group(&[]),
            ..self
        }
    }
}

const NONE: ModifierFlags = ModifierFlags::empty();
const GLC: ModifierFlags = ModifierFlags::GLC;
const SLC: ModifierFlags = ModifierFlags::SLC;
const DLC: ModifierFlags = ModifierFlags::DLC;

const GFX9: Caches = Caches {
    load: ByScope([NONE, GLC, GLC]),
    store: ByScope([NONE; 3]),
    exchange: ByScope([NONE; 3]),
    volatile: [GLC, NONE],
    streamed: [GLC.union(SLC); 2],
    write_back: ByScope([&[]; 3]),
    // A work-group's waves share one vector cache, which keeps their accesses in order.
    awaited: ByScope([&[Counter::Lds], &Counter::ALL, &Counter::ALL]),
    invalidate: ByScope([&[], &[(BUFFER_WBINVL1_VOL, NONE)], &[(BUFFER_WBINVL1_VOL, NONE)]]),
};

const CDNA2: Caches = Caches {
    write_back: ByScope([&[], &[], &[(BUFFER_WBL2, NONE)]]),
    invalidate: ByScope([
        &[],
        &[(BUFFER_WBINVL1_VOL, NONE)],
        &[(BUFFER_INVL2, NONE), (BUFFER_WBINVL1_VOL, NONE)],
    ]),
    ..GFX9
};

const CDNA3: Caches = {
    const GROUP: ModifierFlags = GLC;
    const DEVICE: ModifierFlags = DLC;
    const SYSTEM: ModifierFlags = GROUP.union(DEVICE);
    Caches {
        load: ByScope([GROUP, DEVICE, SYSTEM]),
        store: ByScope([GROUP, DEVICE, SYSTEM]),
        // Here the first bit says whether the old value is returned.
        exchange: ByScope([NONE, NONE, DLC]),
        volatile: [SYSTEM; 2],
        streamed: [SLC; 2],
        write_back: ByScope([&[], &[(BUFFER_WBL2, DEVICE)], &[(BUFFER_WBL2, SYSTEM)]]),
        invalidate: ByScope([&[], &[(BUFFER_INV, DEVICE)], &[(BUFFER_INV, SYSTEM)]]),
        ..GFX9
    }
};

const SPREAD_CDNA2: Caches = Caches {
    load: CDNA2.load.for_group(GLC),
    awaited: CDNA2.awaited.for_group(&Counter::ALL),
    invalidate: CDNA2.invalidate.for_group(&[(BUFFER_WBINVL1_VOL, NONE)]),
    ..CDNA2
};

const SPREAD_CDNA3: Caches = Caches {
    awaited: CDNA3.awaited.for_group(&Counter::ALL),
    invalidate: CDNA3.invalidate.for_group(&[(BUFFER_INV, GLC)]),
    ..CDNA3
};

const GFX10: Caches = {
    const BOTH_LEVELS: Commands = &[(BUFFER_GL1_INV, NONE), (BUFFER_GL0_INV, NONE)];
    Caches {
        load: ByScope([GLC, GLC.union(DLC), GLC.union(DLC)]),
        volatile: [GLC.union(DLC), NONE],
        streamed: [SLC, GLC.union(SLC)],
        awaited: ByScope([&Counter::ALL; 3]),
        invalidate: ByScope([&[(BUFFER_GL0_INV, NONE)], BOTH_LEVELS, BOTH_LEVELS]),
        ..GFX9
    }
};

const GFX11: Caches = Caches {
    load: ByScope([GLC; 3]),
    volatile: [GLC.union(DLC), DLC],
    streamed: [SLC.union(DLC), GLC.union(SLC).union(DLC)],
    ..GFX10
};

const GFX12: Caches = {
    const GROUP: ModifierFlags = ModifierFlags::SCOPE_SE;
    const DEVICE: ModifierFlags = ModifierFlags::SCOPE_DEV;
    const SYSTEM: ModifierFlags = ModifierFlags::SCOPE_SYS;
    const NON_TEMPORAL: ModifierFlags = GLC;
    Caches {
        load: ByScope([GROUP, DEVICE, SYSTEM]),
        store: ByScope([GROUP, DEVICE, SYSTEM]),
        exchange: ByScope([GROUP, DEVICE, SYSTEM]),
        volatile: [SYSTEM; 2],
        streamed: [NON_TEMPORAL; 2],
        write_back: ByScope([&[], &[], &[(GLOBAL_WB, SYSTEM)]]),
        invalidate: ByScope([&[(GLOBAL_INV, GROUP)], &[(GLOBAL_INV, DEVICE)], &[(GLOBAL_INV, SYSTEM)]]),
        ..GFX10
    }
};
