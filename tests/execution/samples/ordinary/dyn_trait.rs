//! run: "1 6" "0" => 42
//! A trait object chosen at run time.
use spirv_std::spirv;

trait Apply {
    fn apply(&self, x: u32) -> u32;
}
struct Plus(u32);
struct Times(u32);
impl Apply for Plus {
    fn apply(&self, x: u32) -> u32 {
        x + self.0
    }
}
impl Apply for Times {
    fn apply(&self, x: u32) -> u32 {
        x * self.0
    }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let (plus, times) = (Plus(input[1]), Times(input[1]));
    let chosen: &dyn Apply = if input[0] == 0 { &plus } else { &times };
    out[0] = chosen.apply(7);
}
