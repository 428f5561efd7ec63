//! Bytes to documents: decoding, and the input forms.
//!
//! Reading has two steps. A [`Source`] fills a [`Chunk`], which only one thread can do at a time.
//! The chunk is then parsed, on any number of threads: that checks the bytes and finds the
//! documents. [`Corpus::read_turn`] does both.
//!
//! `detect` finds a file's form, `open` chooses its reader, and `forms` has a file for each form.

mod align;
mod checks;
mod chunk;
mod decode;
mod detect;
mod document;
mod fields;
mod forms;
mod layout;
mod line_reader;
mod lines;
mod name;
mod open;
mod options;
mod origin;
mod parse;
mod place;
mod problem;
mod progress;
mod refuse;
mod source;
mod turn;

pub use chunk::Chunk;
use chunk::Rest;
pub use document::{Document, Documents};
pub use fields::find_column;
pub use forms::table::CELL_END;
pub use forms::wiki::{CLOSING_LINE, opening_line};
pub use name::escape_name;
pub use open::Corpus;
pub use options::{BadInput, InputFormat, ReadOptions};
pub use parse::TOKENIZED_DOCUMENTS;
pub use place::Place;
pub use source::Source;

#[cfg(test)]
mod tests;
