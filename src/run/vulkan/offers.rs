//! What a Vulkan device has of all that a module of lanec's can ask for.

#![expect(unsafe_code, reason = "the loader is a C library")]

use std::ffi::{CStr, c_void};

use ash::{ext, khr, vk};

use super::devices::is_among;
use crate::spirv::vulkan::reflection::{CHAINS, RECONVERGES, Requirements};

const FMA: &CStr = c"VK_KHR_shader_fma";

const EXTENSIONS: [&CStr; 7] = [
    khr::portability_subset::NAME,
    khr::shader_subgroup_rotate::NAME,
    khr::shader_maximal_reconvergence::NAME,
    khr::pipeline_executable_properties::NAME,
    ext::shader_atomic_float::NAME,
    ext::shader_atomic_float2::NAME,
    FMA,
];

/// `VkPhysicalDeviceShaderFmaFeaturesKHR`, which is newer than `ash`.
#[repr(C)]
#[derive(Default)]
struct FmaFeatures {
    ty: vk::StructureType,
    next: *mut c_void,
    float16: vk::Bool32,
    float32: vk::Bool32,
    float64: vk::Bool32,
}

// SAFETY: it has that structure's layout, and the extension chains it there.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for FmaFeatures {}

/// Of a Vulkan 1.1 device, only what that version has in its core is looked at.
#[derive(Default)]
pub(super) struct Offers {
    pub(super) version: u32,
    pub(super) extensions: Vec<&'static CStr>,
    base: vk::PhysicalDeviceFeatures,
    v11: vk::PhysicalDeviceVulkan11Features<'static>,
    v12: vk::PhysicalDeviceVulkan12Features<'static>,
    v13: vk::PhysicalDeviceVulkan13Features<'static>,
    rotation: vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR<'static>,
    reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'static>,
    executables: vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR<'static>,
    sums: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    extremes: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
    fma: FmaFeatures,
    groups: vk::PhysicalDeviceSubgroupProperties<'static>,
    floats: vk::PhysicalDeviceFloatControlsProperties<'static>,
}

impl Offers {
    pub(super) fn of(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Self {
        let mut this = Self::default();
        // SAFETY: the handle is this instance's, and each chain of structures lives through its call.
        unsafe {
            this.version = instance.get_physical_device_properties(physical).api_version;
            if this.version < vk::API_VERSION_1_1 {
                return this;
            }
            let offered = instance.enumerate_device_extension_properties(physical).unwrap_or_default();
            this.extensions = EXTENSIONS.into_iter().filter(|name| is_among(&offered, name)).collect();
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut this.groups);
            if this.version >= vk::API_VERSION_1_2 {
                properties = properties.push_next(&mut this.floats);
            }
            instance.get_physical_device_properties2(physical, &mut properties);
            let mut features = this.features();
            instance.get_physical_device_features2(physical, &mut features);
            this.base = features.features;
        }
        this
    }

