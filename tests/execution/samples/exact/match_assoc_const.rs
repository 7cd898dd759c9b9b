//! run: "10" "0" => 9
//! A match on a negative associated const.
use spirv_std::spirv;
trait Way {
    const SIGN: i32;
}
struct Back;
impl Way for Back {
    const SIGN: i32 = -1;
}
fn step<W: Way>(x: u32) -> u32 {
    match W::SIGN {
        -1 => x - 1,
        _ => x + 1,
    }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = step::<Back>(input[0]);
}
