//! Chooses the fields of a record that hold its text and its name.
//!
//! A field is named by a path: `meta.url` is the field `url` of the record in `meta`, and
//! `messages[].content` is the field `content` of each item of the list in `messages`.

use super::ReadOptions;
use super::problem::Problem;

/// What stands between the items of a list, which are paragraphs of one document.
pub const BETWEEN_ITEMS: &[u8] = b"\n\n";

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    /// Strings, which can be a text or a name.
    Text,
    /// Numbers, dates and the like, which can be a name.
    Value,
    Other,
}

/// A field with no fields of its own.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column {
    pub path: String,
    pub holds: Holds,
}

/// The path of the field `name` in the record at `path`.
pub fn child_path(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

/// What a field is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Text,
    Id,
}

impl Role {
    fn takes(self, holds: Holds) -> bool {
        holds == Holds::Text || (self == Self::Id && holds == Holds::Value)
    }

    /// The problem of a record in which the chosen field is missing, or holds something else.
    pub fn problem(self, options: &ReadOptions, columns: &[Column], more_help: &str) -> Problem {
        let (name, flag, wanted) = match self {
            Self::Text => (options.text_field(), "--text-field", "text"),
            Self::Id => (options.id_field(), "--id-field", "a string, number or date"),
        };
        let is_below = |rest: &str| rest.is_empty() || rest.starts_with(['.', '[']);
        let cause = match columns.iter().any(|column| column.path.strip_prefix(name).is_some_and(is_below)) {
            true => format!("the field {name:?} does not hold {wanted}"),
            false => format!("there is no field {name:?}"),
        };
        // The chosen path may hold text in some items of a list, but it has just failed.
        let is_other = |path: &str| !path.is_empty() && !matches!(path.strip_prefix(name), Some("" | "[]"));
        let usable: Vec<_> =
            columns.iter().filter(|column| self.takes(column.holds) && is_other(&column.path)).collect();
        let mut paths: Vec<_> = usable.iter().take(40).map(|column| quoted(&column.path)).collect();
        if usable.len() > paths.len() {
            paths.push(format!("and {} more", usable.len() - paths.len()));
        }
        match paths.is_empty() {
            true => Problem::new(
                cause,
                format!("No field here holds {wanted}, so check that this is the right input{more_help}"),
            ),
            false => Problem::new(cause, format!("Choose one of these with {flag}: {}{more_help}", paths.join(", "))),
        }
    }
}

/// A path as it is typed in a shell.
fn quoted(path: &str) -> String {
    format!("'{}'", path[..path.floor_char_boundary(200)].replace('\'', r"'\''"))
}

/// The places of the text and of the id among `columns`.
pub fn find_columns(
    columns: &[Column],
    options: &ReadOptions,
    more_help: &str,
) -> Result<(usize, Option<usize>), Problem> {
    let paths: Vec<_> = columns.iter().map(|column| column.path.clone()).collect();
    let find = |role: Role, name: &str| {
        // A list of strings can be named without its brackets.
        let found = find_column(&paths, name).or_else(|| find_column(&paths, &format!("{name}[]")));
        found.filter(|&at| role.takes(columns[at].holds)).ok_or_else(|| role.problem(options, columns, more_help))
    };
    let text = find(Role::Text, options.text_field())?;
    if paths[text + 1..].contains(&paths[text]) {
        let cause = format!("two columns are named {:?}", paths[text]);
        return Err(Problem::new(cause, "Rename the one that is not to be counted"));
    }
    let id = find(Role::Id, options.id_field());
    Ok((text, if options.id_field.is_some() { Some(id?) } else { id.ok() }))
}

/// The place of a column. A spreadsheet's header may differ from `name` in case and in spaces.
pub fn find_column(columns: &[String], name: &str) -> Option<usize> {
    let exact = columns.iter().position(|column| column == name);
    exact.or_else(|| columns.iter().position(|column| column.trim().eq_ignore_ascii_case(name.trim())))
}
