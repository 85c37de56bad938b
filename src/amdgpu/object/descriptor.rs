//! The kernel descriptor: the 64 bytes that tell the hardware how to launch a kernel.

use super::{Inputs, Kernel, Resources};
use crate::amdgpu::isa::{Features, Generation, Subtarget, WaveSize};

/// Some bits of a descriptor, and the `.amdhsa_*` directive that sets them.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(super) directive: &'static str,
    dword: usize,
    shift: u32,
    width: u32,
}

const fn field(directive: &'static str, dword: usize, shift: u32, width: u32) -> Field {
    Field { directive, dword, shift, width }
}

const RSRC3: usize = 11;
const RSRC1: usize = 12;
const RSRC2: usize = 13;
const PROPERTIES: usize = 14;

pub(crate) const LDS_BYTES: Field = field("group_segment_fixed_size", 0, 0, 32);
pub(crate) const SCRATCH_BYTES: Field = field("private_segment_fixed_size", 1, 0, 32);
const KERNARG_BYTES: Field = field("kernarg_size", 2, 0, 32);
const PREFETCH_LINES: Field = field("inst_pref_size", RSRC3, 4, 8);
/// Where the AGPRs start among the VGPRs, in fours and less one. Its directive takes the register.
const FIRST_AGPR: Field = field("accum_offset", RSRC3, 0, 6);
/// One less than the number of VGPR blocks. Its directive takes the number of registers instead.
const VGPR_BLOCKS: Field = field("next_free_vgpr", RSRC1, 0, 6);
/// Likewise, on gfx9 only.
pub(crate) const SGPR_BLOCKS: Field = field("next_free_sgpr", RSRC1, 6, 4);
pub(crate) const F32_ROUNDING: Field = field("float_round_mode_32", RSRC1, 12, 2);
pub(crate) const F16_F64_ROUNDING: Field = field("float_round_mode_16_64", RSRC1, 14, 2);
pub(crate) const F32_DENORMALS: Field = field("float_denorm_mode_32", RSRC1, 16, 2);
pub(crate) const F16_F64_DENORMALS: Field = field("float_denorm_mode_16_64", RSRC1, 18, 2);
pub(crate) const DX10_CLAMP: Field = field("dx10_clamp", RSRC1, 21, 1);
pub(crate) const IEEE_MODE: Field = field("ieee_mode", RSRC1, 23, 1);
const SPLIT_GROUPS: Field = field("tg_split", RSRC3, 16, 1);
const WGP_MODE: Field = field("workgroup_processor_mode", RSRC1, 29, 1);
const MEMORY_ORDERED: Field = field("memory_ordered", RSRC1, 30, 1);
const FORWARD_PROGRESS: Field = field("forward_progress", RSRC1, 31, 1);
pub(crate) const HAS_SCRATCH: Field = field("enable_private_segment", RSRC2, 0, 1);
/// The same bit, where it also brings an SGPR.
const WAVE_OFFSET: Field = field("system_sgpr_private_segment_wavefront_offset", RSRC2, 0, 1);
pub(crate) const USER_SGPRS: Field = field("user_sgpr_count", RSRC2, 1, 5);
pub(crate) const GROUP_IDS: [Field; 3] = [
    field("system_sgpr_workgroup_id_x", RSRC2, 7, 1),
    field("system_sgpr_workgroup_id_y", RSRC2, 8, 1),
    field("system_sgpr_workgroup_id_z", RSRC2, 9, 1),
];
/// The last axis whose work-item id arrives.
pub(crate) const ITEM_IDS: Field = field("system_vgpr_workitem_id", RSRC2, 11, 2);
pub(crate) const SCRATCH_BUFFER: Field = field("user_sgpr_private_segment_buffer", PROPERTIES, 0, 1);
pub(crate) const DISPATCH_PTR: Field = field("user_sgpr_dispatch_ptr", PROPERTIES, 1, 1);
pub(crate) const QUEUE_PTR: Field = field("user_sgpr_queue_ptr", PROPERTIES, 2, 1);
pub(crate) const KERNARG_PTR: Field = field("user_sgpr_kernarg_segment_ptr", PROPERTIES, 3, 1);
pub(crate) const DISPATCH_ID: Field = field("user_sgpr_dispatch_id", PROPERTIES, 4, 1);
pub(crate) const SCRATCH_BASE: Field = field("user_sgpr_flat_scratch_init", PROPERTIES, 5, 1);
pub(crate) const SCRATCH_SIZE_SGPR: Field = field("user_sgpr_private_segment_size", PROPERTIES, 6, 1);
pub(crate) const WAVE32: Field = field("wavefront_size32", PROPERTIES, 10, 1);
pub(crate) const DYNAMIC_STACK: Field = field("uses_dynamic_stack", PROPERTIES, 11, 1);
pub(crate) const PRELOADED_DWORDS: Field = field("user_sgpr_kernarg_preload_length", PROPERTIES, 16, 7);
pub(crate) const FIRST_PRELOADED: Field = field("user_sgpr_kernarg_preload_offset", PROPERTIES, 23, 9);

