//! The calls into the Vulkan loader: a device with one shader module, buffers, and a dispatch.

#![expect(unsafe_code, reason = "the loader is a C library")]

use std::ffi::CString;
use std::io::Cursor;

use ash::vk;

use crate::run::{Error, ErrorKind};
use crate::spirv::vulkan::reflection::Reflection;

/// What OpenCL's largest type needs.
const BUFFER_ALIGNMENT: u64 = 128;

fn failed(error: vk::Result) -> Error {
    ErrorKind::Driver.because(format!("the Vulkan driver reports {error:?}"))
}

/// An instance, which keeps the library loaded.
struct Loader {
    instance: ash::Instance,
    _library: ash::Entry,
}

impl Loader {
    fn open() -> Result<Self, Error> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        // SAFETY: the system's loader is trusted to be one, and the structures outlive the call.
        unsafe {
            let library = ash::Entry::load()
                .map_err(|_| ErrorKind::Driver.because("cannot load the Vulkan library; install a driver"))?;
            let instance = library
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None);
            Ok(Self { instance: instance.map_err(failed)?, _library: library })
        }
    }

    /// A device with every feature that `physical` has, or else what it lacks of the module's needs.
    fn create_device(
        &self,
        physical: vk::PhysicalDevice,
        needs: &Reflection,
    ) -> Result<(ash::Device, u32), String> {
        let (mut v11, mut v12, mut v13) = Default::default();
        let (mut groups, mut floats) = Default::default();
        // SAFETY: the handle is this instance's, and each chain of structures lives through its calls.
        unsafe {
            if self.instance.get_physical_device_properties(physical).api_version < vk::API_VERSION_1_3 {
                return Err("Vulkan 1.3".to_owned());
            }
            let families = self.instance.get_physical_device_queue_family_properties(physical);
            let family =
                families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.ok_or("a compute queue")? as u32;
            let properties = vk::PhysicalDeviceProperties2::default().push_next(&mut groups);
            self.instance.get_physical_device_properties2(physical, &mut properties.push_next(&mut floats));
            let features = vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12);
            let mut features = features.push_next(&mut v13);
            self.instance.get_physical_device_features2(physical, &mut features);

            let (base, queues) = (
                features.features,
                [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])],
            );
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
            let device = self
                .instance
                .create_device(physical, &info, None)
                .map_err(|error| format!("a device ({error:?})"))?;
            let offers = Offers { base, v11, v12, v13, groups, floats };
            let names = needs.features.iter().chain(&needs.properties).chain(&needs.subgroup_operations);
            let missing: Vec<&str> = names.map(String::as_str).filter(|name| !offers.has(name)).collect();
            if !missing.is_empty() {
                device.destroy_device(None);
                return Err(missing.join(", "));
            }
            Ok((device, family))
        }
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        // SAFETY: a `Gpu` destroys its device before its fields.
        unsafe { self.instance.destroy_instance(None) }
    }
}

struct Offers<'a> {
    base: vk::PhysicalDeviceFeatures,
    v11: vk::PhysicalDeviceVulkan11Features<'a>,
    v12: vk::PhysicalDeviceVulkan12Features<'a>,
    v13: vk::PhysicalDeviceVulkan13Features<'a>,
    groups: vk::PhysicalDeviceSubgroupProperties<'a>,
    floats: vk::PhysicalDeviceFloatControlsProperties<'a>,
}

impl Offers<'_> {
    fn has(&self, name: &str) -> bool {
        let Self { base, v11, v12, v13, groups, floats } = self;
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

/// A buffer of a [`Gpu`], until [`Gpu::keep_buffers`] frees it.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    index: usize,
    pub(super) address: u64,
}

#[derive(Default)]
struct Allocation {
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    /// The aligned part of the mapping, once there is one.
    contents: Option<*mut [u8]>,
}

pub(super) struct Dispatch<'a> {
    pub(super) kernel: &'a str,
    /// Specialisation constants, as ids and values.
    pub(super) constants: &'a [(u32, u32)],
    pub(super) push_constants: &'a [u8],
    pub(super) groups: [u32; 3],
}

