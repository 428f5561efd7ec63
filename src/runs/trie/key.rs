//! The whole key of the current record, for those who read or write keys as text.

use super::{MAX_CHAIN_BYTES, MAX_DEPTH, Sink, Tally, WIDE, Word};
use crate::base::{Error, Result};

/// The words of a key, each followed by a space, after a prefix that may be empty.
pub struct Key {
    text: Vec<u8>,
    /// Where the prefix ends, and then where each word's space does.
    ends: Box<[usize; MAX_DEPTH + 1]>,
    depth: usize,
    /// How many of the words have been passed on by [`Key::send`].
    sent: usize,
}

impl Default for Key {
    fn default() -> Self {
        Self { text: vec![0; Self::NEAR_BYTES], ends: Box::new([0; _]), depth: 0, sent: 0 }
    }
}

impl Key {
    /// How many bytes can be read beyond the end of [`Key::padded`].
    pub const PADDING: usize = 64;

    /// A chain that starts before this byte has room in [`Key::near`].
    pub const NEAR: usize = 512;
    /// That room, with its padding.
    pub const NEAR_BYTES: usize = Self::NEAR + MAX_CHAIN_BYTES + 2 * Self::PADDING;

    /// The text, where each word's space ends, and the depth, for a loop that does the work of
    /// [`Key::put_chain`] and [`Key::enter`] itself.
    #[inline(always)]
    pub fn near(&mut self) -> (&mut [u8; Self::NEAR_BYTES], &mut [usize; MAX_DEPTH + 1], &mut usize) {
        (self.text.first_chunk_mut().expect("it never shrinks"), &mut self.ends, &mut self.depth)
    }

    /// Empties the key, and gives it a prefix.
    pub fn restart(&mut self, prefix: &[u8]) {
        self.text.splice(..0, std::iter::repeat_n(0, (prefix.len() + Self::PADDING).saturating_sub(self.text.len())));
        self.text[..prefix.len()].copy_from_slice(prefix);
        (self.ends[0], self.depth, self.sent) = (prefix.len(), 0, 0);
    }

    /// Moves to the key of a word.
    #[inline(always)]
    pub fn set(&mut self, depth: usize, word: Word<'_>) {
        let start = self.put::<{ Word::SHORT }>(depth, word);
        self.enter(depth, start + word.size());
    }

    /// Puts a chain after the first `depth - 1` words, and returns where it starts. The key is then
    /// to [`enter`](Key::enter) the chain's first word, and finds the others if it ever needs them.
    #[inline(always)]
    pub fn put_chain(&mut self, depth: usize, chain: Word<'_>) -> usize {
        if self.depth + 1 < depth {
            self.catch_up(depth - 1);
        }
        self.put::<WIDE>(depth, chain)
    }

    #[inline(always)]
    fn put<const BYTES: usize>(&mut self, depth: usize, words: Word<'_>) -> usize {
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

    /// Moves to the word at `depth`, which has been put, and has its space at `end`.
    #[inline(always)]
    pub fn enter(&mut self, depth: usize, end: usize) {
        (self.ends[depth], self.depth) = (end + 1, depth);
    }

    #[inline(never)]
    fn catch_up(&mut self, depth: usize) {
        while self.depth < depth {
            let start = self.ends[self.depth];
            self.enter(self.depth + 1, start + memchr::memchr(b' ', &self.text[start..]).expect("a word has been put"));
        }
    }

    #[cold]
    fn grow(&mut self, size: usize) {
        self.text.resize(size + 2 * Self::PADDING, 0);
    }

    /// Moves to a later key, given as words with one space between them.
    #[inline]
    pub fn set_text(&mut self, text: Word<'_>) -> Result<()> {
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
    pub fn word(&self, depth: usize) -> Word<'_> {
        Word::within(&self.text[self.ends[depth - 1]..], self.ends[depth] - self.ends[depth - 1] - 1)
    }

    /// The words, with one space between them.
    #[inline(always)]
    pub fn words(&self) -> Word<'_> {
        Word::within(&self.text[self.ends[0]..], self.ends[self.depth] - self.ends[0] - 1)
    }

    /// Bytes that start with the prefix and the words, and how many those are.
    #[inline(always)]
    pub fn padded(&self) -> (&[u8], usize) {
        (&self.text, self.ends[self.depth] - 1)
    }

    /// How many words the key shares with the one that was sent last.
    #[inline(always)]
    pub fn sent(&self) -> usize {
        self.sent
    }

    /// The bytes of those words, each with its space.
    #[inline(always)]
    pub fn sent_bytes(&self) -> usize {
        self.ends[self.sent] - self.ends[0]
    }

    /// Makes the next [`Key::send`] take just this many words as known.
    pub fn set_sent(&mut self, words: usize) {
        self.sent = words;
    }

    /// Passes the key on, after a silent record for each prefix that `sink` has not had.
    #[inline(always)]
    pub fn send(&mut self, tally: Tally, sink: &mut impl Sink) -> Result<()> {
        for depth in self.sent + 1..self.depth {
            sink.push(depth, self.word(depth), Tally::SILENT)?;
        }
        self.sent = self.depth;
        sink.push_word(self.depth, self.word(self.depth), tally)
    }
}

/// How many bytes two texts start with in common. `padded` is longer than any match that counts.
#[inline(always)]
fn common_prefix(padded: &[u8], text: Word<'_>) -> usize {
    let mut at = 0;
    while at < text.size()
        && let (Some(a), Some(b)) = (padded[at..].first_chunk(), text.after(at).first_chunk())
    {
        match u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b) {
            0 => at += Word::SHORT,
            bits => return text.size().min(at + bits.trailing_zeros() as usize / 8),
        }
    }
    let at = at.min(text.size());
    at + padded[at..].iter().zip(&text.bytes()[at..]).take_while(|(a, b)| a == b).count()
}
