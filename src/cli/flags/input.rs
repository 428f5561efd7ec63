//! The flags that say what is read.

use std::io::IsTerminal;
use std::path::PathBuf;

use crate::{BadInput, Error, InputFormat, Inputs, ReadOptions, Result};
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// Files, folders (walked), or - for standard input, which is also the default
    #[arg(value_name = "INPUT", help_heading = "Arguments")]
    paths: Vec<PathBuf>,
    /// Also read the files and folders listed in FILE, one a line (- is standard input)
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// In folders, read only files whose name or path matches, such as '*.txt'
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// In folders, skip files and folders whose name or path matches
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// The form of every file [default: detected from its extension and its start]
    #[arg(long, value_name = "FORM", ignore_case = true)]
    input_format: Option<InputFormat>,
    /// The field or column that holds the text, or a path such as 'messages[].content' [default: text]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// The field or column that names each document, or a path such as meta.url [default: id, where there is one]
    #[arg(long, value_name = "NAME")]
    id_field: Option<String>,
    /// What separates the columns of CSV or TSV, such as ';' or 'tab'
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// Take quotation marks in CSV or TSV as ordinary characters
    #[arg(long)]
    no_quoting: bool,
    /// Make each line of plain text a document
    #[arg(long)]
    doc_per_line: bool,
    /// The encoding of files that have no byte order mark, such as latin1 [default: utf-8, or what HTML or XML declares]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Replace bytes that do not decode with U+FFFD, and report it
    #[arg(long, conflicts_with = "skip_bad")]
    lossy: bool,
    /// Skip a bad file or record whole, and report it
    #[arg(long)]
    skip_bad: bool,
}

fn delimiter(text: &str) -> Result<char, String> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "write one character, or tab".to_owned()),
    }
}

impl InputFlags {
    pub fn split(mut self, ranks: usize) -> Result<(Inputs, ReadOptions)> {
        if self.paths.is_empty() && self.files_from.is_none() {
            // A launcher hides whether a person is at the other end of standard input.
            if ranks > 1 || std::io::stdin().is_terminal() {
                return Err(Error::usage("there is no input. Name files or folders, or - to read standard input"));
            }
            self.paths.push("-".into());
        }
        let inputs =
            Inputs { paths: self.paths, files_from: self.files_from, include: self.include, exclude: self.exclude };
        let options = ReadOptions {
            input_format: self.input_format,
            text_field: self.text_field,
            id_field: self.id_field,
            delimiter: self.delimiter,
            no_quoting: self.no_quoting,
            doc_per_line: self.doc_per_line,
            encoding: self.encoding,
            bad_input: match (self.lossy, self.skip_bad) {
                (true, _) => BadInput::Replace,
                (_, true) => BadInput::Skip,
                _ => BadInput::Stop,
            },
        };
        Ok((inputs, options))
    }
}
