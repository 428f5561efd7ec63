//! Chooses one document of a per-document result by name.
//!
//! A result stores names with escapes ([`escape_name`]), and `info --docs` prints them so. A request is
//! read in that form first. So `a\tb` is the document with a tab in its name, and `a\\tb` the one with a
//! backslash. Only if no document has that name is the request read as the original, unescaped name.
//!
//! `NAME#2` is the second document that is called `NAME`. If a document is itself called `NAME#2`, that
//! request is ambiguous, and an error. The two are then `NAME#02` and `NAME#2#1`.

use std::sync::Arc;

use super::Counts;
use crate::base::{Result, in_parallel, printable};
use crate::corpus::escape_name;
use crate::result::read::Span;

/// The documents that have one name.
struct Namesakes {
    /// The name as it is stored.
    name: String,
    /// How many are in each part.
    by_part: Vec<u64>,
}

impl Namesakes {
    fn count(&self) -> u64 {
        self.by_part.iter().sum()
    }
}

/// `text` as one word of a shell command.
fn shell_word(text: &str) -> String {
    shlex::try_quote(&printable(text)).expect("printable text has no NUL").into_owned()
}

/// Undoes the escapes that a terminal gets on top of the stored ones: `\x7f`, and those like `\u{9b}`.
fn without_terminal_escapes(shown: &str) -> String {
    let unicode = |text: &str| {
        let (digits, _) = text.strip_prefix("\\u{")?.split_once('}')?;
        Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, digits.len() + "\\u{}".len()))
    };
    let (mut stored, mut rest) = (String::new(), shown);
    while let Some(first) = rest.chars().next() {
        let (character, size) = if rest.starts_with("\\\\") {
            stored.push('\\');
            ('\\', 2)
        } else if rest.starts_with("\\x7f") {
            ('\x7f', 4)
        } else {
            unicode(rest)
                .filter(|&(character, size)| printable(&character.to_string()) == rest[..size])
                .unwrap_or((first, first.len_utf8()))
        };
        stored.push(character);
        rest = &rest[size..];
    }
    stored
}

/// Splits `NAME#2` into the name and the number.
fn split_number(request: &[u8]) -> Option<(&[u8], u64)> {
    let (name, suffix) = request.split_at(memchr::memrchr(b'#', request)?);
    let digits = str::from_utf8(&suffix[1..]).ok().filter(|digits| !digits.starts_with('+'))?;
    Some((name, digits.parse().ok()?))
}

impl Counts {
    /// The rows of the one document that `request` names.
    pub(super) fn find_document(&self, request: &[u8]) -> Result<Span> {
        let whole = self.namesakes(request)?;
        let numbered = match split_number(request) {
            Some((name, number)) => self.namesakes(name)?.map(|namesakes| (namesakes, number)),
            None => None,
        };
        let exists = |(namesakes, number): &(Namesakes, u64)| (1..=namesakes.count()).contains(number);
        let shown = String::from_utf8_lossy(request);
        let problem = match (whole, numbered) {
            (None, Some(numbered)) if exists(&numbered) => return self.nth(&numbered.0, numbered.1),
            (Some(whole), Some(numbered)) if exists(&numbered) => {
                let (Namesakes { name, .. }, number) = &numbered;
                format!(
                    "the name \"{shown}\" is ambiguous. For the document with that name, use {}. For number {number} of those named \"{name}\", use {}",
                    self.flag_for(&whole.name, 1)?,
                    self.flag_for(name, *number)?
                )
            }
            (Some(whole), _) if whole.count() == 1 => return self.nth(&whole, 1),
            (Some(whole), _) => format!(
                "the name \"{shown}\" is ambiguous: {} documents have it. Choose one with {} to {}, in the order of the input",
                whole.count(),
                self.flag_for(&whole.name, 1)?,
                self.flag_for(&whole.name, whole.count())?
            ),
            (None, _) => format!(
                "no document is named \"{shown}\". To list the names, run: tallygram info --docs -- {}",
                shell_word(&self.folder().to_string_lossy())
            ),
        };
        Err(self.error(problem))
    }

    /// The documents with this name, if there are any: read as `info --docs` prints it, or else unescaped.
    fn namesakes(&self, request: &[u8]) -> Result<Option<Namesakes>> {
        let printed = str::from_utf8(request).ok().filter(|text| !text.contains(|c| c < ' '));
        let mut names =
            Vec::from_iter(printed.into_iter().flat_map(|text| [text.to_owned(), without_terminal_escapes(text)]));
        names.push(escape_name(request));
        names.dedup();
        let mut found = names.into_iter().map(|name| self.stored_as(name)).collect::<Result<Vec<_>>>()?;
        found.retain(|namesakes| namesakes.count() > 0);
        if let [taken, other, ..] = &found[..] {
            log::warn!(
                "\"{}\" is read with its escapes, as info --docs prints names. For the name with a backslash in it, use --doc {}",
                printable(&taken.name),
                shell_word(&other.name)
            );
        }
        Ok(found.into_iter().next())
    }

    fn stored_as(&self, name: String) -> Result<Namesakes> {
        let by_part = in_parallel(&self.spans, |span| {
            let mut documents = span.part.documents()?;
            (0..documents.count()).map(|document| documents.is_named(document, &name).map(u64::from)).sum()
        })?;
        Ok(Namesakes { name, by_part })
    }

    /// The rows of the document with this number, from 1, among its namesakes.
    fn nth(&self, namesakes: &Namesakes, mut number: u64) -> Result<Span> {
        for (span, &in_part) in self.spans.iter().zip(&namesakes.by_part) {
            if number > in_part {
                number -= in_part;
                continue;
            }
            let mut documents = span.part.documents()?;
            for document in 0..documents.count() {
                number -= u64::from(documents.is_named(document, &namesakes.name)?);
                if number == 0 {
                    let rows = documents.first_row(document)?..documents.first_row(document + 1)?;
                    return Ok(Span::new(Arc::clone(&span.part), rows));
                }
            }
        }
        unreachable!("the namesakes were counted in the same files")
    }

    /// The flag that chooses the document with this stored name and number, and no other. Zeros are put
    /// before the number until no document has the whole request as its name.
    fn flag_for(&self, name: &str, number: u64) -> Result<String> {
        let mut digits = number.to_string();
        while self.namesakes(format!("{name}#{digits}").as_bytes())?.is_some() {
            digits.insert(0, '0');
        }
        Ok(format!("--doc {}", shell_word(&format!("{name}#{digits}"))))
    }
}
