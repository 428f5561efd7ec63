//! Character references, such as `&eacute;` and `&#233;`.

use std::borrow::Cow;

/// More than the length of the longest named reference.
const LONGEST: usize = 40;

/// The text that `reference` stands for. It must include the `&` and the `;`. All names of HTML are known.
pub fn resolve(reference: &str) -> Option<Cow<'static, str>> {
    let Some(number) = reference.strip_prefix("&#") else {
        return std::str::from_utf8(htmlize::ENTITIES.get(reference.as_bytes())?).ok().map(Cow::Borrowed);
    };
    let number = number.strip_suffix(';')?;
    let code = number.strip_prefix(['x', 'X']).map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16));
    Some(String::from(char::from_u32(code.ok()?)?).into())
}

/// Decodes each reference in `text` once. An `&` that does not start a reference is kept.
pub fn decode(mut text: &str) -> Cow<'_, str> {
    let mut plain = String::new();
    while let Some(at) = text.find('&') {
        let size = text.as_bytes()[at..].iter().take(LONGEST).position(|&byte| byte == b';').map_or(1, |end| end + 1);
        let (decoded, size) = resolve(&text[at..at + size]).map_or(("&".into(), 1), |decoded| (decoded, size));
        plain.extend([&text[..at], &decoded]);
        text = &text[at + size..];
    }
    if plain.is_empty() { text.into() } else { (plain + text).into() }
}
