//! The flags that several subcommands share.

mod input;
mod output;
mod result;
mod text;

pub use input::InputFlags;
pub use output::OutputFlags;
pub use result::ResultFlags;
pub use text::TextFlags;
