//! The range of orders that is counted or asked for.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, Setting, message};

/// A range of orders. The order of an n-gram is its number of words. As text: `3`, `1-5`, `2-` or `all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Orders {
    min: usize,
    max: usize,
}

impl Orders {
    /// Every order, up to the length of the longest sentence.
    pub const ALL: Self = Self { min: 1, max: usize::MAX };

    /// The orders from `min` to `max`, or `None` unless `1 <= min <= max`.
    pub fn new(min: usize, max: usize) -> Option<Self> {
        (1..=max).contains(&min).then_some(Self { min, max })
    }

    /// The lowest order.
    pub fn min(self) -> usize {
        self.min
    }

    /// The highest order, which is `usize::MAX` if there is no bound.
    pub fn max(self) -> usize {
        self.max
    }

    /// Whether `order` is one of these.
    #[inline(always)]
    pub fn contains(self, order: usize) -> bool {
        order.wrapping_sub(self.min) <= self.max - self.min
    }

    /// These orders, for a result that has the orders `counted`. A range with no upper bound ends where `counted`
    /// ends, and [`Orders::ALL`] becomes `counted`. Fails if any other order that is asked for was not counted.
    pub fn within(self, counted: Self) -> Result<Self> {
        let asked = if self == Self::ALL { counted } else { self };
        let max = if asked.max == usize::MAX { counted.max } else { asked.max };
        if counted.contains(asked.min) && counted.contains(max) {
            return Ok(Self { min: asked.min, max });
        }
        Err(Error::data("it lacks the requested orders")
            .mismatch(self, counted)
            .remedy("ask only for orders that it holds")
            .remedy(message!["count again with ", Setting::Orders.set_to(self)]))
    }
}

impl FromStr for Orders {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok();
        let bounds = match text.split_once('-') {
            _ if text.eq_ignore_ascii_case("all") => return Ok(Self::ALL),
            None => number(text).map(|order| (order, order)),
            Some((min, "")) => number(min).map(|min| (min, usize::MAX)),
            Some((min, max)) => number(min).zip(number(max)),
        };
        bounds
            .and_then(|(min, max)| Self::new(min, max))
            .ok_or_else(|| "write an order from 1 (3), a rising range (1-5, 2-), or all".to_owned())
    }
}

impl Display for Orders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            (1, usize::MAX) => f.write_str("all"),
            (min, usize::MAX) => write!(f, "{min}-"),
            (min, max) if min == max => write!(f, "{min}"),
            (min, max) => write!(f, "{min}-{max}"),
        }
    }
}

impl From<Orders> for String {
    fn from(orders: Orders) -> Self {
        orders.to_string()
    }
}

impl TryFrom<String> for Orders {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
