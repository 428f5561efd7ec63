//! Collects the text that an extractor finds, and normalizes its white space.

/// Plain text that is being written.
#[derive(Clone)]
pub struct Prose {
    pub text: Vec<u8>,
    /// The last bytes of the text that [`Self::take`] has already returned.
    taken: [u8; 4],
    /// The tokenizer will decode character references, so `&` must be written as `&amp;`. A page that displays `&lt;`
    /// then correctly gives the word `lt`.
    escapes_ampersands: bool,
    line_end: Option<LineEnd>,
}

/// A line end in the source that has not been written as a space.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineEnd {
    InsideWord,
    /// It follows a Chinese or Japanese character. It becomes a space unless another such character follows.
    AfterUnspaced,
}

/// Whether `text` starts with Han, kana or their punctuation: U+3000 to U+9FFF, U+F900 to U+FAFF, the full-width forms,
/// and planes 2 and 3. It tests bytes, because a parser may deliver only part of a character.
fn is_unspaced(text: &[u8]) -> bool {
    matches!(text, [0xE3..=0xE9, ..] | [0xEF, 0xA4..=0xAB | 0xBC..=0xBE, ..] | [0xF0, 0xA0..=0xBF, ..])
}

impl Prose {
    pub fn new(escapes_ampersands: bool) -> Self {
        Self { text: Vec::new(), taken: [b'\n'; 4], escapes_ampersands, line_end: None }
    }

    fn last(&self) -> u8 {
        self.text.last().copied().unwrap_or(self.taken[3])
    }

    /// The last four bytes that were written. They include the whole last character.
    fn tail(&self) -> [u8; 4] {
        self.text[self.text.len().saturating_sub(4)..].iter().fold(self.taken, |[_, a, b, c], &byte| [a, b, c, byte])
    }

    /// Adds decoded text. A line end in it, together with the spaces around it, becomes at most one space.
    pub fn add(&mut self, text: &[u8]) {
        let mut start = 0;
        for end in memchr::memchr3_iter(b'\n', b'\r', b'&', text) {
            if text[end] == b'&' {
                self.add_part(&text[start..end]);
                self.add_part(if self.escapes_ampersands { b"&amp;" } else { b"&" });
            } else {
                self.add_part(text[start..end].trim_ascii_end());
                self.wrap();
            }
            start = end + 1;
        }
        self.add_part(&text[start..]);
    }

    fn add_part(&mut self, part: &[u8]) {
        let is_indent = self.line_end.is_some() || self.last().is_ascii_whitespace();
        let part = if is_indent { part.trim_ascii_start() } else { part };
        if !part.is_empty() && self.line_end.take() == Some(LineEnd::AfterUnspaced) && !is_unspaced(part) {
            self.space();
        }
        self.text.extend_from_slice(part);
    }

    /// Handles a line end in the source. It becomes a space, except after a soft hyphen or inside Chinese or Japanese.
    pub fn wrap(&mut self) {
        match self.tail() {
            _ if self.line_end.is_some() => {}
            [.., 0xC2, 0xAD] => self.join(),
            tail if is_unspaced(&tail[1..]) || (tail[0] == 0xF0 && is_unspaced(&tail)) => {
                self.line_end = Some(LineEnd::AfterUnspaced);
            }
            _ => self.space(),
        }
    }

    /// Makes the next text continue the last word.
    pub fn join(&mut self) {
        self.line_end = Some(LineEnd::InsideWord);
    }

    /// Drops the text after the first `size` bytes.
    pub fn truncate(&mut self, size: usize) {
        self.text.truncate(size);
        self.line_end = None;
    }

    pub fn space(&mut self) {
        self.line_end = None;
        if !self.last().is_ascii_whitespace() {
            self.text.push(b' ');
        }
    }

    /// Ends the paragraph, and so the sentence.
    pub fn end_line(&mut self) {
        self.line_end = None;
        if self.last() != b'\n' {
            self.text.push(b'\n');
        }
    }

    /// Removes and returns the text that has been written.
    pub fn take(&mut self) -> Vec<u8> {
        self.taken = self.tail();
        std::mem::take(&mut self.text)
    }
}
