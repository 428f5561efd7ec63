//! Opens the inputs of a merge.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::compatible::{options_of_sum, totals_of_sum};
use super::options::MergeOptions;
use crate::base::{Error, ErrorKind, Result, Setting, Totals, message};
use crate::corpus::escape_name;
use crate::query::Counts;
use crate::result::read::{Expected, ForeignFile, RangeRows, RowRange, Rows};
use crate::result::{CountOptions, DOCUMENT_OPTION, SOURCES_OPTION};
use crate::runs::Partition;
use crate::runs::trie::RunStream;
use crate::store;
use crate::store::input::{InputFile, Tasks};
use crate::store::output::{Checksum, MANIFEST, is_result_folder};

/// One sorted sequence of rows.
pub enum MergeSource {
    /// A part of a result: its rows, its partition, and the result's number of partitions.
    Part(RowRange, Partition, usize),
    /// A counts file from another tool.
    File(InputFile),
}

/// The opened inputs. Their sum is known to be correct, apart from streams, which are checked at their end.
pub struct MergeInputs {
    /// The options of the sum.
    pub options: CountOptions,
    pub totals: Totals,
    pub sources: Vec<MergeSource>,
    /// One file of each input.
    pub paths: Vec<PathBuf>,
    /// What a counts file must contain.
    expected: Expected,
    document: Option<String>,
    /// The file that represents each source in its task.
    task_files: Vec<InputFile>,
    /// Identifies the versions of the results that were opened.
    versions: Checksum,
}

impl MergeInputs {
    pub fn open(paths: &[PathBuf], asked: &MergeOptions) -> Result<Self> {
        let (mut results, mut sources, mut first_files) = (Vec::new(), Vec::new(), Vec::new());
        let mut named = BTreeSet::new();
        for path in paths {
            if !named.insert(store::canonical(path)) {
                log::warn!("{} is named again, so its counts are added again", path.display());
            }
            if store::is_folder(path) {
                let counts = Counts::open(path)?;
                results.push(if let Some(name) = &asked.document { counts.document(name)? } else { counts });
                let ranges = &results[results.len() - 1].spans;
                sources.extend(
                    ranges
                        .iter()
                        .enumerate()
                        .map(|(number, range)| MergeSource::Part(range.clone(), Partition(number), ranges.len())),
                );
                first_files.push(path.join(MANIFEST));
            } else if path.parent().is_some_and(is_result_folder)
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"part-"))
            {
                return Err(Error::usage(format!("{} is one part of a result", path.display()))
                    .remedy("name the result's folder"));
            } else {
                sources.push(MergeSource::File(InputFile::at(path)?));
                first_files.push(path.clone());
            }
        }
        let task_file = |source: &MergeSource| match source {
            MergeSource::Part(range, ..) => range.part.task_file(),
            MergeSource::File(file) => Ok(file.clone()),
        };
        let task_files = sources.iter().map(task_file).collect::<Result<_>>()?;
        let manifests = results.iter().map(Counts::manifest);
        let contents = Vec::from_iter(manifests.map(|manifest| (&manifest.options, &manifest.input, &manifest.parts)));
        let versions = Checksum::of(&serde_json::to_vec(&contents).expect("a manifest is plain data"));
        let files = Vec::from_iter(
            sources.iter().filter_map(|source| if let MergeSource::File(file) = source { Some(file) } else { None }),
        );
        if paths.is_empty() {
            return Err(Error::usage("merge needs results or counts files"));
        }
        if !files.is_empty() && asked.document.is_some() {
            return Err(Error::of(
                ErrorKind::Usage,
                message![Setting::Doc, " needs results, because a counts file has no documents"],
            ));
        }
        let (options, expected) = options_of_sum(&results, &files, asked)?;
        let totals = totals_of_sum(&results, !files.is_empty(), asked);
        let document = asked.document.as_deref().map(escape_name);
        Ok(Self { options, totals, sources, paths: first_files, expected, document, task_files, versions })
    }

    /// The options for the manifest. The document and the versions of the inputs are among them. The engine
    /// compares options between ranks and on a resume, so no result mixes parts made from different ones.
    pub fn to_json(&self) -> serde_json::Value {
        let mut options = self.options.to_json();
        options[SOURCES_OPTION] = String::from(self.versions).into();
        if let Some(document) = &self.document {
            options[DOCUMENT_OPTION] = document.as_str().into();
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

    /// A source as a run. `from` and `to` limit the n-grams of a part. A counts file is always read whole.
    pub fn stream<'a>(&self, source: &'a MergeSource, from: &'a [u8], to: Option<&'a [u8]>) -> RunStream<'a> {
        match source {
            MergeSource::Part(range, ..) => RangeRows::new(range, from, to).into_stream(),
            MergeSource::File(file) => self.foreign(file).into_stream(),
        }
    }
}
