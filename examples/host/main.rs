//! Runs the `terrain` shader through wgpu, and prints its height map.

mod reload;
mod terrain;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use embedded_terrain::raise;
use terrain::{Gpu, Shader};
use wgpu::ShaderSource;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let shader = match &arguments[..] {
        [] => embedded(ShaderSource::SpirV(Cow::Borrowed(raise::WORDS)), raise::NAME),
        [flag] if flag == "--wgsl" => embedded(ShaderSource::Wgsl(Cow::Borrowed(raise::WGSL)), raise::WGSL_NAME),
        [flag, manifest] if flag == "--watch" => {
            // `bazel run` starts a program somewhere else.
            let directory = std::env::var_os("BUILD_WORKING_DIRECTORY").map(PathBuf::from).unwrap_or_default();
            return watch(&directory.join(manifest));
        }
        _ => return Err("usage: host [--wgsl | --watch MANIFEST]".into()),
    };
    print(&Gpu::open()?.compute_heights(shader)?);
    Ok(())
}

fn embedded(source: ShaderSource<'static>, entry_point: &str) -> Shader {
    Shader {
        source,
        entry_point: entry_point.to_owned(),
        workgroup_size: [raise::WORKGROUP_SIZE_X, raise::WORKGROUP_SIZE_Y],
        set: raise::MAP_SET,
        map_binding: raise::MAP_BINDING,
        heights_binding: raise::HEIGHTS_BINDING,
    }
}

/// Prints a map, and an empty line, for each version of the shader. One that does not work is only reported.
fn watch(manifest: &Path) -> Result<()> {
    let gpu = Gpu::open()?;
    let mut reloader = reload::Reloader::new(manifest);
    loop {
        match reloader.wait().and_then(|shader| gpu.compute_heights(shader)) {
            Ok(heights) => {
                print(&heights);
                println!();
            }
            Err(error) => eprintln!("waiting for another shader: {error}"),
        }
    }
}

fn print(heights: &[f32]) {
    for row in heights.chunks(terrain::WIDTH as usize) {
        println!("{}", row.iter().map(|height| format!("{height:.5}")).collect::<Vec<_>>().join(" "));
    }
}
