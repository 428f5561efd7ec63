//! Text from XML, in which what stands between two elements is decided later.

use super::prose::Prose;

/// What stands between two elements, if nothing else does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// A line end that becomes nothing, or a gap, if the parent turns out to hold running text.
    LineEndOrNothing,
    LineEndOrGap,
    /// A space, if two words would be run together without it.
    Gap,
    Nothing,
}

#[derive(Clone, Copy)]
struct Mark {
    offset: usize,
    separator: Separator,
}

/// Text, and the separators that are still to be put in.
#[derive(Clone)]
pub struct Writer {
    pub prose: Prose,
    marks: Vec<Mark>,
}

impl Writer {
    pub fn new(prose: Prose) -> Self {
        Self { prose, marks: Vec::new() }
    }

    /// How many separators are marked.
    pub fn marks(&self) -> usize {
        self.marks.len()
    }

    pub fn size(&self) -> usize {
        self.prose.text.len() + self.marks.len()
    }

    pub fn add(&mut self, text: &str) {
        self.prose.add(text.as_bytes());
    }

    /// Drops the space and any hyphen before the end of a printed line.
    pub fn join_word(&mut self) {
        let text = &self.prose.text;
        let word = text.strip_suffix(b" ").unwrap_or(text);
        let word = ["-", "¬", "\u{AD}"].iter().find_map(|hyphen| word.strip_suffix(hyphen.as_bytes())).unwrap_or(word);
        self.truncate(word.len());
        self.prose.join();
    }

    /// Takes the end of a printed line. A soft hyphen or `¬` before it shows that the word goes on.
    pub fn end_printed_line(&mut self) {
        let text = self.prose.text.strip_suffix(b" ").unwrap_or(&self.prose.text);
        let word = ["¬", "\u{AD}"].iter().find_map(|hyphen| text.strip_suffix(hyphen.as_bytes()));
        if word.is_some_and(|word| !word.ends_with(b" ")) { self.join_word() } else { self.prose.wrap() }
    }

    /// Drops what was written after the first `size` bytes.
    pub fn truncate(&mut self, size: usize) {
        self.prose.truncate(size);
        self.marks.truncate(self.marks.partition_point(|mark| mark.offset <= size));
    }

    pub fn mark(&mut self, separator: Separator) {
        self.marks.push(Mark { offset: self.prose.text.len(), separator });
    }

    /// Takes back the line ends that were marked since the `first` mark.
    pub fn take_back_line_ends(&mut self, first: usize) {
        for mark in self.marks.iter_mut().skip(first) {
            mark.separator = match mark.separator {
                Separator::LineEndOrNothing => Separator::Nothing,
                Separator::LineEndOrGap => Separator::Gap,
                settled => settled,
            };
        }
    }

    /// Takes away the text, with its separators.
    pub fn take(&mut self) -> Vec<u8> {
        let text = self.prose.take();
        let (mut whole, mut start) = (Vec::with_capacity(text.len() + self.marks.len()), 0);
        for Mark { offset, separator } in self.marks.drain(..) {
            whole.extend_from_slice(&text[start..offset]);
            start = offset;
            match separator {
                Separator::LineEndOrNothing | Separator::LineEndOrGap if !whole.ends_with(b"\n") => whole.push(b'\n'),
                Separator::Gap if needs_space(&whole, &text[offset..]) => whole.push(b' '),
                _ => {}
            }
        }
        whole.extend_from_slice(&text[start..]);
        whole
    }
}

/// Whether a word starts in `after` that is not tied to `before` by a hyphen or an apostrophe.
fn needs_space(before: &[u8], after: &[u8]) -> bool {
    let next = after[..after.len().min(4)].utf8_chunks().next().map(|chunk| chunk.valid());
    next.is_none_or(|next| next.starts_with(char::is_alphanumeric))
        && !["-", "'", "’", " ", "\n"].iter().any(|tie| before.ends_with(tie.as_bytes()))
}
