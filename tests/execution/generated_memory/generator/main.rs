//! `generator SEED... PROGRAMS.rs`: writes a compute shader for each seed, which works on memory in many ways.
//!
//! A program depends on its seed alone. It always ends, never panics, and has no undefined behaviour.

#[path = "../../generated/generator/random.rs"]
mod random;
mod references;
mod scope;
mod statements;
mod types;
mod values;

use random::Random;
use scope::Scope;
use types::{Type, U32, declare_struct, list};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [seeds @ .., path] = &arguments[..] else { return Err("expected an output".into()) };
    let mut text = "#![no_std]\n#![allow(warnings, clippy::all)]\nuse support::*;\n".to_owned();
    for (index, seed) in seeds.iter().enumerate() {
        let program = program(&mut Random::new(seed.parse()?), index);
        text += &format!("\nmod seed_{seed} {{\nuse support::*;\n{program}}}\nuse seed_{seed}::run as run_{seed};\n");
        text += &format!("entry_point!(program_{seed}, run_{seed});\n");
    }
    let table = list(seeds, |(_, seed)| format!("({seed}, run_{seed})"));
    text += &format!("\n#[cfg(not(target_arch = \"spirv\"))]\npub const ALL: &[(u64, Program)] = &[{table}];\n");
    Ok(std::fs::write(path, text)?)
}

fn program(random: &mut Random, index: usize) -> String {
    let types = vec![U32, Type::integer(random)];
    let mut scope = Scope { random, items: String::new(), types, variables: Vec::new(), names: 0 };
    for _ in 0..1 + scope.random.below(2) {
        let name = scope.name("Type");
        let ty = Type::compose(scope.random, &scope.types, name, &mut scope.items);
        scope.types.push(ty);
    }
    scope.declare("(*input)".into(), U32, true, false);
    scope.declare("(*buffer)".into(), U32, true, true);
    scope.declare("(*shared)".into(), Type::Array(U32.into(), 6), false, true);
    let locals: Vec<_> = (0..4).map(|_| local(&mut scope)).collect();
    let declarations: String = locals.iter().map(|(_, text)| text.as_str()).collect();
    let body: String = (0..3).map(|note| scope.statements(1, 2) + &format!("notes[{note}] = hash;\n")).collect();
    // The others need not be read, so that a variable can be dead or stay in registers.
    let last = locals.iter().filter(|_| !scope.random.one_in(4));
    let last = last.fold("shared.digest()".to_owned(), |hash, (name, _)| format!("mix({hash}, {name}.digest())"));
    format!(
        "{}pub fn run(lane: u32, input: &[u32], out: &mut [u32], shared: &mut Shared) {{
let (notes, buffer) = out[({index} * LANES + lane as usize) * SLOTS..][..SLOTS].split_at_mut(NOTES);
let (shared, mut hash) = (&mut shared[lane as usize], mix(input[lane as usize], 1));
*shared = [hash, 1, lane, !hash, 4, 5];
buffer[1..5].copy_from_slice(&shared[..4]);
{declarations}{body}notes[3] = {last};
}}\n",
        scope.items
    )
}

/// A value, an array of them, or an array between two other fields. Gives its name and its declaration.
fn local(scope: &mut Scope) -> (String, String) {
    let element = scope.any_type();
    let is_long = matches!(element, Type::Scalar(_)) && scope.random.one_in(12);
    let array = Type::Array(element.clone().into(), if is_long { 70 } else { 2 + scope.random.below(5) });
    let ty = match scope.random.below(4) {
        0 => element,
        1 => {
            let (name, fields) = (scope.name("Holder"), [scope.any_type(), array, Type::integer(scope.random)]);
            scope.items += &declare_struct(&name, &fields, scope.random.pick(&["", "#[repr(C)]"]));
            Type::Struct(name, fields.into())
        }
        _ => array,
    };
    let name = scope.name("local");
    let value =
        if scope.random.one_in(2) { ty.constant(scope.random) } else { format!("Value::make(hash ^ {})", scope.names) };
    let text = format!("let mut {name}: {ty} = {value};\n");
    scope.declare(name.clone(), ty, false, true);
    (name, text)
}
