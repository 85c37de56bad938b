//! The installed Vulkan devices, and what each has of a module's needs.

#![expect(unsafe_code, reason = "the loader is a C library")]

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::{khr, vk};

use super::waivers::Waiver;
use crate::run::{Error, ErrorKind};
use crate::spirv::vulkan::reflection::{CHAINS, RECONVERGES, Reflection};

pub(super) fn failed(error: vk::Result) -> Error {
    ErrorKind::Driver.because(format!("the Vulkan driver reports {error:?}"))
}

/// A string of the driver's, or nothing if it has no end.
pub(super) fn text(string: Result<&CStr, FromBytesUntilNulError>) -> String {
    string.unwrap_or_default().to_string_lossy().into_owned()
}

/// An instance, which keeps the library loaded.
pub(super) struct Loader {
    pub(super) instance: ash::Instance,
    _library: ash::Entry,
}

/// A device with all its features enabled.
pub(super) struct Opened {
    pub(super) device: ash::Device,
    /// The family of its one queue.
    pub(super) family: u32,
    pub(super) waivers: Vec<Waiver>,
    /// How to ask what the driver made of a pipeline, if it tells.
    pub(super) executables: Option<khr::pipeline_executable_properties::Device>,
}

fn is_among(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

impl Loader {
    pub(super) fn open() -> Result<Self, Error> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let portability = [khr::portability_enumeration::NAME.as_ptr()];
        // SAFETY: the system's loader is trusted to be one, and the structures outlive the call.
        unsafe {
            let library = ash::Entry::load()
                .map_err(|_| ErrorKind::Driver.because("cannot load the Vulkan library; install a driver"))?;
            // The loader hides drivers such as MoltenVK unless it is asked for them.
            let extensions = library.enumerate_instance_extension_properties(None).map_err(failed)?;
            if is_among(&extensions, khr::portability_enumeration::NAME) {
                info = info
                    .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR)
                    .enabled_extension_names(&portability);
            }
            Ok(Self { instance: library.create_instance(&info, None).map_err(failed)?, _library: library })
        }
    }

    pub(super) fn devices(&self) -> Result<Vec<vk::PhysicalDevice>, Error> {
        // SAFETY: the instance is alive.
        unsafe { self.instance.enumerate_physical_devices() }.map_err(failed)
    }

    pub(super) fn name(&self, physical: vk::PhysicalDevice) -> String {
        // SAFETY: the handle is this instance's.
        let properties = unsafe { self.instance.get_physical_device_properties(physical) };
        text(properties.device_name_as_c_str())
    }

    /// What is known to go wrong on a device of Vulkan 1.3.
    pub(super) fn faults(&self, physical: vk::PhysicalDevice) -> Option<String> {
        /// The oldest that was seen to be free of them.
        const SOUND_LAVAPIPE: u32 = 26;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: the handle is this instance's, and the chain lives through the call.
        unsafe { self.instance.get_physical_device_properties2(physical, &mut properties) };
        let release =
            driver.driver_info_as_c_str().ok()?.to_str().ok()?.strip_prefix("Mesa ")?.split('.').next()?;
        (driver.driver_id == vk::DriverId::MESA_LLVMPIPE && release.parse::<u32>().ok()? < SOUND_LAVAPIPE).then(|| {
            format!(
                "lavapipe {release} may end loops after 65,535 rounds and miscompute zeros, so these values may be \
                 wrong; use lavapipe {SOUND_LAVAPIPE} or later"
            )
        })
    }

    /// The error is what `physical` lacks of the module's needs.
    pub(super) fn create_device(
        &self,
        physical: vk::PhysicalDevice,
        needs: &Reflection,
    ) -> Result<Opened, String> {
        let mut offers = Offers::default();
        let mut executables = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default();
        // SAFETY: the handle is this instance's, and each chain of structures lives through its calls.
        unsafe {
            if self.instance.get_physical_device_properties(physical).api_version < vk::API_VERSION_1_3 {
                return Err("Vulkan 1.3".to_owned());
            }
            let families = self.instance.get_physical_device_queue_family_properties(physical);
            let family =
                families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.ok_or("a compute queue")? as u32;
            let mut properties = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut offers.groups)
                .push_next(&mut offers.floats);
            self.instance.get_physical_device_properties2(physical, &mut properties);

            let offered = self.instance.enumerate_device_extension_properties(physical).unwrap_or_default();
            let mut extensions = Vec::new();
            let mut enable = |name: &'static CStr| {
                let is_offered = is_among(&offered, name);
                extensions.extend(is_offered.then_some(name.as_ptr()));
                is_offered
            };
            enable(khr::portability_subset::NAME);
            let mut features = vk::PhysicalDeviceFeatures2::default();
            features =
                features.push_next(&mut offers.v11).push_next(&mut offers.v12).push_next(&mut offers.v13);
            if enable(khr::shader_subgroup_rotate::NAME) {
                features = features.push_next(&mut offers.rotation);
            }
            if enable(khr::shader_maximal_reconvergence::NAME) {
                features = features.push_next(&mut offers.reconvergence);
            }
            if enable(khr::pipeline_executable_properties::NAME) {
                features = features.push_next(&mut executables);
            }
            self.instance.get_physical_device_features2(physical, &mut features);
            offers.base = features.features;

            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let device = (self.instance.create_device(physical, &info.push_next(&mut features), None))
                .map_err(|error| format!("a device ({error:?})"))?;

            let names = needs.features.iter().chain(&needs.properties).chain(&needs.subgroup_operations);
            let (mut waivers, mut missing) = (Vec::new(), Vec::new());
            for name in names.filter(|name| !offers.has(name)) {
                match Waiver::of(name) {
                    Some(waiver) => waivers.push(waiver),
                    None => missing.push(name.as_str()),
                }
            }
            if !missing.is_empty() {
                device.destroy_device(None);
                return Err(missing.join(", "));
            }
            let executables = (executables.pipeline_executable_info == vk::TRUE)
                .then(|| khr::pipeline_executable_properties::Device::new(&self.instance, &device));
            Ok(Opened { device, family, waivers, executables })
        }
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        // SAFETY: a `Gpu` destroys its device before its fields.
        unsafe { self.instance.destroy_instance(None) }
    }
}

