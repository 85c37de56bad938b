//! Buffers in a device's own memory. The host need not be able to see that, so each has a copy that it can.

#![expect(unsafe_code, reason = "the loader is a C library")]

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Kind};

use super::devices::failed;
use crate::run::Error;

/// What OpenCL's largest type needs.
const BUFFER_ALIGNMENT: u64 = 128;

/// A buffer of a [`Memory`], until [`Memory::keep`] frees it.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    index: usize,
    pub(super) address: u64,
}

/// A Vulkan buffer and its memory. Either is null if making it failed.
#[derive(Default)]
struct Block {
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
}

#[derive(Default)]
struct Allocation {
    on_device: Block,
    on_host: Block,
    size: u64,
    /// The aligned part of the host's copy, once it is mapped.
    contents: Option<*mut [u8]>,
}

// SAFETY: the mapping belongs to the allocation alone, and Vulkan ties it to no thread.
unsafe impl Send for Allocation {}

pub(super) enum Direction {
    ToDevice,
    ToHost,
}

pub(super) struct Memory {
    device: ash::Device,
    kinds: vk::PhysicalDeviceMemoryProperties,
    allocations: Vec<Allocation>,
}

impl Memory {
    pub(super) fn new(device: ash::Device, kinds: vk::PhysicalDeviceMemoryProperties) -> Self {
        Self { device, kinds, allocations: Vec::new() }
    }

    /// A buffer of zeros.
    pub(super) fn allocate(&mut self, size: u64, alignment: u64) -> Result<Buffer, Error> {
        let (device, index, alignment) =
            (&self.device, self.allocations.len(), alignment.max(BUFFER_ALIGNMENT));
        let padded = size.saturating_add(alignment);
        let allocation = self.allocations.push_mut(Allocation { size: padded, ..Allocation::default() });
        let kinds = self.kinds.memory_types_as_slice();
        allocation.on_device.create(device, padded, kinds, Kind::DEVICE_LOCAL).map_err(failed)?;
        allocation
            .on_host
            .create(device, padded, kinds, Kind::HOST_VISIBLE | Kind::HOST_COHERENT)
            .map_err(failed)?;
        // SAFETY: the mapping covers the buffer, which has room for `size` bytes after any padding.
        unsafe {
            let mapping = device.map_memory(allocation.on_host.memory, 0, vk::WHOLE_SIZE, Default::default());
            let start = mapping.map_err(failed)?.cast::<u8>();
            start.write_bytes(0, padded as usize);
            let which = vk::BufferDeviceAddressInfo::default().buffer(allocation.on_device.buffer);
            let base = device.get_buffer_device_address(&which);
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

    /// The host's copy.
    pub(super) fn contents(&mut self, buffer: Buffer) -> &mut [u8] {
        // SAFETY: the memory is mapped while its allocation is listed, and no dispatch outlives its call.
        self.allocations[buffer.index].contents.map_or(&mut [], |contents| unsafe { &mut *contents })
    }

    /// Adds a copy of every buffer to `commands`, which must be recording.
    pub(super) fn record_copies(&self, commands: vk::CommandBuffer, direction: Direction) {
        for Allocation { on_device, on_host, size, .. } in &self.allocations {
            let (from, to) = match direction {
                Direction::ToDevice => (on_host, on_device),
                Direction::ToHost => (on_device, on_host),
            };
            let whole = [vk::BufferCopy::default().size(*size)];
            // SAFETY: both buffers have that size.
            unsafe { self.device.cmd_copy_buffer(commands, from.buffer, to.buffer, &whole) };
        }
    }

    /// Frees all but the first `count` buffers.
    pub(super) fn keep(&mut self, count: usize) {
        for Block { buffer, memory } in
            self.allocations.drain(count..).flat_map(|it| [it.on_device, it.on_host])
        {
            // SAFETY: the device is idle, and null handles are ignored.
            unsafe {
                self.device.destroy_buffer(buffer, None);
                self.device.free_memory(memory, None);
            }
        }
    }
}

impl Block {
    /// Takes the first of the `kinds` of memory that is `wanted` and has room.
    fn create(
        &mut self,
        device: &ash::Device,
        size: u64,
        kinds: &[vk::MemoryType],
        wanted: Kind,
    ) -> Result<(), vk::Result> {
        let usage =
            Usage::STORAGE_BUFFER | Usage::SHADER_DEVICE_ADDRESS | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // SAFETY: the structures outlive the calls.
        unsafe {
            self.buffer =
                device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            let needs = device.get_buffer_memory_requirements(self.buffer);
            for (number, kind) in (0..).zip(kinds) {
                if needs.memory_type_bits >> number & 1 == 0 || !kind.property_flags.contains(wanted) {
                    continue;
                }
                let mut flags =
                    vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
                let info =
                    vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(number);
                if let Ok(memory) = device.allocate_memory(&info.push_next(&mut flags), None) {
                    self.memory = memory;
                    return device.bind_buffer_memory(self.buffer, memory, 0);
                }
            }
        }
        Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)
    }
}
