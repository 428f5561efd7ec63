//! Your own map-reduce jobs on tallygram's engine, with its queue, exchange, spilling, recovery and
//! resume. `docs/jobs.md` is the guide, and `examples/` has whole programs.
//!
//! A [`Step`] is a `map`, an optional `combine` and a `reduce`. A [`Flow`] runs steps, one after
//! another, and they pass their data on in a [`Table`]. `main` makes a command-line program of a flow.
//!
//! ```
//! use std::io::Write;
//! use tallygram::mapreduce::{Flow, Step};
//! use tallygram::{Destination, Resources, World};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path().join("lengths");
//! let lengths = Step::<usize, u64>::lines(|line, out| out.emit(&line.text().len(), 1))
//!     .combine(|total, more| *total += more)
//!     .reduce(|length, lines, out| Ok(writeln!(out, "{length}\t{}", lines.sum::<u64>())?));
//!
//! let mut world = World::join()?;
//! let mut flow = Flow::new(&mut world, "line lengths", Destination::folder(&folder), Resources::default())?;
//! let result = flow.finish(lengths, &["samples"])?;
//! assert!(result.lines()?.iter().any(|line| line.starts_with("0\t")));
//! # Ok::<(), tallygram::Error>(())
//! ```

mod batch;
mod datum;
mod emitter;
mod flow;
mod input;
mod operator;
mod outcome;
mod output;
#[cfg(feature = "cli")]
mod program;
mod record;
mod reduce;
mod results;
mod step;
mod table_input;
mod text_input;
mod values;

pub use datum::Datum;
pub use emitter::Emitter;
pub use flow::Flow;
pub use input::{StepInput, Text};
pub use outcome::{Failure, Outcome};
pub use output::{Output, TableOutput};
#[cfg(feature = "cli")]
pub use program::{Files, main};
pub use record::{Record, columns};
pub use results::{Stage, Table};
pub use step::{Mapped, Step};
pub use values::Values;
