//! `merge` adds up results and counts files. With one input, it converts, filters or prints that input.

mod compatible;
mod documents;
mod inputs;
mod options;
mod print;
mod sum;

use crate::base::Result;
use crate::engine::{Setup, World};
use crate::result::Grouping;
use crate::store::input::Inputs;
use crate::store::output::Manifest;

use inputs::MergeInputs;
pub use options::MergeOptions;

/// Sums the inputs of `setup`, which are result folders and sorted counts files. The documents of
/// per-document results stay apart. A sum that would be wrong is refused.
///
/// ```
/// use tallygram::{CountOptions, Counts, Format, MergeOptions, Setup, World};
///
/// # let scratch = tempfile::tempdir()?;
/// # let [may, june, both] = ["may", "june", "both"].map(|name| scratch.path().join(name));
/// let mut world = World::join()?;
/// # for month in [&may, &june] {
/// #     tallygram::count(&mut world, &CountOptions::default(), &Setup::new(["samples"], month))?;
/// # }
/// let options = MergeOptions { format: Format::Model, ..MergeOptions::default() };
/// tallygram::merge(&mut world, &options, &Setup::new([&may, &june], &both))?;
///
/// let words = |folder| Counts::open(folder).map(|counts| counts.manifest().orders[0].total);
/// assert_eq!(words(&both)?, words(&may)? + words(&june)?);
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn merge(world: &mut World, options: &MergeOptions, setup: &Setup) -> Result<Option<Manifest>> {
    let inputs = MergeInputs::open(&setup.inputs.paths, options)?;
    let to_folder = setup.destination.path().is_some();
    inputs.options.check(to_folder)?;
    // The engine needs one file of each input, to check that none is in the output folder.
    let setup = Setup { inputs: Inputs::new(&inputs.paths), ..setup.clone() };
    match (inputs.options.grouping(), to_folder) {
        (Grouping::Document, _) => world.run(documents::CopyDocuments { inputs, to_folder }, &setup),
        (Grouping::Corpus, true) => world.run(sum::Sum(inputs), &setup),
        (Grouping::Corpus, false) => world.run(print::Print(inputs), &setup),
    }
}
