//! What a host must know to launch a module's kernels. This is a stored format: see `docs/vulkan.md`.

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reflection {
    pub(crate) version: u32,
    /// Device extensions that must be enabled.
    #[serde(default)]
    pub(crate) extensions: Vec<String>,
    /// Members of `VkPhysicalDevice*Features` that must be enabled.
    pub(crate) features: Vec<String>,
    /// Members of `VkPhysicalDeviceFloatControlsProperties` that must be true.
    pub(crate) properties: Vec<String>,
    /// `VkSubgroupFeatureFlagBits` that the device must have.
    pub(crate) subgroup_operations: Vec<String>,
    pub(crate) spec_ids: SpecIds,
    pub(crate) module_data: Option<ModuleData>,
    pub(crate) kernels: Vec<Kernel>,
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
    /// If there is one, it holds the arguments instead of the push constants.
    pub(crate) argument_buffer: Option<ArgumentBuffer>,
    /// The bytes of local memory that it uses besides those of its arguments.
    pub(crate) local_memory_size: u64,
    pub(crate) arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ArgumentBuffer {
    /// Where the push constants hold its address.
    pub(crate) address_offset: u32,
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
            extensions: Vec::new(),
            features: Vec::new(),
            properties: Vec::new(),
            subgroup_operations: Vec::new(),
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
    Reconvergence,
}

impl Reflection {
    pub(crate) fn add_need(&mut self, need: Need) {
        use Capability::*;
        let subgroup = |name: &str| format!("VK_SUBGROUP_FEATURE_{name}_BIT");
        match need {
            Need::Feature(name) => self.features.push(name.to_owned()),
            Need::FloatControls(bits) => self.properties.extend(
                ["SignedZeroInfNanPreserve", "RoundingModeRTE"]
                    .map(|mode| format!("shader{mode}Float{bits}")),
            ),
            Need::Denormals(bits) => self.properties.push(format!("{KEEPS_DENORMALS}{bits}")),
            Need::Reconvergence => {
                self.extensions.push("VK_KHR_shader_maximal_reconvergence".to_owned());
                self.add_need(Need::Feature(RECONVERGES));
            }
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
                    self.extensions.push("VK_KHR_shader_subgroup_rotate".to_owned());
                    self.add_need(Need::Feature("shaderSubgroupRotate"));
                    self.subgroup_operations.push(subgroup("ROTATE"));
                }
                _ => {}
            },
        }
    }
}
