//! Simple parallel loops, for work that does not need the engine.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Result;

/// Locks a mutex, even a poisoned one. The thread that panicked has already failed the job, and the other
/// threads may still need the lock in order to stop.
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
        // If the system refuses a thread, the others take its items.
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, take_items).ok();
        let threads: Vec<_> =
            (1..if items.len() > 1 { cores().min(items.len()) } else { 1 }).map_while(start).collect();
        take_items();
        for thread in threads {
            // Joining here keeps a panic's message. The scope would replace it with a generic one.
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}
