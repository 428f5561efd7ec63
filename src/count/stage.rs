//! The counting job.

use super::counter::{Counter, Counting};
use super::open_task::OpenTask;
use crate::base::{Result, Totals};
use crate::corpus::{Chunk, Corpus, TaskReader};
use crate::engine::{Context, Operator, Plan, ResultKind, Setup, SourceGuard, World};
use crate::result::write::{ByName, RowWriter, SharedPart, merge_partition, write_by_name, write_part};
use crate::result::{CountOptions, Grouping};
use crate::runs::{Partition, Run, RunWriter};
use crate::store::input::{InputFile, Task, Tasks};
use crate::store::output::{Manifest, Written};

/// Counts the n-grams of the input, on all ranks of the world. Rank 0 gets the manifest.
///
/// Time grows with the input plus the output, and memory stays within the budget.
pub fn count(world: &mut World, options: &CountOptions, setup: &Setup) -> Result<Option<Manifest>> {
    let to_folder = setup.destination.path().is_some();
    options.check(to_folder)?;
    let per_doc = options.grouping() == Grouping::Document;
    let corpus = Corpus::new(&options.read, &options.text, per_doc || options.has_doc_freq())?;
    world.run(Count { options: options.clone(), corpus, per_doc, exchanges: !(per_doc && to_folder) }, setup)
}

struct Count {
    options: CountOptions,
    corpus: Corpus,
    per_doc: bool,
    /// Per-document counts need no exchange if they go to a folder. If they are printed, they are sorted by name.
    exchanges: bool,
}

struct Mapper {
    chunk: Chunk,
    counter: Counter,
    run_writer: RunWriter,
    totals: Totals,
}

impl Operator for Count {
    type Source = OpenTask;
    type Mapper = Mapper;

    fn options(&self) -> serde_json::Value {
        self.options.to_json()
    }

    fn result_kind(&self) -> &dyn ResultKind {
        &self.options
    }

    fn plan(&self, files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan> {
        self.corpus.check_options(&files)?;
        let tasks = Tasks::new(files, parts.filter(|_| !self.exchanges), |file| self.corpus.can_be_cut(file));
        let partitions =
            self.exchanges.then(|| parts.unwrap_or_else(|| self.options.partitions_for(tasks.total_weight())));
        Ok(Plan { tasks, partitions })
    }

    fn open(&self, task: Task, context: &Context) -> Result<OpenTask> {
        let part =
            (!self.exchanges).then(|| SharedPart::new(&self.options, Partition(task.id.0), context)).transpose()?;
        Ok(OpenTask { reader: TaskReader::new(task), part })
    }

    fn mapper(&self, context: &Context) -> Mapper {
        let run_writer = RunWriter::new(context.storage().clone());
        Mapper {
            chunk: Chunk::default(),
            counter: Counter::new(&self.options, context),
            run_writer,
            totals: Totals::default(),
        }
    }

    fn map(&self, mapper: &mut Mapper, mut task: SourceGuard<'_, OpenTask>, context: &Context) -> Result<()> {
        let Mapper { chunk, counter, run_writer, totals } = mapper;
        if let Some(mut section) = task.part.as_mut().map(|part| part.next_section(context)) {
            let (mut writer, mut totals) = (RowWriter::new(&self.options, &mut section)?, Totals::default());
            let mut counting = Counting { counter, context, per_doc: Some(&mut writer) };
            let last = self.corpus.read_next(task, chunk, &mut counting, &mut totals)?;
            counting.finish(&mut totals)?;
            let orders = writer.finish()?;
            return section.finish(&orders, &totals, last);
        }
        let mut by_name = self.per_doc.then(|| ByName::new(context, run_writer));
        let mut counting = Counting { counter, context, per_doc: by_name.as_mut() };
        self.corpus.read_next(task, chunk, &mut counting, totals)?;
        if self.per_doc {
            counting.finish(totals)?;
        }
        by_name.map_or(Ok(()), ByName::finish)
    }

    fn flush(&self, mut mapper: Mapper, context: &Context) -> Result<Totals> {
        Counting::<RowWriter<'_>> { counter: &mut mapper.counter, context, per_doc: None }
            .finish(&mut mapper.totals)?;
        Ok(mapper.totals)
    }

    fn reduce(&self, partition: Partition, runs: Vec<Run>, context: &Context) -> Result<Written> {
        write_part(&self.options, partition, context.target(), |writer| match self.per_doc {
            true => write_by_name(runs, context, writer),
            false => merge_partition(runs, context, writer.dropping_rare_early()),
        })
    }

    fn least_size(&self, earlier: &Manifest, tasks: &Tasks) -> Option<u64> {
        let (old, new) = (CountOptions::from_manifest(&earlier.options, &[]).ok()?, &self.options);
        let keeps_as_much = (new.format, new.grouping()) == (old.format, old.grouping())
            && (new.text.tokens, new.text.within, &new.text.vocab)
                == (old.text.tokens, old.text.within, &old.text.vocab)
            && new.read == old.read
            && new.min_count <= old.min_count.max(1)
            && old.orders.min() >= new.orders.min()
            && old.orders.max() <= new.orders.max();
        let (before, now) = (earlier.input.get("bytes").max(1), tasks.ids().map(|task| tasks.bytes(task)).sum::<u64>());
        // Less input gives a result that is smaller in proportion, and different text may make it another 15% smaller.
        keeps_as_much.then(|| earlier.bytes() / 1000 * (now.min(before) * 850 / before))
    }
}
