//! run: "1 2 3" "0 0" => 2662748439 4033036080
//! SipHash-1-3 of a word.
use core::hash::Hasher;
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut hasher = siphasher::sip::SipHasher13::new_with_keys(input[0] as u64, input[1] as u64);
    hasher.write_u32(input[2]);
    let hash = hasher.finish();
    out[0] = hash as u32;
    out[1] = (hash >> 32) as u32;
}
