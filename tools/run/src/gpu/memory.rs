//! Buffers and images in the device's own memory, filled and read through staging buffers.

use anyhow::{Context, Result, ensure};
use ash::vk;

use super::Session;
use crate::picture::Picture;

pub(super) const IMAGE_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub(super) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

pub(super) struct Buffer {
    pub(super) handle: vk::Buffer,
    size: usize,
}

pub(super) struct Image {
    pub(super) view: vk::ImageView,
    handle: vk::Image,
    size: [u32; 2],
    aspect: vk::ImageAspectFlags,
}

struct Staging {
    handle: vk::Buffer,
    mapped: *mut u8,
    size: usize,
}

impl Staging {
    fn contents(&self) -> Vec<u8> {
        // SAFETY: `size` bytes stay mapped for the session, and the device is idle between submissions.
        unsafe { std::slice::from_raw_parts(self.mapped, self.size) }.to_vec()
    }

    fn whole(&self) -> [vk::BufferCopy; 1] {
        [vk::BufferCopy::default().size(self.size as u64)]
    }
}

impl Image {
    fn whole(&self) -> [vk::BufferImageCopy; 1] {
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(self.aspect).layer_count(1);
        [vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent(self.size).into())]
    }
}

pub(super) fn extent([width, height]: [u32; 2]) -> vk::Extent2D {
    vk::Extent2D { width, height }
}

impl Session<'_> {
    pub(super) fn upload_buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        let staging = self.stage(bytes)?;
        let (handle, _) = self.create_buffer(bytes.len(), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        self.submit(|device, commands| unsafe {
            device.cmd_copy_buffer(commands, staging.handle, handle, &staging.whole());
        })?;
        Ok(Buffer { handle, size: bytes.len() })
    }

    pub(super) fn download_buffer(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        let staging = self.stage(&vec![0; buffer.size])?;
        self.submit(|device, commands| unsafe {
            device.cmd_copy_buffer(commands, buffer.handle, staging.handle, &staging.whole());
        })?;
        Ok(staging.contents())
    }

    pub(super) fn upload_image(&self, picture: &Picture) -> Result<Image> {
        use vk::ImageUsageFlags as Usage;
        let usage = Usage::SAMPLED | Usage::STORAGE | Usage::COLOR_ATTACHMENT;
        self.upload_texels(picture.rgba(), picture.size(), IMAGE_FORMAT, vk::ImageAspectFlags::COLOR, usage)
    }

    /// A depth buffer that holds `depth` everywhere.
    pub(super) fn upload_depth(&self, depth: f32, size: [u32; 2]) -> Result<Image> {
        let texels = depth.to_le_bytes().repeat(size[0] as usize * size[1] as usize);
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
        self.upload_texels(&texels, size, DEPTH_FORMAT, vk::ImageAspectFlags::DEPTH, usage)
    }

    /// The image stays in the `GENERAL` layout, which serves every use.
    fn upload_texels(
        &self,
        texels: &[u8],
        size: [u32; 2],
        format: vk::Format,
        aspect: vk::ImageAspectFlags,
        usage: vk::ImageUsageFlags,
    ) -> Result<Image> {
        let device = &self.gpu.device;
        self.check_image_size(size)?;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent(size).into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST | usage);
        let handle = self.own(unsafe { device.create_image(&info, None) }?, ash::Device::destroy_image);
        let requirements = unsafe { device.get_image_memory_requirements(handle) };
        let memory = self.allocate(requirements, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        unsafe { device.bind_image_memory(handle, memory, 0) }?;

        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let info = vk::ImageViewCreateInfo::default()
            .image(handle)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(range);
        let view = self.own(unsafe { device.create_image_view(&info, None) }?, ash::Device::destroy_image_view);
        let image = Image { view, handle, size, aspect };
        let transition = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::TRANSFER)
            .dst_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .new_layout(vk::ImageLayout::GENERAL)
            .image(handle)
            .subresource_range(range)];
        let staging = self.stage(texels)?;
        self.submit(|device, commands| unsafe {
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&transition));
            device.cmd_copy_buffer_to_image(commands, staging.handle, handle, vk::ImageLayout::GENERAL, &image.whole());
        })?;
        Ok(image)
    }

    pub(super) fn check_image_size(&self, size: [u32; 2]) -> Result<()> {
        let most = self.gpu.properties.limits.max_image_dimension2_d;
        ensure!(size.iter().all(|side| (1..=most).contains(side)), "an image's sides are 1 to {most}, not {size:?}");
        Ok(())
    }

    pub(super) fn download_image(&self, image: &Image) -> Result<Picture> {
        Picture::new(image.size, self.download_texels(image)?)
    }

    /// Both formats have four bytes to a texel.
    pub(super) fn download_texels(&self, image: &Image) -> Result<Vec<u8>> {
        let staging = self.stage(Picture::blank(image.size).rgba())?;
        self.submit(|device, commands| unsafe {
            let layout = vk::ImageLayout::GENERAL;
            device.cmd_copy_image_to_buffer(commands, image.handle, layout, staging.handle, &image.whole());
        })?;
        Ok(staging.contents())
    }

    fn stage(&self, bytes: &[u8]) -> Result<Staging> {
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (handle, memory) = self.create_buffer(bytes.len(), visible)?;
        let mapped = unsafe { self.gpu.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()) }?.cast::<u8>();
        // SAFETY: the mapping is new, and at least as long as `bytes`.
        unsafe { mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(Staging { handle, mapped, size: bytes.len() })
    }

    fn create_buffer(&self, size: usize, flags: vk::MemoryPropertyFlags) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        use vk::BufferUsageFlags as Usage;
        ensure!(size > 0, "Vulkan has no empty buffers");
        let device = &self.gpu.device;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(
            Usage::TRANSFER_SRC
                | Usage::TRANSFER_DST
                | Usage::STORAGE_BUFFER
                | Usage::UNIFORM_BUFFER
                | Usage::VERTEX_BUFFER,
        );
        let buffer = self.own(unsafe { device.create_buffer(&info, None) }?, ash::Device::destroy_buffer);
        let memory = self.allocate(unsafe { device.get_buffer_memory_requirements(buffer) }, flags)?;
        unsafe { device.bind_buffer_memory(buffer, memory, 0) }?;
        Ok((buffer, memory))
    }

    fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let (index, _) = (0..)
            .zip(self.gpu.memory.memory_types_as_slice())
            .find(|(index, kind)| needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags))
            .context("the device has no suitable memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        Ok(self.own(unsafe { self.gpu.device.allocate_memory(&info, None) }?, ash::Device::free_memory))
    }
}
