//! run: "3 1 2" "0 0" => 8 10
//! A future that is resumed inside nested loops, which so have several entries.
use core::future::poll_fn;
use core::pin::pin;
use core::task::{Context, Poll, Waker};
use spirv_std::spirv;

async fn pause() {
    let mut has_paused = false;
    poll_fn(|_| if core::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }).await;
}

async fn count(limits: &[u32]) -> u32 {
    let mut total = 0;
    for &limit in limits {
        for step in 0..limit {
            pause().await;
            total += step * 2;
        }
        pause().await;
    }
    total
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let (mut future, mut context) = (pin!(count(input)), Context::from_waker(Waker::noop()));
    out[0] = loop {
        out[1] += 1;
        if let Poll::Ready(total) = future.as_mut().poll(&mut context) {
            break total;
        }
    };
}
