//! Buffers in a device's own memory. The host need not be able to see that, so each has a copy that it can.

#![expect(unsafe_code, reason = "the loader is a C library")]

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Kind};

use super::devices::failed;
use crate::run::Error;

/// What OpenCL's largest type needs.
pub(super) const BUFFER_ALIGNMENT: u64 = 128;

/// A buffer of a [`Memory`], until [`Memory::keep`] frees it.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    index: usize,
    /// Its contents start here only if it needs no alignment, or has no address.
    pub(super) handle: vk::Buffer,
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

#[derive(Clone, Copy)]
pub(super) enum Direction {
    ToDevice,
    ToHost,
}

pub(super) struct Memory {
    device: ash::Device,
    kinds: vk::PhysicalDeviceMemoryProperties,
    has_addresses: bool,
    allocations: Vec<Allocation>,
}

impl Memory {
    pub(super) fn new(
        device: ash::Device,
        kinds: vk::PhysicalDeviceMemoryProperties,
        has_addresses: bool,
    ) -> Self {
        Self { device, kinds, has_addresses, allocations: Vec::new() }
    }

    /// A buffer of zeros.
    pub(super) fn allocate(&mut self, size: u64, alignment: u64) -> Result<Buffer, Error> {
        // A kernel may access whole words, of up to 8 bytes.
        let (index, padded) = (self.allocations.len(), size.saturating_add(alignment + 7) & !7);
        let mut allocation = Allocation { size: padded, ..Allocation::default() };
        let created = (self.create(&mut allocation.on_device, padded, Kind::DEVICE_LOCAL)).and_then(|()| {
            self.create(&mut allocation.on_host, padded, Kind::HOST_VISIBLE | Kind::HOST_COHERENT)
        });
        let (device, allocation) = (&self.device, self.allocations.push_mut(allocation));
        created.map_err(failed)?;
        // SAFETY: the mapping covers the buffer, which has room for `size` bytes after any padding.
        unsafe {
            let mapping = device.map_memory(allocation.on_host.memory, 0, vk::WHOLE_SIZE, Default::default());
            let start = mapping.map_err(failed)?.cast::<u8>();
            start.write_bytes(0, padded as usize);
            let which = vk::BufferDeviceAddressInfo::default().buffer(allocation.on_device.buffer);
            let base = if self.has_addresses { device.get_buffer_device_address(&which) } else { 0 };
            let address = base.next_multiple_of(alignment);
            allocation.contents =
                Some(std::ptr::slice_from_raw_parts_mut(start.add((address - base) as usize), size as usize));
            Ok(Buffer { index, handle: allocation.on_device.buffer, address })
        }
    }

    pub(super) fn upload(&mut self, bytes: &[u8], alignment: u64) -> Result<Buffer, Error> {
        let buffer = self.allocate(bytes.len() as u64, alignment)?;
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

    fn create(&self, block: &mut Block, size: u64, wanted: Kind) -> Result<(), vk::Result> {
        let mut usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        usage |= Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        if self.has_addresses {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        // SAFETY: the structures outlive the calls.
        unsafe {
            block.buffer =
                self.device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            block.memory = self.reserve(self.device.get_buffer_memory_requirements(block.buffer), wanted)?;
            self.device.bind_buffer_memory(block.buffer, block.memory, 0)
        }
    }

    /// Takes the first kind of memory that is `wanted` and has room.
    pub(super) fn reserve(
        &self,
        needs: vk::MemoryRequirements,
        wanted: Kind,
    ) -> Result<vk::DeviceMemory, vk::Result> {
        for (number, kind) in (0..).zip(self.kinds.memory_types_as_slice()) {
            if needs.memory_type_bits >> number & 1 == 0 || !kind.property_flags.contains(wanted) {
                continue;
            }
            let mut flags = vk::MemoryAllocateFlagsInfo::default();
            if self.has_addresses {
                flags.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
            }
            let info =
                vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(number);
            // SAFETY: the structures outlive the call.
            if let Ok(memory) = unsafe { self.device.allocate_memory(&info.push_next(&mut flags), None) } {
                return Ok(memory);
            }
        }
        Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)
    }
}
