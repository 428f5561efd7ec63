//! What the readers share for reporting, repairing and skipping bad input.

use std::io;

use super::options::ReadOptions;
use super::origin::Origin;
use super::properties::Charset;
use crate::base::{Error, ErrorKind, Location, Message, Setting, Totals, message};

/// Whether the input itself is bad, and not the host or the options. Only then may it be skipped.
pub fn is_in_data(error: &Error) -> bool {
    error.kind() == ErrorKind::Data
}

/// Records that something was skipped because of `error`: adds one to the total named `count`, and adds a note.
pub fn note_skipped(error: Error, count: &str, totals: &mut Totals) {
    totals.add(count, 1);
    totals.note(format!("skipped {}", error.without_remedies()));
}

/// Records that the invalid sequences in `bytes` were replaced.
pub fn note_replaced(bytes: &[u8], location: &Location, totals: &mut Totals) {
    totals.add("replaced", bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count() as u64);
    totals.note(format!("replaced bytes that do not decode at {location}"));
}

/// The remedy of skipping `what`, such as "the row".
pub fn skip(what: &str) -> Message {
    message!["skip ", what, " with ", Setting::SkipBad]
}

/// Our own error inside `cause`, if a parsing library got it from one of our readers and returned it wrapped.
pub fn unwrap_own(cause: &io::Error) -> Option<Error> {
    cause.get_ref()?.downcast_ref().cloned()
}

/// The error for bytes that do not decode. The caller adds the location.
pub fn undecodable(options: &ReadOptions, origin: &Origin) -> Error {
    let encoding = options.encoding.as_deref().unwrap_or("UTF-8");
    let error = Error::data(match origin.form.charset {
        Charset::Declared if options.encoding.is_none() => {
            format!("these bytes are not {encoding} (or the encoding that the file declares)")
        }
        _ => format!("these bytes are not {encoding} (or the encoding that a byte order mark names)"),
    });
    let error = match origin.form.charset {
        Charset::AlwaysUtf8 => error.remedy("write the file again with its text in UTF-8"),
        _ => error
            .remedy("convert the file to UTF-8 with iconv")
            .remedy(message!["name the encoding of all files, as in ", Setting::Encoding.set_to("windows-1252")]),
    };
    let error = error.remedy(message!["replace such bytes with ", Setting::Lossy]);
    if can_skip_undecodable(options, origin) { error.remedy(skip("the documents that hold them")) } else { error }
}

/// Whether a document with bytes that do not decode can be skipped. A file that is one document is read twice for
/// that: first to check it, and then to count it. A stream can be read only once.
pub fn can_skip_undecodable(options: &ReadOptions, origin: &Origin) -> bool {
    origin.file.size.is_some() || !origin.form.is_one_document(options)
}
