//! The transport over MPI: non-blocking, point to point, and in small frames.
//!
//! A message is a head (its length and its first bytes) and then body frames. A receive for each
//! peer's next head is always posted, because a receive from any source fails for good once one
//! source has died. This uses MPI's C interface, since rsmpi's requests drop error codes and
//! cannot be abandoned. The invariant behind every `unsafe` block: a buffer is on the heap, and is
//! neither touched nor freed while a request on it is open. Those of a dead peer are leaked.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::mem::{ManuallyDrop, MaybeUninit};

use mpi::environment::Universe;
use mpi::ffi::{self, MPI_Comm, MPI_Request};
use mpi::traits::{AsRaw, Communicator};

use super::deadline::Deadline;
use super::watchdog::Watchdog;
use super::{Arrival, Rank, Transport, host_name};
use crate::base::{Error, Result, narrow};

const HEAD: c_int = 0;
const BODY: c_int = 1;
const LENGTH_BYTES: usize = size_of::<usize>();
const INLINE_BYTES: usize = 2000;
/// With larger frames, the survivors of a kill in heavy traffic often did not carry on.
const FRAME_BYTES: usize = 32_000;
/// The most body frames that are posted to one peer, give or take a message.
const FRAMES_IN_FLIGHT: usize = 128;
const FINALIZE_SECONDS: usize = 20;

/// A message whose frames are posted.
struct Transfer {
    bytes: Vec<u8>,
    head: Vec<u8>,
    requests: Vec<MPI_Request>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Standing {
    #[default]
    Alive,
    Suspended,
    Broken,
}

#[derive(Default)]
struct Peer {
    standing: Standing,
    head: Vec<u8>,
    waiting: VecDeque<Vec<u8>>,
    sending: VecDeque<Transfer>,
    receiving: VecDeque<Transfer>,
}

struct Failed;

fn check(code: c_int) -> Result<(), Failed> {
    if code == 0 { Ok(()) } else { Err(Failed) }
}

fn no_request() -> MPI_Request {
    // SAFETY: a constant of the C library.
    unsafe { ffi::RSMPI_REQUEST_NULL }
}

/// One peer of a communicator.
#[derive(Clone, Copy)]
struct Address(MPI_Comm, c_int);

impl Address {
    /// # Safety
    /// `bytes` must stay as they are until the request has completed.
    unsafe fn send(self, bytes: &[u8], tag: c_int) -> Result<MPI_Request, Failed> {
        let mut request = no_request();
        // SAFETY: the pointer and the length are a slice's, which the caller keeps alive.
        check(unsafe {
            ffi::MPI_Isend(
                bytes.as_ptr().cast(),
                narrow(bytes.len()),
                ffi::RSMPI_UINT8_T,
                self.1,
                tag,
                self.0,
                &raw mut request,
            )
        })?;
        Ok(request)
    }

    /// # Safety
    /// `bytes` must be neither touched nor freed until the request has completed.
    unsafe fn receive(self, bytes: &mut [u8], tag: c_int) -> Result<MPI_Request, Failed> {
        let mut request = no_request();
        // SAFETY: the pointer and the length are a slice's, which the caller keeps alive.
        check(unsafe {
            ffi::MPI_Irecv(
                bytes.as_mut_ptr().cast(),
                narrow(bytes.len()),
                ffi::RSMPI_UINT8_T,
                self.1,
                tag,
                self.0,
                &raw mut request,
            )
        })?;
        Ok(request)
    }
}

/// Removes and returns the first transfer, if all its frames have completed.
fn take_completed(transfers: &mut VecDeque<Transfer>) -> Option<Vec<u8>> {
    transfers.pop_front_if(|transfer| transfer.requests.is_empty()).map(|transfer| transfer.bytes)
}

impl Peer {
    fn post_sends(&mut self, address: Address) -> Result<(), Failed> {
        while take_completed(&mut self.sending).is_some() {}
        while self.sending.iter().map(|transfer| transfer.requests.len()).sum::<usize>() < FRAMES_IN_FLIGHT
            && let Some(bytes) = self.waiting.pop_front()
        {
            let inline = bytes.len().min(INLINE_BYTES);
            let head = [&bytes.len().to_le_bytes(), &bytes[..inline]].concat();
            let Transfer { bytes, head, requests } =
                self.sending.push_back_mut(Transfer { bytes, head, requests: Vec::new() });
            for (frame, tag) in
                [(&head[..], HEAD)].into_iter().chain(bytes[inline..].chunks(FRAME_BYTES).map(|frame| (frame, BODY)))
            {
                // SAFETY: the transfer owns the frame, and is kept until its requests complete.
                requests.push(unsafe { address.send(frame, tag) }?);
            }
        }
        Ok(())
    }

