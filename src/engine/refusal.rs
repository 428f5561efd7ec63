//! What a rank runs in place of a stage that it cannot take part in, so that the others learn why.

use super::context::Context;
use super::operator::{Operator, Plan};
use super::scheduler::SourceGuard;
use crate::base::{Error, Result};
use crate::store::input::{InputFile, Task};

/// An operator that fails with this error. The stage ends before any work is handed out.
pub struct Refusal(pub Error);

impl Operator for Refusal {
    type Source = ();
    type Mapper = ();

    fn options(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    fn plan(&self, _files: Vec<InputFile>, _parts: Option<usize>) -> Result<Plan> {
        Err(self.0.clone())
    }

    fn open(&self, _task: Task, _context: &Context) -> Result<()> {
        Err(self.0.clone())
    }

    fn mapper(&self, _context: &Context) {}

    fn map(&self, (): &mut (), _source: SourceGuard<'_, ()>, _context: &Context) -> Result<()> {
        Err(self.0.clone())
    }
}
