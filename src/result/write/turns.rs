//! Lets several threads fill one part, in the order in which they took their turns.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::{Block, Blocks, PartWriter};
use crate::base::{Error, ErrorKind, Result, Totals, lock};
use crate::engine::Context;
use crate::result::{CountOptions, statistics};
use crate::runs::Partition;
use crate::store::output::{OrderStats, Written};

struct State {
    /// `None` once the part is finished, or a turn has failed.
    part: Option<PartWriter>,
    serving: u64,
    orders: Vec<OrderStats>,
    totals: Totals,
}

struct Shared {
    partition: Partition,
    state: Mutex<State>,
    passed: Condvar,
}

/// Hands out the turns at one part.
pub struct Turns {
    shared: Arc<Shared>,
    taken: u64,
}

impl Turns {
    /// Starts the part of a partition.
    pub fn new(options: &CountOptions, partition: Partition, context: &Context) -> Result<Self> {
        let part = Some(PartWriter::new(options, partition, context.target())?);
        let state = Mutex::new(State { part, serving: 0, orders: Vec::new(), totals: Totals::default() });
        Ok(Self { shared: Arc::new(Shared { partition, state, passed: Condvar::new() }), taken: 0 })
    }

    /// The next turn.
    pub fn take<'a>(&mut self, context: &'a Context) -> Turn<'a> {
        self.taken += 1;
        Turn {
            shared: Arc::clone(&self.shared),
            context,
            ticket: self.taken - 1,
            held: Vec::new(),
            held_bytes: 0,
            finished: false,
        }
    }
}

/// One thread's stretch of a part. It holds blocks while earlier turns are not over, and waits
/// only when it holds its share of the budget.
pub struct Turn<'a> {
    shared: Arc<Shared>,
    context: &'a Context,
    ticket: u64,
    held: Vec<Block>,
    held_bytes: usize,
    finished: bool,
}

/// Waits for the turn with this ticket, and writes the blocks that it holds.
fn catch_up<'a>(shared: &'a Shared, ticket: u64, held: &mut Vec<Block>) -> Result<MutexGuard<'a, State>> {
    let waited = shared.passed.wait_while(lock(&shared.state), |state| state.serving != ticket && state.part.is_some());
    let mut state = waited.unwrap_or_else(PoisonError::into_inner);
    let part = state.part.as_mut().ok_or_else(|| Error::new(ErrorKind::Elsewhere, "another turn has failed"))?;
    held.drain(..).try_for_each(|mut block| part.put(&mut block))?;
    Ok(state)
}

impl Turn<'_> {
    /// Ends the turn, which wrote `orders` from input with these `totals`. The `last` turn hands
    /// the part to rank 0.
    pub fn finish(mut self, orders: &[OrderStats], totals: &Totals, last: bool) -> Result<()> {
        let mut state = catch_up(&self.shared, self.ticket, &mut self.held)?;
        OrderStats::add_all(&mut state.orders, orders);
        state.totals.absorb(totals);
        state.serving += 1;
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

impl Blocks for Turn<'_> {
    fn put(&mut self, block: &mut Block) -> Result<()> {
        let is_up = self.shared.state.try_lock().is_ok_and(|state| state.serving == self.ticket);
        if !is_up && self.held_bytes < self.context.budget().merge {
            self.held_bytes += block.memory();
            self.held.push(std::mem::take(block));
            return Ok(());
        }
        catch_up(&self.shared, self.ticket, &mut self.held)?.part.as_mut().map_or(Ok(()), |part| part.put(block))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if !self.finished {
            lock(&self.shared.state).part = None;
        }
        self.shared.passed.notify_all();
    }
}
