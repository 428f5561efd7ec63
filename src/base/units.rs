//! Parses and formats sizes and counts, and converts integers without loss.

use std::fmt::{self, Display};
use std::str::FromStr;

const _: () = assert!(usize::BITS == 64, "tallygram needs a 64-bit machine");

/// A 64-bit size or offset as an index.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "usize has 64 bits")]
pub const fn index(value: u64) -> usize {
    value as usize
}

/// Converts a number that is known to fit a narrower type, and panics if it does not.
#[inline(always)]
#[track_caller]
pub fn narrow<T: TryFrom<usize>>(value: usize) -> T {
    T::try_from(value).unwrap_or_else(|_| panic!("a number is beyond its limit"))
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A number of bytes. It is read in powers of 1,024 (`512M`, `1.5G`), and shown in powers of 1,000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByteSize(pub u64);

impl FromStr for ByteSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
        let power = ["", "k", "m", "g", "t"]
            .iter()
            .zip(0..)
            .find_map(|(&prefix, power)| matches!(unit.strip_prefix(prefix)?, "" | "b" | "ib").then_some(power));
        match (number.trim().parse::<f64>(), power) {
            #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "saturates")]
            (Ok(number), Some(power)) if number >= 0.0 => Ok(Self((number * 1024_f64.powi(power)) as u64)),
            _ => Err("write a size such as 512M or 4G".to_owned()),
        }
    }
}

impl Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut size = self.0 as f64;
        for unit in ["bytes", "kB", "MB", "GB", "TB"] {
            if size < 999.5 {
                let decimals = usize::from(size < 99.95 && unit != "bytes");
                return write!(f, "{size:.decimals$} {unit}");
            }
            size /= 1000.0;
        }
        write!(f, "{size:.1} PB")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for text in ["512M", "512m", "512 MB", "512MiB", "0.5G", "536870912"] {
            assert_eq!(text.parse(), Ok(ByteSize(512 << 20)), "{text}");
        }
        for text in ["", "M", "-1G", "12Q", "lots"] {
            assert!(text.parse::<ByteSize>().is_err(), "{text}");
        }
    }

    #[test]
    fn numbers_are_shown_for_reading() {
        assert_eq!(ByteSize(999).to_string(), "999 bytes");
        assert_eq!(ByteSize(63_700_000).to_string(), "63.7 MB");
        assert_eq!(ByteSize(999_999).to_string(), "1.0 MB");
        assert_eq!(grouped(25_000_012), "25,000,012");
    }
}