/// The value of each field that has a directive of the same meaning.
pub(super) fn settings(kernel: &Kernel) -> impl Iterator<Item = (Field, u32)> {
    const CACHE_LINE: usize = 128;
    let Kernel { inputs, resources, mode, .. } = kernel;
    let (subtarget, denormals) =
        (kernel.code.subtarget, mode.fields().map(|field| field.expect("a kernel has no caller")));
    let has = |input| u32::from(inputs.contains(input));
    let (generation, is_architected) =
        (subtarget.chip.generation, subtarget.has(Features::ARCHITECTED_SCRATCH));
    let most_lines = if generation == Generation::Gfx11 { 63 } else { 255 };
    let common = [
        (LDS_BYTES, resources.lds_bytes),
        (SCRATCH_BYTES, resources.scratch_bytes),
        (KERNARG_BYTES, kernel.arguments.segment_size()),
        (USER_SGPRS, kernel.arrival().user_sgprs().into()),
        (DISPATCH_PTR, has(Inputs::DISPATCH_PTR)),
        (QUEUE_PTR, has(Inputs::QUEUE_PTR)),
        (KERNARG_PTR, has(Inputs::KERNARG_PTR)),
        (DISPATCH_ID, has(Inputs::DISPATCH_ID)),
        (SCRATCH_SIZE_SGPR, 0),
        (DYNAMIC_STACK, resources.has_dynamic_stack.into()),
        (
            if is_architected { HAS_SCRATCH } else { WAVE_OFFSET },
            (resources.scratch_bytes != 0 || resources.has_dynamic_stack).into(),
        ),
        (GROUP_IDS[0], 1),
        (GROUP_IDS[1], has(Inputs::GROUP_ID_Y)),
        (GROUP_IDS[2], has(Inputs::GROUP_ID_Z)),
        (ITEM_IDS, has(Inputs::ITEM_ID_Y).max(2 * has(Inputs::ITEM_ID_Z))),
        (F32_ROUNDING, 0),
        (F16_F64_ROUNDING, 0),
        (F32_DENORMALS, denormals[0]),
        (F16_F64_DENORMALS, denormals[1]),
    ];
    let optional = [
        (!is_architected, SCRATCH_BASE, 1),
        (kernel.preloaded > 0, PRELOADED_DWORDS, kernel.preloaded.into()),
        (generation < Generation::Gfx12, DX10_CLAMP, 1),
        (generation < Generation::Gfx12, IEEE_MODE, 1),
        (generation > Generation::Gfx9, WAVE32, (subtarget.wave == WaveSize::Wave32).into()),
        (generation > Generation::Gfx9, WGP_MODE, subtarget.spreads_groups.into()),
        (subtarget.has(Features::CDNA2), SPLIT_GROUPS, subtarget.spreads_groups.into()),
        (generation > Generation::Gfx9, MEMORY_ORDERED, 1),
        (generation > Generation::Gfx9, FORWARD_PROGRESS, 1),
        (
            generation > Generation::Gfx10,
            PREFETCH_LINES,
            kernel.code.size().div_ceil(CACHE_LINE).min(most_lines) as u32,
        ),
    ];
    common
        .into_iter()
        .chain(optional.into_iter().filter_map(|(exists, field, value)| exists.then_some((field, value))))
}

