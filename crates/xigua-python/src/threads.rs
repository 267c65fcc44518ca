//! Running work without the GIL, on threads that are started anew after a `fork`.
//!
//! Nothing here may reach rayon's global pool, whose threads a forked child would wait for in vain.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use xigua_core::{CancellationToken, Error, Result};

use crate::errors::raised;

/// How often waiting work looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// rayon never frees a pool of the current thread, and a server may start a thread for each request.
const MOST_ADOPTED_THREADS: usize = 1024;

/// This process's pool of so many `threads`, or with 0 one for each core. It is asked for only under
/// the GIL, so no `fork` finds the lock taken.
fn pool(_: Python<'_>, threads: usize) -> PyResult<&'static ThreadPool> {
    static POOLS: Mutex<BTreeMap<(u32, usize), &ThreadPool>> = Mutex::new(BTreeMap::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (std::process::id(), threads);
    if let Some(pool) = pools.get(&key) {
        return Ok(pool);
    }
    let built = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    let built =
        built.map_err(|cause| raised(Error::Failed(format!("cannot start threads: {cause}"))))?;
    Ok(pools.entry(key).or_insert(Box::leak(Box::new(built))))
}

/// Runs `work` on so many `threads`. Meanwhile it calls `poll`, and cancels `token` if that or a
/// signal's handler raises.
pub(crate) fn watched<T: Send>(
    py: Python<'_>,
    threads: usize,
    token: &CancellationToken,
    poll: impl Fn(Python<'_>) -> PyResult<()> + Sync,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let pool = pool(py, threads)?;
    let watch = |outcome: mpsc::Receiver<Result<T>>| {
        loop {
            match outcome.recv_timeout(POLL) {
                Ok(done) => return done.map_err(raised),
                // The scope goes on with the work's panic.
                Err(mpsc::RecvTimeoutError::Disconnected) => return Err(raised(Error::Cancelled)),
                Err(mpsc::RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals().and_then(|()| poll(py)))
                        .inspect_err(|_| token.cancel())?;
                }
            }
        }
    };
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, outcome) = mpsc::channel();
            scope.spawn(move |_| drop(sender.send(work())));
            watch(outcome)
        })
    })
}

/// Runs `work` that cannot be cancelled on so many `threads`.
pub(crate) fn pooled<T: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let pool = pool(py, threads)?;
    py.detach(|| pool.install(work)).map_err(raised)
}

/// Runs `work` of some microseconds on the calling thread, as waking another would take longer.
pub(crate) fn here<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    thread_local!(static OWN_POOL: LazyCell<Option<ThreadPool>> = const { LazyCell::new(adopt) });
    match OWN_POOL.with(|own| own.is_some()) {
        true => py.detach(work).map_err(raised),
        false => pooled(py, 0, work),
    }
}

/// Makes the calling thread a pool of one, in which rayon's calls then run.
fn adopt() -> Option<ThreadPool> {
    static ADOPTED: AtomicUsize = AtomicUsize::new(0);
    let has_room = ADOPTED.fetch_add(1, Ordering::Relaxed) < MOST_ADOPTED_THREADS;
    has_room.then(|| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok())?
}
