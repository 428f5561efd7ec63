//! The standard streams of this process.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

use super::read::{OpenFile, status_of};
use crate::store::object::Object;

/// Opens standard input. It is read as a stream even if it is redirected from a file, because another program
/// may already have read the start of that file.
pub fn open_stdin() -> io::Result<Object> {
    let file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let status = status_of(file.metadata()?);
    Ok(Object::new(OpenFile { file, is_stream: true }, status))
}
