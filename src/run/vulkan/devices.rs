//! The installed Vulkan devices, and what each has of a module's needs.

#![expect(unsafe_code, reason = "the loader is a C library")]

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::{khr, vk};

use super::offers::Offers;
use super::waivers::Waiver;
use crate::run::{Error, ErrorKind};
use crate::spirv::vulkan::reflection::{Reflection, VulkanVersion};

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

/// A device with the features that a module asks for.
pub(super) struct Opened {
    pub(super) device: ash::Device,
    /// The family of its one queue.
    pub(super) family: u32,
    pub(super) waivers: Vec<Waiver>,
    /// How to ask what the driver made of a pipeline, if it tells.
    pub(super) executables: Option<khr::pipeline_executable_properties::Device>,
}

pub(super) fn is_among(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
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

    /// What is known to go wrong on a device.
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
        let mut offers = Offers::of(&self.instance, physical);
        let (least, name) = match needs.vulkan_version {
            VulkanVersion::Portable => (vk::API_VERSION_1_1, "Vulkan 1.1"),
            VulkanVersion::WithAddresses => (vk::API_VERSION_1_3, "Vulkan 1.3"),
        };
        if offers.version < least {
            return Err(name.to_owned());
        }
        let (offered, needs) = (offers.names(), &needs.requirements);
        let names = needs.features.iter().chain(&needs.properties).chain(&needs.subgroup_operations);
        let (mut waivers, mut missing) = (Vec::new(), Vec::new());
        for name in names.filter(|name| !offered.contains(name)) {
            match Waiver::of(name) {
                Some(waiver) => waivers.push(waiver),
                None => missing.push(name.as_str()),
            }
        }
        if !missing.is_empty() {
            return Err(missing.join(", "));
        }
        let mut offers = offers.limited_to(needs);
        // SAFETY: the handle is this instance's, and the chain of structures lives through the call.
        unsafe {
            let families = self.instance.get_physical_device_queue_family_properties(physical);
            let family =
                families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.ok_or("a compute queue")? as u32;
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let tells_of_pipelines = offers.tells_of_pipelines();
            let extensions: Vec<_> = offers.extensions.iter().map(|name| name.as_ptr()).collect();
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let device =
                (self.instance.create_device(physical, &info.push_next(&mut offers.features()), None))
                    .map_err(|error| format!("a device ({error:?})"))?;
            let executables = tells_of_pipelines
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
