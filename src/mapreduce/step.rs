//! One map-reduce job, as its author writes it.

use std::sync::Arc;

use super::{Datum, Emitter, Outcome, Output, Record, Values};

pub(super) type Map<K, V> = dyn Fn(&Record<'_>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync;
pub(super) type Combine<V> = dyn Fn(&mut V, V) + Send + Sync;
pub(super) type Reduce<K, V> = dyn Fn(K, Values<'_, V>, &mut Output) -> Outcome + Send + Sync;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reads {
    Lines,
    Documents,
    Rows,
}

/// A step that has its `map`, and still needs its `reduce`.
pub struct Mapped<K, V> {
    pub(super) reads: Reads,
    pub(super) map: Box<Map<K, V>>,
    pub(super) combine: Option<Arc<Combine<V>>>,
}

/// A job with keys `K` and values `V`.
///
/// Its functions run on many threads and ranks, and run again on the same input when a rank is
/// lost. So they must give the same result each time, and have no other effect.
pub struct Step<K, V> {
    pub(super) mapped: Mapped<K, V>,
    pub(super) reduce: Box<Reduce<K, V>>,
    pub(super) header: Option<Vec<String>>,
}

impl<K: Datum, V: Datum> Step<K, V> {
    /// Maps each line of text files, compressed or not, and of earlier steps' results.
    pub fn lines(map: impl Fn(&Record<'_>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static) -> Mapped<K, V> {
        Mapped { reads: Reads::Lines, map: Box::new(map), combine: None }
    }

    /// Maps each line of each document, in every form that `tallygram count` reads.
    pub fn documents(
        map: impl Fn(&Record<'_>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static,
    ) -> Mapped<K, V> {
        Mapped { reads: Reads::Documents, ..Self::lines(map) }
    }

    /// Maps each row of CSV files with a header, and of TSV files where they are named `.tsv`.
    pub fn rows(map: impl Fn(&Record<'_>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync + 'static) -> Mapped<K, V> {
        Mapped { reads: Reads::Rows, ..Self::lines(map) }
    }

    /// Names the parts `.csv` in place of `.tsv`, and starts each with this header.
    #[must_use]
    pub fn csv_header(self, columns: &[impl AsRef<str>]) -> Self {
        Self { header: Some(columns.iter().map(|column| column.as_ref().to_owned()).collect()), ..self }
    }
}

impl<K: Datum, V: Datum> Mapped<K, V> {
    /// Folds values of one key together where they are made, so that fewer are stored and sent.
    /// It may run on any values in any order, so its result must not depend on that.
    #[must_use]
    pub fn combine(self, combine: impl Fn(&mut V, V) + Send + Sync + 'static) -> Self {
        Self { combine: Some(Arc::new(combine)), ..self }
    }

    /// Calls `reduce` once for each key. The keys of a part come in order, and so do the values.
    pub fn reduce(
        self,
        reduce: impl Fn(K, Values<'_, V>, &mut Output) -> Outcome + Send + Sync + 'static,
    ) -> Step<K, V> {
        Step { mapped: self, reduce: Box::new(reduce), header: None }
    }
}
