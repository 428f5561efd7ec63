//! The spoken text of SRT and WebVTT subtitles.
//!
//! A *cue* is a line with two times, and the lines that are shown between those times. Lines and
//! cues end where the screen is full, so they are joined, and a sentence may go on across them. Only
//! another speaker, a described sound or a long pause ends a sentence that has no full stop.

use std::io::BufRead;

use super::markup::{Checked, Extractor, PIECE_BYTES};
use super::prose::Prose;
use super::references;
use crate::corpus::problem::Problem;

/// No sentence goes on after a pause of so many milliseconds.
const LONG_PAUSE: u64 = 5000;
/// A cue that is shown for less than so many milliseconds only scrolls the text.
const INSTANT: u64 = 50;
/// No cue has more lines. Text without times is handed on in pieces of so many.
const MOST_LINES: usize = 100;

const DASHES: [char; 3] = ['-', '–', '—'];

/// Whether a text starts as WebVTT does.
pub fn is_vtt(start: &str) -> bool {
    start.strip_prefix("WEBVTT").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}

/// Whether a text starts as SRT does, with the number and the times of a cue.
pub fn is_srt(start: &str) -> bool {
    let mut lines = start.split(['\n', '\r']).filter(|line| !line.is_empty());
    lines.next().is_some_and(is_number) && lines.next().and_then(times).is_some()
}

fn is_number(line: &str) -> bool {
    line.trim().parse::<u64>().is_ok()
}

/// The two times in a line such as `00:01:02,500 --> 00:01:04,000`, in milliseconds.
///
/// Editors and converters also write spaces inside a time, other arrows, and times before zero.
fn times(line: &str) -> Option<(u64, u64)> {
    let line = line.trim_ascii_start();
    line.strip_prefix('-').unwrap_or(line).bytes().next().filter(u8::is_ascii_digit)?;
    let (before, after) = line.split_once('>')?;
    let start =
        before.trim_ascii_end().strip_suffix(DASHES)?.trim_end_matches(|last| last == ' ' || DASHES.contains(&last));
    let end = after.split(|letter: char| !letter.is_ascii_digit() && !":,.- \t".contains(letter)).next()?;
    let time = |text: &str| {
        // With another arrow and no fractions, `10:30 -> 11:00` is text.
        let (clock, fraction) = text.split_once([',', '.']).or(before.ends_with("--").then_some((text, "0")))?;
        let (clock, is_negative) = clock.trim_ascii().strip_prefix('-').map_or((clock, false), |clock| (clock, true));
        let number = |digits: &str| {
            digits.split_ascii_whitespace().next()?.parse::<i32>().ok().map(|number| u64::from(number.unsigned_abs()))
        };
        let seconds = clock.splitn(4, ':').try_fold(0, |sum, part| Some(sum * 60 + number(part)?))?;
        let time = seconds * 1000 + number(fraction)?;
        clock.contains(':').then_some(if is_negative { 0 } else { time })
    };
    let is_bare = !start.contains(char::is_alphabetic);
    Some((time(start).filter(|_| is_bare)?, time(end)?))
}

/// A cue as it stands in the file.
#[derive(Default)]
struct Cue {
    start: u64,
    end: u64,
    lines: Vec<String>,
}

/// A cue as it is shown. It is written when the next is known, which may show that the text scrolls.
///
/// Automatic captions scroll: a cue shows `A B`, and the next `B C`. But people also repeat each
/// other, so `B` is dropped only with more evidence.
#[derive(Default)]
struct Shown {
    end: u64,
    lines: Vec<String>,
    new_speakers: Vec<bool>,
    after_pause: bool,
    /// How many lines at its start were shown at the end of the cue before.
    repeated: usize,
    /// It lasts an instant or has times inside its lines, as YouTube's captions do.
    is_automatic: bool,
    /// The cue before is automatic, or repeats lines too.
    follows_scrolling: bool,
}

pub struct Subtitles {
    input: Checked,
    prose: Prose,
    is_vtt: bool,
    line: Vec<u8>,
    after_return: bool,
    /// How many lines were read since the last blank line or the last times.
    in_block: usize,
    after_blank: bool,
    /// These lines of WebVTT are a header, a comment or a style sheet.
    is_hidden: bool,
    cue: Cue,
    last: Shown,
    voice: String,
    has_ended: bool,
}

