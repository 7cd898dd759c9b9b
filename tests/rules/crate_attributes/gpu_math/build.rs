use std::{env, fs};

fn main() {
    assert_eq!(env::var("CARGO_PKG_NAME").unwrap(), "gpu-math");
    assert!(env::var_os("CARGO_FEATURE_FAST_PATH").is_some());
    if env::var("CARGO_CFG_TARGET_ARCH").unwrap() == "spirv" {
        println!("cargo::rustc-cfg=gpu");
    }
    let factor = fs::read_to_string("gpu_math/factor.txt").unwrap();
    fs::write(env::var("OUT_DIR").unwrap() + "/factor.rs", factor).unwrap();
    println!("cargo::metadata=seed={}", fs::read_to_string(env::var("SEED_FILE").unwrap()).unwrap());
}
