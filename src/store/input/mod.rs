//! Paths to tasks and byte streams: walking folders, cutting work, and decompressing.

mod agreement;
mod changes;
mod compression;
mod file;
mod globs;
mod list;
mod open;
mod reader;
mod skipped;
mod tasks;
mod version;

pub use agreement::{ListingDigest, StreamStart};
pub use compression::is_compressed;
pub use file::InputFile;
pub use list::{Inputs, Listing};
pub use open::Opened;
pub use reader::{HEAD_BYTES, InputReader, read_head, read_text};
pub use tasks::{Slice, Task, TaskId, Tasks};
pub use version::check_unchanged;