    /// Posts the receives for the message whose head has come, and returns that for the next head.
    fn take_head(&mut self, address: Address) -> Result<MPI_Request, Failed> {
        let (length, inline) = self.head.split_first_chunk().expect("a head has a length");
        let mut bytes = vec![0; usize::from_le_bytes(*length)];
        let size = bytes.len().min(INLINE_BYTES);
        bytes[..size].copy_from_slice(&inline[..size]);
        let transfer = self.receiving.push_back_mut(Transfer { bytes, head: Vec::new(), requests: Vec::new() });
        for frame in transfer.bytes[size..].chunks_mut(FRAME_BYTES) {
            // SAFETY: the transfer owns the frame, and is kept until its requests complete.
            transfer.requests.push(unsafe { address.receive(frame, BODY) }?);
        }
        self.await_head(address)
    }

    fn await_head(&mut self, address: Address) -> Result<MPI_Request, Failed> {
        self.head.resize(LENGTH_BYTES + INLINE_BYTES, 0);
        // SAFETY: the head is read only once this request has completed, and is never freed.
        unsafe { address.receive(&mut self.head, HEAD) }
    }
}

pub struct Mpi {
    /// Dropping it calls `MPI_Finalize`, which would hang a rank that is unwinding from a panic.
    universe: ManuallyDrop<Universe>,
    rank: Rank,
    world: MPI_Comm,
    peers: ManuallyDrop<Vec<Peer>>,
    heads: Vec<MPI_Request>,
    arrivals: VecDeque<(Rank, Arrival)>,
    watchdog: Watchdog,
}

impl Mpi {
    pub fn start() -> Result<Self> {
        let started = mpi::initialize_with_threading(mpi::Threading::Funneled);
        let (universe, granted) = started
            .ok_or_else(|| Error::usage("MPI has been started already. Use one World for all the jobs of a process"))?;
        if granted < mpi::Threading::Funneled {
            return Err(Error::data(
                "this MPI allows no threads beside its own (it grants only MPI_THREAD_SINGLE). \
                 Use an MPI that was built with thread support",
            ));
        }
        let world = universe.world();
        let [rank, size] =
            [world.rank(), world.size()].map(|number| usize::try_from(number).expect("it is not negative"));
        // SAFETY: both are valid handles. By default MPI aborts the job when a peer dies.
        unsafe { ffi::MPI_Comm_set_errhandler(world.as_raw(), ffi::RSMPI_ERRORS_RETURN) };
        let mut mpi = Self {
            world: world.as_raw(),
            universe: ManuallyDrop::new(universe),
            rank: Rank(rank),
            peers: ManuallyDrop::new((0..size).map(|_| Peer::default()).collect()),
            heads: vec![no_request(); size],
            arrivals: VecDeque::new(),
            watchdog: Watchdog::start()?,
        };
        for number in (0..size).filter(|&number| number != rank) {
            let address = mpi.address(number);
            let posted = mpi.peers[number].await_head(address);
            mpi.set_head(number, posted);
        }
        Ok(mpi)
    }

    fn address(&self, number: usize) -> Address {
        Address(self.world, narrow(number))
    }

    fn set_head(&mut self, number: usize, posted: Result<MPI_Request, Failed>) {
        match posted {
            Ok(request) => self.heads[number] = request,
            Err(Failed) => self.break_off(number),
        }
    }

    fn break_off(&mut self, number: usize) {
        self.heads[number] = no_request();
        self.peers[number].standing = Standing::Broken;
        self.peers[number].waiting.clear();
        self.arrivals.push_back((Rank(number), Arrival::Broken));
    }

