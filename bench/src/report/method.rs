//! The sections of the report that describe the experiment and list every measurement.

use super::groups::{distinct, grouped};
use super::page::{Page, escape_markdown};
use crate::backends;
use crate::case::{Case, Platform};
use crate::numbers::rounded;
use crate::run_log::{Conditions, Row};
use crate::summary::Summary;

pub fn introduction(page: &mut Page, summaries: &[Summary<'_>]) {
    let Conditions { machine, corpus, .. } = &summaries[0].runs[0].conditions;
    page.add(format!(
        "This repeats the experiment of Aubakirov, Trigo and Ahmed-Zaki, *Comparison of Distributed Computing \
         Approaches to Complexity of n-gram Extraction* (DATA 2016), called \"the paper\" below. The machine \
         has {}. The corpus is {}. Each data set has two layouts with the same bytes: one file for each \
         article (the paper's kind A), and four large files (kind B). `run/bench` made this page from \
         [`runs.csv`](runs.csv). [Method](#method) describes each backend.",
        escape_markdown(machine),
        escape_markdown(corpus)
    ));
    let real_mb = |summary: &Summary<'_>| summary.runs[0].conditions.real_mb;
    if let Some(grown) = summaries.iter().find(|summary| real_mb(summary) < summary.case.volume_mb) {
        page.add(format!(
            "The first {} MB of each data set are real text. **The rest is synthetic**: copies in which all words \
             except the most frequent ones are swapped, so that new n-grams keep appearing.",
            rounded(real_mb(grown))
        ));
    }
    if summaries.iter().any(|summary| summary.case.min_count > 1) {
        page.add(
            "A complete result is about ten times the size of its input or more, and the temporary files of other systems \
             are larger still. To save disk space, some cases have `--min-count`: every backend then counts all \
             n-grams, and writes only those that occur at least that often.",
        );
    }
}

pub fn all_figures(page: &mut Page, summaries: &[Summary<'_>]) {
    page.add("## All figures");
    page.add(
        "<details><summary>Each value is a median, followed by the range of the runs where they differ.</summary>",
    );
    let mut summaries = summaries.to_vec();
    let setting = |case: &Case| Case { backend: String::new(), workers: 0, link: None, ..case.clone() };
    summaries.sort_by(|a, b| setting(a.case).partial_cmp(&setting(b.case)).expect("a volume is a number"));
    for cases in grouped(summaries, |summary| Case { volume_mb: 0.0, ..setting(summary.case) }) {
        let Case { platform, kind, .. } = cases[0].case;
        let hosts = match platform {
            Platform::Local => "",
            Platform::Emulated => ", on emulated hosts",
            Platform::Cluster => ", on hosts",
        };
        page.add(format!("**Counts for {}, from {}{hosts}**", cases[0].case.counting(), kind.label()));
        let columns = [">MB", "Backend", ">Workers", ">Runs", ">Wall time", ">CPU time", ">Peak memory", ">Output"];
        page.table(&columns, cases.iter().map(figures));
    }
    page.add("</details>");
}

fn figures(summary: &Summary<'_>) -> Vec<String> {
    let Case { volume_mb, backend, workers, link, .. } = summary.case;
    let shown = |size, unit, figure: fn(&Row) -> f64| {
        Some(summary.spread(|run| Some(figure(run)).filter(|&it| it > 0.0))?.show(size, unit))
    };
    let cells = [
        Some(volume_mb.to_string()),
        Some(link.as_ref().map_or(backend.clone(), |rate| format!("{backend}, {}", escape_markdown(rate)))),
        Some(workers.to_string()),
        Some(summary.runs.iter().filter(|run| run.usage.wall_s > 0.0).count().to_string()),
        shown(1.0, "s", |run| run.usage.wall_s).or(summary.failure().map(String::from)),
        shown(1.0, "s", |run| run.usage.cpu_s),
        shown(f64::from(1 << 20), "MiB", |run| run.usage.peak_bytes as f64),
        shown(1e6, "MB", |run| run.output.output_bytes as f64),
    ];
    cells.map(Option::unwrap_or_default).into()
}

pub fn write(page: &mut Page, summaries: &[Summary<'_>]) {
    let listed = |cases: &[&Summary<'_>], fact: fn(&Conditions) -> String| {
        let facts = distinct(cases.iter().map(|summary| escape_markdown(&fact(&summary.runs[0].conditions))));
        facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join("; ")
    };
    let met: Vec<_> =
        summaries.iter().filter(|summary| summary.runs.iter().any(|run| run.outcome.is_capped())).collect();
    let capped = if met.is_empty() { summaries.iter().collect() } else { met };
    page.add("## Method");
    page.add(format!(
        "- Every backend reads the same pre-tokenized files from the page cache, and writes lines of text. No \
         backend syncs its output to the disk, so tallygram runs with `--no-sync`.\n\
         - A time is the wall time of the whole process, including start-up. A run on this machine is \
         restricted to one core for each worker.\n\
         - CPU time and peak memory cover all processes of the run on this machine. Memory is sampled. On \
         other hosts they are known only for tallygram, from its manifest.\n\
         - Results are compared by their number of lines and by the sum of the hashes of their lines. If they \
         differ, each system has one vote, and `sequential` breaks a tie.\n\
         - The time limit is {} s. A case is not started if a smaller volume predicts that it cannot finish:\n\
         - *Projected over the time limit*: the smaller volume exceeded the limit, or its time (minus 20 s \
         for start-up) exceeds the limit when it is scaled up.\n\
         - *Projected out of memory*: the backend cannot spill, and its peak (minus 500 MiB) exceeds 90% of \
         the machine's memory when it is scaled up.\n\
         - *Not run*: the smaller volume ran out of memory or disk space.",
        listed(&capped, |it| it.cap_s.to_string())
    ));
    let row = |cases: Vec<&Summary<'_>>| {
        let name = &cases[0].case.backend;
        let method = backends::named(name).map_or("", |backend| backend.method());
        let facts: [fn(&Conditions) -> String; 3] =
            [|it| it.version.clone(), |it| it.settings.clone(), |it| it.commit.clone()];
        [name.clone(), method.into()].into_iter().chain(facts.map(|fact| listed(&cases, fact))).collect()
    };
    let rows = grouped(summaries, |summary| &summary.case.backend).into_iter().map(row);
    page.table(&["Backend", "How it counts", "Version", "Extra options", "Commit"], rows);
}
