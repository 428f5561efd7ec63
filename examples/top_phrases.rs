//! The library, with no command line: counts a corpus, and prints its commonest trigrams.
//!
//! `cargo run --release --example top_phrases samples counts`

use tallygram::{BadInput, CountOptions, Counts, Ranking, Setup, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("name the input, and a folder for the result".into());
    };
    let mut options = CountOptions::default();
    options.read.bad_input = BadInput::Replace;
    let mut world = World::join()?;
    // Under mpirun, only rank 0 gets the manifest.
    if tallygram::count(&mut world, &options, &Setup::new([input], folder))?.is_some() {
        for entry in Counts::open(folder)?.top(10, "3".parse()?, Ranking::Count)? {
            println!("{}\t{}", entry.ngram, entry.tally.count);
        }
    }
    Ok(())
}
