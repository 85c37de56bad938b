//! Instructions that compute a number, a vector or an aggregate.

use rspirv::dr::Operand::LiteralBit32;
use rspirv::spirv::{
    Capability, Decoration, FPFastMathMode, GlslStd450Op as Glsl, Op as Spv, OpenclStd100Op as Ocl,
};
use smallvec::{SmallVec, smallvec};

use super::assembler::{Id, Ids, ids};
use super::body::Body;
use crate::lower::legality::Operation;
use crate::mir::{Const, Flags, Inst, Op, Type, Value};
use crate::spirv::select::{Selected, fma_feature, int_compare};
use crate::spirv::target::Version;
use crate::spirv::vulkan::reflection::Need;

impl Body<'_, '_> {
    pub(super) fn write_arithmetic(&mut self, inst: Inst) {
        let f = self.f;
        let operation @ Operation { op, ty, .. } = Operation::of(f, inst);
        let selected = match op {
            Op::Bitcast => Some(Selected::Core(Spv::Bitcast)),
            Op::BuildVector => Some(Selected::Core(Spv::CompositeConstruct)),
            _ => self.e.target.select(operation),
        };
        if let Some(Selected::Core(Spv::FmaKHR)) = selected {
            self.e.asm.require(Capability::FMAKHR);
            self.e.device_needs.insert(Need::Feature(fma_feature(ty)));
        }
        let id = match (selected, f.args(inst)) {
            (_, &[x]) if op == Op::Bitcast && f.ty(x) == ty => self.operand(x),
            (_, &[x, ones]) if op == Op::Xor && f.as_signed(ones) == Some(-1) => {
                let x = self.operand(x);
                self.compute(if ty.int_bits() == Some(1) { Spv::LogicalNot } else { Spv::Not }, ty, &[x])
            }
            (Some(Selected::Core(op)), args) => {
                let operands = self.operands(args);
                let id = self.compute(op, ty, &operands);
                self.decorate(id, inst);
                id
            }
            (Some(Selected::Extended(number)), args) => {
                let operands = self.operands(args);
                let id = self.extended(number, ty, ids(&operands));
                self.decorate(id, inst);
                id
            }
            (Some(Selected::Custom), _) => self.write_custom(inst, ty),
            (None, _) => self.refuse(inst),
        };
        if let Some(&result) = f.defs(inst).first() {
            self.bind(result, id);
        }
    }

    /// States what the flags of `inst` allow and promise.
    fn decorate(&mut self, id: Id, inst: Inst) {
        let (mut flags, is_vulkan) = (self.f.flags(inst), self.e.target.is_vulkan());
        if !self.takes_liberties {
            flags -= Flags::FAST_MATH;
        }
        match self.f.op(inst) {
            Op::Add | Op::Sub | Op::Mul | Op::Shl
                if !is_vulkan && self.e.target.version >= Version(4) && flags.contains(Flags::NSW) =>
            {
                self.e.asm.decorate(id, Decoration::NoSignedWrap, []);
            }
            // Mesa would also skip the rounding of a conversion that another undoes.
            Op::FAdd
            | Op::FSub
            | Op::FMul
            | Op::FDiv
            | Op::FMulAdd
            | Op::FpTrunc
            | Op::SiToFp
            | Op::UiToFp
                if is_vulkan && !flags.contains(Flags::CONTRACT | Flags::REASSOC) =>
            {
                self.e.asm.decorate(id, Decoration::NoContraction, []);
            }
            op @ (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv) if !is_vulkan => {
                self.needs.exact_floats |= op != Op::FDiv && !flags.contains(Flags::CONTRACT);
                let mut mode = FPFastMathMode::NONE;
                mode.set(FPFastMathMode::NOT_NAN, flags.contains(Flags::NNAN));
                mode.set(FPFastMathMode::NOT_INF, flags.contains(Flags::NINF));
                mode.set(FPFastMathMode::NSZ, flags.contains(Flags::NSZ));
                mode.set(FPFastMathMode::ALLOW_RECIP, flags.contains(Flags::ARCP));
                mode.set(FPFastMathMode::FAST, flags.contains(Flags::FAST_MATH));
                if !mode.is_empty() {
                    self.e.asm.decorate(id, Decoration::FPFastMathMode, [mode.into()]);
                }
            }
            _ => {}
        }
    }