    /// The chain of the structures that the device knows, to fill or to enable.
    pub(super) fn features(&mut self) -> vk::PhysicalDeviceFeatures2<'_> {
        let has = |extension| self.extensions.contains(&extension);
        self.fma.ty = vk::StructureType::from_raw(1_000_579_000);
        let structures: [(bool, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); _] = [
            (self.version >= vk::API_VERSION_1_2, &mut self.v11),
            (self.version >= vk::API_VERSION_1_2, &mut self.v12),
            (self.version >= vk::API_VERSION_1_3, &mut self.v13),
            (has(khr::shader_subgroup_rotate::NAME), &mut self.rotation),
            (has(khr::shader_maximal_reconvergence::NAME), &mut self.reconvergence),
            (has(khr::pipeline_executable_properties::NAME), &mut self.executables),
            (has(ext::shader_atomic_float::NAME), &mut self.sums),
            (has(ext::shader_atomic_float2::NAME), &mut self.extremes),
            (has(FMA), &mut self.fma),
        ];
        let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.base);
        for (_, structure) in structures.into_iter().filter(|it| it.0) {
            // SAFETY: each starts with a type and a link, which an earlier chain may have set.
            unsafe {
                (*std::ptr::from_mut(structure).cast::<vk::BaseOutStructure>()).p_next = std::ptr::null_mut()
            };
            chain = chain.push_next(structure);
        }
        chain
    }

    pub(super) fn tells_of_pipelines(&self) -> bool {
        self.executables.pipeline_executable_info == vk::TRUE
    }

    /// Only what a module asks for, so that a validation layer can tell if it asks for too little.
    pub(super) fn limited_to(&mut self, needs: &Requirements) -> Self {
        let is_needed = |extension: &&CStr| {
            [khr::portability_subset::NAME, khr::pipeline_executable_properties::NAME].contains(extension)
                || needs.extensions.iter().any(|name| name.as_bytes() == extension.to_bytes())
        };
        let extensions = self.extensions.iter().copied().filter(is_needed).collect();
        let mut limited = Self { version: self.version, extensions, ..Self::default() };
        limited.base.robust_buffer_access = self.base.robust_buffer_access;
        limited.executables.pipeline_executable_info = self.executables.pipeline_executable_info;
        for ((name, enabled), (_, offered)) in limited.members().zip(self.members()) {
            if needs.features.iter().any(|needed| needed == name) {
                *enabled = *offered;
            }
        }
        limited
    }

    fn members(&mut self) -> impl Iterator<Item = (&'static str, &mut vk::Bool32)> {
        let Self { base, v11, v12, v13, rotation, reconvergence, sums, extremes, fma, floats, .. } = self;
        [
            ("shaderInt8", &mut v12.shader_int8),
            ("shaderInt16", &mut base.shader_int16),
            ("shaderInt64", &mut base.shader_int64),
            ("shaderFloat16", &mut v12.shader_float16),
            ("shaderFloat64", &mut base.shader_float64),
            ("shaderStorageImageReadWithoutFormat", &mut base.shader_storage_image_read_without_format),
            ("shaderStorageImageWriteWithoutFormat", &mut base.shader_storage_image_write_without_format),
            ("storageBuffer8BitAccess", &mut v12.storage_buffer8_bit_access),
            ("storageBuffer16BitAccess", &mut v11.storage_buffer16_bit_access),
            ("shaderBufferInt64Atomics", &mut v12.shader_buffer_int64_atomics),
            ("shaderSharedInt64Atomics", &mut v12.shader_shared_int64_atomics),
            ("shaderSubgroupExtendedTypes", &mut v12.shader_subgroup_extended_types),
            ("vulkanMemoryModel", &mut v12.vulkan_memory_model),
            (CHAINS, &mut v12.vulkan_memory_model_availability_visibility_chains),
            ("bufferDeviceAddress", &mut v12.buffer_device_address),
            ("maintenance4", &mut v13.maintenance4),
            ("shaderSubgroupRotate", &mut rotation.shader_subgroup_rotate),
            (RECONVERGES, &mut reconvergence.shader_maximal_reconvergence),
            ("shaderBufferFloat32AtomicAdd", &mut sums.shader_buffer_float32_atomic_add),
            ("shaderBufferFloat32AtomicMinMax", &mut extremes.shader_buffer_float32_atomic_min_max),
            ("shaderBufferFloat64AtomicAdd", &mut sums.shader_buffer_float64_atomic_add),
            ("shaderBufferFloat64AtomicMinMax", &mut extremes.shader_buffer_float64_atomic_min_max),
            ("shaderFmaFloat16", &mut fma.float16),
            ("shaderDenormPreserveFloat16", &mut floats.shader_denorm_preserve_float16),
            (
                "shaderSignedZeroInfNanPreserveFloat16",
                &mut floats.shader_signed_zero_inf_nan_preserve_float16,
            ),
            ("shaderRoundingModeRTEFloat16", &mut floats.shader_rounding_mode_rte_float16),
            ("shaderFmaFloat32", &mut fma.float32),
            ("shaderDenormPreserveFloat32", &mut floats.shader_denorm_preserve_float32),
            (
                "shaderSignedZeroInfNanPreserveFloat32",
                &mut floats.shader_signed_zero_inf_nan_preserve_float32,
            ),
            ("shaderRoundingModeRTEFloat32", &mut floats.shader_rounding_mode_rte_float32),
            ("shaderFmaFloat64", &mut fma.float64),
            ("shaderDenormPreserveFloat64", &mut floats.shader_denorm_preserve_float64),
            (
                "shaderSignedZeroInfNanPreserveFloat64",
                &mut floats.shader_signed_zero_inf_nan_preserve_float64,
            ),
            ("shaderRoundingModeRTEFloat64", &mut floats.shader_rounding_mode_rte_float64),
        ]
        .into_iter()
    }

    /// As a reflection spells them.
    pub(super) fn names(&mut self) -> Vec<String> {
        use vk::SubgroupFeatureFlags as Groups;
        let groups = self.groups;
        let operations = [
            ("BASIC", Groups::BASIC),
            ("VOTE", Groups::VOTE),
            ("ARITHMETIC", Groups::ARITHMETIC),
            ("BALLOT", Groups::BALLOT),
            ("SHUFFLE", Groups::SHUFFLE),
            ("SHUFFLE_RELATIVE", Groups::SHUFFLE_RELATIVE),
            ("CLUSTERED", Groups::CLUSTERED),
            ("ROTATE", Groups::ROTATE_KHR),
        ];
        let operations = operations.into_iter().filter(|it| groups.supported_operations.contains(it.1));
        let members = self.members().filter(|it| *it.1 == vk::TRUE).map(|it| it.0.to_owned());
        members.chain(operations.map(|(name, _)| format!("VK_SUBGROUP_FEATURE_{name}_BIT"))).collect()
    }
}
