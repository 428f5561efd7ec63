//! Polars. The query is in `bench/peers/on_polars.py`.

use anyhow::Result;

use super::backend::{Backend, Run, Tool, python_tool};
use crate::command::{CommandLine, args};
use crate::environment::Environment;

pub struct Polars;

impl Backend for Polars {
    fn name(&self) -> &'static str {
        "polars"
    }

    fn label(&self) -> &'static str {
        "Polars"
    }

    fn method(&self) -> &'static str {
        "One `group_by` for each order. Up to order 5 the keys are categorical words. Otherwise they are \
         strings, extended by one word for each order."
    }

    fn good_for(&self) -> &'static str {
        "Text that is already in a data frame, and whose n-grams fit in memory."
    }

    fn install(&self, env: &Environment) -> Result<Tool> {
        python_tool(env, "on_polars.py", "tables.txt")
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        Ok(args![run.tool.start, run.arguments(), run.case.workers])
    }

    fn keeps_all_in_memory(&self) -> bool {
        true
    }
}
