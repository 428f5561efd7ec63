//! Keeps an input that is empty by accident from replacing a good result.

use std::fmt::Display;
use std::path::Path;

use crate::base::{Error, Result};
use crate::engine::setup::Destination;
use crate::store::input::{InputFile, Listing};
use crate::store::output::{Existing, is_result_folder};

/// Fails before any work if an input folder is empty, and the job would replace a result or an unfinished job.
/// A disk that is not mounted looks like that.
pub fn check_listing(listing: &Listing, destination: &Destination) -> Result<()> {
    let is_empty = listing.empty_folder.is_some() || listing.files.is_empty();
    match destination {
        Destination::Folder { path, existing: Existing::Replace, .. } if is_empty && is_result_folder(path) => {
            Err(not_replaced(listing.empty_folder.as_ref().map(|folder| folder.display()), path))
        }
        _ => Ok(()),
    }
}

/// Fails before the result in `folder` is replaced, if the whole input or one of its streams was empty. A failed
/// program before a pipe looks like that.
pub fn check_before_replacing(folder: &Path, was_empty: bool, streams: &[InputFile]) -> Result<()> {
    let empty_stream = streams.iter().find(|stream| stream.stream_start().is_some_and(<[u8]>::is_empty));
    if was_empty || empty_stream.is_some() { Err(not_replaced(empty_stream, folder)) } else { Ok(()) }
}

fn not_replaced(empty: Option<impl Display>, folder: &Path) -> Error {
    let empty = empty.map_or("the input".to_owned(), |empty| empty.to_string());
    Error::data(format!("{empty} is empty, so the result in {} was not replaced", folder.display()))
        .remedy("check that the input is mounted and that any program before a pipe has worked")
        .remedy("delete the old result first if the input is meant to be empty")
}
