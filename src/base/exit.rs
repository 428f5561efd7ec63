//! Ends the process when it cannot go on safely: it is out of memory, or stuck inside MPI.
//!
//! Only a program that has opted in gets here, by installing the allocator or by `transport::allow_exit`.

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
        // `io::stderr` is avoided, because another thread may hold its lock.
        // SAFETY: the pointer and the length come from one string.
        unsafe { libc::write(libc::STDERR_FILENO, piece.as_ptr().cast(), piece.len()) };
    }
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(status) }
}