pub(super) struct Gpu {
    pub(super) limits: vk::PhysicalDeviceLimits,
    memory: vk::PhysicalDeviceMemoryProperties,
    device: ash::Device,
    family: u32,
    shader: vk::ShaderModule,
    allocations: Vec<Allocation>,
    _loader: Loader,
}

impl Gpu {
    /// Loads a module on the first device that has all that it needs.
    pub(super) fn open(spirv: &[u8], needs: &Reflection) -> Result<Self, Error> {
        let code =
            ash::util::read_spv(&mut Cursor::new(spirv)).map_err(|error| ErrorKind::Load.because(error))?;
        let loader = Loader::open()?;
        let mut problem = "no installed Vulkan device takes this module".to_owned();
        // SAFETY: all handles are the loader's. What the module holds is the driver's to contain.
        unsafe {
            for physical in loader.instance.enumerate_physical_devices().map_err(failed)? {
                let properties = loader.instance.get_physical_device_properties(physical);
                match loader.create_device(physical, needs) {
                    Ok((device, family)) => {
                        let memory = loader.instance.get_physical_device_memory_properties(physical);
                        let (limits, shader, allocations) =
                            (properties.limits, Default::default(), Vec::new());
                        let mut gpu =
                            Self { limits, memory, device, family, shader, allocations, _loader: loader };
                        let info = vk::ShaderModuleCreateInfo::default().code(&code);
                        gpu.shader = gpu.device.create_shader_module(&info, None).map_err(failed)?;
                        return Ok(gpu);
                    }
                    Err(lacks) => {
                        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
                        problem += &format!("\n  {name} lacks {lacks}");
                    }
                }
            }
        }
        Err(ErrorKind::Driver.because(problem))
    }

