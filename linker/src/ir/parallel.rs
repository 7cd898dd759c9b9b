//! Changes many functions at once, with the result that one thread would have.
//!
//! Only the order in which the pool numbers its new entries differs from run to run. So nothing that is written may
//! depend on the order of [`GlobalId`](super::GlobalId)s, or on that of a hash table with pool entries in its keys.

use super::interner::Replicated;
use super::{Function, FunctionId, Pool, Program, enter_function};
use crate::limits::PASS_STACK_BYTES;
use crate::workers;
use index_vec::{IndexVec, index_vec};
use rayon::{ScopeFifo, ThreadPool};
use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

/// Fewer do not pay for starting a thread. Unit tests want threads for their small programs.
const INSTS_PER_THREAD: usize = if cfg!(test) { 1 } else { 4000 };
/// Each thread repeats what all the others add to the pool.
const MAX_THREADS: usize = 8;

struct Job<T> {
    id: FunctionId,
    /// In instructions, with those of the callees that have no job, which it may inline.
    cost: usize,
    /// The positions of the jobs that it waits for, in order.
    needs: Vec<usize>,
    unmet: AtomicUsize,
    dependents: Vec<usize>,
    before: Mutex<Option<Function>>,
    after: OnceLock<(Function, T)>,
}

/// What one change may read of the other functions.
pub struct Others<'a, T> {
    /// Those that are being changed look like imports here.
    pub unchanged: &'a IndexVec<FunctionId, Function>,
    positions: &'a IndexVec<FunctionId, Option<usize>>,
    jobs: &'a [Job<T>],
    needs: &'a [usize],
}

impl<'a, T> Others<'a, T> {
    /// A callee that was waited for, with what its change returned.
    pub fn changed(&self, callee: FunctionId) -> Option<&'a (Function, T)> {
        let position = self.positions[callee].filter(|position| self.needs.binary_search(position).is_ok())?;
        self.jobs[position].after.get()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    ForNothing,
    /// For those that come earlier in the list, so not for a call that closes a cycle.
    ForCallees,
}

impl Program {
    /// Changes each listed function that has a body, once. Returns what the changes did, in the list's order.
    pub fn edit_in_parallel<T: Send + Sync>(
        &mut self,
        ids: &[FunctionId],
        wait: Wait,
        change: impl Fn(&mut Pool, FunctionId, &mut Function, Others<T>) -> T + Sync,
    ) -> Vec<(FunctionId, T)> {
        let (jobs, positions) = self.take_jobs(ids, wait);
        let panics = Mutex::new(Vec::new());
        let unchanged = &self.functions;
        let run = |pool: &mut Pool, position: usize| {
            let Job { id, needs, before, after, .. } = &jobs[position];
            let mut function = before.lock().unwrap().take().expect("a job runs once");
            let others = Others { unchanged, positions: &positions, jobs: &jobs, needs };
            match catch_unwind(AssertUnwindSafe(|| change(pool, *id, &mut function, others))) {
                Ok(result) => _ = after.set((function, result)),
                Err(panic) => panics.lock().unwrap().push((position, function.name, panic)),
            }
            after.get().is_some()
        };
        match workers::pool(useful_threads(&jobs).min(self.threads), PASS_STACK_BYTES) {
            Some(threads) => run_on(&threads, &mut self.pool, &jobs, &run),
            None => _ = (0..jobs.len()).all(|position| run(&mut self.pool, position)),
        }

        let mut results = Vec::new();
        for Job { id, before, after, .. } in jobs {
            let (changed, result) = after.into_inner().unzip();
            self.functions[id] = changed.or(before.into_inner().unwrap()).unwrap_or_default();
            results.extend(result.map(|result| (id, result)));
        }
        if let Some((_, name, panic)) = panics.into_inner().unwrap().into_iter().min_by_key(|panic| panic.0) {
            enter_function(name);
            resume_unwind(panic);
        }
        results
    }

    /// Also returns the position of each function's job.
    fn take_jobs<T>(&mut self, ids: &[FunctionId], wait: Wait) -> (Vec<Job<T>>, IndexVec<FunctionId, Option<usize>>) {
        let (mut taken, mut positions) = (Vec::new(), index_vec![None; self.functions.len()]);
        for &id in ids {
            if self.functions[id].is_defined() {
                positions[id] = Some(taken.len());
                taken.push((id, std::mem::take(&mut self.functions[id])));
            }
        }
        let mut jobs: Vec<Job<T>> = Vec::with_capacity(taken.len());
        for (own, (id, function)) in taken.into_iter().enumerate() {
            let (mut cost, mut needs) = (function.insts.len(), Vec::new());
            for (_, callee) in function.calls() {
                cost += self.functions[callee].insts.len();
                needs.extend(positions[callee].filter(|&position| wait == Wait::ForCallees && position < own));
            }
            needs.sort_unstable();
            needs.dedup();
            needs.iter().for_each(|&need| jobs[need].dependents.push(own));
            let (unmet, before) = (needs.len().into(), Some(function).into());
            jobs.push(Job { id, cost, needs, unmet, dependents: Vec::new(), before, after: OnceLock::new() });
        }
        (jobs, positions)
    }
}

/// One long chain of calls, or one huge function, leaves other threads nothing to do.
fn useful_threads<T>(jobs: &[Job<T>]) -> usize {
    let mut chains: Vec<usize> = Vec::with_capacity(jobs.len());
    for job in jobs {
        chains.push(job.cost + job.needs.iter().map(|&need| chains[need]).max().unwrap_or(0));
    }
    let longest = chains.into_iter().max().unwrap_or(0);
    let aside = jobs.iter().map(|job| job.cost).sum::<usize>() - longest;
    MAX_THREADS.min(1 + aside / INSTS_PER_THREAD).min(1 + aside.div_ceil(longest.max(1)))
}

/// `run` returns whether the job's dependents may go on.
fn run_on<T: Send + Sync>(
    threads: &ThreadPool,
    pool: &mut Pool,
    jobs: &[Job<T>],
    run: &(dyn Fn(&mut Pool, usize) -> bool + Sync),
) {
    fn start<'a, T: Send + Sync>(
        scope: &ScopeFifo<'a>,
        jobs: &'a [Job<T>],
        position: usize,
        run: &'a (dyn Fn(usize) -> bool + Sync),
    ) {
        scope.spawn_fifo(move |scope| {
            if run(position) {
                let is_ready = |&&next: &&usize| jobs[next].unmet.fetch_sub(1, Ordering::AcqRel) == 1;
                jobs[position].dependents.iter().filter(is_ready).for_each(|&next| start(scope, jobs, next, run));
            }
        });
    }

    pool.interners().into_iter().for_each(Replicated::share);
    let replicas: Vec<_> = (0..threads.current_num_threads()).map(|_| Mutex::new(None)).collect();
    let run = |position| {
        let mut replica = replicas[threads.current_thread_index().expect("jobs run in the pool")].lock().unwrap();
        let replica = replica.get_or_insert_with(|| pool.clone());
        replica.interners().into_iter().for_each(Replicated::catch_up);
        run(replica, position)
    };
    let mut ready: Vec<_> = (0..jobs.len()).filter(|&position| jobs[position].needs.is_empty()).collect();
    ready.sort_by_key(|&position| Reverse(jobs[position].cost));
    threads.scope_fifo(|scope| ready.into_iter().for_each(|position| start(scope, jobs, position, &run)));
    drop(replicas);
    pool.interners().into_iter().for_each(Replicated::unshare);
}
