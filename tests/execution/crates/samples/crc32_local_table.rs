//! run: "49 50 51" "0" => 2286445522
//! CRC-32 with a table made at run time.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    out[0] = crc.checksum(&[input[0] as u8, input[1] as u8, input[2] as u8]);
}
