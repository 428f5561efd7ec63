//! A checksum of a backend's output that does not depend on the order of the lines or the number of files.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::files::files_in;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub output_bytes: u64,
    pub lines: u64,
    /// The sum of the hashes of all lines. An XOR would not detect two extra copies of a line.
    pub checksum: u64,
}

impl Output {
    /// Reads all files in a folder, except those whose names start with `_` or `.`.
    pub fn of(folder: &Path) -> Result<Self> {
        let (mut output, mut line) = (Self::default(), Vec::new());
        for path in if folder.exists() { files_in(folder)? } else { Vec::new() } {
            if path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..])) {
                continue;
            }
            let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
            while file.read_until(b'\n', &mut line)? > 0 {
                output.add(&line);
                line.clear();
                // Hash the complete lines that are already in the buffer without copying them.
                let mut start = 0;
                for end in memchr::memchr_iter(b'\n', file.buffer()) {
                    output.add(&file.buffer()[std::mem::replace(&mut start, end + 1)..=end]);
                }
                file.consume(start);
            }
        }
        Ok(output)
    }

    fn add(&mut self, line: &[u8]) {
        self.output_bytes += line.len() as u64;
        self.lines += 1;
        self.checksum = self.checksum.wrapping_add(XxHash3_64::oneshot(line));
    }
}
