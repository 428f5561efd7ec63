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
            None => format_of_text(&encoding.decode_without_bom_handling(&head[mark..head.len().min(1024)]).0)?,
        };
        let expects_records = options.text_field.is_some() || options.id_field.is_some() || options.delimiter.is_some();
        if expects_records && named.is_none() && format == InputFormat::Text && file.extension().0 != "txt" {
            return Err(Error::data(
                "the options are for records, but nothing tells this file's form. Name it with --input-format, such as csv or jsonl",
            ));
        }
        if format == InputFormat::Jsonl && head[mark..].trim_ascii_start().starts_with(b"[") {
            return Err(Error::data("this is a JSON array, and not JSON Lines. Convert it with: jq -c '.[]'"));
        }
        Ok(Self { format, encoding, mark })
    }
}

fn is_binary(head: &[u8]) -> bool {
    head.iter().copied().min().is_some_and(|least| least <= 8)
}

fn refuse_other_kinds(head: &[u8], options: &ReadOptions) -> Result<()> {
    // Some magic numbers are a word or less ("BM", "MZ"), so they do not convict a text. Only PDF,
    // PostScript and RTF can start with no control byte.
    let is_page = options.input_format.is_none()
        && ["%PDF-", "%!PS", "{\\rtf"].iter().any(|magic| head.starts_with(magic.as_bytes()));
    if !is_page && !is_binary(head) {
        return Ok(());
    }
    if let Some(kind) = infer::get(head).filter(|kind| kind.matcher_type() != MatcherType::Text) {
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
    if options.encoding()?.is_none_or(|encoding| encoding.output_encoding() != UTF_8) {
        // In UTF-16 these are the high bytes of Latin, Greek, Cyrillic, Hebrew and Arabic letters.
        let zeros = |start: usize| head.iter().skip(start).step_by(2).filter(|&&byte| byte <= 6).count();
        let (even, odd) = (zeros(0), zeros(1));
        if even.max(odd) > (head.len() / 200).max(1).max(even.min(odd) * 4) {
            let label = if odd > even { "utf-16le" } else { "utf-16be" };
            return Err(Error::data(format!(
                "this looks like UTF-16 with no byte order mark. If it is, pass --encoding {label}, and if not, --encoding utf-8"
            )));
        }
        if even + odd > (head.len() / 8).max(8) {
            return Err(Error::data(
                "this is full of control bytes, so it is not text. Leave it out with --exclude or --skip-bad, or pass --encoding utf-8 to count it",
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
    let after_name = start.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
    let is_object = after_name.is_some_and(|(name, rest)| !name.contains('\n') && rest.trim_start().starts_with(':'));
    Ok(if is_object { InputFormat::Jsonl } else { InputFormat::Text })
}
