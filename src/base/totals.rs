//! What a job has seen in its input.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

const MAX_NOTES: usize = 100;

/// Named counts, and notes on what was repaired or left out. The order in which totals are added does not matter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// The counts by name, such as `documents` and `words`.
    pub counts: BTreeMap<String, u64>,
    /// The first hundred notes, in byte order.
    pub notes: BTreeSet<String>,
}

impl Totals {
    /// The count of this name, or 0.
    pub fn get(&self, name: &str) -> u64 {
        self.counts.get(name).copied().unwrap_or(0)
    }

    /// Adds to the count of this name.
    pub fn add(&mut self, name: &str, amount: u64) {
        match self.counts.get_mut(name) {
            Some(count) => *count += amount,
            None => drop(self.counts.insert(name.to_owned(), amount)),
        }
    }

    /// Adds a note.
    pub fn note(&mut self, note: String) {
        self.notes.insert(note);
        if self.notes.len() > MAX_NOTES {
            self.notes.pop_last();
        }
    }

    /// Adds the counts and the notes of `other`.
    pub fn absorb(&mut self, other: &Self) {
        other.counts.iter().for_each(|(name, &amount)| self.add(name, amount));
        other.notes.iter().for_each(|note| self.note(note.clone()));
    }
}
