//! The metadata note, which tells the runtime about each kernel and its arguments.

use std::borrow::Cow;

use rayon::prelude::*;
use rmp::encode;

use super::{Access, AddressSpace, Argument, ArgumentKind, Kernel, Program, Qualifiers};
use crate::amdgpu::isa::{Features, Generation};

pub(super) enum Node<'a> {
    Flag(bool),
    Number(u64),
    Text(Cow<'a, str>),
    List(Vec<Self>),
    Map(Vec<(&'static str, Self)>),
}

impl Node<'_> {
    /// As MessagePack.
    pub(super) fn encode(&self, out: &mut encode::ByteBuf) {
        match self {
            Self::Flag(flag) => _ = encode::write_bool(out, *flag),
            Self::Number(number) => _ = encode::write_uint(out, *number),
            Self::Text(text) => _ = encode::write_str(out, text),
            Self::List(items) => {
                _ = encode::write_array_len(out, items.len() as u32);
                items.iter().for_each(|item| item.encode(out));
            }
            Self::Map(entries) => {
                _ = encode::write_map_len(out, entries.len() as u32);
                for (key, value) in entries {
                    _ = encode::write_str(out, key);
                    value.encode(out);
                }
            }
        }
    }
}

/// A map of the entries that have a value. Like LLVM's, its keys must be sorted.
fn map<'a, const N: usize>(entries: [(&'static str, Option<Node<'a>>); N]) -> Node<'a> {
    debug_assert!(entries.is_sorted_by_key(|entry| entry.0));
    let mut present = Vec::with_capacity(entries.iter().filter(|entry| entry.1.is_some()).count());
    present.extend(entries.into_iter().filter_map(|(key, value)| Some((key, value?))));
    Node::Map(present)
}

fn flag<'a>(flag: bool) -> Option<Node<'a>> {
    Some(Node::Flag(flag))
}

fn number<'a>(number: impl Into<u64>) -> Option<Node<'a>> {
    Some(Node::Number(number.into()))
}

fn text<'a>(text: impl Into<Cow<'a, str>>) -> Option<Node<'a>> {
    Some(Node::Text(text.into()))
}

fn numbers<'a, const N: usize>(numbers: [u32; N]) -> Node<'a> {
    Node::List(numbers.map(|number| Node::Number(number.into())).into())
}

pub(super) fn metadata(program: &Program) -> Node<'_> {
    map([
        (
            "amdhsa.kernels",
            Some(Node::List(program.kernels.par_iter().map(|it| kernel(it, program)).collect())),
        ),
        (
            "amdhsa.printf",
            (!program.printf_formats.is_empty())
                .then(|| Node::List(program.printf_formats.iter().filter_map(text).collect())),
        ),
        ("amdhsa.target", text(program.target_id())),
        ("amdhsa.version", Some(numbers([1, 2]))),
    ])
}

fn kernel<'a>(kernel: &'a Kernel, program: &Program) -> Node<'a> {
    let Kernel { arguments, resources, .. } = kernel;
    let subtarget = kernel.code.subtarget;
    let hidden = arguments.hidden().map(|hidden| {
        map([
            (".offset", number(arguments.hidden_offset() + hidden.offset())),
            (".size", number(hidden.size())),
            (".value_kind", text(hidden.value_kind())),
        ])
    });
    map([
        (".agpr_count", subtarget.has(Features::MATRIX_CORES).then(|| Node::Number(resources.agprs.into()))),
        (".args", Some(Node::List(arguments.explicit.iter().map(argument).chain(hidden).collect()))),
        (".group_segment_fixed_size", number(resources.lds_bytes)),
        (".kernarg_segment_align", number(arguments.segment_align())),
        (".kernarg_segment_size", number(arguments.segment_size())),
        (".language", program.opencl_version.and(text("OpenCL C"))),
        (".language_version", program.opencl_version.map(numbers)),
        (".max_flat_workgroup_size", number(kernel.max_flat_workgroup_size)),
        (".name", text(kernel.name.as_str())),
        (".private_segment_fixed_size", number(resources.scratch_bytes)),
        (".reqd_workgroup_size", kernel.required_workgroup_size.map(numbers)),
        (".sgpr_count", number(kernel.all_sgprs())),
        (".sgpr_spill_count", number(resources.sgpr_spills)),
        (".symbol", text(kernel.descriptor_name())),
        (".uniform_work_group_size", kernel.uniform_workgroup_size.then_some(Node::Number(1))),
        (".uses_dynamic_stack", flag(resources.has_dynamic_stack)),
        (".vgpr_count", number(kernel.vector_registers())),
        (".vgpr_spill_count", number(resources.vgpr_spills)),
        (".wavefront_size", number(subtarget.wave.lanes())),
        (
            ".workgroup_processor_mode",
            (subtarget.chip.generation > Generation::Gfx9)
                .then(|| Node::Number(subtarget.spreads_groups.into())),
        ),
    ])
}

fn argument(argument: &Argument) -> Node<'_> {
    let (kind, address_space, pointee_align) = match argument.kind {
        ArgumentKind::Value => ("by_value", None, None),
        ArgumentKind::Buffer(AddressSpace::Generic) => ("global_buffer", text("generic"), None),
        ArgumentKind::Buffer(AddressSpace::Global) => ("global_buffer", text("global"), None),
        ArgumentKind::Buffer(AddressSpace::Constant) => ("global_buffer", text("constant"), None),
        ArgumentKind::Local { pointee_align } => {
            ("dynamic_shared_pointer", text("local"), number(pointee_align))
        }
        ArgumentKind::Image => ("image", None, None),
        ArgumentKind::Sampler => ("sampler", None, None),
    };
    let access = |access| match access {
        Access::ReadOnly => text("read_only"),
        Access::WriteOnly => text("write_only"),
        Access::ReadWrite => text("read_write"),
    };
    let qualifier = |qualifier| argument.qualifiers.contains(qualifier).then_some(Node::Flag(true));
    map([
        (".access", argument.access.and_then(access)),
        (".actual_access", argument.actual_access.and_then(access)),
        (".address_space", address_space),
        (".is_const", qualifier(Qualifiers::CONST)),
        (".is_restrict", qualifier(Qualifiers::RESTRICT)),
        (".is_volatile", qualifier(Qualifiers::VOLATILE)),
        (".name", argument.name.as_deref().and_then(text)),
        (".offset", number(argument.offset)),
        (".pointee_align", pointee_align),
        (".size", number(argument.size)),
        (".type_name", argument.type_name.as_deref().and_then(text)),
        (".value_kind", text(kind)),
    ])
}
