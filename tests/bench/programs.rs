//! Generated shaders, each of any size.

/// The binary's own crate, and its libraries `library0`, `library1`...
pub struct Generated {
    pub root: String,
    pub libraries: Vec<String>,
}

fn entry_point(name: &str, body: &str) -> String {
    let buffer = |binding| format!("#[spirv(storage_buffer, descriptor_set = 0, binding = {binding})]");
    let parameters = format!("{} data: &[u32], {} out: &mut [u32]", buffer(0), buffer(1));
    format!("#[spirv_std::spirv(compute(threads(1)))]\npub fn {name}({parameters}) {{\n{body}}}\n")
}

/// A function with a loop, a branch and a bounds check, which differs from every other.
fn step(index: usize) -> String {
    let turn = format!("x = if x % 3 == 0 {{ x / 3 }} else {{ x ^ data[x as usize % {}] }};", index + 2);
    format!(
        "#[inline(never)]\npub fn step{index}(data: &[u32], mut x: u32) -> u32 {{ while x > 9 {{ {turn} }} x + 7 }}\n"
    )
}

fn steps(count: usize) -> String {
    (0..count).map(step).collect()
}

fn call(function: String) -> String {
    format!("out[0] = {function}(data, out[0]);\n")
}

/// Each level calls the one below twice, so that inlining doubles the code per level.
pub fn call_tree(depth: usize) -> Generated {
    let level = |index, body: &str| format!("fn level{index}(data: &[u32], at: &mut usize) -> u32 {{ {body} }}\n");
    let mut root = level(0, "*at = (*at + 1) % 4; data[*at]");
    for below in 0..depth {
        root += &level(below + 1, &format!("level{below}(data, at) + level{below}(data, at)"));
    }
    root += &entry_point("main", &format!("out[0] = level{depth}(data, &mut 0);\n"));
    Generated { root, libraries: Vec::new() }
}

/// Public functions, which the library's object has to keep, and of which one is called.
pub fn dead_code(count: usize) -> Generated {
    Generated { root: entry_point("main", &call("library0::step0".into())), libraries: vec![steps(count)] }
}

pub fn live_code(count: usize) -> Generated {
    let calls: String = (0..count).map(|index| call(format!("step{index}"))).collect();
    Generated { root: steps(count) + &entry_point("main", &calls), libraries: Vec::new() }
}

pub fn entry_points(count: usize) -> Generated {
    let entries = (0..count).map(|index| entry_point(&format!("main{index}"), &call(format!("step{index}"))));
    Generated { root: steps(count) + &entries.collect::<String>(), libraries: Vec::new() }
}

pub fn crates(count: usize) -> Generated {
    let calls: String = (0..count).map(|index| call(format!("library{index}::step{index}"))).collect();
    Generated { root: entry_point("main", &calls), libraries: (0..count).map(step).collect() }
}

fn alone(functions: String, body: &str) -> Generated {
    Generated { root: functions + &entry_point("main", body), libraries: Vec::new() }
}

/// Each has a loop over a chain of adaptors, with closures of its own.
pub fn iterator_chains(count: usize) -> Generated {
    let function = |n| {
        let pairs = "data[1..].iter().zip(data).enumerate()";
        let sum = format!("filter(|(at, _)| at % {} != 0).map(|(_, (a, b))| a ^ b ^ x).sum()", n + 2);
        format!("#[inline(never)]\nfn chain{n}(data: &[u32], x: u32) -> u32 {{ {pairs}.{sum} }}\n")
    };
    let calls: String = (0..count).map(|n| call(format!("chain{n}"))).collect();
    alone((0..count).map(function).collect(), &calls)
}

/// As [`call_tree`], but what is passed down is a local that holds pointers into a buffer.
pub fn iterator_tree(depth: usize) -> Generated {
    let level = |n, body: &str| format!("fn level{n}(words: &mut core::slice::Iter<u32>) -> u32 {{ {body} }}\n");
    let levels: String = (0..depth).map(|n| level(n + 1, &format!("level{n}(words) + level{n}(words)"))).collect();
    let last = level(0, "words.next().copied().unwrap_or(1)");
    alone(last + &levels, &format!("out[0] = level{depth}(&mut data.iter());\n"))
}

