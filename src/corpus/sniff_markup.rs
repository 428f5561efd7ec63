//! Examines the start of a file that may be HTML or XML: whether it is markup, and which encoding it declares.

use encoding_rs::Encoding;
use quick_xml::events::Event;

use super::options::InputFormat;

/// The rest of `start` from its first tag on, after any XML declaration, processing instructions and comments.
pub fn root_element(mut start: &str) -> Option<&str> {
    loop {
        let end = match start.as_bytes() {
            [b'<', b'?', ..] => "?>",
            [b'<', b'!', b'-', b'-', ..] => "-->",
            _ => return start.starts_with('<').then_some(start),
        };
        start = start.split_once(end)?.1.trim_start();
    }
}

pub fn name_of_tag(tag: &str) -> &str {
    tag[1..].split([' ', '\t', '\r', '\n', '>', '/']).next().unwrap_or("")
}

/// Whether markup whose first element is named `root` is HTML, and not XML.
pub fn is_html(start: &str, root: &str) -> bool {
    let is_one_of = |names: &[&str]| names.iter().any(|name| root.eq_ignore_ascii_case(name));
    let is_fragment = !start.starts_with("<?xml ") && is_one_of(&["p", "div", "h1", "h2", "ul", "title"]);
    has_html_doctype(start) || is_one_of(&["html", "head", "body", "meta"]) || is_fragment
}

fn has_html_doctype(start: &str) -> bool {
    let words = root_element(start).unwrap_or("").split(|letter: char| letter.is_whitespace() || letter == '>');
    words.filter(|word| !word.is_empty()).take(2).map(str::to_ascii_lowercase).eq(["<!doctype", "html"])
}

/// Whether a text that starts with the tag at `root` is HTML or XML. Plain text can also start with a tag: a sentence
/// between `<s>` and `</s>`, a chat log that starts with `<alice>`, or Markdown that starts with `<p>`.
pub fn is_markup(start: &str, root: &str, is_plain: bool, is_cut: bool) -> bool {
    let name = name_of_tag(root);
    let is_known = name.eq_ignore_ascii_case("html") || ["TEI", "TEI.2", "teiCorpus", "mediawiki"].contains(&name);
    if is_known || start.starts_with("<?xml ") || has_html_doctype(start) {
        return true;
    }
    let has_namespace = root.split_once('>').is_some_and(|(tag, _)| tag.contains("xmlns"));
    let is_declared = has_namespace || name.eq_ignore_ascii_case("!doctype");
    let is_token = ["s", "unk", "bos", "sos"].iter().any(|token| name.eq_ignore_ascii_case(token));
    (is_declared || !(is_plain || is_token)) && is_one_element(start, is_cut)
}

/// Whether `start` is well-formed, with one root element and no text outside it.
///
/// If `start` is only the beginning of the file (`is_cut`), the root element may still be open. But the `<alice>` of a
/// chat log also looks like an open element. To tell them apart, the root must then have no text of its own, and most
/// elements that have text must have been closed.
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
            // `start` may end inside a tag.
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
/// A page is often converted to UTF-8 and keeps its old declaration. Text in another encoding is almost never valid
/// UTF-8. So if the bytes are valid UTF-8, and not only ASCII, the declaration is ignored.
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
    // We have just read the declaration as ASCII, so the file is not UTF-16 even if it says so.
    declared.map(Encoding::output_encoding)
}
