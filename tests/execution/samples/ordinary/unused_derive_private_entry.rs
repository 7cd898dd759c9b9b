//! run: "3 0" => 3 4
//! An entry point in a private module, beside a derived PartialEq that nothing calls.

#[derive(PartialEq)]
pub struct Cell {
    pub at: [u32; 2],
}

mod kernels {
    use spirv_std::spirv;

    #[spirv(compute(threads(1), entry_point_name = "ordinary::unused_derive_private_entry::main"))]
    pub fn main(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
        data[1] = data[0] + 1;
    }
}
