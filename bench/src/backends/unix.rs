//! awk, sort and uniq.

use anyhow::Result;

use super::backend::{Backend, Run, Tool};
use crate::command::{CommandLine, args};
use crate::environment::Environment;

pub struct Unix;

impl Backend for Unix {
    fn name(&self) -> &'static str {
        "unix"
    }

    fn label(&self) -> &'static str {
        "awk, sort and uniq"
    }

    fn method(&self) -> &'static str {
        "`awk` prints each n-gram, and `sort` and `uniq -c` count them, in the C locale."
    }

    fn good_for(&self) -> &'static str {
        "A machine on which nothing may be installed."
    }

    fn install(&self, env: &Environment) -> Result<Tool> {
        let version = args!["sort", "--version"].output()?.lines().next().unwrap_or_default().into();
        Ok(Tool { start: args![env.peer("unix")], version })
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        Ok(args![run.tool.start, run.arguments(), run.case.workers])
    }
}
