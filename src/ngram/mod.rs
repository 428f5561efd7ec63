//! The kernel, and the jobs that join text, counts and the engine.

mod count;
mod counter;
mod kernel;
mod lexicon;
mod reading;
mod tokenize;
mod window;

pub use count::count;
pub use tokenize::tokenize;
