//! Reads a file that lists the paths of the input.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::base::{Error, ErrorKind, Result};
use crate::store::paths::{check_supported, open};

/// The paths in `list`, each with its line number. If the list has any NUL bytes, as the output of `find -print0`
/// does, then those separate the paths.
pub fn read_path_list(list: &Path) -> Result<Vec<(u64, PathBuf)>> {
    check_supported(list)?;
    let mut bytes = Vec::new();
    let read = open(list).and_then(|object| {
        object.reader_at(0).read_to_end(&mut bytes).map_err(|cause| Error::io("read", list, &cause))
    });
    read.map_err(|error| error.with_kind(ErrorKind::Data))?;
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&bytes) {
        bytes = encoding.decode_with_bom_removal(&bytes).0.into_owned().into_bytes();
    }
    let separator = [0, b'\n'].into_iter().find(|byte| bytes.contains(byte)).unwrap_or(b'\r');
    let lines = bytes.split(|&byte| byte == separator).map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    Ok((1..)
        .zip(lines)
        .filter(|(_, line)| !line.is_empty())
        .map(|(number, line)| (number, OsStr::from_bytes(line).into()))
        .collect())
}
