//! One map-reduce step, as its author writes it.

use std::marker::PhantomData;
use std::sync::Arc;

use super::batch::Combine;
use super::datum::{Datum, decode};
use super::emitter::Emitter;
use super::input::Text;
use super::outcome::{Outcome, at_key};
use super::output::{Output, TableOutput};
use super::record::Record;
use super::reduce::Reduce;
use super::results::{Stage, Table};
use super::table_input::MapGroups;
use super::text_input::{MapRecord, RecordKind};
use super::values::{GroupReader, Values};
use crate::engine::StageOutput;

pub(super) enum Map<K, V> {
    Records(RecordKind, Box<MapRecord<K, V>>),
    Groups(Box<MapGroups<K, V>>),
}

/// A step that has its `map`, and still needs its `reduce`.
pub struct Mapped<K, V, I = Text> {
    pub(super) map: Map<K, V>,
    pub(super) combine: Option<Arc<Combine<V>>>,
    input: PhantomData<fn(I)>,
}

/// A step whose `map` emits keys `K` with values `V`. It reads `I` (text, or tables), and leaves `O` (a [`Stage`] of
/// text, or a [`Table`]).
///
/// Its functions run on many threads and ranks, and run again on the same input when a rank is
/// lost. So they must give the same result each time, and have no other effect.
pub struct Step<K, V, I = Text, O = Stage> {
    pub(super) mapped: Mapped<K, V, I>,
    pub(super) reduce: Reduce<K, V>,
    pub(super) to_result: fn(StageOutput) -> O,
}

impl<K: Datum, V: Datum> Step<K, V> {
    /// Maps each line of text files, compressed or not, and of earlier steps' text.
    pub fn lines(map: impl Fn(&Record<'_>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static) -> Mapped<K, V> {
        Mapped::new(Map::Records(RecordKind::Line, Box::new(map)))
    }

    /// Maps each line of each document, in every form that [`count`](crate::count) detects.
    pub fn documents(
        map: impl Fn(&Record<'_>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static,
    ) -> Mapped<K, V> {
        Mapped::new(Map::Records(RecordKind::LineOfDocument, Box::new(map)))
    }

    /// Maps each row of CSV files with a header, and of TSV files that are named `.tsv`.
    pub fn rows(map: impl Fn(&Record<'_>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static) -> Mapped<K, V> {
        Mapped::new(Map::Records(RecordKind::Row, Box::new(map)))
    }

    /// Maps each key of a table, with its values.
    pub fn table<A: Datum, T: Datum>(
        map: impl Fn(A, Values<'_, T>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static,
    ) -> Mapped<K, V, Table<A, T>> {
        Mapped::of_groups(move |key, tables, out| map(key, tables[0].values(), out))
    }

    /// Maps each key that is in either of two tables, with its values in the first and in the second. Neither table
    /// is sorted again, or sent between ranks.
    #[expect(clippy::type_complexity, reason = "an alias would hide the types from the reader of the docs")]
    pub fn join<A: Datum, L: Datum, R: Datum>(
        map: impl Fn(A, Values<'_, L>, Values<'_, R>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static,
    ) -> Mapped<K, V, (Table<A, L>, Table<A, R>)> {
        Mapped::of_groups(move |key, tables, out| {
            let [left, right] = tables else { unreachable!("a join is run on two tables") };
            map(key, left.values(), right.values(), out)
        })
    }
}

impl<K: Datum, V: Datum, I> Step<K, V, I> {
    /// Names the parts `.csv` in place of `.tsv`, and starts each with this header.
    #[must_use]
    pub fn csv_header(mut self, columns: &[impl AsRef<str>]) -> Self {
        if let Reduce::Text { csv_header, .. } = &mut self.reduce {
            *csv_header = Some(columns.iter().map(|column| column.as_ref().to_owned()).collect());
        }
        self
    }
}

impl<K: Datum, V: Datum, I> Mapped<K, V, I> {
    fn new(map: Map<K, V>) -> Self {
        Self { map, combine: None, input: PhantomData }
    }

    fn of_groups<A: Datum>(
        map: impl Fn(A, &mut [GroupReader], &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        Self::new(Map::Groups(Box::new(move |key, tables, out| {
            map(decode(key)?, tables, out).map_err(|failure| at_key(failure, decode::<A>(key).ok()))
        })))
    }

    /// Folds values of one key together where they are made, so that fewer are stored and sent.
    /// It may run on any values in any order, so its result must not depend on that.
    #[must_use]
    pub fn combine(self, combine: impl Fn(&mut V, V) + Send + Sync + 'static) -> Self {
        Self { combine: Some(Arc::new(combine)), ..self }
    }

    /// Calls `reduce` once for each key, to write text. The keys of a part come in order, and so do the values.
    pub fn reduce(
        self,
        reduce: impl Fn(K, Values<'_, V>, &mut Output) -> Outcome + Send + Sync + 'static,
    ) -> Step<K, V, I> {
        let reduce = Reduce::Text { reduce: Box::new(reduce), csv_header: None };
        Step { mapped: self, reduce, to_result: |output| Stage::new(output.snapshot()) }
    }

    /// Calls `reduce` once for each key, to give that key its values in a table for later steps.
    pub fn reduce_to_table<T: Datum>(
        self,
        reduce: impl Fn(K, Values<'_, V>, &mut TableOutput<'_, T>) -> Outcome + Send + Sync + 'static,
    ) -> Step<K, V, I, Table<K, T>> {
        Step { mapped: self, reduce: Reduce::to_table(reduce), to_result: Table::new }
    }
}
