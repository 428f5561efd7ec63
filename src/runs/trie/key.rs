//! Converts between records, which have only new words, and whole keys as text.

use super::chain::WIDE;
use super::record::{MAX_CHAIN_BYTES, MAX_DEPTH};
use super::sink::RecordSink;
use super::tally::Tally;
use crate::base::{Error, PaddedBytes, Result};

/// The current key of a run, as text.
///
/// The text starts with a fixed prefix, such as a document's name and a tab, which may be empty. Then come the
/// words, each followed by a space. With no prefix, the key "to be" has the text `to be ` and the `ends` 0, 3 and 6.
pub struct KeyBuffer {
    text: Vec<u8>,
    /// `ends[0]` is the end of the prefix, and `ends[d]` is the position after the space of word `d`.
    ends: Box<[usize; MAX_DEPTH + 1]>,
    depth: usize,
    /// How many of the first words are the same as in the key that was sent last.
    sent: usize,
}

impl Default for KeyBuffer {
    fn default() -> Self {
        Self { text: vec![0; Self::RAW_BYTES], ends: Box::new([0; _]), depth: 0, sent: 0 }
    }
}

impl KeyBuffer {
    /// How many bytes can be read beyond the end of [`KeyBuffer::padded`].
    pub const PADDING: usize = 64;

    /// A chain that starts before this position fits in the text of [`KeyBuffer::raw_parts`].
    pub const RAW_START_LIMIT: usize = 512;
    /// The size of that text, with its padding.
    pub const RAW_BYTES: usize = Self::RAW_START_LIMIT + MAX_CHAIN_BYTES + 2 * Self::PADDING;

    /// The start of the text, the ends and the depth. This is for a hot loop that does the work of
    /// [`KeyBuffer::put_chain`] and [`KeyBuffer::enter`] itself, and needs arrays of a fixed size to avoid checks
    /// of bounds.
    #[inline(always)]
    pub fn raw_parts(&mut self) -> (&mut [u8; Self::RAW_BYTES], &mut [usize; MAX_DEPTH + 1], &mut usize) {
        (self.text.first_chunk_mut().expect("it never shrinks"), &mut self.ends, &mut self.depth)
    }

    /// Empties the key, and gives it a prefix.
    pub fn restart(&mut self, prefix: &[u8]) {
        self.text.splice(..0, std::iter::repeat_n(0, (prefix.len() + Self::PADDING).saturating_sub(self.text.len())));
        self.text[..prefix.len()].copy_from_slice(prefix);
        (self.ends[0], self.depth, self.sent) = (prefix.len(), 0, 0);
    }

    /// Keeps the first `depth - 1` words, and appends `word`.
    #[inline(always)]
    pub fn set(&mut self, depth: usize, word: PaddedBytes<'_>) {
        let start = self.put::<{ PaddedBytes::SHORT }>(depth, word);
        self.enter(depth, start + word.size());
    }

    /// Copies a chain after the first `depth - 1` words, and returns where it starts in the text.
    ///
    /// The caller must then [`enter`](KeyBuffer::enter) at least the chain's first word. If the next record needs
    /// the ends of the other words, they are found then.
    #[inline(always)]
    pub fn put_chain(&mut self, depth: usize, chain: PaddedBytes<'_>) -> usize {
        if self.depth + 1 < depth {
            self.find_ends_up_to(depth - 1);
        }
        self.put::<WIDE>(depth, chain)
    }

    #[inline(always)]
    fn put<const BYTES: usize>(&mut self, depth: usize, words: PaddedBytes<'_>) -> usize {
        let start = self.ends[depth - 1];
        let end = start + words.size();
        if self.text.len() < end + Self::PADDING + 1 {
            self.grow(end);
        }
        words.copy_to::<BYTES>(&mut self.text[start..]);
        self.text[end] = b' ';
        self.sent = self.sent.min(depth - 1);
        start
    }

