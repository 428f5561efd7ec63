//! Your own map-reduce jobs on tallygram's engine, with its queue, exchange, spilling, recovery and
//! resume. `docs/jobs.md` is the guide, and `examples/` has whole programs.
//!
//! A [`Step`] is a `map`, an optional `combine` and a `reduce`. A [`Flow`] runs steps, one after
//! another, and [`main`] makes a program of a flow.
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

mod datum;
mod emitter;
mod flow;
mod job;
mod program;
mod record;
mod reducer;
mod step;

pub use datum::Datum;
pub use emitter::Emitter;
pub use flow::{Flow, Stage};
pub use program::{Files, main};
pub use record::{Record, columns};
pub use reducer::{Output, Values};
pub use step::{Mapped, Step};

use crate::base::Error;

/// Any error at all, so that `?` works on everything in a job's own code.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What a job's own code returns.
pub type Outcome<T = ()> = Result<T, Failure>;

/// An error of the engine's keeps its kind. Any other would come again on every host.
fn own_error(failure: Failure) -> Error {
    let ours =
        failure.downcast_ref::<Error>().or_else(|| failure.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref());
    ours.cloned().unwrap_or_else(|| Error::data(failure))
}
