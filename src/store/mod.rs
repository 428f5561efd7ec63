//! Input and results, wherever they are stored. Only this module opens or lists their paths.
//!
//! Its layers, from the bottom:
//!
//! - `backend.rs` has the primitive operations of a store, and `local/` implements them for file systems.
//!   `select.rs` chooses the store from a path. Nothing above this layer makes a system call on a path.
//! - `stored/` has the format of a result folder, and reads one.
//! - `input/` lists the input, cuts it into tasks, and reads it. It asks `stored/` which folders are results.
//! - `output/` writes a result: lock, resume, parts and commit. It asks `input/` whether the input has changed.
//!
//! To add a store, implement `ReadStore`, and `WriteStore` if it can hold results. Then return it in `select.rs`.

mod backend;
pub mod input;
mod local;
mod object;
pub mod output;
mod paths;
mod select;
mod stored;
mod version;

pub use object::{Object, ObjectReader};
pub use paths::{ResolvedPath, canonical, check_supported, is_folder, is_stream, read_bytes};
