//! The entities that an XML file declares for itself, and the limits on expanding them.
//!
//! An entity may use others, so a small file can expand to terabytes. Entities in other files are never read.

use std::collections::HashMap;
use std::sync::Arc;

use crate::corpus::problem::Problem;

/// How many entities may be open inside each other.
const MOST_DEPTH: usize = 16;
/// Entities may give this many bytes, and so many more for each byte of the file that was read.
const FREE_BYTES: u64 = 1 << 20;
const BYTES_FOR_EACH_BYTE: u64 = 10;

#[derive(Default)]
pub struct Entities {
    declared: HashMap<String, Arc<str>>,
    expanded: u64,
}

impl Entities {
    /// Takes each `<!ENTITY name "text">` from the inside of a `<!DOCTYPE …>`.
    pub fn declare(&mut self, mut doctype: &str) {
        while let Some((_, rest)) = doctype.split_once("<!") {
            doctype = rest;
            if rest.starts_with("--") {
                doctype = rest.split_once("-->").map_or("", |(_, rest)| rest);
            } else if let Some((name, rest)) =
                rest.strip_prefix("ENTITY").and_then(|rest| rest.trim_start().split_once([' ', '\t', '\r', '\n', '<']))
                && let Some(quote @ ('"' | '\'')) = rest.trim_start().chars().next()
            {
                let (text, rest) = rest.trim_start()[1..].split_once(quote).unwrap_or_default();
                // The first declaration counts.
                self.declared.entry(name.to_owned()).or_insert_with(|| text.into());
                doctype = rest;
            }
        }
    }

    /// The markup that a declared entity stands for. It is used inside `depth` others, after `read` bytes of the file.
    pub fn expand(&mut self, name: &str, depth: usize, read: u64) -> Result<Option<Arc<str>>, Problem> {
        let Some(text) = self.declared.get(name) else { return Ok(None) };
        // An entity with no text takes time too.
        self.expanded += text.len() as u64 + 8;
        let limit = match () {
            () if depth >= MOST_DEPTH => format!("are nested deeper than the limit of {MOST_DEPTH}"),
            () if self.expanded > FREE_BYTES + BYTES_FOR_EACH_BYTE * read => {
                format!("expand beyond the limit of 1 MiB and {BYTES_FOR_EACH_BYTE} times the file's size")
            }
            () => return Ok(Some(Arc::clone(text))),
        };
        Err(Problem::new(format!("entities {limit}"), "Check the entities that the file declares in its DOCTYPE"))
    }
}
