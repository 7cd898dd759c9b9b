//! `on_cpu HEIGHTS.txt SUNSET.png`: runs the example shaders as plain Rust, for the tests to compare with.

use std::path::Path;

use glam::{Vec4, uvec2, uvec3};
use shader_run::picture::Picture;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<String> = std::env::args().skip(1).collect();

    let map = terrain::Map { width: 20, octaves: 5, scale: 0.37 };
    let mut heights = [0.0; 20 * 16];
    for index in 0..24 * 16 {
        terrain::raise(uvec3(index % 24, index / 24, 0), &map, &mut heights);
    }
    std::fs::write(&paths[0], heights.map(|height| format!("{height}\n")).concat())?;

    let size = uvec2(160, 64);
    let mut rgba = Vec::new();
    for index in 0..size.element_product() {
        let clip = (uvec2(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0;
        let mut color = Vec4::ZERO;
        sunset::paint(sunset::scene_point(clip), &mut color);
        rgba.extend(color.to_array().map(|channel| (channel * 255.0).round() as u8));
    }
    Ok(Picture::new(size.into(), rgba)?.write(Path::new(&paths[1]))?)
}
