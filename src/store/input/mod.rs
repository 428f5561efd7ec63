//! Paths to tasks and byte streams: walking folders, cutting work, and decompressing.

mod agreement;
mod compression;
mod file;
mod globs;
mod list;
mod open;
mod skipped;
mod tasks;
mod version;

pub use agreement::{ListingDigest, StreamStart};
pub use compression::is_compressed;
pub use file::InputFile;
pub use list::{Inputs, Listing};
pub use open::{HEAD_BYTES, Opened, read_head};
pub use tasks::{Slice, Task, TaskId, Tasks};
pub use version::check_unchanged;
