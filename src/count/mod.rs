//! The kernel, and the jobs that join text, counts and the engine.

mod bucket;
mod counter;
mod counting_sort;
mod kernel;
mod lexicon;
mod speller;
mod stage;
mod stem;
mod tokenize;
mod walk;
mod window;

pub use stage::count;
pub use tokenize::tokenize;

use crate::corpus::Source;
use crate::result::write::Turns;

/// A task that is being read, and the turns at its own part if it has one.
struct OpenTask {
    source: Source,
    turns: Option<Turns>,
}

impl AsMut<Source> for OpenTask {
    fn as_mut(&mut self) -> &mut Source {
        &mut self.source
    }
}
