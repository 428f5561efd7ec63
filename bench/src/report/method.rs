//! What was run, and every figure of it.

use super::page::{Page, literal};
use super::{distinct, grouped};
use crate::backends;
use crate::case::{Case, Place};
use crate::figures::{Method, Row, Summary};

pub fn introduction(page: &mut Page, summaries: &[Summary<'_>]) {
    let Method { machine, corpus, .. } = &summaries[0].runs[0].method;
    page.add(format!(
        "This repeats the experiment of Aubakirov, Trigo and Ahmed-Zaki, *Comparison of Distributed Computing \
         Approaches to Complexity of n-gram Extraction* (DATA 2016), on {}. The corpus is {}. Kind A has one file for \
         each article, and kind B has the same bytes in four files. `run/bench` made this page from \
         [`runs.csv`](runs.csv).",
        literal(machine),
        literal(corpus)
    ));
    let real_mb = |summary: &Summary<'_>| summary.runs[0].method.real_mb;
    if let Some(grown) = summaries.iter().find(|summary| real_mb(summary) < summary.case.volume_mb) {
        page.add(format!(
            "The first {} MB of each data set are real text. **The rest is synthetic**: copies in which all but the \
             commonest words have changed places, so that new n-grams keep coming.",
            crate::figures::rounded(real_mb(grown))
        ));
    }
    if summaries.iter().any(|summary| summary.case.min_count > 1) {
        page.add(
            "A whole result is over ten times its input, and a peer's temporary files are more. To spare the disk, \
             where a heading has `--min-count` every backend counts all n-grams and writes only those that occur so often.",
        );
    }
}

pub fn all_figures(page: &mut Page, summaries: &[Summary<'_>]) {
    page.add("## All figures");
    page.add("<details><summary>Each is a median, with the range of the runs where they differ.</summary>");
    let mut summaries = summaries.to_vec();
    let setting = |case: &Case| Case { backend: String::new(), workers: 0, link: None, ..case.clone() };
    summaries.sort_by(|a, b| setting(a.case).partial_cmp(&setting(b.case)).expect("a volume is a number"));
    for cases in grouped(summaries, |summary| Case { volume_mb: 0.0, ..setting(summary.case) }) {
        let Case { place, kind, .. } = cases[0].case;
        let hosts = match place {
            Place::Local => "",
            Place::Emulated => ", on emulated hosts",
            Place::Cluster => ", on hosts",
        };
        page.add(format!("**Kind {kind:?}, {}{hosts}**", cases[0].case.counting()));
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
        Some(link.as_ref().map_or(backend.clone(), |rate| format!("{backend}, {}", literal(rate)))),
        Some(workers.to_string()),
        Some(summary.runs.iter().filter(|run| run.usage.wall_s > 0.0).count().to_string()),
        shown(1.0, "s", |run| run.usage.wall_s).or(summary.trouble().map(String::from)),
        shown(1.0, "s", |run| run.usage.cpu_s),
        shown(f64::from(1 << 20), "MiB", |run| run.usage.peak_bytes as f64),
        shown(1e6, "MB", |run| run.output.output_bytes as f64),
    ];
    cells.map(Option::unwrap_or_default).into()
}

pub fn write(page: &mut Page, summaries: &[Summary<'_>]) {
    let listed = |cases: &[&Summary<'_>], fact: fn(&Method) -> String| {
        let facts = distinct(cases.iter().map(|summary| literal(&fact(&summary.runs[0].method))));
        facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join("; ")
    };
    let met: Vec<_> =
        summaries.iter().filter(|summary| summary.runs.iter().any(|run| run.outcome.is_capped())).collect();
    let capped = if met.is_empty() { summaries.iter().collect() } else { met };
    page.add("## Method");
    page.add(format!(
        "- Every backend reads the same pre-tokenized files, from the page cache, and writes lines of text. None \
         waits for the disk, so tallygram runs with `--no-sync`.\n\
         - A time is that of the whole process, start-up included. A run with fewer workers than cores is kept to so \
         many cores.\n\
         - CPU time and peak memory are those of the whole tree of processes on this machine. Memory is sampled. On other hosts only tallygram's are known, from its manifest.\n\
         - Results are compared by their number of lines and a sum of the lines' hashes. Each system has one vote, and \
         `sequential` breaks a tie.\n\
         - The cap is {} s. A run is *projected over the cap*, and not started, if a smaller volume was over it, or its \
         time there (less 20 s for start-up) would be when scaled up. It is *projected out of memory* if it cannot \
         spill, and its peak there (less 500 MiB) would be over nine tenths of the machine's. It is *not run* after a \
         smaller volume has run out of memory or disk.",
        listed(&capped, |method| method.cap_s.to_string())
    ));
    let row = |cases: Vec<&Summary<'_>>| {
        let name = &cases[0].case.backend;
        let method = backends::named(name).map_or("", |backend| backend.method());
        let facts: [fn(&Method) -> String; 3] =
            [|it| it.version.clone(), |it| it.settings.clone(), |it| it.commit.clone()];
        [name.clone(), method.into()].into_iter().chain(facts.map(|fact| listed(&cases, fact))).collect()
    };
    let rows = grouped(summaries, |summary| &summary.case.backend).into_iter().map(row);
    page.table(&["Backend", "How it counts", "Version", "Further options", "Commit"], rows);
}
