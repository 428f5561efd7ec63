//! Reads a file of abbreviations or words.

use std::path::Path;

use crate::base::{Error, Result};
use crate::store::read_bytes;

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub fn read_list(path: &Path) -> Result<String> {
    let bytes = read_bytes(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(at) = text.find(['\u{FFFD}', '\0']).filter(|_| malformed || text.contains('\0')) {
        let line = text[..at].matches('\n').count() as u64 + 1;
        return Err(Error::data("this is not UTF-8")
            .remedy("save the file as UTF-8, without compression")
            .at_line(path, line));
    }
    Ok(text.into_owned())
}
