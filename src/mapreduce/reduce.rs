//! Calls `reduce` for each key of a partition, straight from the merge of its runs.

use std::marker::PhantomData;

use super::datum::{Datum, decode};
use super::outcome::{Outcome, at_key, to_error};
use super::output::{Output, TableOutput, TablePart};
use super::values::{GroupReader, Values};
use crate::base::{Result, Totals};
use crate::engine::Context;
use crate::runs::pairs::{PairEncoder, PairMerger};
use crate::runs::{Partition, Run};
use crate::store::output::{Part, Written, part_name};

type ReduceFn<K, V, Out> = dyn Fn(K, Values<'_, V>, &mut Out) -> Outcome + Send + Sync;

pub enum Reduce<K, V> {
    Text { reduce: Box<ReduceFn<K, V, Output>>, csv_header: Option<Vec<String>> },
    Table(Box<ReduceFn<K, V, TablePart>>),
}

impl<K: Datum, V: Datum> Reduce<K, V> {
    pub fn to_table<T: Datum>(
        reduce: impl Fn(K, Values<'_, V>, &mut TableOutput<'_, T>) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        Self::Table(Box::new(move |key, values, part| {
            reduce(key, values, &mut TableOutput { part, value: PhantomData })
        }))
    }

    pub fn write_part(&self, partition: Partition, runs: Vec<Run>, context: &Context) -> Result<Written> {
        let create = |extension: &str| context.target().file(format!("{}.{extension}", part_name(partition)));
        let (file, totals) = match self {
            Self::Text { reduce, csv_header } => {
                let file = create(if csv_header.is_some() { "csv" } else { "tsv" })?;
                let mut out = Output { file, counters: Totals::default() };
                csv_header.as_ref().map_or(Ok(()), |header| out.csv(header)).map_err(to_error)?;
                for_each_key(runs, context, |_, key, values| reduce(key, values, &mut out))?;
                (out.file, out.counters)
            }
            Self::Table(reduce) => {
                let (encoder, counters) = (PairEncoder::new(create("table")?), Totals::default());
                let mut part =
                    TablePart { encoder, counters, key: Vec::new(), is_key_written: false, scratch: Vec::new() };
                for_each_key(runs, context, |bytes, key, values| {
                    bytes.clone_into(&mut part.key);
                    part.is_key_written = false;
                    reduce(key, values, &mut part)
                })?;
                (part.encoder.finish()?, part.counters)
            }
        };
        Ok(Written {
            partition,
            part: Part { file: file.finish()?, indexes: Vec::new() },
            statistics: String::new(),
            totals,
        })
    }
}

/// Calls `visit` with the bytes of each key, the key, and its values.
fn for_each_key<K: Datum, V: Datum>(
    runs: Vec<Run>,
    context: &Context,
    mut visit: impl FnMut(&[u8], K, Values<'_, V>) -> Outcome,
) -> Result<()> {
    let mut groups = GroupReader::new(PairMerger::new(runs, context.budget().reduce, context.reduce_storage())?);
    let mut key = Vec::new();
    while groups.merger.next_key(&mut key)? {
        context.progress(0)?;
        let outcome = visit(&key, decode(&key)?, groups.values());
        groups.check()?;
        outcome.map_err(|failure| at_key(failure, decode::<K>(&key).ok()))?;
    }
    Ok(())
}
