//! The entities that an XML file declares for itself, and the limits on expanding them.
//!
//! An entity may refer to others, so a small file could expand to terabytes. External entities are never read.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::{Error, Result};

/// How deeply entities may be nested.
const MAX_DEPTH: usize = 16;
/// Entities may expand to `FREE_BYTES`, plus `BYTES_FOR_EACH_BYTE` for each byte of the file that has been read.
const FREE_BYTES: u64 = 1 << 20;
const BYTES_FOR_EACH_BYTE: u64 = 10;

#[derive(Default)]
pub struct Entities {
    declared: HashMap<String, Arc<str>>,
    expanded: u64,
}

impl Entities {
    /// Records each `<!ENTITY name "text">` in the content of a `<!DOCTYPE …>`.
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
                // If an entity is declared twice, XML uses the first declaration.
                self.declared.entry(name.to_owned()).or_insert_with(|| text.into());
                doctype = rest;
            }
        }
    }

    /// The markup that an entity stands for, if it is declared. The reference is nested in `depth` other entities, and
    /// `read` bytes of the file have been read.
    pub fn expand(&mut self, name: &str, depth: usize, read: u64) -> Result<Option<Arc<str>>> {
        let Some(text) = self.declared.get(name) else { return Ok(None) };
        // Expanding an empty entity also takes time, so each reference has a fixed cost.
        self.expanded += text.len() as u64 + 8;
        let limit = match () {
            () if depth >= MAX_DEPTH => format!("are nested deeper than the limit of {MAX_DEPTH}"),
            () if self.expanded > FREE_BYTES + BYTES_FOR_EACH_BYTE * read => {
                format!("expand beyond the limit of 1 MiB and {BYTES_FOR_EACH_BYTE} times the file's size")
            }
            () => return Ok(Some(Arc::clone(text))),
        };
        Err(Error::data(format!("entities {limit}")).remedy("check the entities that the file declares in its DOCTYPE"))
    }
}