    /// A zeroed buffer that the host can read and write.
    pub(super) fn allocate(&mut self, size: u64, alignment: u64) -> Result<Buffer, Error> {
        let (device, index, alignment) =
            (&self.device, self.allocations.len(), alignment.max(BUFFER_ALIGNMENT));
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let info = vk::BufferCreateInfo::default().size(size.saturating_add(alignment)).usage(usage);
        let allocation = self.allocations.push_mut(Allocation::default());
        // SAFETY: the mapping covers the buffer, which has room for `size` bytes after any padding.
        unsafe {
            allocation.buffer = device.create_buffer(&info, None).map_err(failed)?;
            let needs = device.get_buffer_memory_requirements(allocation.buffer);
            let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let fits = |&(number, kind): &(u32, &vk::MemoryType)| {
                needs.memory_type_bits >> number & 1 == 1 && kind.property_flags.contains(visible)
            };
            let kind = (0..).zip(self.memory.memory_types_as_slice()).find(fits);
            let (kind, _) = kind.ok_or_else(|| failed(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY))?;
            let mut flags =
                vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let memory =
                vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
            allocation.memory =
                device.allocate_memory(&memory.push_next(&mut flags), None).map_err(failed)?;
            device.bind_buffer_memory(allocation.buffer, allocation.memory, 0).map_err(failed)?;
            let start = device
                .map_memory(allocation.memory, 0, vk::WHOLE_SIZE, Default::default())
                .map_err(failed)?
                .cast::<u8>();
            start.write_bytes(0, info.size as usize);
            let base = device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(allocation.buffer));
            let address = base.next_multiple_of(alignment);
            allocation.contents =
                Some(std::ptr::slice_from_raw_parts_mut(start.add((address - base) as usize), size as usize));
            Ok(Buffer { index, address })
        }
    }

    pub(super) fn upload(&mut self, bytes: &[u8]) -> Result<Buffer, Error> {
        let buffer = self.allocate(bytes.len() as u64, BUFFER_ALIGNMENT)?;
        self.contents(buffer).copy_from_slice(bytes);
        Ok(buffer)
    }

    pub(super) fn contents(&mut self, buffer: Buffer) -> &mut [u8] {
        // SAFETY: the memory is mapped while its allocation is listed, and no dispatch outlives its call.
        self.allocations[buffer.index].contents.map_or(&mut [], |contents| unsafe { &mut *contents })
    }

    /// Frees all but the first `count` buffers.
    pub(super) fn keep_buffers(&mut self, count: usize) {
        for Allocation { buffer, memory, .. } in self.allocations.drain(count..) {
            // SAFETY: the device is idle, and null handles are ignored.
            unsafe {
                self.device.destroy_buffer(buffer, None);
                self.device.free_memory(memory, None);
            }
        }
    }

    /// Builds a pipeline for a kernel, runs it, and waits.
    pub(super) fn dispatch(&mut self, dispatch: &Dispatch) -> Result<(), Error> {
        let (mut layout, mut pipeline, mut pool) = Default::default();
        // SAFETY: the objects are destroyed once the device is idle, and null handles are ignored.
        unsafe {
            let outcome = self.create_pipeline(dispatch, &mut layout).and_then(|created| {
                pipeline = created;
                pool = self.device.create_command_pool(
                    &vk::CommandPoolCreateInfo::default().queue_family_index(self.family),
                    None,
                )?;
                self.submit(dispatch, layout, pipeline, pool)
            });
            let outcome = outcome.and(self.device.device_wait_idle());
            self.device.destroy_command_pool(pool, None);
            self.device.destroy_pipeline(pipeline, None);
            self.device.destroy_pipeline_layout(layout, None);
            outcome.map_err(failed)
        }
    }

    fn create_pipeline(
        &self,
        dispatch: &Dispatch,
        layout: &mut vk::PipelineLayout,
    ) -> Result<vk::Pipeline, vk::Result> {
        let (stage_flags, size) = (vk::ShaderStageFlags::COMPUTE, dispatch.push_constants.len() as u32);
        let ranges = [vk::PushConstantRange { stage_flags, offset: 0, size }];
        let entry = |(&(constant_id, _), offset)| vk::SpecializationMapEntry { constant_id, offset, size: 4 };
        let entries: Vec<_> = dispatch.constants.iter().zip((0..).step_by(4)).map(entry).collect();
        let values: Vec<u8> = dispatch.constants.iter().flat_map(|(_, value)| value.to_ne_bytes()).collect();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let name = CString::new(dispatch.kernel).unwrap_or_default();
        let stage =
            vk::PipelineShaderStageCreateInfo::default().stage(stage_flags).module(self.shader).name(&name);
        // SAFETY: the structures outlive the calls.
        unsafe {
            let info = vk::PipelineLayoutCreateInfo::default()
                .push_constant_ranges(&ranges[..usize::from(size > 0)]);
            *layout = self.device.create_pipeline_layout(&info, None)?;
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage.specialization_info(&constants))
                .layout(*layout);
            Ok(self
                .device
                .create_compute_pipelines(Default::default(), &[info], None)
                .map_err(|(_, error)| error)?[0])
        }
    }

    fn submit(
        &self,
        dispatch: &Dispatch,
        layout: vk::PipelineLayout,
        pipeline: vk::Pipeline,
        pool: vk::CommandPool,
    ) -> Result<(), vk::Result> {
        let (device, [x, y, z]) = (&self.device, dispatch.groups);
        let written = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE);
        let read = [written.dst_access_mask(vk::AccessFlags::HOST_READ | vk::AccessFlags::SHADER_READ)];
        let kernels = vk::PipelineStageFlags::COMPUTE_SHADER;
        // SAFETY: the handles are this device's, and the caller waits before it destroys them.
        unsafe {
            let all = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?;
            let commands = all[0];
            device.begin_command_buffer(commands, &Default::default())?;
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            if !dispatch.push_constants.is_empty() {
                device.cmd_push_constants(
                    commands,
                    layout,
                    vk::ShaderStageFlags::COMPUTE,
                    0,
                    dispatch.push_constants,
                );
            }
            device.cmd_dispatch(commands, x, y, z);
            device.cmd_pipeline_barrier(
                commands,
                kernels,
                kernels | vk::PipelineStageFlags::HOST,
                Default::default(),
                &read,
                &[],
                &[],
            );
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(self.family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&all)], Default::default())
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.keep_buffers(0);
        // SAFETY: every dispatch has been waited for.
        unsafe {
            self.device.destroy_shader_module(self.shader, None);
            self.device.destroy_device(None);
        }
    }
}
