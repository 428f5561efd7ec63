//! A document's name as results hold it.

use std::fmt::Write;

/// The name as one field of UTF-8: a backslash, a control character, and a byte that is not UTF-8
/// are written `\\`, `\t`, `\n`, `\r` or `\xNN`.
pub fn escape_name(name: &[u8]) -> String {
    let mut escaped = String::with_capacity(name.len());
    let hex = |escaped: &mut String, byte: u32| write!(escaped, "\\x{byte:02x}").expect("a string takes all");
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
