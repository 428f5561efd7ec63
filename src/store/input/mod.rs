//! From the paths that the user names to tasks and bytes: listing folders, cutting files into tasks, and reading
//! and decompressing them.

mod agreement;
mod changes;
mod compression;
mod file;
mod globs;
mod inputs;
mod list;
mod path_list;
mod reader;
mod skipped;
mod tasks;

pub use agreement::{ListingDigest, StreamStart};
pub use changes::check_unchanged;
pub use compression::is_compressed;
pub use file::InputFile;
pub use inputs::Inputs;
pub use list::Listing;
pub use reader::{HEAD_BYTES, InputReader, read_head, read_text};
pub use tasks::{Slice, Task, TaskId, Tasks};
