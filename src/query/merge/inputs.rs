//! The inputs of a merge, and whether their sum would be right.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::MergeOptions;
use crate::base::{Error, Result, Totals, in_parallel};
use crate::corpus::TOKENIZED_DOCUMENTS;
use crate::query::Counts;
use crate::result::read::{Expected, ForeignFile, Rows, Span, SpanRows};
use crate::result::{CountOptions, Orders, Scope};
use crate::runs::Partition;
use crate::runs::trie::Stream;
use crate::store::input::{InputFile, Tasks};
use crate::store::output::{Checksum, MANIFEST, is_result_folder};
use crate::text::TextOptions;

const SOURCES: &str = "sources";
const DOCUMENT: &str = "document";

/// The options that a merge adds to those of a count. They say what was merged, and not how to read the result.
pub const OWN_OPTIONS: [&str; 2] = [SOURCES, DOCUMENT];

/// Some sorted rows.
pub enum Source {
    /// This partition, of so many, of a result.
    Span(Span, Partition, usize),
    File(InputFile),
}

pub struct Merged {
    /// The options of the sum.
    pub options: CountOptions,
    pub totals: Totals,
    pub sources: Vec<Source>,
    /// A file of each input.
    pub paths: Vec<PathBuf>,
    /// What a counts file must hold.
    expected: Expected,
    document: Option<String>,
    /// The file that stands for each source in its task.
    task_files: Vec<InputFile>,
    /// Identifies the versions of the results that were opened.
    versions: Checksum,
}

impl Merged {
    pub fn open(paths: &[PathBuf], asked: &MergeOptions) -> Result<Self> {
        let (mut results, mut sources, mut files) = (Vec::new(), Vec::new(), Vec::new());
        let mut named = BTreeSet::new();
        for path in paths {
            if !named.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                log::warn!("{} is named again, so its counts are added again", path.display());
            }
            if path.is_dir() {
                let counts = Counts::open(path)?;
                results.push(if let Some(name) = &asked.document { counts.document(name)? } else { counts });
                let spans = &results[results.len() - 1].spans;
                sources.extend(
                    spans
                        .iter()
                        .enumerate()
                        .map(|(number, span)| Source::Span(span.clone(), Partition(number), spans.len())),
                );
                files.push(path.join(MANIFEST));
            } else if path.parent().is_some_and(is_result_folder)
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"part-"))
            {
                return Err(Error::usage(format!(
                    "{} is one part of a result. Name the result's folder",
                    path.display()
                )));
            } else {
                sources.push(Source::File(InputFile::at(path)?));
                files.push(path.clone());
            }
        }
        let task_file = |source: &Source| match source {
            Source::Span(span, ..) => span.part.task_file(),
            Source::File(file) => Ok(file.clone()),
        };
        let task_files = sources.iter().map(task_file).collect::<Result<_>>()?;
        let manifests = results.iter().map(Counts::manifest);
        let contents = Vec::from_iter(manifests.map(|manifest| (&manifest.options, &manifest.input, &manifest.parts)));
        let versions = Checksum::of(&serde_json::to_vec(&contents).expect("a manifest is plain data"));
        let has_files = results.len() < paths.len();
        if paths.is_empty() || (has_files && asked.document.is_some()) {
            return Err(Error::usage("merge needs results, or without --doc, counts files"));
        }
        // A stream can be read only once, so it is checked when it ends.
        let on_disk = sources
            .iter()
            .filter_map(|source| if let Source::File(file) = source { file.size.map(|_| file) } else { None });
        let contents = in_parallel(&Vec::from_iter(on_disk), |&file| Ok((file, ForeignFile::contents(file)?)))?;
        let telling = contents.iter().map(|(_, contents)| contents).find(|contents| !contents.orders.is_empty());
        let mut options = match &results[..] {
            [] => {
                let seen = telling.and_then(|seen| Orders::new(*seen.orders.first()?, *seen.orders.last()?));
                let orders =
                    asked.orders.map_or(seen, |asked| seen.and_then(|seen| asked.within(seen).ok()).or(Some(asked)));
                let orders = orders
                    .ok_or_else(|| Error::usage("no input tells which orders were counted. Name them with -n"))?;
                let text = TextOptions {
                    pretokenized: true,
                    markers: telling.is_some_and(|seen| seen.markers),
                    ..TextOptions::default()
                };
                CountOptions { orders, text, ..CountOptions::default() }
            }
            results => sum_options(results, has_files, asked.orders)?,
        };
        let markers = (telling.is_some() || !results.is_empty()).then_some(options.text.markers);
        let has_other_input = telling.is_some() || contents.len() < paths.len();
        let expected = Expected { orders: options.orders, chosen: asked.orders.is_some(), markers, has_other_input };
        contents.iter().try_for_each(|(file, contents)| contents.check(file, expected))?;
        if (2..options.min_count).contains(&asked.min_count) {
            return Err(results[0].error(format!(
                "it was pruned with --min-count {0}, so it lacks n-grams that --min-count {1} would keep. Ask for {0} or more, or count again",
                options.min_count, asked.min_count
            )));
        }
        options.min_count = options.min_count.max(asked.min_count);
        options.format = asked.format;
        let mut totals = Totals::default();
        if asked.document.is_none() {
            results.iter().for_each(|counts| totals.absorb(&counts.manifest().input));
        }
        // A counts file does not say what it was counted from, and totals of only some inputs would be false.
        if has_files || results.iter().any(|counts| !counts.manifest().input.counts.contains_key("words")) {
            totals.counts.clear();
        }
        // `lookup` must know whether any words were given, also where the other totals are lost.
        let tokenized = results.iter().map(|counts| counts.manifest().input.get(TOKENIZED_DOCUMENTS)).sum();
        if tokenized > 0 {
            totals.counts.insert(TOKENIZED_DOCUMENTS.to_owned(), tokenized);
        }
        let document = asked.document.as_deref().map(crate::corpus::escape_name);
        Ok(Self { options, totals, sources, paths: files, expected, document, task_files, versions })
    }

    /// The options for the manifest. The document and the versions of the inputs are among them. The engine
    /// compares options between ranks and on a resume, so no result mixes parts made from different ones.
    pub fn to_json(&self) -> serde_json::Value {
        let mut options = self.options.to_json();
        options[SOURCES] = String::from(self.versions).into();
        if let Some(document) = &self.document {
            options[DOCUMENT] = document.as_str().into();
        }
        options
    }

    /// A task for each source.
    pub fn tasks(&self) -> Tasks {
        Tasks::one_each(self.task_files.clone())
    }

    pub fn foreign(&self, file: &InputFile) -> ForeignFile {
        ForeignFile::new(file, Some(self.expected))
    }

    /// A source as a run. Only a span can be read from `from` to `to`.
    pub fn stream<'a>(&self, source: &'a Source, from: &'a [u8], to: Option<&'a [u8]>) -> Stream<'a> {
        match source {
            Source::Span(span, ..) => SpanRows::new(span, from, to).into_stream(),
            Source::File(file) => self.foreign(file).into_stream(),
        }
    }
}

