//! A file for each form of input, and for what some forms share.
//!
//! | Forms | How they are read |
//! |---|---|
//! | `wiki`, `json` (lines), `conllu`, `vertical` | Cut into blocks of lines, which any thread parses |
//! | `table`, `json_values`, `parquet`, `arrow`, `wet` | A reader finds the records, one after another |
//! | `html`, `xml`, `subtitles` | A parser extracts the text, which is then read like a plain file |

pub mod arrow;
pub mod arrow_batches;
pub mod conllu;
mod entities;
mod html;
pub mod json;
mod json_path;
pub mod json_values;
pub mod markup;
pub mod parquet;
mod prose;
mod references;
pub mod subtitles;
pub mod table;
pub mod tokens;
mod values;
pub mod vertical;
pub mod wet;
pub mod wiki;
mod xml;
mod xml_roles;
mod xml_writer;
