//! What it costs to wait until a result is on the disk.

use anyhow::Result;

use super::inputs::megabytes;
use super::timing::{Bench, HOW_TIMED};
use crate::backends::tallygram::mpirun;
use crate::command::{CommandLine, args};
use crate::report::page::Target;

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (env, plain) = (bench.env, bench.plain()?);
    let size = megabytes(&plain)?;
    let (alone, ranks) = (CommandLine::default(), mpirun(env, 2)?);
    let jobs = [
        (format!("`-n 1-5`, {size}"), &alone, args![plain]),
        ("The same under `mpirun -np 2`".into(), &ranks, args![plain, "--threads", "1"]),
        (format!("`--per-doc`, {size}"), &alone, args![plain, "--per-doc"]),
        (format!("`--per-doc --one-file-each`, {size}"), &alone, args![plain, "--per-doc", "--one-file-each"]),
        ("A 20 KB file".into(), &alone, args![bench.first_bytes(20_000)?]),
    ];
    for (what, launch, input) in jobs {
        let synced = args![launch, env.tallygram(args!["count", input, "-o", env.out])];
        let unsynced = args![synced, "--no-sync"];
        // All three run in a shell, so that they have the same start-up cost.
        let [synced, then_sync, unsynced] = [(&synced, ""), (&unsynced, "&& sync"), (&unsynced, "")]
            .map(|(job, then)| args!["sh", "-c", format!(r#""$@" {then}"#), "sh", job]);
        let times = bench.time_alternately(&[&synced, &then_sync, &unsynced], 7)?;
        let measured = format!("{}; {}; {}", times[0], times[1], times[2]);
        bench.add_ratio(&what, measured, times[0].median / times[1].median, Target::AtMost(1.0));
    }
    bench.method = format!(
        "{HOW_TIMED} Each row has three times: with syncing, which is the default; with `--no-sync` followed \
     by the command `sync`; and with `--no-sync` alone. The ratio is the first time divided by the \
     second."
    );
    Ok(())
}
