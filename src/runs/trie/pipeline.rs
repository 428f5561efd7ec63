//! Lets one thread make records while another thread takes them in.

use std::sync::mpsc::{SyncSender, sync_channel};

use super::buffer::RecordBuffer;
use super::sink::RecordSink;
use super::tally::Tally;
use crate::base::{Error, ErrorKind, PaddedBytes, Result};

/// Buffers are sent in groups of about this size, so that the threads seldom wake each other.
const MESSAGE_BYTES: usize = 128 << 10;

/// The sink of the thread that makes the records.
struct ChannelSink {
    pending: Vec<RecordBuffer>,
    pending_bytes: usize,
    max_dropped_count: u64,
    sender: SyncSender<Vec<RecordBuffer>>,
}

impl ChannelSink {
    fn send(&mut self) -> Result<()> {
        self.pending_bytes = 0;
        let sent = self.sender.send(std::mem::take(&mut self.pending));
        sent.map_err(|_| Error::new(ErrorKind::Elsewhere, "the thread that takes the records has failed"))
    }
}

impl RecordSink for ChannelSink {
    fn push(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        let mut buffer = RecordBuffer::new(0);
        buffer.add(false, depth, word, tally);
        self.push_buffer(&buffer)
    }

    fn push_buffer(&mut self, buffer: &RecordBuffer) -> Result<()> {
        self.pending.push(buffer.clone());
        self.pending_bytes += buffer.encoded().len();
        if self.pending_bytes < MESSAGE_BYTES { Ok(()) } else { self.send() }
    }

    fn max_dropped_count(&self) -> u64 {
        self.max_dropped_count
    }
}

/// Runs `produce` on a new thread, and gives its records to `sink` on this thread.
pub fn pipelined(
    sink: &mut impl RecordSink,
    produce: impl FnOnce(&mut dyn RecordSink) -> Result<()> + Send,
) -> Result<()> {
    let (sender, receiver) = sync_channel(2);
    let max_dropped_count = sink.max_dropped_count();
    let mut channel = ChannelSink { pending: Vec::new(), pending_bytes: 0, max_dropped_count, sender };
    std::thread::scope(|scope| {
        let producer = scope.spawn(move || produce(&mut channel).and_then(|()| channel.send()));
        let consumed = receiver.into_iter().flatten().try_for_each(|buffer| sink.push_buffer(&buffer));
        consumed.and(producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
