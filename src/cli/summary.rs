//! What the commands say on standard error about the text that a job has read.

use crate::program::{Screen, counted};
use crate::{Manifest, Totals};

/// Says what was skipped, replaced or unwrapped in the input.
pub fn report_repairs(screen: &Screen, totals: &Totals) {
    screen.show_notes(totals);
    if totals.get("skipped_hidden") + totals.get("skipped_metadata") > 0 {
        log::info!("note: to read hidden or metadata files in a folder, match them with --include");
    }
    for (name, what, verb) in [
        ("replaced", "byte sequences", "replaced"),
        ("skipped_files", "files", "skipped"),
        ("skipped_records", "records", "skipped"),
        ("skipped_header_rows", "repeated header rows", "skipped"),
        ("skipped_empty_rows", "empty rows", "skipped"),
    ] {
        if totals.get(name) > 0 {
            log::warn!("{verb} {} in all", counted(totals.get(name), what));
        }
    }
    if let documents @ 1.. = totals.get("unwrapped_documents") {
        let documents = counted(documents, "hard-wrapped documents");
        log::info!("joined the lines of {documents} (--no-unwrap keeps them apart)");
    }
}

/// Says what a job has read, and which ranks it has lost.
pub fn report_input(screen: &Screen, manifest: &Manifest) {
    report_repairs(screen, &manifest.input);
    screen.show_lost_ranks(manifest);
    if let Some(text) = size_of_text(&manifest.input, &["documents", "sentences", "words"]) {
        log::info!("{text}");
    }
}

/// These totals in words, unless the result was not counted from text. A sum of other tools' counts was not.
pub fn size_of_text(totals: &Totals, names: &[&str]) -> Option<String> {
    let counts = names.iter().map(|name| counted(totals.get(name), name));
    totals.counts.contains_key("words").then(|| Vec::from_iter(counts).join(", "))
}

/// The number of rows of a result, in words.
pub fn distinct_ngrams(manifest: &Manifest) -> String {
    counted(manifest.distinct(), "distinct n-grams")
}
