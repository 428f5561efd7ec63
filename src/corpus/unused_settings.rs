//! Finds a setting that applies to none of the input files, such as a text field when all files are plain text.
//! That usually means that a file's form was detected wrongly, so it is an error.

use super::forms::FORMS;
use super::options::{InputFormat, ReadOptions};
use super::properties::Properties;
use crate::base::{Error, ErrorKind, Result, Setting, message};

/// The settings that no input file has used so far.
#[derive(Default)]
pub struct UnusedSettings {
    settings: Vec<Setting>,
    /// The forms that were seen.
    formats: Vec<InputFormat>,
    /// How many inputs are streams that are not open yet. The form of a stream is not known until it is read.
    streams: usize,
}

impl UnusedSettings {
    pub fn new(options: &ReadOptions, streams: usize) -> Self {
        Self { settings: options.form_specific_settings(), formats: Vec::new(), streams }
    }

    pub fn is_empty(&self) -> bool {
        self.settings.is_empty()
    }

    /// Whether a file of this form would use one of the settings.
    pub fn would_use(&self, form: &Properties) -> bool {
        self.settings.iter().any(|setting| form.settings.contains(setting))
    }

    pub fn add_file(&mut self, form: &Properties) {
        self.settings.retain(|setting| !form.settings.contains(setting));
        if !self.formats.contains(&form.format) {
            self.formats.push(form.format);
        }
    }

    pub fn add_stream(&mut self, form: &Properties) {
        self.add_file(form);
        self.streams = self.streams.saturating_sub(1);
    }

    /// Fails if the forms of all inputs are known, and a setting applies to none of them.
    pub fn check(&self) -> Result<()> {
        let Some(&setting) = self.settings.first().filter(|_| self.streams == 0 && !self.formats.is_empty()) else {
            return Ok(());
        };
        let users = FORMS.iter().map(|form| &form.properties).filter(|form| form.settings.contains(&setting));
        let users = Vec::from_iter(users.map(|form| form.format.name())).join(", ");
        let seen = Vec::from_iter(self.formats.iter().map(|format| format.name())).join(", ");
        let problem = format!(" applies to no input file: it is for {users}, and the input is {seen}");
        Err(Error::of(ErrorKind::Usage, message![setting, problem])
            .remedy(message!["remove ", setting])
            .remedy(message!["name the form with ", Setting::InputFormat, " if it was detected wrongly"]))
    }
}