impl Subtitles {
    pub fn new(input: Checked, prose: Prose, is_vtt: bool) -> Self {
        Self {
            input,
            prose,
            is_vtt,
            line: Vec::new(),
            after_return: false,
            in_block: 0,
            after_blank: true,
            is_hidden: false,
            cue: Cue::default(),
            last: Shown::default(),
            voice: String::new(),
            has_ended: false,
        }
    }

    /// The next line, which may end with LF, CRLF or CR.
    fn next_line(&mut self) -> Result<Option<String>, Problem> {
        self.input.release();
        if std::mem::take(&mut self.after_return) && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        loop {
            let bytes = self.input.fill_buf()?;
            let (end, size) = (memchr::memchr2(b'\n', b'\r', bytes), bytes.len());
            if size == 0 && self.line.is_empty() {
                return Ok(None);
            }
            self.line.extend_from_slice(&bytes[..end.unwrap_or(size)]);
            self.after_return = end.is_some_and(|end| bytes[end] == b'\r');
            self.input.consume(end.map_or(size, |end| end + 1));
            if end.is_some() || size == 0 {
                return Ok(Some(String::from_utf8(std::mem::take(&mut self.line)).expect("the input is checked")));
            }
        }
    }

    fn take_line(&mut self, mut line: String) {
        if line.starts_with('\u{FEFF}') {
            line.remove(0);
        }
        if line.is_empty() {
            (self.in_block, self.after_blank, self.is_hidden) = (0, true, false);
        } else if let Some((start, end)) = times(&line) {
            // The line before the times is the cue's number or, in WebVTT, any name.
            let is_name = self.is_vtt && self.after_blank && self.in_block == 1 && !self.is_hidden;
            let may_be_number = !self.is_vtt && (self.in_block > 0 || self.after_blank);
            self.cue.lines.pop_if(|last| is_name || (may_be_number && is_number(last)));
            self.end_cue();
            (self.cue.start, self.cue.end) = (start, end);
            (self.in_block, self.after_blank, self.is_hidden) = (0, false, false);
        } else {
            if self.is_vtt && self.after_blank && self.in_block == 0 {
                let word = line.split_whitespace().next();
                self.is_hidden = matches!(word, Some("WEBVTT" | "NOTE" | "STYLE" | "REGION" | "Region:" | "Style:"));
            }
            // In files that were joined, no blank line need stand before a header.
            let title = line.strip_prefix("WEBVTT").map(str::trim_ascii_start);
            self.is_hidden |= title.is_some_and(|title| title.is_empty() || title.starts_with("- "));
            self.in_block += 1;
            if !self.is_hidden && !line.trim_ascii().is_empty() {
                if self.cue.lines.len() == MOST_LINES {
                    self.end_cue();
                }
                self.cue.lines.push(line);
            } else if !self.is_hidden && self.after_blank {
                self.in_block = 0;
            }
        }
    }

    /// Takes the cue that has been read, and writes the one before it.
    fn end_cue(&mut self) {
        let is_instant = self.cue.end < self.cue.start + INSTANT;
        let mut shown = Shown {
            end: self.cue.end,
            after_pause: self.cue.start >= self.last.end + LONG_PAUSE,
            is_automatic: is_instant || self.cue.lines.iter().any(|line| has_inline_time(line)),
            follows_scrolling: self.last.is_automatic || self.last.repeated > 0,
            ..Shown::default()
        };
        for line in std::mem::take(&mut self.cue.lines) {
            let (text, voice) = without_tags(line);
            if !text.is_empty() {
                shown.lines.push(text);
                shown
                    .new_speakers
                    .push(voice.is_some_and(|voice| std::mem::replace(&mut self.voice, voice) != self.voice));
            }
        }
        let overlap =
            (1..=shown.lines.len()).rfind(|&count| self.last.lines.ends_with(&shown.lines[..count])).unwrap_or(0);
        // A cue that only says the same as the last one is spoken again.
        let is_spoken_again = overlap == shown.lines.len() && !is_instant;
        if self.cue.start < self.last.end + INSTANT && !is_spoken_again {
            shown.repeated = overlap;
        }
        let cue = std::mem::replace(&mut self.last, shown);
        self.write(&cue, self.last.repeated > 0);
    }

