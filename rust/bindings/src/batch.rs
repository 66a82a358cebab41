//! Runs one job per item on scoped threads, in order, without the GIL and open to Ctrl-C.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

const SIGNAL_POLL: Duration = Duration::from_millis(20);

/// Map `job` over `items`. Each thread keeps one `state()`, so that it can reuse memory.
///
/// The flag given to `job` is raised on Ctrl-C; a long job polls it and may then return anything.
/// The threads are scoped because a global pool would deadlock after `fork`.
pub fn map<Item: Sync, State, Out: Send>(
    py: Python<'_>,
    items: &[Item],
    threads: Option<i64>,
    state: impl Fn() -> State + Sync,
    job: impl Fn(&mut State, &Item, &AtomicBool) -> Out + Sync,
) -> PyResult<Vec<Out>> {
    let threads = thread_count(threads)?.min(items.len());
    let (next, stop) = (AtomicUsize::new(0), AtomicBool::new(false));
    // Items are claimed in runs, so that threads seldom meet at the counter yet finish together.
    let run = (items.len() / threads.max(1) / 64).clamp(1, 16);
    let work = || {
        let (mut state, mut done) = (state(), Vec::new());
        while !stop.load(Relaxed) {
            let first = next.fetch_add(run, Relaxed);
            let Some(rest @ [_, ..]) = items.get(first..) else {
                break;
            };
            let claimed = rest.iter().take(run).take_while(|_| !stop.load(Relaxed));
            let outs: Vec<Out> = claimed.map(|item| job(&mut state, item, &stop)).collect();
            done.push((first, outs));
        }
        done
    };
    py.detach(|| {
        thread::scope(|scope| {
            let (sender, receiver) = channel();
            for _ in 0..threads {
                let sender = sender.clone();
                scope.spawn(move || sender.send(work()));
            }
            drop(sender);
            let mut done = Vec::new();
            loop {
                match receiver.recv_timeout(SIGNAL_POLL) {
                    Ok(part) => done.extend(part),
                    Err(RecvTimeoutError::Disconnected) => break,
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| stop.store(true, Relaxed))?,
                }
            }
            done.sort_by_key(|&(first, _)| first);
            Ok(done.into_iter().flat_map(|(_, outs)| outs).collect())
        })
    })
}

/// As `map`, for jobs that end within moments: a lone item is not worth a thread's start.
pub fn map_brief<Item: Sync, Out: Send>(
    py: Python<'_>,
    items: &[Item],
    threads: Option<i64>,
    job: impl Fn(&Item) -> Out + Sync,
) -> PyResult<Vec<Out>> {
    if let [item] = items {
        thread_count(threads.or(Some(1)))?;
        return Ok(vec![py.detach(|| job(item))]);
    }
    map(py, items, threads, || (), |(), item, _| job(item))
}

fn thread_count(threads: Option<i64>) -> PyResult<usize> {
    match threads {
        None => Ok(thread::available_parallelism().map_or(1, NonZeroUsize::get)),
        Some(count @ 1..) => Ok(count as usize),
        Some(count) => Err(PyValueError::new_err(format!(
            "threads={count} leaves nothing to do the work. Pass 1 or more, or None for all cores."
        ))),
    }
}
