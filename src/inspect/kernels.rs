//! A code object's kernels: what its metadata says of each, and which functions it calls.

use indexmap::IndexSet;
use rmpv::Value;
use rustc_hash::FxHashMap;

use super::report::{self, Kernel, Resources};
use crate::amdgpu::disassembly::{Calls, CodeObject, Routine};
use crate::amdgpu::isa::Occupancy;

pub(super) struct Entry {
    /// An index into the routines.
    pub(super) routine: usize,
    resources: Resources,
    /// Indices into the callees of all chosen kernels.
    pub(super) calls: Vec<usize>,
}

pub(super) fn read(
    object: &CodeObject,
    routines: &[Routine],
    dynamic_lds: u32,
) -> Result<Vec<Entry>, String> {
    let mut indices: FxHashMap<&str, usize> = routines
        .iter()
        .zip(0..)
        .filter(|(it, _)| it.is_kernel)
        .map(|(it, index)| (it.name.as_str(), index))
        .collect();
    let mut kernels = Vec::new();
    for mut note in object.notes().map_err(|error| error.to_string())? {
        let metadata = rmpv::decode::read_value(&mut note)
            .map_err(|error| format!("its metadata is damaged: {error}"))?;
        for entry in metadata["amdhsa.kernels"].as_array().into_iter().flatten() {
            let symbol = entry[".symbol"].as_str().unwrap_or_default();
            // A linker keeps one copy of a weak kernel, and the metadata of all.
            if let Some(routine) = symbol.strip_suffix(".kd").and_then(|name| indices.remove(name)) {
                let resources = resources(entry, &routines[routine], dynamic_lds);
                kernels.push(Entry { routine, resources, calls: Vec::new() });
            }
        }
    }
    Ok(kernels)
}

fn resources(entry: &Value, Routine { subtarget, .. }: &Routine, dynamic_lds: u32) -> Resources {
    let as_number = |value: &Value| value.as_u64().and_then(|number| u32::try_from(number).ok());
    let number = |key| as_number(&entry[key]).unwrap_or_default();
    let [sgprs, vgprs] = [".sgpr_count", ".vgpr_count"].map(number);
    let required = entry[".reqd_workgroup_size"].as_array();
    let required = required.map(|sizes| sizes.iter().filter_map(as_number).fold(1, u32::saturating_mul));
    let group = required.unwrap_or(number(".max_flat_workgroup_size")).clamp(1, 1024);
    let lds_bytes = number(".group_segment_fixed_size").saturating_add(dynamic_lds);
    // Beyond these, nothing fits anyway.
    let [few_sgprs, few_vgprs] = [sgprs, vgprs].map(|count| count.min(1 << 12) as u16);
    let occupancy = Occupancy::of(*subtarget, few_sgprs, few_vgprs, lds_bytes.min(1 << 24), group);
    Resources {
        wave_size: subtarget.wave.lanes(),
        sgprs,
        vgprs,
        sgpr_spills: number(".sgpr_spill_count"),
        vgpr_spills: number(".vgpr_spill_count"),
        lds_bytes,
        scratch_bytes: number(".private_segment_fixed_size"),
        waves_per_simd: occupancy.waves,
        limited_by: occupancy.limit,
    }
}

/// Finds what each kernel may reach. Returns the indices of the kernels' routines, and then those of the callees.
pub(super) fn add_callees(kernels: &mut [Entry], routines: &[Routine], calls: &[Calls]) -> Vec<usize> {
    let mut callees = IndexSet::new();
    for kernel in &mut *kernels {
        let (mut reached, mut next) = (IndexSet::from([kernel.routine]), 0);
        while let Some(&caller) = reached.get_index(next) {
            reached.extend(&calls[caller].direct);
            if calls[caller].has_indirect {
                reached.extend((0..routines.len()).filter(|&index| !routines[index].is_kernel));
                break;
            }
            next += 1;
        }
        kernel.calls = reached.into_iter().skip(1).map(|callee| callees.insert_full(callee).0).collect();
    }
    kernels.iter().map(|kernel| kernel.routine).chain(callees).collect()
}

impl Entry {
    pub(super) fn report(&self, own: report::Function, callees: &[report::Function]) -> Kernel {
        let mut with_callees = own.size;
        self.calls.iter().for_each(|&callee| with_callees += callees[callee].size);
        Kernel { own, resources: self.resources, calls: self.calls.clone(), with_callees }
    }
}
