//! The steps of a counting sort.

/// Replaces the size of each group with the position where it starts: `[2, 0, 3]` becomes `[0, 2, 2]`.
#[inline]
pub fn accumulate(sizes: &mut [u32]) {
    let mut start = 0;
    for size in sizes {
        start += std::mem::replace(size, start);
    }
}

/// Writes each item to `sorted[next[key]]`, and then adds 1 to `next[key]`.
#[inline(always)]
pub fn scatter<T>(items: impl Iterator<Item = (usize, T)>, next: &mut [u32], sorted: &mut [T]) {
    for (key, item) in items {
        let at = next[key];
        next[key] = at + 1;
        sorted[at as usize] = item;
    }
}
