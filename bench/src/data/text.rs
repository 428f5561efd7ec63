//! The real text of a corpus, as tallygram splits it, with a number for each word.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use anyhow::{Result, ensure};

use crate::command::args;
use crate::environment::Environment;

/// The tokens that end a sentence and an article. In `Text::words`, they are empty words.
const LINE_END: u32 = 0;
const ARTICLE_END: u32 = 1;
pub const FIRST_WORD: usize = 2;

/// In bytes. A longer document is split into several articles, so that any corpus gives many files for kind A.
const LONGEST_ARTICLE: u64 = 250_000;
/// In words. A longer sentence is split into several, because tallygram would refuse it with `-n all`.
const LONGEST_SENTENCE: usize = 2000;

pub struct Text {
    pub words: Vec<Vec<u8>>,
    pub tokens: Vec<u32>,
    /// The size of the articles in a data set.
    pub bytes: u64,
    pub is_whole: bool,
}

impl Text {
    /// Reads whole articles until they have `enough` bytes.
    pub fn read(env: &Environment, enough: u64) -> Result<Self> {
        let tokenize = env.tallygram(args!["tokenize", "--keep-docs", "--", env.options.corpus]);
        let mut child = tokenize.command().stdout(Stdio::piped()).spawn()?;
        let mut text = Self { words: vec![Vec::new(); FIRST_WORD], tokens: Vec::new(), bytes: 0, is_whole: true };
        let mut numbers = foldhash::HashMap::<Vec<u8>, u32>::default();
        let (mut size, mut articles, mut tags) = (0, 0, Vec::new());
        'lines: for line in BufReader::new(child.stdout.take().expect("it is piped")).split(b'\n') {
            let line = line?;
            let is_tag = line.starts_with(b"<");
            let words: Vec<&[u8]> = line.split(|&byte| byte == b' ').collect();
            for sentence in words.chunks(LONGEST_SENTENCE) {
                if size > 0 && (is_tag || size > LONGEST_ARTICLE) {
                    text.tokens.push(ARTICLE_END);
                    write_article(articles, &[], &[], &mut tags);
                    text.bytes += std::mem::take(&mut size) + tags.len() as u64;
                    articles += 1;
                    if text.bytes >= enough {
                        text.is_whole = false;
                        break 'lines;
                    }
                }
                if !is_tag {
                    for &word in sentence {
                        size += word.len() as u64 + 1;
                        text.tokens.push(numbers.get(word).copied().unwrap_or_else(|| {
                            let number = text.words.len() as u32;
                            text.words.push(word.into());
                            numbers.insert(word.into(), number);
                            number
                        }));
                    }
                    text.tokens.push(LINE_END);
                }
            }
        }
        ensure!(child.wait()?.success(), "tallygram cannot read the corpus");
        ensure!(text.bytes > 0, "the corpus has no words");
        Ok(text)
    }

    pub fn articles(&self) -> impl Iterator<Item = &[u32]> {
        self.tokens.split(|&token| token == ARTICLE_END).filter(|article| !article.is_empty())
    }
}

/// Replaces the contents of `out` with the text of an article.
pub fn write_article(number: usize, article: &[u32], words: &[Vec<u8>], out: &mut Vec<u8>) {
    out.clear();
    writeln!(out, "<doc title=\"{number}\">").expect("writing to a vector cannot fail");
    for &token in article {
        if token == LINE_END {
            out.pop();
        }
        out.extend_from_slice(&words[token as usize]);
        out.push(if token == LINE_END { b'\n' } else { b' ' });
    }
    out.extend_from_slice(b"</doc>\n");
}
