//! Chooses the store from the path.

use std::path::Path;

use super::backend::ReadStore;
use super::local::Local;
use crate::base::{Result, refuse_url};

/// The store to read `path` from.
pub fn store_to_read(path: &Path) -> Result<&'static dyn ReadStore> {
    refuse_url(path)?;
    Ok(&Local)
}
