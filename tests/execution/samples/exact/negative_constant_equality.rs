//! run: "3" "0 0" => 3 0
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] i: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] o: &mut [u32],
) {
    let sign = -1i32;
    for _ in 0..i[0] {
        if sign == -1 { o[0] += 1 } else { o[1] += 1 }
    }
    if sign > 3 {
        o[1] = 99
    }
}