    fn write_custom(&mut self, inst: Inst, ty: Type) -> Id {
        let f = self.f;
        match (f.op(inst), f.args(inst)) {
            (Op::Freeze, &[x]) if f.is_undef(x) => {
                let ty = self.e.ty(ty);
                self.e.asm.share(Spv::ConstantNull, Some(ty), [])
            }
            (Op::Freeze, &[x]) => self.operand(x),
            (Op::Select, args @ &[condition, ..]) => {
                let mut operands = self.operands(args);
                if self.e.target.version < Version(4) {
                    operands[0] = self.spread(operands[0], f.ty(condition), ty);
                }
                self.compute(Spv::Select, ty, &operands)
            }
            (op @ (Op::ZExt | Op::SExt), &[boolean]) => {
                self.boolean_as(ty, boolean, if op == Op::ZExt { 1 } else { !0 })
            }
            (Op::Trunc, &[x]) => {
                let operands = [self.operand(x), self.e.scalar(f.ty(x), 1)];
                let lowest = self.compute(Spv::BitwiseAnd, f.ty(x), &operands);
                self.compute(Spv::IEqual, ty, &[lowest, operands[1]])
            }
            (op @ (Op::FpToUiSat | Op::FpToSiSat), &[x]) => {
                let x = self.operand(x);
                let id = self.compute(
                    if op == Op::FpToUiSat { Spv::ConvertFToU } else { Spv::ConvertFToS },
                    ty,
                    &[x],
                );
                self.e.asm.decorate(id, Decoration::SaturatedConversion, []);
                id
            }
            (Op::PtrToInt, &[pointer]) => self.pointer_bits(pointer, ty),
            (Op::ICmp(cond), &[a, b]) => {
                let address = Type::Int(self.e.target.pointer_bits);
                let operands = [a, b].map(|pointer| self.pointer_bits(pointer, address));
                self.compute(int_compare(cond), ty, &operands)
            }
            (Op::FShl, &[x, _, amount]) => {
                let operands = self.operands(&[x, amount]);
                self.extended(Ocl::rotate as u32, ty, ids(&operands))
            }
            (op @ (Op::UMulH | Op::SMulH), args) => {
                let (word, operands) = (self.e.ty(ty), self.operands(args));
                let halves = self.e.asm.share(Spv::TypeStruct, None, ids(&[word; 2]));
                let op = if op == Op::UMulH { Spv::UMulExtended } else { Spv::SMulExtended };
                let product = self.define(op, halves, ids(&operands));
                self.compute_from(Spv::CompositeExtract, ty, ids(&[product]).chain([LiteralBit32(1)]))
            }
            (Op::Ctlz, &[x]) => {
                let x = self.operand(x);
                let operands = [self.e.scalar(ty, 31), self.extended(Glsl::FindUMsb as u32, ty, ids(&[x]))];
                self.compute(Spv::ISub, ty, &operands)
            }
            (Op::Cttz, &[x]) => {
                let x = self.operand(x);
                let operands = [self.e.scalar(ty, 32), self.extended(Glsl::FindILsb as u32, ty, ids(&[x]))];
                self.extended(Glsl::UMin as u32, ty, ids(&operands))
            }
            (op @ (Op::FLdexp | Op::FPowI), &[x, exponent]) => {
                let mut operands = self.operands(&[x, exponent]);
                operands[1] = self.spread(operands[1], f.ty(exponent), ty);
                self.extended(
                    if op == Op::FLdexp { Ocl::ldexp } else { Ocl::pown } as u32,
                    ty,
                    ids(&operands),
                )
            }
            (Op::FFrexp, &[x]) => self.write_frexp(x, f.defs(inst)[1]),
            _ => self.write_composite(inst, ty),
        }
    }

