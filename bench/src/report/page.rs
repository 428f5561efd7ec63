//! A Markdown page.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

const PLOTS: &str = "plots";

pub struct Page {
    path: PathBuf,
    blocks: Vec<String>,
}

/// The target for a measured value.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

impl Target {
    /// Describes the target, and adds "missed" if `figure` does not meet it.
    pub fn verdict(self, figure: f64) -> String {
        let (text, met) = match self {
            Self::AtLeast(least) => (format!("at least {least}"), figure >= least),
            Self::AtMost(most) => (format!("at most {most}"), figure <= most),
            Self::None => ("none".into(), true),
        };
        if met { text } else { text + ": **missed**" }
    }
}

/// Escapes text so that Markdown shows it unchanged, also in a table.
pub fn escape_markdown(text: &str) -> String {
    let escaped = text.chars().flat_map(|letter| {
        let letter = if letter.is_control() { ' ' } else { letter };
        "\\`*_[]<>|&~$".contains(letter).then_some('\\').into_iter().chain([letter])
    });
    escaped.collect()
}

impl Page {
    pub fn new(folder: &Path, name: &str, title: &str) -> Self {
        Self { path: folder.join(name).with_extension("md"), blocks: vec![format!("# {title}")] }
    }

    pub fn add(&mut self, block: impl Into<String>) {
        self.blocks.push(block.into());
    }

    /// Adds a table. A column whose name starts with `>` is aligned to the right.
    pub fn table(&mut self, columns: &[impl Display], rows: impl IntoIterator<Item = Vec<String>>) {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let columns: Vec<String> = columns.iter().map(ToString::to_string).collect();
        let names = columns.iter().map(|name| name.trim_start_matches('>').into()).collect();
        let rules = columns.iter().map(|name| if name.starts_with('>') { "--:" } else { "---" }.into()).collect();
        self.add([names, rules].into_iter().chain(rows).map(line).collect::<Vec<_>>().join("\n"));
    }

    /// Removes the plots of an earlier report.
    pub fn clear_plots(&self) -> Result<()> {
        fs::create_dir_all(self.path.with_file_name(PLOTS))?;
        let earlier = fs::read_to_string(&self.path).unwrap_or_default();
        let names = earlier.lines().filter_map(|line| line.split_once(&format!("]({PLOTS}/"))?.1.strip_suffix(')'));
        // A plot that has already been deleted is not an error.
        names.for_each(|name| drop(fs::remove_file(self.path.with_file_name(PLOTS).join(name))));
        Ok(())
    }

    pub fn plot(&mut self, name: &str, description: &str, svg: &str) -> Result<()> {
        let path = format!("{PLOTS}/{name}.svg");
        fs::write(self.path.with_file_name(&path), svg)?;
        self.add(format!("![{description}]({path})"));
        Ok(())
    }

    pub fn save(self) -> Result<PathBuf> {
        fs::write(&self.path, self.blocks.join("\n\n") + "\n")?;
        Ok(self.path)
    }
}
