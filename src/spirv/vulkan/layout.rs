//! Where a host puts each of a kernel's arguments.

use rspirv::spirv::Dim;

use super::descriptors::{ImageDescriptor, is_sampler};
use super::needs_addresses;
use super::reflection::{Argument, ArgumentBuffer, Kernel, Passing, View};
use super::specialization::local_size_id;
use crate::mir::{Aggregate, Context, Fault, Param, ParamAttrs, Symbol, Type};
use crate::spirv::target::{GLOBAL, LOCAL, PRIVATE};

/// What every device has room for.
const PUSH_CONSTANT_BYTES: u64 = 128;
/// OpenCL's least `CL_DEVICE_MAX_PARAMETER_SIZE` is 1024; CUDA's limit is this.
const ARGUMENT_BYTES: u64 = 32 << 10;

/// The type of an argument that the kernel gets a pointer to a copy of.
pub(super) fn copied_type(param: &Param) -> Option<Type> {
    param.pointee.filter(|_| param.attrs.contains(ParamAttrs::BY_VAL) && param.ty == Type::Ptr(PRIVATE))
}

/// The struct of the arguments, and descriptor set 0, as far as they are taken.
struct Layout<'c> {
    cx: &'c Context,
    end: u64,
    bindings: u32,
}

impl Layout<'_> {
    fn place(&mut self, ty: Type) -> u32 {
        let offset = self.cx.layout.align_of(ty).round_up(self.end);
        self.end = offset.saturating_add(self.cx.layout.size_of(ty));
        offset as u32
    }

    fn bind(&mut self) -> u32 {
        self.bindings += 1;
        self.bindings - 1
    }
}

pub(super) fn describe(
    cx: &Context,
    symbol: Symbol,
    uses_data: bool,
    is_portable: bool,
) -> Result<Kernel, Fault> {
    let (about, decl) = (&cx.symbols[symbol], cx.decl(symbol));
    let signature = cx.signature(decl.signature);
    if signature.result.ty != Type::Void || signature.variadic {
        return Err(Fault::invalid(
            "a kernel takes a fixed number of arguments and returns nothing",
            about.loc,
        ));
    }
    let (mut layout, mut arguments) = (Layout { cx, end: 0, bindings: 0 }, Vec::new());
    for (index, param) in signature.params.iter().enumerate() {
        let passing = match copied_type(param).unwrap_or(param.ty) {
            Type::Ptr(LOCAL) => Passing::Local { size_spec_id: local_size_id(index) },
            ty if is_sampler(cx, ty) => Passing::Sampler { offset: layout.place(Type::I32) },
            ty if let Some(image) = ImageDescriptor::of_parameter(cx, ty, 0) => Passing::Image {
                binding: layout.bind(),
                offset: layout.place(Type::I32),
                view: view(image),
                is_storage: image.is_storage(),
            },
            ty @ (Type::Opaque(_) | Type::Ptr(PRIVATE)) => {
                let construct =
                    format_args!("on Vulkan, a kernel parameter of type `{}`", cx.types.display(ty));
                return Err(Fault::unsupported(construct, about.loc));
            }
            Type::Ptr(_) if is_portable && copied_type(param).is_none() => {
                Passing::StorageBuffer { binding: layout.bind() }
            }
            ty if is_portable && holds_pointer(cx, ty) => {
                return Err(needs_addresses("a pointer within an argument", about.loc));
            }
            ty @ Type::Ptr(_) => Passing::Buffer { offset: layout.place(ty) },
            ty => Passing::Value { offset: layout.place(ty), size: cx.layout.size_of(ty) as u32 },
        };
        let info = decl.kernel_args.get(index).cloned().unwrap_or_default();
        let [name, type_name] =
            [info.name, info.base_type_name].map(|text| Some(text).filter(|text| !text.is_empty()));
        arguments.push(Argument { name, type_name, passing });
    }
    if layout.end > ARGUMENT_BYTES {
        return Err(Fault::limit("the size of a kernel's arguments in bytes", ARGUMENT_BYTES, about.loc));
    }

    let add_buffer = |layout: &mut Layout| match is_portable {
        true => (None, Some(layout.bind())),
        false => (Some(layout.place(Type::Ptr(GLOBAL))), None),
    };
    let fits =
        layout.end.next_multiple_of(8) + 8 * u64::from(uses_data && !is_portable) <= PUSH_CONSTANT_BYTES;
    let argument_buffer = (!fits).then(|| {
        let size = std::mem::take(&mut layout.end) as u32;
        let (address_offset, binding) = add_buffer(&mut layout);
        ArgumentBuffer { size, address_offset, binding }
    });
    let (module_data_offset, module_data_binding) =
        if uses_data { add_buffer(&mut layout) } else { (None, None) };
    Ok(Kernel {
        name: about.name.clone(),
        required_workgroup_size: decl.reqd_work_group_size,
        module_data_offset,
        module_data_binding,
        push_constant_size: layout.end.next_multiple_of(4) as u32,
        argument_buffer,
        local_memory_size: 0,
        arguments,
        requirements: Default::default(),
    })
}

fn holds_pointer(cx: &Context, ty: Type) -> bool {
    let Type::Aggregate(id) = ty else { return ty.addr_space().is_some() };
    match &cx.types[id] {
        &Aggregate::Array { element, .. } => holds_pointer(cx, element),
        Aggregate::Struct { fields, .. } => fields.iter().any(|&field| holds_pointer(cx, field)),
    }
}

fn view(image: ImageDescriptor) -> View {
    match (image.dim, image.is_arrayed, image.is_multisampled) {
        (Dim::DimBuffer, ..) => View::Buffer,
        (Dim::Dim3D, ..) => View::Volume,
        (Dim::Dim1D, false, _) => View::Line,
        (Dim::Dim1D, true, _) => View::Lines,
        (_, false, false) => View::Plane,
        (_, true, false) => View::Planes,
        (_, false, true) => View::SampledPlane,
        (_, true, true) => View::SampledPlanes,
    }
}
