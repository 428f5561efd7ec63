//! A thread's turn at a source that it shares with others.

use super::{Chunk, Corpus, Documents, Rest, Source, progress};
use crate::base::{Result, Totals};
use crate::engine::Lease;

impl Corpus {
    /// Reads and parses a chunk, and those that are attached to it. Other threads can read on
    /// while the last is parsed. Returns whether the source has ended.
    pub fn read_turn(
        &self,
        mut lease: Lease<'_, impl AsMut<Source>>,
        chunk: &mut Chunk,
        out: &mut impl Documents,
        totals: &mut Totals,
    ) -> Result<bool> {
        progress::reporting_to(lease.context(), || {
            let mut parse = |chunk: &mut Chunk, totals: &mut Totals| {
                chunk.parse_blocks(self, out, totals).map_err(|(origin, error)| self.first_error(&origin, error))
            };
            let rest = loop {
                let (rest, bytes) = (*lease).as_mut().read(self, chunk)?;
                totals.add("bytes", bytes);
                match rest {
                    Rest::Attached => parse(chunk, totals)?,
                    _ => break rest,
                }
            };
            match rest {
                Rest::Nothing => drop(lease.finish()),
                _ => lease.share(),
            }
            parse(chunk, totals)?;
            Ok(rest == Rest::Nothing)
        })
    }
}

impl AsMut<Source> for Source {
    fn as_mut(&mut self) -> &mut Source {
        self
    }
}
