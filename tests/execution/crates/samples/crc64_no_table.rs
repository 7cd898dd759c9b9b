//! run: "49 50 51" "0" => 119326049
//! CRC-64 without a table.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let crc = crc::Crc::<u64, crc::NoTable>::new(&crc::CRC_64_XZ);
    out[0] = crc.checksum(&[input[0] as u8, input[1] as u8, input[2] as u8]) as u32;
}
