//! Escapes the name of a document for a result.

use std::fmt::Write;

/// Makes a name valid UTF-8 that fits in one field of TSV. A backslash, a control character, or a byte that is not
/// UTF-8 is written as `\\`, `\t`, `\n`, `\r` or `\xNN`.
pub fn escape_name(name: &[u8]) -> String {
    let mut escaped = String::with_capacity(name.len());
    let hex =
        |escaped: &mut String, byte: u32| write!(escaped, "\\x{byte:02x}").expect("writing to a string cannot fail");
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\\' | '\t' | '\n' | '\r' => escaped.extend(character.escape_default()),
                '\0'..' ' => hex(&mut escaped, character.into()),
                _ => escaped.push(character),
            }
        }
        chunk.invalid().iter().for_each(|&byte| hex(&mut escaped, byte.into()));
    }
    escaped
}
