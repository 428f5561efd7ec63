//! Reads the files of `--abbreviations` and `--vocab`.

use std::path::Path;

use crate::base::{Error, Result};

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub fn read_list(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(at) = text.find(['\u{FFFD}', '\0']).filter(|_| malformed || text.contains('\0')) {
        let (path, line) = (path.display(), text[..at].matches('\n').count() + 1);
        return Err(Error::data(format!(
            "{path}:{line}: this is not UTF-8. Save the file as UTF-8, without compression"
        )));
    }
    Ok(text.into_owned())
}
