//! Writes the settings that an error names as the flags of the command that is running.

use clap::Command;

use crate::base::{Error, Setting, printable};

/// Gives the text for a setting that the running subcommand has no flag for, but that another subcommand has.
/// Its first argument is the name of the running subcommand.
pub type Elsewhere = fn(&str, Setting) -> Option<String>;

/// Knows the flags of the command that is running.
pub struct Spelling {
    /// Builds the definition of the whole program. That is done only when there is an error.
    pub program: fn() -> Command,
    pub subcommand: Option<String>,
    pub elsewhere: Elsewhere,
}

impl Spelling {
    /// The error in words. A remedy is left out if the user could not follow it with this command.
    pub fn describe(&self, error: &Error) -> String {
        let program = (self.program)();
        let running = self.subcommand.as_ref().and_then(|name| program.find_subcommand(name)).unwrap_or(&program);
        error.describe(|setting, value| {
            let flag = flag_of(running, setting).or_else(|| (self.elsewhere)(running.get_name(), setting))?;
            Some(with_value(flag, value))
        })
    }
}

/// The flag of `command` for a setting, in its short form if it has one.
pub fn flag_of(command: &Command, setting: Setting) -> Option<String> {
    let long = setting.name().replace('_', "-");
    let flag = command.get_arguments().find(|flag| flag.get_long() == Some(&long))?;
    Some(flag.get_short().map_or_else(|| format!("--{long}"), |short| format!("-{short}")))
}

/// A flag with its value, which is quoted so that it can be pasted into a shell.
pub fn with_value(flag: String, value: Option<&str>) -> String {
    let Some(value) = value else { return flag };
    format!("{flag} {}", shlex::try_quote(&printable(value)).expect("printable text has no NUL"))
}
