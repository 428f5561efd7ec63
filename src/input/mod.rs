//! Paths to tasks and byte streams: walking folders, cutting work, and decompressing.

mod list;
mod open;
mod tasks;

pub use list::{InputFile, Inputs};
pub use open::{Opened, is_compressed, read_head};
pub use tasks::{Slice, Task, TaskId, Tasks};
