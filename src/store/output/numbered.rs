//! The names of the files in a part that is a folder.

/// The name of the file with this number, for a document of any name.
pub fn file_name(number: u64, label: &str, extension: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let label: String = label.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    let label = label[..label.floor_char_boundary(160)].replace("..", "__");
    format!("{number:06}-{}.{extension}", label.trim_end_matches('.'))
}
