#![no_std]
use core::task::{Context, Poll, Waker};
use spirv_std::{arch, spirv};

/// An `await` in the loop lets a `poll` jump into its middle.
async fn count_equal(key: u32, mut waits: bool) -> u32 {
    loop {
        core::future::poll_fn(|_| if core::mem::take(&mut waits) { Poll::Pending } else { Poll::Ready(()) }).await;
        if arch::subgroup_broadcast_first(key) == key {
            break arch::subgroup_i_add(1u32);
        }
    }
}

#[spirv(compute(threads(4)))]
pub fn async_waterfall(
    #[spirv(local_invocation_index)] i: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32; 4],
) {
    let key = &mut data[i as usize % 4];
    let mut future = core::pin::pin!(count_equal(*key, *key != 0));
    *key = loop {
        if let Poll::Ready(count) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            break count;
        }
    };
}
