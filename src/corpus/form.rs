//! Tells what a file is from its name and its first bytes, and refuses what is not text.

use encoding_rs::{Encoding, UTF_8};
use infer::MatcherType;

use super::{InputFormat, ReadOptions};
use crate::base::{Error, Result};
use crate::input::InputFile;

/// What was learned about a file.
pub struct Form {
    pub format: InputFormat,
    pub encoding: &'static Encoding,
    /// The length of the byte order mark.
    pub mark: usize,
}

impl Form {
    pub fn of(file: &InputFile, head: &[u8], options: &ReadOptions) -> Result<Self> {
        let named = options.input_format.or(match &*file.extension().0 {
            "jsonl" | "ndjson" | "json" | "jl" => Some(InputFormat::Jsonl),
            "csv" => Some(InputFormat::Csv),
            "tsv" => Some(InputFormat::Tsv),
            "parquet" | "pq" => Some(InputFormat::Parquet),
            _ => (head.starts_with(b"PAR1") && is_binary(head)).then_some(InputFormat::Parquet),
        });
        if named == Some(InputFormat::Parquet) {
            return Ok(Self { format: InputFormat::Parquet, encoding: UTF_8, mark: 0 });
        }
        if head.starts_with(b"\xFF\xFE\0\0") || head.starts_with(b"\0\0\xFE\xFF") {
            return Err(Error::data("this is UTF-32. Convert it with: iconv -f UTF-32 -t UTF-8"));
        }
        let marked = Encoding::for_bom(head);
        if marked.is_none() {
            refuse_other_kinds(head, options)?;
        }
        let (encoding, mark) = marked.unwrap_or((options.encoding()?.unwrap_or(UTF_8), 0));
        let format = match named {
            Some(format) => format,
            None => format_of_text(&encoding.decode_without_bom_handling(&head[mark..]).0)?,
        };
        Ok(Self { format, encoding, mark })
    }
}

fn is_binary(head: &[u8]) -> bool {
    head.iter().any(|byte| matches!(byte, 0..=8))
}

fn refuse_other_kinds(head: &[u8], options: &ReadOptions) -> Result<()> {
    // Some magic numbers are a word or less ("BM", "MZ"), so the name alone does not convict a text.
    let is_text = |kind: &infer::Type| match kind.extension() {
        "pdf" | "rtf" | "ps" => options.input_format.is_some() && !is_binary(head),
        _ => kind.matcher_type() == MatcherType::Text || !is_binary(head),
    };
    if let Some(kind) = infer::get(head).filter(|kind| !is_text(kind)) {
        let remedy = match (kind.matcher_type(), kind.extension()) {
            (_, "pdf" | "ps") => "Extract its text first (pdftotext does that)",
            (MatcherType::Doc | MatcherType::Book, _) | (_, "rtf" | "epub" | "msi") => {
                "Save it as plain text or CSV first"
            }
            (MatcherType::Archive, _) => "Unpack it, and count the folder",
            _ => "Count only text",
        };
        let (extension, media_type) = (kind.extension(), kind.mime_type());
        return Err(Error::data(format!(
            "this is a {extension} file ({media_type}), not text. {remedy}, or leave it out with --exclude or --skip-bad"
        )));
    }
    if options.encoding.is_none() && head.contains(&0) {
        let zeros = |start: usize| head.iter().skip(start).step_by(2).filter(|&&byte| byte == 0).count();
        let (even, odd) = (zeros(0), zeros(1));
        if even.max(odd) > (head.len() / 200).max(1).max(even.min(odd) * 4) {
            let label = if odd > even { "utf-16le" } else { "utf-16be" };
            return Err(Error::data(format!(
                "this looks like UTF-16 with no byte order mark. If it is, pass --encoding {label}, and if not, --encoding utf-8"
            )));
        }
        if even + odd > (head.len() / 8).max(8) {
            return Err(Error::data(
                "this is full of zero bytes, so it is not text. Leave it out with --exclude or --skip-bad, or pass --encoding utf-8 to count it",
            ));
        }
    }
    Ok(())
}

fn format_of_text(head: &str) -> Result<InputFormat> {
    let start = head.trim_start();
    if start.starts_with("<doc ") {
        return Ok(InputFormat::Wiki);
    }
    let after_declaration =
        start.strip_prefix("<?xml").and_then(|rest| rest.split_once("?>")).map_or(start, |(_, rest)| rest);
    if after_declaration.trim_start().starts_with("<mediawiki") {
        return Err(Error::data(
            "this is a raw MediaWiki XML dump, which is mostly markup. Extract its text with WikiExtractor, and count that",
        ));
    }
    let line = start.split(['\n', '\r']).next().unwrap_or("").trim_end_matches('\u{FFFD}');
    let is_object = line.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
        && serde_json::from_str::<serde::de::IgnoredAny>(line).map_or_else(|error| error.is_eof(), |_| true);
    Ok(if is_object { InputFormat::Jsonl } else { InputFormat::Text })
}
