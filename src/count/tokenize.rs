//! The job that prints the sentences and words that `count` would count.

use super::open_task::OpenTask;
use crate::base::{Result, Totals};
use crate::corpus::{CLOSING_LINE, Chunk, Corpus, Document, DocumentSink, ReadOptions, TaskReader, opening_line};
use crate::engine::{Context, Destination, Operator, Plan, Resources, ResultKind, Setup, SourceGuard, World};
use crate::result::CountOptions;
use crate::result::write::{Block, BlockSink, Section, SharedPart};
use crate::runs::Partition;
use crate::store::input::{InputFile, Inputs, Task, Tasks};
use crate::text::{Batch, BatchCapacity, END, LineLayout, TextError, TextOptions, Tokenizer};

/// Prints the sentences of the input in order, one on each line, with one space between their words.
/// With [`TextOptions::within`], the lines are clauses or documents.
/// With `keep_docs`, `<doc>` lines enclose each document. Returns what was read.
pub fn tokenize(
    world: &mut World,
    inputs: Inputs,
    read: &ReadOptions,
    text: &TextOptions,
    keep_docs: bool,
) -> Result<Totals> {
    let options = CountOptions { text: text.clone(), read: read.clone(), ..CountOptions::default() };
    let job = Tokenize { corpus: Corpus::new(read, text, keep_docs)?, options, keep_docs };
    let setup = Setup { inputs, destination: Destination::Stdout, resources: Resources::default() };
    Ok(world.run(job, &setup)?.map(|manifest| manifest.input).unwrap_or_default())
}

struct Tokenize {
    options: CountOptions,
    corpus: Corpus,
    keep_docs: bool,
}

impl Operator for Tokenize {
    type Source = OpenTask;
    type Mapper = (Chunk, Tokenizer);

    fn options(&self) -> serde_json::Value {
        self.options.to_json()
    }

    fn result_kind(&self) -> &dyn ResultKind {
        &self.options
    }

    fn plan(&self, files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan> {
        self.corpus.check_options(&files)?;
        Ok(Plan { tasks: Tasks::new(files, parts, |_| false), partitions: None })
    }

    fn open(&self, task: Task, context: &Context) -> Result<OpenTask> {
        Ok(OpenTask {
            reader: TaskReader::new(task),
            part: Some(SharedPart::new(&self.options, Partition(0), context)?),
        })
    }

    fn mapper(&self, context: &Context) -> Self::Mapper {
        // The order 2 makes each batch include the token after its last word, which says whether a line ends there.
        (
            Chunk::default(),
            Tokenizer::new(&self.options.text, 2, BatchCapacity::new(context.budget().batch, context.input_bytes())),
        )
    }

    fn map(
        &self,
        (chunk, tokenizer): &mut Self::Mapper,
        mut task: SourceGuard<'_, OpenTask>,
        context: &Context,
    ) -> Result<()> {
        let section = task.part.as_mut().expect("the task has a part").next_section(context);
        let mut printer = Printer {
            tokenizer,
            output: Output { section, text: Vec::new() },
            keep_docs: self.keep_docs,
            in_document: false,
        };
        let mut totals = Totals::default();
        let last = self.corpus.read_next(task, chunk, &mut printer, &mut totals)?;
        printer.end_document()?;
        printer.tokenizer.add_totals(&mut totals);
        printer.output.send()?;
        printer.output.section.finish(&[], &totals, last)
    }
}

struct Output<'a> {
    section: Section<'a>,
    text: Vec<u8>,
}

impl Output<'_> {
    fn print(&mut self, batch: Batch<'_>) -> Result<()> {
        for (at, &id) in batch.tokens[..batch.own].iter().enumerate().filter(|&(_, &id)| id != END) {
            self.text.extend_from_slice(batch.vocabulary.word(id).bytes());
            self.text.push(if batch.tokens[at + 1] == END { b'\n' } else { b' ' });
        }
        if self.text.len() >= 1 << 20 { self.send() } else { Ok(()) }
    }

    fn send(&mut self) -> Result<()> {
        let mut block = Block::default();
        block.set(std::mem::take(&mut self.text));
        self.section.put(&mut block)
    }

    fn line(&mut self, line: &str) {
        self.text.extend(line.bytes().chain(*b"\n"));
    }
}

struct Printer<'a> {
    tokenizer: &'a mut Tokenizer,
    output: Output<'a>,
    keep_docs: bool,
    in_document: bool,
}

impl Printer<'_> {
    fn end_document(&mut self) -> Result<()> {
        self.tokenizer.end_document();
        self.tokenizer.drain(|batch| self.output.print(batch))?;
        if std::mem::take(&mut self.in_document) {
            self.output.line(CLOSING_LINE);
        }
        Ok(())
    }
}

impl DocumentSink for Printer<'_> {
    fn begin(&mut self, document: &Document<'_>) -> Result<()> {
        self.tokenizer.end_document();
        if self.keep_docs {
            self.end_document()?;
            match document.opening_line() {
                Some(line) => self.output.line(line),
                None => self.output.line(&opening_line(&String::from_utf8_lossy(&document.name()?))),
            }
            self.in_document = true;
        }
        Ok(())
    }

    fn text(&mut self, text: &str, layout: LineLayout, complete: bool) -> Result<(), TextError> {
        self.tokenizer.feed(text, layout, complete, |batch| self.output.print(batch))
    }
}
