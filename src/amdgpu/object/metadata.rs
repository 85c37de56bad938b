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

/// A map of the entries that have a value. Like LLVM's, its keys are sorted.
fn map<'a, const N: usize>(entries: [(&'static str, Option<Node<'a>>); N]) -> Node<'a> {
    let mut present = Vec::with_capacity(N);
    present.extend(entries.into_iter().filter_map(|(key, value)| Some((key, value?))));
    present.sort_unstable_by_key(|entry| entry.0);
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
        ("amdhsa.version", Some(numbers([1, 2]))),
        ("amdhsa.target", text(program.target_id())),
        (
            "amdhsa.printf",
            (!program.printf_formats.is_empty())
                .then(|| Node::List(program.printf_formats.iter().filter_map(text).collect())),
        ),
        (
            "amdhsa.kernels",
            Some(Node::List(program.kernels.par_iter().map(|it| kernel(it, program)).collect())),
        ),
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
        (".name", text(kernel.name.as_str())),
        (".symbol", text(kernel.descriptor_name())),
        (".language", program.opencl_version.and(text("OpenCL C"))),
        (".language_version", program.opencl_version.map(numbers)),
        (".args", Some(Node::List(arguments.explicit.iter().map(argument).chain(hidden).collect()))),
        (".kernarg_segment_size", number(arguments.segment_size())),
        (".kernarg_segment_align", number(arguments.segment_align())),
        (".group_segment_fixed_size", number(resources.lds_bytes)),
        (".private_segment_fixed_size", number(resources.scratch_bytes)),
        (".uses_dynamic_stack", flag(resources.has_dynamic_stack)),
        (".max_flat_workgroup_size", number(kernel.max_flat_workgroup_size)),
        (".reqd_workgroup_size", kernel.required_workgroup_size.map(numbers)),
        (".uniform_work_group_size", kernel.uniform_workgroup_size.then_some(Node::Number(1))),
        (".sgpr_count", number(kernel.all_sgprs())),
        (".vgpr_count", number(kernel.vector_registers())),
        (".sgpr_spill_count", number(resources.sgpr_spills)),
        (".vgpr_spill_count", number(resources.vgpr_spills)),
        (".wavefront_size", number(subtarget.wave.lanes())),
        (
            ".workgroup_processor_mode",
            (subtarget.chip.generation > Generation::Gfx9)
                .then(|| Node::Number(subtarget.spreads_groups.into())),
        ),
        (".agpr_count", subtarget.has(Features::MATRIX_CORES).then(|| Node::Number(resources.agprs.into()))),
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
        (".name", argument.name.as_deref().and_then(text)),
        (".type_name", argument.type_name.as_deref().and_then(text)),
        (".offset", number(argument.offset)),
        (".size", number(argument.size)),
        (".value_kind", text(kind)),
        (".address_space", address_space),
        (".pointee_align", pointee_align),
        (".access", argument.access.and_then(access)),
        (".actual_access", argument.actual_access.and_then(access)),
        (".is_const", qualifier(Qualifiers::CONST)),
        (".is_restrict", qualifier(Qualifiers::RESTRICT)),
        (".is_volatile", qualifier(Qualifiers::VOLATILE)),
    ])
}
