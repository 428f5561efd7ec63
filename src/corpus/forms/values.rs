//! What Parquet and Arrow share: their properties, formatting a value as the name of a document, and errors for damaged
//! files.

use std::fmt::{Debug, Display};

use arrow_array::temporal_conversions as times;
use arrow_schema::TimeUnit;

use crate::base::{Error, ErrorKind, Result, Setting};
use crate::corpus::options::InputFormat;
use crate::corpus::origin::Origin;
use crate::corpus::properties::{Charset, Fields, Framing, Properties};

/// The properties of a binary form that has a schema and rows.
pub const fn columnar(format: InputFormat, extensions: &'static [&'static str], framing: Framing) -> Properties {
    Properties {
        format,
        extensions,
        settings: &[Setting::TextField, Setting::IdField],
        framing,
        charset: Charset::AlwaysUtf8,
        fields: Fields::InHeader,
        keeps_line_ends: false,
    }
}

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

/// A date or time in ISO 8601 format, or the raw `number` if it is out of range for a date.
fn iso(time: Option<impl Debug>, number: i64) -> String {
    time.map_or_else(|| number.to_string(), |time| format!("{time:?}"))
}

/// The date that is `days` after 1970-01-01.
pub fn date(days: i64) -> String {
    iso(days.checked_mul(86_400).and_then(times::timestamp_s_to_datetime).map(|time| time.date()), days)
}

/// The time that is `ticks` after the start of 1970.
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

/// The error for a Parquet or Arrow file whose structure is invalid.
pub fn damaged(origin: &Origin, cause: impl Display) -> Error {
    let problem = format!("the {:?} file is cut off or damaged ({cause})", origin.form.format);
    Error::data(problem).remedy("download or copy it again").in_file(origin.file.path())
}

/// Runs `work`, and turns a panic into an error. The Parquet and Arrow libraries panic on some damaged files.
pub fn guarded<T>(origin: &Origin, work: impl FnOnce() -> Result<T>) -> Result<T> {
    Error::catching(|| Ok(work())).unwrap_or_else(|error| match error.kind() {
        ErrorKind::Bug => Err(damaged(origin, "its contents contradict each other")),
        _ => Err(error),
    })
}
