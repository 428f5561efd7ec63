//! Columns that line up.

use std::io::Write;

use tallygram::Result;
use unicode_width::UnicodeWidthStr;

/// Prints rows under a header. The first `numbers` columns are set to the right.
pub fn print(
    out: &mut impl Write,
    header: &[&str],
    numbers: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<()> {
    let rows: Vec<Vec<String>> =
        [header.iter().map(|&name| name.to_owned()).collect()].into_iter().chain(rows).collect();
    let widths: Vec<_> =
        (0..header.len()).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
    for row in &rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.width());
            if column < numbers { padding + cell } else { cell.clone() + &padding }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end_matches(' '))?;
    }
    Ok(())
}
