//! Moves the ends of a range of a file to places where a reader can start.
//!
//! Each end moves forward to the next such place. Whether a place is one depends on the file alone,
//! so two neighbouring ranges agree on where one ends and the other starts.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::forms::wiki;
use super::layout::{Layouts, unit_of};
use super::lines::{MARGIN, Unit, unmarked};
use super::progress;
use crate::base::{Error, Result, index, lock};
use crate::store::input::{InputFile, Opened};
use crate::text::LineLayout;

/// How much is searched at a time.
const STEP: u64 = 16 << 10;

/// Something that is known about places in files, by the file's number and the offset. It takes a
/// long read to find out, so a rank remembers it.
#[derive(Default)]
pub struct Known(Mutex<BTreeMap<(usize, u64), u64>>);

impl Known {
    /// The value at `offset`. `find` gets the nearest earlier offset that is known and its value, or two zeros.
    pub fn at(&self, file: usize, offset: u64, find: impl FnOnce(u64, u64) -> Result<u64>) -> Result<u64> {
        let mut known = lock(&self.0);
        let nearest = known.range((file, 0)..=(file, offset)).next_back();
        let (from, value) = nearest.map_or((0, 0), |(&(_, offset), &value)| (offset, value));
        let value = if from < offset { find(from, value)? } else { value };
        known.insert((file, offset), value);
        Ok(value)
    }
}

/// An uncompressed file that is read by offset.
pub struct Scanner {
    input: Arc<InputFile>,
    opened: Opened,
    size: u64,
    buffer: Vec<u8>,
}

impl Scanner {
    pub fn new(input: &Arc<InputFile>) -> Result<Self> {
        let opened = Opened::new(input, &Arc::default())?;
        Ok(Self { input: Arc::clone(input), opened, size: input.size.unwrap_or(0), buffer: Vec::new() })
    }

    /// The bytes in `range`, as far as the file has them.
    pub fn read(&mut self, range: Range<u64>) -> Result<&[u8]> {
        progress::check()?;
        let unreadable = |cause| Error::io("read", self.input.path(), &cause);
        self.opened.file.seek(SeekFrom::Start(range.start)).map_err(unreadable)?;
        self.buffer.clear();
        self.buffer.reserve(index(range.end - range.start));
        (&mut self.opened).take(range.end - range.start).read_to_end(&mut self.buffer)?;
        Ok(&self.buffer)
    }

    /// The length of the file's byte order mark.
    pub fn mark(&mut self) -> Result<u64> {
        let start = self.read(0..3)?;
        Ok((start.len() - unmarked(start).len()) as u64)
    }

    /// The first and the last place in `range` where one of the `units` starts.
    fn starts(&mut self, units: &[Unit], range: Range<u64>) -> Result<Option<(u64, u64)>> {
        let window = range.start.saturating_sub(MARGIN as u64)..range.end + 2 * MARGIN as u64;
        self.read(window.clone())?;
        // Past the end of the file the buffer holds zeros, which start no unit.
        self.buffer.resize(index(window.end - window.start), 0);
        let ends = units.iter().flat_map(|unit| {
            let mut starts =
                unit.starts(&self.buffer).map(|at| window.start + at as u64).filter(|at| range.contains(at));
            [starts.next(), starts.next_back()]
        });
        Ok(ends.flatten().fold(None, |found, at| {
            let (first, last) = found.unwrap_or((at, at));
            Some((at.min(first), at.max(last)))
        }))
    }

    /// Where the first of the `units` in `range` starts, or else the end of the range.
    fn first_start(&mut self, units: &[Unit], range: Range<u64>) -> Result<u64> {
        for offset in range.clone().step_by(index(STEP)) {
            if let Some((first, _)) = self.starts(units, offset..range.end.min(offset + STEP))? {
                return Ok(first);
            }
        }
        Ok(range.end)
    }

    fn last_start(&mut self, unit: Unit, mut range: Range<u64>) -> Result<Option<u64>> {
        while !range.is_empty() {
            let offset = range.start.max(range.end.saturating_sub(4 * STEP));
            if let Some((_, last)) = self.starts(&[unit], offset..range.end)? {
                return Ok(Some(last));
            }
            range.end = offset;
        }
        Ok(None)
    }

    /// The bytes of the units that start in `range`.
    pub fn align(&mut self, unit: Unit, range: &Range<u64>) -> Result<Range<u64>> {
        let start = if range.start == 0 { 0 } else { self.first_start(&[unit], range.clone())? };
        Ok(start..if start < range.end { self.first_start(&[unit], range.end..self.size)? } else { start })
    }

    /// Like [`Self::align`] for `<doc>` documents, which may also be cut inside. Also returns the
    /// layout of the document that the range starts inside of. `documents` says where documents start.
    pub fn align_wiki(
        &mut self,
        range: &Range<u64>,
        layouts: &Layouts,
        (documents, file): (&Known, usize),
    ) -> Result<(Range<u64>, Option<LineLayout>)> {
        let size = self.size;
        let mut first_cut = |range: Range<u64>| -> Result<(u64, Option<LineLayout>)> {
            if range.start == 0 || range.is_empty() {
                return Ok((range.start, layouts.fixed));
            }
            let (layout, earliest) = match layouts.fixed {
                Some(layout) => (layout, range.start),
                None => {
                    let document = documents.at(file, range.start, |from, known| {
                        Ok(self.last_start(Unit::WikiDocument, from..range.start)?.unwrap_or(known))
                    })?;
                    // The start of a document decides its layout, so the reader that has it needs all of it.
                    let end = document + (wiki::window(layouts) + MARGIN) as u64;
                    let start = self.read(document..end)?;
                    let layout = wiki::layout(if document == 0 { unmarked(start) } else { start }, layouts);
                    (layout, end.clamp(range.start, range.end))
                }
            };
            let mut cut = self.first_start(&[Unit::WikiDocument], range.start..earliest)?;
            if cut == earliest {
                cut = self.first_start(&[Unit::WikiDocument, unit_of(layout)], earliest..range.end)?;
            }
            let starts_document = self.starts(&[Unit::WikiDocument], cut..cut + 1)?.is_some();
            Ok((cut, if starts_document { layouts.fixed } else { Some(layout) }))
        };
        let (start, layout) = first_cut(range.clone())?;
        Ok((start..if start < range.end { first_cut(range.end..size)?.0 } else { start }, layout))
    }
}
