//! The environment of a benchmark: the options, the machine, the folders, and the installed programs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use procfs::Current;

use crate::command::{CommandLine, args};
use crate::files::remove;
use crate::options::Options;

/// The share of a core that each emulated host gets.
pub const HOST_SHARE: f64 = 0.1;

pub struct Environment {
    pub options: Options,
    /// The root folder of the repository.
    pub root: PathBuf,
    /// The tallygram binary that is timed.
    pub program: PathBuf,
    pub work: PathBuf,
    pub results: PathBuf,
    /// Where a run writes its result, and its temporary files.
    pub out: PathBuf,
    pub tmp: PathBuf,
    pub cores: usize,
    pub memory: u64,
    _lock: fs::File,
}

impl Environment {
    pub fn new(options: Options) -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("it is in the checkout").to_owned();
        let work = std::path::absolute(options.work.clone().unwrap_or_else(|| root.join("target/bench")))?;
        let results = options.results.clone().unwrap_or_else(|| work.join("results"));
        let is_plain = !work.to_string_lossy().contains([',', ':', '*', '?', '[', '{', '\\']);
        ensure!(is_plain, "Spark and Hadoop would read {} as a glob pattern. Choose another --work", work.display());
        let scratch = work.join("tallygram-bench-scratch");
        for folder in [&scratch, &results] {
            fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let lock = fs::File::create(scratch.join("lock"))?;
        ensure!(lock.try_lock().is_ok(), "another benchmark is running in {}. Wait for it", work.display());
        Ok(Self {
            _lock: lock,
            program: std::env::var_os("TALLYGRAM_PROGRAM").context("start the harness with run/bench")?.into(),
            out: scratch.join("out"),
            tmp: scratch.join("tmp"),
            cores: std::thread::available_parallelism()?.get(),
            memory: procfs::Meminfo::current()?.mem_total,
            options,
            root,
            work,
            results,
        })
    }

    /// Removes the output and the temporary files of the last run. The output folder is not created again, because
    /// some backends refuse one that exists.
    pub fn clear(&self) -> Result<()> {
        remove(&self.out)?;
        remove(&self.tmp)?;
        Ok(fs::create_dir(&self.tmp)?)
    }

    pub fn tallygram(&self, arguments: CommandLine) -> CommandLine {
        args![self.program, "-q", arguments]
    }

    /// Wraps `command` so that it runs on the head node of an emulated cluster.
    pub fn on_testbed(&self, hosts: usize, flags: CommandLine, command: CommandLine) -> CommandLine {
        args![self.root.join("run/testbed"), "--hosts", hosts, flags, command]
    }

    /// A file of `bench/peers`.
    pub fn peer(&self, name: &str) -> PathBuf {
        self.root.join("bench/peers").join(name)
    }

    /// Runs shell code that may call the functions of `run/common.sh`.
    pub fn shell(&self, code: &str, arguments: CommandLine) -> Result<String> {
        args!["bash", "-c", format!("set -e; source \"$0\"; {code}"), self.root.join("run/common.sh"), arguments]
            .output()
    }

    /// A Python interpreter with the packages of this requirements file. They are installed if they are missing.
    pub fn python(&self, requirements: &str) -> Result<PathBuf> {
        Ok(self.shell(r#"find_python "$1"; echo "$python""#, args![self.peer(requirements)])?.into())
    }

    pub fn machine(&self) -> Result<String> {
        let processors = procfs::CpuInfo::current()?;
        let model = processors.model_name(0).unwrap_or(std::env::consts::ARCH);
        Ok(format!("{} cores of {model}, {:.0} GiB", self.cores, self.memory as f64 / f64::from(1 << 30)))
    }

    /// The current commit, followed by `+changes` if tallygram's source has uncommitted changes.
    pub fn commit(&self) -> String {
        let git = |arguments: CommandLine| args!["git", "-C", self.root, arguments].output();
        let changed = git(args!["status", "--porcelain", "src", "Cargo.toml"]).is_ok_and(|list| !list.is_empty());
        git(args!["rev-parse", "--short", "HEAD"]).unwrap_or("unknown".into()) + if changed { "+changes" } else { "" }
    }
}
