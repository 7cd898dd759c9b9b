//! `generator SEED... CALLEES.rs PROGRAMS.rs`: writes a compute shader for each seed, across two crates.
//!
//! A program depends on its seed alone. It always ends, has no undefined behaviour, and may panic.

mod expressions;
mod random;
mod statements;

use std::fmt::Write;

use random::Random;
use statements::Body;

const HEADER: &str = "#![no_std]\n#![allow(warnings, clippy::all, unconditional_panic)]\nuse support::*;\n";
const PARAMETERS: &str = "first: &[u32], second: &[u32], trace: &mut Trace, state: &mut State, mut a: u32, extra: &T";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [seeds @ .., callees_path, programs_path] = &arguments[..] else { return Err("expected two outputs".into()) };
    let (mut callees, mut programs, mut table) =
        (format!("{HEADER}use crate as callees;\n"), HEADER.to_owned(), String::new());
    for (index, seed) in seeds.iter().enumerate() {
        write_program(seed.parse()?, index, &mut callees, &mut programs)?;
        writeln!(table, "    ({seed}, program_{seed}),")?;
    }
    writeln!(programs, "\n#[cfg(not(target_arch = \"spirv\"))]\npub const ALL: &[(u64, Program)] = &[\n{table}];")?;
    std::fs::write(callees_path, callees)?;
    Ok(std::fs::write(programs_path, programs)?)
}

fn write_program(seed: u64, index: usize, callees: &mut String, programs: &mut String) -> std::fmt::Result {
    let mut random = Random::new(seed);
    let count = 1 + random.below(3);
    // Each function may call those before it, the first few of which are in the other crate.
    let foreign = random.below(count);
    let mut functions = Vec::new();
    for number in 0..count {
        let name = format!("function_{seed}_{number}");
        let inline = random.pick(&["", "", "#[inline(never)]\n", "#[inline(always)]\n"]);
        // Generic code is compiled in its caller's crate, so only the rest is linked across crates.
        let (generics, parameters) = match random.one_in(2) {
            true => ("<T: Digest>", PARAMETERS.to_owned()),
            false => ("", PARAMETERS.replace("&T", "&Pair")),
        };
        let body = Body::generate(&mut random, &functions);
        let text = if number < foreign { &mut *callees } else { &mut *programs };
        writeln!(text, "\n{inline}pub fn {name}{generics}({parameters}) -> u32 {{\n{body}}}")?;
        let path = if number < foreign { format!("callees::{name}") } else { name };
        functions.push(statements::Function { path, is_generic: !generics.is_empty() });
    }
    let last = &functions[functions.len() - 1].path;
    writeln!(
        programs,
        "
#[spirv(compute(threads(8)))]
pub fn program_{seed}(
    #[spirv(local_invocation_index)] lane: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] first: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] second: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 2)] out: &mut [u32],
) {{
    let mut trace = Trace {{ out, base: ({index} * LANES + lane as usize) * SLOTS }};
    let mut state = State::new(first[lane as usize]);
    let extra = Pair {{ low: lane, high: second[lane as usize] }};
    let result = {last}(first, second, &mut trace, &mut state, lane, &extra);
    trace.note(3, mix(result, state.digest()) | 1);
}}"
    )
}
