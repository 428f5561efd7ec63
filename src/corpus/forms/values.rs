//! Values of Parquet and Arrow as the names of documents, and damage in such files.

use std::fmt::{Debug, Display};

use arrow_array::temporal_conversions as times;
use arrow_schema::TimeUnit;

use crate::base::{Error, ErrorKind};
use crate::corpus::origin::Origin;
use crate::corpus::problem::Problem;

/// A decimal number that is stored as `unscaled`, with `scale` digits after the point.
pub fn decimal(unscaled: impl Display, scale: i32) -> String {
    let unscaled = unscaled.to_string();
    let (sign, digits) = unscaled.split_at(usize::from(unscaled.starts_with('-')));
    let places = scale.unsigned_abs().min(100) as usize;
    if scale <= 0 {
        return unscaled.clone() + &"0".repeat(places);
    }
    let digits = format!("{digits:0>width$}", width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{sign}{whole}.{fraction}")
}

/// A date or time in the form of ISO 8601, or else the number that is beyond the calendar.
fn iso(time: Option<impl Debug>, number: i64) -> String {
    time.map_or_else(|| number.to_string(), |time| format!("{time:?}"))
}

/// The day that is so many `days` after 1970 began.
pub fn date(days: i64) -> String {
    iso(days.checked_mul(86_400).and_then(times::timestamp_s_to_datetime).map(|time| time.date()), days)
}

/// The time that is so many `ticks` after 1970 began.
pub fn timestamp(ticks: i64, unit: TimeUnit) -> String {
    let time = match unit {
        TimeUnit::Second => times::timestamp_s_to_datetime(ticks),
        TimeUnit::Millisecond => times::timestamp_ms_to_datetime(ticks),
        TimeUnit::Microsecond => times::timestamp_us_to_datetime(ticks),
        TimeUnit::Nanosecond => times::timestamp_ns_to_datetime(ticks),
    };
    iso(time, ticks)
}

/// Bytes in hexadecimal, with the hyphens of a UUID if they are one.
pub fn hex(bytes: &[u8], is_uuid: bool) -> String {
    let hyphen = |at| if is_uuid && matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" };
    bytes.iter().enumerate().map(|(at, byte)| format!("{}{byte:02x}", hyphen(at))).collect()
}

/// The problem of a Parquet or Arrow file that makes no sense.
pub fn damaged(origin: &Origin, cause: impl Display) -> Problem {
    let cause = format!("the {:?} file is cut off or damaged ({cause})", origin.format);
    Problem::new(cause, "Fetch it again").at(&origin.file)
}

/// Runs a library that answers some damage with a panic.
pub fn guarded<T>(origin: &Origin, work: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    Error::catching(|| Ok(work())).unwrap_or_else(|error| match error.kind() {
        ErrorKind::Bug => Err(damaged(origin, "its contents contradict each other")),
        _ => Err(error.into()),
    })
}
