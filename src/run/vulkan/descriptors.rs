//! Descriptor set 0 of one dispatch: storage buffers, and images with the buffers that their texels travel through.

#![expect(unsafe_code, reason = "the loader is a C library")]

use ash::vk::{self, DescriptorType as Kind, Format};

use super::memory::{Buffer, Direction, Memory};
use crate::run::{Channel, ImageLayout};
use crate::spirv::vulkan::reflection::{Kernel, Passing, View};

/// What a launch gives for a binding.
pub(super) enum Resource {
    Buffer(Buffer),
    Image { texels: Buffer, layout: ImageLayout, view: View, is_storage: bool },
}

fn kind_of_image(view: View, is_storage: bool) -> Kind {
    match (view, is_storage) {
        (View::Buffer, false) => Kind::UNIFORM_TEXEL_BUFFER,
        (View::Buffer, true) => Kind::STORAGE_TEXEL_BUFFER,
        (_, false) => Kind::SAMPLED_IMAGE,
        (_, true) => Kind::STORAGE_IMAGE,
    }
}

pub(super) fn bindings(kernel: &Kernel) -> Vec<vk::DescriptorSetLayoutBinding<'static>> {
    let of_arguments = kernel.arguments.iter().filter_map(|argument| match argument.passing {
        Passing::StorageBuffer { binding } => Some((binding, Kind::STORAGE_BUFFER)),
        Passing::Image { binding, view, is_storage, .. } => Some((binding, kind_of_image(view, is_storage))),
        _ => None,
    });
    let added = kernel
        .argument_buffer
        .and_then(|buffer| buffer.binding)
        .into_iter()
        .chain(kernel.module_data_binding);
    let describe = |(binding, kind)| {
        let described = vk::DescriptorSetLayoutBinding::default().binding(binding).descriptor_type(kind);
        described.descriptor_count(1).stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    of_arguments.chain(added.map(|binding| (binding, Kind::STORAGE_BUFFER))).map(describe).collect()
}

pub(super) fn format(layout: ImageLayout) -> Format {
    let by_channels = match layout.channel {
        Channel::Unorm8 => [Format::R8_UNORM, Format::R8G8_UNORM, Format::R8G8B8A8_UNORM],
        Channel::Unorm16 => [Format::R16_UNORM, Format::R16G16_UNORM, Format::R16G16B16A16_UNORM],
        Channel::I8 => [Format::R8_SINT, Format::R8G8_SINT, Format::R8G8B8A8_SINT],
        Channel::I16 => [Format::R16_SINT, Format::R16G16_SINT, Format::R16G16B16A16_SINT],
        Channel::I32 => [Format::R32_SINT, Format::R32G32_SINT, Format::R32G32B32A32_SINT],
        Channel::U8 => [Format::R8_UINT, Format::R8G8_UINT, Format::R8G8B8A8_UINT],
        Channel::U16 => [Format::R16_UINT, Format::R16G16_UINT, Format::R16G16B16A16_UINT],
        Channel::U32 => [Format::R32_UINT, Format::R32G32_UINT, Format::R32G32B32A32_UINT],
        Channel::F16 => [Format::R16_SFLOAT, Format::R16G16_SFLOAT, Format::R16G16B16A16_SFLOAT],
        Channel::F32 => [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT],
    };
    by_channels[layout.channels / 2]
}

/// The extent and the number of layers that a `view` makes of an image's sizes, if they fit it.
pub(super) fn shape(layout: ImageLayout, view: View) -> Option<(vk::Extent3D, u32)> {
    let ([width, height, depth], layers) = match (view, layout.size) {
        (View::Line | View::Buffer, size @ [_, 1, 1])
        | (View::Plane, size @ [_, _, 1])
        | (View::Volume, size) => (size, 1),
        (View::Lines, [width, layers, 1]) => ([width, 1, 1], layers),
        (View::Planes, [width, height, layers]) => ([width, height, 1], layers),
        _ => return None,
    };
    Some((vk::Extent3D { width, height, depth }, layers))
}

/// A handle is null until it is made.
#[derive(Default)]
struct Image {
    image: vk::Image,
    memory: vk::DeviceMemory,
    view: vk::ImageView,
    buffer: vk::Buffer,
    buffer_view: vk::BufferView,
    region: vk::BufferImageCopy,
}

pub(super) struct Descriptors<'d> {
    device: &'d ash::Device,
    pool: vk::DescriptorPool,
    images: Vec<Image>,
    /// Empty if the kernel has no binding.
    pub(super) sets: Vec<vk::DescriptorSet>,
}

