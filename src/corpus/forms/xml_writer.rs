//! Collects the text of XML, and lets the separator between two elements be changed after it was marked.

use super::prose::Prose;

/// What is inserted between two elements, if no white space is there already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// A line end. It becomes `Nothing` if the parent turns out to hold running text.
    LineEndOrNothing,
    /// A line end. It becomes `Gap` if the parent turns out to hold running text.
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
pub struct MarkedText {
    pub prose: Prose,
    marks: Vec<Mark>,
}

impl MarkedText {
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

    /// Handles the end of a printed line. A soft hyphen or `¬` before it means that the word continues.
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

    /// Cancels the line ends that were marked since the `first` mark.
    pub fn cancel_line_ends(&mut self, first: usize) {
        for mark in self.marks.iter_mut().skip(first) {
            mark.separator = match mark.separator {
                Separator::LineEndOrNothing => Separator::Nothing,
                Separator::LineEndOrGap => Separator::Gap,
                settled => settled,
            };
        }
    }

    /// Removes and returns the text, with its separators inserted.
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

/// Whether `after` starts with a word that no hyphen or apostrophe connects to `before`.
fn needs_space(before: &[u8], after: &[u8]) -> bool {
    let next = after[..after.len().min(4)].utf8_chunks().next().map(|chunk| chunk.valid());
    next.is_none_or(|next| next.starts_with(char::is_alphanumeric))
        && !["-", "'", "’", " ", "\n"].iter().any(|tie| before.ends_with(tie.as_bytes()))
}
