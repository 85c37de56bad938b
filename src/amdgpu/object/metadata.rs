//! The metadata note, which tells the runtime about each kernel and its arguments.

use rayon::prelude::*;
use rmpv::Value;

use super::{Access, AddressSpace, Argument, ArgumentKind, Kernel, Program, Qualifiers};
use crate::amdgpu::isa::{Features, Generation};

/// A map of the entries that have a value. Like LLVM's, its keys are sorted.
fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Value {
    let mut entries: Vec<_> = entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
    entries.sort_by_key(|entry| entry.0);
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn some(value: impl Into<Value>) -> Option<Value> {
    Some(value.into())
}

fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::Array(items.into_iter().map(Into::into).collect())
}

pub(super) fn metadata(program: &Program) -> Value {
    map([
        ("amdhsa.version", some(list([1, 2]))),
        ("amdhsa.target", some(program.target_id())),
        (
            "amdhsa.printf",
            (!program.printf_formats.is_empty())
                .then(|| list(program.printf_formats.iter().map(String::as_str))),
        ),
        (
            "amdhsa.kernels",
            some(program.kernels.par_iter().map(|it| kernel(it, program)).collect::<Vec<_>>()),
        ),
    ])
}

fn kernel(kernel: &Kernel, program: &Program) -> Value {
    let Kernel { arguments, resources, .. } = kernel;
    let subtarget = kernel.code.subtarget;
    let hidden = arguments.hidden().map(|hidden| {
        map([
            (".offset", some(arguments.hidden_offset() + hidden.offset())),
            (".size", some(hidden.size())),
            (".value_kind", some(hidden.value_kind())),
        ])
    });
    map([
        (".name", some(kernel.name.as_str())),
        (".symbol", some(kernel.descriptor_name())),
        (".language", program.opencl_version.and(some("OpenCL C"))),
        (".language_version", program.opencl_version.map(list)),
        (".args", some(list(arguments.explicit.iter().map(argument).chain(hidden)))),
        (".kernarg_segment_size", some(arguments.segment_size())),
        (".kernarg_segment_align", some(arguments.segment_align())),
        (".group_segment_fixed_size", some(resources.lds_bytes)),
        (".private_segment_fixed_size", some(resources.scratch_bytes)),
        (".uses_dynamic_stack", some(resources.has_dynamic_stack)),
        (".max_flat_workgroup_size", some(kernel.max_flat_workgroup_size)),
        (".reqd_workgroup_size", kernel.required_workgroup_size.map(list)),
        (".uniform_work_group_size", kernel.uniform_workgroup_size.then(|| 1.into())),
        (".sgpr_count", some(kernel.all_sgprs())),
        (".vgpr_count", some(kernel.vector_registers())),
        (".sgpr_spill_count", some(resources.sgpr_spills)),
        (".vgpr_spill_count", some(resources.vgpr_spills)),
        (".wavefront_size", some(subtarget.wave.lanes())),
        (
            ".workgroup_processor_mode",
            (subtarget.chip.generation > Generation::Gfx9)
                .then(|| u32::from(subtarget.spreads_groups).into()),
        ),
        (".agpr_count", subtarget.has(Features::MATRIX_CORES).then(|| resources.agprs.into())),
    ])
}

fn argument(argument: &Argument) -> Value {
    let (kind, address_space, pointee_align) = match argument.kind {
        ArgumentKind::Value => ("by_value", None, None),
        ArgumentKind::Buffer(AddressSpace::Generic) => ("global_buffer", some("generic"), None),
        ArgumentKind::Buffer(AddressSpace::Global) => ("global_buffer", some("global"), None),
        ArgumentKind::Buffer(AddressSpace::Constant) => ("global_buffer", some("constant"), None),
        ArgumentKind::Local { pointee_align } => {
            ("dynamic_shared_pointer", some("local"), some(pointee_align))
        }
        ArgumentKind::Image => ("image", None, None),
        ArgumentKind::Sampler => ("sampler", None, None),
    };
    let access = |access| match access {
        Access::ReadOnly => "read_only".into(),
        Access::WriteOnly => "write_only".into(),
        Access::ReadWrite => "read_write".into(),
    };
    let qualifier = |qualifier| argument.qualifiers.contains(qualifier).then(|| true.into());
    map([
        (".name", argument.name.as_deref().map(Into::into)),
        (".type_name", argument.type_name.as_deref().map(Into::into)),
        (".offset", some(argument.offset)),
        (".size", some(argument.size)),
        (".value_kind", some(kind)),
        (".address_space", address_space),
        (".pointee_align", pointee_align),
        (".access", argument.access.map(access)),
        (".actual_access", argument.actual_access.map(access)),
        (".is_const", qualifier(Qualifiers::CONST)),
        (".is_restrict", qualifier(Qualifiers::RESTRICT)),
        (".is_volatile", qualifier(Qualifiers::VOLATILE)),
    ])
}
