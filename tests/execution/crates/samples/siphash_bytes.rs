//! run: "1 2 3" "0 0" => 3061796121 3561407619
//! SipHash-2-4 of bytes.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let hash = siphasher::sip::SipHasher24::new_with_keys(input[0] as u64, input[1] as u64).hash(&[input[2] as u8; 3]);
    out[0] = hash as u32;
    out[1] = (hash >> 32) as u32;
}
