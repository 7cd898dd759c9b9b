//! run: "0 1 2 3" "0 0 0 0" => 10 20 30 40
//! A match on a u8 enum with several discriminants of 128 or more. No cast in the source.
use spirv_std::spirv;
#[derive(Clone, Copy)]
enum Op {
    Nop = 0,
    Load = 0x80,
    Store = 0x81,
    Halt = 0xff,
}
#[inline(never)]
fn pick(x: u32) -> Op {
    match x {
        0 => Op::Nop,
        1 => Op::Load,
        2 => Op::Store,
        _ => Op::Halt,
    }
}
#[inline(never)]
fn code(op: Op) -> u32 {
    match op {
        Op::Nop => 10,
        Op::Load => 20,
        Op::Store => 30,
        Op::Halt => 40,
    }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = code(pick(input[0]));
    out[1] = code(pick(input[1]));
    out[2] = code(pick(input[2]));
    out[3] = code(pick(input[3]));
}
