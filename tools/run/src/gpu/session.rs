//! Resources on the device, bound as descriptor sets, and the commands that use them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::CString;

use anyhow::{Context, Result, ensure};
use ash::vk;

use super::memory::{Buffer, Image};
use super::{Contents, Descriptor, Gpu, Resources, Shader, Slot};

pub(super) enum Uploaded {
    Buffer(Buffer),
    Image(Image),
    Sampler,
}

type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// Resources that keep their contents from one dispatch or draw to the next.
///
/// The `unsafe` blocks of its methods all rest on this: every handle was made from the one device
/// and lives until the session is dropped, and each submission is waited for.
pub struct Session<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) layout: vk::PipelineLayout,
    resources: &'a Resources,
    uploaded: BTreeMap<Slot, Uploaded>,
    sets: Vec<vk::DescriptorSet>,
    commands: vk::CommandBuffer,
    destructors: RefCell<Vec<Destructor>>,
}

impl<'a> Session<'a> {
    pub fn new(gpu: &'a Gpu, resources: &'a Resources) -> Result<Self> {
        let mut this = Self {
            gpu,
            layout: vk::PipelineLayout::null(),
            resources,
            uploaded: BTreeMap::new(),
            sets: Vec::new(),
            commands: vk::CommandBuffer::null(),
            destructors: RefCell::default(),
        };
        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(gpu.family)
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        let pool = this.own(unsafe { gpu.device.create_command_pool(&info, None) }?, ash::Device::destroy_command_pool);
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        this.commands = unsafe { gpu.device.allocate_command_buffers(&info) }?[0];

        for descriptor in &resources.descriptors {
            let uploaded = match &descriptor.contents {
                Contents::Buffer(bytes) => Uploaded::Buffer(this.upload_buffer(bytes)?),
                Contents::Image(picture) => Uploaded::Image(this.upload_image(picture)?),
                Contents::Sampler => Uploaded::Sampler,
            };
            ensure!(this.uploaded.insert(descriptor.slot, uploaded).is_none(), "{:?} is given twice", descriptor.slot);
        }
        this.allocate_sets()?;
        for descriptor in &resources.descriptors {
            this.write_descriptor(descriptor)?;
        }
        gpu.check_validation()?;
        Ok(this)
    }

    /// The present contents of a descriptor.
    pub fn read(&self, slot: Slot) -> Result<Contents> {
        Ok(match self.uploaded.get(&slot).with_context(|| format!("nothing is bound at {slot:?}"))? {
            Uploaded::Buffer(buffer) => Contents::Buffer(self.download_buffer(buffer)?),
            Uploaded::Image(image) => Contents::Image(self.download_image(image)?),
            Uploaded::Sampler => Contents::Sampler,
        })
    }

    /// Destroys `handle` when the session ends.
    pub(super) fn own<T: Copy + 'static>(
        &self,
        handle: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> T {
        self.destructors.borrow_mut().push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }

    fn allocate_sets(&mut self) -> Result<()> {
        let (device, descriptors) = (&self.gpu.device, &self.resources.descriptors);
        let set_count = descriptors.iter().map(|descriptor| descriptor.slot.set.saturating_add(1)).max().unwrap_or(0);
        let limits = &self.gpu.properties.limits;
        ensure!(set_count <= limits.max_bound_descriptor_sets, "the device has no descriptor set {}", set_count - 1);
        let mut layouts = Vec::new();
        for set in 0..set_count {
            let mut bindings = BTreeMap::<u32, vk::DescriptorSetLayoutBinding>::new();
            for Descriptor { slot, kind, .. } in descriptors.iter().filter(|descriptor| descriptor.slot.set == set) {
                let binding = bindings.entry(slot.binding).or_default();
                *binding = binding
                    .binding(slot.binding)
                    .descriptor_type(*kind)
                    .descriptor_count(binding.descriptor_count.max(slot.element + 1))
                    .stage_flags(vk::ShaderStageFlags::ALL);
            }
            let bindings: Vec<_> = bindings.into_values().collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layout = unsafe { device.create_descriptor_set_layout(&info, None) }?;
            layouts.push(self.own(layout, ash::Device::destroy_descriptor_set_layout));
        }
        let size = self.resources.push_constants.len() as u32;
        ensure!(
            size.is_multiple_of(4) && size <= limits.max_push_constants_size,
            "push constants take a multiple of 4 bytes, up to {}, not {size}",
            limits.max_push_constants_size
        );
        let range =
            (size > 0).then_some(vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size });
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(range.as_slice());
        self.layout =
            self.own(unsafe { device.create_pipeline_layout(&info, None) }?, ash::Device::destroy_pipeline_layout);
        if set_count > 0 {
            let sizes: Vec<_> = descriptors
                .iter()
                .map(|descriptor| vk::DescriptorPoolSize { ty: descriptor.kind, descriptor_count: 1 })
                .collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(set_count).pool_sizes(&sizes);
            let pool =
                self.own(unsafe { device.create_descriptor_pool(&info, None) }?, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            self.sets = unsafe { device.allocate_descriptor_sets(&info) }?;
        }
        Ok(())
    }

