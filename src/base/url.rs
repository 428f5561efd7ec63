//! Keeps a URL from being mistaken for a local path.

use std::path::Path;

use super::{Error, Result};

/// Fails if `path` is a URL, such as `s3://bucket/key`. The system would treat that as a folder named `s3:`.
///
/// One slash is enough, because Hadoop writes `hdfs:/data`, and some programs merge two slashes into one.
pub fn refuse_url(path: &Path) -> Result<()> {
    // This runs for each file that is opened, so the usual case must be quick.
    if !path.as_os_str().as_encoded_bytes().contains(&b':') {
        return Ok(());
    }
    let text = path.to_string_lossy();
    let is_scheme = |scheme: &str| {
        scheme.len() > 1
            && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let Some((scheme, _)) = text.split_once(":/").filter(|(scheme, _)| is_scheme(scheme)) else { return Ok(()) };
    let remedy = match scheme {
        "file" => "write the path without file://",
        _ => "use a local or mounted folder and copy the files to or from it",
    };
    // The query of a URL may hold a signature, which must not get into a log.
    let url = text.split('?').next().unwrap_or_default();
    Err(Error::usage(format!("{url} is a URL, and this tallygram opens only local paths"))
        .remedy(remedy)
        .remedy(format!("start the path with ./ if you mean a local folder named {scheme}:")))
}
