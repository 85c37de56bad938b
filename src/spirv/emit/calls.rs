//! Calls: to functions, and those that stand for an instruction.

use rspirv::dr::Operand::{self, IdMemorySemantics, IdRef, IdScope, LiteralBit32};
use rspirv::grammar::{LogicalOperand, OPENCL_STD_100_INSTRUCTION_TABLE, OperandKind, OperandQuantifier};
use rspirv::spirv::{
    self, Capability, Decoration, GroupOperation, ImageOperands, MemorySemantics, Op as Spv,
};

use super::assembler::{Id, Ids, Operands};
use super::body::Body;
use crate::mir::generic::CallSite;
use crate::mir::{Const, Fault, Inst, Param, Signature, Symbol, Type, Value};
use crate::spirv::native::Native;
use crate::spirv::target::Version;
use crate::spirv::vulkan::ImageDescriptor;
use crate::spirv::vulkan::reflection::Need;

impl Body<'_, '_> {
    pub(super) fn write_call(&mut self, inst: Inst, site: CallSite) {
        let f = self.f;
        let (signature, args) = (self.e.cx.signature(site.signature), &f.args(inst)[1..]);
        let Some(callee) = f.callee(inst) else {
            self.e.asm.refuse("an indirect call");
            return;
        };
        let id = match self.e.natives[callee] {
            None => self.call_function(callee, signature, args),
            Some(native) => self.call_native(native, signature, args).unwrap_or_else(|| {
                let message =
                    format!("these are not the operands of `{}`, or one must be constant", native.name());
                self.e.asm.fail(Fault::invalid(message, f.loc(inst)))
            }),
        };
        if let &[result] = f.defs(inst) {
            match signature.result.pointee.filter(|_| self.e.natives[callee].is_some()) {
                Some(pointee) => {
                    self.values[result] = super::Pointer { id, pointee: self.e.pointee_ty(pointee) }
                }
                None => self.bind(result, id),
            }
        }
    }

    fn call_function(&mut self, callee: Symbol, site: &Signature, args: &[Value]) -> Id {
        let cx = self.e.cx;
        let name = &cx.symbols[callee].name;
        let Some(decl) = cx.symbols[callee].as_function() else {
            return self.e.asm.refuse(format_args!("a call to the variable `@{name}`"));
        };
        let declared = cx.signature(decl.signature);
        let types = |signature: &Signature| -> Vec<Type> {
            signature.params.iter().chain([&signature.result]).map(|param| param.ty).collect()
        };
        if types(declared) != types(site) {
            return self.e.asm.refuse(format_args!("a call whose type differs from that of `@{name}`"));
        }
        if declared.conv.is_kernel() {
            return self.e.asm.refuse(format_args!("a call to the kernel `@{name}` that cannot be inlined"));
        }
        self.needs.symbols.insert(callee);
        let mut operands = Ids::from_elem(self.e.function(callee, decl), 1);
        for (param, &arg) in declared.params.iter().zip(args) {
            operands.push(if let Type::Ptr(_) = param.ty {
                let pointee = self.e.param_pointee(param);
                self.pointer_to(arg, pointee)
            } else {
                self.operand(arg)
            });
        }
        self.compute(Spv::FunctionCall, declared.result.ty, &operands)
    }

    /// Fails if the arguments do not fit the instruction's grammar.
    fn call_native(&mut self, native: Native, signature: &Signature, args: &[Value]) -> Option<Id> {
        let (f, ty) = (self.f, signature.result.ty);
        Some(match native {
            Native::BuiltIn(which) => {
                let variable = self.e.built_in(which, ty);
                self.needs.interface.insert(variable);
                self.compute(Spv::Load, ty, &[variable])
            }
            Native::OpenCl(op) => {
                let row = OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(op as u32)?;
                let operands = self.native_operands(row.operands, &signature.params, args)?;
                self.extended(op as u32, ty, operands)
            }
            Native::Rounded(op, mode) => {
                let id = self.call_native(Native::Core(op), signature, args)?;
                self.e.asm.decorate(id, Decoration::FPRoundingMode, [mode.into()]);
                id
            }
            Native::Core(Spv::SpecConstant) => {
                let (&[spec_id, default], Type::Int(_) | Type::Float(_)) = (args, ty) else { return None };
                self.e.spec_constant(f.as_bits(spec_id)?.try_into().ok()?, ty, f.as_bits(default)?)
            }
            Native::Core(Spv::AccessChain) => {
                let (&base, indices) = args.split_first()?;
                let operands = [&[self.pointer(base, None).id], &*self.operands(indices)].concat();
                let pointee = self.e.pointee_ty(signature.result.pointee?);
                self.derive(Spv::AccessChain, ty.addr_space()?, pointee, &operands).id
            }
            Native::Core(op)
                if let Some(image) =
                    args.first().and_then(|&it| ImageDescriptor::of(self.e.cx, f.ty(it))) =>
            {
                self.call_on_image(op, image, ty, args)?
            }
            Native::Core(op) => self.call_core(op, signature, args)?,
        })
    }

