//! The wgpu example computes what the same Rust does on the CPU, from SPIR-V and from WGSL.

use std::path::PathBuf;
use std::process::Command;

fn numbers(text: &str) -> Vec<f32> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn assert_agrees_with_the_cpu(flags: &[&str]) {
    let driver = PathBuf::from(std::env::var("LAVAPIPE_JSON").unwrap());
    let output = Command::new("examples/host/host")
        .args(flags)
        .env("VK_DRIVER_FILES", &driver)
        .env("LD_LIBRARY_PATH", driver.with_file_name("lib"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let actual = numbers(&String::from_utf8(output.stdout).unwrap());
    let expected = numbers(&std::fs::read_to_string("examples/shaders/heights_on_cpu.txt").unwrap());
    assert_eq!(actual.len(), expected.len());
    assert!(actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4), "{actual:?}");
}

#[test]
fn from_spirv() {
    assert_agrees_with_the_cpu(&[]);
}

#[test]
fn from_wgsl() {
    assert_agrees_with_the_cpu(&["--wgsl"]);
}
