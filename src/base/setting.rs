//! The settings that an error can name.

use serde::{Deserialize, Serialize};

macro_rules! settings {
    ($($variant:ident, $name:literal, $in_rust:literal;)+) => {
        /// An option of a job or a query, as an [`Error`](crate::Error) names it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("`", $in_rust, "`")] $variant,)+
        }

        impl Setting {
            #[cfg(all(test, feature = "cli"))]
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its name in every interface. The command line's flag has `-` for `_`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            fn rust_item(self) -> &'static str {
                match self {
                    $(Self::$variant => $in_rust,)+
                }
            }
        }
    };
}

settings! {
    FilesFrom, "files_from", "Inputs::files_from";
    Include, "include", "Inputs::include";
    Exclude, "exclude", "Inputs::exclude";

    InputFormat, "input_format", "ReadOptions::input_format";
    TextField, "text_field", "ReadOptions::text_field";
    IdField, "id_field", "ReadOptions::id_field";
    Delimiter, "delimiter", "ReadOptions::delimiter";
    NoQuoting, "no_quoting", "ReadOptions::no_quoting";
    DocPerLine, "doc_per_line", "ReadOptions::doc_per_line";
    Encoding, "encoding", "ReadOptions::encoding";
    Lossy, "lossy", "BadInput::Replace";
    SkipBad, "skip_bad", "BadInput::Skip";

    Pretokenized, "pretokenized", "TextOptions::pretokenized";
    Tokens, "tokens", "TextOptions::tokens";
    Within, "within", "TextOptions::within";
    Language, "language", "TextOptions::language";
    Lowercase, "lowercase", "TextOptions::lowercase";
    Markers, "markers", "TextOptions::markers";
    Unwrap, "unwrap", "TextOptions::unwrap = Some(true)";
    NoUnwrap, "no_unwrap", "TextOptions::unwrap = Some(false)";
    Abbreviations, "abbreviations", "TextOptions::abbreviations";
    Vocab, "vocab", "TextOptions::vocab";

    Orders, "orders", "orders";
    MinCount, "min_count", "min_count";
    Format, "format", "format";
    PerDoc, "per_doc", "Scope::PerDoc";
    OneFileEach, "one_file_each", "Scope::OneFileEach";
    DocFreq, "doc_freq", "Scope::DocFreq";

    Doc, "doc", "Counts::document";
    Docs, "docs", "Counts::for_each_name";
    By, "by", "Ranking";
    Prefix, "prefix", "Counts::extensions";

    Output, "output", "Destination::Folder";
    Parts, "parts", "Destination::Folder::parts";
    Overwrite, "overwrite", "Existing::Replace";

    Memory, "memory", "Resources::memory";
    Threads, "threads", "Resources::threads";
    Tmp, "tmp", "Resources::tmp";
    Patience, "patience", "Resources::patience";
}

impl Setting {
    /// The setting, as a message for Rust callers names it.
    pub(super) fn in_rust(self, value: Option<&str>) -> Option<String> {
        Some(match value {
            Some(value) if self == Self::Docs => format!("`{}` on {value}", self.rust_item()),
            Some(value) => format!("`{}` set to {value}", self.rust_item()),
            None => format!("`{}`", self.rust_item()),
        })
    }
}
