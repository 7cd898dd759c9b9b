//! Unsigned LEB128, which both protocol buffers and rustc's metadata use.

use std::io::{self, Read};

pub fn encode(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

pub fn read(input: &mut impl Read) -> io::Result<usize> {
    let (mut number, mut byte) = (0, [0]);
    for shift in (0..usize::BITS).step_by(7) {
        input.read_exact(&mut byte)?;
        number |= usize::from(byte[0] & 0x7f) << shift;
        if byte[0] < 0x80 {
            return Ok(number);
        }
    }
    Err(io::ErrorKind::InvalidData.into())
}
