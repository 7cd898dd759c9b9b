//! Code that naga's own WGSL gets past wgpu, and not past a browser.
#![no_std]
#![expect(clippy::empty_loop, reason = "WGSL has none")]
use spirv_std::spirv;

macro_rules! kernel {
    ($name:ident($data:ident: $element:ty) $body:block) => {
        #[spirv(compute(threads(1)))]
        pub fn $name(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] $data: &mut [$element; 4]) $body
    };
}

#[inline(never)]
fn stall_if_odd(x: u32) -> u32 {
    if x % 2 == 1 {
        loop {}
    }
    x / 2
}

kernel!(endless(data: u32) {
    data[0] = stall_if_odd(data[1]) + stall_if_odd(data[2]);
    loop {
        while data[1] > data[0] {
            data[1] /= 2;
        }
        data[2] ^= data[1];
    }
});

macro_rules! four_times {
    ($($code:tt)*) => { $($code)* $($code)* $($code)* $($code)* };
}

kernel!(long_expression(data: u32) {
    let (mut x, y) = (data[0], data[1]);
    four_times! { four_times! { four_times! { four_times! { x = x.wrapping_mul(y) ^ y; } } } }
    data[0] = x;
});

/// A loop for each token, and ten for each `X`.
macro_rules! nest {
    ($data:ident) => { $data[3] += 1 };
    ($data:ident X $($rest:tt)*) => { nest!($data I I I I I I I I I I $($rest)*) };
    ($data:ident I $($rest:tt)*) => {
        while $data[0] > $data[2] {
            nest!($data $($rest)*);
            $data[0] /= 3;
        }
    };
}

// Dawn's limit lies between the first two.
kernel!(nested_31(data: u32) { nest!(data X X X I) });
kernel!(nested_32(data: u32) { nest!(data X X X I I) });
kernel!(nested_40(data: u32) { nest!(data X X X X) });
kernel!(doubles(data: f64) { data[0] *= data[1] });
kernel!(longs(data: u64) { data[0] ^= data[1] });