    /// Makes the key end with the word at `depth`, which is already in the text and has its space at `end`.
    #[inline(always)]
    pub fn enter(&mut self, depth: usize, end: usize) {
        (self.ends[depth], self.depth) = (end + 1, depth);
    }

    #[inline(never)]
    fn find_ends_up_to(&mut self, depth: usize) {
        while self.depth < depth {
            let start = self.ends[self.depth];
            self.enter(
                self.depth + 1,
                start + memchr::memchr(b' ', &self.text[start..]).expect("the word is in the text"),
            );
        }
    }

    #[cold]
    fn grow(&mut self, size: usize) {
        self.text.resize(size + 2 * Self::PADDING, 0);
    }

    /// Sets the key from words with one space between them. It must sort after the current key.
    #[inline]
    pub fn set_text(&mut self, text: PaddedBytes<'_>) -> Result<()> {
        let shared = self.ends[0] + common_prefix(&self.text[self.ends[0]..], text);
        let mut depth = self.depth;
        while self.ends[depth] > shared {
            depth -= 1;
        }
        let mut rest = text.after(self.ends[depth] - self.ends[0]);
        while depth < MAX_DEPTH {
            depth += 1;
            let Some(size) = rest.find(b' ') else {
                self.set(depth, rest);
                return Ok(());
            };
            self.set(depth, rest.before(size));
            rest = rest.after(size + 1);
        }
        Err(Error::data(format!("an n-gram has more than {MAX_DEPTH} words, which is the limit")))
    }

    /// The number of words.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The word at `depth`, from 1.
    #[inline(always)]
    pub fn word(&self, depth: usize) -> PaddedBytes<'_> {
        PaddedBytes::within(&self.text[self.ends[depth - 1]..], self.ends[depth] - self.ends[depth - 1] - 1)
    }

    /// The words, with one space between them.
    #[inline(always)]
    pub fn words(&self) -> PaddedBytes<'_> {
        PaddedBytes::within(&self.text[self.ends[0]..], self.ends[self.depth] - self.ends[0] - 1)
    }

    /// The padded text, and the size of the prefix and the words in it.
    #[inline(always)]
    pub fn padded(&self) -> (&[u8], usize) {
        (&self.text, self.ends[self.depth] - 1)
    }

    /// How many words the key shares with the one that was sent last.
    #[inline(always)]
    pub fn sent(&self) -> usize {
        self.sent
    }

    /// The size of those words, each with its space.
    #[inline(always)]
    pub fn sent_bytes(&self) -> usize {
        self.ends[self.sent] - self.ends[0]
    }

    /// Says how many of the first words the receiver already has. Use 0 at the start of a new run.
    pub fn set_sent(&mut self, words: usize) {
        self.sent = words;
    }

    /// Gives the key to `sink`. Each prefix that the sink does not have yet is sent first, with the count 0.
    #[inline(always)]
    pub fn send(&mut self, tally: Tally, sink: &mut impl RecordSink) -> Result<()> {
        for depth in self.sent + 1..self.depth {
            sink.push(depth, self.word(depth), Tally::ZERO)?;
        }
        self.sent = self.depth;
        sink.push_word(self.depth, self.word(self.depth), tally)
    }
}

/// The size of the common prefix of two texts. It may reach into the padding of `padded`.
#[inline(always)]
fn common_prefix(padded: &[u8], text: PaddedBytes<'_>) -> usize {
    let mut at = 0;
    while at < text.size()
        && let (Some(a), Some(b)) = (padded[at..].first_chunk(), text.after(at).first_chunk())
    {
        match u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b) {
            0 => at += PaddedBytes::SHORT,
            bits => return text.size().min(at + bits.trailing_zeros() as usize / 8),
        }
    }
    let at = at.min(text.size());
    at + padded[at..].iter().zip(&text.bytes()[at..]).take_while(|(a, b)| a == b).count()
}
