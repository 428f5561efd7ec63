//! Runs the job of `count` or `merge`, and reports on it.

use std::io::{BufWriter, Write};

use crate::program::Screen;
use crate::{Counts, Destination, Durability, Error, Format, Inputs, Manifest, Resources, Result, Setup, World};

use super::flags::OutputFlags;
use super::summary::{distinct_ngrams, report_input};
use super::top::print_most_frequent;

/// A preview shows this many n-grams of each order. A result of at most `SHOWN_WHOLE` rows is shown whole.
const SHOWN_OF_EACH_ORDER: usize = 5;
const SHOWN_WHOLE: u64 = 40;

/// Runs `job`, which writes in the given format to the destination of the given setup.
///
/// If all rows would go to a terminal, the job writes a temporary result instead, and a preview of it is printed.
pub fn run(
    (world, screen): (&mut World, &Screen),
    inputs: Inputs,
    output: &OutputFlags,
    resources: Resources,
    job: impl FnOnce(&mut World, Format, &Setup) -> Result<Option<Manifest>>,
) -> Result<()> {
    let mut setup = Setup { inputs, destination: output.destination()?, resources };
    if !output.wants_preview() {
        world.set_durability(output.durability());
        if let Some(manifest) = job(world, output.format, &setup)? {
            report_input(screen, &manifest);
            screen.show_result(Some(&distinct_ngrams(&manifest)), &manifest, &setup.destination);
        }
        return Ok(());
    }
    let tmp = setup.resources.spill_folder();
    let scratch = tempfile::Builder::new().prefix("tallygram-").tempdir_in(&tmp);
    let scratch = scratch.map_err(|cause| Error::io("make a temporary folder in", &tmp, &cause))?;
    setup.destination = Destination::folder(scratch.path());
    world.set_durability(Durability::Unsynced);
    job(world, Format::Model, &setup)?.inspect(|manifest| report_input(screen, manifest));
    preview(&Counts::open(scratch.path())?)
}

fn preview(counts: &Counts) -> Result<()> {
    let distinct = counts.manifest().distinct();
    let mut out = BufWriter::new(std::io::stdout().lock());
    let k = if distinct <= SHOWN_WHOLE { usize::MAX } else { SHOWN_OF_EACH_ORDER };
    let shown = print_most_frequent(counts, k, &mut out)?;
    out.flush()?;
    if (shown as u64) < distinct {
        log::warn!(
            "these are only the most frequent of {}. To get them all, add -o DIR, send them to a file or a pipe, or print them with -o -",
            distinct_ngrams(counts.manifest())
        );
    }
    Ok(())
}
