//! Running fits on rayon's threads without letting their models pile up.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use xigua_core::Result;

/// Does `work` on each of `tasks`, starting them in order, and returns the results in order.
///
/// A `par_iter` would let a thread that waits inside one fit start another, so that any number of
/// models could be alive. Here each thread runs one loop, and once it finds no task left it helps
/// inside the fits that remain. Unlike `rayon::broadcast`, it waits for no thread that the host
/// program keeps busy.
///
/// After an error no further task starts. The error returned is that of the earliest task.
pub(crate) fn run_all<U: Sync, T: Send, E: Send>(
    tasks: &[U],
    work: impl Fn(&U) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    if tasks.len() <= 1 {
        return tasks.iter().map(work).collect();
    }
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(tasks.len())));
    let step = || {
        let index = next.fetch_add(1, Relaxed);
        let Some(result) = tasks.get(index).map(&work) else { return false };
        if result.is_err() {
            next.store(tasks.len(), Relaxed);
        }
        results.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
        true
    };
    let threads = rayon::current_num_threads();
    let in_loop = (0..threads).map(|_| false.into()).collect();
    let workers = Workers { step: &step, in_loop, to_start: (threads.min(tasks.len()) - 1).into() };
    rayon::scope(|scope| workers.work(scope));
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

struct Workers<'a> {
    /// Does the next task, and returns whether there was one.
    step: &'a (dyn Fn() -> bool + Sync),
    /// Whether each thread of the pool has begun its loop.
    in_loop: Vec<AtomicBool>,
    to_start: AtomicUsize,
}

impl Workers<'_> {
    fn work<'s>(&'s self, scope: &rayon::Scope<'s>) {
        // A thread that waits inside a fit may take up a worker, which it leaves for another.
        if self.in_loop[rayon::current_thread_index().unwrap_or(0)].swap(true, Relaxed) {
            self.to_start.fetch_add(1, Relaxed);
            return;
        }
        loop {
            (0..self.to_start.swap(0, Relaxed)).for_each(|_| scope.spawn(|scope| self.work(scope)));
            if !(self.step)() {
                return;
            }
        }
    }
}
