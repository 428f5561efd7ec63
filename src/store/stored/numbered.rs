//! The names of the files in a part that is a folder.

/// The name of the file with this number. `label` is the name of its document, and may be any text.
///
/// For example, file 7 of the document `news/a b.txt` is `000007-news_a_b.txt.tsv`.
pub fn file_name(number: u64, label: &str, extension: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let label: String = label.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    let label = label[..label.floor_char_boundary(160)].replace("..", "__");
    format!("{number:06}-{}.{extension}", label.trim_end_matches('.'))
}

/// The extension of those files, from the options in a manifest or a journal.
///
/// This is the only key of the options that the store reads. A job whose parts are folders must set it, because
/// the stored format has the extension nowhere else. It cannot be taken from the files that are found: the user
/// may have compressed them to `*.tsv.gz`, and those must not be mistaken for ours and deleted.
pub(in crate::store) fn extension_in(options: &serde_json::Value) -> &str {
    options["format"].as_str().unwrap_or_default()
}