/// The options that describe the sum of `results` and, if there are any, of counts files.
fn sum_options(results: &[Counts], has_files: bool, orders: Option<Orders>) -> Result<CountOptions> {
    let first = &results[0];
    let mut sum = CountOptions { orders: first.counted(orders.unwrap_or(Orders::ALL))?, ..first.options().clone() };
    sum.scope = if sum.scope.is_per_doc() { Scope::PerDoc } else { sum.scope };
    let is_sum = results.len() > 1 || has_files;
    for counts in results.iter().filter(|_| is_sum) {
        let (own, other) = (counts.options(), first.folder().display());
        let refuse = |why: String| Err(counts.error(format!("the sum would be wrong, because {why}")));
        if let Some(flag) = own.text.difference(&sum.text) {
            return refuse(format!(
                "it and {other} were split into words differently ({flag}). Count both with the same options"
            ));
        }
        if own.scope.is_per_doc() != sum.scope.is_per_doc() || (has_files && own.scope.is_per_doc()) {
            return refuse(
                "only some of the inputs have a model for each document. Count all with --per-doc, or none".to_owned(),
            );
        }
        if (own.min_count != 1 && !own.scope.is_per_doc()) || own.min_count != sum.min_count {
            let limit = own.min_count.max(sum.min_count);
            return refuse(format!(
                "an input was pruned with --min-count {limit}. Count without that, and give --min-count to merge"
            ));
        }
        if counts.counted(orders.unwrap_or(Orders::ALL))? != sum.orders {
            return refuse(format!(
                "it has the orders {} and {other} has {}. Choose orders that both have with -n",
                own.orders, sum.orders
            ));
        }
    }
    let with_documents = results.iter().filter(|counts| counts.options().scope == Scope::DocFreq).count();
    if with_documents > 0 && (has_files || with_documents < results.len()) {
        log::warn!("only some of the inputs have document frequencies, so the sum has none");
        sum.scope = Scope::Corpus;
    }
    Ok(sum)
}
