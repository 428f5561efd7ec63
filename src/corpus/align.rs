//! Moves the ends of a byte range to offsets where a reader can start.
//!
//! A large file is cut into ranges at arbitrary offsets, and different ranks read them. Both ends of a range move
//! forward to the next start of a [`Unit`]. For example, if lines start at 0, 7 and 15, then the ranges 0..10 and
//! 10..20 become 0..15 and 15..20. Whether a unit starts at an offset depends only on the bytes of the file. So two
//! neighbouring ranges always agree on their border, and each byte is read exactly once.

use std::ops::Range;

use super::config::ReadConfig;
use super::lines::without_byte_order_mark;
use super::scanner::Scanner;
use super::unit::{MARGIN, Unit};
use crate::base::{Result, index};
use crate::text::LineLayout;

/// How many bytes are searched at a time.
const STEP: u64 = 16 << 10;

/// The bytes of the units that start in `range`.
pub fn align(file: &mut Scanner, unit: Unit, range: &Range<u64>) -> Result<Range<u64>> {
    let start = if range.start == 0 { 0 } else { first_start(file, &[unit], range.clone())? };
    Ok(start..if start < range.end { first_start(file, &[unit], range.end..file.size())? } else { start })
}

/// Like [`align`], for a file of `<doc>` documents that may also be cut inside a document. `number` is the number of
/// the file. Also returns the layout of the document in which the range starts, if that cannot be detected from
/// the range itself.
pub fn align_doc_tags(
    file: &mut Scanner,
    range: &Range<u64>,
    config: &ReadConfig,
    number: usize,
) -> Result<(Range<u64>, Option<LineLayout>)> {
    let (size, layouts) = (file.size(), &config.layouts);
    let mut first_cut = |range: Range<u64>| -> Result<(u64, Option<LineLayout>)> {
        if range.start == 0 || range.is_empty() {
            return Ok((range.start, layouts.fixed));
        }
        let (layout, earliest) = match layouts.fixed {
            Some(layout) => (layout, range.start),
            None => {
                let document = config.document_starts.at(number, range.start, |from, known| {
                    Ok(last_start(file, Unit::TaggedDocument, from..range.start)?.unwrap_or(known))
                })?;
                // The first bytes of a document decide its layout, so no cut may fall inside them.
                let end = document + (layouts.tagged_sample_bytes() + MARGIN) as u64;
                let start = file.read(document..end)?;
                let layout = layouts.of_tagged(if document == 0 { without_byte_order_mark(start) } else { start });
                (layout, end.clamp(range.start, range.end))
            }
        };
        let mut cut = first_start(file, &[Unit::TaggedDocument], range.start..earliest)?;
        if cut == earliest {
            cut = first_start(file, &[Unit::TaggedDocument, Unit::of_sentences(layout)], earliest..range.end)?;
        }
        let starts_document = outer_starts(file, &[Unit::TaggedDocument], cut..cut + 1)?.is_some();
        Ok((cut, if starts_document { layouts.fixed } else { Some(layout) }))
    };
    let (start, layout) = first_cut(range.clone())?;
    Ok((start..if start < range.end { first_cut(range.end..size)?.0 } else { start }, layout))
}

/// The first and the last offset in `range` where one of the `units` starts.
fn outer_starts(file: &mut Scanner, units: &[Unit], range: Range<u64>) -> Result<Option<(u64, u64)>> {
    let window = range.start.saturating_sub(MARGIN as u64)..range.end + 2 * MARGIN as u64;
    // No unit starts with the zeros that pad the end of the file.
    let bytes = file.read_padded(window.clone())?;
    let ends = units.iter().flat_map(|unit| {
        let mut starts = unit.starts(bytes).map(|at| window.start + at as u64).filter(|at| range.contains(at));
        [starts.next(), starts.next_back()]
    });
    Ok(ends.flatten().fold(None, |found, at| {
        let (first, last) = found.unwrap_or((at, at));
        Some((at.min(first), at.max(last)))
    }))
}

/// Where the first of the `units` in `range` starts, or else the end of the range.
fn first_start(file: &mut Scanner, units: &[Unit], range: Range<u64>) -> Result<u64> {
    for offset in range.clone().step_by(index(STEP)) {
        if let Some((first, _)) = outer_starts(file, units, offset..range.end.min(offset + STEP))? {
            return Ok(first);
        }
    }
    Ok(range.end)
}

fn last_start(file: &mut Scanner, unit: Unit, mut range: Range<u64>) -> Result<Option<u64>> {
    while !range.is_empty() {
        let offset = range.start.max(range.end.saturating_sub(4 * STEP));
        if let Some((_, last)) = outer_starts(file, &[unit], offset..range.end)? {
            return Ok(Some(last));
        }
        range.end = offset;
    }
    Ok(None)
}
