//! run: "12 6 0" "0 0 0" => 3 99 98
//! Result with an error enum, and the question mark.
use spirv_std::spirv;

enum Fault {
    Zero,
    Odd,
}

fn halve(x: u32) -> Result<u32, Fault> {
    if x == 0 {
        Err(Fault::Zero)
    } else if x % 2 == 1 {
        Err(Fault::Odd)
    } else {
        Ok(x / 2)
    }
}

fn quarter(x: u32) -> Result<u32, Fault> {
    halve(halve(x)?)
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for k in 0..3 {
        out[k] = match quarter(input[k]) {
            Ok(x) => x,
            Err(Fault::Zero) => 98,
            Err(Fault::Odd) => 99,
        };
    }
}
