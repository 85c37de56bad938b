//! What a host must know to launch a module's kernels. This is a stored format: see `docs/vulkan.md`.

use std::collections::BTreeSet;

use rspirv::spirv::Capability;
use serde::{Deserialize, Serialize};

use super::specialization::{GLOBAL_OFFSET_IDS, WORK_DIM_ID, WORKGROUP_SIZE_IDS};

pub(crate) const VERSION: u32 = 1;
/// A module holds its own reflection, cut into `OpModuleProcessed` strings that start with this.
pub(crate) const PREFIX: &str = "lanec reflection ";
/// With a width after it, the property that a device keeps the denormals of such floats.
pub(crate) const KEEPS_DENORMALS: &str = "shaderDenormPreserveFloat";
/// The feature that what one work-item acquires passes on to a third when it releases.
pub(crate) const CHAINS: &str = "vulkanMemoryModelAvailabilityVisibilityChains";
/// The feature that work-items of a sub-group meet again after a branch.
pub(crate) const RECONVERGES: &str = "shaderMaximalReconvergence";

/// `CL_R` and `CL_SNORM_INT8`, from which OpenCL counts what SPIR-V counts from zero.
pub(crate) const FIRST_CHANNEL_ORDER: u32 = 0x10b0;
pub(crate) const FIRST_CHANNEL_TYPE: u32 = 0x10d0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reflection {
    pub(crate) version: u32,
    #[serde(default)]
    pub(crate) vulkan_version: VulkanVersion,
    /// What all its kernels ask for together. A device must have that to load the module.
    #[serde(flatten)]
    pub(crate) requirements: Requirements,
    pub(crate) spec_ids: SpecIds,
    pub(crate) module_data: Option<ModuleData>,
    pub(crate) printf: Option<PrintfBuffer>,
    pub(crate) kernels: Vec<Kernel>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum VulkanVersion {
    #[serde(rename = "1.1")]
    Portable,
    #[default]
    #[serde(rename = "1.3")]
    WithAddresses,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Requirements {
    /// Device extensions that must be enabled.
    pub(crate) extensions: Vec<String>,
    /// Members of `VkPhysicalDevice*Features` that must be enabled.
    pub(crate) features: Vec<String>,
    /// Members of `VkPhysicalDeviceFloatControlsProperties` that must be true.
    pub(crate) properties: Vec<String>,
    /// `VkSubgroupFeatureFlagBits` that the device must have.
    pub(crate) subgroup_operations: Vec<String>,
}

/// The part of the module's data that `printf` writes to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PrintfBuffer {
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

/// The 32-bit specialisation constants that describe a launch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SpecIds {
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) global_offset: [u32; 3],
    pub(crate) work_dim: u32,
}

