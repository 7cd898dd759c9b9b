//! Starts threads, with stacks that their work cannot overflow.

use crate::limits::STACK_BYTES;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZero;

pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Freeing a large program takes milliseconds, which a process that is about to end need not wait for.
pub fn drop_in_background(value: impl Send + 'static) {
    _ = std::thread::Builder::new().spawn(|| drop(value));
}

/// How many threads to use: as many as the user asked for, or one for each core.
pub fn count(asked: Option<NonZero<usize>>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// `None` if the caller has to do the work itself: one thread is enough, or no more can start.
pub fn pool(threads: usize, stack_bytes: usize) -> Option<ThreadPool> {
    (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_bytes).build().ok())?
}
