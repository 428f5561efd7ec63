//! Parses single lines of SRT and WebVTT: the times of a cue, and the tags in its text.

use crate::corpus::references;

pub const DASHES: [char; 3] = ['-', '–', '—'];

pub fn is_number(line: &str) -> bool {
    line.trim().parse::<u64>().is_ok()
}

/// The two times in a line such as `00:01:02,500 --> 00:01:04,000`, in milliseconds.
///
/// Some tools also write spaces inside a time, other arrows, or negative times. These are accepted.
pub fn times(line: &str) -> Option<(u64, u64)> {
    let line = line.trim_ascii_start();
    line.strip_prefix('-').unwrap_or(line).bytes().next().filter(u8::is_ascii_digit)?;
    let (before, after) = line.split_once('>')?;
    let start =
        before.trim_ascii_end().strip_suffix(DASHES)?.trim_end_matches(|last| last == ' ' || DASHES.contains(&last));
    let end = after.split(|letter: char| !letter.is_ascii_digit() && !":,.- \t".contains(letter)).next()?;
    let time = |text: &str| {
        // A line with neither the standard arrow nor fractions of a second, such as `10:30 -> 11:00`, is text.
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

/// Whether a line has a tag such as `<00:01.500>`.
pub fn has_inline_time(line: &str) -> bool {
    let mut tags = memchr::memchr_iter(b'<', line.as_bytes()).map(|at| &line.as_bytes()[at + 1..]);
    tags.any(|tag| matches!(tag, [b'0'..=b'9', b'0'..=b'9', b':', ..] | [b'0'..=b'9', b':', ..]))
}

/// The text that a line shows, and the speaker that a `<v Name>` tag in it names.
///
/// Examples of tags are `<i>`, `<font …>`, `<c.loud>`, `<00:01.500>` and `{\an8}`. A `<` that does not start a tag is
/// kept.
pub fn without_tags(line: String) -> (String, Option<String>) {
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
