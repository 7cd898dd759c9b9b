//! Every stable operation of `core` on every integer type, as the GPU and the CPU both run it.
//!
//! A workgroup has a lane for each edge value. Each lane logs a digest of each result in its row of `rows`, and
//! `fold` then sums up the lanes, so that `out` has a word for each kernel, workgroup and operation.
#![no_std]

pub mod log;
mod operations;

use log::{Digest, Log, Row, SLOTS, mix};
use operations::*;
use spirv_std::glam::UVec3;
use spirv_std::spirv;

/// The number of edge values of each type, of lanes, and of workgroups.
pub const EDGES: usize = 24;

/// What a lane runs, given its workgroup's edge value and its own.
pub type Kernel = fn([u32; 4], [u32; 4], &mut Log);

pub struct Type {
    pub name: &'static str,
    pub edges: [u128; EDGES],
    pub kernels: &'static [(&'static str, Kernel)],
}

const fn edges(width: u32) -> [u128; EDGES] {
    let (top, half) = (1_u128 << (width - 1), 1_u128 << (width / 2));
    let [width, noise] = [width as u128, 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835];
    let small = [0, 1, 2, 3, 7, 10, width - 1, width, width + 1];
    let middle = [half - 1, half, half + 1, half.wrapping_neg(), top / 2, top - 2, top - 1, top, top + 1];
    let rest = [!0, !1, !6, noise, !noise, noise >> (128 - width * 3 / 4)];
    let (mut all, mut index) = ([0; EDGES], 0);
    while index < 9 {
        (all[index], all[9 + index], all[18 + index % 6]) = (small[index], middle[index], rest[index % 6]);
        index += 1;
    }
    all
}

/// Many small entry points, since the time that lavapipe takes to compile one grows faster than its size.
macro_rules! kernels {
    ($int:ident, |$a:ident, $b:ident, $log:ident| $($index:literal $name:ident: $body:expr,)*) => {
        $(pub mod $name {
            use super::*;

            #[allow(unused_variables)]
            pub fn run(a: [u32; 4], b: [u32; 4], $log: &mut Log) {
                let ($a, $b) = (join(a), join(b));
                $body
            }

            #[spirv(compute(threads(24)))]
            pub fn main(
                #[spirv(workgroup_id)] group: UVec3,
                #[spirv(local_invocation_id)] lane: UVec3,
                #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] edges: &[[u32; 4]; EDGES],
                #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] rows: &mut [[Row; EDGES]],
            ) {
                let (group, lane) = (group.x as usize, lane.x as usize);
                let row = &mut rows[$index * EDGES + group][lane];
                run(edges[group], edges[lane], &mut Log::new(row));
            }
        })*

        pub const TYPE: Type = Type {
            name: stringify!($int),
            edges: edges(<$int>::BITS),
            kernels: &[$((stringify!($name), $name::run)),*],
        };
    };
}

macro_rules! types {
    ($($name:ident: $int:ident $sign:ident,)*) => {
        $(pub mod $name {
            use super::*;

            const TOP: $int = 1 << (<$int>::BITS - 1);
            const NOISE: $int = edges(<$int>::BITS)[21] as $int;
            const THREE: $int = 3;

            fn join([a, b, c, d]: [u32; 4]) -> $int {
                (u128::from(a) | u128::from(b) << 32 | u128::from(c) << 64 | u128::from(d) << 96) as $int
            }

            fn left<const A: $int>(b: $int, log: &mut Log) {
                primitives!(log, $int, A, b);
            }

            fn right<const B: $int>(a: $int, log: &mut Log) {
                primitives!(log, $int, a, B);
            }

            fn both<const A: $int, const B: $int>(log: &mut Log) {
                primitives!(log, $int, A, B);
                casts!(log, $int, A, B);
            }

            // The compiler and the linker fold constants, each by rules of its own. The kernels from 8 on are for those.
            kernels! { $int, |a, b, log|
                0 primitive: { primitives!(log, $int, a, b); casts!(log, $int, a, b); },
                1 check: { checked!(log, $int, a, b); },
                2 divide: { divisions!(log, $int, a, b); },
                3 euclid: { euclidean!(log, $int, a, b); },
                4 power: { powers!(log, $int, a, b); },
                5 logarithm: { logarithms!(log, $int, a, b); },
                6 other: { others!(log, $int, a, b); },
                7 sign: { $sign!(log, $int, a, b); },
                8 neutral_right: { right::<0>(a, log); right::<1>(a, log); right::<{ !0 }>(a, log); },
                9 bit_right: { right::<4>(a, log); right::<TOP>(a, log); },
                10 neutral_left: { left::<0>(a, log); left::<{ !0 }>(a, log); },
                11 constant_ends: { both::<TOP, { !0 }>(log); both::<{ !TOP }, 1>(log); both::<0, TOP>(log); },
                12 constant_middles: { both::<{ !6 }, 3>(log); both::<NOISE, { !6 }>(log); },
                13 constant_methods: {
                    checked!(log, $int, NOISE, THREE);
                    others!(log, $int, NOISE, THREE);
                    $sign!(log, $int, NOISE, THREE);
                },
                14 constant_loops: {
                    divisions!(log, $int, NOISE, THREE);
                    euclidean!(log, $int, NOISE, THREE);
                    powers!(log, $int, NOISE, THREE);
                    logarithms!(log, $int, NOISE, THREE);
                },
            }
        })*

        pub const TYPES: &[Type] = &[$($name::TYPE),*];
    };
}

types! {
    of_u8: u8 unsigned,
    of_i8: i8 signed,
    of_u16: u16 unsigned,
    of_i16: i16 signed,
    of_u32: u32 unsigned,
    of_i32: i32 signed,
    of_u64: u64 unsigned,
    of_i64: i64 signed,
    of_u128: u128 unsigned,
    of_i128: i128 signed,
}

pub fn fold_lanes(rows: &[Row; EDGES], slot: usize) -> u32 {
    (0..EDGES).fold(0, |sum, lane| mix(sum, rows[lane][slot]))
}

#[spirv(compute(threads(24)))]
pub fn fold(
    #[spirv(workgroup_id)] group: UVec3,
    #[spirv(local_invocation_id)] lane: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] rows: &mut [[Row; EDGES]],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 2)] out: &mut [Row],
) {
    for index in (group.x as usize..out.len()).step_by(EDGES) {
        for slot in (lane.x as usize..SLOTS).step_by(EDGES) {
            out[index][slot] = fold_lanes(&rows[index], slot);
        }
    }
}
