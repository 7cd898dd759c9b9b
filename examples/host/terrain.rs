//! Dispatches the shader through wgpu.

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, ShaderSource};

use crate::Result;

pub const WIDTH: u32 = 20;
const HEIGHT: u32 = 16;
const OCTAVES: u32 = 5;
const SCALE: f32 = 0.37;

/// A module, and how to bind it.
pub struct Shader {
    pub source: ShaderSource<'static>,
    pub entry_point: String,
    pub workgroup_size: [u32; 2],
    pub set: u32,
    pub map_binding: u32,
    pub heights_binding: u32,
}

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    pub fn open() -> Result<Self> {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        Ok(Self { device, queue })
    }

    pub fn compute_heights(&self, shader: Shader) -> Result<Vec<f32>> {
        // Outside a scope, wgpu panics on a shader that it refuses.
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let readable = self.dispatch(shader);
        if let Some(error) = pollster::block_on(scope.pop()) {
            return Err(error.to_string().into());
        }

        // A failure to map shows in `get_mapped_range`.
        readable.map_async(wgpu::MapMode::Read, .., |_| {});
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let bytes = readable.get_mapped_range(..)?;
        Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }

    /// Returns the buffer that will hold the heights.
    fn dispatch(&self, shader: Shader) -> wgpu::Buffer {
        let device = &self.device;
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source: shader.source }),
            entry_point: Some(&shader.entry_point),
            compilation_options: Default::default(),
            cache: None,
        });

        let buffer =
            |contents: &[u8], usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
        let zeros = [0; (WIDTH * HEIGHT) as usize * size_of::<f32>()];
        let map = buffer([WIDTH, OCTAVES, SCALE.to_bits()].map(u32::to_le_bytes).as_flattened(), BufferUsages::UNIFORM);
        let heights = buffer(&zeros, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let readable = buffer(&zeros, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(shader.set),
            entries: &[
                wgpu::BindGroupEntry { binding: shader.map_binding, resource: map.as_entire_binding() },
                wgpu::BindGroupEntry { binding: shader.heights_binding, resource: heights.as_entire_binding() },
            ],
        });

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(shader.set, &bindings, &[]);
        let [x, y] = shader.workgroup_size;
        pass.dispatch_workgroups(WIDTH.div_ceil(x), HEIGHT.div_ceil(y), 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&heights, 0, &readable, 0, None);
        self.queue.submit([encoder.finish()]);
        readable
    }
}
