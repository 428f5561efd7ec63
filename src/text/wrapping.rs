//! Detects hard-wrapped prose.
//!
//! A program that wraps text breaks a line where the next word would not fit. So nearly all lines
//! of a paragraph are about equally long, and most of them stop in the middle of a sentence:
//!
//! ```text
//! The keeper climbed the stairs each evening and lit the
//! lamp, and then he wrote the weather in a book that no
//! one ever read.
//! ```
//!
//! Lists, verse and tweets have lines of any length. Logs, code and tables may have lines of equal length, but those
//! start with the same words, do not continue in lower case, or are not made of words. Each line is weighted by its
//! length, so that a title page and a table of contents have little effect.

use super::joins::ends_in_soft_hyphen;
use super::marks::{ends_in_terminator, is_combining, is_enclosing, is_unicode_terminator};
use super::unspaced::is_unspaced;

/// The widths, in characters, at which text is wrapped.
const WIDTHS: std::ops::RangeInclusive<usize> = 28..=160;

/// A line with more bytes is a whole paragraph, in any script.
const LONGEST_LINE: usize = 3 * *WIDTHS.end();

/// Whether `sample`, the start of a document, is hard-wrapped prose.
pub fn is_wrapped(sample: &[u8]) -> bool {
    may_be_wrapped(sample) && is_wrapped_prose(&String::from_utf8_lossy(sample))
}

/// Each line with the one after it, without the white space at their ends.
fn pairs(sample: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let (mut start, mut previous): (usize, &[u8]) = (0, &[]);
    let ends = memchr::memchr2_iter(b'\n', b'\r', sample).filter(|&at| !sample[at..].starts_with(b"\r\n"));
    ends.chain([sample.len()]).map(move |end| {
        let line = sample[std::mem::replace(&mut start, end + 1)..end].trim_ascii_end();
        (std::mem::replace(&mut previous, line), line)
    })
}

/// A quick test that looks only at the ends of lines. Most documents fail it.
fn may_be_wrapped(sample: &[u8]) -> bool {
    let (mut open_bytes, mut other_bytes) = (0, 0);
    for (line, next) in pairs(sample) {
        let goes_on =
            next.trim_ascii_start().first().is_some_and(|&byte| byte.is_ascii_lowercase() || !byte.is_ascii());
        let is_open = line.last().is_some_and(|&byte| !byte.is_ascii_punctuation() || byte == b'-' || byte == b',');
        if goes_on && is_open && (WIDTHS.start() / 2..=LONGEST_LINE).contains(&line.len()) {
            open_bytes += line.len();
        } else if !next.is_empty() || line.len() > LONGEST_LINE {
            other_bytes += line.len();
            if other_bytes * 5 > sample.len() * 4 {
                return false;
            }
        }
    }
    open_bytes > 0 && open_bytes * 4 >= other_bytes
}

/// A line that is directly followed by another line of text.
struct Break<'a> {
    line: &'a str,
    next: &'a str,
    width: usize,
}

impl Break<'_> {
    fn width_with_next_word(&self) -> usize {
        self.width + 1 + columns(first_word(self.next))
    }

    /// Whether a program that wraps at `width` would have broken the line here.
    fn is_full(&self, width: usize) -> bool {
        // Some tolerance is needed, because people wrap by eye and printed letters differ in width. It is smaller for
        // narrow lines, because narrow lines that are only roughly even are usually verse.
        let least = if width < 56 { width * 19 / 20 } else { width * 17 / 20 };
        self.width_with_next_word() >= least && self.width <= width * 5 / 4
    }

    /// Whether a sentence seems to continue after the break.
    fn is_inside_sentence(&self) -> bool {
        let is_letter = |c: char| c.is_alphabetic() || is_combining(c);
        let line = self.line.strip_suffix(['-', ',']).unwrap_or(self.line);
        let is_open = line.ends_with(|c: char| is_letter(c) || c.is_numeric()) || ends_in_soft_hyphen(line.as_bytes());
        let goes_on = self.next.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase());
        // The lines of a log often start alike.
        let starts_anew = first_word(self.line.trim_start()) == first_word(self.next)
            || (has_label(self.line) && has_label(self.next));
        let letters: usize = line.chars().filter(|&c| is_letter(c) || c == ' ').count();
        let is_prose = letters * 5 >= line.chars().count() * 4 && !line.contains(['=', '{', '}', '|', '\\']);
        let has_words = line.split_whitespace().nth(2).is_some() || !line.is_ascii();
        is_open && goes_on && !starts_anew && is_prose && has_words && !line.trim_start().contains('\t')
    }
}

/// Whether a line starts as `sshd[7]: ` or `disk error: ` does.
fn has_label(line: &str) -> bool {
    line.split_ascii_whitespace().take(3).any(|word| word.ends_with(':'))
}

