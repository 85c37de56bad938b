//! A Vulkan device with one shader module, buffers, and a dispatch.

#![expect(unsafe_code, reason = "the loader is a C library")]

use std::ffi::CString;

use ash::vk;

use super::devices::{Loader, Opened, failed};
use crate::run::{Error, ErrorKind};
use crate::spirv::vulkan::reflection::Reflection;

/// What OpenCL's largest type needs.
const BUFFER_ALIGNMENT: u64 = 128;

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
    pub(super) caveats: Vec<String>,
    pub(super) limits: vk::PhysicalDeviceLimits,
    memory: vk::PhysicalDeviceMemoryProperties,
    device: ash::Device,
    family: u32,
    shader: vk::ShaderModule,
    allocations: Vec<Allocation>,
    _loader: Loader,
}

impl Gpu {
    /// Loads a module on the device of that `number`, or else on the first that has what it needs.
    pub(super) fn open(spirv: &[u8], needs: &Reflection, number: Option<usize>) -> Result<Self, Error> {
        let loader = Loader::open()?;
        let mut problem = "no installed Vulkan device takes this module".to_owned();
        for physical in crate::run::candidates(loader.devices()?, number)? {
            let name = loader.name(physical);
            let Opened { device, family, flushed } = match loader.create_device(physical, needs) {
                Ok(opened) => opened,
                Err(lacks) => {
                    problem += &format!("\n  {name} lacks {lacks}");
                    continue;
                }
            };
            let mut caveats = Vec::from_iter(loader.faults(physical));
            caveats.extend(
                flushed.iter().map(|bits| format!("{name} may flush the denormals of {bits}-bit floats")),
            );
            // SAFETY: all handles are the loader's. What the module holds is the driver's to contain.
            unsafe {
                let memory = loader.instance.get_physical_device_memory_properties(physical);
                let limits = loader.instance.get_physical_device_properties(physical).limits;
                let (shader, allocations) = Default::default();
                let mut gpu =
                    Self { caveats, limits, memory, device, family, shader, allocations, _loader: loader };
                let code = super::without_denormals(spirv, &flushed)?;
                let info = vk::ShaderModuleCreateInfo::default().code(&code);
                gpu.shader = gpu.device.create_shader_module(&info, None).map_err(failed)?;
                return Ok(gpu);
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
            // The device's own memory comes first. The host may see only a small part of it, which fills up.
            let mut kinds: Vec<_> = (0..).zip(self.memory.memory_types_as_slice()).filter(fits).collect();
            kinds.sort_by_key(|(_, kind)| {
                !kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
            });
            let memory = kinds.into_iter().find_map(|(kind, _)| {
                let mut flags =
                    vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
                let memory =
                    vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
                device.allocate_memory(&memory.push_next(&mut flags), None).ok()
            });
            allocation.memory = memory.ok_or_else(|| failed(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY))?;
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
