//! `tallygram info`

use std::borrow::Cow;
use std::io::{BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use crate::base::{ByteSize, grouped, printable};
use crate::store::output::Snapshot;
use crate::{CountOptions, Counts, Manifest, Result, Scope, Setting};
use clap::Args;

use super::summary::{distinct_ngrams, size_of_text};
use super::{count, table};
use crate::program::{counted, flag_of, with_value};

/// Show what a result contains, and how its job ran
#[derive(Args)]
#[command(after_help = "Examples:\n  tallygram info counts --verify\n  tallygram info by-article --docs")]
pub struct Info {
    /// A folder that count or merge wrote
    #[arg(value_name = "RESULT")]
    result: PathBuf,
    /// Read every part, and check it against its checksum
    #[arg(long)]
    verify: bool,
    /// Print the manifest, which describes the result in JSON. This works on the result of any job
    #[arg(long)]
    json: bool,
    /// List the names of the documents, in a result of count --per-doc
    #[arg(long, conflicts_with = "json")]
    docs: bool,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let mut out = BufWriter::new(std::io::stdout().lock());
        let on_terminal = std::io::stdout().is_terminal();
        // This needs no n-grams, and so works on the result of any job.
        if self.json {
            let result = Snapshot::open(&self.result)?;
            if self.verify {
                result.verify()?;
            }
            let json = result.manifest().to_json();
            write!(out, "{}", if on_terminal { printable_json(&json) } else { json })?;
            return Ok(out.flush()?);
        }
        let counts = Counts::open(&self.result)?;
        if self.verify {
            counts.verify()?;
        }
        let show: fn(&str) -> Cow<'_, str> = if on_terminal { printable } else { |text| text.into() };
        if self.docs {
            counts.for_each_name(|name| Ok(writeln!(out, "{}", show(name))?))?;
        } else {
            for (label, text) in summary(counts.manifest(), counts.options()) {
                writeln!(out, "{label:8} {}", show(&text))?;
            }
            print_tables(&mut out, counts.manifest())?;
            if self.verify {
                writeln!(out, "\nVerified: every part matches its checksum.")?;
            }
        }
        Ok(out.flush()?)
    }
}

/// The same JSON value, with an escape for each control character.
fn printable_json(json: &str) -> String {
    let escape = |character: char| match character.to_string() {
        text if character == '\n' || printable(&text) == text => text,
        _ => format!("\\u{:04x}", u32::from(character)),
    };
    json.chars().map(escape).collect()
}

/// The flags of `count` that give these options. The flags for reading files are left out.
fn flags(options: &CountOptions) -> String {
    let mut settings = vec![(Setting::Orders, Some(options.orders.to_string()))];
    settings.extend((options.min_count > 1).then(|| (Setting::MinCount, Some(options.min_count.to_string()))));
    settings.extend(options.text.settings());
    let scope: &[Setting] = match options.scope {
        Scope::Corpus => &[],
        Scope::DocFreq => &[Setting::DocFreq],
        Scope::PerDoc => &[Setting::PerDoc],
        Scope::OneFileEach => &[Setting::PerDoc, Setting::OneFileEach],
    };
    settings.extend(scope.iter().map(|&setting| (setting, None)));
    settings.push((Setting::Format, Some(options.format.name().to_owned())));
    let count = count::definition();
    let flags =
        settings.iter().filter_map(|(setting, value)| Some(with_value(flag_of(&count, *setting)?, value.as_deref())));
    Vec::from_iter(flags).join(" ")
}

/// The lines above the tables, each with its label.
fn summary(manifest: &Manifest, options: &CountOptions) -> Vec<(&'static str, String)> {
    let (input, parts) = (&manifest.input, counted(manifest.parts.len() as u64, "parts"));
    let size = ByteSize(manifest.bytes());
    let mut lines =
        vec![("Result", format!("{}, {size} in {parts}", distinct_ngrams(manifest))), ("Options", flags(options))];
    if let Some(text) = size_of_text(input, &["files", "documents", "sentences", "words"]) {
        lines.push(("Input", format!("{}, {text}", ByteSize(input.get("bytes")))));
    }
    if let documents @ 1.. = input.get("unwrapped_documents") {
        lines.push(("Wrapped", format!("{} read as hard-wrapped text", counted(documents, "documents"))));
    }
    if let sequences @ 1.. = input.get("replaced") {
        lines.push(("Replaced", format!("{} that did not decode", counted(sequences, "byte sequences"))));
    }
    let skipped = input.counts.iter().filter(|(_, count)| **count > 0).filter_map(|(name, &count)| {
        let what = name.strip_prefix("skipped_")?.replace('_', " ");
        Some(if what.ends_with('s') { counted(count, &what) } else { format!("{} {what}", grouped(count)) })
    });
    lines.extend(skipped.map(|what| ("Skipped", what)));
    if let min_count @ 2.. = options.min_count {
        lines.push((
            "Pruned",
            format!("n-grams that occur fewer than {min_count} times are not in the result or the table"),
        ));
    }
    lines.extend(input.notes.iter().map(|note| ("Note", note.clone())));
    let Manifest { tallygram, seconds, passes, resumed_parts, .. } = manifest;
    let passes = if *passes > 1 { format!(", in {passes} passes") } else { String::new() };
    let resumed = if *resumed_parts > 0 {
        format!(", resumed with {} written", counted(*resumed_parts as u64, "parts"))
    } else {
        String::new()
    };
    let ranks = counted(manifest.ranks.len() as u64, "ranks");
    lines.push(("Job", format!("{seconds} s on {ranks}{passes}{resumed}, tallygram {tallygram}")));
    lines
}

/// Prints the n-grams of each order, and what each rank did.
fn print_tables(out: &mut impl Write, manifest: &Manifest) -> Result<()> {
    writeln!(out)?;
    let orders = manifest
        .orders
        .iter()
        .map(|order| [order.n as u64, order.distinct, order.total, order.once].map(grouped).to_vec());
    table::print(out, &["order", "distinct", "total", "seen once"], 4, orders)?;
    writeln!(out)?;
    let ranks = manifest.ranks.iter().map(|rank| {
        let counts = [rank.rank as u64, rank.threads as u64, rank.tasks, rank.parts].map(grouped);
        let times =
            [rank.map_seconds, rank.exchange_seconds, rank.reduce_seconds].map(|seconds| format!("{seconds:.2} s"));
        let sizes = [rank.bytes_sent, rank.bytes_spilled, rank.peak_memory].map(|bytes| ByteSize(bytes).to_string());
        let host = rank.lost.as_ref().map_or(rank.host.clone(), |reason| format!("{} (lost: {reason})", rank.host));
        [&counts[..], &times, &sizes, &[host]].concat()
    });
    let header =
        ["rank", "threads", "tasks", "parts", "map", "exchange", "reduce", "sent", "spilled", "peak memory", "host"];
    table::print(out, &header, 10, ranks)
}
