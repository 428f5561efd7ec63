//! The input forms: a file for each, a few files that several share, and the table of all forms.
//!
//! | Forms | How they are read |
//! |---|---|
//! | `plain`, `wiki`, `json` (JSON Lines), `conllu`, `vertical` | The file is cut between lines, and any thread parses them |
//! | `table`, `json_values`, `parquet`, `arrow`, `wet` | A reader finds the records, one after another |
//! | `html`, `xml`, `subtitles` | A parser extracts the text, which is then read like a plain text file |
//!
//! To add a form, give it a variant of [`InputFormat`], write a file here that defines its [`Form`], and add that to
//! [`FORMS`]. The closest existing form in the table above is a good example.

mod arrow;
mod arrow_batches;
mod conllu;
mod entities;
mod html;
pub mod json;
mod json_path;
mod json_values;
mod markup;
mod parquet;
mod parquet_cells;
mod plain;
mod prose;
mod subtitle_syntax;
pub mod subtitles;
pub mod table;
mod tokens;
mod values;
pub mod vertical;
mod wet;
mod wiki;
mod xml;
mod xml_roles;
mod xml_text;
mod xml_writer;

use super::form::Form;
use super::options::InputFormat;

/// Every input form.
pub static FORMS: &[&Form] = &[
    &plain::TEXT,
    &wiki::WIKI,
    &json::JSON_LINES,
    &json_values::JSON,
    &table::CSV,
    &table::TSV,
    &parquet::PARQUET,
    &arrow::ARROW,
    &wet::WET,
    &html::HTML,
    &xml::XML,
    &subtitles::SRT,
    &subtitles::VTT,
    &conllu::CONLLU,
    &vertical::VERTICAL,
];

pub fn form_of(format: InputFormat) -> &'static Form {
    FORMS.iter().find(|form| form.properties.format == format).expect("every format is in the table")
}