    fn write_descriptor(&self, Descriptor { slot, kind, .. }: &Descriptor) -> Result<()> {
        let device = &self.gpu.device;
        let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
        let mut image = [vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL)];
        match &self.uploaded[slot] {
            Uploaded::Buffer(uploaded) => buffer[0].buffer = uploaded.handle,
            Uploaded::Image(uploaded) => image[0].image_view = uploaded.view,
            Uploaded::Sampler => {}
        }
        if let vk::DescriptorType::SAMPLER | vk::DescriptorType::COMBINED_IMAGE_SAMPLER = *kind {
            let info = vk::SamplerCreateInfo::default()
                .mag_filter(vk::Filter::LINEAR)
                .min_filter(vk::Filter::LINEAR)
                .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
                .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE);
            image[0].sampler = self.own(unsafe { device.create_sampler(&info, None) }?, ash::Device::destroy_sampler);
        }
        // The descriptor's type says which of the two arrays Vulkan reads.
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.sets[slot.set as usize])
            .dst_binding(slot.binding)
            .dst_array_element(slot.element)
            .descriptor_type(*kind)
            .buffer_info(&buffer)
            .image_info(&image);
        unsafe { device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }

    /// Makes a pipeline with `create`, from the shaders' stages.
    pub(super) fn create_pipeline(
        &self,
        shaders: &[Shader],
        create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo]) -> Result<Vec<vk::Pipeline>, vk::Result>,
    ) -> Result<vk::Pipeline> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for (id, value) in &self.resources.spec_constants {
            entries.push(vk::SpecializationMapEntry { constant_id: *id, offset: data.len() as u32, size: value.len() });
            data.extend(value);
        }
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let names = shaders.iter().map(|shader| CString::new(shader.entry_point)).collect::<Result<Vec<_>, _>>()?;
        let mut stages = Vec::new();
        for (shader, name) in shaders.iter().zip(&names) {
            let info = vk::ShaderModuleCreateInfo::default().code(shader.code);
            let module = unsafe { self.gpu.device.create_shader_module(&info, None) };
            self.gpu.check_validation()?;
            stages.push(
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(shader.stage)
                    .module(self.own(module?, ash::Device::destroy_shader_module))
                    .name(name)
                    .specialization_info(&specialization),
            );
        }
        let pipelines = create(&stages);
        self.gpu.check_validation()?;
        Ok(self.own(pipelines.context("the driver refuses the pipeline")?[0], ash::Device::destroy_pipeline))
    }

    pub(super) fn bind(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        let (device, push_constants) = (&self.gpu.device, &self.resources.push_constants);
        unsafe {
            device.cmd_bind_pipeline(commands, point, pipeline);
            if !self.sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &self.sets, &[]);
            }
            if !push_constants.is_empty() {
                device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::ALL, 0, push_constants);
            }
        }
    }

    /// Runs the commands that `record` gives, and makes what they wrote visible to all that follows.
    pub(super) fn submit(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        let (device, commands) = (&self.gpu.device, [self.commands]);
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        unsafe {
            device.begin_command_buffer(self.commands, &vk::CommandBufferBeginInfo::default())?;
            record(device, self.commands);
            device.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barrier));
            device.end_command_buffer(self.commands)?;
            self.gpu.check_validation()?;
            let submission = [vk::SubmitInfo::default().command_buffers(&commands)];
            device.queue_submit(self.gpu.queue, &submission, vk::Fence::null())?;
            device.queue_wait_idle(self.gpu.queue)?;
        }
        self.gpu.check_validation()
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        for destroy in self.destructors.take().into_iter().rev() {
            destroy(&self.gpu.device);
        }
    }
}
