//! Drops the line ends that hard wrapping put into scripts with no spaces between words.
//!
//! Such text is wrapped at any character, so `我们喜\n欢音乐` must be split as `我们喜欢音乐`. A paragraph
//! then becomes one long piece, as if it had never been wrapped.

use std::ops::Range;

/// The longest line end, with the spaces around it, that is dropped. The tokenizer holds back far more text than this,
/// so a line end at the edge of one text is seen again with the next.
const LONGEST_BREAK: usize = 64;

/// The single line ends, with the spaces around them, that are between two characters of such scripts.
pub fn breaks_to_drop(text: &str) -> Vec<Range<usize>> {
    if text.is_ascii() {
        return Vec::new();
    }
    let break_at = |at: usize| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        if !before.ends_with(is_unspaced) {
            return None;
        }
        let after = text[at..].strip_prefix("\r\n").unwrap_or(&text[at + 1..]).trim_start_matches([' ', '\t']);
        let range = before.len()..text.len() - after.len();
        (after.starts_with(is_unspaced) && range.len() <= LONGEST_BREAK).then_some(range)
    };
    memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter_map(break_at).collect()
}

/// `text` without its `breaks`.
pub fn without(text: &str, breaks: &[Range<usize>]) -> String {
    let (mut rest, mut copied) = (String::with_capacity(text.len()), 0);
    for range in breaks {
        rest.push_str(&text[copied..range.start]);
        copied = range.end;
    }
    rest + &text[copied..]
}

/// Where the byte at `offset` was before the `breaks` were dropped.
pub fn original_offset(offset: usize, breaks: &[Range<usize>]) -> usize {
    breaks.iter().fold(offset, |offset, range| if range.start <= offset { offset + range.len() } else { offset })
}

/// Whether this character is of a script with no spaces between words, or is its punctuation.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        // Thai and Lao, Burmese, Khmer.
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        // Chinese and Japanese punctuation, kana, and the full-width and half-width forms.
        | '\u{3001}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}' | '\u{FF01}'..='\u{FF9F}'
        // Han.
        | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}'
    )
}
