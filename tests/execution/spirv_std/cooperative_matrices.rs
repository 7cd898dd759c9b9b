//! Cooperative matrices, from buffers and from workgroup memory.

use spirv_std::cooperative_matrix::*;
use spirv_std::spirv;

type Tile<T, const USE: u32> = CooperativeMatrix<T, USE, 8, 8>;

#[spirv(compute(threads(32)))]
pub fn floats(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [f32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] factors: &[f32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 2)] start: &[f32],
    #[spirv(workgroup)] staged: &mut [f32; 64],
) {
    unsafe {
        let mut sum = Tile::<f32, MATRIX_ACCUMULATOR>::load(start, ROW_MAJOR, 8);
        for pair in factors.chunks_exact(128) {
            let left = Tile::<f32, MATRIX_A>::load(pair, ROW_MAJOR, 8);
            sum = mul_add(left, Tile::<f32, MATRIX_B>::load(&pair[64..], COLUMN_MAJOR, 8), sum);
        }
        sum.store(staged, COLUMN_MAJOR, 8);
        Tile::<f32, MATRIX_ACCUMULATOR>::load(staged, COLUMN_MAJOR, 8).store(out, ROW_MAJOR, 8);
    }
}

#[spirv(compute(threads(32)))]
pub fn integers(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [i32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] input: &[i32],
) {
    let tile = unsafe { Tile::<i32, MATRIX_ACCUMULATOR>::load(input, ROW_MAJOR, 8) };
    unsafe { tile.store(&mut out[8..], COLUMN_MAJOR, 8) };
    out[0] = tile.length() as i32;
}
