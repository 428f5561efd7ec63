//! Lets one thread make records while another takes them in.

use std::sync::mpsc::{SyncSender, sync_channel};

use super::{Sink, Tally, Tray, Word};
use crate::base::{Error, ErrorKind, Result};

/// Trays pass in loads of about this size, so that the threads seldom wake each other.
const LOAD_BYTES: usize = 128 << 10;

struct Relay {
    load: Vec<Tray>,
    bytes: usize,
    negligible: u64,
    sender: SyncSender<Vec<Tray>>,
}

impl Relay {
    fn send(&mut self) -> Result<()> {
        self.bytes = 0;
        let sent = self.sender.send(std::mem::take(&mut self.load));
        sent.map_err(|_| Error::new(ErrorKind::Elsewhere, "the sink has failed"))
    }
}

impl Sink for Relay {
    fn push(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()> {
        let mut tray = Tray::new(0);
        tray.add(false, depth, word, tally);
        self.push_tray(&tray)
    }

    fn negligible(&self) -> u64 {
        self.negligible
    }

    fn push_tray(&mut self, tray: &Tray) -> Result<()> {
        self.load.push(tray.clone());
        self.bytes += tray.records().len();
        if self.bytes < LOAD_BYTES { Ok(()) } else { self.send() }
    }
}

/// Runs `fill` on a thread of its own, and gives its records to `sink` on this one.
pub fn relayed(sink: &mut impl Sink, fill: impl FnOnce(&mut dyn Sink) -> Result<()> + Send) -> Result<()> {
    let (sender, loads) = sync_channel(2);
    let mut relay = Relay { load: Vec::new(), bytes: 0, negligible: sink.negligible(), sender };
    std::thread::scope(|scope| {
        let filling = scope.spawn(move || fill(&mut relay).and_then(|()| relay.send()));
        let taken = loads.into_iter().flatten().try_for_each(|tray| sink.push_tray(&tray));
        taken.and(filling.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
