//! run: "0 1 2 6" "0 0 0" => 6 15 99
//! An enum with one scalar of a different type in each variant.
use spirv_std::spirv;

enum Value {
    Whole(u32),
    Real(f32),
    Nothing,
}

#[inline(never)]
fn make(kind: u32, x: u32) -> Value {
    match kind {
        0 => Value::Whole(x),
        1 => Value::Real(x as f32 / 4.0),
        _ => Value::Nothing,
    }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for k in 0..3 {
        out[k] = match make(input[k], input[3]) {
            Value::Whole(x) => x,
            Value::Real(x) => (x * 10.0) as u32,
            Value::Nothing => 99,
        };
    }
}
