//! What it costs to wait until a result is on the disk.

use anyhow::Result;

use super::inputs::megabytes;
use super::timing::Bench;
use crate::backends::tallygram::mpirun;
use crate::command::{Line, args};
use crate::report::page::Target;

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (site, plain) = (bench.site, bench.plain()?);
    let size = megabytes(&plain)?;
    let (alone, ranks) = (Line::default(), mpirun(site, 2)?);
    let jobs = [
        (format!("`-n 1-5`, {size}"), &alone, args![plain]),
        ("The same under `mpirun -np 2`".into(), &ranks, args![plain, "--threads", "1"]),
        (format!("`--per-doc`, {size}"), &alone, args![plain, "--per-doc"]),
        (format!("`--per-doc --one-file-each`, {size}"), &alone, args![plain, "--per-doc", "--one-file-each"]),
        ("A 20 KB file".into(), &alone, args![bench.start(20_000)?]),
    ];
    for (what, launch, input) in jobs {
        let synced = args![launch, site.tallygram(args!["count", input, "-o", site.out])];
        let unsynced = args![synced, "--no-sync"];
        // All three run in a shell, so that they start alike.
        let [synced, then_sync, unsynced] = [(&synced, ""), (&unsynced, "&& sync"), (&unsynced, "")]
            .map(|(job, then)| args!["sh", "-c", format!(r#""$@" {then}"#), "sh", job]);
        let times = bench.in_turn(&[&synced, &then_sync, &unsynced], 7)?;
        let measured = format!("{}; {}; {}", times[0], times[1], times[2]);
        bench.ratio(&what, measured, times[0].median / times[1].median, Target::AtMost(1.0));
    }
    bench.method += " On this page the three times are: with syncing, which is the default; with `--no-sync` and then \
        `sync`; and with `--no-sync` alone. The ratio is the first over the second.";
    Ok(())
}
