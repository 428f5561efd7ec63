//! Prints a part to standard output.

use std::io::{self, IsTerminal};

use crate::base::{Error, printable};
use crate::store::backend::{Close, WriteHandle};
use crate::store::local::stdio;
use crate::transport::Launch;

/// Opens standard output. Also returns whether it is a terminal, to which each write must be whole lines.
pub fn open() -> io::Result<(Box<dyn WriteHandle>, bool)> {
    let stdout = stdio::open_stdout()?;
    // Open MPI gives each rank a terminal, wherever the launcher's output goes.
    let is_terminal = io::stdout().is_terminal() && !Launch::is_under_launcher();
    Ok((if is_terminal { Box::new(Terminal(stdout)) } else { stdout }, is_terminal))
}

/// The error for a failed write. A closed pipe keeps its own kind of error, which is not reported.
pub fn failure(cause: io::Error) -> Error {
    Error::from(cause).at("cannot write to standard output")
}

/// Escapes the control characters in the fields of each line, so that the user's text cannot control the terminal.
struct Terminal(Box<dyn WriteHandle>);

impl WriteHandle for Terminal {
    fn write_all(&mut self, lines: &[u8]) -> io::Result<()> {
        let mut escaped = String::with_capacity(lines.len());
        for field in String::from_utf8_lossy(lines).split_inclusive(['\t', '\n']) {
            let text = field.trim_end_matches(['\t', '\n']);
            escaped += &printable(text);
            escaped += &field[text.len()..];
        }
        self.0.write_all(escaped.as_bytes())
    }
}

impl Close for Terminal {
    fn close(self: Box<Self>) -> io::Result<()> {
        self.0.close()
    }
}
