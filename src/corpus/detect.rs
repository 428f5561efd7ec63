//! Detects what a file is, from its name and its first bytes.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;

use super::forms::{arrow_batches, conllu, json, subtitles, vertical, wet, wiki};
use super::problem::Problem;
use super::{InputFormat, ReadOptions, refuse};
use crate::store::input::{HEAD_BYTES, InputFile};

/// What was learned about a file.
pub struct Form {
    pub format: InputFormat,
    /// What a byte order mark or the options say.
    pub encoding: Option<&'static Encoding>,
    /// The length of the byte order mark.
    pub mark: usize,
    /// Neither an option, the extension nor an XML declaration names the form.
    pub is_guessed: bool,
}

impl InputFormat {
    /// The form that the options or the file's extension name.
    pub(super) fn named(file: &InputFile, options: &ReadOptions) -> Option<Self> {
        options.input_format.or_else(|| {
            Some(match &*file.extension().0 {
                "jsonl" | "ndjson" | "jl" => Self::Jsonl,
                "json" => Self::Json,
                "csv" => Self::Csv,
                "tsv" => Self::Tsv,
                "parquet" | "pq" => Self::Parquet,
                "arrow" | "arrows" | "feather" => Self::Arrow,
                "wet" | "warc" | "wat" => Self::Wet,
                "html" | "htm" | "xhtml" => Self::Html,
                "xml" | "tei" => Self::Xml,
                "srt" => Self::Srt,
                "vtt" => Self::Vtt,
                "conllu" | "conllup" => Self::Conllu,
                "vert" | "vrt" | "vertical" => Self::Vertical,
                _ => return None,
            })
        })
    }
}

impl Form {
    pub fn of(file: &InputFile, head: &[u8], options: &ReadOptions, is_pretokenized: bool) -> Result<Self, Problem> {
        refuse::lfs_pointer(head)?;
        let named = InputFormat::named(file, options);
        let by_magic = match head {
            _ if options.input_format.is_some() => None,
            [b'P', b'A', b'R', b'1', ..] if refuse::is_binary(head) => Some(InputFormat::Parquet),
            _ if arrow_batches::has_magic(head) => Some(InputFormat::Arrow),
            _ if wet::has_magic(head) => Some(InputFormat::Wet),
            _ => None,
        };
        // These forms count bytes, and their text is always UTF-8.
        if let Some(format) = by_magic.or(named).filter(|&format| format.is_columnar() || format == InputFormat::Wet) {
            return Ok(Self { format, encoding: None, mark: 0, is_guessed: false });
        }
        if head.starts_with(b"\xFF\xFE\0\0") || head.starts_with(b"\0\0\xFE\xFF") {
            return Err(Problem::new("this is UTF-32", "Convert it with: iconv -f UTF-32 -t UTF-8"));
        }
        let (encoding, mark) = match Encoding::for_bom(head) {
            Some((encoding, mark)) => (Some(encoding), mark),
            None => refuse::other_kinds(head, options).and_then(|()| Ok((options.encoding()?, 0)))?,
        };
        let text = encoding.unwrap_or(UTF_8).decode_without_bom_handling(&head[mark..]).0;
        let (start, extension) = (text.trim_start(), file.extension().0);
        let format = match named {
            Some(format) if options.input_format.is_some() => format,
            Some(format @ (InputFormat::Json | InputFormat::Jsonl)) => json::kind(start, format == InputFormat::Jsonl),
            Some(InputFormat::Srt) if subtitles::is_vtt(start) => InputFormat::Vtt,
            Some(InputFormat::Xml) => format_of_xml(start)?,
            Some(format) => format,
            None => {
                let is_plain = is_pretokenized || ["txt", "text", "md", "markdown"].contains(&&*extension);
                format_of_text(start, is_plain, head.len() >= HEAD_BYTES)?
            }
        };
        let expects_records = options.text_field.is_some() || options.id_field.is_some() || options.delimiter.is_some();
        if expects_records && named.is_none() && format == InputFormat::Text && extension != "txt" && !start.is_empty()
        {
            return Err(Problem::new(
                "the options are for records, but this file's form cannot be detected",
                "Name it with --input-format, such as csv or jsonl. If it is plain text, rename it to .txt",
            ));
        }
        Ok(Self { format, encoding, mark, is_guessed: named.is_none() && !start.starts_with("<?xml ") })
    }
}

