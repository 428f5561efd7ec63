//! A vector with its own memory mapping, for the large buffers that count towards the memory budget.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use memmap2::{MmapMut, UncheckedAdvice};

use super::Error;

const HUGE_PAGE: usize = 2 << 20;

/// Like a `Vec`, with two differences. It asks for huge pages, because page faults are expensive. And its memory
/// returns to the system as soon as it is dropped.
pub struct Pages<T> {
    map: MmapMut,
    len: usize,
    item: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    /// An empty vector with room for `capacity` items. Room that is never written costs only address space.
    /// If the system refuses that, this unwinds with an error for [`Error::catching`].
    pub fn with_capacity(capacity: usize) -> Self {
        let bytes = (capacity * size_of::<T>()).max(1);
        // A whole number of huge pages is mapped on a huge page's boundary.
        let mapped = bytes.next_multiple_of(if bytes < HUGE_PAGE { 4096 } else { HUGE_PAGE });
        let map = MmapMut::map_anon(mapped).unwrap_or_else(|_| Error::out_of_memory().throw());
        // This is only advice. The last piece keeps small pages, so that no more memory is used than was asked for.
        #[cfg(target_os = "linux")]
        let _ = map.advise_range(memmap2::Advice::HugePage, 0, bytes / HUGE_PAGE * HUGE_PAGE);
        Self { map, len: 0, item: PhantomData }
    }

    #[inline]
    fn room(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map)
    }

    /// Sets the length. Items beyond the old length hold zeros or what was there before.
    #[inline]
    pub fn set_len(&mut self, len: usize) {
        if len > self.map.len() / size_of::<T>() {
            self.grow(len);
        }
        self.len = len;
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let mut larger = Self::with_capacity(len + len / 2);
        larger.room()[..self.len].copy_from_slice(self);
        self.map = larger.map;
    }

    /// Returns to the system the huge pages that end within `range`. Any item before the end of `range` may then be
    /// lost, and must be written before it is read again.
    pub fn release(&mut self, range: Range<usize>) {
        let [start, end] = [range.start, range.end.min(self.len)].map(|at| at * size_of::<T>() / HUGE_PAGE * HUGE_PAGE);
        if start < end {
            // SAFETY: the pages are this vector's own, nothing borrows them, and zeros are valid items.
            let _ = unsafe { self.map.unchecked_advise_range(UncheckedAdvice::DontNeed, start, end - start) };
        }
    }

    /// Makes the vector `len` copies of `value`.
    pub fn reset(&mut self, len: usize, value: T) {
        self.len = 0;
        self.set_len(len);
        self.fill(value);
    }

    /// Appends one item.
    #[inline]
    pub fn push(&mut self, value: T) {
        let at = self.len;
        self.set_len(at + 1);
        self.room()[at] = value;
    }

    /// Appends many items.
    #[inline]
    pub fn extend_from_slice(&mut self, values: &[T]) {
        let at = self.len;
        self.set_len(at + values.len());
        self[at..].copy_from_slice(values);
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &bytemuck::cast_slice(&self.map)[..self.len]
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let len = self.len;
        &mut self.room()[..len]
    }
}

/// Starts loading `items[at]` into the cache. `at` may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(items: &[T], at: usize) {
    let address = items.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that reads nothing and cannot fault, and every x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
