//! Entry points, their execution modes, and what a Vulkan host is told of them.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;
use rspirv::dr::Operand::{self, IdRef, LiteralBit32};
use rspirv::spirv::{Capability, ExecutionMode, ExecutionModel, Op};

use super::Emitter;
use super::assembler::{Id, Section};
use crate::mir::settings::Denormals;
use crate::mir::{Fault, Symbol, Type, Variable};
use crate::spirv::target::{RECONVERGENCE, Version};
use crate::spirv::vulkan::WORKGROUP_SIZE_IDS;
use crate::spirv::vulkan::reflection::{self, Need, Reflection};

impl Emitter<'_> {
    pub(super) fn write_entry_point(&mut self, kernel: Symbol) {
        let cx = self.cx;
        self.asm.loc = cx.symbols[kernel].loc;
        let (mut interface, mut exact_floats) = (BTreeSet::new(), false);
        let (mut pending, mut seen) = (vec![kernel], EntitySet::new());
        while let Some(symbol) = pending.pop() {
            let needs = &self.needs[symbol];
            interface.extend(&needs.built_ins);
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
            return self.write_vulkan_modes(id, kernel);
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
    }

    fn write_vulkan_modes(&mut self, entry: Id, kernel: Symbol) {
        let decl = self.cx.decl(kernel);
        if decl.reqd_sub_group_size.is_some() {
            self.asm.fail(Fault::unsupported("a required sub-group size in Vulkan", self.asm.loc));
        }
        if self.needs[kernel].reconvergence && self.target.allows(RECONVERGENCE) {
            self.asm.require_extension(RECONVERGENCE);
            self.device_needs.insert(Need::Reconvergence);
            self.set_mode(entry, ExecutionMode::MaximallyReconvergesKHR, &[]);
        }
        if decl.reqd_work_group_size.is_none() {
            self.device_needs.insert(Need::Feature("maintenance4"));
            let [x, y, z] = WORKGROUP_SIZE_IDS.map(|id| IdRef(self.spec_constant(id, Type::I32, 1)));
            let operands = [IdRef(entry), ExecutionMode::LocalSizeId.into(), x, y, z];
            self.asm.push(Section::Modes, Op::ExecutionModeId, operands);
        }
        for (ty, bits) in [(Type::F16, 16), (Type::F32, 32), (Type::F64, 64)] {
            if self.types.contains_key(&ty) {
                self.asm.require(Capability::SignedZeroInfNanPreserve);
                self.asm.require(Capability::RoundingModeRTE);
                self.device_needs.insert(Need::FloatControls(bits));
                self.set_mode(entry, ExecutionMode::SignedZeroInfNanPreserve, &[bits.into()]);
                self.set_mode(entry, ExecutionMode::RoundingModeRTE, &[bits.into()]);
                let keeps_denormals = match ty {
                    // OpenCL C lets a device flush these, whatever clang's attributes say.
                    Type::F32 => {
                        self.cx.opencl_version.is_none() && decl.settings.f32_denormals() == Denormals::Keep
                    }
                    _ => decl.settings.denormals() == Denormals::Keep,
                };
                if keeps_denormals {
                    self.asm.require(Capability::DenormPreserve);
                    self.device_needs.insert(Need::Denormals(bits));
                    self.set_mode(entry, ExecutionMode::DenormPreserve, &[bits.into()]);
                }
            }
        }
    }

    fn set_mode(&mut self, entry: Id, mode: ExecutionMode, literals: &[u32]) {
        let operands =
            [IdRef(entry), mode.into()].into_iter().chain(literals.iter().copied().map(LiteralBit32));
        self.asm.push(Section::Modes, Op::ExecutionMode, operands);
    }

    pub(super) fn embed(&mut self, reflection: &mut Reflection) {
        /// SPIR-V's least limit on a string is 65,535 characters.
        const PIECE: usize = 60_000;
        let needs = self.asm.capabilities().map(Need::Capability).chain(self.device_needs.iter().copied());
        needs.for_each(|need| reflection.add_need(need));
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
