//! What the threads that work on one task share.

use crate::corpus::TaskReader;
use crate::result::write::SharedPart;

/// A task that is being read.
pub struct OpenTask {
    pub reader: TaskReader,
    /// The task's own part, if the job has no exchange.
    pub part: Option<SharedPart>,
}

impl AsMut<TaskReader> for OpenTask {
    fn as_mut(&mut self) -> &mut TaskReader {
        &mut self.reader
    }
}