/// The form of a file whose name does not give one. `is_plain` says that its name or the options
/// suggest plain text, and `is_cut` that the file goes on after `start`.
fn format_of_text(start: &str, is_plain: bool, is_cut: bool) -> Result<InputFormat, Problem> {
    Ok(match start {
        _ if vertical::is_likely(start) => InputFormat::Vertical,
        _ if wiki::opens_document(start.as_bytes()) => InputFormat::Wiki,
        _ if start.starts_with('<') => match root_element(start) {
            Some(root) if is_markup(start, root, is_plain, is_cut) => format_of_xml(start)?,
            _ if start.starts_with("<?xml ") => InputFormat::Xml,
            _ => InputFormat::Text,
        },
        _ if json::is_likely(start) => json::kind(start, false),
        _ if subtitles::is_vtt(start) => InputFormat::Vtt,
        _ if subtitles::is_srt(start) => InputFormat::Srt,
        _ if conllu::is_likely(start) => InputFormat::Conllu,
        _ => InputFormat::Text,
    })
}

/// The form of a file that is named or starts like XML.
fn format_of_xml(start: &str) -> Result<InputFormat, Problem> {
    let root = root_element(start).map_or("", name_of_tag);
    // WikiExtractor's form has text and no markup after its opening tag.
    let after_tag = start.split_once('>').map_or("", |(_, rest)| rest.trim_start());
    let has_markup = after_tag.starts_with('<') && !after_tag.starts_with(wiki::CLOSING_LINE);
    Ok(match root {
        "mediawiki" => {
            return Err(Problem::new(
                "this is a raw MediaWiki XML dump, which is mostly markup",
                "Extract its text with WikiExtractor, and count that",
            ));
        }
        _ if vertical::is_likely(start) => InputFormat::Vertical,
        _ if start.starts_with("<doc ") && !has_markup => InputFormat::Wiki,
        _ if starts_like_html(start) || is_html_root(root) => InputFormat::Html,
        _ if !start.starts_with("<?xml ") && is_html_fragment(root) => InputFormat::Html,
        _ => InputFormat::Xml,
    })
}

/// `start` from its first tag on, after any XML declaration, instructions and comments.
fn root_element(mut start: &str) -> Option<&str> {
    loop {
        let end = match start.as_bytes() {
            [b'<', b'?', ..] => "?>",
            [b'<', b'!', b'-', b'-', ..] => "-->",
            _ => return start.starts_with('<').then_some(start),
        };
        start = start.split_once(end)?.1.trim_start();
    }
}

fn name_of_tag(tag: &str) -> &str {
    tag[1..].split([' ', '\t', '\r', '\n', '>', '/']).next().unwrap_or("")
}

