//! Room on the disk for a file that is growing.
//!
//! ext4 otherwise books each 4 KiB as it is written, which is a third of the cost of writing. Other
//! file systems gain little, and btrfs would not compress the file.

use std::fs::File;
use std::io;

/// A smaller file gains nothing.
const LEAST_BYTES: u64 = 1 << 20;
const MOST_BYTES: u64 = 8 << 20;

/// Where the room ends.
pub struct Reserve(u64);

impl Reserve {
    /// No room yet, if the file would gain from some.
    pub fn of(file: &File) -> Option<Self> {
        const EXT4: u32 = 0xEF53;
        let is_ext4 = rustix::fs::fstatfs(file).is_ok_and(|system| i128::from(system.f_type) == i128::from(EXT4));
        (cfg!(target_os = "linux") && is_ext4).then_some(Self(0))
    }

    /// Takes more room if a file of this `size` has filled what it had.
    pub fn stay_ahead(&mut self, file: &File, size: u64) {
        if size >= self.0.max(LEAST_BYTES) {
            self.0 = size + size.min(MOST_BYTES);
            // On a disk that is nearly full, other files may need the room. If it is full, a write will say so.
            if rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), size, self.0 - size).is_err() {
                let _ = file.set_len(size);
            }
        }
    }

    /// Gives back the room beyond the file's final `size`.
    pub fn release(self, file: &File, size: u64) -> io::Result<()> {
        if self.0 > size { file.set_len(size) } else { Ok(()) }
    }
}
