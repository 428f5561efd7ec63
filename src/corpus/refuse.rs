//! Refuses files that hold no text to count, and says what to do with them.

use encoding_rs::UTF_8;
use infer::MatcherType;

use super::ReadOptions;
use super::problem::Problem;

/// How a Git LFS pointer starts. The second is the name that the first versions wrote.
const LFS_POINTERS: [&str; 2] = ["version https://git-lfs.github.com/spec/", "version https://hawser.github.com/spec/"];
/// A Git LFS pointer is smaller than this.
pub const LFS_POINTER_BYTES: u64 = 1024;

/// `--exclude` has no effect on a file that is named on the command line.
const HOW_TO_SKIP: &str = "To skip such files, pass --skip-bad or, for those in a folder, --exclude";

pub fn is_binary(head: &[u8]) -> bool {
    head.iter().copied().min().is_some_and(|least| least <= 8)
}

/// Refuses the small text file that a clone without Git LFS has in place of a large file.
pub fn lfs_pointer(head: &[u8]) -> Result<(), Problem> {
    let is_pointer = LFS_POINTERS.iter().any(|start| head.starts_with(start.as_bytes()))
        && (head.len() as u64) < LFS_POINTER_BYTES
        && memchr::memmem::find(head, b"\noid sha256:").is_some();
    match is_pointer {
        true => Err(Problem::new(
            "this is a Git LFS pointer, and not the file that it stands for",
            "Fetch the real files by running this in the repository: git lfs pull",
        )),
        false => Ok(()),
    }
}

/// Refuses what is not text, in a file with no byte order mark.
pub fn other_kinds(head: &[u8], options: &ReadOptions) -> Result<(), Problem> {
    // Some magic numbers are a word or less ("BM", "MZ"), so a text may start with one. Only PDF,
    // PostScript and RTF can start with no control byte.
    let is_page = options.input_format.is_none()
        && ["%PDF-", "%!PS", "{\\rtf"].iter().any(|magic| head.starts_with(magic.as_bytes()));
    if !is_page && !is_binary(head) {
        return Ok(());
    }
    if let Some(kind) = infer::get(head).filter(|kind| kind.matcher_type() != MatcherType::Text) {
        let remedy = match (kind.matcher_type(), kind.extension()) {
            (_, "pdf") => "Extract its text first (pdftotext does that)",
            (_, "ps") => "Extract its text first (ps2ascii does that)",
            (_, "sqlite") => "Export a table as CSV first",
            (MatcherType::Doc | MatcherType::Book, _) | (_, "rtf" | "epub" | "msi") => {
                "Save it as plain text or CSV first"
            }
            (MatcherType::Archive, _) => "Unpack it, and count the folder",
            _ => "Count only text",
        };
        let cause = format!("this is a {} file ({}), not text", kind.extension(), kind.mime_type());
        return Err(Problem::new(cause, format!("{remedy}. {HOW_TO_SKIP}")));
    }
    if options.encoding()?.is_none_or(|encoding| encoding.output_encoding() != UTF_8) {
        // In UTF-16 these are the high bytes of Latin, Greek, Cyrillic, Hebrew and Arabic letters.
        let zeros = |start: usize| head.iter().skip(start).step_by(2).filter(|&&byte| byte <= 6).count();
        let (even, odd) = (zeros(0), zeros(1));
        if even.max(odd) > (head.len() / 200).max(1).max(even.min(odd) * 4) {
            let label = if odd > even { "utf-16le" } else { "utf-16be" };
            return Err(Problem::new(
                "this looks like UTF-16 with no byte order mark",
                format!("If it is, pass --encoding {label}, and if not, --encoding utf-8"),
            ));
        }
        if even + odd > (head.len() / 8).max(8) {
            return Err(Problem::new(
                "this is full of control bytes, so it is not text",
                format!("{HOW_TO_SKIP}. To count it as it is, pass --encoding utf-8 --lossy"),
            ));
        }
    }
    Ok(())
}
