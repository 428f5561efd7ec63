//! Data sets: the first megabytes of a corpus, as pre-tokenized articles.
//!
//! In both kinds of data set, an article is a line `<doc title="NUMBER">`, one line for each sentence, and a line
//! `</doc>`. So both kinds hold the same bytes. No word starts with `<`, because punctuation is dropped.

mod growth;
mod text;

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use twox_hash::XxHash3_64;

use crate::case::Kind;
use crate::environment::Environment;
use crate::files::{create_once, files_in};
use crate::numbers::with_noun;
use growth::Growth;
use text::Text;

const LARGE_FILES: u64 = 4;
const FILES_IN_A_FOLDER: usize = 1000;

pub struct Corpus<'a> {
    env: &'a Environment,
    pub files: Vec<PathBuf>,
    /// Identifies the corpus in reports. It contains no folder names, because reports may be published.
    pub name: String,
    /// The folder for all data sets that are made from this corpus.
    pub folder: PathBuf,
    text: Option<Text>,
}

impl<'a> Corpus<'a> {
    pub fn new(env: &'a Environment) -> Result<Self> {
        let (mut files, mut hash) = (Vec::new(), 0);
        for path in &env.options.corpus {
            let is_hidden = |file: &Path| {
                file.strip_prefix(path).is_ok_and(|inner| inner.iter().any(|name| name.as_encoded_bytes()[0] == b'.'))
            };
            let is_in_work_folder =
                |file: &Path| std::path::absolute(file).is_ok_and(|file| file.starts_with(&env.work));
            files.extend(files_in(path)?.into_iter().filter(|file| !is_hidden(file) && !is_in_work_folder(file)));
        }
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        for file in &files {
            let mut start = format!("{} {}\n", name_of(file), file.metadata()?.len()).into_bytes();
            File::open(file)?.take(1 << 20).read_to_end(&mut start)?;
            hash = XxHash3_64::oneshot_with_seed(hash, &start);
        }
        let first = name_of(files.first().context("the corpus has no files. Name a folder of text")?);
        let first = first.replace(|letter: char| !letter.is_alphanumeric() && !".-".contains(letter), "-");
        let hash = format!("{:08x}", hash >> 32);
        let name = format!("{} starting with {first} (fingerprint {hash})", with_noun(files.len(), "file"));
        Ok(Self { env, files, name, folder: env.work.join(format!("corpus-{hash}")), text: None })
    }

    /// At least `bytes` of the real text, or all of it if there is less.
    fn text(&mut self, bytes: u64) -> Result<&Text> {
        if !self.text.as_ref().is_some_and(|text| text.is_whole || text.bytes >= bytes) {
            self.text = Some(Text::read(self.env, bytes)?);
        }
        Ok(self.text.as_ref().expect("it was just read"))
    }

    /// How much of a volume is real text.
    pub fn real_mb(&mut self, volume_mb: f64) -> Result<f64> {
        let note = create_once(self.folder.join(format!("real-{volume_mb}")), |path| {
            let real = (self.text(bytes_in(volume_mb))?.bytes as f64 / 1e3).round() / 1e3;
            Ok(fs::write(path, real.min(volume_mb).to_string())?)
        })?;
        Ok(fs::read_to_string(note)?.parse()?)
    }

    /// The folder of a data set. It is created on first use.
    pub fn data_set(&mut self, kind: Kind, volume_mb: f64) -> Result<PathBuf> {
        let volume = bytes_in(volume_mb);
        create_once(self.folder.join(format!("{kind:?}-{volume_mb}")), |folder| {
            eprintln!("Making {volume_mb} MB of kind {kind:?}");
            let mut open: Option<(PathBuf, BufWriter<File>)> = None;
            for_each_article(self.text(volume)?, volume, |number, offset, article| {
                let path = folder.join(match kind {
                    Kind::A => format!("{:04}/{number:07}.txt", number / FILES_IN_A_FOLDER),
                    Kind::B => format!("{}.txt", offset * LARGE_FILES / volume),
                });
                if let Some((_, mut full)) = open.take_if(|(last, _)| *last != path) {
                    full.flush()?;
                }
                if open.is_none() {
                    fs::create_dir_all(path.parent().expect("it is in the folder"))?;
                    open = Some((path.clone(), BufWriter::with_capacity(1 << 16, File::create(path)?)));
                }
                Ok(open.as_mut().expect("it was just opened").1.write_all(article)?)
            })?;
            Ok(open.map_or(Ok(()), |(_, mut last)| last.flush())?)
        })
    }
}

fn bytes_in(volume_mb: f64) -> u64 {
    (volume_mb * 1e6).ceil() as u64
}

/// Calls `take` with the number, the offset and the bytes of each article that starts within the volume.
fn for_each_article(text: &Text, volume: u64, mut take: impl FnMut(usize, u64, &[u8]) -> Result<()>) -> Result<()> {
    let (growth, mut offset, mut number, mut bytes) = (Growth::new(text), 0, 0, Vec::new());
    for copy in 0.. {
        let spellings = growth.spellings(copy);
        for article in text.articles() {
            if offset >= volume {
                return Ok(());
            }
            text::write_article(number, article, &spellings, &mut bytes);
            take(number, offset, &bytes)?;
            offset += bytes.len() as u64;
            number += 1;
        }
    }
    unreachable!("each copy adds to the offset")
}
