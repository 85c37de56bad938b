//! Vulkan's descriptors: storage buffers, images, and the instructions on images.

use rspirv::dr::Operand::{self, IdRef, LiteralBit32};
use rspirv::spirv::{
    AccessQualifier, Capability, Decoration, Dim, ImageFormat, ImageOperands, Op as Spv, StorageClass,
};

use super::Emitter;
use super::assembler::{Id, Operands, Section};
use super::body::Body;
use crate::mir::{Type, Value};
use crate::spirv::target::Version;
use crate::spirv::vulkan::reflection::Need;
use crate::spirv::vulkan::{BufferDescriptor, BufferUse, ImageDescriptor, Texel};

impl Emitter<'_> {
    pub(super) fn decorate_buffer(&mut self, variable: Id, buffer: BufferDescriptor) {
        self.bind_descriptor(variable, buffer.binding);
        for (decoration, holds) in [
            (Decoration::NonWritable, !buffer.uses.contains(BufferUse::WRITTEN)),
            (Decoration::Aliased, buffer.uses.contains(BufferUse::ALIASED)),
            (Decoration::Coherent, buffer.uses.contains(BufferUse::COHERENT)),
        ] {
            if holds {
                self.asm.decorate(variable, decoration, []);
            }
        }
    }

    fn bind_descriptor(&mut self, variable: Id, binding: u32) {
        self.asm.decorate(variable, Decoration::DescriptorSet, [LiteralBit32(0)]);
        self.asm.decorate(variable, Decoration::Binding, [LiteralBit32(binding)]);
    }

    /// The only signed type in a module: before SPIR-V 1.4, nothing else tells how channels are extended.
    fn channel_ty(&mut self, texel: Texel) -> Id {
        match texel {
            Texel::Float => self.ty(Type::F32),
            Texel::Unsigned => self.ty(Type::I32),
            Texel::Signed => self.asm.share(Spv::TypeInt, None, [32, 1].map(LiteralBit32)),
        }
    }

    fn vulkan_image_ty(&mut self, image: ImageDescriptor) -> Id {
        match (image.dim, image.is_storage()) {
            (Dim::Dim1D, false) => self.asm.require(Capability::Sampled1D),
            (Dim::Dim1D, true) => self.asm.require(Capability::Image1D),
            (Dim::DimBuffer, false) => self.asm.require(Capability::SampledBuffer),
            (Dim::DimBuffer, true) => self.asm.require(Capability::ImageBuffer),
            _ if image.is_storage() && image.is_multisampled => {
                _ = self.asm.refuse("writing a multisampled image")
            }
            _ => {}
        }
        let mut operands = vec![IdRef(self.channel_ty(image.texel)), image.dim.into()];
        let usage = if image.is_storage() { 2 } else { 1 };
        operands.extend([0, image.is_arrayed.into(), image.is_multisampled.into(), usage].map(LiteralBit32));
        operands.push(ImageFormat::Unknown.into());
        self.asm.share(Spv::TypeImage, None, operands)
    }

    fn image_variable(&mut self, key: Type, image: ImageDescriptor, ty: Id) -> Id {
        if let Some(&variable) = self.images.get(&key) {
            return variable;
        }
        let class = Operand::from(StorageClass::UniformConstant);
        let pointer = self.asm.share(Spv::TypePointer, None, [class.clone(), IdRef(ty)]);
        let variable = self.asm.define(Section::Globals, Spv::Variable, Some(pointer), [class]);
        self.bind_descriptor(variable, image.binding);
        match image.access {
            AccessQualifier::WriteOnly => self.asm.decorate(variable, Decoration::NonReadable, []),
            AccessQualifier::ReadWrite if self.target.is_portable() => {
                self.asm.decorate(variable, Decoration::Coherent, [])
            }
            _ => {}
        }
        self.images.insert(key, variable);
        variable
    }
}

impl Body<'_, '_> {
    /// `args` start with the image, and may end with a mask and its one operand.
    pub(super) fn call_on_image(
        &mut self,
        op: Spv,
        image: ImageDescriptor,
        ty: Type,
        args: &[Value],
    ) -> Option<Id> {
        let image_ty = self.e.vulkan_image_ty(image);
        let variable = self.e.image_variable(self.f.ty(args[0]), image, image_ty);
        if self.e.target.version >= Version(4) {
            self.needs.interface.insert(variable);
        }
        let mut operands = Operands::from_elem(IdRef(self.define(Spv::Load, image_ty, [IdRef(variable)])), 1);
        let channel = self.e.channel_ty(image.texel);
        let texel_ty = self.e.asm.share(Spv::TypeVector, None, [IdRef(channel), LiteralBit32(4)]);
        let (mut mask, mut detail) = (ImageOperands::NONE, None);
        match (op, &args[1..]) {
            (Spv::ImageWrite, &[place, texel]) => {
                let mut texel = self.operand(texel);
                if image.texel == Texel::Signed {
                    texel = self.define(Spv::Bitcast, texel_ty, [IdRef(texel)]);
                }
                operands.extend([self.operand(place), texel].map(IdRef));
                self.use_without_format(
                    Capability::StorageImageWriteWithoutFormat,
                    "shaderStorageImageWriteWithoutFormat",
                );
            }
            (Spv::ImageRead | Spv::ImageFetch, &[place, ref rest @ ..]) => {
                operands.push(IdRef(self.operand(place)));
                if let &[bits, operand] = rest {
                    (mask, detail) = (
                        ImageOperands::from_bits(self.f.as_bits(bits)? as u32)?,
                        Some(self.operand(operand)),
                    );
                }
                if op == Spv::ImageRead {
                    self.use_without_format(
                        Capability::StorageImageReadWithoutFormat,
                        "shaderStorageImageReadWithoutFormat",
                    );
                }
            }
            (_, rest) => {
                self.e.asm.require(Capability::ImageQuery);
                operands.extend(self.operands(rest).into_iter().map(IdRef));
                return Some(self.compute_from(op, ty, operands));
            }
        }
        // Only such accesses are ordered by barriers.
        mask.set(
            ImageOperands::NON_PRIVATE_TEXEL,
            image.access == AccessQualifier::ReadWrite && !self.e.target.is_portable(),
        );
        operands.extend((!mask.is_empty()).then_some(mask.into()).into_iter().chain(detail.map(IdRef)));
        if op == Spv::ImageWrite {
            self.statement(op, operands);
            return Some(0);
        }
        let texel = self.define(op, texel_ty, operands);
        Some(if image.texel == Texel::Signed { self.compute(Spv::Bitcast, ty, &[texel]) } else { texel })
    }

    /// From Vulkan 1.3 on, each format says whether it allows that.
    fn use_without_format(&mut self, capability: Capability, feature: &'static str) {
        self.e.asm.require(capability);
        if self.e.target.is_portable() {
            self.e.device_needs.insert(Need::Feature(feature));
        }
    }
}
