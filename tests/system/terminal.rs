//! What a terminal gets.

use crate::TERMINAL;
use crate::sandbox::Sandbox;

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests!(TERMINAL => a_terminal_gives_no_input_unasked_and_gets_no_compressed_output)
}

fn a_terminal_gives_no_input_unasked_and_gets_no_compressed_output() {
    Sandbox::new().run("count < /dev/ptmx").fails(2, &["there is no input"]);
    Sandbox::new().pipe("a", "count --format tsv.gz > /dev/ptmx").fails(2, &["a terminal cannot show"]);
}
