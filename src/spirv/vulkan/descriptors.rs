//! What a host binds to descriptor set 0. MIR has each as an opaque type, which holds all that its declaration needs.

use rspirv::spirv::{AccessQualifier, Dim};

use crate::mir::{Context, Opaque, Type};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub(crate) struct BufferUse: u32 {
        const WRITTEN = 1;
        /// Another descriptor may name the same memory.
        const ALIASED = 2;
        /// Work-items may pass values to each other through it.
        const COHERENT = 4;
    }
}

/// A storage buffer of words, as the type of a variable.
#[derive(Clone, Copy)]
pub(crate) struct BufferDescriptor {
    pub(crate) binding: u32,
    pub(crate) word: Type,
    pub(crate) uses: BufferUse,
}

impl BufferDescriptor {
    const NAME: &str = "lanec.Buffer";

    pub(crate) fn of(cx: &Context, ty: Type) -> Option<Self> {
        match fields(cx, ty, Self::NAME)? {
            (&[word @ (Type::I32 | Type::I64)], &[binding, uses]) => {
                Some(Self { binding, word, uses: BufferUse::from_bits(uses)? })
            }
            _ => None,
        }
    }

    pub(super) fn intern(self, cx: &mut Context) -> Type {
        let ints = [self.binding, self.uses.bits()].into();
        cx.types.intern_opaque(Opaque { name: Self::NAME.into(), types: [self.word].into(), ints })
    }
}

/// What an image's channels are read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Texel {
    Float,
    Signed,
    Unsigned,
}

/// An image. The zero of its type stands for it, so that no phi can ever carry one.
#[derive(Clone, Copy)]
pub(crate) struct ImageDescriptor {
    pub(crate) binding: u32,
    pub(crate) texel: Texel,
    pub(crate) dim: Dim,
    pub(crate) is_depth: bool,
    pub(crate) is_arrayed: bool,
    pub(crate) is_multisampled: bool,
    pub(crate) access: AccessQualifier,
}

impl ImageDescriptor {
    const NAME: &str = "lanec.Image";

    pub(crate) fn of(cx: &Context, ty: Type) -> Option<Self> {
        let (_, &[ref shape @ .., binding, texel]) = fields(cx, ty, Self::NAME)? else { return None };
        let texel = *[Texel::Float, Texel::Signed, Texel::Unsigned].get(texel as usize)?;
        Some(Self { texel, ..Self::with_shape(shape, binding)? })
    }

    /// For a parameter of one of OpenCL's image types.
    pub(super) fn of_parameter(cx: &Context, ty: Type, binding: u32) -> Option<Self> {
        let (_, shape) = fields(cx, ty, "spirv.Image").or_else(|| fields(cx, ty, "spirv.SignedImage"))?;
        Self::with_shape(shape, binding)
    }

    /// `shape` has the operands of `OpTypeImage`.
    fn with_shape(shape: &[u32], binding: u32) -> Option<Self> {
        let &[dim, depth, arrayed, multisampled, _, _, access] = shape else { return None };
        let dim = Dim::from_u32(dim)
            .filter(|dim| matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimBuffer))?;
        Some(Self {
            binding,
            texel: Texel::Float,
            dim,
            is_depth: depth == 1,
            is_arrayed: arrayed == 1,
            is_multisampled: multisampled == 1,
            access: AccessQualifier::from_u32(access)?,
        })
    }

    pub(super) fn intern(self, cx: &mut Context) -> Type {
        let [depth, arrayed, multisampled] =
            [self.is_depth, self.is_arrayed, self.is_multisampled].map(u32::from);
        let ints = [
            self.dim as u32,
            depth,
            arrayed,
            multisampled,
            0,
            0,
            self.access as u32,
            self.binding,
            self.texel as u32,
        ];
        cx.types.intern_opaque(Opaque { name: Self::NAME.into(), types: [].into(), ints: ints.into() })
    }

    pub(crate) fn is_storage(self) -> bool {
        self.access != AccessQualifier::ReadOnly
    }

    /// Without that of its layers.
    pub(super) fn axes(self) -> usize {
        match self.dim {
            Dim::Dim3D => 3,
            Dim::Dim2D => 2,
            _ => 1,
        }
    }

    pub(super) fn has_levels(self) -> bool {
        !(self.is_storage() || self.is_multisampled || self.dim == Dim::DimBuffer)
    }
}

pub(super) fn is_sampler(cx: &Context, ty: Type) -> bool {
    fields(cx, ty, "spirv.Sampler").is_some()
}

fn fields<'c>(cx: &'c Context, ty: Type, name: &str) -> Option<(&'c [Type], &'c [u32])> {
    let Type::Opaque(id) = ty else { return None };
    let opaque = &cx.types[id];
    (&*opaque.name == name).then_some((&*opaque.types, &*opaque.ints))
}