fn is_html_root(name: &str) -> bool {
    ["html", "head", "body", "meta"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

fn is_html_fragment(name: &str) -> bool {
    ["p", "div", "h1", "h2", "ul", "title"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

fn starts_like_html(start: &str) -> bool {
    let words = root_element(start).unwrap_or("").split(|letter: char| letter.is_whitespace() || letter == '>');
    words.filter(|word| !word.is_empty()).take(2).map(str::to_ascii_lowercase).eq(["<!doctype", "html"])
}

/// Whether a text that starts with the tag at `root` is HTML or XML. It may also be a sentence
/// between `<s>` and `</s>`, a chat log that starts with `<alice>`, or Markdown that starts with `<p>`.
fn is_markup(start: &str, root: &str, is_plain: bool, is_cut: bool) -> bool {
    let name = name_of_tag(root);
    let is_known = name.eq_ignore_ascii_case("html") || ["TEI", "TEI.2", "teiCorpus", "mediawiki"].contains(&name);
    if is_known || start.starts_with("<?xml ") || starts_like_html(start) {
        return true;
    }
    let has_namespace = root.split_once('>').is_some_and(|(tag, _)| tag.contains("xmlns"));
    let is_declared = has_namespace || name.eq_ignore_ascii_case("!doctype");
    let is_token = ["s", "unk", "bos", "sos"].iter().any(|token| name.eq_ignore_ascii_case(token));
    (is_declared || !(is_plain || is_token)) && is_one_element(start, is_cut)
}

/// Whether `start` is well-formed, with one root element and no text outside it.
///
/// If it is cut, the root may still be open. But so is `<alice>` in a chat log. The root must then
/// have no text of its own, and the elements with text must not just pile up without end tags.
fn is_one_element(start: &str, is_cut: bool) -> bool {
    let mut reader = quick_xml::Reader::from_str(start);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    // Whether each open element has text of its own.
    let (mut open, mut closed) = (Vec::new(), 0);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let is_name =
                    tag.local_name().into_inner().starts_with(|first: char| first.is_alphabetic() || first == '_');
                if !is_name || (open.is_empty() && closed > 0) {
                    return false;
                }
                open.push(false);
            }
            Ok(Event::End(_)) => closed += usize::from(open.pop().is_some()),
            Ok(Event::Text(text)) if text.trim_ascii().is_empty() => {}
            Ok(Event::Text(_) | Event::CData(_) | Event::GeneralRef(_)) => match open.last_mut() {
                Some(has_text) => *has_text = true,
                None => return false,
            },
            Ok(Event::Eof) => break,
            Ok(_) => {}
            // The cut may be inside a tag.
            Err(quick_xml::Error::Syntax(_)) if is_cut => break,
            Err(_) => return false,
        }
    }
    match open.split_first() {
        None => closed > 0,
        Some((root_has_text, inner)) => {
            is_cut && !root_has_text && inner.iter().filter(|&&has_text| has_text).count() <= closed + 1
        }
    }
}

/// The encoding that HTML or XML declares in `start`.
///
/// A page is often saved again as UTF-8 with its old declaration. Text in another encoding is almost
/// never valid UTF-8, so bytes that are valid, and are not just ASCII, overrule the declaration.
pub fn declared_encoding(start: &[u8], format: InputFormat) -> Option<&'static Encoding> {
    let is_utf8 = std::str::from_utf8(start).map_or_else(|bad| bad.error_len().is_none(), |_| true);
    if is_utf8 && start.utf8_chunks().next().is_some_and(|chunk| !chunk.valid().is_ascii()) {
        return None;
    }
    let label_after = |tag: &[u8], key: &[u8]| {
        let tag = tag[..memchr::memchr(b'>', &tag[..tag.len().min(1024)])?].to_ascii_lowercase();
        let value = tag[memchr::memmem::find(&tag, key)? + key.len()..].trim_ascii_start().strip_prefix(b"=")?;
        Encoding::for_label_no_replacement(value.split(|byte| b"\"'; /?".contains(byte)).find(|word| !word.is_empty())?)
    };
    let in_xml = start.trim_ascii_start().strip_prefix(b"<?xml").and_then(|tag| label_after(tag, b"encoding"));
    let in_meta = || {
        let tags = memchr::memchr_iter(b'<', start).map(|at| &start[at..]);
        let mut metas = tags.filter(|tag| tag.get(..5).is_some_and(|name| name.eq_ignore_ascii_case(b"<meta")));
        metas.find_map(|tag| label_after(tag, b"charset"))
    };
    let declared = in_xml.or_else(|| if format == InputFormat::Html { in_meta() } else { None });
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}
