//! rustc generates all but the last, so only counting the attributes shows that one is missing.
#![no_std]
use spirv_std::spirv as renamed;

#[renamed(compute(threads(1)))]
pub fn first() {}

#[renamed(compute(threads(1)))]
pub fn second() {}

mod private {
    #[spirv_std::spirv(compute(threads(1)))]
    fn third() {}
}
