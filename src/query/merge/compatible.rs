//! Decides whether inputs can be added up, and what options and totals their sum has.

use super::options::MergeOptions;
use crate::base::{Error, ErrorKind, Result, Setting, Totals, in_parallel, message};
use crate::corpus::TOKENIZED_DOCUMENTS;
use crate::query::Counts;
use crate::result::read::{Expected, ForeignFile, wrong_sum};
use crate::result::{CountOptions, Grouping, Orders, Scope};
use crate::store::input::InputFile;
use crate::text::TextOptions;

/// The options of the sum, and what each counts file must contain. Fails if the sum would be wrong.
pub fn options_of_sum(
    results: &[Counts],
    files: &[&InputFile],
    asked: &MergeOptions,
) -> Result<(CountOptions, Expected)> {
    // A stream can be read only once, so it is checked later, when it ends.
    let on_disk = Vec::from_iter(files.iter().copied().filter(|file| !file.is_stream()));
    let contents = in_parallel(&on_disk, |&file| ForeignFile::contents(file))?;
    let first_with_counts = contents.iter().find(|contents| !contents.orders.is_empty());
    let mut options = if results.is_empty() {
        let seen = first_with_counts.and_then(|seen| Orders::new(*seen.orders.first()?, *seen.orders.last()?));
        let orders = asked.orders.map_or(seen, |asked| seen.and_then(|seen| asked.within(seen).ok()).or(Some(asked)));
        let orders = orders.ok_or_else(|| {
            Error::usage("no input shows which orders were counted")
                .remedy(message!["name them with ", Setting::Orders])
        })?;
        let markers = first_with_counts.is_some_and(|seen| seen.markers);
        let text = TextOptions { pretokenized: true, markers, ..TextOptions::default() };
        CountOptions { orders, text, ..CountOptions::default() }
    } else {
        common_options(results, !files.is_empty(), asked.orders.unwrap_or(Orders::ALL))?
    };
    let is_known = first_with_counts.is_some() || !results.is_empty();
    let expected = Expected {
        orders: options.orders,
        chosen: asked.orders.is_some(),
        markers: is_known.then_some(options.text.markers),
        has_other_input: is_known || on_disk.len() < files.len(),
    };
    on_disk.iter().zip(&contents).try_for_each(|(file, contents)| contents.check(file, expected))?;
    if (2..options.min_count).contains(&asked.min_count) {
        let (has, wanted) = (Setting::MinCount.set_to(options.min_count), Setting::MinCount.set_to(asked.min_count));
        let problem = message!["it was pruned with ", has, ", so it lacks n-grams that ", wanted, " would keep"];
        return Err(Error::of(ErrorKind::Data, problem)
            .in_file(results[0].folder())
            .remedy(format!("ask for {} or more", options.min_count))
            .remedy("count again"));
    }
    options.min_count = options.min_count.max(asked.min_count);
    options.format = asked.format;
    Ok((options, expected))
}

/// The options of the sum of `results`, which is not empty, and of any counts files.
fn common_options(results: &[Counts], has_files: bool, orders: Orders) -> Result<CountOptions> {
    let mut sum = CountOptions { orders: results[0].counted(orders)?, ..results[0].options().clone() };
    let first = results[0].folder().display();
    for counts in results.iter().filter(|_| results.len() > 1 || has_files) {
        let own = counts.options();
        let error = if let Some(setting) = own.text.differing_setting(&sum.text) {
            wrong_sum(message![format!("it and {first} were split into words differently ("), setting, ")"])
                .remedy("count both with the same options")
        } else if own.grouping() != sum.grouping() || (has_files && own.grouping() != Grouping::Corpus) {
            wrong_sum("only some of the inputs have counts for each document").remedy(message![
                "count all of them with ",
                Setting::PerDoc,
                ", or all without it"
            ])
        } else if (own.min_count != 1 && own.grouping() == Grouping::Corpus) || own.min_count != sum.min_count {
            wrong_sum(message!["an input was pruned with ", Setting::MinCount.set_to(own.min_count.max(sum.min_count))])
                .remedy(message!["count again without ", Setting::MinCount, ", and give it to merge instead"])
        } else if counts.counted(orders)? != sum.orders {
            wrong_sum(format!("it has the orders {} and {first} has {}", own.orders, sum.orders))
                .remedy(message!["choose orders that both have with ", Setting::Orders])
        } else {
            continue;
        };
        return Err(error.in_file(counts.folder()));
    }
    let with_doc_freq = results.iter().filter(|counts| counts.options().has_doc_freq()).count();
    let all_have_doc_freq = with_doc_freq == results.len() && !has_files;
    if with_doc_freq > 0 && !all_have_doc_freq {
        log::warn!("only some of the inputs have document frequencies, so the sum has none");
    }
    sum.scope = Scope::of(sum.grouping(), all_have_doc_freq);
    Ok(sum)
}

/// The totals of the text that the sum was counted from, as far as they are known.
pub fn totals_of_sum(results: &[Counts], has_files: bool, asked: &MergeOptions) -> Totals {
    let mut totals = Totals::default();
    if asked.document.is_none() {
        results.iter().for_each(|counts| totals.absorb(&counts.manifest().input));
    }
    // A counts file does not say what it was counted from, and totals of only some inputs would be false.
    if has_files || results.iter().any(|counts| !counts.manifest().input.counts.contains_key("words")) {
        totals.counts.clear();
    }
    // A lookup must know whether any input was already split into words, even if the other totals are lost.
    let tokenized = results.iter().map(|counts| counts.manifest().input.get(TOKENIZED_DOCUMENTS)).sum();
    if tokenized > 0 {
        totals.counts.insert(TOKENIZED_DOCUMENTS.to_owned(), tokenized);
    }
    totals
}
