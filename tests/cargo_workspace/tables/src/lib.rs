#![no_std]

pub const SIZE: u32 = match u32::from_str_radix(env!("TABLE_SIZE"), 10) {
    Ok(size) => size,
    Err(_) => panic!(),
};
