//! The fields of tallygram's manifest that the harness needs.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Manifest {
    pub seconds: f64,
    pub passes: u64,
    pub resumed_parts: u64,
    pub orders: Vec<OrderTotals>,
    pub ranks: Vec<Rank>,
    /// Includes the checksums, so two results with equal lists have the same bytes.
    pub parts: serde_json::Value,
}

#[derive(Deserialize)]
pub struct OrderTotals {
    pub total: u64,
    pub distinct: u64,
}

#[derive(Deserialize)]
pub struct Rank {
    pub lost: Option<String>,
    pub map_seconds: f64,
    pub exchange_seconds: f64,
    pub reduce_seconds: f64,
    pub cpu_seconds: f64,
    pub bytes_sent: u64,
    pub bytes_spilled: u64,
    pub peak_memory: u64,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("_manifest.json");
        Ok(serde_json::from_slice(&std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?)?)
    }

    /// The highest value of a measurement on any rank.
    pub fn max_of_ranks(&self, figure: fn(&Rank) -> u64) -> u64 {
        self.ranks.iter().map(figure).max().unwrap_or(0)
    }
}
