//! Loads, stores, atomics and fences.

use rspirv::spirv::{self, Capability, MemoryAccess, MemorySemantics, Op as Spv, StorageClass};

use super::alignment;
use super::assembler::{Id, Operands, ids};
use super::body::Body;
use crate::mir::generic::{Access, Ordering, Scope};
use crate::mir::{Align, Flags, Inst, Op, Type, Value};
use crate::spirv::select::float_atomic_feature;
use crate::spirv::synchronization::{ALL_MEMORY, spirv_scope, spirv_semantics};
use crate::spirv::vulkan::reflection::{CHAINS, Need};

impl Body<'_, '_> {
    pub(super) fn write_access(&mut self, inst: Inst) {
        let f = self.f;
        match (f.op(inst), f.args(inst)) {
            (Op::Load(access), &[address]) if !access.is_atomic() => {
                let ty = f.ty(f.result(inst));
                let pointer = self.address(address, ty);
                let how = self.memory_operands(inst, address, ty, access.align);
                let loaded = self.compute_from(Spv::Load, ty, ids(&[pointer]).chain(how));
                self.bind(f.result(inst), loaded);
            }
            (Op::Store(access), &[value, address]) if !access.is_atomic() => {
                let ty = f.ty(value);
                let operands = [self.address(address, ty), self.operand(value)];
                let how = self.memory_operands(inst, address, ty, access.align);
                self.statement(Spv::Store, ids(&operands).chain(how));
            }
            (Op::Load(access), &[address]) => {
                let loaded = self.write_atomic(Spv::AtomicLoad, access, address, f.ty(f.result(inst)), &[]);
                self.bind(f.result(inst), loaded);
            }
            (Op::Store(access), &[value, address]) => {
                let operand = self.operand(value);
                self.write_atomic(Spv::AtomicStore, access, address, f.ty(value), &[operand]);
            }
            (Op::AtomicRmw(op, access), &[address, value])
                if let Some(instruction) = self.e.target.atomic(op, f.ty(value), f.ty(address)) =>
            {
                if f.ty(value).float_kind().is_some() {
                    self.e.device_needs.insert(Need::Feature(float_atomic_feature(op, f.ty(value))));
                }
                let operand = self.operand(value);
                let old = self.write_atomic(instruction, access, address, f.ty(value), &[operand]);
                self.bind(f.result(inst), old);
            }
            (Op::CmpXchg { access, on_failure }, &[address, expected, new]) => {
                // SPIR-V wants the ordering on failure no stronger than that on success.
                let ordering = match (access.ordering, on_failure) {
                    (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
                    (on_success, _) => on_success.max(on_failure),
                };
                let on_failure = self.semantics(on_failure, Spv::AtomicLoad);
                let operands = [on_failure, self.operand(new), self.operand(expected)];
                let access = Access { ordering, ..access };
                let old =
                    self.write_atomic(Spv::AtomicCompareExchange, access, address, f.ty(new), &operands);
                self.bind(f.defs(inst)[0], old);
                if self.plan.is_used(f.defs(inst)[1]) {
                    let succeeded = self.compute(Spv::IEqual, Type::I1, &[old, operands[2]]);
                    self.bind(f.defs(inst)[1], succeeded);
                }
            }
            (Op::Fence(ordering, scope), _) => {
                let operands = [self.scope(scope), self.semantics(ordering, Spv::MemoryBarrier)];
                self.statement(Spv::MemoryBarrier, ids(&operands));
            }
            _ => _ = self.refuse(inst),
        }
    }

    /// A pointer through which a `ty` is loaded or stored.
    fn address(&mut self, address: Value, ty: Type) -> Id {
        if self.class_of(address) == StorageClass::PhysicalStorageBuffer {
            match self.e.cx.layout.bits_of(ty.lane()) {
                8 => self.e.asm.require(Capability::StorageBuffer8BitAccess),
                16 => self.e.asm.require(Capability::StorageBuffer16BitAccess),
                _ => {}
            }
        }
        let pointee = self.e.ty(ty);
        self.pointer_to(address, pointee)
    }

    fn class_of(&mut self, pointer: Value) -> StorageClass {
        self.e.storage_class(self.f.ty(pointer).addr_space().unwrap_or_default())
    }

    fn memory_operands(&mut self, inst: Inst, address: Value, ty: Type, align: Align) -> Operands {
        let (flags, class) = (self.f.flags(inst), self.class_of(address));
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, flags.contains(Flags::VOLATILE));
        mask.set(MemoryAccess::NONTEMPORAL, flags.contains(Flags::NONTEMPORAL));
        if self.e.target.is_portable() {
            mask -= MemoryAccess::NONTEMPORAL;
        } else if self.e.target.is_vulkan() {
            let is_buffer = class == StorageClass::PhysicalStorageBuffer;
            mask.set(MemoryAccess::ALIGNED, is_buffer);
            // Only such accesses are ordered by barriers.
            let is_shared =
                (is_buffer || class == StorageClass::Workgroup) && !flags.contains(Flags::INVARIANT);
            mask.set(MemoryAccess::NON_PRIVATE_POINTER, is_shared);
        } else {
            let is_natural = align == Align::covering(self.e.cx.layout.store_size(ty));
            mask.set(MemoryAccess::ALIGNED, !is_natural);
        }
        let align = mask.contains(MemoryAccess::ALIGNED).then(|| alignment(align));
        (!mask.is_empty()).then_some(mask.into()).into_iter().chain(align).collect()
    }

