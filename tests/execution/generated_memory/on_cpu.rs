//! `on_cpu INPUT OUT`: writes the input of a batch of programs, and what the CPU makes of it.

use support::{LANES, SLOTS};

const INPUT: [u32; 10] = [3, 0xffff_ffff, 0x1234_5678, 0, 97, 0x8000_0000, 0xdead_beef, 1, 0x00ff_7f80, 64];

fn main() -> std::io::Result<()> {
    let (mut out, mut text) = (vec![0; programs::ALL.len() * LANES * SLOTS], String::new());
    for (index, (seed, program)) in programs::ALL.iter().enumerate() {
        for lane in 0..LANES {
            program(lane as u32, &INPUT, &mut out, &mut Default::default());
            text +=
                &format!("{} # program {seed}, lane {lane}\n", words(&out[(index * LANES + lane) * SLOTS..][..SLOTS]));
        }
    }
    std::env::args().skip(1).zip([words(&INPUT), text]).try_for_each(|(path, contents)| std::fs::write(path, contents))
}

fn words(values: &[u32]) -> String {
    values.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
}
