//! A Vulkan device with one shader module, whose kernels it builds and dispatches.

#![expect(unsafe_code, reason = "the loader is a C library")]

use std::ffi::{CStr, CString};

use ash::khr::pipeline_executable_properties::Device as Executables;
use ash::vk;

use super::descriptors::{self, Descriptors, Resource};
use super::devices::{Loader, Opened, failed, text};
use super::memory::{Direction, Memory};
use super::waivers;
use crate::run::{DriverCode, Error, ErrorKind};
use crate::spirv::vulkan::reflection::{Kernel, Reflection, VulkanVersion};

/// What a pipeline is built from.
pub(super) struct Specialized<'a> {
    pub(super) kernel: &'a Kernel,
    /// Specialisation constants, as ids and values.
    pub(super) constants: &'a [(u32, u32)],
}

pub(super) struct Gpu {
    pub(super) caveats: Vec<String>,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) memory: Memory,
    device: ash::Device,
    executables: Option<Executables>,
    family: u32,
    shader: vk::ShaderModule,
    physical: vk::PhysicalDevice,
    loader: Loader,
}

/// What one build or dispatch makes. A handle is null until then.
struct Job<'d> {
    device: &'d ash::Device,
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    pool: vk::CommandPool,
}

impl Gpu {
    /// Loads a module on the device of that `number`, or else on the first that has what it needs.
    pub(super) fn open(spirv: &[u8], needs: &Reflection, number: Option<usize>) -> Result<Self, Error> {
        let loader = Loader::open()?;
        let mut problem = "no installed Vulkan device takes this module".to_owned();
        for physical in crate::run::candidates(loader.devices()?, number)? {
            let name = loader.name(physical);
            let Opened { device, family, waivers, executables } = match loader.create_device(physical, needs)
            {
                Ok(opened) => opened,
                Err(lacks) => {
                    problem += &format!("\n  {name} lacks {lacks}");
                    continue;
                }
            };
            let mut caveats = Vec::from_iter(loader.faults(physical));
            caveats.extend(waivers.iter().map(|waiver| waiver.caveat(&name)));
            // SAFETY: all handles are the loader's. What the module holds is the driver's to contain.
            unsafe {
                let memory = Memory::new(
                    device.clone(),
                    loader.instance.get_physical_device_memory_properties(physical),
                    needs.vulkan_version == VulkanVersion::WithAddresses,
                );
                let limits = loader.instance.get_physical_device_properties(physical).limits;
                let shader = vk::ShaderModule::null();
                let mut gpu =
                    Self { caveats, limits, memory, device, executables, family, shader, physical, loader };
                let code = waivers::apply(spirv, &waivers)?;
                let info = vk::ShaderModuleCreateInfo::default().code(&code);
                gpu.shader = gpu.device.create_shader_module(&info, None).map_err(failed)?;
                return Ok(gpu);
            }
        }
        Err(ErrorKind::Driver.because(problem))
    }

    pub(super) fn has_format(&self, format: vk::Format, is_buffer: bool, is_storage: bool) -> bool {
        use vk::FormatFeatureFlags as Use;
        // SAFETY: the handle is the loader's.
        let offered =
            unsafe { self.loader.instance.get_physical_device_format_properties(self.physical, format) };
        match (is_buffer, is_storage) {
            (true, true) => offered.buffer_features.contains(Use::STORAGE_TEXEL_BUFFER),
            (true, false) => offered.buffer_features.contains(Use::UNIFORM_TEXEL_BUFFER),
            (false, true) => offered.optimal_tiling_features.contains(Use::STORAGE_IMAGE),
            (false, false) => offered.optimal_tiling_features.contains(Use::SAMPLED_IMAGE),
        }
    }

    /// Builds a pipeline, and asks the driver what it made.
    pub(super) fn build(&self, kernel: &Specialized) -> Result<DriverCode, vk::Result> {
        use vk::PipelineCreateFlags as Flags;
        let Some(executables) = &self.executables else {
            return self.create_pipeline(kernel, Flags::empty()).map(|_| DriverCode::default());
        };
        let job = self.create_pipeline(
            kernel,
            Flags::CAPTURE_STATISTICS_KHR | Flags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR,
        )?;
        let which = vk::PipelineExecutableInfoKHR::default().pipeline(job.pipeline);
        Ok(DriverCode {
            statistics: statistics(executables, &which)?,
            listings: listings(executables, &which)?,
        })
    }

