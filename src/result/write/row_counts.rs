//! Which records become rows, and how many there are of each order.

use crate::base::{Error, Result, index};
use crate::result::Orders;
use crate::store::output::OrderStats;

/// The conditions that a key must meet to become a row.
#[derive(Clone, Copy)]
pub struct RowFilter {
    pub orders: Orders,
    /// At least 1.
    pub min_count: u64,
}

/// The counts below this have one digit.
pub const SMALL_COUNTS: usize = 10;

/// The rows of one order.
#[derive(Clone, Copy, Default)]
struct RowsOfOrder {
    /// For each small count: the rows of this order that have it, minus the rows of the previous order that have it.
    /// With differences, a chain of any length changes only two numbers.
    small: [i64; SMALL_COUNTS],
    /// The number of rows with larger counts, and the sum of their counts.
    large: u64,
    large_total: u64,
}

/// Counts the rows of each order, for the manifest. The index is the order.
#[derive(Default)]
pub struct RowCounts(Vec<RowsOfOrder>);

impl RowCounts {
    /// Counts one row for each of these orders. `count` must be below [`SMALL_COUNTS`].
    #[inline(always)]
    pub fn add_small(&mut self, orders: std::ops::Range<usize>, count: usize) {
        if orders.end >= self.0.len() {
            self.extend_to(orders.end);
        }
        self.0[orders.start].small[count] += 1;
        self.0[orders.end].small[count] -= 1;
    }

    /// Counts one row. Fails if its count has overflowed.
    #[inline(always)]
    pub fn add(&mut self, order: usize, count: u64) -> Result<()> {
        match index(count) {
            count @ ..SMALL_COUNTS => self.add_small(order..order + 1, count),
            usize::MAX => return Err(Error::data("a count does not fit in 64 bits").remedy("sum fewer inputs")),
            _ => {
                self.extend_to(order);
                self.0[order].large += 1;
                self.0[order].large_total = self.0[order].large_total.saturating_add(count);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn extend_to(&mut self, order: usize) {
        self.0.resize(self.0.len().max(order + 1), RowsOfOrder::default());
    }

    /// The statistics of each order that has any rows.
    pub fn orders(&self) -> Vec<OrderStats> {
        let mut rows = [0_u64; SMALL_COUNTS];
        let stats = self.0.iter().enumerate().map(|(n, order)| {
            rows.iter_mut().zip(order.small).for_each(|(rows, more)| *rows = rows.wrapping_add_signed(more));
            let total = order.large_total.saturating_add(rows.iter().zip(0..).map(|(rows, count)| rows * count).sum());
            OrderStats { n, distinct: order.large + rows.iter().sum::<u64>(), total, once: rows[1] }
        });
        stats.filter(|stats| stats.distinct > 0).collect()
    }
}
