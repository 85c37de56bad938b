//! What a kernel's declaration says: its arguments and its work-group size.

use super::isa::Subtarget;
use super::object::{Access, AddressSpace, Argument, ArgumentKind, Arguments, Qualifiers};
use super::platform::LAUNCH;
use crate::mir::{AddrSpace, Context, Fault, FunctionDecl, KernelArgInfo, Param, ParamAttrs, Symbol, Type};

pub(crate) const FLAT: AddrSpace = AddrSpace(0);
pub(crate) const GLOBAL: AddrSpace = AddrSpace(1);
pub(crate) const LOCAL: AddrSpace = AddrSpace(3);
pub(crate) const CONSTANT: AddrSpace = AddrSpace(4);
pub(crate) const PRIVATE: AddrSpace = AddrSpace(5);
/// A buffer's descriptor and an offset into it.
pub(crate) const FAT_POINTER: AddrSpace = AddrSpace(7);
pub(crate) const DESCRIPTOR: AddrSpace = AddrSpace(8);
/// A fat pointer with an index as well.
pub(crate) const STRIDED_POINTER: AddrSpace = AddrSpace(9);

/// Far more than a runtime accepts, and within the reach of a scalar load's offset.
const LARGEST_ARGUMENTS: u64 = 1 << 19;

/// Lays out the explicit arguments.
pub(crate) fn arguments(cx: &Context, kernel: Symbol) -> Result<Arguments, Fault> {
    let decl = cx.decl(kernel);
    let mut arguments = Arguments::default();
    let (params, mut end) = (&cx.signature(decl.signature).params, 0);
    arguments.explicit.reserve_exact(params.len());
    for (index, param) in params.iter().enumerate() {
        let in_place = param.pointee.filter(|_| param.attrs.contains(ParamAttrs::BY_REF));
        let ty = in_place.unwrap_or(param.ty);
        let align = in_place.and(param.align).unwrap_or_else(|| cx.layout.align_of(ty));
        let (offset, size) = (align.round_up(end), cx.layout.size_of(ty));
        end = offset.saturating_add(size);
        if end.max(align.bytes()) > LARGEST_ARGUMENTS {
            let what = "the size of a kernel's arguments in bytes";
            return Err(Fault::limit(what, LARGEST_ARGUMENTS, cx.symbols[kernel].loc));
        }
        let info = decl.kernel_args.get(index);
        let kind = if in_place.is_some() { ArgumentKind::Value } else { kind_of(param, info) };
        arguments.explicit.push(Argument::new(offset as u32, size as u32, align.bytes() as u32, kind));
    }
    Ok(arguments)
}

/// The same, with all that the metadata says about each.
pub(super) fn described_arguments(cx: &Context, kernel: Symbol) -> Result<Arguments, Fault> {
    let (decl, mut arguments) = (cx.decl(kernel), arguments(cx, kernel)?);
    for (index, (argument, param)) in
        arguments.explicit.iter_mut().zip(&cx.signature(decl.signature).params).enumerate()
    {
        describe(argument, param, decl.kernel_args.get(index).unwrap_or(&KernelArgInfo::default()));
    }
    Ok(arguments)
}

fn kind_of(param: &Param, info: Option<&KernelArgInfo>) -> ArgumentKind {
    match (info.map(|info| info.base_type_name.as_str()), param.ty) {
        (Some("sampler_t"), _) => ArgumentKind::Sampler,
        (Some(name), Type::Ptr(_)) if name.starts_with("image") && name.ends_with("_t") => {
            ArgumentKind::Image
        }
        (_, Type::Ptr(LOCAL)) => {
            ArgumentKind::Local { pointee_align: param.align.map_or(1, |align| align.bytes() as u32) }
        }
        (_, Type::Ptr(FLAT)) => ArgumentKind::Buffer(AddressSpace::Generic),
        (_, Type::Ptr(GLOBAL)) => ArgumentKind::Buffer(AddressSpace::Global),
        (_, Type::Ptr(CONSTANT)) => ArgumentKind::Buffer(AddressSpace::Constant),
        _ => ArgumentKind::Value,
    }
}

fn describe(argument: &mut Argument, param: &Param, info: &KernelArgInfo) {
    let text = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    (argument.name, argument.type_name) = (text(&info.name), text(&info.type_name));
    argument.access = match info.access.as_str() {
        "read_only" => Some(Access::ReadOnly),
        "write_only" => Some(Access::WriteOnly),
        "read_write" => Some(Access::ReadWrite),
        _ => None,
    };
    if param.attrs.contains(ParamAttrs::NO_ALIAS) {
        let promises = [(ParamAttrs::NO_WRITE, Access::ReadOnly), (ParamAttrs::NO_READ, Access::WriteOnly)];
        argument.actual_access =
            promises.into_iter().find(|(attr, _)| param.attrs.contains(*attr)).map(|it| it.1);
    }
    let qualifier = |word: &str| Qualifiers::from_name(&word.to_ascii_uppercase());
    argument.qualifiers = info.qualifiers.split_ascii_whitespace().filter_map(qualifier).collect();
}

/// How many waves of this kernel must fit on one SIMD at once, for a whole work-group to be resident.
pub(crate) fn least_occupancy(decl: &FunctionDecl, subtarget: Subtarget) -> u16 {
    LAUNCH.largest_group_of(decl).div_ceil(subtarget.wave.lanes()).div_ceil(subtarget.simds()) as u16
}