/// The one buffer that holds the module's global and constant variables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ModuleData {
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// Its first bytes. The rest is zero.
    #[serde(with = "hex")]
    pub(crate) bytes: Vec<u8>,
    /// Where it holds a 64-bit number to which the host adds the buffer's address.
    pub(crate) relocations: Vec<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub(crate) name: String,
    pub(crate) required_workgroup_size: Option<[u32; 3]>,
    pub(crate) push_constant_size: u32,
    /// Where the push constants hold the address of the module's data.
    pub(crate) module_data_offset: Option<u32>,
    /// In the portable flavour, the storage buffer that is the module's data.
    pub(crate) module_data_binding: Option<u32>,
    /// If there is one, it holds the arguments instead of the push constants.
    pub(crate) argument_buffer: Option<ArgumentBuffer>,
    /// The bytes of local memory that it uses besides those of its arguments.
    pub(crate) local_memory_size: u64,
    pub(crate) arguments: Vec<Argument>,
    #[serde(flatten)]
    pub(crate) requirements: Requirements,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ArgumentBuffer {
    /// Where the push constants hold its address.
    pub(crate) address_offset: Option<u32>,
    /// In the portable flavour, it is a storage buffer instead.
    pub(crate) binding: Option<u32>,
    pub(crate) size: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Argument {
    pub(crate) name: Option<String>,
    pub(crate) type_name: Option<String>,
    #[serde(flatten)]
    pub(crate) passing: Passing,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Passing {
    Value {
        offset: u32,
        size: u32,
    },
    /// A 64-bit device address.
    Buffer {
        offset: u32,
    },
    /// The host gives the number of bytes as a specialisation constant.
    Local {
        size_spec_id: u32,
    },
    /// A buffer in the portable flavour.
    StorageBuffer {
        binding: u32,
    },
    /// At `offset` go 16 bits each of OpenCL's channel order and channel type.
    Image {
        binding: u32,
        offset: u32,
        view: View,
        is_storage: bool,
    },
    /// The 32 bits of OpenCL C's `sampler_t`.
    Sampler {
        offset: u32,
    },
}

/// The `VkImageViewType` of an image, or that it is a texel buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum View {
    #[serde(rename = "1d")]
    Line,
    #[serde(rename = "1d_array")]
    Lines,
    #[serde(rename = "2d")]
    Plane,
    #[serde(rename = "2d_array")]
    Planes,
    #[serde(rename = "3d")]
    Volume,
    #[serde(rename = "buffer")]
    Buffer,
    #[serde(rename = "2d_multisampled")]
    SampledPlane,
    #[serde(rename = "2d_array_multisampled")]
    SampledPlanes,
}

impl Default for Reflection {
    fn default() -> Self {
        let spec_ids = SpecIds {
            workgroup_size: WORKGROUP_SIZE_IDS,
            global_offset: GLOBAL_OFFSET_IDS,
            work_dim: WORK_DIM_ID,
        };
        Self {
            version: VERSION,
            vulkan_version: VulkanVersion::default(),
            requirements: Requirements::default(),
            printf: None,
            spec_ids,
            module_data: None,
            kernels: Vec::new(),
        }
    }
}

/// What a module asks of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Capability(Capability),
    /// A device feature that no capability implies, by its name.
    Feature(&'static str),
    /// Floats of this width keep infinities, NaNs and signed zeros, and round to nearest.
    FloatControls(u16),
    /// Floats of this width keep denormals.
    Denormals(u16),
}

/// The extension that the features and properties come with whose names start so, and whether Vulkan 1.3 has it anyway.
const EXTENSIONS: [(&str, &str, bool); 14] = [
    (RECONVERGES, "VK_KHR_shader_maximal_reconvergence", false),
    ("shaderSubgroupRotate", "VK_KHR_shader_subgroup_rotate", false),
    ("shaderFma", "VK_KHR_shader_fma", false),
    ("shaderBufferFloat", "VK_EXT_shader_atomic_float", false),
    ("shaderBufferFloat32AtomicMinMax", "VK_EXT_shader_atomic_float2", false),
    ("shaderBufferFloat64AtomicMinMax", "VK_EXT_shader_atomic_float2", false),
    ("shaderInt8", "VK_KHR_shader_float16_int8", true),
    ("shaderFloat16", "VK_KHR_shader_float16_int8", true),
    ("shaderBufferInt64", "VK_KHR_shader_atomic_int64", true),
    ("shaderSharedInt64", "VK_KHR_shader_atomic_int64", true),
    ("shaderSubgroupExtendedTypes", "VK_KHR_shader_subgroup_extended_types", true),
    ("shaderSignedZero", "VK_KHR_shader_float_controls", true),
    ("shaderRoundingMode", "VK_KHR_shader_float_controls", true),
    (KEEPS_DENORMALS, "VK_KHR_shader_float_controls", true),
];

/// The properties that stand for [`Need::FloatControls`].
pub(crate) fn float_controls(bits: u16) -> [String; 2] {
    ["SignedZeroInfNanPreserve", "RoundingModeRTE"].map(|mode| format!("shader{mode}Float{bits}"))
}

impl Requirements {
    pub(crate) fn of(needs: &BTreeSet<Need>, version: VulkanVersion) -> Self {
        let mut all = Self::default();
        needs.iter().for_each(|&need| all.add_need(need));
        for (start, extension, is_in_core) in EXTENSIONS {
            let is_used = all.features.iter().chain(&all.properties).any(|name| name.starts_with(start));
            if is_used && !(is_in_core && version == VulkanVersion::WithAddresses) {
                all.extensions.push(extension.to_owned());
            }
        }
        all.extensions.dedup();
        all
    }

    fn add_need(&mut self, need: Need) {
        use Capability::*;
        let subgroup = |name: &str| format!("VK_SUBGROUP_FEATURE_{name}_BIT");
        match need {
            Need::Feature(name) => self.features.push(name.to_owned()),
            Need::FloatControls(bits) => self.properties.extend(float_controls(bits)),
            Need::Denormals(bits) => self.properties.push(format!("{KEEPS_DENORMALS}{bits}")),
            Need::Capability(capability) => match capability {
                Int8 | Int16 | Int64 | Float16 | Float64 => {
                    self.features.push(format!("shader{capability:?}"))
                }
                StorageBuffer8BitAccess => self.add_need(Need::Feature("storageBuffer8BitAccess")),
                StorageBuffer16BitAccess => self.add_need(Need::Feature("storageBuffer16BitAccess")),
                VulkanMemoryModel => self.add_need(Need::Feature("vulkanMemoryModel")),
                PhysicalStorageBufferAddresses => self.add_need(Need::Feature("bufferDeviceAddress")),
                GroupNonUniform => self.subgroup_operations.push(subgroup("BASIC")),
                GroupNonUniformVote => self.subgroup_operations.push(subgroup("VOTE")),
                GroupNonUniformArithmetic => self.subgroup_operations.push(subgroup("ARITHMETIC")),
                GroupNonUniformBallot => self.subgroup_operations.push(subgroup("BALLOT")),
                GroupNonUniformShuffle => self.subgroup_operations.push(subgroup("SHUFFLE")),
                GroupNonUniformShuffleRelative => self.subgroup_operations.push(subgroup("SHUFFLE_RELATIVE")),
                GroupNonUniformClustered => self.subgroup_operations.push(subgroup("CLUSTERED")),
                GroupNonUniformRotateKHR => {
                    self.add_need(Need::Feature("shaderSubgroupRotate"));
                    self.subgroup_operations.push(subgroup("ROTATE"));
                }
                _ => {}
            },
        }
    }
}
