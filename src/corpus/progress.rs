//! Reports reading progress to the engine, and lets the engine cancel a reader.
//!
//! One step of a reader can take minutes: it may check a whole compressed file, or read a record of a gigabyte. Without
//! reports, the rank would be declared dead during that time, and Ctrl-C would have no effect. So every read of the
//! input reports, even from deep inside a parsing library. Those libraries own their byte streams and cannot be given a
//! borrowed [`Context`], so it is kept in a thread-local variable.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::decode::Bytes;
use crate::base::Result;
use crate::engine::Context;

scoped_tls::scoped_thread_local!(static CONTEXT: Context);

/// Runs `work`. All reading that it does is reported to `context`.
pub fn reporting_to<T>(context: &Context, work: impl FnOnce() -> T) -> T {
    CONTEXT.set(context, work)
}

fn report(bytes: u64) -> Result<()> {
    if CONTEXT.is_set() { CONTEXT.with(|context| context.progress(bytes)) } else { Ok(()) }
}

/// Fails if the job has stopped.
pub fn check() -> Result<()> {
    report(0)
}

/// Measures the reading of one slice. Its reports add up to exactly the size of the slice.
pub struct Meter {
    /// The bytes read from the file so far, before decompression.
    pub read: Arc<AtomicU64>,
    /// The size of the slice. It is not known for a stream.
    size: Option<u64>,
    /// The slice is read twice, so each byte that is read counts as half a byte.
    twice: AtomicBool,
    reported: AtomicU64,
}

impl Meter {
    pub fn new(size: Option<u64>) -> Arc<Self> {
        Arc::new(Self { read: Arc::default(), size, twice: AtomicBool::new(false), reported: AtomicU64::new(0) })
    }

    /// A meter for reading that is not part of a task. It reports no bytes, but still notices cancellation.
    pub fn unreported() -> Arc<Self> {
        Self::new(Some(0))
    }

    /// Makes each read from `bytes` update this meter.
    pub fn wrap(self: &Arc<Self>, bytes: Bytes) -> Bytes {
        Box::new(Metered { bytes, meter: Arc::clone(self) })
    }

    pub fn expect_two_reads(&self) {
        self.twice.store(true, Relaxed);
    }

    pub fn reported(&self) -> u64 {
        self.reported.load(Relaxed)
    }

    /// Reports the bytes that were read since the last call.
    pub fn update(&self) -> Result<()> {
        let read = self.read.load(Relaxed) >> u8::from(self.twice.load(Relaxed));
        self.report_up_to(read.min(self.size.unwrap_or(u64::MAX)))
    }

    /// Reports all that is left of the slice.
    pub fn finish(&self) -> Result<()> {
        self.report_up_to(self.size.unwrap_or_else(|| self.read.load(Relaxed)))
    }

    fn report_up_to(&self, done: u64) -> Result<()> {
        report(done.saturating_sub(self.reported.fetch_max(done, Relaxed)))
    }
}

struct Metered {
    bytes: Bytes,
    meter: Arc<Meter>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A library may ask for a whole record at once. Limit the size, so that reports stay frequent.
        let size = buffer.len().min(1 << 20);
        let read = self.bytes.read(&mut buffer[..size])?;
        self.meter.update()?;
        Ok(read)
    }
}
