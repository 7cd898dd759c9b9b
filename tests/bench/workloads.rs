//! What the timed kernels run on.

pub enum Buffer {
    Words(Vec<u32>),
    /// This many floats, between -1 and 1.
    Floats(u32),
    /// This many words of signed bytes, or of pairs of finite 16-bit floats.
    Quantized(u32),
    /// This many zeroes.
    Zeroes(u32),
}

use Buffer::{Floats, Quantized, Words, Zeroes};

pub struct Workload {
    /// The directory of its modules.
    pub group: &'static str,
    pub entry_point: &'static str,
    pub workgroups: u32,
    /// Storage buffers, by binding.
    pub buffers: Vec<Buffer>,
    /// The binding that it writes floats to.
    pub output: u32,
}

impl Buffer {
    pub fn bytes(&self) -> Vec<u8> {
        // A prime, so that rows differ.
        const PERIOD: u32 = 65_521;
        let noise = |count: u32, shape: fn(u32) -> u32| {
            let hash = |index: u32| (index ^ index >> 7).wrapping_mul(index | 1).wrapping_mul(2_654_435_761);
            let period: Vec<_> = (0..PERIOD).flat_map(|index| shape(hash(index)).to_le_bytes()).collect();
            let mut bytes = period.repeat(count.div_ceil(PERIOD) as usize);
            bytes.truncate(count as usize * 4);
            bytes
        };
        match *self {
            Words(ref words) => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            Floats(count) => noise(count, |bits| (bits as i32 as f32 / i32::MAX as f32).to_bits()),
            Quantized(count) => noise(count, |bits| bits & 0xb7ff_b7ff),
            Zeroes(count) => vec![0; count as usize * 4],
        }
    }
}

/// inferi's description of a dense matrix: four extents, then four strides.
fn shape(rows: u32, columns: u32) -> Buffer {
    Words(vec![1, 1, rows, columns, rows * columns, rows * columns, columns, 1])
}

const COLUMNS: u32 = 512;

/// Most take a matrix of `rows` by 512 floats.
pub fn workloads(rows: u32) -> Vec<Workload> {
    let count = rows * COLUMNS;
    let (matrix, groups) = (|| shape(rows, COLUMNS), count / 64);
    let inferi = |entry_point, workgroups, output, buffers| Workload {
        group: "inferi",
        entry_point,
        workgroups,
        buffers,
        output,
    };
    let rope = Words(vec![64, count, 5, 10_000_f32.to_bits()]);
    let pool = Words(vec![rows, COLUMNS, rows, COLUMNS, 3, 3, 1, 1, 1, 1, 1, 1]);
    let indices = Words((0..rows).map(|row| row * 7 % rows).collect());
    let transposed = || Words(vec![1, 1, COLUMNS, rows, count, count, 1, COLUMNS]);
    #[rustfmt::skip]
    let mut all = vec![
        inferi("concat::concat_copy", groups, 2, vec![matrix(), matrix(), Zeroes(count), Floats(count), Words(vec![1, 0])]),
        inferi("gather::gather", groups, 2, vec![matrix(), matrix(), Zeroes(count), Floats(count), indices, Words(vec![2])]),
        inferi("gemv_quant_q8_0x2::gemv", rows, 1, vec![shape(rows * 4, 16), Zeroes(rows * 4), Quantized(rows * 4 * 16 * 17), Floats(1024)]),
        inferi("layernorm::layernorm_cols", rows, 3, vec![transposed(), transposed(), Floats(count), Zeroes(count)]),
        inferi("pool2d::max_pool_2d", groups, 0, vec![Zeroes(count), Floats(count), pool]),
        inferi("reduce_axis::reduce_sum_axis", groups / 16, 2, vec![shape(count / 16, 1), shape(count / 16, 16), Zeroes(count / 16), Floats(count), Words(vec![3, 16])]),
        inferi("rope::rope", groups / 2, 3, vec![shape(count, 1), shape(count, 1), rope, Floats(count), Floats(count)]),
        inferi("silu::silu", groups, 2, vec![shape(1, count), shape(1, count), Floats(count), Floats(count)]),
        inferi("softmax::softmax", rows, 1, vec![matrix(), Floats(count)]),
        inferi("unary::gelu_op", groups, 3, vec![matrix(), Floats(count), matrix(), Zeroes(count)]),
    ];
    for entry_point in ["mandelbrot", "median_filter", "ray_march", "table_walk"] {
        let buffers = vec![Floats(count), Zeroes(count)];
        all.push(Workload { group: "kernels", entry_point, workgroups: groups, buffers, output: 1 });
    }
    all
}

/// The kernels of `glsl/`. The linker was tuned on the first six.
pub fn glsl_twins(group: &'static str, rows: u32) -> Vec<Workload> {
    let count = rows * COLUMNS;
    let names = "blur n_body sparse dense hash ray_march heat convolve sort scan tree_walk histogram".split(' ');
    let buffers = || vec![Floats(count), Quantized(count), Words(vec![count, COLUMNS]), Zeroes(count)];
    names
        .map(|entry_point| Workload { group, entry_point, workgroups: count / 64, buffers: buffers(), output: 3 })
        .collect()
}
