use glam::UVec3;
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn brighten(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32],
) {
    data[id.x as usize] = common::scale(data[id.x as usize]) + crate::STEPS + crate::doubled::<2>()[3];
}

#[spirv(compute(threads(1)))]
pub fn clear(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    data[0] = 0;
}
