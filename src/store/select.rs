//! Chooses the store from the path. A new store is added here, before the line that refuses URLs.

use std::path::Path;

use super::backend::{ReadStore, WriteStore};
use super::local::Local;
use crate::base::{Result, refuse_url};

/// The store that a result at `path` is written to.
pub fn store_to_write(path: &Path) -> Result<&'static dyn WriteStore> {
    refuse_url(path)?;
    Ok(&Local)
}

/// The store that `path` is read from. A store that cannot be written to is chosen only here.
pub fn store_to_read(path: &Path) -> Result<&'static dyn ReadStore> {
    Ok(store_to_write(path)?)
}
