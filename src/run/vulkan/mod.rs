//! Runs lanec's Vulkan SPIR-V on an installed driver, as the module's reflection describes it.

mod devices;
mod gpu;

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, ExecutionMode};

use self::devices::Loader;
use self::gpu::{Dispatch, Gpu};
use super::{
    Argument, Error, ErrorKind, Launch, Loaded, Parameter, ParameterKind, Shape, Signature, Summary,
};
use crate::spirv::vulkan::reflection::{self, Kernel, Passing, Reflection};

pub(super) struct Vulkan {
    reflection: Reflection,
    signatures: Vec<Signature>,
    gpu: Gpu,
    /// The address of the module's data.
    data: u64,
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

/// The module's words, less its requests to keep the denormals of floats with these `widths`.
fn without_denormals(spirv: &[u8], widths: &[u32]) -> Result<Vec<u32>, Error> {
    const HEADER_WORDS: usize = 5;
    let mut words = ash::util::read_spv(&mut std::io::Cursor::new(spirv)).map_err(malformed)?;
    if widths.is_empty() {
        return Ok(words);
    }
    let kept_width = |inst: &Instruction| match inst.operands[..] {
        [_, Operand::ExecutionMode(ExecutionMode::DenormPreserve), Operand::LiteralBit32(bits)] => Some(bits),
        _ => None,
    };
    let mut module = crate::spirv::emit::instructions(spirv).map_err(malformed)?;
    module.retain(|inst| kept_width(inst).is_none_or(|bits| !widths.contains(&bits)));
    if module.iter().all(|inst| kept_width(inst).is_none()) {
        module.retain(|inst| inst.operands != [Capability::DenormPreserve.into()]);
    }
    words.truncate(HEADER_WORDS);
    module.iter().for_each(|inst| inst.assemble_into(&mut words));
    Ok(words)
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
        let mut gpu = Gpu::open(spirv, &reflection, number)?;
        let mut data = 0;
        if let Some(about) = &reflection.module_data {
            let buffer = gpu.allocate(about.size, about.alignment)?;
            data = buffer.address;
            let contents = gpu.contents(buffer);
            put(contents, 0u32, &about.bytes)?;
            for &position in &about.relocations {
                let offset = contents
                    .get(position as usize..)
                    .and_then(<[u8]>::first_chunk)
                    .copied()
                    .unwrap_or_default();
                put(contents, position, &u64::from_le_bytes(offset).wrapping_add(data).to_le_bytes())?;
            }
        }
        let signatures = reflection.kernels.iter().map(|kernel| signature(kernel, &gpu)).collect();
        Ok(Self { reflection, signatures, gpu, data })
    }

    fn launch(&mut self, kernel: usize, shape: Shape, arguments: &mut [Argument<'_>]) -> Result<(), Error> {
        let (kernel, ids, gpu) = (&self.reflection.kernels[kernel], &self.reflection.spec_ids, &mut self.gpu);
        let mut constants = vec![(ids.work_dim, shape.axes as u32)];
        constants.extend(ids.workgroup_size.into_iter().zip(shape.group));
        constants.extend(ids.global_offset.into_iter().zip(shape.offset));
        let mut block =
            vec![0; kernel.argument_buffer.map_or(kernel.push_constant_size, |it| it.size) as usize];
        let (mut local_bytes, mut results) = (kernel.local_memory_size, Vec::new());
        for (about, argument) in kernel.arguments.iter().zip(arguments) {
            match (about.passing, argument) {
                (Passing::Value { offset, .. }, Argument::Value(bytes)) => put(&mut block, offset, bytes)?,
                (Passing::Buffer { offset }, Argument::Buffer(bytes)) => {
                    let buffer = gpu.upload(bytes)?;
                    put(&mut block, offset, &buffer.address.to_le_bytes())?;
                    results.push((buffer, bytes));
                }
                (Passing::Local { size_spec_id }, &mut Argument::Local(size)) => {
                    constants.push((size_spec_id, size));
                    local_bytes += u64::from(size).next_multiple_of(4);
                }
                _ => {}
            }
        }
        if let Some(buffer) = kernel.argument_buffer {
            let address = gpu.upload(&block)?.address;
            block = vec![0; kernel.push_constant_size as usize];
            put(&mut block, buffer.address_offset, &address.to_le_bytes())?;
        }
        if let Some(offset) = kernel.module_data_offset {
            put(&mut block, offset, &self.data.to_le_bytes())?;
        }

        let (groups, limits) = ([0, 1, 2].map(|axis| shape.grid[axis] / shape.group[axis]), gpu.limits);
        let exceeds =
            |sizes: [u32; 3], most: [u32; 3]| sizes.into_iter().zip(most).any(|(size, most)| size > most);
        let problem = if local_bytes > limits.max_compute_shared_memory_size.into() {
            format!("has {} bytes of local memory, not {local_bytes}", limits.max_compute_shared_memory_size)
        } else if exceeds(groups, limits.max_compute_work_group_count) {
            format!("runs at most {:?} work-groups, not {groups:?}", limits.max_compute_work_group_count)
        } else if exceeds(shape.group, limits.max_compute_work_group_size) {
            format!("takes work-groups of at most {:?}", limits.max_compute_work_group_size)
        } else {
            gpu.dispatch(&Dispatch {
                kernel: &kernel.name,
                constants: &constants,
                push_constants: &block,
                groups,
            })?;
            results.into_iter().for_each(|(buffer, bytes)| bytes.copy_from_slice(gpu.contents(buffer)));
            return Ok(());
        };
        Err(ErrorKind::Launch.because(format!("the Vulkan device {problem}")))
    }
}

fn signature(kernel: &Kernel, gpu: &Gpu) -> Signature {
    let parameter = |argument: &reflection::Argument| Parameter {
        kind: match argument.passing {
            Passing::Value { size, .. } => ParameterKind::Value(size as usize),
            Passing::Buffer { .. } => ParameterKind::Buffer,
            Passing::Local { .. } => ParameterKind::Local,
        },
        name: argument.name.clone(),
        type_name: argument.type_name.clone(),
    };
    Signature {
        name: kernel.name.clone(),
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

    fn run(
        &mut self,
        kernel: usize,
        shape: Shape,
        _: Launch<'_>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<Summary>, Error> {
        let outcome = self.launch(kernel, shape, arguments);
        self.gpu.keep_buffers(self.reflection.module_data.iter().len());
        outcome.map(|()| None)
    }
}