/// The directives that count registers, and their values.
pub(super) fn register_directives(kernel: &Kernel) -> impl Iterator<Item = (&'static str, u16)> {
    let subtarget = kernel.code.subtarget;
    let vgprs = subtarget.vgprs_to_allocate(kernel.vector_registers());
    let reserves_scratch_base =
        subtarget.chip.generation == Generation::Gfx9 && !subtarget.has(Features::ARCHITECTED_SCRATCH);
    [
        Some((VGPR_BLOCKS.directive, vgprs)),
        Some((SGPR_BLOCKS.directive, kernel.sgprs().max(1))),
        subtarget.has(Features::CDNA2).then(|| (FIRST_AGPR.directive, first_agpr(kernel))),
        Some(("reserve_vcc", kernel.resources.uses_vcc.into())),
        reserves_scratch_base.then_some(("reserve_flat_scratch", 1)),
    ]
    .into_iter()
    .flatten()
}

/// Where the AGPRs start in the file that they share with the VGPRs.
fn first_agpr(kernel: &Kernel) -> u16 {
    let Resources { vgprs, agprs, .. } = kernel.resources;
    if agprs == 0 { kernel.code.subtarget.vgprs_to_allocate(vgprs) } else { vgprs }.next_multiple_of(4)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Descriptor([u32; 16]);

impl Descriptor {
    /// Also its alignment.
    pub(crate) const SIZE: u64 = 64;
    /// Where the 64-bit distance from the descriptor to the kernel's entry lies.
    pub(super) const ENTRY_FIELD: u64 = 16;
    pub(crate) const ENTRY_ALIGN: u64 = 256;

    /// Leaves the entry to a relocation.
    pub(super) fn new(kernel: &Kernel) -> Self {
        let subtarget = kernel.code.subtarget;
        let blocks = |count: u16, size: u32| u32::from(count).div_ceil(size) - 1;
        let (vgprs, is_gfx9) = (
            subtarget.vgprs_to_allocate(kernel.vector_registers()),
            subtarget.chip.generation == Generation::Gfx9,
        );
        let registers = [
            Some((VGPR_BLOCKS, blocks(vgprs, vgpr_block(subtarget)))),
            is_gfx9.then(|| (SGPR_BLOCKS, blocks(kernel.all_sgprs(), 8))),
            subtarget.has(Features::CDNA2).then(|| (FIRST_AGPR, blocks(first_agpr(kernel), 4))),
        ];
        let mut dwords = [0; 16];
        for (field, value) in settings(kernel).chain(registers.into_iter().flatten()) {
            dwords[field.dword] |= value << field.shift;
        }
        Self(dwords)
    }

    pub(super) fn to_bytes(self) -> [[u8; 4]; 16] {
        self.0.map(u32::to_le_bytes)
    }

    pub(crate) fn from_bytes(bytes: &[u8; 64]) -> Self {
        Self(std::array::from_fn(|i| u32::from_le_bytes(bytes.as_chunks().0[i])))
    }

    pub(crate) fn get(&self, field: Field) -> u32 {
        self.0[field.dword] >> field.shift & u32::MAX >> (32 - field.width)
    }

    /// That of its code object, with its own wave size and its own way to place work-groups.
    pub(crate) fn subtarget(&self, common: Subtarget) -> Subtarget {
        let wave = if self.get(WAVE32) == 1 { WaveSize::Wave32 } else { WaveSize::Wave64 };
        let spreads_groups = match common.chip.generation {
            Generation::Gfx9 => common.has(Features::CDNA2) && self.get(SPLIT_GROUPS) == 1,
            _ => self.get(WGP_MODE) == 1,
        };
        Subtarget { wave, spreads_groups, ..common }
    }

    /// The VGPRs and the AGPRs that the kernel may use.
    pub(crate) fn vector_registers(&self, subtarget: Subtarget) -> [u32; 2] {
        let all = (self.get(VGPR_BLOCKS) + 1) * vgpr_block(subtarget);
        if !subtarget.has(Features::CDNA2) {
            return [all.min(256), if subtarget.has(Features::MATRIX_CORES) { all } else { 0 }];
        }
        let vgprs = all.min(4 * (self.get(FIRST_AGPR) + 1));
        [vgprs, all - vgprs]
    }

    /// The distance from the descriptor to the kernel's entry.
    pub(crate) fn entry_offset(&self) -> i64 {
        let dword = Self::ENTRY_FIELD as usize / 4;
        i64::from(self.0[dword]) | i64::from(self.0[dword + 1]) << 32
    }
}

fn vgpr_block(subtarget: Subtarget) -> u32 {
    if subtarget.has(Features::CDNA2) { 8 } else { 256 / subtarget.wave.lanes() }
}
