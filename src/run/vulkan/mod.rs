//! Runs lanec's Vulkan SPIR-V on an installed driver, as the module's reflection describes it.

mod descriptors;
mod devices;
mod gpu;
mod memory;
mod offers;
mod printf;
mod waivers;

use rspirv::dr::Operand;

use self::descriptors::Resource;
use self::devices::{Loader, failed};
use self::gpu::{Gpu, Specialized};
use self::memory::{BUFFER_ALIGNMENT, Buffer};
use super::{
    Argument, DriverCode, Error, ErrorKind, Launch, Loaded, Parameter, ParameterKind, Shape, Signature,
    Summary,
};
use crate::job::KernelStats;
use crate::spirv::vulkan::Profile;
use crate::spirv::vulkan::reflection::{self, Kernel, Passing, Reflection, View};

pub(super) struct Vulkan {
    reflection: Reflection,
    signatures: Vec<Signature>,
    gpu: Gpu,
    /// The module's data, from the first launch on.
    data: Option<Buffer>,
}

fn malformed(problem: impl std::fmt::Display) -> Error {
    ErrorKind::Load.because(format!("cannot load the SPIR-V: {problem}"))
}

fn read_reflection(spirv: &[u8]) -> Result<Reflection, Error> {
    let module = crate::spirv::emit::instructions(spirv).map_err(malformed)?;
    let json: String = (module.iter().filter(|inst| inst.class.opcode == rspirv::spirv::Op::ModuleProcessed))
        .filter_map(|inst| match inst.operands.first()? {
            Operand::LiteralString(text) => text.strip_prefix(reflection::PREFIX),
            _ => None,
        })
        .collect();
    if json.is_empty() {
        return Err(malformed("lanec did not compile it for Vulkan"));
    }
    let found: Reflection = serde_json::from_str(&json).map_err(malformed)?;
    if found.version != reflection::VERSION {
        return Err(malformed(format_args!("its reflection has version {}", found.version)));
    }
    Ok(found)
}

pub(super) fn device_names() -> Result<Vec<String>, Error> {
    let loader = Loader::open()?;
    Ok(loader.devices()?.into_iter().map(|device| loader.name(device)).collect())
}

/// The profile of the device of that `number`, or of the first.
pub(crate) fn profile(number: Option<usize>) -> Result<String, Error> {
    let loader = Loader::open()?;
    let device = super::candidates(loader.devices()?, number)?.into_iter().next();
    let offers = device.map(|device| offers::Offers::of(&loader.instance, device).names());
    Ok(Profile::text_of(offers.into_iter().flatten()))
}

/// Copies `bytes` to `offset` in `block`.
fn put(block: &mut [u8], offset: impl Into<u64>, bytes: &[u8]) -> Result<(), Error> {
    let place = usize::try_from(offset.into())
        .ok()
        .and_then(|offset| block.get_mut(offset..)?.get_mut(..bytes.len()));
    place.ok_or_else(|| malformed("its reflection has an offset out of range"))?.copy_from_slice(bytes);
    Ok(())
}

impl Vulkan {
    pub(super) fn load(spirv: &[u8], number: Option<usize>) -> Result<Self, Error> {
        let reflection = read_reflection(spirv)?;
        let gpu = Gpu::open(spirv, &reflection, number)?;
        let signatures = reflection.kernels.iter().map(|kernel| signature(kernel, &gpu)).collect();
        Ok(Self { reflection, signatures, gpu, data: None })
    }

    fn upload_data(&mut self) -> Result<(), Error> {
        let (None, Some(about)) = (self.data, &self.reflection.module_data) else { return Ok(()) };
        let buffer = self.gpu.memory.allocate(about.size, about.alignment.max(BUFFER_ALIGNMENT))?;
        let contents = self.gpu.memory.contents(buffer);
        put(contents, 0u32, &about.bytes)?;
        for &position in &about.relocations {
            let offset =
                contents.get(position as usize..).and_then(<[u8]>::first_chunk).copied().unwrap_or_default();
            put(contents, position, &u64::from_le_bytes(offset).wrapping_add(buffer.address).to_le_bytes())?;
        }
        self.data = Some(buffer);
        Ok(())
    }

    /// The specialisation constants that describe a launch.
    fn constants(&self, shape: Shape) -> Result<Vec<(u32, u32)>, Error> {
        let (ids, most) = (&self.reflection.spec_ids, self.gpu.limits.max_compute_work_group_size);
        if exceeds(shape.group, most) {
            return Err(beyond_device(format!("takes work-groups of at most {most:?}")));
        }
        let mut constants = vec![(ids.work_dim, shape.axes as u32)];
        constants.extend(ids.workgroup_size.into_iter().zip(shape.group));
        constants.extend(ids.global_offset.into_iter().zip(shape.offset));
        Ok(constants)
    }