    /// Zero where `boolean` is false, and `bits` where it is true.
    fn boolean_as(&mut self, ty: Type, boolean: Value, bits: u64) -> Id {
        let operands = [self.operand(boolean), self.e.scalar(ty, bits), self.e.scalar(ty, 0)];
        self.compute(Spv::Select, ty, &operands)
    }

    /// Gives `id`, which is a `ty`, as many lanes as `shape` has.
    fn spread(&mut self, id: Id, ty: Type, shape: Type) -> Id {
        match ty.scalar() {
            Some(lane) if ty.lanes() != shape.lanes() => self.compute(
                Spv::CompositeConstruct,
                shape.with_lane(lane),
                &Ids::from_elem(id, shape.lanes().into()),
            ),
            _ => id,
        }
    }

    fn write_frexp(&mut self, x: Value, exponent: Value) -> Id {
        let pointee = self.e.ty(self.f.ty(exponent));
        let operands = [self.operand(x), self.variable(pointee, None).id];
        let fraction = self.extended(Ocl::frexp as u32, self.f.ty(x), ids(&operands));
        let stored = self.define(Spv::Load, pointee, ids(&operands[1..]));
        self.bind(exponent, stored);
        fraction
    }

    fn write_composite(&mut self, inst: Inst, ty: Type) -> Id {
        let f = self.f;
        let mut positions = SmallVec::<[u32; 16]>::new();
        let (op, operands) = match (f.op(inst), f.args(inst)) {
            (Op::ExtractValue(field), &[whole]) => {
                positions.push(field);
                (Spv::CompositeExtract, self.operands(&[whole]))
            }
            (Op::InsertValue(field), &[whole, part]) => {
                positions.push(field);
                (Spv::CompositeInsert, self.operands(&[part, whole]))
            }
            (Op::ExtractElement, &[vector, index]) => match self.lane(vector, index) {
                Ok(lane) => {
                    positions.push(lane);
                    (Spv::CompositeExtract, self.operands(&[vector]))
                }
                Err(index) => (Spv::VectorExtractDynamic, smallvec![self.operand(vector), index]),
            },
            (Op::InsertElement, &[vector, part, index]) => match self.lane(vector, index) {
                Ok(lane) => {
                    positions.push(lane);
                    (Spv::CompositeInsert, self.operands(&[part, vector]))
                }
                Err(index) => {
                    (Spv::VectorInsertDynamic, smallvec![self.operand(vector), self.operand(part), index])
                }
            },
            (Op::ShuffleVector, &[a, b, mask]) => {
                const ANY_LANE: u32 = u32::MAX;
                positions.resize(ty.lanes().into(), ANY_LANE);
                if let Some(Const::Composite(lanes)) = f.as_const(mask) {
                    for (position, &lane) in positions.iter_mut().zip(lanes) {
                        *position = f.as_bits(lane).map_or(ANY_LANE, |lane| lane as u32);
                    }
                }
                (Spv::VectorShuffle, self.operands(&[a, b]))
            }
            _ => return self.refuse(inst),
        };
        self.compute_from(op, ty, ids(&operands).chain(positions.into_iter().map(LiteralBit32)))
    }

    /// The lane that a constant `index` names, or else the id of the index. One past the end gives
    /// poison in MIR, for which any lane will do.
    fn lane(&mut self, vector: Value, index: Value) -> Result<u32, Id> {
        match self.f.as_bits(index) {
            Some(lane) => Ok(lane.min(u64::from(self.f.ty(vector).lanes()) - 1) as u32),
            None if self.f.ty(index) == Type::I1 => Err(self.boolean_as(Type::I32, index, 1)),
            None => Err(self.operand(index)),
        }
    }
}
