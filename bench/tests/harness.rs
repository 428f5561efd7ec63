//! The harness on the sample corpus, with ClickHouse and the backends that need no download.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

const HARNESS: &str = env!("CARGO_BIN_EXE_tallygram-bench");
const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../run/bench");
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

    /// Replaces `uniq` with this shell code, to make the backend `unix` misbehave.
    fn replace_uniq(&self, code: &str) {
        let path = self.0.path().join("uniq");
        fs::write(&path, format!("#!/bin/sh\nPATH=${{PATH#*:}}\n{code}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join("results").join(name)).unwrap()
    }

    /// The cells of this backend's row, in all tables of time by volume.
    fn times_of(&self, backend: &str) -> Vec<String> {
        let report = self.read("comparison.md");
        let section = report.split("\n## ").nth(1).unwrap();
        let rows = section.lines().filter(|line| line.starts_with(&format!("| {backend} |")));
        rows.flat_map(|row| row.trim_end_matches(" |").split(" | ").skip(1)).map(String::from).collect()
    }
}

#[track_caller]
fn assert_exit(output: &Output, status: i32, phrase: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), errors.contains(phrase)), (Some(status), true), "{errors}");
}

#[test]
fn the_backends_agree_on_real_and_synthetic_text_and_appear_in_the_report() {
    let folder = Folder::new();
    let all = "--backends tallygram,mpirun,sequential,unix --volumes 0.001,0.03 --repeats 1 --jobs corpus,per-article";
    assert_exit(&folder.bench(&format!("{all} --kinds A --workers 1")), 0, "");
    assert_exit(&folder.bench(&format!("{all} --kinds B -n 2- --min-count 2")), 0, "");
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
fn clickhouse_writes_the_same_lines_as_the_sequential_backend() {
    let folder = Folder::new();
    // A tiny --enough turns off the warm-up runs.
    let both = "--backends sequential,clickhouse --volumes 0.01 --workers 1 --enough 0.001 --jobs corpus,per-article";
    assert_exit(&folder.bench(&format!("{both} --kinds A")), 0, "");
    assert_exit(&folder.bench(&format!("{both} --kinds B -n 2- --min-count 2")), 0, "");
    // A time has no † only if another system has confirmed the result.
    let times = folder.times_of("clickhouse");
    assert!(times.len() == 4 && times.iter().all(|time| time.parse::<f64>().is_ok()), "{times:?}");
}

#[test]
fn a_wrong_result_is_detected_and_its_time_is_not_reported() {
    for broken_uniq in [r#"uniq "$@" | sed 7d"#, r#"uniq "$@" | sed '7{p;p;}'"#, r#"uniq "$@" | sed '7s/[0-9]/9/'"#] {
        let folder = Folder::new();
        folder.replace_uniq(broken_uniq);
        let output = folder.bench("--backends tallygram,sequential,unix --volumes 0.01 --kinds B --workers 1");
        assert_exit(&output, 1, "disagree with the others:\n  unix,");
        assert_eq!(folder.times_of("unix"), ["**disagrees**"]);
        assert!(folder.times_of("tallygram")[0].parse::<f64>().is_ok());
    }
}

#[test]
fn a_failure_and_an_exceeded_time_limit_are_reported() {
    for (broken_uniq, shown) in
        [("exit 3", ["failed"; 2]), ("sleep 600", ["over the time limit", "projected over the time limit"])]
    {
        let folder = Folder::new();
        folder.replace_uniq(broken_uniq);
        assert_exit(
            &folder.bench("--backends sequential,unix --volumes 0.001,0.002 --kinds B --workers 1 --cap 2"),
            0,
            "",
        );
        assert_eq!(folder.times_of("unix"), shown);
        assert!(folder.times_of("sequential").iter().all(|time| time.ends_with(" †")));
    }
}

#[test]
fn a_backend_that_cannot_spill_is_not_started_where_it_would_fill_the_memory() {
    let (folder, cases) = (Folder::new(), "--backends sequential,unix --kinds B --workers 1 --repeats 1 --volumes");
    assert_exit(&folder.bench(&format!("{cases} 0.001")), 0, "");
    let runs = folder.read("runs.csv");
    let column = runs.split(',').position(|name| name == "peak_bytes").unwrap();
    let enlarged = runs.lines().map(|line| {
        let cells = line.split(',').enumerate();
        let cells = cells.map(|(at, cell)| if at == column && cell != "peak_bytes" { "99999999999999" } else { cell });
        cells.collect::<Vec<_>>().join(",") + "\n"
    });
    fs::write(folder.0.path().join("results/runs.csv"), enlarged.collect::<String>()).unwrap();
    assert_exit(&folder.bench(&format!("{cases} 0.002")), 0, "");
    assert_eq!(folder.times_of("sequential")[1], "projected out of memory");
    assert!(folder.times_of("unix")[1].ends_with(" †"));
}

#[test]
fn a_case_that_is_run_again_replaces_its_rows_unless_it_is_resumed() {
    let (folder, case) = (Folder::new(), "--backends sequential --volumes 0.001 --kinds B --enough 1000 --repeats");
    for (more, rows) in [("3", 3), ("2", 2), ("5 --resume", 2)] {
        assert_exit(&folder.bench(&format!("{case} {more}")), 0, "");
        assert_eq!(folder.read("runs.csv").lines().count(), 1 + rows);
    }
}

#[test]
fn the_script_prints_the_current_help_without_a_build() {
    let from_harness = Command::new(HARNESS).arg("--help").output().unwrap();
    // With this compiler, any build would fail.
    let from_script = Command::new(SCRIPT).arg("--help").env("RUSTC", "false").output().unwrap();
    assert_exit(&from_script, 0, "");
    assert_eq!(
        String::from_utf8_lossy(&from_script.stdout),
        String::from_utf8_lossy(&from_harness.stdout),
        "update the file with: cargo run -p tallygram-bench -- --help > bench/help.txt"
    );
}

#[test]
fn more_workers_than_cores_are_refused() {
    assert_exit(&Folder::new().bench("--backends sequential --workers 100000"), 1, "--hostfile or --emulate");
}