#[derive(Default)]
struct Offers<'a> {
    base: vk::PhysicalDeviceFeatures,
    v11: vk::PhysicalDeviceVulkan11Features<'a>,
    v12: vk::PhysicalDeviceVulkan12Features<'a>,
    v13: vk::PhysicalDeviceVulkan13Features<'a>,
    rotation: vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR<'a>,
    reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'a>,
    groups: vk::PhysicalDeviceSubgroupProperties<'a>,
    floats: vk::PhysicalDeviceFloatControlsProperties<'a>,
}

impl Offers<'_> {
    fn has(&self, name: &str) -> bool {
        let Self { base, v11, v12, v13, rotation, reconvergence, groups, floats } = self;
        if let Some(operation) =
            name.strip_prefix("VK_SUBGROUP_FEATURE_").and_then(|name| name.strip_suffix("_BIT"))
        {
            use vk::SubgroupFeatureFlags as Groups;
            return groups.supported_operations.contains(match operation {
                "BASIC" => Groups::BASIC,
                "VOTE" => Groups::VOTE,
                "ARITHMETIC" => Groups::ARITHMETIC,
                "BALLOT" => Groups::BALLOT,
                "SHUFFLE" => Groups::SHUFFLE,
                "SHUFFLE_RELATIVE" => Groups::SHUFFLE_RELATIVE,
                "CLUSTERED" => Groups::CLUSTERED,
                "ROTATE" => Groups::ROTATE_KHR,
                "ROTATE_CLUSTERED" => Groups::ROTATE_CLUSTERED_KHR,
                _ => return false,
            });
        }
        vk::TRUE
            == match name {
                "shaderInt8" => v12.shader_int8,
                "shaderInt16" => base.shader_int16,
                "shaderInt64" => base.shader_int64,
                "shaderFloat16" => v12.shader_float16,
                "shaderFloat64" => base.shader_float64,
                "storageBuffer8BitAccess" => v12.storage_buffer8_bit_access,
                "storageBuffer16BitAccess" => v11.storage_buffer16_bit_access,
                "shaderBufferInt64Atomics" => v12.shader_buffer_int64_atomics,
                "shaderSharedInt64Atomics" => v12.shader_shared_int64_atomics,
                "shaderSubgroupExtendedTypes" => v12.shader_subgroup_extended_types,
                "vulkanMemoryModel" => v12.vulkan_memory_model,
                CHAINS => v12.vulkan_memory_model_availability_visibility_chains,
                "shaderSubgroupRotate" => rotation.shader_subgroup_rotate,
                RECONVERGES => reconvergence.shader_maximal_reconvergence,
                "shaderDenormPreserveFloat16" => floats.shader_denorm_preserve_float16,
                "shaderDenormPreserveFloat32" => floats.shader_denorm_preserve_float32,
                "shaderDenormPreserveFloat64" => floats.shader_denorm_preserve_float64,
                "bufferDeviceAddress" => v12.buffer_device_address,
                "maintenance4" => v13.maintenance4,
                "shaderSignedZeroInfNanPreserveFloat16" => floats.shader_signed_zero_inf_nan_preserve_float16,
                "shaderSignedZeroInfNanPreserveFloat32" => floats.shader_signed_zero_inf_nan_preserve_float32,
                "shaderSignedZeroInfNanPreserveFloat64" => floats.shader_signed_zero_inf_nan_preserve_float64,
                "shaderRoundingModeRTEFloat16" => floats.shader_rounding_mode_rte_float16,
                "shaderRoundingModeRTEFloat32" => floats.shader_rounding_mode_rte_float32,
                "shaderRoundingModeRTEFloat64" => floats.shader_rounding_mode_rte_float64,
                _ => vk::FALSE,
            }
    }
}
