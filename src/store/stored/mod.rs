//! The format of a result folder, and how one is read.

pub mod checksum;
pub mod files;
pub mod layout;
pub mod manifest;
pub mod numbered;
pub mod snapshot;
