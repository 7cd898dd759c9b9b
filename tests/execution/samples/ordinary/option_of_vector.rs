//! run: "4 0" "0 0" => 10 99
//! An Option of a vector.
use spirv_std::glam::Vec3;
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for k in 0..2 {
        out[k] = match Vec3::new(input[k] as f32, 0.0, 0.0).try_normalize() {
            Some(unit) => (unit.x * 10.5) as u32,
            None => 99,
        };
    }
}
