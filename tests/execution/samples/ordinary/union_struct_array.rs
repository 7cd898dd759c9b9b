//! run: "1 2 3 4" "0 0" => 3 5
//! A union of a struct and an array of the same words.
use spirv_std::spirv;

#[repr(C)]
#[derive(Clone, Copy)]
struct Named {
    first: u32,
    middle: [u32; 2],
    last: u32,
}

union Either {
    words: [u32; 4],
    named: Named,
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let both = Either { words: [input[0], input[1], input[2], input[3]] };
    let named = unsafe { both.named };
    out[0] = named.middle[1];
    out[1] = named.first + named.last;
}
