//! The options of `run/bench`. This is their only definition.
//!
//! `bench/help.txt` is generated from it, so that the script can print the help without a build. A test fails if
//! that file is out of date. `main` adds the names of the backends and of the suites.

use std::path::PathBuf;

use clap::Parser;

use crate::case::{Job, Kind, Orders};

/// Times tallygram and other systems on data sets that are cut from a corpus, checks that their results agree, and
/// writes a report. The default cases take about five minutes. Each run is recorded in runs.csv. A case that is run
/// again replaces its own rows, and all other rows are kept.
#[derive(Parser)]
#[command(name = "run/bench", bin_name = "run/bench", arg_required_else_help = true, term_width = 110)]
pub struct Options {
    /// Files and folders that tallygram can read. With none, only the report is written again from runs.csv
    pub corpus: Vec<PathBuf>,

    /// The systems to time [default: all that can run on these hosts, except hadoop-per-file]
    #[arg(long, value_delimiter = ',')]
    pub backends: Vec<String>,

    /// The sizes of the data sets in MB. The paper uses 64,256,512,1024,2048,4096
    #[arg(long, value_delimiter = ',', default_value = "2,8", value_parser = positive)]
    pub volumes: Vec<f64>,

    /// How a data set is divided into files: A is one file for each article, and B is four large files
    #[arg(long, value_delimiter = ',', default_value = "A,B", ignore_case = true, hide_possible_values = true)]
    pub kinds: Vec<Kind>,

    /// What is counted: corpus is the whole data set, and per-article is each article separately [default:
    /// per-article on A and corpus on B, as in the paper]
    #[arg(long, value_delimiter = ',', hide_possible_values = true)]
    pub jobs: Vec<Job>,

    /// The lengths of the n-grams, such as 3, 1-5 or all
    #[arg(long, short = 'n', value_delimiter = ',', default_value = "1-5")]
    pub orders: Vec<Orders>,

    /// Every backend writes only the n-grams that occur at least this often. A complete result is over ten times
    /// the size of its input
    #[arg(long, default_value_t = 1)]
    pub min_count: u64,

    /// The numbers of cores, or of hosts with --hostfile or --emulate [default: one, and all]
    #[arg(long, value_delimiter = ',')]
    pub workers: Vec<std::num::NonZeroUsize>,

    /// Run on the first hosts of this file. They must all share the folder of --work
    #[arg(long, conflicts_with = "emulate")]
    pub hostfile: Option<PathBuf>,

    /// Run on emulated hosts (run/testbed) with a tenth of a core each. This needs root [default workers:
    /// 1,2,4,8,16]
    #[arg(long)]
    pub emulate: bool,

    /// The speed of each emulated host's network link, such as 100mbit
    #[arg(long, requires = "emulate", value_name = "RATE")]
    pub link: Option<String>,

    /// The maximum number of runs of each case. A short case first has a warm-up run, which is not counted
    #[arg(long, default_value = "3")]
    pub repeats: std::num::NonZeroUsize,

    /// Stop repeating a case when its runs have taken this long in total
    #[arg(long, default_value = "5", value_parser = positive, value_name = "SECONDS")]
    pub enough: f64,

    /// The time limit of a run. A case is skipped if a smaller volume predicts that it would take longer
    #[arg(long, default_value = "600", value_parser = positive, value_name = "SECONDS")]
    pub cap: f64,

    /// Run only the cases that are not yet in runs.csv
    #[arg(long)]
    pub resume: bool,

    /// An extra argument for tallygram count, such as --tallygram-option=--memory=1G
    #[arg(long, allow_hyphen_values = true, value_name = "ARGUMENT")]
    pub tallygram_option: Vec<String>,

    /// Your own Spark master, such as spark://head:7077
    #[arg(long, value_name = "URL", requires = "hostfile")]
    pub spark_master: Option<String>,

    /// A setting for Spark
    #[arg(long, value_name = "KEY=VALUE")]
    pub spark_option: Vec<String>,

    /// Your own Hadoop configuration folder, with core-site.xml and the others
    #[arg(long, value_name = "DIR", requires = "hostfile")]
    pub hadoop_conf: Option<PathBuf>,

    /// A setting for Hadoop
    #[arg(long, value_name = "KEY=VALUE")]
    pub hadoop_option: Vec<String>,

    /// Instead of the comparison, time tallygram against its own targets. Each suite writes one page
    #[arg(long, value_delimiter = ',', requires = "corpus")]
    pub suite: Vec<String>,

    /// The folder for data sets, outputs and logs [default: target/bench]
    #[arg(long, value_name = "DIR")]
    pub work: Option<PathBuf>,

    /// The folder for runs.csv and the report [default: results, in the folder of --work]
    #[arg(long, value_name = "DIR")]
    pub results: Option<PathBuf>,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite()).ok_or("give a number above 0")
}
