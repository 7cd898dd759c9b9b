#![no_std]

mod written;
mod generated {
    include!("génerated file.rs");
}

const _: () = {
    assert!(renamed::ON_GPU);
    assert!(cfg!(all(feature = "on", flag = "a b; c", seed = "11")));
    assert!(matches!(module_path!().as_bytes(), b"chosen"));
    assert!(matches!(include_bytes!("data.txt"), b"data"));
    assert!(matches!(env!("CARGO_PKG_VERSION").as_bytes(), b"4.5.6"));
    assert!(matches!(env!("TEXT").as_bytes(), b"it's \"$HOME\"; `a` > b\n$$ *"));
};

#[spirv_std::spirv(compute(threads(1)))]
pub fn sum(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut u32) {
    *out = written::WRITTEN + generated::GENERATED + macros::scaled_length!() + const { renamed::scale(2) };
}
