//! The tokens that the tokenizer adds, and that do not come from the text.

/// The token before each sentence, if sentence markers are counted.
pub const OPENING_MARKER: &str = "<s>";
/// The token after each sentence, if sentence markers are counted.
pub const CLOSING_MARKER: &str = "</s>";
/// The token for a word that is not in the user's vocabulary.
pub const UNKNOWN_WORD: &str = "<unk>";
/// The token for the space between words, if characters are counted.
pub const SPACE_TOKEN: &str = "▁";