    fn write(&mut self, cue: &Shown, next_repeats: bool) {
        if cue.after_pause {
            self.prose.end_line();
        }
        let scrolled = if cue.is_automatic || cue.follows_scrolling || next_repeats { cue.repeated } else { 0 };
        for (number, (line, &is_new_speaker)) in cue.lines.iter().zip(&cue.new_speakers).enumerate() {
            // A dash or `>>` marks another speaker. `-5` is a number.
            let spoken = line.trim_start_matches(['-', '–', '—', '>']);
            let is_marked = spoken.len() < line.len() && !spoken.starts_with(|first: char| first.is_ascii_digit());
            if number < scrolled && !(is_marked && line.starts_with(DASHES)) {
                continue;
            }
            let is_sound = matches!(spoken.trim_ascii().as_bytes(), [b'[', .., b']'] | [b'(', .., b')']);
            if is_new_speaker || is_marked || is_sound {
                self.prose.end_line();
            }
            self.prose.add(if is_marked { spoken } else { line }.as_bytes());
            if is_sound { self.prose.end_line() } else { self.prose.space() }
        }
    }
}

/// Whether a line has a tag such as `<00:01.500>`.
fn has_inline_time(line: &str) -> bool {
    let mut tags = memchr::memchr_iter(b'<', line.as_bytes()).map(|at| &line.as_bytes()[at + 1..]);
    tags.any(|tag| matches!(tag, [b'0'..=b'9', b'0'..=b'9', b':', ..] | [b'0'..=b'9', b':', ..]))
}

/// The text that a line shows, and the speaker that a `<v Name>` tag in it names.
///
/// Tags are `<i>`, `<font …>`, `<c.loud>`, `<00:01.500>` and `{\an8}`. A `<` that starts none stays.
fn without_tags(line: String) -> (String, Option<String>) {
    if memchr::memchr3(b'<', b'{', b'&', line.as_bytes()).is_none() && line.trim().len() == line.len() {
        return (line, None);
    }
    let (mut text, mut voice, mut rest, mut in_ruby_text) = (String::new(), None, &*line, false);
    while let Some(at) = rest.find(['<', '{']) {
        let closing = match rest.as_bytes()[at..] {
            [b'<', b'/' | b'a'..=b'z' | b'A'..=b'Z', ..] | [b'<', b'0'..=b'9', b'0'..=b'9' | b':', ..] => Some(b'>'),
            [b'{', b'\\', ..] => Some(b'}'),
            _ => None,
        };
        let size = closing.and_then(|closing| rest.as_bytes()[at..].iter().take(256).position(|&byte| byte == closing));
        if !in_ruby_text {
            text.push_str(&rest[..at + usize::from(size.is_none())]);
        }
        let tag = size.map_or("", |size| &rest[at + 1..at + size]);
        match tag.split(['.', ' ']).next() {
            Some("v") => voice = Some(tag.split_once(' ').map_or("", |(_, name)| name).to_owned()),
            Some("br" | "br/") => text.push(' '),
            Some("rt") => in_ruby_text = true,
            Some("/rt" | "/ruby") => in_ruby_text = false,
            _ => {}
        }
        rest = &rest[at + size.unwrap_or(0) + 1..];
    }
    (references::decode(&(text + rest)).trim().to_owned(), voice)
}

impl Extractor for Subtitles {
    fn next_piece(&mut self) -> Result<Option<Vec<u8>>, Problem> {
        if self.has_ended {
            return Ok(None);
        }
        while self.prose.text.len() < PIECE_BYTES {
            let Some(line) = self.next_line()? else {
                self.has_ended = true;
                self.end_cue();
                let last = std::mem::take(&mut self.last);
                self.write(&last, false);
                break;
            };
            self.take_line(line);
        }
        Ok(Some(self.prose.take()))
    }
}
