//! Which records become rows, and how many there are of each order.

use crate::base::{Error, Result, index};
use crate::counts::{CountOptions, Orders};
use crate::output::OrderStats;

const SMALL_COUNTS: usize = 10;

/// The records of one order.
#[derive(Clone, Copy, Default)]
struct Order {
    /// For each small count, how many records have it, and whether those are rows.
    small: [u64; SMALL_COUNTS],
    is_row: [bool; SMALL_COUNTS],
    /// The other rows, and the sum of their counts.
    large: u64,
    large_total: u64,
}

pub struct Census {
    orders: Orders,
    min_count: u64,
    /// By order, as far as any record has gone.
    seen: Vec<Order>,
}

impl Census {
    pub fn new(options: &CountOptions) -> Self {
        Self { orders: options.orders, min_count: options.min_count.max(1), seen: Vec::new() }
    }

    fn is_row(&self, order: usize, count: u64) -> bool {
        count >= self.min_count && self.orders.contains(order)
    }

    /// Takes in a record, and returns whether it is a row.
    #[inline(always)]
    pub fn add(&mut self, order: usize, count: u64) -> Result<bool> {
        match self.seen.get_mut(order) {
            Some(seen) if index(count) < SMALL_COUNTS => {
                seen.small[index(count)] += 1;
                Ok(seen.is_row[index(count)])
            }
            _ => self.add_general(order, count),
        }
    }

    #[inline(never)]
    fn add_general(&mut self, order: usize, count: u64) -> Result<bool> {
        for order in self.seen.len()..=order {
            self.seen.push(Order {
                is_row: std::array::from_fn(|count| self.is_row(order, count as u64)),
                ..Order::default()
            });
        }
        if index(count) < SMALL_COUNTS {
            return self.add(order, count);
        }
        if count == u64::MAX {
            return Err(Error::data("a count does not fit in 64 bits. Sum fewer inputs"));
        }
        let is_row = self.is_row(order, count);
        if is_row {
            self.seen[order].large += 1;
            self.seen[order].large_total = self.seen[order].large_total.saturating_add(count);
        }
        Ok(is_row)
    }

    /// The rows of each order that has any.
    pub fn orders(&self) -> Vec<OrderStats> {
        let stats = self.seen.iter().enumerate().map(|(n, seen)| {
            let rows = |count: usize| seen.small[count] * u64::from(seen.is_row[count]);
            let distinct = seen.large + (0..SMALL_COUNTS).map(rows).sum::<u64>();
            let total =
                seen.large_total.saturating_add((0..SMALL_COUNTS).map(|count| rows(count) * count as u64).sum());
            OrderStats { n, distinct, total, once: rows(1) }
        });
        stats.filter(|stats| stats.distinct > 0).collect()
    }
}
