//! Subgroup operations, against loops over the lanes. They hold for full subgroups of 4 to 64.

use spirv_std::arch::*;
use spirv_std::glam::{UVec2, UVec4};
use spirv_std::{ScalarComposite, spirv};

fn signed(lane: u32) -> i32 {
    (lane * 5 % 7) as i32 * 2 - 7
}

fn unsigned(lane: u32) -> u32 {
    signed(lane) as u32
}

/// Sums and products of these are exact in any order.
fn float(lane: u32) -> f32 {
    if lane % 3 == 1 { -0.5 } else { 2.0 }
}

fn boolean(lane: u32) -> bool {
    lane % 5 != 2
}

#[spirv(compute(threads(64)))]
pub fn arithmetic(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
    #[spirv(local_invocation_index)] index: u32,
    #[spirv(subgroup_local_invocation_id)] lane: u32,
) {
    let (mut verdict, size, cluster) = (1, subgroup_ballot_bit_count(subgroup_ballot(true)), lane & !3);
    macro_rules! scans {
        ($of:ident, $identity:expr, $combine:expr; $all:ident $inclusive:ident $exclusive:ident $clustered:ident) => {
            let over = |lanes: core::ops::Range<u32>| lanes.map($of).fold($identity, $combine);
            let mine = $of(lane);
            let actual = ($all(mine), $inclusive(mine), $exclusive(mine), unsafe { $clustered::<4, _>(mine) });
            check!(verdict, actual == (over(0..size), over(0..lane + 1), over(0..lane), over(cluster..cluster + 4)));
        };
    }
    scans!(signed, 0, |a, b| a + b;
        subgroup_i_add subgroup_inclusive_i_add subgroup_exclusive_i_add subgroup_clustered_i_add);
    scans!(signed, 1, i32::wrapping_mul;
        subgroup_i_mul subgroup_inclusive_i_mul subgroup_exclusive_i_mul subgroup_clustered_i_mul);
    scans!(signed, i32::MAX, i32::min;
        subgroup_s_min subgroup_inclusive_s_min subgroup_exclusive_s_min subgroup_clustered_s_min);
    scans!(signed, i32::MIN, i32::max;
        subgroup_s_max subgroup_inclusive_s_max subgroup_exclusive_s_max subgroup_clustered_s_max);
    scans!(unsigned, u32::MAX, u32::min;
        subgroup_u_min subgroup_inclusive_u_min subgroup_exclusive_u_min subgroup_clustered_u_min);
    scans!(unsigned, 0, u32::max;
        subgroup_u_max subgroup_inclusive_u_max subgroup_exclusive_u_max subgroup_clustered_u_max);
    scans!(unsigned, !0, |a, b| a & b;
        subgroup_and subgroup_inclusive_and subgroup_exclusive_and subgroup_clustered_and);
    scans!(unsigned, 0, |a, b| a | b; subgroup_or subgroup_inclusive_or subgroup_exclusive_or subgroup_clustered_or);
    scans!(unsigned, 0, |a, b| a ^ b;
        subgroup_xor subgroup_inclusive_xor subgroup_exclusive_xor subgroup_clustered_xor);
    scans!(float, 0.0, |a, b| a + b;
        subgroup_f_add subgroup_inclusive_f_add subgroup_exclusive_f_add subgroup_clustered_f_add);
    scans!(float, 1.0, |a, b| a * b;
        subgroup_f_mul subgroup_inclusive_f_mul subgroup_exclusive_f_mul subgroup_clustered_f_mul);
    scans!(float, f32::INFINITY, f32::min;
        subgroup_f_min subgroup_inclusive_f_min subgroup_exclusive_f_min subgroup_clustered_f_min);
    scans!(float, f32::NEG_INFINITY, f32::max;
        subgroup_f_max subgroup_inclusive_f_max subgroup_exclusive_f_max subgroup_clustered_f_max);
    scans!(boolean, true, |a, b| a & b;
        subgroup_logical_and subgroup_inclusive_logical_and subgroup_exclusive_logical_and subgroup_clustered_logical_and);
    scans!(boolean, false, |a, b| a | b;
        subgroup_logical_or subgroup_inclusive_logical_or subgroup_exclusive_logical_or subgroup_clustered_logical_or);
    scans!(boolean, false, |a, b| a ^ b;
        subgroup_logical_xor subgroup_inclusive_logical_xor subgroup_exclusive_logical_xor subgroup_clustered_logical_xor);
    out[index as usize] = verdict;
}

