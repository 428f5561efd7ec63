//! Words and sentences, through `tokenize` and `count`.

mod boundaries;
mod languages;
mod tokens;
mod vocabulary;

use crate::sandbox::Sandbox;

/// Checks what `tokenize` prints for each text. In the expected output, ` / ` is a line end.
#[track_caller]
fn assert_tokenized(flags: &str, cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    let printed = |text| sandbox.pipe(text, &format!("tokenize {flags}")).ok().trim_end().replace('\n', " / ");
    let found = cases.iter().map(|&(text, expected)| (text, printed(text), expected));
    let wrong = Vec::from_iter(found.filter(|(_, found, expected)| found != expected));
    assert!(wrong.is_empty(), "with {flags:?}, as text, found and expected: {wrong:#?}");
}
