//! The metadata that MIR keeps. Readers skip all other nodes unread.

use crate::mir::{Context, Flags, FunctionDecl, KernelArgInfo};

/// An operand of a metadata tuple.
#[derive(Clone, Debug)]
pub(in crate::llvm) enum Operand {
    Int(u64),
    Float(f64),
    String(String),
    /// A node, by the number that its file gives it.
    Node(u64),
    Other,
}

type ArgField = fn(&mut KernelArgInfo) -> &mut String;

pub(in crate::llvm) const KERNEL_ARG_KINDS: [(&str, ArgField); 5] = [
    ("kernel_arg_access_qual", |arg| &mut arg.access),
    ("kernel_arg_type", |arg| &mut arg.type_name),
    ("kernel_arg_base_type", |arg| &mut arg.base_type_name),
    ("kernel_arg_type_qual", |arg| &mut arg.qualifiers),
    ("kernel_arg_name", |arg| &mut arg.name),
];

/// The attachments of an instruction whose presence is all that they say.
pub(in crate::llvm) const MARKERS: [(&str, Flags); 6] = [
    ("nontemporal", Flags::NONTEMPORAL),
    ("invariant.load", Flags::INVARIANT),
    ("amdgpu.noclobber", Flags::NOCLOBBER),
    ("amdgpu.no.fine.grained.memory", Flags::COARSE_GRAINED),
    ("amdgpu.no.remote.memory", Flags::NOT_REMOTE),
    ("amdgpu.ignore.denormal.mode", Flags::ANY_DENORMAL_MODE),
];

pub(in crate::llvm) fn marker_flags(kind: &[u8]) -> Flags {
    MARKERS.iter().find(|marker| marker.0.as_bytes() == kind).map_or(Flags::empty(), |marker| marker.1)
}

/// What `!fpmath` with these operands allows.
pub(in crate::llvm) fn accuracy_flags(node: &[Operand]) -> Flags {
    match node {
        [Operand::Float(2.5..), ..] => Flags::ULP_1 | Flags::ULP_2_5,
        [Operand::Float(1.0..), ..] => Flags::ULP_1,
        _ => Flags::empty(),
    }
}

/// What `!noalias.addrspace` with these operands promises. They are half-open ranges, which may wrap.
pub(in crate::llvm) fn excluded_space_flags(node: &[Operand]) -> Flags {
    const PRIVATE: u64 = 5;
    let has_private = |range: &[Operand]| match *range {
        [Operand::Int(start), Operand::Int(end)] => PRIVATE.wrapping_sub(start) < end.wrapping_sub(start),
        _ => false,
    };
    if node.chunks(2).any(has_private) { Flags::NOT_PRIVATE } else { Flags::empty() }
}

fn numbers<const N: usize>(node: &[Operand]) -> Option<[u32; N]> {
    let number =
        |operand: &Operand| if let Operand::Int(int) = *operand { int.try_into().ok() } else { None };
    node.iter().map(number).collect::<Option<Vec<u32>>>()?.try_into().ok()
}

/// Whether [`describe_function`] has a use for an attachment.
pub(in crate::llvm) fn describes_function(kind: &[u8]) -> bool {
    kind.starts_with(b"kernel_arg_")
        || matches!(kind, b"reqd_work_group_size" | b"work_group_size_hint" | b"intel_reqd_sub_group_size")
}

pub(in crate::llvm) fn describe_function(
    decl: &mut FunctionDecl,
    params: usize,
    kind: &[u8],
    node: Vec<Operand>,
) {
    match kind {
        b"reqd_work_group_size" => decl.reqd_work_group_size = numbers(&node),
        b"work_group_size_hint" => decl.work_group_size_hint = numbers(&node),
        b"intel_reqd_sub_group_size" => decl.reqd_sub_group_size = numbers(&node).map(|[size]| size),
        _ => {
            let Some((_, field)) = KERNEL_ARG_KINDS.iter().find(|known| known.0.as_bytes() == kind) else {
                return;
            };
            decl.kernel_args.resize_with(params, KernelArgInfo::default);
            for (arg, operand) in decl.kernel_args.iter_mut().zip(node) {
                if let Operand::String(text) = operand {
                    *field(arg) = text;
                }
            }
        }
    }
}

/// Whether [`describe_module`] has a use for the nodes of this named metadata.
pub(in crate::llvm) fn describes_module(name: &[u8]) -> bool {
    matches!(name, b"llvm.module.flags" | b"opencl.ocl.version" | b"llvm.printf.fmts")
}

pub(in crate::llvm) fn describe_module(cx: &mut Context, name: &[u8], node: &[Operand]) {
    match (name, node) {
        (b"llvm.module.flags", [_, Operand::String(key), Operand::Int(value)]) => {
            cx.flags.push((key.clone(), *value))
        }
        (b"llvm.printf.fmts", [Operand::String(format)]) => cx.printf_formats.push(format.clone()),
        (b"opencl.ocl.version", _) => cx.opencl_version = cx.opencl_version.or(numbers(node)),
        _ => {}
    }
}
