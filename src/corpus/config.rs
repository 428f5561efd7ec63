//! What readers and parsers need to know about the job that they read for.

use std::sync::Arc;

use super::layout::Layouts;
use super::options::ReadOptions;
use super::scanner::OffsetCache;

/// The reading options of one job, with what follows from its text options.
pub struct ReadConfig {
    pub options: ReadOptions,
    pub layouts: Arc<Layouts>,
    /// The tokenizer decodes character references. A parser that has already decoded `&amp;` must therefore write
    /// it as `&amp;` again, or the text would be decoded twice.
    pub escapes_ampersands: bool,
    /// The text is already tokenized, so a tag at the start of a file is probably a token such as `<unk>`.
    pub is_pretokenized: bool,
    /// Each document must go to one thread as a whole.
    pub whole_documents: bool,
    /// Every file is a table, and the text of a row is all of its cells.
    pub whole_rows: bool,
    /// For offsets in `<doc>` files: where the document around that offset starts.
    pub document_starts: OffsetCache,
}