    /// Builds a pipeline, runs it on all buffers, and waits.
    pub(super) fn dispatch(
        &mut self,
        kernel: &Specialized,
        push_constants: &[u8],
        resources: &[(u32, Resource)],
        [x, y, z]: [u32; 3],
    ) -> Result<(), vk::Result> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let (device, mut job) = (&self.device, self.create_pipeline(kernel, Default::default())?);
        let descriptors = Descriptors::new(device, &self.memory, job.set_layout, resources)?;
        let order = [vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
        // SAFETY: the handles are this device's, and it is idle before they are destroyed.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
            job.pool = device.create_command_pool(&info, None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(job.pool).command_buffer_count(1);
            let all = device.allocate_command_buffers(&info)?;
            let commands = all[0];
            let barrier = |before, after| {
                device.cmd_pipeline_barrier(commands, before, after, Default::default(), &order, &[], &[]);
            };
            device.begin_command_buffer(commands, &Default::default())?;
            self.memory.record_copies(commands, Direction::ToDevice);
            barrier(Stage::TRANSFER, Stage::TRANSFER);
            descriptors.record_copies(commands, Direction::ToDevice);
            barrier(Stage::TRANSFER, Stage::COMPUTE_SHADER);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, job.pipeline);
            if !descriptors.sets.is_empty() {
                device.cmd_bind_descriptor_sets(
                    commands,
                    vk::PipelineBindPoint::COMPUTE,
                    job.layout,
                    0,
                    &descriptors.sets,
                    &[],
                );
            }
            if !push_constants.is_empty() {
                device.cmd_push_constants(
                    commands,
                    job.layout,
                    vk::ShaderStageFlags::COMPUTE,
                    0,
                    push_constants,
                );
            }
            device.cmd_dispatch(commands, x, y, z);
            barrier(Stage::COMPUTE_SHADER, Stage::TRANSFER);
            descriptors.record_copies(commands, Direction::ToHost);
            barrier(Stage::TRANSFER, Stage::TRANSFER);
            self.memory.record_copies(commands, Direction::ToHost);
            barrier(Stage::TRANSFER, Stage::HOST | Stage::TRANSFER);
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(self.family, 0);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&all)],
                Default::default(),
            )?;
            device.device_wait_idle()
        }
    }

    fn create_pipeline(
        &self,
        kernel: &Specialized,
        flags: vk::PipelineCreateFlags,
    ) -> Result<Job<'_>, vk::Result> {
        let (stage_flags, size) = (vk::ShaderStageFlags::COMPUTE, kernel.kernel.push_constant_size);
        let ranges = [vk::PushConstantRange { stage_flags, offset: 0, size }];
        let entry = |(&(constant_id, _), offset)| vk::SpecializationMapEntry { constant_id, offset, size: 4 };
        let entries: Vec<_> = kernel.constants.iter().zip((0..).step_by(4)).map(entry).collect();
        let values: Vec<u8> = kernel.constants.iter().flat_map(|(_, value)| value.to_ne_bytes()).collect();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let name = CString::new(&*kernel.kernel.name).unwrap_or_default();
        let stage =
            vk::PipelineShaderStageCreateInfo::default().stage(stage_flags).module(self.shader).name(&name);
        let device = &self.device;
        // SAFETY: the structures outlive the calls.
        unsafe {
            let bindings = descriptors::bindings(kernel.kernel);
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layouts = [device.create_descriptor_set_layout(&info, None)?];
            let (layout, pipeline, pool) = Default::default();
            let mut job = Job { device, set_layout: set_layouts[0], layout, pipeline, pool };
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&set_layouts)
                .push_constant_ranges(&ranges[..usize::from(size > 0)]);
            job.layout = device.create_pipeline_layout(&info, None)?;
            let info = vk::ComputePipelineCreateInfo::default()
                .flags(flags)
                .stage(stage.specialization_info(&constants))
                .layout(job.layout);
            job.pipeline = device
                .create_compute_pipelines(Default::default(), &[info], None)
                .map_err(|(_, error)| error)?[0];
            Ok(job)
        }
    }
}

fn statistics(
    executables: &Executables,
    which: &vk::PipelineExecutableInfoKHR,
) -> Result<Vec<(String, String)>, vk::Result> {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    let mut figures = Vec::new();
    // SAFETY: the pipeline is alive, and each figure's format says which field of its union is set.
    unsafe {
        for figure in executables.get_pipeline_executable_statistics(which)? {
            let value = match figure.format {
                Format::BOOL32 => (figure.value.b32 == vk::TRUE).to_string(),
                Format::INT64 => figure.value.i64.to_string(),
                Format::FLOAT64 => figure.value.f64.to_string(),
                _ => figure.value.u64.to_string(),
            };
            figures.push((text(figure.name_as_c_str()), value));
        }
    }
    Ok(figures)
}

fn listings(
    executables: &Executables,
    which: &vk::PipelineExecutableInfoKHR,
) -> Result<Vec<(String, String)>, vk::Result> {
    // SAFETY: the first call gives the sizes, and the second fills buffers of those sizes.
    let (forms, contents) = unsafe {
        let mut forms = executables.get_pipeline_executable_internal_representations(which)?;
        let mut contents: Vec<Vec<u8>> = forms.iter().map(|form| vec![0; form.data_size]).collect();
        for (form, bytes) in forms.iter_mut().zip(&mut contents) {
            form.p_data = bytes.as_mut_ptr().cast();
        }
        let fill = executables.fp().get_pipeline_executable_internal_representations_khr;
        fill(executables.device(), which, &mut (forms.len() as u32), forms.as_mut_ptr()).result()?;
        (forms, contents)
    };
    let texts = forms.iter().zip(&contents).filter(|(form, _)| form.is_text == vk::TRUE);
    Ok(texts
        .map(|(form, bytes)| (text(form.name_as_c_str()), text(CStr::from_bytes_until_nul(bytes))))
        .collect())
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        // SAFETY: the device is idle or lost, and null handles are ignored.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_pipeline(self.pipeline, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.memory.keep(0);
        // SAFETY: every dispatch has been waited for.
        unsafe {
            self.device.destroy_shader_module(self.shader, None);
            self.device.destroy_device(None);
        }
    }
}
