//! Threads, for work that needs no engine.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Result;

/// Locks a mutex. A thread that panicked has already failed the job, so the others only need to
/// get as far as stopping.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Maps `items` on every core, starting them in order. Returns the results in order, or the error
/// of the first item that had one.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
    let take_items = || {
        while let number = next.fetch_add(1, Relaxed)
            && let Some(item) = items.get(number)
        {
            let result = work(item).inspect_err(|_| next.store(items.len(), Relaxed));
            lock(&results).push((number, result));
        }
    };
    std::thread::scope(|scope| {
        if items.len() > 1 {
            (1..cores().min(items.len())).for_each(|_| drop(scope.spawn(take_items)));
        }
        take_items();
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}
