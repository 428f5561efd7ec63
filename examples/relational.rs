//! Relational algebra on CSV files, whose results are sets of rows.
//!
//! ```text
//! relational a.csv --where city=Oslo -o DIR     selection
//! relational a.csv --keep name,city -o DIR      projection
//! relational a.csv --union b.csv -o DIR         and likewise --intersect and --minus
//! ```

use std::path::PathBuf;
use std::process::ExitCode;

use tallygram::mapreduce::{self, Outcome, Step};

#[derive(clap::Args, Debug)]
struct Args {
    table: PathBuf,
    /// Only the rows in which a column has this value
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = condition)]
    conditions: Vec<(String, String)>,
    /// Only these columns
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<String>,
    /// The rows that are in either table
    #[arg(long, value_name = "TABLE", group = "second")]
    union: Option<PathBuf>,
    /// The rows that are in both tables
    #[arg(long, value_name = "TABLE", group = "second")]
    intersect: Option<PathBuf>,
    /// The rows that are not in this table
    #[arg(long, value_name = "TABLE", group = "second")]
    minus: Option<PathBuf>,
}

fn condition(text: &str) -> Outcome<(String, String)> {
    let (column, value) = text.split_once('=').ok_or("write COLUMN=VALUE")?;
    Ok((column.to_owned(), value.to_owned()))
}

fn main() -> ExitCode {
    mapreduce::main(|flow, args: Args| {
        let whole_rows = args.keep.is_empty();
        let header = if args.keep.is_empty() { mapreduce::columns(&args.table)? } else { args.keep };
        let is_kept: fn((bool, bool)) -> bool = match (&args.intersect, &args.minus) {
            (Some(_), _) => |(first, second)| first && second,
            (_, Some(_)) => |(first, second)| first && !second,
            _ => |_| true,
        };
        let columns = header.clone();
        // Each distinct row is a key, and its value says which tables have it.
        let step = Step::<Vec<String>, (bool, bool)>::rows(move |row, out| {
            if whole_rows && row.columns().len() != columns.len() {
                return Err(format!("the tables must have the same columns: {columns:?}").into());
            }
            for (column, value) in &args.conditions {
                if row.cell(column)? != value {
                    return Ok(());
                }
            }
            let cells: Vec<_> =
                columns.iter().map(|column| row.cell(column).map(str::to_owned)).collect::<Outcome<_>>()?;
            out.emit(&cells, (row.is_from(0), row.is_from(1)))
        })
        .reduce(move |cells, tables, out| {
            let tables = tables.distinct().fold((false, false), |all, (one, _)| (all.0 || one.0, all.1 || one.1));
            if is_kept(tables) { out.csv(&cells) } else { Ok(()) }
        })
        .csv_header(&header);
        let tables: Vec<_> = [Some(args.table), args.union, args.intersect, args.minus].into_iter().flatten().collect();
        Ok(flow.finish(step, &tables)?)
    })
}
