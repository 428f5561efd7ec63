//! The setup that Spark and Hadoop share: the jars of PyPI's pyspark, and one jar that holds both jobs.

use std::path::PathBuf;

use anyhow::{Context, Result};
use twox_hash::XxHash3_64;

use crate::command::args;
use crate::environment::Environment;
use crate::files::{create_once, files_in};

const SOURCES: [&str; 3] = ["Ngrams.java", "OnHadoop.java", "OnSpark.java"];

/// Both jobs extract n-grams with the same Java code, so they count as one system when results are compared.
pub const SYSTEM: &str = "jvm";

pub struct Jvm {
    pub spark_home: PathBuf,
    pub jobs: PathBuf,
}

impl Jvm {
    pub fn install(env: &Environment) -> Result<Self> {
        env.shell("has javac || install default-jdk-headless java-latest-openjdk-devel openjdk", args![])?;
        let find = "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])";
        let spark_home = PathBuf::from(args![env.python("jvm.txt")?, "-c", find].output()?);
        let sources = SOURCES.map(|name| env.peer(name)).to_vec();
        let code = sources.iter().map(std::fs::read).collect::<Result<Vec<_>, _>>()?.concat();
        let jobs = create_once(env.work.join(format!("jobs-{:x}.jar", XxHash3_64::oneshot(&code))), |jar| {
            env.clear()?;
            args!["javac", "-proc:none", "-cp", spark_home.join("jars/*"), "-d", env.tmp, sources]
                .output()
                .context("Spark and Hadoop need Java 17 or 21. Install it, or choose other --backends")?;
            args!["jar", "cf", jar, "-C", env.tmp, "."].output().map(drop)
        })?;
        Ok(Self { spark_home, jobs })
    }

    /// The version of a system, read from the name of one of its jars, and the version of Java.
    pub fn version(&self, system: &str, jar_prefix: &str) -> Result<String> {
        let jars = files_in(&self.spark_home.join("jars"))?;
        let version = jars.iter().find_map(|jar| jar.file_stem()?.to_str()?.strip_prefix(jar_prefix));
        let java = args!["javac", "--version"].output()?.replace("javac", "Java");
        Ok(format!("{system} {}, {java}", version.context("an expected jar is missing from pyspark")?))
    }
}

/// The size of the Java heap in MiB. It leaves room for the page cache.
pub fn heap(env: &Environment) -> u64 {
    (env.memory >> 20) / 3
}
