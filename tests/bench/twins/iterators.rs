//! Twins of `index_loops.rs`.
#![no_std]
use kernel::kernel;

kernel!(dot(id, values: f32, _words, sizes) {
    let length = sizes.width as usize / 8;
    let (own, taps) = (&values[id / 2..][..length], &values[..length]);
    own.iter().zip(taps).map(|(value, tap)| value * tap).sum()
});

kernel!(arg_max(id, values: f32, _words, sizes) {
    let own = &values[id / 2..][..sizes.width as usize / 8];
    let best = own.iter().copied().enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.unwrap().0 as f32
});

kernel!(peaks(id, values: f32, _words, sizes) {
    let own = &values[id / 2..][..sizes.width as usize / 8];
    own.windows(3).filter(|near| near[1] > near[0] && near[1] > near[2]).count() as f32
});

kernel!(polynomial(id, values: f32, _words, sizes) {
    let (x, pairs) = (values[id], &values[..sizes.width as usize / 4]);
    pairs.chunks_exact(2).rev().fold(0.0, |sum, pair| sum * x + pair[0] * pair[1])
});

kernel!(running_sum(id, _values: f32, words, _sizes) {
    let (mut sums, mut sum) = ([0; 16], 0);
    for (slot, word) in sums.iter_mut().zip(&words[id / 2..][..16]) {
        sum += word & 255;
        *slot = sum;
    }
    sums.iter().position(|&partial| partial > sum / 2).unwrap_or(16) as f32
});