/// Whether most lines start with the same word as another line shortly before them in their paragraph.
fn start_alike(breaks: &[Break<'_>]) -> bool {
    const NEARBY_LINES: usize = 8;
    let paragraphs =
        breaks.chunk_by(|a, b| a.next.as_bytes().as_ptr_range().end == b.line.as_bytes().as_ptr_range().end);
    let repeats = |paragraph: &[Break<'_>], at: usize| {
        let next = paragraph[at].next;
        let mut earlier = paragraph[..=at].iter().rev().take(NEARBY_LINES).map(|other| other.line.trim_start());
        // Lines that start with a capital, as in a table of contents, are not counted as wrapped anyway.
        !next.starts_with(char::is_uppercase)
            && earlier.any(|line| line != next && first_word(line) == first_word(next))
    };
    let count: usize = paragraphs.map(|lines| (0..lines.len()).filter(|&at| repeats(lines, at)).count()).sum();
    count > 1 && count * 2 > breaks.len()
}

/// How many terminators may end a sentence. The dots in `mail.example.org` and `data.db` do not.
fn count_sentence_ends(sample: &str) -> usize {
    let may_follow = |c: char| c.is_whitespace() || is_enclosing(c) || c == '_' || c == '*' || is_unspaced(c);
    let ends = |&(at, mark): &(usize, &str)| !mark.is_ascii() || sample[at + 1..].chars().next().is_none_or(may_follow);
    sample.match_indices(is_unicode_terminator).filter(ends).count()
}

/// Whether a few lines, some of which look wrapped, are more likely the items of a list.
fn is_short_list(sample: &str, breaks: &[Break<'_>], width: usize) -> bool {
    // Without a capital at the start, only lines that are exactly full are evidence of prose.
    let must_be_exact = sample.trim_start().starts_with(char::is_lowercase);
    let is_full =
        |line: &Break<'_>| if must_be_exact { line.width_with_next_word() > width } else { line.is_full(width) };
    breaks.iter().any(|line| line.next.starts_with(char::is_lowercase) && !is_full(line))
}

fn is_code(line: &str) -> bool {
    let line = line.trim_start();
    ["#include", "#define", "#if", "#endif", "#!", "//", "/*", "\"\"\""].iter().any(|start| line.starts_with(start))
        || ["{", "}", "*/", "\"\"\""].iter().any(|end| line.ends_with(end))
        || line.contains(" = ")
        || line.contains("()")
}

fn first_word(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}

fn columns(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { unicode_width::UnicodeWidthStr::width(text) }
}

fn is_wrapped_prose(sample: &str) -> bool {
    let as_text = |line| std::str::from_utf8(line).expect("lines are cut at ASCII");
    let (mut breaks, mut last_lines) = (Vec::new(), Vec::new());
    for (line, next) in pairs(sample.as_bytes()).filter(|(line, _)| !line.is_empty()) {
        let (line, next) = (as_text(line), as_text(next).trim_start());
        if next.is_empty() { &mut last_lines } else { &mut breaks }.push(Break { line, next, width: columns(line) });
    }
    let Some(width) = usual_width(&breaks).filter(|width| WIDTHS.contains(width)) else { return false };
    let weight = |lines: &mut dyn Iterator<Item = &Break<'_>>| lines.map(|line| line.width).sum::<usize>();
    let unfinished = || breaks.iter().filter(|line| !ends_in_terminator(line.line));
    let wrapped: Vec<_> = unfinished().filter(|line| line.is_full(width) && line.is_inside_sentence()).collect();
    // A last line that is much wider than the usual width is a paragraph that was not wrapped, and counts against the
    // text.
    let all = weight(&mut breaks.iter().chain(last_lines.iter().filter(|line| line.width > width * 5 / 4)));
    let is_even = weight(&mut unfinished().filter(|line| line.is_full(width))) * 10 >= weight(&mut unfinished()) * 7;
    // Lines that are whole sentences with no punctuation, as in a transcript, may be even by chance.
    let is_punctuated = count_sentence_ends(sample) * 16 > wrapped.len();
    let is_enough = match wrapped.len() {
        0 => false,
        // A few short lines prove little. They must be wide, and look like a whole paragraph.
        1 => width >= 60 && is_paragraph(sample, width),
        2 | 3 => width >= 40 && (sample.len() > 8 * width || is_paragraph(sample, width)),
        _ => true,
    };
    // A short program may be mostly its licence, which is wrapped prose.
    let is_program = breaks.iter().chain(&last_lines).filter(|line| is_code(line.line)).count() * 6 > wrapped.len();
    let is_list = wrapped.len() <= 4 && is_short_list(sample, &breaks, width);
    let is_mostly_wrapped = weight(&mut wrapped.into_iter()) * 10 >= all * 3;
    is_enough && is_even && is_punctuated && is_mostly_wrapped && !is_program && !is_list && !start_alike(&breaks)
}

/// The width that only a tenth of the text exceeds.
fn usual_width(breaks: &[Break<'_>]) -> Option<usize> {
    let mut widths: Vec<_> = breaks.iter().map(|line| line.width).collect();
    widths.sort_unstable();
    let mut remaining = widths.iter().sum::<usize>() / 10;
    widths.into_iter().rev().find(|&width| remaining.checked_sub(width).map(|rest| remaining = rest).is_none())
}

/// Whether a short text ends as a sentence does, and its last line is no wider than the others.
fn is_paragraph(sample: &str, width: usize) -> bool {
    let last_line = sample.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default();
    ends_in_terminator(last_line) && columns(last_line) <= width * 5 / 4
}
