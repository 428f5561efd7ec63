//! Bytes to documents: decoding, and the input forms.
//!
//! Reading has two steps. A [`Source`] fills a [`Chunk`], which only one thread can do at a time.
//! [`Chunk::parse`] then checks the bytes and finds the documents, on any number of threads.

mod chunk;
mod decode;
mod form;
mod json;
mod lines;
mod options;
mod origin;
mod parquet;
mod source;
mod table;
mod wiki;

pub use chunk::{Chunk, Document, Documents};
pub use options::{BadInput, InputFormat, ReadOptions};
pub use source::{Corpus, Rest, Source};
pub use wiki::{CLOSING_LINE, opening_line};

#[cfg(test)]
mod tests;
