//! Matrix Market files of real numbers, integers or patterns, for the two matrix examples.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use tallygram::mapreduce::Outcome;

/// What the first lines of a file say.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    /// The number of the line with the sizes, after which come the entries.
    size_line: u64,
    /// All entries are listed, column by column, with no indexes.
    dense: bool,
    pattern: bool,
    /// What an entry is multiplied by across the diagonal, if the file leaves those out.
    mirror: Option<f64>,
}

impl Matrix {
    pub fn open(path: &Path) -> Outcome<Self> {
        Self::read_header(path).map_err(|cause| format!("{}: {cause}", path.display()).into())
    }

    fn read_header(path: &Path) -> Outcome<Self> {
        let mut lines = BufReader::new(File::open(path)?).lines();
        let banner = lines.next().transpose()?.unwrap_or_default().to_lowercase();
        let words: Vec<_> = banner.trim_start_matches('\u{FEFF}').split_whitespace().collect();
        let ["%%matrixmarket", "matrix", layout, field @ ("real" | "integer" | "pattern"), symmetry] = words[..] else {
            return Err("the first line must be: %%MatrixMarket matrix LAYOUT real|integer|pattern SYMMETRY".into());
        };
        let mirror = match (layout, symmetry) {
            ("coordinate" | "array", "general") => None,
            ("coordinate", "symmetric") => Some(1.0),
            ("coordinate", "skew-symmetric") => Some(-1.0),
            _ => return Err(format!("{layout} {symmetry} is not read. Save the matrix as coordinate").into()),
        };
        let mut filled = lines.zip(2..).filter(|(line, _)| line.as_ref().map_or(true, |line| has_fields(line)));
        let (sizes, size_line) = filled.next().ok_or("the line with the sizes is missing")?;
        let (rows, columns, entries) =
            match (&fields(&sizes?).into_iter().map(str::parse).collect::<Result<Vec<usize>, _>>()?[..], layout) {
                (&[rows, columns], "array") => (rows, columns, rows * columns),
                (&[rows, columns, entries], "coordinate") => (rows, columns, entries),
                _ => return Err(format!("line {size_line} does not have the sizes").into()),
            };
        // A file that was cut off would give a wrong product.
        let (found, last) =
            filled.try_fold((0, size_line), |(found, _), (line, number)| line.map(|_| (found + 1, number)))?;
        if found != entries || (layout == "array" && last - size_line != entries as u64) {
            return Err(format!("it should have {entries} entries, one on each line, and has {found}").into());
        }
        Ok(Self { rows, columns, size_line, dense: layout == "array", pattern: field == "pattern", mirror })
    }

    /// The entries that a line stands for: the row and the column, from 1, and the value.
    pub fn entries(&self, number: u64, line: &str) -> Outcome<impl Iterator<Item = (usize, usize, f64)> + use<>> {
        let entry = match (&fields(line)[..], self.dense, self.pattern) {
            _ if number <= self.size_line => None,
            ([], ..) => None,
            ([row, column, value], false, false) => Some((row.parse()?, column.parse()?, value.parse()?)),
            ([row, column], false, true) => Some((row.parse()?, column.parse()?, 1.0)),
            ([value], true, _) => {
                let place = usize::try_from(number - self.size_line - 1)?;
                Some((place % self.rows.max(1) + 1, place / self.rows.max(1) + 1, value.parse()?))
            }
            _ => return Err("the line does not have the fields that the first line announces".into()),
        };
        if entry
            .is_some_and(|(row, column, _)| !(1..=self.rows).contains(&row) || !(1..=self.columns).contains(&column))
        {
            return Err(format!("the entry is outside the matrix of {} by {}", self.rows, self.columns).into());
        }
        let mirrored = entry.filter(|(row, column, _)| row != column).zip(self.mirror);
        Ok(entry.into_iter().chain(mirrored.map(|((row, column, value), sign)| (column, row, value * sign))))
    }
}

fn has_fields(line: &str) -> bool {
    !line.starts_with('%') && !line.trim().is_empty()
}

fn fields(line: &str) -> Vec<&str> {
    if has_fields(line) { line.split_whitespace().collect() } else { Vec::new() }
}
