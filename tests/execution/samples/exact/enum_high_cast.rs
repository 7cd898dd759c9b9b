//! run: "1" "0 0" => 200 1
//! A plain enum with a discriminant of 200, as u32.
use spirv_std::spirv;
#[derive(Clone, Copy)]
enum E {
    Low = 1,
    High = 200,
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let e = if input[0] == 0 { E::Low } else { E::High };
    out[0] = e as u32;
    out[1] = matches!(e, E::High) as u32;
}
