//! A temporary folder in which a test runs the program.
#![allow(dead_code, reason = "each test program uses a part of it")]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Stdio};

use crate::oracle;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_tallygram");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Sandbox(tempfile::TempDir);

/// How a command ended.
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self.out
    }

    /// Checks that there was one error, that it contains all of `phrases`, and the exit status.
    #[track_caller]
    pub fn fails(self, status: i32, phrases: &[&str]) {
        assert_eq!(
            (self.status, self.err.lines().filter(|line| line.starts_with("error: ")).count()),
            (Some(status), 1),
            "{}",
            self.err
        );
        phrases.iter().for_each(|phrase| assert!(self.err.contains(phrase), "no {phrase:?} in: {}", self.err));
    }
}

/// A command that has started.
pub struct Running {
    pub child: Child,
    err: BufReader<ChildStderr>,
    seen: String,
}

impl Running {
    /// Waits for a line on standard error. Returns false if the command ends first.
    pub fn until(&mut self, phrase: &str) -> bool {
        while !self.seen.contains(phrase) && self.err.read_line(&mut self.seen).unwrap() > 0 {}
        self.seen.contains(phrase)
    }

    pub fn finish(mut self) -> Ran {
        let reader = std::thread::spawn(move || self.err.read_to_string(&mut self.seen).map(|_| self.seen));
        let output = self.child.wait_with_output().unwrap();
        Ran {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: reader.join().unwrap().unwrap(),
        }
    }
}

pub fn signal(name: &str, pid: impl ToString) {
    Command::new("kill").args([name, pid.to_string().trim()]).output().unwrap();
}

/// Fails at the first line that differs, without printing all the others.
#[track_caller]
pub fn assert_same(found: &str, expected: &str, what: &str) {
    let differing = found.lines().zip(expected.lines()).find(|(found, expected)| found != expected);
    assert!(
        found == expected,
        "{what}: {differing:?}, in {} lines for {}",
        found.lines().count(),
        expected.lines().count()
    );
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A sandbox with random documents in `in.txt`, in WikiExtractor's form.
    pub fn with_documents(seed: u64, count: usize, max_sentences: usize) -> (Self, Vec<String>) {
        let (sandbox, documents) = (Self::new(), oracle::documents(seed, count, max_sentences));
        sandbox.write("in.txt", oracle::wiki(&documents));
        (sandbox, documents)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Starts a shell command in which `tallygram` and the examples are on the path.
    pub fn start(&self, command: &str) -> Running {
        let programs = Path::new(PROGRAM).parent().unwrap().display();
        let mut child = Command::new("bash")
            .args(["-o", "pipefail", "-c", command])
            .current_dir(self.0.path())
            .env("PATH", format!("{programs}:{programs}/examples:{ROOT}/run:{}", std::env::var("PATH").unwrap()))
            .envs([("TALLYGRAM_PROGRAM", PROGRAM), ("ROOT", ROOT), ("LC_ALL", "C")])
            .envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")])
            .envs([
                ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
                ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
                ("OMPI_MCA_pml", "ob1"),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Running { err: BufReader::new(child.stderr.take().unwrap()), child, seen: String::new() }
    }

    pub fn shell(&self, command: &str) -> Ran {
        self.start(command).finish()
    }

    /// Runs `tallygram` with these arguments.
    pub fn run(&self, arguments: &str) -> Ran {
        self.shell(&format!("tallygram {arguments}"))
    }

    /// Runs `tallygram` with a little text as its standard input.
    pub fn pipe(&self, input: &str, arguments: &str) -> Ran {
        let mut running = self.start(&format!("tallygram {arguments}"));
        running.child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        running.finish()
    }

    /// The names in a folder, or none if it is not there.
    pub fn names(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// All files of a result except its manifest.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let names = self.names(folder).into_iter().filter(|name| name != "_manifest.json");
        names.map(|name| (name.clone(), std::fs::read(self.path(folder).join(name)).unwrap())).collect()
    }

    /// The lines of all plain parts, sorted.
    pub fn lines(&self, folder: &str) -> String {
        self.shell(&format!("test -e {folder}/_manifest.json && cat {folder}/part-* | sort")).ok()
    }

    pub fn manifest(&self, folder: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(format!("{folder}/_manifest.json"))).unwrap()
    }

    /// Runs a program through `run/cluster` on four ranks, and sends a signal to one of them when
    /// `moment` is printed. It tries again if the job ended before the signal arrived.
    #[cfg(feature = "mpi")]
    pub fn strike(&self, program: &str, arguments: &str, rank: usize, name: &str, moment: &str) -> Ran {
        let noting_pid =
            format!("#!/bin/sh\necho $$ > pid.${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}\nexec {program} \"$@\"\n");
        self.write("rank", noting_pid);
        for _ in 0..8 {
            let mut running = self.start(&format!(
                "rm -rf struck; chmod +x rank; TALLYGRAM_PROGRAM=./rank timeout 100 cluster $ROOT/hostfiles/localhost {arguments} -o struck -v --patience 1"
            ));
            assert!(running.until(moment), "{}", running.finish().err);
            signal(name, self.read(format!("pid.{rank}")));
            let ran = running.finish();
            if ran.status != Some(0)
                || ["take over its work", "goes on without it", "launching again"]
                    .iter()
                    .any(|sign| ran.err.contains(sign))
            {
                return ran;
            }
        }
        panic!("the job was always over before the signal came");
    }
}
