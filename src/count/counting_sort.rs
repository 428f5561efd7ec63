//! The steps of a counting sort.

/// Turns sizes into the places where they start.
#[inline]
pub fn accumulate(sizes: &mut [u32]) {
    let mut start = 0;
    for size in sizes {
        start += std::mem::replace(size, start);
    }
}

/// Puts each item where `next` says that the next with its key goes.
#[inline(always)]
pub fn scatter<T>(items: impl Iterator<Item = (usize, T)>, next: &mut [u32], sorted: &mut [T]) {
    for (key, item) in items {
        let place = next[key];
        next[key] = place + 1;
        sorted[place as usize] = item;
    }
}
