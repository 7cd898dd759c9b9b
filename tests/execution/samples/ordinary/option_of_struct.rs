//! run: "4 0" "0 0" => 20 99
//! An Option of a two-field struct.
use spirv_std::spirv;

struct Hit {
    distance: f32,
    id: u32,
}

fn probe(x: u32) -> Option<Hit> {
    if x == 0 { None } else { Some(Hit { distance: x as f32, id: x + 1 }) }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for k in 0..2 {
        out[k] = match probe(input[k]) {
            Some(hit) => hit.distance as u32 * hit.id,
            None => 99,
        };
    }
}
