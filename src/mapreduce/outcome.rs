//! Errors in a job's own code.

use crate::base::{Error, ErrorKind};

/// Any error at all, so that `?` works on everything in a job's own code.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What a job's own code returns.
pub type Outcome<T = ()> = Result<T, Failure>;

/// One of the library's own errors keeps its kind. Any other is taken to be in the data: it would happen again on
/// every host.
pub(super) fn to_error(failure: Failure) -> Error {
    let own =
        failure.downcast_ref::<Error>().or_else(|| failure.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref());
    match own.cloned() {
        // The engine takes this kind to follow from another error, and would wait for that one.
        Some(error) if error.kind() == ErrorKind::Elsewhere => error.with_kind(ErrorKind::Data),
        own => own.unwrap_or_else(|| Error::data(failure)),
    }
}

/// The error of a function that was called for a key. If the cause is in the data, it names the key.
pub(super) fn at_key(failure: Failure, key: Option<impl serde::Serialize>) -> Error {
    match (to_error(failure), key.and_then(|key| serde_json::to_string(&key).ok())) {
        (error, Some(key)) if error.kind() == ErrorKind::Data => error.at(format_args!("the key {key}")),
        (error, _) => error,
    }
}
