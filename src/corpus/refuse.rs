//! Rejects files that hold no text to count, and says what to do with them.

use encoding_rs::UTF_8;
use infer::MatcherType;

use super::bad_input::skip;
use super::options::ReadOptions;
use crate::base::{Error, Result, Setting, message};

/// How a Git LFS pointer starts. Early versions of Git LFS wrote the second form.
const LFS_POINTERS: [&str; 2] = ["version https://git-lfs.github.com/spec/", "version https://hawser.github.com/spec/"];
/// A Git LFS pointer is smaller than this.
pub const LFS_POINTER_BYTES: u64 = 1024;

/// Adds the remedies for a file that should not be in the input.
fn with_ways_to_skip(error: Error) -> Error {
    // Exclusion patterns have no effect on a file that is named directly.
    error.remedy(skip("such files")).remedy(message!["skip those in a folder with ", Setting::Exclude])
}

/// Whether `head` holds a control byte that text never has.
pub fn is_binary(head: &[u8]) -> bool {
    head.iter().copied().min().is_some_and(|least| least <= 8)
}

/// Rejects the small text file that a clone made without Git LFS has in place of a large file.
pub fn lfs_pointer(head: &[u8]) -> Result<()> {
    let is_pointer = LFS_POINTERS.iter().any(|start| head.starts_with(start.as_bytes()))
        && (head.len() as u64) < LFS_POINTER_BYTES
        && memchr::memmem::find(head, b"\noid sha256:").is_some();
    match is_pointer {
        true => Err(Error::data("this is a Git LFS pointer, and not the file that it points to")
            .remedy("fetch the real files by running this in the repository: git lfs pull")),
        false => Ok(()),
    }
}

/// Rejects a file that is not text. It is called only for files with no byte order mark.
pub fn non_text(head: &[u8], options: &ReadOptions) -> Result<()> {
    // Some magic numbers are so short ("BM", "MZ") that a text may start with one. So a magic number counts only in a
    // file that also has control bytes. The exceptions are PDF, PostScript and RTF, which may start without any.
    let is_page_description = options.input_format.is_none()
        && ["%PDF-", "%!PS", "{\\rtf"].iter().any(|magic| head.starts_with(magic.as_bytes()));
    if !is_page_description && !is_binary(head) {
        return Ok(());
    }
    if let Some(kind) = infer::get(head).filter(|kind| kind.matcher_type() != MatcherType::Text) {
        let remedy = match (kind.matcher_type(), kind.extension()) {
            (_, "pdf") => "extract its text first (pdftotext does that)",
            (_, "ps") => "extract its text first (ps2ascii does that)",
            (_, "sqlite") => "export a table as CSV first",
            (MatcherType::Doc | MatcherType::Book, _) | (_, "rtf" | "epub" | "msi") => {
                "save it as plain text or CSV first"
            }
            (MatcherType::Archive, _) => "unpack it first",
            _ => "remove it from the input",
        };
        let problem = format!("this is not text: its type is {} ({})", kind.extension(), kind.mime_type());
        return Err(with_ways_to_skip(Error::data(problem).remedy(remedy)));
    }
    if options.encoding()?.is_none_or(|encoding| encoding.output_encoding() != UTF_8) {
        // In UTF-16, every second byte of Latin, Greek, Cyrillic, Hebrew or Arabic text is between 0 and 6.
        let zeros = |start: usize| head.iter().skip(start).step_by(2).filter(|&&byte| byte <= 6).count();
        let (even, odd) = (zeros(0), zeros(1));
        if even.max(odd) > (head.len() / 200).max(1).max(even.min(odd) * 4) {
            let label = if odd > even { "utf-16le" } else { "utf-16be" };
            return Err(Error::data("this looks like UTF-16 with no byte order mark")
                .remedy(format!("convert it with `iconv -f {label} -t utf-8`"))
                .remedy(message!["read it with ", Setting::Encoding.set_to(label)])
                .remedy(message!["use ", Setting::Encoding.set_to("utf-8"), " if it is not UTF-16"]));
        }
        if even + odd > (head.len() / 8).max(8) {
            let error =
                Error::data("this is full of control bytes, so it is not text").remedy("remove it from the input");
            let count_anyway =
                message!["count it anyway with ", Setting::Encoding.set_to("utf-8"), " and ", Setting::Lossy];
            return Err(with_ways_to_skip(error).remedy(count_anyway));
        }
    }
    Ok(())
}
