//! run: "1 6" "0" => 36
//! A function pointer chosen at run time.
use spirv_std::spirv;

fn twice(x: u32) -> u32 {
    x * 2
}
fn square(x: u32) -> u32 {
    x * x
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let chosen: fn(u32) -> u32 = if input[0] == 0 { twice } else { square };
    out[0] = chosen(input[1]);
}
