//! Paths to tasks and byte streams: walking folders, cutting work, and decompressing.

mod file;
mod globs;
mod list;
mod open;
mod tasks;

pub use file::InputFile;
pub use list::Inputs;
pub use open::{Opened, is_compressed, read_head};
pub use tasks::{Slice, Task, TaskId, Tasks};
