//! Types and scalar constants.

use rspirv::dr::Operand::{self, IdRef, LiteralBit32, LiteralBit64, LiteralSpecConstantOpInteger};
use rspirv::spirv::{AccessQualifier, Capability, Decoration, Dim, ImageFormat, Op, StorageClass};

use super::Emitter;
use smallvec::smallvec;

use super::assembler::{Id, Operands, Section, ids};
use crate::lower::legality::{Legality, Support};
use crate::mir::{AddrSpace, Aggregate, FloatKind, Opaque, Scalar, Type};
use crate::spirv::vulkan::SpecArray;

/// How a variable's memory is declared: as `count` of a type that SPIR-V has. Accesses cast their
/// pointer, so only the size matters, but drivers do best with the type that accesses use.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub(super) element: Type,
    pub(super) count: u64,
}

impl Emitter<'_> {
    /// The type of a value. A pointer points to bytes.
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        self.types.get(&ty).copied().unwrap_or_else(|| {
            let id = self.declare_type(ty);
            self.types.insert(ty, id);
            id
        })
    }

    fn declare_type(&mut self, ty: Type) -> Id {
        let cx = self.cx;
        let capability = match ty {
            Type::I8 => Some(Capability::Int8),
            Type::I16 => Some(Capability::Int16),
            Type::I64 => Some(Capability::Int64),
            Type::F16 => Some(Capability::Float16),
            Type::F64 => Some(Capability::Float64),
            Type::Vector(_, 8 | 16) => Some(Capability::Vector16),
            _ => None,
        };
        capability.into_iter().for_each(|capability| self.asm.require(capability));
        let (op, operands): (Op, Operands) = match ty {
            Type::Void => (Op::TypeVoid, smallvec![]),
            Type::I1 => (Op::TypeBool, smallvec![]),
            Type::Int(bits @ (8 | 16 | 32 | 64)) => {
                (Op::TypeInt, smallvec![LiteralBit32(bits.into()), LiteralBit32(0)])
            }
            Type::Float(kind) if kind != FloatKind::BFloat => {
                (Op::TypeFloat, smallvec![LiteralBit32(kind.bits().into())])
            }
            Type::Vector(lane, lanes) if self.target.vector(lane, lanes) == Support::Computed => {
                (Op::TypeVector, smallvec![IdRef(self.ty(lane.into())), LiteralBit32(lanes.into())])
            }
            Type::Ptr(space) => {
                let byte = self.ty(Type::I8);
                return self.pointer_ty(space, byte);
            }
            Type::Aggregate(id) => match &cx.types[id] {
                Aggregate::Array { length: 0, .. } => (Op::TypeStruct, smallvec![]),
                &Aggregate::Array { element, length } => {
                    let element = self.ty(element);
                    return self.array_ty(element, length);
                }
                Aggregate::Struct { fields, .. } => {
                    (Op::TypeStruct, fields.iter().map(|&field| IdRef(self.ty(field))).collect())
                }
            },
            Type::Opaque(id) if let Some(id) = self.opaque_ty(&cx.types[id]) => return id,
            _ => return self.asm.refuse(format_args!("a value of type `{}`", cx.types.display(ty))),
        };
        self.asm.share(op, None, operands)
    }

    fn opaque_ty(&mut self, opaque: &Opaque) -> Option<Id> {
        if self.target.is_vulkan() {
            return SpecArray::of(opaque).map(|array| self.spec_array_ty(&array));
        }
        let (op, capability) = match &*opaque.name {
            "spirv.Image" | "spirv.SignedImage" => return self.image_ty(opaque),
            "spirv.SampledImage" => {
                let image = self.image_ty(opaque)?;
                return Some(self.asm.share(Op::TypeSampledImage, None, [IdRef(image)]));
            }
            "spirv.Sampler" => (Op::TypeSampler, Capability::ImageBasic),
            "spirv.Event" => (Op::TypeEvent, Capability::Kernel),
            "spirv.ReserveId" => (Op::TypeReserveId, Capability::Pipes),
            "spirv.Queue" => (Op::TypeQueue, Capability::DeviceEnqueue),
            "spirv.DeviceEvent" => (Op::TypeDeviceEvent, Capability::DeviceEnqueue),
            "spirv.Pipe" => {
                let access = AccessQualifier::from_u32(*opaque.ints.first()?)?;
                self.asm.require(Capability::Pipes);
                return Some(self.asm.share(Op::TypePipe, None, [access.into()]));
            }
            _ => return None,
        };
        self.asm.require(capability);
        Some(self.asm.share(op, None, []))
    }

    fn image_ty(&mut self, opaque: &Opaque) -> Option<Id> {
        let (
            &[texel],
            &[dim, depth @ ..=2, arrayed @ ..=1, multisampled @ ..=1, sampled @ ..=2, format, access],
        ) = (&*opaque.types, &*opaque.ints)
        else {
            return None;
        };
        let (dim, access) = (Dim::from_u32(dim)?, AccessQualifier::from_u32(access)?);
        self.asm.require(Capability::ImageBasic);
        match dim {
            Dim::Dim1D => self.asm.require(Capability::Sampled1D),
            Dim::DimBuffer => self.asm.require(Capability::SampledBuffer),
            _ => {}
        }
        if access == AccessQualifier::ReadWrite {
            self.asm.require(Capability::ImageReadWrite);
        }
        let mut operands = vec![IdRef(self.ty(texel)), dim.into()];
        operands.extend([depth, arrayed, multisampled, sampled].map(LiteralBit32));
        operands.extend([ImageFormat::from_u32(format)?.into(), access.into()]);
        Some(self.asm.share(Op::TypeImage, None, operands))
    }

    /// An array whose length the host sets through specialisation constants.
    fn spec_array_ty(&mut self, array: &SpecArray) -> Id {
        let word = self.ty(Type::I32);
        let stride = self.cx.layout.size_of(array.element) as u32;
        let mut bytes = self.word(array.fixed_bytes + (stride - 1));
        for &id in &array.size_ids {
            let size = self.spec_constant(id, Type::I32, 0);
            bytes = self.spec_operation(Op::IAdd, word, &[bytes, size]);
        }
        // No array is empty.
        let (stride, one, boolean) = (self.word(stride), self.word(1), self.ty(Type::I1));
        let is_empty = self.spec_operation(Op::ULessThan, boolean, &[bytes, stride]);
        let length = self.spec_operation(Op::UDiv, word, &[bytes, stride]);
        let length = self.spec_operation(Op::Select, word, &[is_empty, one, length]);
        let element = self.ty(array.element);
        self.asm.share(Op::TypeArray, None, ids(&[element, length]))
    }

    pub(super) fn array_ty(&mut self, element: Id, length: u64) -> Id {
        let length = self.scalar(if length > u32::MAX.into() { Type::I64 } else { Type::I32 }, length);
        self.asm.share(Op::TypeArray, None, ids(&[element, length]))
    }

    /// A block of `count` words, or of all that a buffer has, with an explicit layout that no other use may share.
    pub(super) fn block_ty(&mut self, word: Type, count: Option<u64>) -> Id {
        let operands: Vec<Id> =
            [self.ty(word)].into_iter().chain(count.map(|count| self.word(count as u32))).collect();
        let op = if count.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
        let array = self.asm.define(Section::Globals, op, None, ids(&operands));
        let block = self.asm.define(Section::Globals, Op::TypeStruct, None, [IdRef(array)]);
        self.asm.decorate(
            array,
            Decoration::ArrayStride,
            [LiteralBit32(self.cx.layout.size_of(word) as u32)],
        );
        self.asm.decorate(block, Decoration::Block, []);
        let first_member = [IdRef(block), LiteralBit32(0), Decoration::Offset.into(), LiteralBit32(0)];
        self.asm.push(Section::Decorations, Op::MemberDecorate, first_member);
        block
    }

    pub(super) fn storage_class(&mut self, space: AddrSpace) -> StorageClass {
        self.target.storage_class(space).unwrap_or_else(|| {
            self.asm.refuse(format_args!("address space {}", space.0));
            StorageClass::Function
        })
    }

    pub(super) fn pointer_ty(&mut self, space: AddrSpace, pointee: Id) -> Id {
        let class = self.storage_class(space);
        if class == StorageClass::Generic {
            self.asm.require(Capability::GenericPointer);
        }
        self.asm.share(Op::TypePointer, None, [class.into(), IdRef(pointee)])
    }

    pub(super) fn storage(&self, ty: Type) -> Storage {
        let (mut element, mut count) = (ty, 1);
        while let Type::Aggregate(id) = element
            && let &Aggregate::Array { element: inner, length } = &self.cx.types[id]
        {
            (element, count) = (inner, length.saturating_mul(count));
        }
        let is_kept = match element {
            Type::Vector(lane, lanes) => {
                is_storable(lane) && self.target.vector(lane, lanes) == Support::Computed
            }
            _ => element.scalar().map_or(matches!(element, Type::Opaque(_)), is_storable),
        };
        if is_kept { Storage { element, count: count.max(1) } } else { self.integer_storage(ty, 8) }
    }

    /// Storage in the widest integers, of at most `widest` bytes, that a `ty` is aligned for.
    pub(super) fn integer_storage(&self, ty: Type, widest: u64) -> Storage {
        let unit = self.cx.layout.align_of(ty).bytes().min(widest);
        Storage { element: Type::Int(8 * unit as u16), count: (self.cx.layout.size_of(ty) / unit).max(1) }
    }

    pub(super) fn storage_ty(&mut self, Storage { element, count }: Storage) -> Id {
        let element = if element == Type::F16 && !self.target.is_vulkan() {
            // A device that cannot compute with halves still converts them to and from memory.
            self.asm.require(Capability::Float16Buffer);
            self.asm.share(Op::TypeFloat, None, [LiteralBit32(16)])
        } else {
            self.ty(element)
        };
        if count == 1 { element } else { self.array_ty(element, count) }
    }

    /// What a pointer to a `ty` in memory is declared to point to.
    pub(super) fn pointee_ty(&mut self, ty: Type) -> Id {
        match ty {
            // Vulkan's arrays are indexed as declared, also those of one element.
            Type::Aggregate(_) if self.target.is_vulkan() => self.ty(ty),
            _ => self.storage_ty(self.storage(ty)),
        }
    }

    pub(super) fn word(&mut self, value: u32) -> Id {
        self.scalar(Type::I32, value.into())
    }

    /// A boolean, integer or float constant, or a vector of equal ones.
    pub(super) fn scalar(&mut self, ty: Type, bits: u64) -> Id {
        let id = Some(self.ty(ty));
        match ty {
            Type::I1 => self.asm.share(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, id, []),
            Type::Vector(lane, lanes) => {
                let lanes = std::iter::repeat_n(IdRef(self.scalar(lane.into(), bits)), lanes.into());
                self.asm.share(Op::ConstantComposite, id, lanes)
            }
            _ => self.asm.share(Op::Constant, id, [self.literal(ty, bits)]),
        }
    }

    pub(super) fn literal(&self, ty: Type, bits: u64) -> Operand {
        let width = self.cx.layout.bits_of(ty).clamp(1, 64);
        let bits = bits & u64::MAX >> (64 - width);
        if width > 32 { LiteralBit64(bits) } else { LiteralBit32(bits as u32) }
    }

    /// What `op` makes of constants, once they are specialized.
    pub(super) fn spec_operation(&mut self, op: Op, ty: Id, operands: &[Id]) -> Id {
        let operands = [LiteralSpecConstantOpInteger(op)].into_iter().chain(ids(operands));
        self.asm.share(Op::SpecConstantOp, Some(ty), operands)
    }

    pub(super) fn spec_constant(&mut self, spec_id: u32, ty: Type, default: u64) -> Id {
        if let Some(&id) = self.spec_constants.get(&(spec_id, ty)) {
            return id;
        }
        let (op, operands) = match (ty, default) {
            (Type::I1, 0) => (Op::SpecConstantFalse, None),
            (Type::I1, _) => (Op::SpecConstantTrue, None),
            _ => (Op::SpecConstant, Some(self.literal(ty, default))),
        };
        let declared = self.ty(ty);
        let id = self.asm.define(Section::Globals, op, Some(declared), operands);
        self.asm.decorate(id, Decoration::SpecId, [LiteralBit32(spec_id)]);
        self.spec_constants.insert((spec_id, ty), id);
        id
    }
}

fn is_storable(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Int(8 | 16 | 32 | 64) | Scalar::Ptr(_))
        || matches!(scalar, Scalar::Float(kind) if kind != FloatKind::BFloat)
}
