//! Chooses the fields of a record that hold its text and its name.
//!
//! A field is named by a path: `meta.url` is the field `url` of the record in `meta`, and
//! `messages[].content` is the field `content` of each item of the list in `messages`.

use super::options::ReadOptions;
use crate::base::{Error, Result, Setting, message};

/// The separator between the items of a list. Each item becomes a paragraph of the document.
pub const BETWEEN_ITEMS: &[u8] = b"\n\n";

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldType {
    /// Strings, which can be a text or a name.
    Text,
    /// Numbers, dates and the like, which can be a name.
    Value,
    Other,
}

/// A field that has no nested fields.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column {
    pub path: String,
    pub field_type: FieldType,
}

/// The path of the field `name` in the record at `path`.
pub fn child_path(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

/// What a field is used for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldRole {
    Text,
    Id,
}

impl FieldRole {
    fn accepts(self, field_type: FieldType) -> bool {
        field_type == FieldType::Text || (self == Self::Id && field_type == FieldType::Value)
    }

    /// The error for a record in which the chosen field is missing or has the wrong type. It lists the `columns`
    /// that could be chosen instead.
    pub fn error(self, options: &ReadOptions, columns: &[Column]) -> Error {
        let (name, setting, wanted) = match self {
            Self::Text => (options.text_field(), Setting::TextField, "text"),
            Self::Id => (options.id_field(), Setting::IdField, "a string, number or date"),
        };
        let is_nested = |rest: &str| rest.is_empty() || rest.starts_with(['.', '[']);
        let exists = columns.iter().any(|column| column.path.strip_prefix(name).is_some_and(is_nested));
        let error = Error::data(match exists {
            true => format!("the field {name:?} does not hold {wanted}"),
            false => format!("there is no field {name:?}"),
        });
        // The chosen path may hold text in some items of a list. It has just failed, so do not suggest it.
        let is_other = |path: &str| !path.is_empty() && !matches!(path.strip_prefix(name), Some("" | "[]"));
        let usable: Vec<_> =
            columns.iter().filter(|column| self.accepts(column.field_type) && is_other(&column.path)).collect();
        if usable.is_empty() {
            return error.remedy(format!("check that this is the right input (no other field holds {wanted})"));
        }
        let mut paths: Vec<_> = usable.iter().take(40).map(|column| quoted(&column.path)).collect();
        if usable.len() > paths.len() {
            paths.push(format!("and {} more", usable.len() - paths.len()));
        }
        let error = error.remedy(message!["choose one of these with ", setting, ": ", paths.join(", ")]);
        // A program that has no setting for the field always reads the default one.
        match self == Self::Text && options.text_field.is_none() {
            true => error.remedy(format!("store the text in a field named {name:?}")),
            false => error,
        }
    }
}

/// Quotes a path so that it can be pasted into a shell.
fn quoted(path: &str) -> String {
    format!("'{}'", path[..path.floor_char_boundary(200)].replace('\'', r"'\''"))
}

/// The indexes of the text and of the id in `columns`.
pub fn find_columns(columns: &[Column], options: &ReadOptions) -> Result<(usize, Option<usize>)> {
    let paths: Vec<_> = columns.iter().map(|column| column.path.clone()).collect();
    let find = |role: FieldRole, name: &str| {
        // A list of strings can be named without its brackets.
        let found = find_column(&paths, name).or_else(|| find_column(&paths, &format!("{name}[]")));
        found.filter(|&at| role.accepts(columns[at].field_type)).ok_or_else(|| role.error(options, columns))
    };
    let text = find(FieldRole::Text, options.text_field())?;
    if paths[text + 1..].contains(&paths[text]) {
        return Err(duplicate_column(&paths[text]));
    }
    let id = find(FieldRole::Id, options.id_field());
    Ok((text, if options.id_field.is_some() { Some(id?) } else { id.ok() }))
}

/// The index of a column. If no name matches exactly, case and surrounding spaces are ignored, because a spreadsheet's
/// header often differs in those.
pub fn find_column(columns: &[String], name: &str) -> Option<usize> {
    let exact = columns.iter().position(|column| column == name);
    exact.or_else(|| columns.iter().position(|column| column.trim().eq_ignore_ascii_case(name.trim())))
}

/// The error for a header in which `name` is ambiguous.
pub fn duplicate_column(name: &str) -> Error {
    Error::data(format!("two columns are named {name:?}")).remedy("rename one of them")
}
