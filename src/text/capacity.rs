//! How large a batch of tokens may grow within a memory budget.

/// The limits of a batch. It is full when it reaches any of them.
#[derive(Clone, Copy, Debug)]
pub struct BatchCapacity {
    /// The number of tokens.
    pub tokens: usize,
    /// The number of distinct strings.
    pub strings: usize,
    /// The total size of the strings that do not fit in a slot.
    pub(super) long_bytes: usize,
}

impl BatchCapacity {
    /// Extra room beyond the limits. The tokenizer checks whether a batch is full only after every few thousand bytes
    /// of text, or after one long word.
    pub const SLACK: usize = 8192;

    /// Larger batches give fewer runs to merge, but their words no longer fit in the processor's cache.
    pub const MOST_TOKENS: usize = 7_000_000;
    /// The kernel numbers words with 20 bits.
    pub const MOST_STRINGS: usize = 1_000_000;

    /// A smaller capacity, for a job that reads the tokens in random order and so needs them in the processor's cache.
    #[must_use]
    pub fn within_cache(self) -> Self {
        Self { tokens: self.tokens.min(1_400_000), ..self }
    }

    /// The capacity of a batch that can be tokenized and counted in `memory` bytes. It is no larger than `input_bytes`
    /// of text can fill.
    pub fn new(memory: usize, input_bytes: usize) -> Self {
        // The memory that each token and each string needs, here and in the counting kernel together.
        const TOKEN_BYTES: usize = 29;
        const STRING_BYTES: usize = 116;
        let tokens =
            (memory / 5 * 3 / TOKEN_BYTES).min(input_bytes.saturating_add(1 << 16)).clamp(256, Self::MOST_TOKENS);
        let strings = (memory / 3 / STRING_BYTES).clamp(256, tokens).min(Self::MOST_STRINGS);
        Self { tokens, strings, long_bytes: (memory / 20).max(4096) }
    }
}
