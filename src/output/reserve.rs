//! Room on the disk for a file that is growing.
//!
//! ext4 otherwise books each 4 KiB as it is written, which is a third of the cost of writing. Other
//! file systems gain little, and btrfs would not compress the file.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A smaller file gains nothing.
const LEAST_BYTES: u64 = 1 << 20;
const MOST_BYTES: u64 = 8 << 20;

/// The room of one part. Clones share the size of the last.
#[derive(Clone, Default)]
pub struct Reserve {
    end: u64,
    last_size: Arc<AtomicU64>,
}

impl Reserve {
    /// Takes more room if a file of this `size` has filled what it had.
    pub fn stay_ahead(&mut self, file: &File, size: u64) {
        if size < self.end.max(LEAST_BYTES) {
            return;
        }
        // To give room back can mean to wait for a busy disk. Parts are alike, so the room stops short
        // of the last one's size, unless this one proves far larger.
        let (end, last_size) = (size + size.min(MOST_BYTES), self.last_size.load(Relaxed));
        self.end = if size < 2 * last_size { end.min(last_size / 8 * 7) } else { end };
        // On a disk that is nearly full, other files may need the room. If it is full, a write will say so.
        if self.end > size
            && rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), size, self.end - size).is_err()
        {
            let _ = file.set_len(size);
        }
    }

    /// Gives back the room beyond the file's final `size`.
    pub fn release(self, file: &File, size: u64) -> io::Result<()> {
        self.last_size.store(size, Relaxed);
        if self.end > size { file.set_len(size) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_part_ends_where_its_bytes_do_whatever_the_size_of_the_last() {
        let (first, block) = (Reserve::default(), vec![1; 250_000]);
        for blocks in [50, 30, 29, 45, 120, 0, 5, 9] {
            let (mut file, mut reserve, mut size) = (tempfile::tempfile().unwrap(), first.clone(), 0);
            for _ in 0..blocks {
                reserve.stay_ahead(&file, size);
                file.write_all(&block).unwrap();
                size += block.len() as u64;
            }
            reserve.release(&file, size).unwrap();
            assert_eq!(file.metadata().unwrap().len(), size);
        }
    }
}
