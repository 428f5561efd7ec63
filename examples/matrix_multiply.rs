//! The product of two sparse matrices in Matrix Market files: `matrix_multiply A.mtx B.mtx -o DIR`
//!
//! The lines are `row<TAB>column<TAB>value`. One step pairs the entries, and the next adds them up.

mod market;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use market::Matrix;
use serde::{Deserialize, Serialize};
use tallygram::mapreduce::{self, Step, Values};

#[derive(clap::Args, Debug)]
struct Args {
    /// The left matrix, as a Matrix Market file
    a: PathBuf,
    /// The right matrix
    b: PathBuf,
}

/// Values come sorted, so all of A's come before any of B's.
#[derive(Serialize, Deserialize)]
enum Entry {
    A { row: usize, value: f64 },
    B { column: usize, value: f64 },
}

/// A row and a column of the product, and a number to add there.
type Term = ((usize, usize), f64);

fn main() -> ExitCode {
    mapreduce::main(|flow, args: Args| {
        let (a, b) = (Matrix::open(&args.a)?, Matrix::open(&args.b)?);
        if a.columns != b.rows {
            return Err(format!("A has {} columns, and B has {} rows", a.columns, b.rows).into());
        }
        let pair = Step::<usize, Entry>::lines(move |line, out| {
            let (number, text) = (line.line_number()?, line.text());
            if line.is_from(0) {
                a.entries(number, text)?.try_for_each(|(row, k, value)| out.emit(&k, Entry::A { row, value }))?;
            }
            if line.is_from(1) {
                b.entries(number, text)?.try_for_each(|(k, column, value)| out.emit(&k, Entry::B { column, value }))?;
            }
            Ok(())
        })
        .reduce_to_table::<Term>(|_, entries, out| {
            let mut of_a = Vec::new();
            for entry in entries {
                match entry {
                    Entry::A { row, value } => of_a.push((row, value)),
                    Entry::B { column, value } => {
                        of_a.iter().try_for_each(|&(row, a)| out.push(&((row, column), a * value)))?
                    }
                }
            }
            Ok(())
        });
        let terms = flow.run(pair, &[args.a, args.b])?;

        let add = Step::<(usize, usize), f64>::table(|_: usize, mut terms: Values<Term>, out| {
            terms.try_for_each(|(position, term)| out.emit(&position, term))
        })
        .reduce(|(row, column), terms, out| Ok(writeln!(out, "{row}\t{column}\t{}", terms.sum::<f64>())?));
        Ok(flow.finish(add, &terms)?)
    })
}
