//! Maps the keys of one table, or of two that are joined.
//!
//! All tables are partitioned by the same hash, and sorted by key. So a join needs no exchange: a task reads the same
//! partition of both tables side by side. If one table has fewer parts, each of its parts covers several tasks, and a
//! task skips the keys that are not its own.

use super::datum::{Datum, partition_of};
use super::emitter::Emitter;
use super::operator::MapInput;
use super::values::GroupReader;
use crate::base::{Error, Result};
use crate::engine::{SourceGuard, StageOutput};
use crate::runs::Partition;
use crate::runs::pairs::PairMerger;
use crate::store::input::{InputFile, Task, Tasks};

/// Maps one key, given as bytes, with its values in each table.
pub type MapGroups<K, V> = dyn Fn(&[u8], &mut [GroupReader], &mut Emitter<'_, K, V>) -> Result<()> + Send + Sync;

pub struct TableInput<K, V> {
    map: Box<MapGroups<K, V>>,
    tables: Vec<StageOutput>,
    /// There is a task for each part of the table that has the most.
    tasks: usize,
}

fn parts(table: &StageOutput) -> usize {
    table.manifest().parts.len()
}

impl<K: Datum, V: Datum> TableInput<K, V> {
    pub fn new(map: Box<MapGroups<K, V>>, tables: Vec<StageOutput>) -> Result<Self> {
        let tasks = tables.iter().map(parts).max().expect("a step reads a table");
        if let Some(other) = tables.iter().map(parts).find(|&parts| !tasks.is_multiple_of(parts)) {
            return Err(Error::usage(format!("a table of {tasks} parts cannot be joined with one of {other}"))
                .remedy("make both tables in the same flow"));
        }
        Ok(Self { map, tables, tasks })
    }

    /// The part of a table that holds a task's keys.
    fn part_for(&self, table: &StageOutput, task: usize) -> Partition {
        Partition(task / (self.tasks / parts(table)))
    }

    fn task_bytes(&self, task: usize) -> u64 {
        self.tables.iter().map(|table| table.manifest().parts[self.part_for(table, task).0].file.bytes).sum()
    }

    /// Opens the task's part of each table that is not in `open` yet, and then maps them.
    fn map_parts(&self, task: usize, open: &mut Vec<GroupReader>, out: &mut Emitter<'_, K, V>) -> Result<()> {
        match self.tables.get(open.len()) {
            Some(table) => table.read_with(self.part_for(table, task), |part| {
                open.push(GroupReader::new(PairMerger::of_one(out.context.count_input(part))?));
                self.map_parts(task, open, out)
            }),
            None => self.map_keys(task, open, out),
        }
    }

    fn map_keys(&self, task: usize, tables: &mut [GroupReader], out: &mut Emitter<'_, K, V>) -> Result<()> {
        let has_other_keys = self.tables.iter().any(|table| parts(table) < self.tasks);
        let mut key = Vec::new();
        loop {
            let mut least = None;
            for table in &mut *tables {
                least = least.into_iter().chain(table.merger.peek_key()?).min();
            }
            let Some(least) = least else { return Ok(()) };
            least.clone_into(&mut key);
            tables.iter_mut().try_for_each(|table| table.merger.enter_key(&key))?;
            out.context.progress(0)?;
            if !has_other_keys || partition_of(&key, self.tasks) == Partition(task) {
                let outcome = (self.map)(&key, tables, out);
                tables.iter().try_for_each(GroupReader::check).and(outcome)?;
            }
        }
    }
}

impl<K: Datum, V: Datum> MapInput<K, V> for TableInput<K, V> {
    type Source = usize;
    type Buffer = ();

    fn tasks(&self, _files: Vec<InputFile>) -> Tasks {
        let placeholder = |task| InputFile::placeholder(format!("partition {task}").into(), self.task_bytes(task));
        Tasks::one_each((0..self.tasks).map(placeholder).collect())
    }

    fn open(&self, task: Task) -> usize {
        task.id.0
    }

    fn map(&self, task: SourceGuard<'_, usize>, (): &mut (), mut out: Emitter<'_, K, V>) -> Result<u64> {
        self.map_parts(*task, &mut Vec::new(), &mut out)?;
        Ok(self.task_bytes(task.finish()))
    }
}
