//! The jobs `count` and `tokenize`, and the counting kernel.
//!
//! `stage.rs` connects counting to the engine. Each thread has a counter (`counter.rs`), which splits documents into
//! batches of words. The kernel turns a batch into sorted records: start with the example in `kernel.rs`.

mod bucket;
mod counter;
mod kernel;
mod lexicon;
mod open_task;
mod record_builder;
mod scan;
mod stage;
mod stem;
mod tokenize;
mod window;

pub use stage::count;
pub use tokenize::tokenize;
