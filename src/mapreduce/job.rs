//! A step as a job of the engine.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use super::datum::decode;
use super::emitter::Pairs;
use super::step::Reads;
use super::{Datum, Emitter, Output, Record, Step, Values, own_error};
use crate::base::{Result, Totals};
use crate::corpus::{Chunk, Corpus, Document, Documents, InputFormat, Place, ReadOptions, Source, escape_name};
use crate::engine::{Context, Operator, Plan, SourceGuard};
use crate::runs::Partition;
use crate::runs::Run;
use crate::store::input::{InputFile, Task, Tasks};
use crate::store::output::{Manifest, Part, Written, part_name};
use crate::text::{Fault, Layout};

pub struct StepJob<K, V> {
    step: Step<K, V>,
    corpus: Corpus,
    /// Each input as it was named, and as it really is.
    inputs: Vec<[PathBuf; 2]>,
    options: serde_json::Value,
}

fn both_names(path: &Path) -> [PathBuf; 2] {
    [path.to_owned(), path.canonicalize().unwrap_or_else(|_| path.to_owned())]
}

impl<K, V> StepJob<K, V> {
    pub fn new(step: Step<K, V>, inputs: &[PathBuf], options: serde_json::Value) -> Result<Self> {
        let lines = ReadOptions { input_format: Some(InputFormat::Text), doc_per_line: true, ..ReadOptions::default() };
        let corpus = match step.mapped.reads {
            Reads::Lines => Corpus::of_lines(&lines, false)?,
            Reads::Documents => Corpus::of_lines(&ReadOptions::default(), true)?,
            Reads::Rows => Corpus::of_rows(),
        };
        Ok(Self { step, corpus, inputs: inputs.iter().map(|path| both_names(path)).collect(), options })
    }
}

/// Hands the records of a chunk to `map`.
struct Feeder<'a, K, V> {
    job: &'a StepJob<K, V>,
    emitter: Emitter<'a, K, V>,
    place: Option<Place>,
    inputs: Vec<bool>,
    document: String,
    /// The start of a line that goes on in the next chunk.
    started: String,
}

impl<K: Datum, V: Datum> Feeder<'_, K, V> {
    fn map(&mut self, text: &str, offset: usize) -> Result<(), Fault> {
        let Some(place) = &self.place else { return Ok(()) };
        let joined = (!self.started.is_empty()).then(|| std::mem::take(&mut self.started) + text);
        let record =
            Record { text: joined.as_deref().unwrap_or(text), place, document: &self.document, inputs: &self.inputs };
        (self.job.step.mapped.map)(&record, &mut self.emitter)
            .map_err(|failure| Fault { offset: Some(offset), error: own_error(failure) })
    }
}

impl<K: Datum, V: Datum> Documents for Feeder<'_, K, V> {
    fn begin(&mut self, document: &Document<'_>) -> Result<()> {
        if !self.place.as_mut().is_some_and(|place| place.move_to(document)) {
            let file = both_names(self.place.insert(document.place()).path());
            self.inputs = self
                .job
                .inputs
                .iter()
                .map(|input| file[0].starts_with(&input[0]) || file[1].starts_with(&input[1]))
                .collect();
        }
        if self.job.step.mapped.reads == Reads::Documents {
            self.document = escape_name(&document.name()?);
        }
        Ok(())
    }

    fn text(&mut self, text: &str, _layout: Layout, complete: bool) -> Result<(), Fault> {
        let by_line = self.job.step.mapped.reads == Reads::Documents;
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', if by_line { text.as_bytes() } else { &[] })
            .chain(complete.then_some(text.len()))
        {
            if !by_line || start < end || !self.started.is_empty() {
                self.map(&text[start..end], start)?;
            }
            start = end + 1;
        }
        self.started.push_str(text.get(start..).unwrap_or(""));
        Ok(())
    }
}

impl<K: Datum, V: Datum> Operator for StepJob<K, V> {
    type Source = Source;
    type Mapper = (Chunk, Pairs<V>);

    fn options(&self) -> serde_json::Value {
        self.options.clone()
    }

    fn plan(&self, files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan> {
        let tasks = Tasks::new(files, None, |file| self.corpus.can_be_cut(file));
        Ok(Plan { partitions: parts.or(Some(Partition::count_for(tasks.total_weight()))), tasks })
    }

    fn input_was_empty(&self, result: &Manifest) -> Result<bool> {
        Ok(result.input.get("bytes read") == 0)
    }

    fn open(&self, task: Task, _context: &Context) -> Result<Source> {
        Ok(Source::new(task))
    }

    fn mapper(&self, context: &Context) -> Self::Mapper {
        (Chunk::default(), Pairs::new(self.step.mapped.combine.clone(), context))
    }

    fn map(&self, (chunk, pairs): &mut Self::Mapper, source: SourceGuard<'_, Source>, context: &Context) -> Result<()> {
        let (emitter, mut read) = (Emitter { pairs, context, key: PhantomData }, Totals::default());
        let mut feeder = Feeder {
            job: self,
            emitter,
            place: None,
            inputs: Vec::new(),
            document: String::new(),
            started: String::new(),
        };
        self.corpus.read_turn(source, chunk, &mut feeder, &mut read)?;
        pairs.totals.add("bytes read", read.get("bytes"));
        Ok(())
    }

    fn flush(&self, (_, mut pairs): Self::Mapper, context: &Context) -> Result<Totals> {
        pairs.shelve(context)?;
        Ok(pairs.totals)
    }

    fn reduce(&self, partition: Partition, runs: Vec<Run>, context: &Context) -> Result<Written> {
        let extension = if self.step.header.is_some() { "csv" } else { "tsv" };
        let mut out = Output {
            file: context.target().file(format!("{}.{extension}", part_name(partition)))?,
            totals: Totals::default(),
        };
        self.step.header.as_ref().map_or(Ok(()), |header| out.csv(header)).map_err(own_error)?;
        let (mut cursor, mut key) = (
            crate::runs::trie::Cursor::new(
                context.reduce_storage().write_run::<crate::runs::trie::Trie>(|out| {
                    crate::result::write::merge_partition(runs, context, out)
                })?,
                16 << 10,
            ),
            Vec::new(),
        );
        cursor.advance()?;
        while cursor.depth() == 1 {
            key.clear();
            key.extend_from_slice(cursor.word().bytes());
            let mut status = cursor.advance().and_then(|()| context.progress(0));
            let outcome = (self.step.reduce)(decode(&key)?, Values::new(&mut cursor, &mut status), &mut out);
            status?;
            outcome.map_err(|failure| {
                let shown = decode::<K>(&key).ok().and_then(|key| serde_json::to_string(&key).ok()).unwrap_or_default();
                match own_error(failure) {
                    error if error.kind() == crate::ErrorKind::Data => error.at(format_args!("the key {shown}")),
                    error => error,
                }
            })?;
            while cursor.depth() == 2 {
                cursor.advance()?;
            }
        }
        Ok(Written {
            partition,
            part: Part { file: out.file.finish()?, indexes: Vec::new() },
            statistics: String::new(),
            totals: out.totals,
        })
    }
}
