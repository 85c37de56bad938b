//! Entry points, their execution modes, and what a Vulkan host is told of them.

use std::collections::BTreeSet;

use rspirv::dr::Operand::{self, IdRef, LiteralBit32};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op};

use super::Emitter;
use super::assembler::{Id, Section};
use crate::ids::IdSet;
use crate::mir::settings::Denormals;
use crate::mir::{Fault, Scalar, Symbol, Type, Variable};
use crate::spirv::target::{RECONVERGENCE, Version};
use crate::spirv::vulkan::WORKGROUP_SIZE_IDS;
use crate::spirv::vulkan::reflection::{self, Need, Reflection, Requirements};

impl Emitter<'_> {
    /// Returns what a Vulkan device needs for the kernel.
    pub(super) fn write_entry_point(&mut self, kernel: Symbol) -> BTreeSet<Need> {
        let cx = self.cx;
        self.asm.loc = cx.symbols[kernel].loc;
        let (mut interface, mut device, mut exact_floats) = (BTreeSet::new(), BTreeSet::new(), false);
        let (mut pending, mut seen) = (vec![kernel], IdSet::new());
        while let Some(symbol) = pending.pop() {
            let needs = &self.needs[symbol];
            interface.extend(&needs.interface);
            device.extend(&needs.device);
            exact_floats |= needs.exact_floats;
            // Before 1.4, the interface holds only inputs.
            interface
                .extend(self.variables[symbol].filter(|_| self.target.version >= Version(4)).map(|at| at.id));
            let pointed_to = cx.symbols[symbol].as_variable().into_iter().flat_map(Variable::relocations);
            let named = needs.symbols.iter().copied().chain(pointed_to.map(|relocation| relocation.symbol));
            pending.extend(named.filter(|&next| seen.insert(next)));
        }

        let decl = cx.decl(kernel);
        let id = self.function(kernel, decl);
        let model = if self.target.is_vulkan() { ExecutionModel::GLCompute } else { ExecutionModel::Kernel };
        let name = self.asm.string(&cx.symbols[kernel].name);
        let operands = [model.into(), IdRef(id), name].into_iter().chain(interface.into_iter().map(IdRef));
        self.asm.push(Section::EntryPoints, Op::EntryPoint, operands);
        if let Some(size) = decl.reqd_work_group_size {
            self.set_mode(id, ExecutionMode::LocalSize, &size);
        }
        if self.target.is_vulkan() {
            self.write_vulkan_modes(id, kernel, &mut device);
            return &device | &self.take_device_needs();
        }
        if let Some(size) = decl.reqd_sub_group_size {
            self.asm.require(Capability::SubgroupDispatch);
            self.set_mode(id, ExecutionMode::SubgroupSize, &[size]);
        }
        if let Some(size) = decl.work_group_size_hint {
            self.set_mode(id, ExecutionMode::LocalSizeHint, &size);
        }
        for asked in &decl.modes {
            match ExecutionMode::from_u32(asked.number) {
                Some(ExecutionMode::ContractionOff) => exact_floats = true,
                Some(mode) => {
                    self.require_one_of(&Operand::from(mode).required_capabilities());
                    self.set_mode(id, mode, asked.operand.as_slice());
                }
                None => _ = self.asm.refuse(format_args!("the execution mode {}", asked.number)),
            }
        }
        if exact_floats {
            self.set_mode(id, ExecutionMode::ContractionOff, &[]);
        }
        device
    }

    fn write_vulkan_modes(&mut self, entry: Id, kernel: Symbol, needs: &mut BTreeSet<Need>) {
        let decl = self.cx.decl(kernel);
        if decl.reqd_sub_group_size.is_some() {
            self.asm.fail(Fault::unsupported("a required sub-group size in Vulkan", self.asm.loc));
        }
        if self.needs[kernel].reconvergence && self.target.allows(RECONVERGENCE) {
            self.asm.require_extension(RECONVERGENCE);
            needs.insert(Need::Feature(reflection::RECONVERGES));
            self.set_mode(entry, ExecutionMode::MaximallyReconvergesKHR, &[]);
        }
        if decl.reqd_work_group_size.is_none() {
            self.leave_size_to_host(entry);
        }
        let target = self.target;
        let may_ask = |property: &String| !target.is_portable() || target.profile.has(property);
        for bits in [16, 32, 64] {
            if !needs.contains(&Need::FloatControls(bits)) {
                continue;
            }
            if !reflection::float_controls(bits).iter().all(may_ask) {
                needs.remove(&Need::FloatControls(bits));
                continue;
            }
            self.asm.require(Capability::SignedZeroInfNanPreserve);
            self.asm.require(Capability::RoundingModeRTE);
            self.set_mode(entry, ExecutionMode::SignedZeroInfNanPreserve, &[bits.into()]);
            self.set_mode(entry, ExecutionMode::RoundingModeRTE, &[bits.into()]);
            let keeps_denormals = match bits {
                // OpenCL C lets a device flush these, whatever clang's attributes say.
                32 => self.cx.opencl_version.is_none() && decl.settings.f32_denormals() == Denormals::Keep,
                _ => decl.settings.denormals() == Denormals::Keep,
            };
            if keeps_denormals && may_ask(&format!("{}{bits}", reflection::KEEPS_DENORMALS)) {
                self.asm.require(Capability::DenormPreserve);
                needs.insert(Need::Denormals(bits));
                self.set_mode(entry, ExecutionMode::DenormPreserve, &[bits.into()]);
            }
        }
    }

    fn leave_size_to_host(&mut self, entry: Id) {
        let sizes = WORKGROUP_SIZE_IDS.map(|id| IdRef(self.spec_constant(id, Type::I32, 1)));
        if !self.target.is_portable() {
            self.device_needs.insert(Need::Feature("maintenance4"));
            let operands = [IdRef(entry), ExecutionMode::LocalSizeId.into()].into_iter().chain(sizes);
            return self.asm.push(Section::Modes, Op::ExecutionModeId, operands);
        }
        // Vulkan 1.1 has only this one constant, which overrides the size of every kernel.
        self.set_mode(entry, ExecutionMode::LocalSize, &[1; 3]);
        if !std::mem::replace(&mut self.has_workgroup_size, true) {
            let ty = self.ty(Type::Vector(Scalar::Int(32), 3));
            let constant = self.asm.define(Section::Globals, Op::SpecConstantComposite, Some(ty), sizes);
            self.asm.decorate(constant, Decoration::BuiltIn, [BuiltIn::WorkgroupSize.into()]);
        }
    }

    fn set_mode(&mut self, entry: Id, mode: ExecutionMode, literals: &[u32]) {
        let operands =
            [IdRef(entry), mode.into()].into_iter().chain(literals.iter().copied().map(LiteralBit32));
        self.asm.push(Section::Modes, Op::ExecutionMode, operands);
    }

    /// `needs` are those of each kernel.
    pub(super) fn embed(&mut self, reflection: &mut Reflection, needs: Vec<BTreeSet<Need>>) {
        /// SPIR-V's least limit on a string is 65,535 characters.
        const PIECE: usize = 60_000;
        for (kernel, needs) in reflection.kernels.iter_mut().zip(&needs) {
            kernel.requirements = Requirements::of(needs, reflection.vulkan_version);
        }
        reflection.requirements =
            Requirements::of(&needs.into_iter().flatten().collect(), reflection.vulkan_version);
        let json = serde_json::to_string(reflection).expect("a reflection has only strings for keys");
        let mut rest = json.as_str();
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE));
            let text = self.asm.string(&[reflection::PREFIX, piece].concat());
            self.asm.push(Section::Debug, Op::ModuleProcessed, [text]);
        }
    }
}