    fn call_core(&mut self, op: Spv, signature: &Signature, args: &[Value]) -> Option<Id> {
        let (row, result) = (self.e.asm.grammar_of(op), signature.result);
        let has_result = row.operands.first().is_some_and(|first| first.kind == OperandKind::IdResultType);
        if has_result == (result.ty == Type::Void) {
            return None;
        }
        let grammar = &row.operands[if has_result { 2 } else { 0 }..];
        let operands = self.native_operands(grammar, &signature.params, args)?;
        let is_clustered = operands.contains(&GroupOperation::ClusteredReduce.into());
        self.e.require_one_of(if is_clustered {
            &[Capability::GroupNonUniformClustered]
        } else {
            row.capabilities
        });
        let is_extended = |param: &Param| !matches!(param.ty.lane(), Type::I1 | Type::I32 | Type::F32);
        let is_collective = row.opname.starts_with("GroupNonUniform");
        if is_collective && signature.params.iter().any(is_extended) {
            self.e.device_needs.insert(Need::Feature("shaderSubgroupExtendedTypes"));
        }
        match (op, args.first().and_then(|&first| self.f.as_const(first))) {
            (Spv::SelectionMerge | Spv::LoopMerge, Some(&Const::BlockAddress(merge))) => {
                self.outer_merge.get_or_insert(merge);
            }
            (_, Some(&Const::Bits(scope))) if is_collective || op == Spv::ControlBarrier => {
                self.needs.reconvergence |=
                    scope == spirv::Scope::Subgroup as u64 && self.outer_merge.is_some();
            }
            _ => {}
        }
        Some(match (op, result.ty, result.pointee) {
            (_, Type::Void, _) => {
                self.statement(op, operands);
                0
            }
            (Spv::ConstantSampler, ty, _) => {
                let ty = self.e.ty(ty);
                self.e.asm.share(op, Some(ty), operands)
            }
            (_, Type::Ptr(space), Some(pointee)) => {
                let pointee = self.e.pointee_ty(pointee);
                let ty = self.e.pointer_ty(space, pointee);
                self.define(op, ty, operands)
            }
            (_, ty, _) => self.compute_from(op, ty, operands),
        })
    }

    /// Writes each argument as the grammar asks: as an id, a scope, semantics or a literal.
    fn native_operands(
        &mut self,
        grammar: &[LogicalOperand],
        params: &[Param],
        args: &[Value],
    ) -> Option<Operands> {
        let required = grammar.iter().filter(|operand| operand.quantifier == OperandQuantifier::One).count();
        let is_open = grammar.last().is_some_and(|last| {
            last.quantifier == OperandQuantifier::ZeroOrMore || last.kind == OperandKind::ImageOperands
        });
        if args.len() < required || args.len() > grammar.len() && !is_open {
            return None;
        }
        let mut operands = Operands::new();
        for (index, &arg) in args.iter().enumerate() {
            let bits = self.f.as_bits(arg).map(|bits| bits as u32);
            let kind = grammar.get(index).map_or(OperandKind::IdRef, |operand| operand.kind);
            let pointee = params.get(index).and_then(|param| param.pointee);
            operands.push(match (kind, self.f.as_const(arg), pointee) {
                (_, Some(&Const::BlockAddress(block)), _) => IdRef(self.labels[block]),
                (OperandKind::IdRef, _, Some(pointee)) => {
                    let pointee = self.e.pointee_ty(pointee);
                    IdRef(self.pointer_to(arg, pointee))
                }
                (OperandKind::IdRef, ..) => IdRef(self.operand(arg)),
                (OperandKind::IdScope, ..) => IdScope(self.scope_operand(spirv::Scope::from_u32(bits?)?)),
                (OperandKind::IdMemorySemantics, ..) => {
                    IdMemorySemantics(self.semantics_operand(MemorySemantics::from_bits(bits?)?))
                }
                (OperandKind::ImageOperands, ..)
                    if self.e.target.version < Version(4) || !self.e.target.is_version_chosen =>
                {
                    let mask = ImageOperands::from_bits(bits?)?
                        - ImageOperands::SIGN_EXTEND
                        - ImageOperands::ZERO_EXTEND;
                    if mask.is_empty() {
                        break;
                    }
                    mask.into()
                }
                _ => literal(kind, bits?)?,
            });
        }
        Some(operands)
    }
}

/// None if `bits` is no value of that kind.
fn literal(kind: OperandKind, bits: u32) -> Option<Operand> {
    Some(match kind {
        OperandKind::LiteralInteger => LiteralBit32(bits),
        OperandKind::FPRoundingMode => spirv::FPRoundingMode::from_u32(bits)?.into(),
        OperandKind::GroupOperation => GroupOperation::from_u32(bits)?.into(),
        OperandKind::ImageOperands => ImageOperands::from_bits(bits)?.into(),
        OperandKind::LoopControl => spirv::LoopControl::from_bits(bits)?.into(),
        OperandKind::MatrixMultiplyAccumulateOperands => {
            spirv::MatrixMultiplyAccumulateOperands::from_bits(bits)?.into()
        }
        OperandKind::MemoryAccess => spirv::MemoryAccess::from_bits(bits)?.into(),
        OperandKind::PackedVectorFormat => spirv::PackedVectorFormat::from_u32(bits)?.into(),
        OperandKind::SamplerAddressingMode => spirv::SamplerAddressingMode::from_u32(bits)?.into(),
        OperandKind::SamplerFilterMode => spirv::SamplerFilterMode::from_u32(bits)?.into(),
        OperandKind::SelectionControl => spirv::SelectionControl::from_bits(bits)?.into(),
        OperandKind::StorageClass => spirv::StorageClass::from_u32(bits)?.into(),
        _ => return None,
    })
}
