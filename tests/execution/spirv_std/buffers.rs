//! The kinds of buffer, and specialisation constants.

use spirv_std::arch::IndexUnchecked;
use spirv_std::glam::{UVec2, Vec3, Vec4};
use spirv_std::indirect_command::DispatchIndirectCommand;
use spirv_std::{ByteAddressableBuffer, RuntimeArray, TypedBuffer, spirv};

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
struct Record {
    count: i32,
    pair: [f32; 2],
    place: Vec3,
}

#[spirv(compute(threads(1)))]
pub fn by_bytes(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] three: &u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 2)] words: &mut [u32],
) {
    let (mut verdict, at) = (1, 4 * *three);
    let record = Record { count: -2, pair: [0.5, 1.5], place: Vec3::new(1.0, 2.0, 3.0) };
    unsafe {
        let mut buffer = ByteAddressableBuffer::from_mut_slice(words);
        buffer.store(at, record);
        buffer.store_unchecked(4, UVec2::new(8, 9));
        check!(verdict, buffer.load::<Record>(at) == record);
        check!(verdict, buffer.load_unchecked::<i32>(12) == -2);
        check!(verdict, buffer.as_ref().load::<Vec4>(at + 4) == Vec4::new(0.5, 1.5, 1.0, 2.0));
        check!(verdict, ByteAddressableBuffer::from_slice(words).load_unchecked::<[u32; 2]>(at - 8) == [8, 9]);
        *words.index_unchecked_mut(0) = 4;
        check!(verdict, *words.index_unchecked(*three as usize - 3) == 4);
        check!(verdict, *[5, 6, 7, 8].index_unchecked(*three as usize) == 8);
    }
    check!(verdict, words[4] == 0.5_f32.to_bits());
    out[0] = verdict;
}

#[spirv(compute(threads(1)))]
pub fn typed(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut TypedBuffer<[u32]>,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] three: &TypedBuffer<u32>,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 2)] words: &mut [u32],
    #[spirv(uniform, descriptor_set = 0, binding = 3)] uniform: &UVec2,
    #[spirv(push_constant)] pushed: &DispatchIndirectCommand,
    #[spirv(spec_constant(id = 1, default = 7))] kept: u32,
    #[spirv(spec_constant(id = 2))] given: u32,
) {
    let mut verdict = 1;
    words[**three as usize] = 11;
    check!(verdict, words[3] == 11);
    check!(verdict, out.len() == 1);
    check!(verdict, *uniform == UVec2::new(4, 5));
    check!(verdict, (pushed.x, pushed.y, pushed.z) == (1, 2, 3));
    check!(verdict, (kept, given) == (7, 9));
    out[0] = verdict;
}

#[spirv(compute(threads(1)))]
pub fn arrays_of_descriptors(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] slices: &mut RuntimeArray<TypedBuffer<[u32]>>,
) {
    let mut verdict = 1;
    unsafe {
        let second = slices.index(0)[0] as usize;
        slices.index_mut(second)[0] += 1;
        check!(verdict, slices.index(second).iter().sum::<u32>() == 10);
        check!(verdict, slices.index(0).len() == 1);
    }
    out[0] = verdict;
}

#[spirv(compute(threads(1)))]
pub fn printing(#[spirv(storage_buffer, descriptor_set = 0, binding = 1)] three: &u32) {
    let (whole, pair) = (*three, UVec2::splat(*three));
    unsafe { spirv_std::macros::debug_printfln!("%u, %d, %1.1f and %v2u", whole, -(whole as i32), whole as f32, pair) };
}
