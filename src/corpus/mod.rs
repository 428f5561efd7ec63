//! Bytes to documents: decoding, and the input forms.
//!
//! Reading has two steps. A [`Source`] fills a [`Chunk`], which only one thread can do at a time.
//! [`Chunk::parse`] then checks the bytes and finds the documents, on any number of threads.

mod chunk;
mod decode;
mod document;
mod form;
mod json;
mod lines;
mod name;
mod open;
mod options;
mod origin;
mod parquet;
mod parse;
mod place;
mod source;
mod table;
mod turn;
mod wiki;

pub use chunk::{Chunk, Rest};
pub use document::{Document, Documents};
pub use name::escape_name;
pub use open::Corpus;
pub use options::{BadInput, InputFormat, ReadOptions, find_column};
pub use place::Place;
pub use source::Source;
pub use table::CELL_END;
pub use wiki::{CLOSING_LINE, opening_line};

#[cfg(test)]
mod tests;
