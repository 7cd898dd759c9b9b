//! Threads with stacks that SPIR-T's recursion cannot overflow.

use crate::limits::STACK_BYTES;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// `None` if the caller has to do the work itself: one thread is enough, or no more can start.
pub fn pool(threads: usize) -> Option<ThreadPool> {
    (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok())?
}
