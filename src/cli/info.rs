//! `tallygram info`

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use tallygram::base::{ByteSize, grouped};
use tallygram::{CountOptions, Counts, Manifest, Result, Scope};

use super::table;
use tallygram::program::counted;

/// Say what a result holds, and how its job ran
#[derive(Args)]
#[command(after_help = "Examples:\n  tallygram info counts --verify\n  tallygram info models --docs")]
pub struct Info {
    /// A folder that count or merge wrote
    #[arg(value_name = "RESULT")]
    result: PathBuf,
    /// Read every part, and check it against its checksum
    #[arg(long)]
    verify: bool,
    /// Print the manifest
    #[arg(long)]
    json: bool,
    /// List the names of the documents, in a result of count --per-doc
    #[arg(long, conflicts_with = "json")]
    docs: bool,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let counts = Counts::open(&self.result)?;
        if self.verify {
            counts.verify()?;
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        if self.json {
            write!(out, "{}", counts.manifest().to_json())?;
        } else if self.docs {
            counts.for_each_name(|name| Ok(writeln!(out, "{name}")?))?;
        } else {
            describe(&mut out, counts.manifest(), counts.options())?;
            if self.verify {
                writeln!(out, "\nVerified: every part matches its checksum.")?;
            }
        }
        Ok(out.flush()?)
    }
}

fn flags(options: &CountOptions) -> String {
    let mut flags = vec![format!("-n {}", options.orders)];
    flags.extend((options.min_count > 1).then(|| format!("--min-count {}", options.min_count)));
    flags.extend(options.text.flags());
    let scope = match options.scope {
        Scope::Corpus => "",
        Scope::DocFreq => " --doc-freq",
        Scope::PerDoc => " --per-doc",
        Scope::OneFileEach => " --per-doc --one-file-each",
    };
    format!("{}{scope} --format {}", flags.join(" "), options.format.name())
}

fn describe(out: &mut impl Write, manifest: &Manifest, options: &CountOptions) -> Result<()> {
    let parts = counted(manifest.parts.len() as u64, "parts");
    writeln!(
        out,
        "Result   {}, {} in {parts}",
        counted(manifest.distinct(), "distinct n-grams"),
        ByteSize(manifest.bytes())
    )?;
    writeln!(out, "Options  {}", flags(options))?;
    if manifest.input.counts.contains_key("words") {
        let seen = ["files", "documents", "sentences", "words"].map(|name| counted(manifest.input.get(name), name));
        writeln!(out, "Input    {}, {}", ByteSize(manifest.input.get("bytes")), seen.join(", "))?;
    }
    manifest.input.notes.iter().try_for_each(|note| writeln!(out, "Note     {note}"))?;
    let Manifest { tallygram, seconds, passes, resumed_parts, .. } = manifest;
    let passes = if *passes > 1 { format!(", in {passes} passes") } else { String::new() };
    let resumed = if *resumed_parts > 0 {
        format!(", resumed with {} written", counted(*resumed_parts as u64, "parts"))
    } else {
        String::new()
    };
    writeln!(
        out,
        "Job      {seconds} s on {}{passes}{resumed}, tallygram {tallygram}\n",
        counted(manifest.ranks.len() as u64, "ranks")
    )?;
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
