//! Threads with stacks that SPIR-T's recursion cannot overflow.

use crate::limits::STACK_BYTES;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{Builder, Scope, ScopedJoinHandle};

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> std::io::Result<ScopedJoinHandle<'scope, T>> {
    Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)
}

pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| Ok(spawn(scope, work)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
}

/// The results are in the order of the items, however many threads there are. The calling thread
/// works too, so the work gets done even if no other can start.
pub fn map<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let worker = || {
        let mut done = Vec::new();
        while let (index, Some(item)) = {
            let index = next.fetch_add(1, Ordering::Relaxed);
            (index, items.get(index))
        } {
            done.push((index, work(item)));
        }
        results.lock().expect("nothing panics while holding it").extend(done);
    };
    std::thread::scope(|scope| {
        (1..threads.min(items.len())).for_each(|_| drop(spawn(scope, worker)));
        worker();
    });
    let mut results = results.into_inner().expect("nothing panics while holding it");
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
