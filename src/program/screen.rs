//! Everything that goes to standard error: logs, progress, and the closing summary.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use log::{Level, LevelFilter};

use super::flags::MessageFlags;
use crate::base::{ByteSize, Totals, grouped, printable};
use crate::engine::{Destination, Phase, Progress, World};
use crate::store::output::{Manifest, SUPERVISOR_LOG};

/// A job that ends sooner than this shows no progress bar.
const BAR_AFTER: Duration = Duration::from_millis(300);
/// Without a terminal, a line of progress is printed this often at first, and less often as the job goes on.
const LINE_EVERY: Duration = Duration::from_secs(5);

/// The progress bar and the logger, which share standard error.
pub struct Screen {
    bar: ProgressBar,
    started: Instant,
}

/// Writes log lines above the bar.
struct AboveBar(ProgressBar);

impl Write for AboveBar {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.suspend(|| std::io::stderr().write(bytes))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Screen {
    pub(super) fn new(flags: &MessageFlags, is_supervised: bool) -> Self {
        let style =
            ProgressStyle::with_template("[{bar:20}] {wide_msg}").expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::with_draw_target(Some(1000), ProgressDrawTarget::hidden()).with_style(style);
        let level = match (flags.quiet, flags.verbose) {
            (true, _) => LevelFilter::Error,
            (_, true) => LevelFilter::Debug,
            _ => LevelFilter::Info,
        };
        let started = Instant::now();
        env_logger::Builder::new()
            .filter_level(level)
            .filter_module(SUPERVISOR_LOG, if is_supervised { LevelFilter::Trace } else { LevelFilter::Off })
            .target(env_logger::Target::Pipe(Box::new(AboveBar(bar.clone()))))
            .format(move |out, record| {
                let message = record.args().to_string();
                let message = printable(&message);
                match record.level() {
                    Level::Warn => writeln!(out, "warning: {message}"),
                    Level::Debug => writeln!(out, "[{:8.3}] {message}", started.elapsed().as_secs_f64()),
                    _ => writeln!(out, "{message}"),
                }
            })
            .init();
        // A panic is reported as the job's error. Its source line and backtrace are shown only with --verbose.
        std::panic::set_hook(Box::new(|panic| {
            format!("{panic}\n{}", std::backtrace::Backtrace::capture()).lines().for_each(|line| log::debug!("{line}"));
        }));
        Self { bar, started }
    }

    /// Shows the progress of the world's jobs.
    pub(super) fn follow(&self, world: &mut World) {
        if !log::log_enabled!(Level::Info) {
            return;
        }
        let (bar, started, on_terminal) = (self.bar.clone(), self.started, std::io::stderr().is_terminal());
        let (mut phase, mut phase_started) = ((1, 1, Phase::Reading), started);
        let mut next_line = LINE_EVERY;
        world.on_progress(move |progress| {
            if phase != (progress.stage, progress.pass, progress.phase) {
                (phase, phase_started) = ((progress.stage, progress.pass, progress.phase), Instant::now());
            }
            let (elapsed, in_phase) = (started.elapsed(), phase_started.elapsed());
            if !on_terminal && elapsed >= next_line {
                next_line = elapsed + (elapsed / 4).clamp(LINE_EVERY, LINE_EVERY * 60);
                log::info!("{}", describe(progress, in_phase));
            } else if on_terminal && elapsed >= BAR_AFTER && !progress.prints {
                if bar.is_hidden() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.set_position(progress.total.map_or(0, |total| progress.done * 1000 / total.max(1)));
                bar.set_message(describe(progress, in_phase));
            } else {
                bar.set_draw_target(ProgressDrawTarget::hidden());
            }
        });
    }

    pub(super) fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// Warns of the first few things that a job has skipped or repaired in its input.
    pub fn show_notes(&self, totals: &Totals) {
        const SHOWN: usize = 8;
        self.clear();
        totals.notes.iter().take(SHOWN).for_each(|note| log::warn!("{note}"));
    }

    /// Warns of each rank that a job has lost.
    pub fn show_lost_ranks(&self, manifest: &Manifest) {
        for rank in &manifest.ranks {
            if let Some(reason) = &rank.lost {
                log::warn!("the job was finished without rank {} on {}: {reason}", rank.rank, rank.host);
            }
        }
    }

    /// Prints the last line of a job: what it wrote, where, and in what time. The line starts with `contents`.
    pub fn show_result(&self, contents: Option<&str>, manifest: &Manifest, destination: &Destination) {
        let contents = contents.map_or(String::new(), |contents| format!("{contents}, "));
        let place = destination.path().map_or(String::new(), |path| {
            format!(" in {} of {}", counted(manifest.parts.len() as u64, "parts"), path.display())
        });
        let ranks =
            if manifest.ranks.len() > 1 { format!(" on {} ranks", manifest.ranks.len()) } else { String::new() };
        let size = ByteSize(manifest.bytes());
        log::info!("{contents}{size}{place}, {:.2} s{ranks}", self.started.elapsed().as_secs_f64());
    }
}

/// A number with its noun, such as "2 parts" or "1 part". The singular is `plural` without its last letter.
pub fn counted(number: u64, plural: &str) -> String {
    format!("{} {}", grouped(number), &plural[..plural.len() - usize::from(number == 1)])
}

fn describe(progress: &Progress, time: Duration) -> String {
    let numbered = |name: &str, number: usize| if number > 1 { format!("{name} {number}: ") } else { String::new() };
    let step = numbered("stage", progress.stage) + &numbered("pass", progress.pass);
    let rate =
        ByteSize(progress.done.saturating_mul(1000) / u64::try_from(time.as_millis()).unwrap_or(u64::MAX).max(1));
    let verb = if progress.phase == Phase::Reading { "reading" } else { "merging" };
    let done = ByteSize(progress.done);
    match progress.total {
        Some(total) if progress.done > 0 => {
            let left = HumanDuration(time.mul_f64((total - progress.done) as f64 / progress.done as f64));
            format!(
                "{step}{verb} {}%, {done} of {}, {rate}/s, {left:#} left",
                progress.done * 100 / total,
                ByteSize(total)
            )
        }
        _ => format!("{step}{verb} {done}, {rate}/s"),
    }
}
