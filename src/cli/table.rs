//! Aligned columns. They are for people to read, so control characters in a cell are escaped.

use std::io::Write;

use crate::Result;
use crate::base::printable;
use unicode_width::UnicodeWidthStr;

/// A wider cell is printed whole, but does not widen its column for the other rows.
const WIDEST_COLUMN: usize = 80;

/// The layout of a table whose rows are printed as they come.
pub struct TableLayout {
    /// The width of each column.
    pub widths: Vec<usize>,
    /// This many columns at the start are aligned to the right.
    pub numbers: usize,
}

impl TableLayout {
    pub fn print_row(&self, out: &mut impl Write, row: &[impl AsRef<str>]) -> Result<()> {
        let cells = row.iter().zip(&self.widths).enumerate().map(|(column, (cell, width))| {
            let cell = printable(cell.as_ref());
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if column < self.numbers { padding + &cell } else { cell.into_owned() + &padding }
        });
        Ok(writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end_matches(' '))?)
    }
}

/// Prints rows under a header. The first `numbers` columns are aligned to the right.
pub fn print(
    out: &mut impl Write,
    header: &[&str],
    numbers: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<()> {
    let rows = Vec::from_iter(rows);
    let width = |(column, title): (usize, &&str)| {
        let cells = rows.iter().map(|row| printable(&row[column]).width());
        cells.filter(|&width| width <= WIDEST_COLUMN).fold(title.width(), usize::max)
    };
    let columns = TableLayout { widths: header.iter().enumerate().map(width).collect(), numbers };
    columns.print_row(out, header)?;
    rows.iter().try_for_each(|row| columns.print_row(out, row))
}