/// A table of words, and one of pairs that is as large.
pub fn tables(words: usize) -> Generated {
    let word = |n: usize| (n as u32).wrapping_mul(2_654_435_761);
    let flat: Vec<_> = (0..words).map(word).collect();
    let pairs: Vec<_> = (0..words / 2).map(|n| (word(words + n), n as f32)).collect();
    alone(
        format!("const WORDS: [u32; {words}] = {flat:?};\nstatic PAIRS: &[(u32, f32)] = &{pairs:?};\n"),
        "let (word, float) = PAIRS[data[1] as usize];\nout[0] = WORDS[data[0] as usize] + word + float as u32;\n",
    )
}

/// A twin spells out the bounds checks whose number grows with its size.
fn in_glsl(functions: &str, body: &str) -> String {
    let buffers =
        "layout(binding = 0) buffer Data { uint data[]; };\nlayout(binding = 1) buffer Out { uint results[]; };";
    format!("#version 460\n{buffers}\n{functions}void main() {{\n{body}}}\n")
}

/// Both Rust and GLSL. `leave` takes the exit's number.
fn exits(count: usize, leave: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| format!("x = x * 3 + 1; if (x % 9973 == {n}) {{ {}; }}\n", leave(n))).collect()
}

pub fn breaks(count: usize) -> Generated {
    let exits = exits(count, |n| format!("out[1] = {n}; break"));
    alone(String::new(), &format!("let mut x = data[0];\nloop {{\n{exits}}}\nout[0] = x;\n"))
}

pub fn breaks_in_glsl(count: usize) -> String {
    let exits = exits(count, |n| format!("if (results.length() <= 1) return; results[1] = {n}; break"));
    in_glsl("", &format!("uint x = data[0];\nfor (;;) {{\n{exits}}}\nresults[0] = x;\n"))
}

pub fn nested_loops(depth: usize) -> Generated {
    let open: String =
        (0..depth).map(|n| format!("while x % 7 != 0 {{ x = x * 3 + 1; if x == {n} {{ break 'all; }}\n")).collect();
    alone(
        String::new(),
        &format!("let mut x = data[0];\n'all: {{\n{open}{}\nx += 1; }}\nout[0] = x;\n", "x += 1; }".repeat(depth)),
    )
}

/// GLSL has no labels, so a flag takes the `break` out of each loop.
pub fn nested_loops_in_glsl(depth: usize) -> String {
    let open = |n| format!("while (x % 7 != 0) {{ x = x * 3 + 1; if (x == {n}) {{ left = true; break; }}\n");
    let loops = (0..depth).map(open).collect::<String>() + &"if (left) break; x += 1; }\n".repeat(depth);
    in_glsl("", &format!("uint x = data[0];\nbool left = false;\n{loops}if (!left) x += 1;\nresults[0] = x;\n"))
}

pub fn returns(count: usize) -> Generated {
    let exits = exits(count, |_| "return x / 7".into());
    alone(format!("fn search(mut x: u32) -> u32 {{\n{exits}x }}\n"), "out[0] = search(data[0]);\n")
}

pub fn returns_in_glsl(count: usize) -> String {
    let exits = exits(count, |_| "return x / 7".into());
    in_glsl(&format!("uint search(uint x) {{\n{exits}return x; }}\n"), "results[0] = search(data[0]);\n")
}

/// In groups, since rustc recurses on each `&&`.
fn conjunction(count: usize, term: fn(usize) -> String) -> String {
    let group = |start| (start..start + 20).map(term).collect::<Vec<_>>().join(" && ");
    (0..count).step_by(20).map(|start| format!("({})", group(start))).collect::<Vec<_>>().join(" && ")
}

pub fn terms(count: usize) -> Generated {
    let condition = conjunction(count, |n| format!("data[{n}] != 0"));
    alone(String::new(), &format!("if {condition} {{ out[0] = 1; }} else {{ out[1] = 2; }}\n"))
}

pub fn terms_in_glsl(count: usize) -> String {
    let condition = conjunction(count, |n| format!("(fits = {n} < data.length()) && data[{n}] != 0"));
    in_glsl("", &format!("bool fits;\nif ({condition}) results[0] = 1; else if (fits) results[1] = 2;\n"))
}

pub fn call_chain(count: usize) -> Generated {
    let link = |n| {
        format!(
            "pub fn link{n}(out: &mut [u32], x: u32) {{ if x % 9973 != {n} {{ link{}(out, x / 3 + x); out[0] ^= x; }} }}\n",
            n + 1
        )
    };
    let last = format!("pub fn link{count}(out: &mut [u32], x: u32) {{ out[1] = x; }}\n");
    alone((0..count).map(link).collect::<String>() + &last, "link0(out, data[0]);\n")
}
