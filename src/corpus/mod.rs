//! Turns the bytes of input files into documents.
//!
//! Reading has two steps, so that many threads can work on one file:
//!
//! 1. A [`TaskReader`] fills a [`Chunk`] with bytes. Only one thread can do this at a time, so it does as little as
//!    possible: it decompresses, converts to UTF-8, and finds a safe place to stop.
//! 2. The chunk is parsed, while another thread already reads the next one. This step validates the bytes, finds the
//!    documents, and passes them to a [`DocumentSink`].
//!
//! [`Corpus::read_next`] does both. `detect` finds the form of a file (JSON Lines, HTML and so on), and `forms` has
//! a file for each form and the table that lists them. Only `parallel` and `progress` know the engine.

mod align;
mod bad_input;
mod checks;
mod chunk;
mod config;
mod decode;
mod detect;
mod doc_tags;
mod document;
mod fields;
mod form;
mod forms;
mod layout;
mod line_reader;
mod lines;
mod name;
mod open;
mod options;
mod origin;
mod parallel;
mod parser;
mod progress;
mod properties;
mod references;
mod refuse;
mod scanner;
mod sniff_markup;
mod task_reader;
mod unit;
mod unused_settings;

pub use chunk::Chunk;
pub use doc_tags::{CLOSING_LINE, opening_line};
pub use document::{Document, DocumentSink, DocumentStart};
pub use fields::find_column;
pub use forms::table::CELL_END;
pub use name::escape_name;
pub use open::Corpus;
pub use options::{BadInput, InputFormat, ReadOptions};
pub use parser::TOKENIZED_DOCUMENTS;
pub use task_reader::TaskReader;

#[cfg(test)]
mod tests;
