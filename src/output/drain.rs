//! Where new pages are dear, lets a large result leave the system's cache as soon as the disk has it.
//!
//! The same few pages then serve again and again. In a virtual machine whose host takes back free memory,
//! a new page for each byte can cost more than all the counting. A thread of its own waits for the disk, so
//! where that falls behind, bytes just stay in the cache.

use std::collections::VecDeque;
use std::fs::File;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// A smaller result stays in the cache, for whatever reads it next.
const LARGE_RESULT: u64 = 1 << 30;
const STRETCH_BYTES: u64 = 8 << 20;
/// The processor time for a stretch is a few ms on pages that are at hand, and 20 ms on those from a host.
const DEAR_STRETCH: Duration = Duration::from_millis(12);
/// Fewer might be a chance stall.
const DEAR_STRETCHES: usize = 3;
/// So many stretches may wait for the thread, and so many for the disk. With more of those, a slow disk would
/// hold up the writers whenever the file system needs it.
const MOST_QUEUED: usize = 8;
const MOST_WRITING: usize = 3;

struct Stretch(File, Range<u64>);

impl Stretch {
    /// Waits for the pages that are on their way to the disk. Then drops those that the disk has, and
    /// starts writing the others. It is advice only.
    fn advise(&self) {
        let (file, start, size) = (&self.0, self.1.start, self.1.end - self.1.start);
        #[cfg(target_os = "linux")]
        {
            use std::os::fd::AsRawFd;
            let (offset, bytes) = (start.cast_signed(), size.cast_signed());
            // SAFETY: the descriptor is open, and the call touches no memory of this process.
            unsafe { libc::sync_file_range(file.as_raw_fd(), offset, bytes, libc::SYNC_FILE_RANGE_WAIT_BEFORE) };
            let _ = rustix::fs::fadvise(file, start, std::num::NonZero::new(size), rustix::fs::Advice::DontNeed);
        }
        #[cfg(not(target_os = "linux"))]
        let _ = (file, start, size);
    }
}

/// Follows one part as it grows. Clones share the thread, and all drain once writing has proved dear.
#[derive(Clone)]
pub struct Drain {
    /// The size of a part in a large result.
    large_part: u64,
    /// What has been written since the last stretch, and the processor time that it took.
    stretch: Range<u64>,
    cost: Duration,
    dear_stretches: Arc<AtomicUsize>,
    thread: Arc<OnceLock<SyncSender<Stretch>>>,
}

impl Drain {
    /// A drain for a result with so many parts.
    pub fn new(parts: usize) -> Self {
        Self {
            large_part: LARGE_RESULT / parts as u64,
            stretch: 0..0,
            cost: Duration::ZERO,
            dear_stretches: Arc::default(),
            thread: Arc::default(),
        }
    }

    /// Says that the file has grown to `size`, at this `cost` in processor time. It never waits.
    pub fn follow(&mut self, file: &File, size: u64, cost: Duration) {
        (self.stretch.end, self.cost) = (size, self.cost + cost);
        if size - self.stretch.start >= STRETCH_BYTES {
            self.end_stretch(file);
        }
    }

    /// Hands on what has been written, as at the end of the file.
    pub fn end_stretch(&mut self, file: &File) {
        if std::mem::take(&mut self.cost) > DEAR_STRETCH
            && self.dear_stretches.fetch_add(1, Relaxed) + 1 >= DEAR_STRETCHES
            && self.stretch.end >= self.large_part
        {
            self.thread.get_or_init(|| {
                log::debug!("writing to the system's cache is slow, so parts now go straight on to the disk");
                let (sender, stretches) = sync_channel(MOST_QUEUED);
                let _ = std::thread::Builder::new().name("drain".into()).spawn(|| run(stretches));
                sender
            });
        }
        let range = std::mem::replace(&mut self.stretch.start, self.stretch.end)..self.stretch.end;
        if let Some(thread) = self.thread.get().filter(|_| !range.is_empty()) {
            let _ = file.try_clone().map(|file| thread.try_send(Stretch(file, range)));
        }
    }
}

fn run(stretches: Receiver<Stretch>) {
    let mut writing = VecDeque::new();
    for stretch in stretches {
        writing.push_back_mut(stretch).advise();
        if writing.len() == MOST_WRITING {
            writing.pop_front().inspect(Stretch::advise);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    #[test]
    fn only_a_large_result_that_is_dear_to_write_is_drained() {
        let file = tempfile::tempfile().unwrap();
        let cases =
            [(16, 800, 1, false), (16, 63, 2, false), (16, 64, 2, true), (256, 23, 99, false), (256, 24, 2, true)];
        for (parts, size, milliseconds, is_drained) in cases {
            let other = Drain::new(parts);
            let mut drain = other.clone();
            (1..=size).for_each(|size| drain.follow(&file, size * MIB, Duration::from_millis(milliseconds)));
            assert_eq!(other.thread.get().is_some(), is_drained, "{size} MiB at {milliseconds} ms each");
        }
    }

    #[test]
    fn stretches_cover_a_file_and_a_drain_that_falls_behind_holds_up_nothing() {
        let (file, (sender, stretches)) = (tempfile::tempfile().unwrap(), sync_channel(3));
        let drain = Drain { thread: Arc::new(sender.into()), ..Drain::new(1) };
        for size in [19, 100] {
            let mut drain = drain.clone();
            (1..=size).for_each(|size| drain.follow(&file, size * MIB, Duration::ZERO));
            drain.end_stretch(&file);
        }
        let ranges: Vec<_> = stretches.try_iter().map(|Stretch(_, range)| range).collect();
        assert_eq!(ranges, [0..8 * MIB, 8 * MIB..16 * MIB, 16 * MIB..19 * MIB]);
    }
}
