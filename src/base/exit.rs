//! Ends the process from a state in which nothing else is safe.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Prints a message and ends the process. It allocates nothing, and runs none of MPI's exit handlers.
#[cold]
pub fn exit_now(message: &[&str], status: i32) -> ! {
    static EXITING: AtomicBool = AtomicBool::new(false);
    // Of several threads that fail at once, only the first prints.
    while EXITING.swap(true, Relaxed) {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    for piece in message {
        // SAFETY: the pointer and the length are a string's. `io::stderr` has a lock, which may be held.
        unsafe { libc::write(libc::STDERR_FILENO, piece.as_ptr().cast(), piece.len()) };
    }
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(status) }
}
