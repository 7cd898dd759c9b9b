//! `on_cpu FIRST SECOND OUT`: writes the inputs of a batch of programs, and what the CPU makes of them.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use support::{LANES, SLOTS};

const FIRST: [u32; 12] = [3, 0, 7, 0xffff_ffff, 12, 1, 0x8000_0000, 2, 97, 0x1234_5678, 5, 64];
const SECOND: [u32; 9] = [8, 0x7fff_ffff, 1, 4, 0, 0xdead_beef, 31, 6, 1000];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    std::panic::set_hook(Box::new(|_| {}));
    let mut out = vec![0; programs::ALL.len() * LANES * SLOTS];
    let (mut text, mut panics) = (String::new(), 0);
    for (index, (seed, program)) in programs::ALL.iter().enumerate() {
        for lane in 0..LANES {
            let panicked = catch_unwind(AssertUnwindSafe(|| program(lane as u32, &FIRST, &SECOND, &mut out))).is_err();
            panics += usize::from(panicked);
            let trace = words(&out[(index * LANES + lane) * SLOTS..][..SLOTS]);
            writeln!(text, "{trace} # program {seed}, lane {lane}{}", if panicked { ", which panics" } else { "" })?;
        }
    }
    let runs = programs::ALL.len() * LANES;
    if panics > runs / 2 {
        return Err(format!("{panics} of {runs} runs panic, so little of these programs is tested").into());
    }
    for (path, contents) in std::env::args().skip(1).zip([words(&FIRST), words(&SECOND), text]) {
        std::fs::write(path, contents)?;
    }
    Ok(())
}

fn words(values: &[u32]) -> String {
    values.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
}
