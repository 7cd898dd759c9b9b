//! Loops whose exit and inner branch share a condition, the shape in Rust-GPU/spirt's pull request 30.
//! A value that is carried round such a loop is undefined on the arm that leaves it.
#![no_std]
use spirv_std::spirv;

fn one_trip(limit: u32) -> u32 {
    let mut count = 0;
    while count < limit {
        count += 1;
    }
    count
}

fn tested_twice(limit: u32) -> u32 {
    let (mut count, mut sum) = (0, 100);
    loop {
        let more = count < limit;
        if more {
            count += 1;
            sum += count;
        }
        if !more {
            return sum;
        }
    }
}

fn negated(limit: u32) -> u32 {
    let (mut older, mut newer, mut count) = (0, 1, 0);
    loop {
        let done = count >= limit;
        if !done {
            (older, newer) = (newer, older + newer);
            count += 1;
        }
        if done {
            return older;
        }
    }
}

fn nested(limit: u32) -> u32 {
    let (mut outer, mut total) = (0, 0);
    while outer < limit {
        let mut inner = 0;
        while inner < outer {
            inner += 1;
        }
        total += inner;
        outer += 1;
    }
    total + 10 * outer
}

/// Lanes leave the loops at different times.
#[spirv(compute(threads(4)))]
pub fn main(
    #[spirv(local_invocation_index)] lane: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] limits: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [[u32; 4]],
) {
    let limit = limits[lane as usize];
    out[lane as usize] = [one_trip(limit), tested_twice(limit), negated(limit), nested(limit)];
}