#[derive(Clone, Copy, PartialEq, ScalarComposite)]
struct Parcel {
    signed: i32,
    pair: UVec2,
    floats: [f32; 2],
    flag: bool,
}

fn parcel(lane: u32) -> Parcel {
    Parcel { signed: signed(lane), pair: UVec2::new(lane, 9), floats: [float(lane), 1.0], flag: boolean(lane) }
}

#[spirv(compute(threads(64)))]
pub fn exchanges(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
    #[spirv(local_invocation_index)] index: u32,
    #[spirv(subgroup_local_invocation_id)] lane: u32,
    #[spirv(subgroup_eq_mask)] own_bit: SubgroupMask,
) {
    let (mut verdict, mine, odd) = (1, parcel(lane), subgroup_ballot(lane % 2 == 1));
    let size = subgroup_i_add(1_u32);
    subgroup_barrier();
    subgroup_memory_barrier();
    subgroup_memory_barrier_buffer();
    subgroup_memory_barrier_shared();
    subgroup_memory_barrier_image();
    check!(verdict, subgroup_elect() == (lane == 0));
    check!(verdict, subgroup_all(lane < size) & !subgroup_all(lane > 0));
    check!(verdict, subgroup_any(lane == 1) & !subgroup_any(lane == size));
    check!(verdict, subgroup_all_equal(size) & !subgroup_all_equal(mine));
    check!(verdict, subgroup_broadcast_first(mine) == parcel(0));
    check!(verdict, unsafe { subgroup_broadcast(mine, size - 1) } == parcel(size - 1));
    check!(verdict, unsafe { subgroup_broadcast_const::<_, 2>(mine.pair) } == parcel(2).pair);
    check!(verdict, unsafe { subgroup_inverse_ballot(odd) } == (lane % 2 == 1));
    check!(verdict, subgroup_ballot_bit_extract(odd, 1) & !subgroup_ballot_bit_extract(odd, 2));
    check!(verdict, subgroup_ballot_bit_count(odd) == size / 2);
    check!(verdict, subgroup_ballot_inclusive_bit_count(odd) == lane.div_ceil(2));
    check!(verdict, subgroup_ballot_exclusive_bit_count(odd) == lane / 2);
    check!(verdict, (subgroup_ballot_find_lsb(odd), subgroup_ballot_find_msb(odd)) == (1, size - 1));
    check!(verdict, (own_bit & odd != UVec4::ZERO) == (lane % 2 == 1));
    check!(verdict, subgroup_shuffle(mine, size - 1 - lane) == parcel(size - 1 - lane));
    check!(verdict, subgroup_shuffle_xor(mine, 3) == parcel(lane ^ 3));
    check!(verdict, (subgroup_shuffle_up(mine, 1) == parcel(lane.saturating_sub(1))) | (lane == 0));
    check!(verdict, (subgroup_shuffle_down(mine, 1) == parcel(lane + 1)) | (lane == size - 1));
    check!(verdict, subgroup_quad_broadcast(mine, 1) == parcel(lane & !3 | 1));
    check!(verdict, subgroup_quad_swap::<{ QuadDirection::Diagonal as u32 }, _>(mine) == parcel(lane ^ 3));
    check!(verdict, subgroup_i_add(UVec2::new(1, 2)) == UVec2::new(size, 2 * size));
    check!(verdict, subgroup_s_min(signed(lane) as i8) == -7);
    check!(verdict, subgroup_i_add(0x81_u8) == (0x81 * size) as u8);
    check!(verdict, subgroup_shuffle_xor(u64::from(lane) << 40, 1) == u64::from(lane ^ 1) << 40);
    out[index as usize] = verdict;
}
