//! DuckDB. The query is in `bench/peers/on_duckdb.py`.

use anyhow::Result;

use super::backend::{Backend, Run, Tool, python_tool};
use crate::command::{CommandLine, args};
use crate::environment::Environment;

pub struct DuckDb;

impl Backend for DuckDb {
    fn name(&self) -> &'static str {
        "duckdb"
    }

    fn label(&self) -> &'static str {
        "DuckDB"
    }

    fn method(&self) -> &'static str {
        "One `GROUP BY` for each order, over shifted slices of each sentence."
    }

    fn good_for(&self) -> &'static str {
        "Counts that are one step of a larger query. It spills to disk."
    }

    fn install(&self, env: &Environment) -> Result<Tool> {
        python_tool(env, "on_duckdb.py", "tables.txt")
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        Ok(args![run.tool.start, "count", run.arguments(), run.case.workers])
    }
}
