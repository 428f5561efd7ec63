//! The inputs of the suites, each made once from the corpus's files.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::timing::Bench;
use crate::files::{create_once, files_in};

/// The bytes in these files and folders.
pub fn size_of<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<u64> {
    let mut size = 0;
    for path in paths {
        for file in files_in(path.as_ref())? {
            size += file.metadata()?.len();
        }
    }
    Ok(size)
}

pub fn megabytes<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<String> {
    Ok(crate::numbers::rounded(size_of(paths)? as f64 / 1e6) + " MB")
}

/// The text of each document in a file, without the lines of WikiExtractor's tags.
pub fn documents_in(text: &str) -> Vec<String> {
    let untagged = |document: &str| document.split_inclusive('\n').filter(|line| !line.starts_with("<doc ")).collect();
    text.split_terminator("</doc>\n").map(untagged).collect()
}

impl Bench<'_> {
    /// A file in the corpus's work folder. `write` fills it on first use.
    pub fn input_file(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<PathBuf> {
        create_once(self.corpus.folder.join(name), |path| {
            let mut file = BufWriter::new(File::create(path)?);
            write(&mut file)?;
            Ok(file.flush()?)
        })
    }

    pub fn empty(&self) -> Result<PathBuf> {
        self.input_file("empty.txt", |_| Ok(()))
    }

    /// The files of the corpus, decompressed.
    pub fn plain(&self) -> Result<Vec<PathBuf>> {
        let unpacked = |(number, path): (usize, &PathBuf)| match path.extension().is_some_and(|it| it == "zst") {
            true => self.input_file(&format!("plain-{number}.txt"), |out| {
                Ok(zstd::stream::copy_decode(File::open(path)?, out)?)
            }),
            false => Ok(path.clone()),
        };
        self.corpus.files.iter().enumerate().map(unpacked).collect()
    }

    /// The MB of text in the corpus, and in its first file.
    pub fn volumes(&self) -> Result<(f64, f64)> {
        let plain = self.plain()?;
        let volume = |size: u64| {
            if size < 10_000_000 { (size as f64 / 4e3).ceil() * 4.0 / 1e3 } else { (size as f64 / 1e6).round() }
        };
        Ok((volume(size_of(&plain)?), volume(size_of(&plain[..1])?)))
    }

    /// A file with the complete lines in the first `size` bytes of the corpus.
    pub fn first_bytes(&self, size: usize) -> Result<PathBuf> {
        self.input_file(&format!("first-{size}.txt"), |out| {
            let text = fs::read(&self.plain()?[0])?;
            Ok(out.write_all(&text[..memchr::memrchr(b'\n', &text[..size.min(text.len())]).unwrap_or(0)])?)
        })
    }

    /// The text of each document of the corpus.
    pub fn documents(&self) -> Result<Vec<String>> {
        let mut documents = Vec::new();
        for path in self.plain()? {
            documents.extend(documents_in(&fs::read_to_string(path)?));
        }
        Ok(documents)
    }

    /// A folder with a file for each text.
    pub fn files(&self, name: &str, texts: impl Iterator<Item = String>) -> Result<PathBuf> {
        create_once(self.corpus.folder.join(name), |folder| {
            for (number, text) in texts.enumerate() {
                let folder = folder.join(format!("{:03}", number / 1000));
                fs::create_dir_all(&folder)?;
                fs::write(folder.join(format!("{number:06}.txt")), text)?;
            }
            Ok(())
        })
    }
}
