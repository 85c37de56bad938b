//! What the runtime and the hardware set up before a wave starts, as LLVM's AMDGPUUsage describes it.

use super::counts::Counts;
use super::image::{self, Image};
use super::memory::{LAUNCH_SCRATCH, Memory, PRIVATE_APERTURE, SHARED_APERTURE, WAVE_SCRATCH};
use super::metadata::{Kernel, Slot};
use super::state::{Mode, State};
use super::{JUNK, Result};
use crate::amdgpu::isa::{Features, Occupancy, Reg, Subtarget};
use crate::amdgpu::object::descriptor as field;
use crate::run::{Argument, ErrorKind, Launch, Shape};

/// The scratch that each lane gets beyond its fixed size, if the kernel cannot tell how much it needs.
const DYNAMIC_STACK_BYTES: u32 = 16 << 10;
/// The most scratch that the hardware gives a lane of a wave32.
const MOST_SCRATCH_BYTES: u32 = 256 << 10;

/// The addresses of the buffers through which a kernel reaches the runtime.
#[derive(Clone, Copy)]
pub(super) struct Services {
    pub(super) printf: u64,
    pub(super) host_calls: u64,
}

pub(super) struct Dispatch<'a> {
    kernel: &'a Kernel,
    pub(super) subtarget: Subtarget,
    shape: Shape,
    pub(super) counts: Counts,
    pub(super) lds_bytes: u32,
    scratch_bytes: u32,
    services: Services,
    user_sgprs: Vec<u32>,
    pub(super) images: Vec<Image>,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new<'m>(
        kernel: &'a Kernel,
        subtarget: Subtarget,
        shape: Shape,
        launch: &Launch<'_>,
        services: Services,
        arguments: &'m mut [Argument<'_>],
        memory: &mut Memory<'m>,
    ) -> Result<Self> {
        let descriptor = &kernel.descriptor;
        let stack = DYNAMIC_STACK_BYTES * descriptor.get(field::DYNAMIC_STACK);
        let scratch_bytes = descriptor.get(field::SCRATCH_BYTES).saturating_add(stack);
        if scratch_bytes > MOST_SCRATCH_BYTES {
            let problem = format!("the kernel needs {scratch_bytes} bytes of scratch for each work-item");
            return Err(ErrorKind::Launch.because(problem));
        }
        let mut dispatch = Self {
            kernel,
            subtarget,
            shape,
            counts: Counts::granted(descriptor, subtarget),
            lds_bytes: descriptor.get(field::LDS_BYTES).saturating_add(launch.dynamic_local_bytes),
            scratch_bytes: scratch_bytes.next_multiple_of(4) * descriptor.get(field::HAS_SCRATCH),
            services,
            user_sgprs: Vec::new(),
            images: Vec::new(),
        };
        let kernarg = dispatch.kernarg_segment(arguments, memory)?;
        if dispatch.lds_bytes > subtarget.chip.lds_bytes {
            let (needed, chip) = (dispatch.lds_bytes, subtarget.chip);
            let problem =
                format!("the launch needs {needed} bytes of LDS; {} has {}", chip.name, chip.lds_bytes);
            return Err(ErrorKind::Launch.because(problem));
        }
        dispatch.set_user_sgprs(kernarg, memory)?;
        Ok(dispatch)
    }

    fn kernarg_segment<'m>(
        &mut self,
        arguments: &'m mut [Argument<'_>],
        memory: &mut Memory<'m>,
    ) -> Result<Vec<u8>> {
        let mut segment = vec![JUNK; self.kernel.kernarg_bytes as usize];
        let mut put = |slot: &Slot, bytes: &[u8]| {
            let padded = bytes.iter().copied().chain(std::iter::repeat(0));
            segment[slot.offset..][..slot.size].iter_mut().zip(padded).for_each(|(old, new)| *old = new);
        };
        for (number, (slot, argument)) in (1..).zip(self.kernel.explicit.iter().zip(arguments)) {
            match argument {
                Argument::Value(bytes) => put(slot, bytes),
                Argument::Buffer(bytes) => {
                    put(slot, &memory.map(format!("argument {number}"), bytes)?.to_le_bytes())
                }
                &mut Argument::Image(ref mut texels, layout) => {
                    let address = memory.map(format!("argument {number}"), texels)?;
                    let object = image::descriptor::image(address, layout, self.subtarget.chip.generation);
                    put(slot, &memory.map_constant("an image's descriptor", bytes(&object)).to_le_bytes());
                    self.images.push(Image { address, layout });
                }
                &mut Argument::Sampler(sampler) => {
                    put(
                        slot,
                        &memory
                            .map_constant("a sampler", bytes(&image::descriptor::sampler(sampler)))
                            .to_le_bytes(),
                    );
                }
                Argument::Address(address) => put(slot, &address.to_le_bytes()),
                Argument::Null => put(slot, &[]),
                Argument::Local(size) => {
                    let start =
                        self.lds_bytes.checked_next_multiple_of(slot.pointee_align).unwrap_or(u32::MAX);
                    put(slot, &start.to_le_bytes());
                    self.lds_bytes = start.saturating_add(*size);
                }
            }
        }
        for slot in &self.kernel.hidden {
            put(slot, &self.hidden_argument(&slot.value_kind).to_le_bytes());
        }
        Ok(segment)
    }

    /// The runtime's other services (the heap, device queues) are null.
    fn hidden_argument(&self, value_kind: &str) -> u64 {
        let Shape { axes, grid, group, offset } = self.shape;
        let split = |(axis, suffix)| Some((value_kind.strip_suffix(suffix)?, axis));
        let value =
            match ["_x", "_y", "_z"].into_iter().enumerate().find_map(split).unwrap_or((value_kind, 0)) {
                ("hidden_printf_buffer", _) => return self.services.printf,
                ("hidden_hostcall_buffer", _) => return self.services.host_calls,
                ("hidden_block_count", axis) => grid[axis] / group[axis],
                ("hidden_group_size", axis) => group[axis],
                ("hidden_remainder", axis) => grid[axis] % group[axis],
                ("hidden_global_offset", axis) => offset[axis],
                ("hidden_grid_dims", _) => axes as u32,
                ("hidden_dynamic_lds_size", _) => {
                    self.lds_bytes - self.kernel.descriptor.get(field::LDS_BYTES)
                }
                ("hidden_private_base", _) => (PRIVATE_APERTURE >> 32) as u32,
                ("hidden_shared_base", _) => (SHARED_APERTURE >> 32) as u32,
                _ => 0,
            };
        value.into()
    }

    fn set_user_sgprs(&mut self, kernarg: Vec<u8>, memory: &mut Memory<'_>) -> Result {
        let descriptor = &self.kernel.descriptor;

        let preloaded = kernarg.as_chunks().0.iter().skip(descriptor.get(field::FIRST_PRELOADED) as usize);
        let preloaded: Vec<u32> = preloaded
            .take(descriptor.get(field::PRELOADED_DWORDS) as usize)
            .map(|&it| u32::from_le_bytes(it))
            .collect();
        let kernarg = memory.map_constant("the kernarg segment", kernarg);
        let packet = memory.map_constant("the dispatch packet", bytes(&self.packet(kernarg)));
        let mut queue = [0; 64];
        queue[16..18].copy_from_slice(&[SHARED_APERTURE, PRIVATE_APERTURE].map(|base| (base >> 32) as u32));
        let queue = memory.map_constant("the queue", bytes(&queue));
        let inputs: [(_, &[u32]); _] = [
            (field::SCRATCH_BUFFER, &super::access::scratch_descriptor()),
            (field::DISPATCH_PTR, &dwords(packet)),
            (field::QUEUE_PTR, &dwords(queue)),
            (field::KERNARG_PTR, &dwords(kernarg)),
            (field::DISPATCH_ID, &dwords(0)),
            (field::SCRATCH_BASE, &dwords(LAUNCH_SCRATCH)),
            (field::SCRATCH_SIZE_SGPR, &[self.scratch_bytes]),
        ];
        let enabled = inputs.into_iter().filter(|input| descriptor.get(input.0) == 1);
        self.user_sgprs = enabled.flat_map(|input| input.1).copied().chain(preloaded).collect();
        if self.user_sgprs.len() > descriptor.get(field::USER_SGPRS) as usize {
            return Err(ErrorKind::Register.because("the descriptor enables more user SGPRs than it counts"));
        }
        Ok(())
    }

    /// An `hsa_kernel_dispatch_packet_t`.
    fn packet(&self, kernarg: u64) -> Vec<u32> {
        const KERNEL_DISPATCH: u32 = 2;
        let Shape { axes, grid, group, .. } = self.shape;
        let head = [KERNEL_DISPATCH | (axes as u32) << 16, group[0] | group[1] << 16, group[2]];
        let sizes = [self.scratch_bytes, self.lds_bytes];
        [&head[..], &grid, &sizes, &dwords(self.kernel.address), &dwords(kernarg), &[0; 4]].concat()
    }

    /// How many of its waves fit one SIMD.
    pub(super) fn occupancy(&self) -> u16 {
        let [vgprs, agprs] =
            self.kernel.descriptor.vector_registers(self.subtarget).map(|count| count as u16);
        let (registers, group) =
            (self.subtarget.vector_registers(vgprs, agprs), self.shape.group.iter().product());
        Occupancy::of(self.subtarget, 0, registers, self.lds_bytes, group).waves
    }

    pub(super) fn group_ids(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        points(std::array::from_fn(|axis| self.shape.grid[axis].div_ceil(self.shape.group[axis])))
    }

    /// The waves of a work-group, as they start.
    pub(super) fn waves(&self, group_id: [u32; 3]) -> Vec<State> {
        let Shape { grid, group, .. } = self.shape;
        let size = std::array::from_fn(|axis| group[axis].min(grid[axis] - group_id[axis] * group[axis]));
        let items: Vec<_> = points(size).collect();
        let waves = items.chunks(self.subtarget.wave.lanes() as usize);
        (0..).zip(waves).map(|(index, items)| self.wave(group_id, index, items)).collect()
    }

    fn wave(&self, group_id: [u32; 3], index: u32, items: &[[u32; 3]]) -> State {
        let (descriptor, subtarget) = (&self.kernel.descriptor, self.subtarget);
        let mode = Mode::at_start(descriptor, subtarget.chip.generation);
        let (vectors, scratch) = (self.counts.vector_span(), self.scratch_bytes as usize);
        let mut state = State::new(self.kernel.entry(), mode, subtarget, vectors, scratch);
        state.set_scalar(state.mask(Reg::EXEC_LO), u64::MAX >> (64 - items.len()));
        for (reg, value) in (0..)
            .map(Reg::sgpr)
            .zip(self.user_sgprs.iter().copied())
            .chain(self.system_sgprs(group_id, index))
        {
            state.set_dword(reg, 0, value);
        }
        for (lane, item) in items.iter().enumerate() {
            let ids = item.iter().take(1 + descriptor.get(field::ITEM_IDS) as usize);
            if subtarget.has(Features::PACKED_ITEM_IDS) {
                state.set_dword(Reg::vgpr(0), lane, ids.rev().fold(0, |packed, id| packed << 10 | id));
            } else {
                (0..).zip(ids).for_each(|(axis, &id)| state.set_dword(Reg::vgpr(axis), lane, id));
            }
        }
        state
    }

    fn system_sgprs(&self, group_id: [u32; 3], wave: u32) -> Vec<(Reg, u32)> {
        let descriptor = &self.kernel.descriptor;
        let [x, y, z] =
            [0, 1, 2].map(|axis| (descriptor.get(field::GROUP_IDS[axis]) == 1).then_some(group_id[axis]));
        if self.subtarget.has(Features::GROUP_IDS_IN_TTMPS) {
            let y_and_z = y.or(z).map(|_| group_id[1] | z.unwrap_or(0) << 16);
            let temporaries = (7..).map(Reg::ttmp).zip([y_and_z, Some(wave << 25), x]);
            return temporaries.filter_map(|(reg, value)| Some((reg, value?))).collect();
        }
        let has_offset =
            descriptor.get(field::HAS_SCRATCH) == 1 && !self.subtarget.has(Features::ARCHITECTED_SCRATCH);
        let values = [x, y, z, has_offset.then_some((WAVE_SCRATCH - LAUNCH_SCRATCH) as u32)];
        (descriptor.get(field::USER_SGPRS) as u16..)
            .map(Reg::sgpr)
            .zip(values.into_iter().flatten())
            .collect()
    }
}

fn bytes(dwords: &[u32]) -> Vec<u8> {
    dwords.iter().flat_map(|dword| dword.to_le_bytes()).collect()
}

fn dwords(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// The points of a box, with the first axis fastest.
fn points([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
