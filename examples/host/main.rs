//! `host [--wgsl]`: runs the `terrain` shader through wgpu, and prints its height map.

use std::borrow::Cow;
use std::error::Error;

use embedded_terrain::raise;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, ShaderSource};

const WIDTH: u32 = 20;
const HEIGHT: u32 = 16;
const OCTAVES: u32 = 5;
const SCALE: f32 = 0.37;

fn main() -> Result<(), Box<dyn Error>> {
    let (source, entry_point) = match std::env::args().nth(1).as_deref() {
        None => (ShaderSource::SpirV(Cow::Borrowed(raise::WORDS)), raise::NAME),
        Some("--wgsl") => (ShaderSource::Wgsl(Cow::Borrowed(raise::WGSL)), raise::WGSL_NAME),
        Some(_) => return Err("usage: host [--wgsl]".into()),
    };
    for row in compute_heights(source, entry_point)?.chunks(WIDTH as usize) {
        println!("{}", row.iter().map(|height| format!("{height:.5}")).collect::<Vec<_>>().join(" "));
    }
    Ok(())
}

fn compute_heights(source: ShaderSource, entry_point: &str) -> Result<Vec<f32>, Box<dyn Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some(entry_point),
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
        layout: &pipeline.get_bind_group_layout(raise::MAP_SET),
        entries: &[
            wgpu::BindGroupEntry { binding: raise::MAP_BINDING, resource: map.as_entire_binding() },
            wgpu::BindGroupEntry { binding: raise::HEIGHTS_BINDING, resource: heights.as_entire_binding() },
        ],
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(raise::MAP_SET, &bindings, &[]);
    pass.dispatch_workgroups(WIDTH.div_ceil(raise::WORKGROUP_SIZE_X), HEIGHT.div_ceil(raise::WORKGROUP_SIZE_Y), 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&heights, 0, &readable, 0, None);
    queue.submit([encoder.finish()]);

    // A failure to map shows in `get_mapped_range`.
    readable.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = readable.get_mapped_range(..)?;
    Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}
