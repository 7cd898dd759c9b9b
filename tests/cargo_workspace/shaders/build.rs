use std::{env, fs, path::Path};

fn main() {
    // The path that the other script printed has to work here too.
    let steps = fs::read_to_string(env::var("DEP_SHARED_CODE_STEPS_FILE").unwrap()).unwrap();
    let manifest = Path::new(&env::var("CARGO_MANIFEST_DIR").unwrap()).join("Cargo.toml");
    let code = format!("pub const STEPS: u32 = {steps};\npub const MANIFEST: &str = include_str!({manifest:?});");
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join("generated.rs"), code).unwrap();
    println!("cargo::rustc-env=BUILT_FOR={}", env::var("TARGET").unwrap());
}
