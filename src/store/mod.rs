//! Input and results, wherever they are stored. Only this module opens or lists their paths.

mod backend;
pub mod input;
mod local;
mod object;
pub mod output;
mod paths;
mod select;
mod version;

pub use object::{Object, ObjectReader};
pub use paths::{ResolvedPath, canonical, check_supported, is_folder, is_stream, read_bytes};
