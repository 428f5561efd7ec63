//! ClickHouse, embedded in Python as chDB. The query is in `bench/peers/on_clickhouse.py`.

use anyhow::Result;

use super::backend::{Backend, Run, Tool, python_tool};
use crate::command::{CommandLine, args};
use crate::environment::Environment;

pub struct ClickHouse;

impl Backend for ClickHouse {
    fn name(&self) -> &'static str {
        "clickhouse"
    }

    fn label(&self) -> &'static str {
        "ClickHouse"
    }

    fn method(&self) -> &'static str {
        "One `GROUP BY` for each order, over substrings of each sentence, which are found from the offsets of its words."
    }

    fn good_for(&self) -> &'static str {
        "Counting in SQL, especially a single high order with a minimum count."
    }

    fn install(&self, env: &Environment) -> Result<Tool> {
        python_tool(env, "on_clickhouse.py", "clickhouse.txt")
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        Ok(args![run.tool.start, run.arguments(), run.case.workers])
    }
}
