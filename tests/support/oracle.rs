//! The simplest way to count n-grams, which the tests use as a reference, and random text to count.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// Each n-gram of pre-tokenized documents, with its count and the documents that contain it.
pub fn count(
    documents: &[String],
    orders: &RangeInclusive<usize>,
    markers: bool,
) -> BTreeMap<String, (u64, BTreeSet<usize>)> {
    let mut counts: BTreeMap<String, (u64, BTreeSet<usize>)> = BTreeMap::new();
    for (number, document) in documents.iter().enumerate() {
        for sentence in document.lines() {
            let mut words: Vec<_> = sentence.split_ascii_whitespace().collect();
            if markers && !words.is_empty() {
                words = [&["<s>"], &words[..], &["</s>"]].concat();
            }
            for ngram in (1..=words.len()).filter(|n| orders.contains(n)).flat_map(|n| words.windows(n)) {
                let entry = counts.entry(ngram.join(" ")).or_default();
                entry.0 += 1;
                entry.1.insert(number);
            }
        }
    }
    counts
}

/// The counts of all documents together, as sorted TSV lines.
pub fn tsv(documents: &[String], orders: RangeInclusive<usize>) -> String {
    count(documents, &orders, false).iter().map(|(ngram, (count, _))| format!("{ngram}\t{count}\n")).collect()
}

/// Documents with frequent words and rare ones, long words that start alike, and repeated phrases.
pub fn documents(seed: u64, count: usize, max_sentences: usize) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let stems = ["", "", "", "é", "internationali", "Internationalization-", "語", "\"", "!"];
    let mut sentences: Vec<Vec<String>> = vec![Vec::new()];
    let mut sentence = |rng: &mut fastrand::Rng| {
        let earlier = &sentences[rng.usize(..sentences.len())];
        let mut words = earlier[rng.usize(..=earlier.len()).min(rng.usize(..9))..].to_vec();
        words.truncate(rng.usize(..14));
        for _ in 0..rng.usize(..9) {
            let bits = rng.u32(1..13);
            let number = rng.usize(..1 << bits);
            words.push(format!("{}{number:x}", stems[number % stems.len()]));
        }
        sentences.push(words.clone());
        words.join(if rng.u8(..20) == 0 { " \t" } else { " " }) + "\n"
    };
    (0..count).map(|_| (0..rng.usize(..=max_sentences)).map(|_| sentence(&mut rng)).collect()).collect()
}

/// The documents in WikiExtractor's form, with the titles `d000`, `d001` and so on.
pub fn wiki(documents: &[String]) -> String {
    documents
        .iter()
        .enumerate()
        .map(|(number, text)| format!("<doc id=\"{number}\" title=\"d{number:03}\">\n{text}</doc>\n"))
        .collect()
}
