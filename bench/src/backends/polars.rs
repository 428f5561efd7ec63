//! Polars.

use anyhow::Result;

use super::{Backend, Run, Tool, python_tool};
use crate::command::{Line, args};
use crate::site::Site;

pub struct Polars;

impl Backend for Polars {
    fn name(&self) -> &'static str {
        "polars"
    }

    fn method(&self) -> &'static str {
        "One `group_by` for each order: of categorical words up to order 5, and else of strings that grow by a word."
    }

    fn suits(&self) -> &'static str {
        "Text that is in a data frame already, and whose n-grams fit in memory."
    }

    fn install(&self, site: &Site) -> Result<Tool> {
        python_tool(site, "on_polars.py")
    }

    fn command(&self, run: &Run<'_>) -> Result<Line> {
        Ok(args![run.tool.start, run.arguments(), run.case.workers])
    }

    fn needs_memory_for_all(&self) -> bool {
        true
    }
}
