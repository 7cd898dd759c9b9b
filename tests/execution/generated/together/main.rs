//! `together DIALECT COUNT ENTRIES.rs LIBRARY.comp OUT.txt`: writes programs with barriers and subgroup operations,
//! and what a model on the CPU makes of them.
//!
//! The dialect is `glsl`, `rust`, `async`, or `rust-without-loop-merges` for a front end that does not declare its loops.

mod model;
mod program;
#[path = "../generator/random.rs"]
#[allow(dead_code)]
mod random;
mod text;

use program::Dialect;
use text::Text;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [dialect, count, paths @ ..] = &arguments[..] else { return Err("expected a dialect and a count".into()) };
    let (is_rust, is_async) = (dialect != "glsl", dialect == "async");
    let dialect = Dialect { has_labels: is_rust, declares_loops: dialect != "rust-without-loop-merges" };
    let (mut rust, mut glsl, mut out) = (text::RUST.to_owned(), text::GLSL.to_owned(), String::new());
    for seed in 0..count.parse()? {
        let functions = program::generate(seed, dialect);
        let text = Text { is_rust, is_async, seed };
        *(if is_rust { &mut rust } else { &mut glsl }) += &text.functions(&functions);
        rust += &entry_point(text);
        out += &format!("{} # program {seed}\n", model::run(&functions).map(|x| x.to_string()).join(" "));
    }
    paths.iter().zip([rust, glsl, out]).try_for_each(|(path, text)| Ok(std::fs::write(path, text)?))
}

fn entry_point(Text { is_rust, is_async, seed }: Text) -> String {
    let finish = if is_async { "finish" } else { "" };
    let buffer = |binding| format!("#[spirv(storage_buffer, descriptor_set = 0, binding = {binding})]");
    let (import, parameters, arguments) = match is_rust {
        true => {
            let parameters = format!("{} first: &u32, {} second: &u32,", buffer(0), buffer(1));
            (String::new(), parameters + " #[spirv(workgroup)] tile: &mut [u32; 16],", ", lane, first, second, tile")
        }
        false => (format!("unsafe extern \"C\" {{ safe fn run_{seed}(x: u32) -> u32; }}\n"), String::new(), ""),
    };
    format!(
        "{import}#[spirv(compute(threads(16)))]\n\
         pub fn program_{seed}(#[spirv(local_invocation_index)] lane: u32, {parameters} {} out: &mut [u32]) {{\n\
         out[{seed} * 16 + lane as usize] = {finish}(run_{seed}(lane * 37 + 11{arguments}));\n}}\n\n",
        buffer(2)
    )
}