    fn launch(&mut self, kernel: usize, shape: Shape, arguments: &mut [Argument<'_>]) -> Result<(), Error> {
        self.upload_data()?;
        let mut constants = self.constants(shape)?;
        let (kernel, gpu) = (&self.reflection.kernels[kernel], &mut self.gpu);
        let mut block =
            vec![0; kernel.argument_buffer.map_or(kernel.push_constant_size, |it| it.size) as usize];
        let (mut local_bytes, mut results, mut resources) =
            (kernel.local_memory_size, Vec::new(), Vec::new());
        for (number, (about, argument)) in (1..).zip(kernel.arguments.iter().zip(arguments)) {
            let refuse = |problem| ErrorKind::Launch.because(format!("argument {number} {problem}"));
            match (about.passing, argument) {
                (Passing::Value { offset, .. }, Argument::Value(bytes)) => put(&mut block, offset, bytes)?,
                (Passing::Buffer { offset }, Argument::Buffer(bytes)) => {
                    let buffer = gpu.memory.upload(bytes, BUFFER_ALIGNMENT)?;
                    put(&mut block, offset, &buffer.address.to_le_bytes())?;
                    results.push((buffer, bytes));
                }
                (Passing::StorageBuffer { binding }, Argument::Buffer(bytes)) => {
                    let buffer = gpu.memory.upload(bytes, 1)?;
                    resources.push((binding, Resource::Buffer(buffer)));
                    results.push((buffer, bytes));
                }
                (Passing::StorageBuffer { .. }, _) => return Err(refuse("cannot be null on Vulkan 1.1")),
                (
                    Passing::Image { binding, offset, view, is_storage },
                    &mut Argument::Image(ref mut bytes, layout),
                ) => {
                    if descriptors::shape(layout, view).is_none() {
                        return Err(refuse(
                            "has other axes than the kernel's image, or that is multisampled",
                        ));
                    }
                    if !gpu.has_format(descriptors::format(layout), view == View::Buffer, is_storage) {
                        return Err(refuse("has a format that the Vulkan device lacks"));
                    }
                    let texels = gpu.memory.upload(bytes, 1)?;
                    put(&mut block, offset, layout.opencl_format().map(u16::to_le_bytes).as_flattened())?;
                    resources.push((binding, Resource::Image { texels, layout, view, is_storage }));
                    results.push((texels, bytes));
                }
                (Passing::Sampler { offset }, Argument::Sampler(sampler)) => {
                    put(&mut block, offset, &sampler.bits().to_le_bytes())?
                }
                (Passing::Local { size_spec_id }, &mut Argument::Local(size)) => {
                    constants.push((size_spec_id, size));
                    local_bytes += u64::from(size).next_multiple_of(4);
                }
                _ => {}
            }
        }
        let mut added = Vec::from_iter(
            self.data.map(|data| (data, kernel.module_data_offset, kernel.module_data_binding)),
        );
        if let Some(about) = kernel.argument_buffer {
            added.push((gpu.memory.upload(&block, BUFFER_ALIGNMENT)?, about.address_offset, about.binding));
            block = vec![0; kernel.push_constant_size as usize];
        }
        for (buffer, offset, binding) in added {
            offset
                .into_iter()
                .try_for_each(|offset| put(&mut block, offset, &buffer.address.to_le_bytes()))?;
            resources.extend(binding.map(|binding| (binding, Resource::Buffer(buffer))));
        }

        let (groups, limits) = ([0, 1, 2].map(|axis| shape.grid[axis] / shape.group[axis]), gpu.limits);
        let (most_bytes, most_groups) =
            (limits.max_compute_shared_memory_size, limits.max_compute_work_group_count);
        if local_bytes > most_bytes.into() {
            return Err(beyond_device(format!("has {most_bytes} bytes of local memory, not {local_bytes}")));
        }
        if exceeds(groups, most_groups) {
            return Err(beyond_device(format!("runs at most {most_groups:?} work-groups, not {groups:?}")));
        }
        gpu.dispatch(&Specialized { kernel, constants: &constants }, &block, &resources, groups)
            .map_err(failed)?;
        for (buffer, bytes) in results {
            bytes.copy_from_slice(gpu.memory.contents(buffer));
        }
        if let (Some(data), Some(buffer)) = (self.data, self.reflection.printf) {
            let text = printf::take(gpu.memory.contents(data), buffer);
            super::printf::write(
                std::io::stdout(),
                &text.ok_or_else(|| malformed("its printf buffer is out of range"))?,
            );
        }
        Ok(())
    }
}

fn exceeds(sizes: [u32; 3], most: [u32; 3]) -> bool {
    sizes.into_iter().zip(most).any(|(size, most)| size > most)
}

fn beyond_device(limit: String) -> Error {
    ErrorKind::Launch.because(format!("the Vulkan device {limit}"))
}

fn signature(kernel: &Kernel, gpu: &Gpu) -> Signature {
    let parameter = |argument: &reflection::Argument| Parameter {
        kind: match argument.passing {
            Passing::Value { size, .. } => ParameterKind::Value(size as usize),
            Passing::Buffer { .. } | Passing::StorageBuffer { .. } => ParameterKind::Buffer,
            Passing::Image { .. } => ParameterKind::Image,
            Passing::Sampler { .. } => ParameterKind::Sampler,
            Passing::Local { .. } => ParameterKind::Local,
        },
        name: argument.name.clone(),
        type_name: argument.type_name.clone(),
    };
    Signature {
        stats: KernelStats::named(&kernel.name),
        parameters: kernel.arguments.iter().map(parameter).collect(),
        required_group: kernel.required_workgroup_size.filter(|size| !size.contains(&0)),
        largest_group: gpu.limits.max_compute_work_group_invocations,
        uniform_groups: true,
    }
}

impl Loaded for Vulkan {
    fn kernels(&self) -> &[Signature] {
        &self.signatures
    }

    fn caveats(&self) -> &[String] {
        &self.gpu.caveats
    }

    fn build(&self, kernel: usize, shape: Shape) -> Result<DriverCode, Error> {
        let (kernel, constants) = (&self.reflection.kernels[kernel], &self.constants(shape)?);
        self.gpu.build(&Specialized { kernel, constants }).map_err(failed)
    }

    fn run(
        &mut self,
        kernel: usize,
        shape: Shape,
        _: Launch<'_>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<Summary>, Error> {
        let outcome = self.launch(kernel, shape, arguments);
        self.gpu.memory.keep(self.data.iter().len());
        outcome.map(|()| None)
    }
}
