//! Draws with a graphics pipeline into one colour attachment.

use anyhow::{Context, Result};
use ash::vk;

use super::memory::{IMAGE_FORMAT, extent};
use super::{Draw, Session, Shader};
use crate::picture::Picture;

impl Session<'_> {
    /// Returns what the fragment stage wrote to location 0. There is no culling, depth test or blending.
    pub fn draw(&self, shaders: &[Shader], draw: &Draw) -> Result<Picture> {
        let mesh = has_stage(shaders, vk::ShaderStageFlags::MESH_EXT)
            .then(|| self.gpu.mesh.as_ref().context("the device has no mesh shaders"))
            .transpose()?;
        self.check_image_size(draw.size)?;
        let target = self.upload_image(&Picture::blank(draw.size))?;
        let pipeline = self.graphics_pipeline(shaders, draw)?;
        let buffers =
            draw.attributes.iter().map(|attribute| self.upload_buffer(&attribute.data)).collect::<Result<Vec<_>>>()?;
        let attachments =
            [vk::RenderingAttachmentInfo::default().image_view(target.view).image_layout(vk::ImageLayout::GENERAL)];
        let rendering = vk::RenderingInfo::default()
            .render_area(extent(draw.size).into())
            .layer_count(1)
            .color_attachments(&attachments);
        self.submit(|device, commands| unsafe {
            device.cmd_begin_rendering(commands, &rendering);
            self.bind(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            for (binding, buffer) in (0..).zip(&buffers) {
                device.cmd_bind_vertex_buffers(commands, binding, &[buffer.handle], &[0]);
            }
            let [x, y, z] = draw.workgroups;
            match mesh {
                Some(mesh) => mesh.cmd_draw_mesh_tasks(commands, x, y, z),
                None => device.cmd_draw(commands, draw.vertex_count, 1, 0, 0),
            }
            device.cmd_end_rendering(commands);
        })?;
        self.download_image(&target)
    }

    fn graphics_pipeline(&self, shaders: &[Shader], draw: &Draw) -> Result<vk::Pipeline> {
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for (binding, attribute) in (0..).zip(&draw.attributes) {
            bindings.push(vk::VertexInputBindingDescription::default().binding(binding).stride(attribute.stride));
            attributes.push(
                vk::VertexInputAttributeDescription::default()
                    .binding(binding)
                    .location(attribute.location)
                    .format(attribute.format),
            );
        }
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(
            if has_stage(shaders, vk::ShaderStageFlags::TESSELLATION_CONTROL) {
                vk::PrimitiveTopology::PATCH_LIST
            } else {
                vk::PrimitiveTopology::TRIANGLE_LIST
            },
        );
        let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let viewports = [vk::Viewport::default().width(draw.size[0] as f32).height(draw.size[1] as f32).max_depth(1.0)];
        let scissors = [extent(draw.size).into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let attachments =
            [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[IMAGE_FORMAT]);
        self.create_pipeline(shaders, |stages| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&vertex_input)
                .input_assembly_state(&assembly)
                .tessellation_state(&tessellation)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&multisample)
                .color_blend_state(&blend)
                .layout(self.layout)
                .push_next(&mut rendering);
            unsafe { self.gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
                .map_err(|(_, error)| error)
        })
    }
}

fn has_stage(shaders: &[Shader], stage: vk::ShaderStageFlags) -> bool {
    shaders.iter().any(|shader| shader.stage == stage)
}
