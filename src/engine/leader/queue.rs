//! The work queue: which task goes to which rank next.

use std::collections::VecDeque;

use crate::store::input::TaskId;
use crate::transport::Rank;

pub struct Queue {
    /// For each task an estimate of its uncompressed size, or `None` if it is a stream.
    weights: Vec<Option<u64>>,
    /// Streams, which only rank 0 can read, and the other tasks with the largest first.
    streams: VecDeque<TaskId>,
    waiting: VecDeque<TaskId>,
    waiting_weight: u64,
    total_weight: u64,
}

/// The tasks that a rank is reading, or is about to.
pub struct Load {
    pub tasks: usize,
    pub weight: u64,
    pub threads: usize,
}

impl Queue {
    pub fn new(weights: Vec<Option<u64>>) -> Self {
        let total_weight = weights.iter().flatten().sum();
        Self { total_weight, weights, streams: VecDeque::new(), waiting: VecDeque::new(), waiting_weight: 0 }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = TaskId> + use<> {
        (0..self.weights.len()).map(TaskId)
    }

    pub fn weight(&self, task: TaskId) -> u64 {
        self.weights[task.0].unwrap_or(0)
    }

    pub fn waiting_weight(&self) -> u64 {
        self.waiting_weight
    }

    pub fn total_weight(&self) -> u64 {
        self.total_weight
    }

    pub fn next_weight(&self) -> u64 {
        self.waiting.front().map_or(0, |&task| self.weight(task))
    }

    pub fn has_streams(&self) -> bool {
        self.weights.contains(&None)
    }

    pub fn is_empty(&self) -> bool {
        self.streams.is_empty() && self.waiting.is_empty()
    }

    /// Makes these tasks the only ones that wait.
    pub fn refill(&mut self, tasks: impl Iterator<Item = TaskId>) {
        (self.streams, self.waiting) = tasks.partition(|task| self.weights[task.0].is_none());
        // Tasks are sorted only by the power of two of their size. So the ranges of a file stay in their order.
        self.waiting
            .make_contiguous()
            .sort_by_key(|task| self.weights[task.0].map(|weight| (weight >> 22).leading_zeros()));
        self.waiting_weight = self.waiting.iter().map(|&task| self.weight(task)).sum();
    }

    /// Puts a task back, to go out before all others.
    pub fn put_back(&mut self, task: TaskId) {
        self.waiting_weight += self.weight(task);
        self.waiting.push_front(task);
    }

    /// The next task for a rank, if it should have one now. A rank may hold one task more than it has
    /// threads, so that it never waits for rank 0. But it gets no more than `fair_weight`, its share of what is left.
    pub fn take(&mut self, rank: Rank, load: &Load, fair_weight: u64) -> Option<TaskId> {
        if load.tasks > load.threads {
            return None;
        }
        if rank == Rank::LEADER && !self.streams.is_empty() {
            return self.streams.pop_front();
        }
        let weight = self.weight(*self.waiting.front()?);
        if load.tasks > 0 && load.weight + weight / 2 > fair_weight {
            return None;
        }
        self.waiting_weight -= weight;
        self.waiting.pop_front()
    }
}