impl<'d> Descriptors<'d> {
    pub(super) fn new(
        device: &'d ash::Device,
        memory: &Memory,
        layout: vk::DescriptorSetLayout,
        resources: &[(u32, Resource)],
    ) -> Result<Self, vk::Result> {
        let mut this =
            Self { device, pool: vk::DescriptorPool::null(), images: Vec::new(), sets: Vec::new() };
        if resources.is_empty() {
            return Ok(this);
        }
        let kind = |resource: &Resource| match *resource {
            Resource::Buffer(_) => Kind::STORAGE_BUFFER,
            Resource::Image { view, is_storage, .. } => kind_of_image(view, is_storage),
        };
        let sizes: Vec<_> = resources
            .iter()
            .map(|(_, it)| vk::DescriptorPoolSize { ty: kind(it), descriptor_count: 1 })
            .collect();
        // SAFETY: the handles are this device's, and the structures outlive the calls.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            this.pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(this.pool);
            this.sets = device.allocate_descriptor_sets(&info.set_layouts(&[layout]))?;
            for (binding, resource) in resources {
                let write = vk::WriteDescriptorSet::default().dst_set(this.sets[0]).dst_binding(*binding);
                let write = write.descriptor_type(kind(resource));
                match *resource {
                    Resource::Buffer(buffer) => {
                        let whole =
                            vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
                        device.update_descriptor_sets(&[write.buffer_info(&[whole])], &[]);
                    }
                    Resource::Image { texels, layout, view: View::Buffer, .. } => {
                        let info =
                            vk::BufferViewCreateInfo::default().buffer(texels.handle).format(format(layout));
                        let buffer_view =
                            device.create_buffer_view(&info.range(layout.bytes() as u64), None)?;
                        this.images.push(Image { buffer_view, ..Image::default() });
                        device.update_descriptor_sets(&[write.texel_buffer_view(&[buffer_view])], &[]);
                    }
                    Resource::Image { texels, layout, view, is_storage } => {
                        let image = this.images.push_mut(Image { buffer: texels.handle, ..Image::default() });
                        image.create(device, memory, layout, view, is_storage)?;
                        let info = vk::DescriptorImageInfo::default().image_view(image.view);
                        device.update_descriptor_sets(
                            &[write.image_info(&[info.image_layout(vk::ImageLayout::GENERAL)])],
                            &[],
                        );
                    }
                }
            }
        }
        Ok(this)
    }

    /// Adds a copy between every image and its buffer to `commands`, which must be recording.
    pub(super) fn record_copies(&self, commands: vk::CommandBuffer, direction: Direction) {
        use vk::{ImageLayout as Layout, PipelineStageFlags as Stage};
        for it in self.images.iter().filter(|it| it.image != vk::Image::null()) {
            // SAFETY: the buffer has the image's size.
            unsafe {
                if let Direction::ToHost = direction {
                    self.device.cmd_copy_image_to_buffer(
                        commands,
                        it.image,
                        Layout::GENERAL,
                        it.buffer,
                        &[it.region],
                    );
                    continue;
                }
                let transition = vk::ImageMemoryBarrier::default()
                    .image(it.image)
                    .subresource_range(ALL_LAYERS)
                    .new_layout(Layout::GENERAL)
                    .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
                let flags = vk::DependencyFlags::empty();
                self.device.cmd_pipeline_barrier(
                    commands,
                    Stage::TOP_OF_PIPE,
                    Stage::TRANSFER,
                    flags,
                    &[],
                    &[],
                    &[transition],
                );
                self.device.cmd_copy_buffer_to_image(
                    commands,
                    it.buffer,
                    it.image,
                    Layout::GENERAL,
                    &[it.region],
                );
            }
        }
    }
}

const ALL_LAYERS: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

impl Image {
    fn create(
        &mut self,
        device: &ash::Device,
        memory: &Memory,
        layout: ImageLayout,
        view: View,
        is_storage: bool,
    ) -> Result<(), vk::Result> {
        use vk::{ImageType, ImageUsageFlags as Usage, ImageViewType as ViewType};
        let (extent, layers) = shape(layout, view).ok_or(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)?;
        let (image_type, view_type) = match view {
            View::Line => (ImageType::TYPE_1D, ViewType::TYPE_1D),
            View::Lines => (ImageType::TYPE_1D, ViewType::TYPE_1D_ARRAY),
            View::Planes => (ImageType::TYPE_2D, ViewType::TYPE_2D_ARRAY),
            View::Volume => (ImageType::TYPE_3D, ViewType::TYPE_3D),
            _ => (ImageType::TYPE_2D, ViewType::TYPE_2D),
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(image_type)
            .format(format(layout))
            .extent(extent)
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(
                if is_storage { Usage::STORAGE } else { Usage::SAMPLED }
                    | Usage::TRANSFER_SRC
                    | Usage::TRANSFER_DST,
            );
        // SAFETY: the structures outlive the calls.
        unsafe {
            self.image = device.create_image(&info, None)?;
            self.memory = memory.reserve(
                device.get_image_memory_requirements(self.image),
                vk::MemoryPropertyFlags::DEVICE_LOCAL,
            )?;
            device.bind_image_memory(self.image, self.memory, 0)?;
            let view = vk::ImageViewCreateInfo::default().image(self.image).view_type(view_type);
            self.view =
                device.create_image_view(&view.format(info.format).subresource_range(ALL_LAYERS), None)?;
        }
        let texels =
            vk::ImageSubresourceLayers::default().aspect_mask(ALL_LAYERS.aspect_mask).layer_count(layers);
        self.region = vk::BufferImageCopy::default().image_subresource(texels).image_extent(extent);
        Ok(())
    }
}

impl Drop for Descriptors<'_> {
    fn drop(&mut self) {
        // SAFETY: the device is idle or lost, and null handles are ignored.
        unsafe {
            self.device.destroy_descriptor_pool(self.pool, None);
            for it in &self.images {
                self.device.destroy_buffer_view(it.buffer_view, None);
                self.device.destroy_image_view(it.view, None);
                self.device.destroy_image(it.image, None);
                self.device.free_memory(it.memory, None);
            }
        }
    }
}
