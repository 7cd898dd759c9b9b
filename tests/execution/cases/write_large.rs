//! `write_large call-tree|bounds-checks|breaks|nested-loops SIZE OUTPUT`: writes shaders that are too long to keep as files.

use std::fmt::Write;

const MAIN: &str = "
#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
)";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [kind, size, output] = &arguments[..] else { return Err("expected three arguments".into()) };
    let body = match kind.as_str() {
        "call-tree" => call_tree(size.parse()?)?,
        "bounds-checks" => bounds_checks(size.parse()?)?,
        "breaks" => breaks(size.parse()?),
        "nested-loops" => nested_loops(size.parse()?),
        _ => return Err(format!("`{kind}` is no kind of shader").into()),
    };
    Ok(std::fs::write(output, format!("#![no_std]\nuse spirv_std::spirv;\n\n{body}"))?)
}

/// Calls that double at each level, all reading one buffer. Inlining makes 2^depth copies of the
/// leaf. With `data` all ones, it leaves 2^depth in `out[0]`.
fn call_tree(depth: u32) -> Result<String, std::fmt::Error> {
    let signature = "(data: &[u32], at: &mut usize) -> u32";
    let mut text = format!("fn level0{signature} {{\n    *at = (*at + 1) % 4;\n    data[*at]\n}}\n");
    for below in 0..depth {
        writeln!(
            text,
            "\nfn level{}{signature} {{\n    level{below}(data, at) + level{below}(data, at)\n}}",
            below + 1
        )?;
    }
    Ok(format!("{text}{MAIN} {{\n    out[0] = level{depth}(data, &mut 0);\n}}\n"))
}

/// One function in which each of `count` statements can panic. `data` is a chain of indices, and
/// `out[0]` counts the steps along it that stay in range, in twenty-fives.
fn bounds_checks(count: u32) -> Result<String, std::fmt::Error> {
    let mut text = "fn walk(data: &[u32], steps: &mut u32) -> u32 {\n    let mut at = 0;\n".to_owned();
    for step in 1..=count {
        writeln!(text, "    at = data[at as usize];")?;
        if step % 25 == 0 {
            writeln!(text, "    *steps = {step};")?;
        }
    }
    Ok(format!("{text}    at\n}}\n{MAIN} {{\n    out[1] = walk(data, &mut out[0]);\n}}\n"))
}

/// A loop with `count` ways out. It adds `data[1]` before each, and leaves with the sum and the way's number at `data[0]`.
fn breaks(count: u32) -> String {
    let ways: String =
        (0..count).map(|way| format!("sum += step; if sum == end {{ break out[1] = {way}; }}\n")).collect();
    format!("{MAIN} {{\nlet (end, step, mut sum) = (data[0], data[1], 0);\nloop {{\n{ways}}}\nout[0] = sum;\n}}\n")
}

/// Each loop adds 1 and may leave them all, at a sum from `data`. Then `out` gets ten times that, plus the loop's level.
fn nested_loops(depth: u32) -> String {
    let open = |level| format!("while sum < 1000 {{ sum += 1; if sum == end {{ break 'all sum * 10 + {level}; }}\n");
    let loops = (0..depth).map(open).collect::<String>() + &"sum += 2; }".repeat(depth as usize);
    format!(
        "{MAIN} {{\nfor (&end, out) in data.iter().zip(out) {{\nlet mut sum = 0;\n*out = 'all: {{\n{loops} sum }};\n}}\n}}\n"
    )
}
