//! run: "3 3" "0" => 2
//! Assertions with messages, none of which fails.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    assert!(input[0] > 0, "need a positive count, not {}", input[0]);
    assert_eq!(input[0], input[1]);
    out[0] = input[0].checked_sub(1).expect("positive");
}