    /// Writes an atomic instruction: a pointer, a scope, semantics and then `rest`.
    fn write_atomic(&mut self, op: Spv, access: Access, address: Value, ty: Type, rest: &[Id]) -> Id {
        let capability = match (op, ty) {
            (Spv::AtomicFAddEXT, Type::F32) => Some(Capability::AtomicFloat32AddEXT),
            (Spv::AtomicFAddEXT, _) => Some(Capability::AtomicFloat64AddEXT),
            (_, Type::F32) => Some(Capability::AtomicFloat32MinMaxEXT),
            (_, Type::F64) => Some(Capability::AtomicFloat64MinMaxEXT),
            (_, ty) => (ty == Type::I64).then_some(Capability::Int64Atomics),
        };
        capability.into_iter().for_each(|capability| self.e.asm.require(capability));
        if ty == Type::I64 {
            let is_local = self.class_of(address) == StorageClass::Workgroup;
            let feature = if is_local { "shaderSharedInt64Atomics" } else { "shaderBufferInt64Atomics" };
            self.e.device_needs.insert(Need::Feature(feature));
        }
        let common =
            [self.address(address, ty), self.scope(access.scope), self.semantics(access.ordering, op)];
        let operands = [&common, rest].concat();
        if op == Spv::AtomicStore {
            self.statement(op, ids(&operands));
            return 0;
        }
        self.compute(op, ty, &operands)
    }

    fn scope(&mut self, scope: Scope) -> Id {
        self.scope_operand(spirv_scope(scope))
    }

    pub(super) fn scope_operand(&mut self, mut scope: spirv::Scope) -> Id {
        if self.e.target.is_vulkan() {
            scope = match scope {
                spirv::Scope::CrossDevice | spirv::Scope::Device if self.e.target.is_portable() => {
                    spirv::Scope::Device
                }
                // A kernel runs on one queue, and the host sees its results only after it ends.
                spirv::Scope::CrossDevice | spirv::Scope::Device => spirv::Scope::QueueFamily,
                // Vulkan allows no ordering at this scope, and a wider one is never wrong.
                spirv::Scope::Invocation => spirv::Scope::Subgroup,
                _ => scope,
            };
        }
        self.e.word(scope as u32)
    }

    fn semantics(&mut self, ordering: Ordering, op: Spv) -> Id {
        let ordering = match (ordering, op) {
            (Ordering::SeqCst, Spv::AtomicLoad) if self.e.target.is_vulkan() => Ordering::Acquire,
            (Ordering::SeqCst, Spv::AtomicStore) if self.e.target.is_vulkan() => Ordering::Release,
            _ => ordering,
        };
        let order = spirv_semantics(ordering);
        if !order.is_empty() && !self.e.target.is_portable() {
            self.e.device_needs.insert(Need::Feature(CHAINS));
        }
        self.semantics_operand(if order.is_empty() { order } else { order | ALL_MEMORY })
    }

    /// Takes semantics as OpenCL states them.
    pub(super) fn semantics_operand(&mut self, semantics: MemorySemantics) -> Id {
        use MemorySemantics as S;
        if !self.e.target.is_vulkan() {
            return self.e.word(semantics.bits());
        }
        let both = S::ACQUIRE_RELEASE | S::SEQUENTIALLY_CONSISTENT;
        let mut vulkan = semantics & (S::WORKGROUP_MEMORY | S::IMAGE_MEMORY);
        vulkan.set(S::UNIFORM_MEMORY, semantics.contains(S::CROSS_WORKGROUP_MEMORY));
        vulkan |= match (semantics.intersects(S::ACQUIRE | both), semantics.intersects(S::RELEASE | both)) {
            (false, false) => return self.e.word(0),
            _ if vulkan.is_empty() => S::empty(),
            (true, true) => S::ACQUIRE_RELEASE | S::MAKE_VISIBLE | S::MAKE_AVAILABLE,
            (true, false) => S::ACQUIRE | S::MAKE_VISIBLE,
            (false, true) => S::RELEASE | S::MAKE_AVAILABLE,
        };
        if self.e.target.is_portable() {
            vulkan -= S::MAKE_VISIBLE | S::MAKE_AVAILABLE;
        }
        self.e.word(vulkan.bits())
    }
}
