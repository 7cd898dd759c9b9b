//! Draws with a graphics pipeline into one colour attachment, and maybe a depth buffer.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ash::vk;

use super::memory::{DEPTH_FORMAT, IMAGE_FORMAT, Image, extent};
use super::{Blend, DepthTest, Draw, Frame, Merge, Session, Shader};
use crate::picture::Picture;

impl Session<'_> {
    /// Returns what the fragment stage wrote to location 0, over transparent black.
    pub fn draw(&self, shaders: &[Shader], draw: &Draw) -> Result<Picture> {
        Ok(self.draw_merged(shaders, draw, &Merge::default())?.color)
    }

    /// Draws with a background, a depth test or blending. There is no culling.
    pub fn draw_merged(&self, shaders: &[Shader], draw: &Draw, merge: &Merge) -> Result<Frame> {
        let (target, depth) = self.render(shaders, draw, merge, |record| self.submit(record))?;
        let depth = depth.map(|image| self.download_texels(&image)).transpose()?;
        Ok(Frame { color: self.download_image(&target)?, depth })
    }

    /// As [`Self::time`], for a draw.
    pub fn time_draw(&self, shaders: &[Shader], draw: &Draw, repeats: usize) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        self.render(shaders, draw, &Merge::default(), |record| {
            times = self.time_commands(repeats, record)?;
            Ok(())
        })?;
        Ok(times)
    }

    /// Gives the draw's commands to `submit`, and returns the colour and depth attachments.
    fn render(
        &self,
        shaders: &[Shader],
        draw: &Draw,
        merge: &Merge,
        submit: impl FnOnce(&dyn Fn(&ash::Device, vk::CommandBuffer)) -> Result<()>,
    ) -> Result<(Image, Option<Image>)> {
        let mesh = has_stage(shaders, vk::ShaderStageFlags::MESH_EXT)
            .then(|| self.gpu.mesh.as_ref().context("the device has no mesh shaders"))
            .transpose()?;
        self.check_image_size(draw.size)?;
        let background = merge.background.clone().unwrap_or_else(|| Picture::blank(draw.size));
        ensure!(
            background.size() == draw.size,
            "the background is {:?} pixels, and `image_size` is {:?}",
            background.size(),
            draw.size
        );
        let target = self.upload_image(&background)?;
        let depth = merge.depth_test.map(|test| self.upload_depth(test.farthest(), draw.size)).transpose()?;
        let pipeline = self.graphics_pipeline(shaders, draw, merge)?;
        let buffers =
            draw.attributes.iter().map(|attribute| self.upload_buffer(&attribute.data)).collect::<Result<Vec<_>>>()?;
        let attach = |image: &Image| {
            vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(vk::ImageLayout::GENERAL)
        };
        let (attachments, depth_attachment) = ([attach(&target)], depth.as_ref().map(attach).unwrap_or_default());
        let rendering = vk::RenderingInfo::default()
            .render_area(extent(draw.size).into())
            .layer_count(1)
            .color_attachments(&attachments)
            .depth_attachment(&depth_attachment);
        submit(&|device, commands| unsafe {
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
        Ok((target, depth))
    }

    fn graphics_pipeline(&self, shaders: &[Shader], draw: &Draw, merge: &Merge) -> Result<vk::Pipeline> {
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
            [merge.blend.map(Blend::state).unwrap_or_default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let depth = merge.depth_test.map(DepthTest::state).unwrap_or_default();
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[IMAGE_FORMAT])
            .depth_attachment_format(merge.depth_test.map_or(vk::Format::UNDEFINED, |_| DEPTH_FORMAT));
        self.create_pipeline(shaders, |stages| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&vertex_input)
                .input_assembly_state(&assembly)
                .tessellation_state(&tessellation)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&multisample)
                .depth_stencil_state(&depth)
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
