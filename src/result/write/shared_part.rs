//! Lets several threads write one part.
//!
//! Each thread takes the next [`Section`] of the part together with the input that belongs in it. The threads then
//! encode their blocks in parallel, and the sections reach the file in the order in which they were taken.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::block::{Block, BlockSink};
use super::part::PartWriter;
use crate::base::{Error, ErrorKind, Result, Totals, lock};
use crate::engine::Context;
use crate::result::{CountOptions, statistics};
use crate::runs::Partition;
use crate::store::output::{OrderStats, Written};

struct State {
    /// `None` once the part is finished, or a section has failed.
    part: Option<PartWriter>,
    /// The number of the section that may write to the part now.
    current: u64,
    orders: Vec<OrderStats>,
    totals: Totals,
}

struct SharedState {
    partition: Partition,
    state: Mutex<State>,
    section_ended: Condvar,
}

/// A part that is written in sections.
pub struct SharedPart {
    shared: Arc<SharedState>,
    taken: u64,
}

impl SharedPart {
    /// Starts the part of a partition.
    pub fn new(options: &CountOptions, partition: Partition, context: &Context) -> Result<Self> {
        let part = Some(PartWriter::new(options, partition, context.target())?);
        let state = Mutex::new(State { part, current: 0, orders: Vec::new(), totals: Totals::default() });
        Ok(Self { shared: Arc::new(SharedState { partition, state, section_ended: Condvar::new() }), taken: 0 })
    }

    /// Starts the next section.
    pub fn next_section<'a>(&mut self, context: &'a Context) -> Section<'a> {
        self.taken += 1;
        Section {
            shared: Arc::clone(&self.shared),
            context,
            number: self.taken - 1,
            held: Vec::new(),
            held_bytes: 0,
            finished: false,
        }
    }
}

/// Consecutive blocks of a part, from one thread. While earlier sections are unfinished, it keeps its blocks in
/// memory, and waits only when those fill its share of the budget. If it is dropped unfinished, the part fails.
pub struct Section<'a> {
    shared: Arc<SharedState>,
    context: &'a Context,
    number: u64,
    held: Vec<Block>,
    held_bytes: usize,
    finished: bool,
}

/// Waits until all sections before this `number` are finished, and then writes the `held` blocks.
fn write_held<'a>(shared: &'a SharedState, number: u64, held: &mut Vec<Block>) -> Result<MutexGuard<'a, State>> {
    let waited =
        shared.section_ended.wait_while(lock(&shared.state), |state| state.current != number && state.part.is_some());
    let mut state = waited.unwrap_or_else(PoisonError::into_inner);
    let part = state.part.as_mut().ok_or_else(|| {
        Error::new(ErrorKind::Elsewhere, "another thread has failed to write its section of the part")
    })?;
    held.drain(..).try_for_each(|mut block| part.put(&mut block))?;
    Ok(state)
}

impl Section<'_> {
    /// Ends the section. `orders` describes its rows, and `totals` its input. The `last` section also finishes the
    /// part and commits it.
    pub fn finish(mut self, orders: &[OrderStats], totals: &Totals, last: bool) -> Result<()> {
        let mut state = write_held(&self.shared, self.number, &mut self.held)?;
        OrderStats::add_all(&mut state.orders, orders);
        state.totals.absorb(totals);
        state.current += 1;
        if let Some(part) = state.part.take_if(|_| last) {
            let (orders, totals) = (std::mem::take(&mut state.orders), std::mem::take(&mut state.totals));
            self.context.commit(Written {
                partition: self.shared.partition,
                part: part.finish()?,
                statistics: statistics::encode(&orders),
                totals,
            });
        }
        self.finished = true;
        Ok(())
    }
}

impl BlockSink for Section<'_> {
    fn put(&mut self, block: &mut Block) -> Result<()> {
        let is_current = self.shared.state.try_lock().is_ok_and(|state| state.current == self.number);
        if !is_current && self.held_bytes < self.context.budget().merge {
            self.held_bytes += block.memory();
            self.held.push(std::mem::take(block));
            return Ok(());
        }
        write_held(&self.shared, self.number, &mut self.held)?.part.as_mut().map_or(Ok(()), |part| part.put(block))
    }
}

impl Drop for Section<'_> {
    fn drop(&mut self) {
        if !self.finished {
            lock(&self.shared.state).part = None;
        }
        self.shared.section_ended.notify_all();
    }
}
