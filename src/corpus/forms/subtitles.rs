//! The spoken text of SRT and WebVTT subtitles.
//!
//! A *cue* is a line with a start and an end time, followed by the lines that are shown during that time. Lines and
//! cues end where the screen is full, not where sentences end, so they are joined. A sentence with no full stop ends
//! only at a change of speaker, a sound description such as `[horn]`, or a long pause.

use std::io::BufRead;

use super::markup::{self, Extractor, PIECE_BYTES, ValidUtf8};
use super::prose::Prose;
use super::subtitle_syntax::{DASHES, has_inline_time, is_number, times, without_tags};
use crate::base::Result;
use crate::corpus::form::{Form, Signature};
use crate::corpus::options::InputFormat;
use crate::corpus::properties::Charset;

pub static SRT: Form = Form {
    properties: markup::properties(InputFormat::Srt, &["srt"], Charset::Chosen),
    signature: Signature::Text(is_srt),
    open: |file| Ok(markup::open(file, |input, prose| Subtitles::new(input, prose, false))),
};

pub static VTT: Form = Form {
    properties: markup::properties(InputFormat::Vtt, &["vtt"], Charset::Chosen),
    signature: Signature::Text(is_vtt),
    open: |file| Ok(markup::open(file, |input, prose| Subtitles::new(input, prose, true))),
};

/// A pause of this many milliseconds ends a sentence.
const LONG_PAUSE: u64 = 5000;
/// A cue that is shown for fewer milliseconds than this exists only to scroll the text.
const INSTANT: u64 = 50;
/// The most lines in a cue. Text that has no times is split into cues of this size, to limit memory.
const MAX_LINES: usize = 100;

/// Whether a text starts as WebVTT does.
pub fn is_vtt(start: &str) -> bool {
    start.strip_prefix("WEBVTT").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}

/// Whether a text starts as SRT does, with the number and the times of a cue.
fn is_srt(start: &str) -> bool {
    let mut lines = start.split(['\n', '\r']).filter(|line| !line.is_empty());
    lines.next().is_some_and(is_number) && lines.next().and_then(times).is_some()
}

/// A cue as it is written in the file.
#[derive(Default)]
struct Cue {
    start: u64,
    end: u64,
    lines: Vec<String>,
}

/// A cue without its tags. It is written only after the next cue is read, because that may reveal scrolling.
///
/// Automatic captions scroll: one cue shows the lines `A` and `B`, and the next shows `B` and `C`. `B` should be
/// counted once. But people also repeat each other, so `B` is dropped only if there is more evidence of scrolling.
#[derive(Default)]
struct Shown {
    end: u64,
    lines: Vec<String>,
    new_speakers: Vec<bool>,
    after_pause: bool,
    /// How many lines at its start were shown at the end of the cue before.
    repeated: usize,
    /// It is very short or has timestamps inside its lines, like the automatic captions of YouTube.
    is_automatic: bool,
    /// The cue before is automatic, or repeats lines too.
    follows_scrolling: bool,
}

struct Subtitles {
    input: ValidUtf8,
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
    fn new(input: ValidUtf8, prose: Prose, is_vtt: bool) -> Self {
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
    fn next_line(&mut self) -> Result<Option<String>> {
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
            // In files that were concatenated, a header may follow a cue without a blank line.
            let title = line.strip_prefix("WEBVTT").map(str::trim_ascii_start);
            self.is_hidden |= title.is_some_and(|title| title.is_empty() || title.starts_with("- "));
            self.in_block += 1;
            if !self.is_hidden && !line.trim_ascii().is_empty() {
                if self.cue.lines.len() == MAX_LINES {
                    self.end_cue();
                }
                self.cue.lines.push(line);
            } else if !self.is_hidden && self.after_blank {
                self.in_block = 0;
            }
        }
    }

    /// Finishes the cue that has been read, and writes the one before it.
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
        // If a cue of normal length only repeats the previous one, the words were really spoken twice.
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
            // A dash or `>>` marks a new speaker, but `-5` is a number.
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

impl Extractor for Subtitles {
    fn next_piece(&mut self) -> Result<Option<Vec<u8>>> {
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
