//! Finds a code object's kernels as the runtime does: through its metadata note.

use std::sync::Arc;

use rmpv::Value;
use rustc_hash::FxHashMap;

use super::Result;
use super::loader::{Image, malformed};
use crate::amdgpu::object::descriptor::{Descriptor, PRELOADED_DWORDS};
use crate::job::KernelStats;
use crate::run::{Parameter, ParameterKind, Signature};

const LARGEST_KERNARG_SEGMENT: u32 = 1 << 24;

pub(super) struct Kernel {
    pub(super) descriptor: Descriptor,
    /// The descriptor's address.
    pub(super) address: u64,
    pub(super) kernarg_bytes: u32,
    /// One for each parameter.
    pub(super) explicit: Vec<Slot>,
    pub(super) hidden: Vec<Slot>,
    pub(super) printf_formats: Arc<[String]>,
}

/// A part of the kernarg segment.
pub(super) struct Slot {
    pub(super) value_kind: String,
    pub(super) offset: usize,
    pub(super) size: usize,
    pub(super) pointee_align: u32,
}

pub(super) fn kernels(image: &Image) -> Result<Vec<(Signature, Kernel)>> {
    let addresses = image.symbols.iter().map(|symbol| (symbol.name.as_str(), symbol.address)).collect();
    let mut kernels = Vec::new();
    for note in &image.notes {
        let metadata = rmpv::decode::read_value(&mut note.as_slice()).map_err(malformed)?;
        let formats = list(&metadata["amdhsa.printf"]).iter().filter_map(text).collect();
        for entry in list(&metadata["amdhsa.kernels"]) {
            kernels.push(kernel(entry, image, &addresses, &formats)?);
        }
    }
    Ok(kernels)
}

fn kernel(
    entry: &Value,
    image: &Image,
    addresses: &FxHashMap<&str, u64>,
    formats: &Arc<[String]>,
) -> Result<(Signature, Kernel)> {
    let symbol = required(entry, ".symbol", text)?;
    let descriptor =
        addresses.get(symbol.as_str()).and_then(|&address| Some((address, image.bytes(address)?)));
    let (address, descriptor) = descriptor.ok_or_else(|| malformed(format!("`{symbol}` is missing")))?;
    let mut kernel = Kernel {
        descriptor: Descriptor::from_bytes(descriptor),
        address,
        kernarg_bytes: required(entry, ".kernarg_segment_size", number)?,
        explicit: Vec::new(),
        hidden: Vec::new(),
        printf_formats: formats.clone(),
    };
    if !address.is_multiple_of(Descriptor::SIZE) || !kernel.entry().is_multiple_of(Descriptor::ENTRY_ALIGN) {
        return Err(malformed(format!("`{symbol}` or its code is misaligned")));
    }
    if kernel.kernarg_bytes > LARGEST_KERNARG_SEGMENT {
        return Err(malformed(format!("`{symbol}` has more than 16 MiB of arguments")));
    }
    let mut parameters = Vec::new();
    for argument in list(&entry[".args"]) {
        let slot = Slot {
            value_kind: required(argument, ".value_kind", text)?,
            offset: required(argument, ".offset", number)? as usize,
            size: required(argument, ".size", number)? as usize,
            pointee_align: number(&argument[".pointee_align"]).unwrap_or(1).max(1),
        };
        if slot.offset + slot.size > kernel.kernarg_bytes as usize {
            return Err(malformed(format!("an argument of `{symbol}` is outside the kernarg segment")));
        }
        let kind = match slot.value_kind.as_str() {
            "by_value" => ParameterKind::Value(slot.size),
            "global_buffer" => ParameterKind::Buffer,
            "dynamic_shared_pointer" => ParameterKind::Local,
            "image" => ParameterKind::Image,
            "sampler" => ParameterKind::Sampler,
            hidden if hidden.starts_with("hidden_") => {
                kernel.hidden.push(slot);
                continue;
            }
            _ => ParameterKind::Opaque,
        };
        parameters.push(Parameter {
            kind,
            name: text(&argument[".name"]),
            type_name: text(&argument[".type_name"]),
        });
        kernel.explicit.push(slot);
    }
    let required_group: Vec<u32> = list(&entry[".reqd_workgroup_size"]).iter().filter_map(number).collect();
    let signature = Signature {
        stats: KernelStats {
            sgprs: number(&entry[".sgpr_count"]),
            vgprs: number(&entry[".vgpr_count"]),
            local_bytes: number(&entry[".group_segment_fixed_size"]),
            scratch_bytes: number(&entry[".private_segment_fixed_size"]),
            ..KernelStats::named(&required(entry, ".name", text)?)
        },
        parameters,
        required_group: required_group.try_into().ok().filter(|sizes: &[u32; 3]| !sizes.contains(&0)),
        largest_group: required(entry, ".max_flat_workgroup_size", number)?.min(1024),
        uniform_groups: number(&entry[".uniform_work_group_size"]) == Some(1),
    };
    Ok((signature, kernel))
}

impl Kernel {
    pub(super) fn entry(&self) -> u64 {
        // With preloaded arguments, the hardware skips the code that would load them.
        let skipped = if self.descriptor.get(PRELOADED_DWORDS) == 0 { 0 } else { Descriptor::ENTRY_ALIGN };
        self.address.wrapping_add_signed(self.descriptor.entry_offset()).wrapping_add(skipped)
    }
}

fn required<T>(map: &Value, key: &str, read: fn(&Value) -> Option<T>) -> Result<T> {
    read(&map[key]).ok_or_else(|| malformed(format!("its metadata lacks `{key}`")))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
