//! Turns a failed allocation into an error message.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const OUT_OF_MEMORY: &str = "error: out of memory: the system refused an allocation. \
    Raise the limits that `ulimit -v` and `ulimit -d` show, or lower --memory if this command has it\n";

/// Whether `run/cluster` waits for this process's outcome. It is stored in advance, because reading the
/// environment allocates.
pub(super) static REPORTS_OUTCOME: AtomicBool = AtomicBool::new(false);

/// The system's allocator. When that has no memory left, the program prints an error and exits with 1,
/// instead of aborting. Use it as a program's `#[global_allocator]`.
pub struct Allocator;

#[inline]
fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        let outcome = if REPORTS_OUTCOME.load(Relaxed) { "tallygram-outcome 1 final\n" } else { "" };
        crate::base::exit_now(&[OUT_OF_MEMORY, outcome], 1);
    }
    memory
}

// SAFETY: each call goes to the system's allocator unchanged, and nothing unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        checked(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(memory, layout) }
    }
}