    /// Sees to one peer from which a head has come, or for which a frame has completed. A test that
    /// finds nothing costs a system call, so all peers share one.
    fn poll_any(&mut self) -> bool {
        let awaited = |peer: &Peer, transfers: &VecDeque<Transfer>| {
            let last = transfers.front().and_then(|transfer| transfer.requests.last());
            last.filter(|_| peer.standing == Standing::Alive).map_or_else(no_request, |request| *request)
        };
        let mut requests = self.heads.clone();
        requests.extend(self.peers.iter().map(|peer| awaited(peer, &peer.receiving)));
        requests.extend(self.peers.iter().map(|peer| awaited(peer, &peer.sending)));
        let (mut place, mut done) = (-1, 0);
        let mut status = MaybeUninit::uninit();
        // SAFETY: every request in the array is open or null, and the rest is written only. The one
        // that completes is taken from its owner below.
        let code = unsafe {
            ffi::MPI_Testany(
                narrow(requests.len()),
                requests.as_mut_ptr(),
                &raw mut place,
                &raw mut done,
                status.as_mut_ptr(),
            )
        };
        let Some(place) = usize::try_from(place).ok().filter(|&place| place < requests.len()) else { return false };
        let (kind, number) = (place / self.peers.len(), place % self.peers.len());
        let (address, peer) = (self.address(number), &mut self.peers[number]);
        if kind == 0 {
            peer.standing = Standing::Alive;
            let posted = check(code).and_then(|()| peer.take_head(address));
            self.set_head(number, posted);
        } else {
            let transfers = if kind == 1 { &mut peer.receiving } else { &mut peer.sending };
            transfers[0].requests.pop();
            if check(code).is_err() {
                self.break_off(number);
            }
        }
        self.poll_peer(number);
        true
    }

    /// Takes a peer's complete messages, and posts those that wait for it.
    fn poll_peer(&mut self, number: usize) {
        let (address, peer) = (self.address(number), &mut self.peers[number]);
        if peer.standing != Standing::Alive {
            return;
        }
        while let Some(message) = take_completed(&mut peer.receiving) {
            self.arrivals.push_back((Rank(number), Arrival::Message(message)));
        }
        if peer.post_sends(address).is_err() {
            self.break_off(number);
        }
    }
}

impl Transport for Mpi {
    fn rank(&self) -> Rank {
        self.rank
    }

    fn size(&self) -> usize {
        self.peers.len()
    }

    fn host(&self) -> String {
        host_name()
    }

    fn send(&mut self, to: Rank, message: Vec<u8>) {
        if self.peers[to.0].standing != Standing::Broken {
            self.peers[to.0].waiting.push_back(message);
        }
    }

    fn poll(&mut self) -> Option<(Rank, Arrival)> {
        if self.arrivals.is_empty() {
            self.watchdog.clone().watch(|| {
                (0..self.peers.len()).for_each(|number| self.poll_peer(number));
                // A test that finds nothing moves messages along, and only the next one sees them.
                while self.poll_any() || self.poll_any() {}
            });
        }
        self.arrivals.pop_front()
    }

    fn suspend(&mut self, peer: Rank, suspended: bool) {
        if self.peers[peer.0].standing != Standing::Broken {
            self.peers[peer.0].standing = if suspended { Standing::Suspended } else { Standing::Alive };
        }
    }

    fn is_busy(&self) -> bool {
        let is_idle = |peer: &Peer| peer.waiting.is_empty() && peer.sending.is_empty() && peer.receiving.is_empty();
        self.peers.iter().any(|peer| peer.standing == Standing::Alive && !is_idle(peer))
    }

    fn close(mut self: Box<Self>, alive: bool, status: i32) {
        // `MPI_Finalize` waits for every rank, dead or not.
        if !alive {
            return;
        }
        let _deadline = Deadline::start(FINALIZE_SECONDS, String::new(), status);
        for request in self.heads.iter_mut().filter(|request| **request != no_request()) {
            // SAFETY: the request is open, and a cancelled receive completes without its peer.
            unsafe {
                ffi::MPI_Cancel(request);
                ffi::MPI_Wait(request, ffi::RSMPI_STATUS_IGNORE);
            }
        }
        drop(ManuallyDrop::into_inner(self.universe));
    }
}
