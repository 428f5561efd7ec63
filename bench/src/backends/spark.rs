//! Spark: local, in standalone mode on the testbed, or on the user's master.

use std::path::Path;

use anyhow::Result;

use super::backend::{Backend, Run, Tool};
use super::jvm::{Jvm, SYSTEM, heap};
use crate::case::Platform;
use crate::command::{CommandLine, args, setting};
use crate::environment::Environment;
use crate::options::Options;
use crate::run_log::Row;

pub struct Spark;

impl Backend for Spark {
    fn name(&self) -> &'static str {
        "spark"
    }

    fn label(&self) -> &'static str {
        "Spark"
    }

    fn method(&self) -> &'static str {
        "The paper's Algorithm 3 on the JVM, in its Dataset form. To count each article, every key starts with the article's name. On emulated hosts it runs in standalone mode."
    }

    fn good_for(&self) -> &'static str {
        "Text that a Spark job has made, on a cluster with no shared file system."
    }

    fn install(&self, env: &Environment) -> Result<Tool> {
        let jvm = Jvm::install(env)?;
        let version = jvm.version("Spark", "spark-core_2.13-")?;
        Ok(Tool { start: args![env.peer("spark"), jvm.spark_home, jvm.jobs], version })
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        let (env, workers) = (run.env, run.case.workers);
        let master = match run.case.platform {
            Platform::Local => format!("local[{workers}]"),
            Platform::Emulated => "testbed".into(),
            Platform::Cluster => env.options.spark_master.clone().unwrap_or_default(),
        };
        let mut settings = vec![args![format!("spark.sql.shuffle.partitions={}", partitions(run))]];
        if run.case.platform == Platform::Local {
            settings.push(args![format!("spark.driver.memory={}m", heap(env))]);
            settings.push(setting("spark.local.dir", &env.tmp));
        } else {
            // A standalone master allocates by total cores, and other masters by executors, so both are set.
            let given = env
                .options
                .spark_option
                .iter()
                .rev()
                .find_map(|it| it.strip_prefix("spark.executor.cores=")?.parse().ok());
            let cores = given.unwrap_or(if run.case.platform == Platform::Emulated { 1 } else { env.cores });
            settings.push(args![format!("spark.executor.instances={workers}")]);
            settings.push(args![format!("spark.executor.cores={cores}")]);
            settings.push(args![format!("spark.cores.max={}", cores * workers)]);
        }
        settings.extend(env.options.spark_option.iter().map(|option| args![option]));
        let settings: Vec<_> = settings.iter().map(|setting| args!["--conf", setting]).collect();
        let line = args![run.tool.start, master, run.arguments(), settings];
        Ok(if run.case.platform == Platform::Emulated { run.emulated(line) } else { line })
    }

    fn system(&self) -> &'static str {
        SYSTEM
    }

    fn runs_on(&self, platform: Platform, options: &Options) -> bool {
        (platform == Platform::Cluster) == options.spark_master.is_some()
    }

    fn settings<'a>(&self, options: &'a Options) -> &'a [String] {
        &options.spark_option
    }

    fn read_reported(&self, out: &Path, row: &mut Row) -> Result<()> {
        row.reported.job_s = Some(std::fs::read_to_string(out.join("_seconds"))?.parse()?);
        // The harness does not wait for the executor processes, so it cannot measure their CPU time.
        if row.case.platform != Platform::Local {
            row.usage.cpu_s = 0.0;
        }
        Ok(())
    }
}

/// The number of shuffle partitions: enough for the table of each to fit in memory, and a multiple of the workers.
fn partitions(run: &Run<'_>) -> usize {
    ((run.case.volume_mb / 4.0).ceil() as usize).next_multiple_of(run.case.workers)
}
