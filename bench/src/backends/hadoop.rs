//! Hadoop MapReduce, on its local job runner or on the user's cluster.

use anyhow::Result;

use super::backend::{Backend, Run, Tool};
use super::jvm::{Jvm, SYSTEM, heap};
use crate::case::{Kind, Platform};
use crate::command::{CommandLine, args, setting};
use crate::environment::Environment;
use crate::options::Options;

pub struct Hadoop {
    /// Whether one map task reads many small files. In the paper, each task reads one file.
    pub joins_files: bool,
}

impl Backend for Hadoop {
    fn name(&self) -> &'static str {
        if self.joins_files { "hadoop" } else { "hadoop-per-file" }
    }

    fn label(&self) -> &'static str {
        if self.joins_files { "Hadoop" } else { "Hadoop, a task per file" }
    }

    fn method(&self) -> &'static str {
        match self.joins_files {
            true => {
                "The paper's Algorithm 2 with a combiner, on the local job runner. A task reads many small files. To \
                 count each article, every key starts with the article's name."
            }
            false => "The same with Hadoop's default input format, as in the paper: a map task for each file.",
        }
    }

    fn good_for(&self) -> &'static str {
        if self.joins_files { "Text in HDFS, on a cluster that has no newer system." } else { "Large files only." }
    }

    fn install(&self, env: &Environment) -> Result<Tool> {
        let jvm = Jvm::install(env)?;
        let path = env.options.hadoop_conf.iter().cloned().chain([jvm.jobs.clone(), jvm.spark_home.join("jars/*")]);
        let memory = args![format!("-Xmx{}m", heap(env)), "-XX:+UseParallelGC"];
        let start = args!["java", memory, "-cp", CommandLine(vec![std::env::join_paths(path)?]), "OnHadoop"];
        Ok(Tool { start, version: jvm.version("Hadoop", "hadoop-client-api-")? })
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        let (env, workers) = (run.env, run.case.workers);
        let format =
            if self.joins_files && run.case.kind == Kind::A { "CombineTextInputFormat" } else { "TextInputFormat" };
        let mut settings = vec![
            args![format!("mapreduce.job.inputformat.class=org.apache.hadoop.mapreduce.lib.input.{format}")],
            args![format!("mapreduce.job.maps={workers}")],
            args![format!("mapreduce.job.reduces={workers}")],
            args!["mapreduce.client.completion.pollinterval=50"],
        ];
        if env.options.hadoop_conf.is_none() {
            settings.extend([
                args![format!("mapreduce.local.map.tasks.maximum={workers}")],
                args![format!("mapreduce.local.reduce.tasks.maximum={workers}")],
                args![format!("mapreduce.reduce.memory.totalbytes={}", (heap(env) << 20) / 2 / workers as u64)],
                // This was the fastest size that was tried: a small buffer is sorted within the CPU cache.
                args!["mapreduce.task.io.sort.mb=32"],
                args!["mapreduce.task.io.sort.factor=200"],
                args!["io.file.buffer.size=131072"],
                setting("hadoop.tmp.dir", &env.tmp),
                setting("mapreduce.jobtracker.staging.root.dir", &env.tmp),
            ]);
        }
        settings.extend(env.options.hadoop_option.iter().map(|option| args![option]));
        let settings: Vec<_> = settings.iter().map(|setting| args!["-D", setting]).collect();
        Ok(args![run.tool.start, settings, run.arguments()])
    }

    fn system(&self) -> &'static str {
        SYSTEM
    }

    fn runs_by_default(&self) -> bool {
        self.joins_files
    }

    fn runs_on(&self, platform: Platform, options: &Options) -> bool {
        platform == if options.hadoop_conf.is_some() { Platform::Cluster } else { Platform::Local }
    }

    fn settings<'a>(&self, options: &'a Options) -> &'a [String] {
        &options.hadoop_option
    }
}
