//! `-c opt` moves checks out of loops. Each invocation predicts with `get` whether its loop panics, and leaves a 1
//! if the loop, written with indices, did as predicted.
#![no_std]
use spirv_std::glam::UVec3;
use spirv_std::spirv;

const EDGES: [u32; 8] = [0, 1, 3, 7, 8, 0x7fff_ffff, 0x8000_0001, u32::MAX];

/// `$read!(slice, index)` is the element, by either means.
macro_rules! sum {
    ($read:ident, $kind:expr, $data:ident, $first:ident, $step:ident, $trips:ident) => {{
        let (mut sum, table) = (0_u32, [5, 6, 7, $step]);
        let mut add = |value: u32| sum = sum.wrapping_mul(3).wrapping_add(value);
        match $kind {
            0 => {
                for i in 0..$trips {
                    add($read!($data, $first.wrapping_add(i.wrapping_mul($step))))
                }
            }
            1 => {
                for i in (0..$trips).rev() {
                    add($read!($data, $first.wrapping_sub(i)))
                }
            }
            2 => {
                for i in $first..$first.wrapping_add($trips) {
                    add($read!($data, i))
                }
            }
            3 => {
                for i in 0..$trips {
                    add($read!($data, $read!($data, i).wrapping_add($first)))
                }
            }
            4 => {
                for i in -1..=$trips as i32 - 3 {
                    add($read!($data, i.wrapping_add($first as i32).clamp(0, 8)))
                }
            }
            5 => {
                for i in 0..$trips {
                    if i & $step == 1 {
                        add($read!(table, i.wrapping_add($first)))
                    }
                }
            }
            6 => {
                for i in 0..$trips {
                    for j in 0..$step % 4 {
                        add($read!($data, (2 * i + j).wrapping_add($first)))
                    }
                }
            }
            _ => {
                for i in (0..$trips).step_by(2) {
                    add($read!(table, i.min($step) ^ ($first & 5)))
                }
            }
        }
        sum
    }};
}

macro_rules! indexed {
    ($slice:expr, $index:expr) => {
        $slice[$index as usize]
    };
}

macro_rules! tried {
    ($slice:expr, $index:expr) => {
        *$slice.get($index as usize)?
    };
}

fn predict(kind: u32, data: &[u32], first: u32, step: u32, trips: u32) -> Option<u32> {
    Some(sum!(tried, kind, data, first, step, trips))
}

#[spirv(compute(threads(8, 8)))]
pub fn main(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] agrees: &mut [u32],
) {
    let (first, step, trips, kind) = (EDGES[id.x as usize], EDGES[id.y as usize], id.z % 10, id.z / 10);
    let own = (id.z * 64 + id.y * 8 + id.x) as usize;
    let predicted = predict(kind, data, first, step, trips);
    agrees[own] = predicted.is_none().into();
    let sum = sum!(indexed, kind, data, first, step, trips);
    agrees[own] = (predicted == Some(sum)).into();
}
