//! Twins of `iterators.rs`.
#![no_std]
#![expect(clippy::needless_range_loop, reason = "they are what iterators are measured against")]
use kernel::kernel;

kernel!(dot(id, values: f32, _words, sizes) {
    let length = sizes.width as usize / 8;
    let (own, taps) = (&values[id / 2..][..length], &values[..length]);
    let mut sum = 0.0;
    for at in 0..length {
        sum += own[at] * taps[at];
    }
    sum
});

kernel!(arg_max(id, values: f32, _words, sizes) {
    let own = &values[id / 2..][..sizes.width as usize / 8];
    let mut best = (0, own[0]);
    for at in 1..own.len() {
        if own[at] > best.1 {
            best = (at, own[at]);
        }
    }
    best.0 as f32
});

kernel!(peaks(id, values: f32, _words, sizes) {
    let own = &values[id / 2..][..sizes.width as usize / 8];
    let mut count = 0_usize;
    for at in 2..own.len() {
        if own[at - 1] > own[at - 2] && own[at - 1] > own[at] {
            count += 1;
        }
    }
    count as f32
});

kernel!(polynomial(id, values: f32, _words, sizes) {
    let (x, pairs) = (values[id], &values[..sizes.width as usize / 4]);
    let (mut sum, mut at) = (0.0, pairs.len() / 2);
    while at > 0 {
        at -= 1;
        sum = sum * x + pairs[2 * at] * pairs[2 * at + 1];
    }
    sum
});

kernel!(running_sum(id, _values: f32, words, _sizes) {
    let (mut sums, mut sum, own) = ([0; 16], 0, &words[id / 2..][..16]);
    for at in 0..16 {
        sum += own[at] & 255;
        sums[at] = sum;
    }
    let mut middle = 16;
    for at in 0..16 {
        if sums[at] > sum / 2 {
            middle = at;
            break;
        }
    }
    middle as f32
});
