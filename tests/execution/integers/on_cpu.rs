//! `on_cpu TYPE KERNEL... EDGES ROWS OUT`: writes the buffers to start with, and what the CPU makes of the kernels.

use std::error::Error;
use std::fmt::Write;

use integers::log::{Log, SLOTS};
use integers::{EDGES, TYPES, fold_lanes};

fn words(value: u128) -> [u32; 4] {
    [0, 32, 64, 96].map(|shift| (value >> shift) as u32)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [ty, chosen @ .., edges_path, rows_path, out_path] = &arguments[..] else { return Err("too few files".into()) };
    let ty = TYPES.iter().find(|it| it.name == ty).ok_or("no such type")?;
    let mut out = String::new();
    for &(name, kernel) in ty.kernels {
        if !chosen.iter().any(|it| it == name) {
            writeln!(out, "0*{}", EDGES * SLOTS)?;
            continue;
        }
        for a in ty.edges {
            let (mut rows, mut operations) = ([[0; SLOTS]; EDGES], [""; SLOTS]);
            for (row, b) in rows.iter_mut().zip(ty.edges) {
                let mut log = Log::new(row);
                kernel(words(a), words(b), &mut log);
                operations = log.names;
            }
            // A failing test shows the comment.
            let used = operations.iter().take_while(|text| !text.is_empty()).count();
            for (slot, text) in operations[..used].iter().enumerate() {
                writeln!(out, "{} # {name}, a = {a:#x}: {}", fold_lanes(&rows, slot), text.replace('\n', " "))?;
            }
            writeln!(out, "0*{}", SLOTS - used)?;
        }
    }
    let edges: Vec<_> = ty.edges.into_iter().flat_map(words).map(|word| word.to_string()).collect();
    std::fs::write(edges_path, edges.join(" "))?;
    std::fs::write(rows_path, format!("0*{}", ty.kernels.len() * EDGES * EDGES * SLOTS))?;
    Ok(std::fs::write(out_path, out)?)
}
