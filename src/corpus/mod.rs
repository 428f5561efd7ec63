//! Bytes to documents: decoding, and the input forms.
//!
//! Reading has two steps. A [`TaskReader`] fills a [`Chunk`], which only one thread can do at a time.
//! The chunk is then parsed, on any number of threads: that checks the bytes and finds the
//! documents. [`Corpus::read_next`] does both.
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
pub use document::{Document, DocumentSink};
pub use fields::find_column;
pub use forms::table::CELL_END;
pub use forms::wiki::{CLOSING_LINE, opening_line};
pub use name::escape_name;
pub use open::Corpus;
pub use options::{BadInput, InputFormat, ReadOptions};
pub use parse::TOKENIZED_DOCUMENTS;
pub use place::DocumentStart;
pub use source::TaskReader;

#[cfg(test)]
mod tests;

// Old names, until their users have moved.
pub use {DocumentSink as Documents, DocumentStart as Place, TaskReader as Source};

#[allow(missing_docs)]
impl Corpus {
    pub fn check_flags(&self, files: &[crate::store::input::InputFile]) -> crate::Result<()> {
        self.check_options(files)
    }

    pub fn read_turn(
        &self,
        task: crate::engine::SourceGuard<'_, impl AsMut<TaskReader>>,
        chunk: &mut Chunk,
        out: &mut impl DocumentSink,
        totals: &mut crate::base::Totals,
    ) -> crate::Result<bool> {
        self.read_next(task, chunk, out, totals)
    }
}
