//! The harness on the sample corpus, with the backends that need no download.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

const HARNESS: &str = env!("CARGO_BIN_EXE_tallygram-bench");
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../samples");

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("a folder's name ").tempdir().unwrap())
    }

    /// Runs the harness on the tallygram that `run/test` has built beside it.
    fn bench(&self, arguments: &str) -> Output {
        let path = format!("{}:{}", self.0.path().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(HARNESS);
        command.arg(SAMPLES).arg("--work").arg(self.0.path()).args(arguments.split(' '));
        command.env("TALLYGRAM_PROGRAM", Path::new(HARNESS).with_file_name("tallygram")).env("PATH", path);
        command.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1").output().unwrap()
    }

    /// Puts shell code in place of `uniq`, and so spoils the backend `unix`.
    fn replace_uniq(&self, code: &str) {
        let path = self.0.path().join("uniq");
        fs::write(&path, format!("#!/bin/sh\nPATH=${{PATH#*:}}\n{code}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join("results").join(name)).unwrap()
    }

    /// The cells after the backend in each table of times by volume.
    fn times_of(&self, backend: &str) -> Vec<String> {
        let report = self.read("comparison.md");
        let section = report.split("\n## ").nth(1).unwrap();
        let rows = section.lines().filter(|line| line.starts_with(&format!("| {backend} |")));
        rows.flat_map(|row| row.trim_end_matches(" |").split(" | ").skip(1)).map(String::from).collect()
    }
}

#[track_caller]
fn ends(output: &Output, status: i32, phrase: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), errors.contains(phrase)), (Some(status), true), "{errors}");
}

#[test]
fn the_backends_agree_on_real_and_grown_text_and_get_a_report() {
    let folder = Folder::new();
    let all = "--backends tallygram,mpirun,sequential,unix --volumes 0.001,0.03 --repeats 1 --jobs corpus,per-article";
    ends(&folder.bench(&format!("{all} --kinds A --workers 1")), 0, "");
    ends(&folder.bench(&format!("{all} --kinds B -n 2- --min-count 2")), 0, "");
    for backend in ["tallygram", "mpirun", "sequential", "unix"] {
        let times = folder.times_of(backend);
        assert!(times.len() == 8 && times.iter().all(|time| time.parse::<f64>().is_ok()), "{backend}: {times:?}");
    }
    let report = folder.read("comparison.md");
    assert!(report.contains("The rest is synthetic"));
    let plots: Vec<_> = report.lines().filter_map(|line| line.strip_prefix("![")?.split_once("](")).collect();
    assert!(
        plots.len() >= 6 && plots.iter().all(|(_, path)| folder.read(path.trim_end_matches(')')).starts_with("<svg"))
    );
}

#[test]
fn a_wrong_backend_is_caught_and_gets_no_time() {
    for spoiled in [r#"uniq "$@" | sed 7d"#, r#"uniq "$@" | sed '7{p;p;}'"#, r#"uniq "$@" | sed '7s/[0-9]/9/'"#] {
        let folder = Folder::new();
        folder.replace_uniq(spoiled);
        let output = folder.bench("--backends tallygram,sequential,unix --volumes 0.01 --kinds B --workers 1");
        ends(&output, 1, "disagree with the others:\n  unix,");
        assert_eq!(folder.times_of("unix"), ["**disagrees**"]);
        assert!(folder.times_of("tallygram")[0].parse::<f64>().is_ok());
    }
}

#[test]
fn a_run_that_fails_or_passes_the_cap_is_shown_as_that() {
    for (spoiled, shown) in [("exit 3", ["failed"; 2]), ("sleep 600", ["over the cap", "projected over the cap"])] {
        let folder = Folder::new();
        folder.replace_uniq(spoiled);
        ends(&folder.bench("--backends sequential,unix --volumes 0.001,0.002 --kinds B --workers 1 --cap 2"), 0, "");
        assert_eq!(folder.times_of("unix"), shown);
        assert!(folder.times_of("sequential").iter().all(|time| time.ends_with(" †")));
    }
}

#[test]
fn a_backend_that_cannot_spill_is_not_started_where_it_would_fill_the_memory() {
    let (folder, cases) = (Folder::new(), "--backends sequential,unix --kinds B --workers 1 --repeats 1 --volumes");
    ends(&folder.bench(&format!("{cases} 0.001")), 0, "");
    let runs = folder.read("runs.csv");
    let column = runs.split(',').position(|name| name == "peak_bytes").unwrap();
    let enlarged = runs.lines().map(|line| {
        let cells = line.split(',').enumerate();
        let cells = cells.map(|(at, cell)| if at == column && cell != "peak_bytes" { "99999999999999" } else { cell });
        cells.collect::<Vec<_>>().join(",") + "\n"
    });
    fs::write(folder.0.path().join("results/runs.csv"), enlarged.collect::<String>()).unwrap();
    ends(&folder.bench(&format!("{cases} 0.002")), 0, "");
    assert_eq!(folder.times_of("sequential")[1], "projected out of memory");
    assert!(folder.times_of("unix")[1].ends_with(" †"));
}

#[test]
fn a_case_that_is_run_again_replaces_its_rows_unless_it_is_resumed() {
    let (folder, case) = (Folder::new(), "--backends sequential --volumes 0.001 --kinds B --enough 1000 --repeats");
    for (more, rows) in [("3", 3), ("2", 2), ("5 --resume", 2)] {
        ends(&folder.bench(&format!("{case} {more}")), 0, "");
        assert_eq!(folder.read("runs.csv").lines().count(), 1 + rows);
    }
}

#[test]
fn more_workers_than_cores_are_refused() {
    ends(&Folder::new().bench("--backends sequential --workers 100000"), 1, "--hostfile or --emulate");
}
