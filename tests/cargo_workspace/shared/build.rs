use std::{env, fs, path::Path};

fn main() {
    println!("cargo::rustc-check-cfg=cfg(gpu)");
    if env::var("CARGO_CFG_TARGET_ARCH").unwrap() == "spirv" {
        println!("cargo::rustc-cfg=gpu");
    }
    let copy = Path::new(&env::var("OUT_DIR").unwrap()).join("steps");
    fs::write(&copy, fs::read("steps.txt").unwrap()).unwrap();
    println!("cargo::metadata=steps_file={}", copy.display());
}
