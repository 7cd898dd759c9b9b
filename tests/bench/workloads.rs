//! What the timed kernels run on.

use shader_run::gpu::{Contents, Descriptor, DescriptorType, Resources, Slot};
use shader_run::picture::Picture;

pub enum Input {
    Words(Vec<u32>),
    /// This many floats, between -1 and 1.
    Floats(u32),
    /// This many words of signed bytes, or of pairs of finite 16-bit floats.
    Quantized(u32),
    /// This many zeroes.
    Zeroes(u32),
    /// A sampled image of noise, this many texels square. The others are storage buffers.
    Texture(u32),
}

use Input::{Floats, Quantized, Texture, Words, Zeroes};

#[derive(Clone, Copy)]
pub enum Launch {
    /// It writes floats to the binding `output`.
    Dispatch { workgroups: u32, output: u32 },
    /// A fragment shader, over all of a picture.
    Draw { size: [u32; 2] },
}

pub struct Workload {
    /// The directory of its modules.
    pub group: &'static str,
    /// See `Kernel::set`.
    pub set: &'static str,
    pub entry_point: &'static str,
    pub launch: Launch,
    /// By binding.
    pub inputs: Vec<Input>,
}

pub fn slot(binding: u32) -> Slot {
    Slot { set: 0, binding, element: 0 }
}

impl Workload {
    pub fn resources(&self) -> Resources {
        let descriptors = (0..).zip(&self.inputs).map(|(binding, input)| {
            let (kind, contents) = match *input {
                Texture(side) => (
                    DescriptorType::COMBINED_IMAGE_SAMPLER,
                    Contents::Image(Picture::new([side; 2], input.bytes()).unwrap()),
                ),
                _ => (DescriptorType::STORAGE_BUFFER, Contents::Buffer(input.bytes())),
            };
            Descriptor { slot: slot(binding), kind, contents }
        });
        Resources { descriptors: descriptors.collect(), ..Resources::default() }
    }
}

impl Input {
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
            Texture(side) => noise(side * side, |bits| bits),
        }
    }
}

/// inferi's description of a dense matrix: four extents, then four strides.
fn shape(rows: u32, columns: u32) -> Input {
    Words(vec![1, 1, rows, columns, rows * columns, rows * columns, columns, 1])
}

const COLUMNS: u32 = 512;

/// Most take a matrix of `rows` by 512 floats.
pub fn of_both_linkers(rows: u32) -> Vec<Workload> {
    let count = rows * COLUMNS;
    let (matrix, groups) = (|| shape(rows, COLUMNS), count / 64);
    let of = |group| {
        move |entry_point, workgroups, output, inputs| Workload {
            group,
            set: group,
            entry_point,
            launch: Launch::Dispatch { workgroups, output },
            inputs,
        }
    };
    let inferi = of("inferi");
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
        all.push(of("kernels")(entry_point, groups, 1, vec![Floats(count), Zeroes(count)]));
    }
    all
}

/// Kernels with the buffers of `twins/kernel.rs`.
fn twins(group: &'static str, set: &'static str, names: &'static str, rows: u32) -> Vec<Workload> {
    let count = rows * COLUMNS;
    let launch = Launch::Dispatch { workgroups: count / 64, output: 3 };
    let inputs = || vec![Floats(count), Quantized(count), Words(vec![count, COLUMNS]), Zeroes(count)];
    names.split(' ').map(|entry_point| Workload { group, set, entry_point, launch, inputs: inputs() }).collect()
}

/// The linker is tuned on the first half only, so that the second shows what other kernels may expect.
pub fn glsl_twins(group: &'static str, rows: u32) -> Vec<Workload> {
    let mut all = twins(group, "tuned", "blur n_body sparse dense hash ray_march", rows);
    all.extend(twins(group, "untuned", "heat convolve sort scan tree_walk histogram", rows));
    let (launch, inputs) = (Launch::Draw { size: [COLUMNS, rows] }, vec![Floats(32 * 8), Texture(256)]);
    all.push(Workload { group, set: "untuned", entry_point: "lighting", launch, inputs });
    all
}

pub fn iterator_twins(rows: u32) -> Vec<Workload> {
    twins("iterators", "all", "dot arg_max peaks polynomial running_sum", rows)
}
