//! The standard streams of this process.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use super::read::{LocalHandle, open_without_waiting, status_of};
use super::write::NewFile;
use crate::store::backend::{Durability, WriteHandle};
use crate::store::object::{Object, PathStatus};

/// A second descriptor of a standard stream, which bypasses the buffer and the lock of the standard library.
fn duplicate(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// Opens standard input. It is read as a stream even if it is redirected from a file, because another program
/// may already have read the start of that file.
pub fn open_stdin() -> io::Result<Object> {
    let file = duplicate(io::stdin())?;
    let status = status_of(file.metadata()?);
    Ok(Object::new(LocalHandle { file, is_stream: true }, status))
}

pub fn open_stdout() -> io::Result<Box<dyn WriteHandle>> {
    Ok(Box::new(NewFile::new(duplicate(io::stdout())?, Durability::Unsynced)))
}

/// The status of whatever standard output goes to.
pub fn stdout_status() -> io::Result<PathStatus> {
    duplicate(io::stdout())?.metadata().map(status_of)
}

/// If `path` names a descriptor of this process, as `-` and `/dev/fd/63` do, reads the bytes that are waiting in it,
/// without blocking. Returns how many there were, which is 0 for any other path.
pub fn read_waiting_bytes(path: &Path, buffer: &mut [u8]) -> usize {
    let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
    let is_own = ["/dev/stdin", "/dev/fd", "/proc/self/fd"].iter().any(|folder| path.starts_with(folder));
    if !is_own || !path.metadata().is_ok_and(|found| found.is_file() || found.file_type().is_fifo()) {
        return 0;
    }
    open_without_waiting(path).and_then(|mut file| file.read(buffer)).unwrap_or(0)
}
