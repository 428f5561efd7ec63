//! Chooses one document of a per-document result by name.
//!
//! A result stores names with escapes ([`escape_name`]), and lists them in that form. A request is
//! first read in that form too. So `a\tb` is the document with a tab in its name, and `a\\tb` the one with a
//! backslash. Only if no document has that name is the request read as the original, unescaped name.
//!
//! `NAME#2` is the second document that is called `NAME`. If a document is itself called `NAME#2`, that
//! request is ambiguous, and an error. The two are then `NAME#02` and `NAME#2#1`.

use std::sync::Arc;

use super::Counts;
use crate::base::{Message, Result, Setting, in_parallel, message, printable};
use crate::corpus::escape_name;
use crate::result::read::RowRange;

/// The documents that have one name.
struct SameName {
    /// The name as it is stored.
    name: String,
    /// How many are in each part.
    by_part: Vec<u64>,
}

impl SameName {
    fn count(&self) -> u64 {
        self.by_part.iter().sum()
    }
}

/// Undoes the additional escapes with which a name is shown on a terminal: `\x7f`, and those like `\u{9b}`.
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
    pub(super) fn find_document(&self, request: &[u8]) -> Result<RowRange> {
        let whole = self.documents_named(request)?;
        let numbered = match split_number(request) {
            Some((name, number)) => self.documents_named(name)?.map(|same_name| (same_name, number)),
            None => None,
        };
        let exists = |(same_name, number): &(SameName, u64)| (1..=same_name.count()).contains(number);
        let shown = String::from_utf8_lossy(request);
        Err(match (whole, numbered) {
            (None, Some(numbered)) if exists(&numbered) => return self.nth(&numbered.0, numbered.1),
            (Some(whole), Some(numbered)) if exists(&numbered) => {
                let (SameName { name, .. }, number) = &numbered;
                let (literal, nth) = (self.selector(&whole.name, 1)?, self.selector(name, *number)?);
                self.error(format!("the name \"{shown}\" is ambiguous"))
                    .remedy(message!["choose the document with that name with ", literal])
                    .remedy(message![format!("choose number {number} of those named \"{name}\" with "), nth])
            }
            (Some(whole), _) if whole.count() == 1 => return self.nth(&whole, 1),
            (Some(whole), _) => {
                let (first, last) = (self.selector(&whole.name, 1)?, self.selector(&whole.name, whole.count())?);
                self.error(format!("the name \"{shown}\" is ambiguous: {} documents have it", whole.count()))
                    .remedy(message!["choose one with ", first, " to ", last, ", in the order of the input"])
            }
            (None, _) => self
                .error(format!("no document is named \"{shown}\""))
                .remedy(message!["list the names with ", Setting::Docs.set_to(self.folder().display())]),
        })
    }

    /// The documents with this name, if there are any: the name is read as a stored one, or else as unescaped.
    fn documents_named(&self, request: &[u8]) -> Result<Option<SameName>> {
        let printed = str::from_utf8(request).ok().filter(|text| !text.contains(|c| c < ' '));
        let mut names =
            Vec::from_iter(printed.into_iter().flat_map(|text| [text.to_owned(), without_terminal_escapes(text)]));
        names.push(escape_name(request));
        names.dedup();
        let mut found = names.into_iter().map(|name| self.stored_as(name)).collect::<Result<Vec<_>>>()?;
        found.retain(|same_name| same_name.count() > 0);
        if let [taken, other, ..] = &found[..] {
            log::warn!(
                "\"{}\" is read with its escapes, as the result lists its names. The name with a backslash in it is listed as {}",
                printable(&taken.name),
                printable(&other.name)
            );
        }
        Ok(found.into_iter().next())
    }

    fn stored_as(&self, name: String) -> Result<SameName> {
        let by_part = in_parallel(&self.spans, |range| {
            let mut documents = range.part.documents()?;
            (0..documents.count()).map(|document| documents.is_named(document, &name).map(u64::from)).sum()
        })?;
        Ok(SameName { name, by_part })
    }

    /// The rows of the document with this number, from 1, among those with the same name.
    fn nth(&self, same_name: &SameName, mut number: u64) -> Result<RowRange> {
        for (range, &in_part) in self.spans.iter().zip(&same_name.by_part) {
            if number > in_part {
                number -= in_part;
                continue;
            }
            let mut documents = range.part.documents()?;
            for document in 0..documents.count() {
                number -= u64::from(documents.is_named(document, &same_name.name)?);
                if number == 0 {
                    let rows = documents.first_row(document)?..documents.first_row(document + 1)?;
                    return Ok(RowRange::new(Arc::clone(&range.part), rows));
                }
            }
        }
        unreachable!("the documents were counted in the same files")
    }

    /// The request that chooses the document with this stored name and number, and no other. Zeros are put
    /// before the number until no document has the whole request as its name.
    fn selector(&self, name: &str, number: u64) -> Result<Message> {
        let mut digits = number.to_string();
        while self.documents_named(format!("{name}#{digits}").as_bytes())?.is_some() {
            digits.insert(0, '0');
        }
        Ok(Setting::Doc.set_to(format!("{name}#{digits}")))
    }
}
