//! `-c opt` gives loops a copy without checks. Each invocation predicts with `get` how far its loop gets before it
//! panics, and runs it with indices. `judge` then compares what the two wrote.
#![no_std]
use spirv_std::glam::UVec3;
use spirv_std::spirv;

const EDGES: [u32; 8] = [0, 1, 2, 9, 0x4000_0000, 0x7fff_fffe, 0x8000_0000, u32::MAX];

/// `$read!(slice, index)` is the element, by either means.
macro_rules! run {
    ($read:ident, $kind:expr, $data:ident, $sum:expr, $a:ident, $b:ident, $trips:ident) => {
        let mut add = |value: u32| $sum = $sum.wrapping_mul(3).wrapping_add(value);
        let (x, y, reach) = ($a as i32, $b as i32, $trips as i32 / 3);
        match $kind {
            0 => {
                for i in 0..$trips {
                    add($read!($data, $a.wrapping_add(i.wrapping_mul($b))))
                }
            }
            1 => {
                for i in (0..$trips).rev() {
                    add($read!($data, i.wrapping_sub($a).wrapping_add($b)))
                }
            }
            2 => {
                for step in -reach..=reach {
                    add($read!($data, x.wrapping_add(step).min(y).max(0)))
                }
            }
            3 => {
                for i in 0..$trips {
                    for j in 0..$trips / 2 {
                        add($read!($data, i.min($a).wrapping_mul($b).wrapping_add(j)))
                    }
                }
            }
            4 => {
                for step in -reach..=reach {
                    let at = x.wrapping_add(step);
                    if at >= 0 && at < y {
                        add($read!($data, at))
                    }
                }
            }
            5 => {
                for i in 0..$trips {
                    add($read!($data, (i.wrapping_mul(7) & $a).wrapping_add($b) >> 1))
                }
            }
            6 => {
                let mut left = $trips;
                while left > $a {
                    left -= 1;
                    add($read!($data, (left << 1).wrapping_sub($b)))
                }
            }
            _ => {
                for i in 0..$trips {
                    let value = $read!($data, $a.wrapping_sub(i));
                    if value == $b {
                        break;
                    }
                    add(value)
                }
            }
        }
        add(1)
    };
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

fn predict(kind: u32, data: &[u32], sum: &mut u32, a: u32, b: u32, trips: u32) -> Option<()> {
    run!(tried, kind, data, *sum, a, b, trips);
    Some(())
}

fn position(id: UVec3) -> usize {
    (id.z * 64 + id.y * 8 + id.x) as usize
}

#[spirv(compute(threads(8, 8)))]
pub fn main(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] sums: &mut [[u32; 2]],
) {
    let (a, b, trips, kind) = (EDGES[id.x as usize], EDGES[id.y as usize], id.z % 12, id.z / 12);
    let [predicted, actual] = &mut sums[position(id)];
    (*predicted, *actual) = (1, 1);
    predict(kind, data, predicted, a, b, trips);
    run!(indexed, kind, data, *actual, a, b, trips);
}

#[spirv(compute(threads(8, 8)))]
pub fn judge(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] sums: &mut [[u32; 2]],
) {
    let [predicted, actual] = sums[position(id)];
    sums[position(id)] = [(predicted != 0).into(), (predicted == actual).into()];
}
