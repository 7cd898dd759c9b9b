//! The published crate `crc`, unmodified, gives one answer on the CPU and on the GPU.
#![no_std]

use spirv_std::spirv;

static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

pub fn checksum(words: &[u32]) -> u32 {
    let mut digest = CRC.digest();
    words.iter().for_each(|word| digest.update(&word.to_be_bytes()));
    digest.finalize()
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] words: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] sum: &mut u32,
) {
    *sum = checksum(words);
}

#[test]
fn of_eight_digits() {
    assert_eq!(checksum(&[0x3132_3334, 0x3536_3738]), 0x9ae0_daaf);
}
