//! Command lines. They are lists of arguments that never pass through a shell, so paths need no quoting.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// A program and its arguments, or some of the arguments.
#[derive(Clone, Default)]
pub struct CommandLine(pub Vec<OsString>);

/// Joins strings, paths, numbers and lists of those into a [`CommandLine`].
macro_rules! args {
    () => { $crate::command::CommandLine::default() };
    ($($piece:expr),* $(,)?) => {{
        let mut line = $crate::command::CommandLine::default();
        $($crate::command::ToArguments::add_to(&$piece, &mut line);)*
        line
    }};
}
pub(crate) use args;

/// A value that [`args!`] can add to a command line.
pub trait ToArguments {
    fn add_to(&self, line: &mut CommandLine);
}

macro_rules! to_arguments {
    ($($kind:ty),* => |$value:ident, $line:ident| $add:expr) => {
        $(impl ToArguments for $kind {
            fn add_to(&self, $line: &mut CommandLine) {
                let $value = self;
                $add;
            }
        })*
    };
}
to_arguments!(str, String, Path, PathBuf => |text, line| line.0.push(text.into()));
to_arguments!(usize, u64 => |number, line| line.0.push(number.to_string().into()));
to_arguments!(CommandLine => |more, line| line.0.extend_from_slice(&more.0));

impl<T: ToArguments + ?Sized> ToArguments for &T {
    fn add_to(&self, line: &mut CommandLine) {
        T::add_to(self, line);
    }
}

impl<T: ToArguments> ToArguments for Option<T> {
    fn add_to(&self, line: &mut CommandLine) {
        self.iter().for_each(|piece| piece.add_to(line));
    }
}

impl<T: ToArguments> ToArguments for Vec<T> {
    fn add_to(&self, line: &mut CommandLine) {
        self.iter().for_each(|piece| piece.add_to(line));
    }
}

/// `name=value`, where the value is a path.
pub fn setting(name: &str, value: &Path) -> CommandLine {
    let mut text = OsString::from(format!("{name}="));
    text.push(value);
    CommandLine(vec![text])
}

impl CommandLine {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).stdin(Stdio::null());
        command
    }

    /// Runs the command, and fails unless it succeeds. Returns its standard output if `stdout` is a pipe.
    pub fn run_into(&self, stdout: impl Into<Stdio>) -> Result<String> {
        let started = self.command().stdout(stdout).stderr(Stdio::inherit()).output();
        let output = started.with_context(|| format!("cannot start {:?}", self.0[0]))?;
        ensure!(output.status.success(), "{:?} ended with {}", self.0, output.status);
        Ok(String::from_utf8(output.stdout)?.trim_end().into())
    }

    pub fn output(&self) -> Result<String> {
        self.run_into(Stdio::piped())
    }
}
