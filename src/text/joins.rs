//! The few cases in which a piece must be joined to the next one before it is split.
//!
//! - A soft hyphen at a line end joins the two halves of a word.
//! - A citation mark may contain a space, or follow one: `sank.[4, 5]`, `sank. [4]`.
//! - French puts a space before a closing quotation mark: `« Non. »`.

use std::ops::Range;

use super::citations::citation_length;
use super::marks::ends_in_terminator;
use super::normalize::{SOFT_HYPHEN, correct, line_break_length};
use super::pieces::piece_length;
use super::sentences::LOOKAHEAD;

/// Whether `line` ends in a soft hyphen, so that its last word may continue in the next line.
pub fn ends_in_soft_hyphen(line: &[u8]) -> bool {
    let mut buffer = [0; 2];
    let hyphen = SOFT_HYPHEN.encode_utf8(&mut buffer).as_bytes();
    [hyphen, b"&shy;", b"&#173;"].iter().any(|end| line.trim_ascii_end().ends_with(end))
}

/// Whether `piece` may be joined to the next one although it does not end in a terminator. The result of splitting such
/// a piece depends on what follows, so it must not be cached.
pub fn is_open_ended(piece: &str) -> bool {
    ends_in_soft_hyphen(piece.as_bytes()) || open_bracket(piece).is_some()
}

/// The offset of a bracket that follows a terminator and is not closed.
fn open_bracket(piece: &str) -> Option<usize> {
    let at = piece.bytes().rposition(|byte| byte == b'[' || byte == b']')?;
    (piece.as_bytes()[at] == b'[' && ends_in_terminator(&correct(&piece[..at]))).then_some(at)
}

/// Where `piece` ends after the following pieces that belong to it are joined to it. That is at most [`LOOKAHEAD`]
/// bytes later.
pub fn joined_end(text: &str, piece: Range<usize>) -> usize {
    let near = &text[..text.floor_char_boundary(piece.end + LOOKAHEAD)];
    let mut end = piece.end;
    while let Some(reached) = reach(&near[piece.start..], end - piece.start).map(|reach| piece.start + reach) {
        let next_end = reached + piece_length(&near[reached..]);
        if next_end == near.len() && near.len() < text.len() {
            break;
        }
        end = next_end;
    }
    end
}

/// If a later piece belongs to the first `size` bytes of `text`, returns an offset in that piece.
fn reach(text: &str, size: usize) -> Option<usize> {
    let (piece, following) = text.split_at(size);
    if ends_in_soft_hyphen(piece.as_bytes()) {
        return line_break_length(following).map(|length| size + length);
    }
    if let Some(at) = open_bracket(piece) {
        return citation_length(&text[at..]).map(|length| at + length);
    }
    let is_closing = |rest: &str| !rest.starts_with(char::is_alphanumeric);
    let quotation_mark = following.strip_prefix(" »").filter(|rest| is_closing(rest)).map(|_| " »".len());
    let length = quotation_mark.or_else(|| citation_length(following))?;
    ends_in_terminator(&correct(piece)).then_some(size + length)
}
