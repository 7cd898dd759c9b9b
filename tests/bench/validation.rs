//! The validator is quadratic in the blocks of a function, whoever wrote them. So these rows time it on our module, and
//! on glslang's for the same program.

use std::fs;
use std::process::Command;
use std::time::Instant;

use spirv_tools::val::Validator;

use crate::Bench;
use crate::growth::{self, Series};
use crate::project::component;
use crate::report::{Comparison, Unit};

const ROUNDS: usize = 3;

pub fn compare(bench: &Bench, series: Series, size: usize, in_glsl: fn(usize) -> String) -> Comparison {
    let directory = bench.project.scratch("validation");
    growth::build(bench, series, size).run(series.flags, &directory);
    fs::write(directory.join("twin.comp"), in_glsl(size)).unwrap();
    let mut glslang = Command::new(component("vulkan").join("run/bin/glslang"));
    support::run(glslang.current_dir(&directory).args(["--target-env", "vulkan1.2", "twin.comp", "-o", "twin.spv"]));

    let modules = ["twin.spv", "modules"].map(|name| shader_manifest::read_module(&directory.join(name)).unwrap());
    let validator = spirv_tools::val::create(Some(spirv_tools::TargetEnv::Vulkan_1_2));
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..bench.rounds(ROUNDS) {
        for (module, times) in modules.iter().zip(&mut times) {
            let start = Instant::now();
            validator.validate(module, None).unwrap();
            times.push(start.elapsed().as_secs_f64());
        }
    }
    Comparison::new(Unit::Seconds, times)
}
