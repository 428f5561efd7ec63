//! A sparse matrix times a vector, both in Matrix Market files: `matrix_vector A.mtx x.mtx -o DIR`
//!
//! The lines are `row<TAB>value`, for each row that has an entry. The vector is shared data.

mod market;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use market::Matrix;
use tallygram::mapreduce::{self, Step};

#[derive(clap::Args, Debug)]
struct Args {
    matrix: PathBuf,
    vector: PathBuf,
}

fn main() -> ExitCode {
    mapreduce::main(|flow, args: Args| {
        let (a, x) = (Matrix::open(&args.matrix)?, Matrix::open(&args.vector)?);
        if (x.rows, x.columns) != (a.columns, 1) {
            return Err(format!("the vector must be {} by 1, and is {} by {}", a.columns, x.rows, x.columns).into());
        }
        let mut vector = vec![0.0; x.rows];
        for (line, number) in flow.shared(&args.vector)?.lines().zip(1..) {
            let entries =
                x.entries(number, line).map_err(|cause| format!("{}:{number}: {cause}", args.vector.display()))?;
            entries.for_each(|(row, _, value)| vector[row - 1] += value);
        }
        // With no combiner the terms are added in sorted order, so rounding is the same in every run.
        let multiply = Step::<usize, f64>::lines(move |line, out| {
            let mut entries = a.entries(line.line_number()?, line.text())?;
            entries.try_for_each(|(row, column, value)| out.emit(&row, value * vector[column - 1]))
        })
        .reduce(|row, terms, out| Ok(writeln!(out, "{row}\t{}", terms.sum::<f64>())?));
        Ok(flow.finish(multiply, &[args.matrix])?)
    })
}
