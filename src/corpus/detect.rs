//! Detects the form and the encoding of a file, from its name and its first bytes.

use encoding_rs::{Encoding, UTF_8};

use super::config::ReadConfig;
use super::form::{Form, Signature};
use super::forms::{FORMS, form_of, json, subtitles, vertical};
use super::options::{InputFormat, ReadOptions};
use super::properties::Charset;
use super::sniff_markup::{is_html, is_markup, name_of_tag, root_element};
use super::{doc_tags, refuse};
use crate::base::{Error, Result, Setting, message};
use crate::store::input::{HEAD_BYTES, InputFile};

/// These extensions suggest plain text, but do not name a form: the content may still show another one.
const PLAIN_EXTENSIONS: [&str; 4] = ["txt", "text", "md", "markdown"];

/// What was detected about a file.
pub struct Detection {
    pub form: &'static Form,
    /// The encoding that a byte order mark or the options name.
    pub encoding: Option<&'static Encoding>,
    /// The length of the byte order mark, or 0.
    pub byte_order_mark: usize,
    /// Neither an option, the extension nor an XML declaration names the form.
    pub is_guessed: bool,
}

/// The form that the options name, or else the file's extension.
pub fn named_form(file: &InputFile, options: &ReadOptions) -> Option<&'static Form> {
    options.input_format.map(form_of).or_else(|| {
        let extension = file.extension().0;
        // A corpus may be millions of small text files, so avoid searching the table for each.
        if PLAIN_EXTENSIONS.contains(&&*extension) {
            return None;
        }
        FORMS.iter().copied().find(|form| form.properties.extensions.contains(&&*extension))
    })
}

impl Detection {
    /// Detects the form of `file`, which starts with `head` after decompression. The first of these decides: the
    /// options, a magic number, the extension, and the text.
    pub fn of(file: &InputFile, head: &[u8], config: &ReadConfig) -> Result<Self> {
        let options = &config.options;
        refuse::lfs_pointer(head)?;
        let named = named_form(file, options);
        let has_magic = |form: &&Form| matches!(form.signature, Signature::Magic(test) if test(head));
        let by_magic = FORMS.iter().copied().find(has_magic).filter(|_| options.input_format.is_none());
        if let Some(form) = by_magic.or(named).filter(|form| form.properties.charset == Charset::AlwaysUtf8) {
            return Ok(Self { form, encoding: None, byte_order_mark: 0, is_guessed: false });
        }
        if head.starts_with(b"\xFF\xFE\0\0") || head.starts_with(b"\0\0\xFE\xFF") {
            return Err(Error::data("this is UTF-32").remedy("convert it with: iconv -f UTF-32 -t UTF-8"));
        }
        let (encoding, byte_order_mark) = match Encoding::for_bom(head) {
            Some((encoding, length)) => (Some(encoding), length),
            None => refuse::non_text(head, options).and_then(|()| Ok((options.encoding()?, 0)))?,
        };
        let text = encoding.unwrap_or(UTF_8).decode_without_bom_handling(&head[byte_order_mark..]).0;
        let (start, extension) = (text.trim_start(), file.extension().0);
        let format = match by_magic.or(named).map(|form| form.properties.format) {
            Some(format) if options.input_format.is_some() => format,
            // These extensions are also used for related forms.
            Some(format @ (InputFormat::Json | InputFormat::Jsonl)) => json::kind(start, format == InputFormat::Jsonl),
            Some(InputFormat::Srt) if subtitles::is_vtt(start) => InputFormat::Vtt,
            Some(InputFormat::Xml) => format_of_xml(start)?,
            Some(format) => format,
            None => {
                let is_plain = config.is_pretokenized || PLAIN_EXTENSIONS.contains(&&*extension);
                format_of_text(start, is_plain, head.len() >= HEAD_BYTES)?
            }
        };
        let expects_records = options.text_field.is_some() || options.id_field.is_some() || options.delimiter.is_some();
        if expects_records && named.is_none() && format == InputFormat::Text && extension != "txt" && !start.is_empty()
        {
            return Err(Error::data("the options are for records, but the form of this file cannot be detected")
                .remedy(message!["name it with ", Setting::InputFormat, ", such as csv or jsonl"])
                .remedy("give the file the extension of its form (.txt for plain text)"));
        }
        let form = form_of(if config.whole_rows && format == InputFormat::Text { InputFormat::Csv } else { format });
        Ok(Self { form, encoding, byte_order_mark, is_guessed: named.is_none() && !start.starts_with("<?xml ") })
    }
}

/// The form of a file whose name does not give one. `is_plain` says that its name or the options suggest plain
/// text, and `is_cut` that the file continues after `start`.
fn format_of_text(start: &str, is_plain: bool, is_cut: bool) -> Result<InputFormat> {
    // The forms that start with a tag resemble each other, so the order of these tests matters.
    Ok(match start {
        _ if vertical::is_likely(start) => InputFormat::Vertical,
        _ if doc_tags::opens_document(start.as_bytes()) => InputFormat::Wiki,
        _ if start.starts_with('<') => match root_element(start) {
            Some(root) if is_markup(start, root, is_plain, is_cut) => format_of_xml(start)?,
            _ if start.starts_with("<?xml ") => InputFormat::Xml,
            _ => InputFormat::Text,
        },
        _ if json::is_likely(start) => json::kind(start, false),
        _ => FORMS
            .iter()
            .find(|form| matches!(form.signature, Signature::Text(test) if test(start)))
            .map_or(InputFormat::Text, |form| form.properties.format),
    })
}

/// The form of a file that has the extension of XML, or starts like XML.
fn format_of_xml(start: &str) -> Result<InputFormat> {
    let root = root_element(start).map_or("", name_of_tag);
    // In the output of WikiExtractor, text and not another element follows the opening tag.
    let after_tag = start.split_once('>').map_or("", |(_, rest)| rest.trim_start());
    let has_markup = after_tag.starts_with('<') && !after_tag.starts_with(doc_tags::CLOSING_LINE);
    Ok(match root {
        "mediawiki" => {
            return Err(Error::data("this is a raw MediaWiki XML dump, which is mostly markup")
                .remedy("extract its text with WikiExtractor, and count that"));
        }
        _ if vertical::is_likely(start) => InputFormat::Vertical,
        _ if start.starts_with("<doc ") && !has_markup => InputFormat::Wiki,
        _ if is_html(start, root) => InputFormat::Html,
        _ => InputFormat::Xml,
    })
}
