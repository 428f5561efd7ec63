//! `merge`: results and counts files to one sorted stream, another format, a subset, or their sum.

mod documents;
mod inputs;
mod print;
mod sum;

use crate::base::Result;
use crate::engine::{Setup, World};
use crate::result::{Format, Orders};
use crate::store::input::Inputs;
use crate::store::output::Manifest;

use inputs::Merged;
pub(super) use inputs::OWN_OPTIONS;

/// What to keep, and in what format. The default keeps everything, as TSV.
#[derive(Clone, Debug, Default)]
pub struct MergeOptions {
    /// Only these orders, which every input must have.
    pub orders: Option<Orders>,
    /// Only n-grams whose sum is at least this.
    pub min_count: u64,
    /// Only the model of the document with this name, from each input.
    pub document: Option<Vec<u8>>,
    /// The format to write.
    pub format: Format,
}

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
    let merged = Merged::open(&setup.inputs.paths, options)?;
    let to_folder = setup.destination.path().is_some();
    merged.options.check(to_folder)?;
    // The engine needs one file of each input, to see that none lies in the output folder.
    let setup = Setup { inputs: Inputs::new(&merged.paths), ..setup.clone() };
    match (merged.options.scope.is_per_doc(), to_folder) {
        (true, _) => world.run(documents::Documents { merged, to_folder }, &setup),
        (_, true) => world.run(sum::Sum(merged), &setup),
        (_, false) => world.run(print::Print(merged), &setup),
    }
}
