//! The transport over MPI: non-blocking, point to point, and in small frames.
//!
//! A message is sent as a *head* frame, with its length and its first bytes, and then as *body* frames.
//!
//! A receive for the next head is always posted for each peer separately, because a receive from "any source"
//! fails permanently once one source has died. The code uses MPI's C interface, because the requests of the `mpi`
//! crate discard error codes and cannot be abandoned.
//!
//! Every `unsafe` block relies on one invariant: a buffer is on the heap, and is neither touched nor freed while
//! a request on it is open. The requests to a dead peer never complete, so their buffers are leaked.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::mem::{ManuallyDrop, MaybeUninit};

use mpi::ffi::{self, MPI_Comm, MPI_Request};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{AsRaw, Communicator};

use super::session::Session;
use super::watchdog::Watchdog;
use super::{Arrival, Rank, Transport, host_name};
use crate::base::{Result, narrow};

/// The MPI tags of the two kinds of frame.
const HEAD: c_int = 0;
const BODY: c_int = 1;
const LENGTH_BYTES: usize = size_of::<usize>();
/// A head holds this many bytes of its message, so a short message needs no body.
const INLINE_BYTES: usize = 2000;
/// The size of a body frame. With larger frames, a rank that is killed in heavy traffic often blocks the others.
const FRAME_BYTES: usize = 32_000;
/// No further message is posted to a peer while this many frames to it are incomplete.
const FRAMES_IN_FLIGHT: usize = 128;
/// The time limits for a poll, which should return at once, and for the end of MPI.
const POLL_SECONDS: usize = 16;
const FINALIZE_SECONDS: usize = 20;

/// A message whose frames are posted.
struct Transfer {
    bytes: Vec<u8>,
    head: Vec<u8>,
    requests: Vec<MPI_Request>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum PeerState {
    #[default]
    Alive,
    Suspended,
    Broken,
}

#[derive(Default)]
struct Peer {
    state: PeerState,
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

    /// Posts the receives for the body of the message whose head has arrived. Returns the receive for the next head.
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
        self.post_head_receive(address)
    }

    fn post_head_receive(&mut self, address: Address) -> Result<MPI_Request, Failed> {
        self.head.resize(LENGTH_BYTES + INLINE_BYTES, 0);
        // SAFETY: the head is read only once this request has completed, and is never freed.
        unsafe { address.receive(&mut self.head, HEAD) }
    }
}

/// One rank's end of the network over MPI.
pub struct Mpi {
    session: Session,
    rank: Rank,
    world: MPI_Comm,
    /// Never freed, because MPI may still use the buffers of open requests.
    peers: ManuallyDrop<Vec<Peer>>,
    /// For each peer, the receive of its next head.
    heads: Vec<MPI_Request>,
    arrivals: VecDeque<(Rank, Arrival)>,
    watchdog: Watchdog,
}

impl Mpi {
    /// Connects to all other ranks.
    pub fn new(session: Session) -> Result<Self> {
        let world = SimpleCommunicator::world();
        let [rank, size] =
            [world.rank(), world.size()].map(|number| usize::try_from(number).expect("it is not negative"));
        // By default, MPI aborts the job at any error, such as the death of a peer. Since MPI 4, errors that
        // belong to no communicator are raised on `MPI_COMM_SELF`.
        for communicator in [&world, &SimpleCommunicator::self_comm()] {
            // SAFETY: both arguments are valid handles.
            unsafe { ffi::MPI_Comm_set_errhandler(communicator.as_raw(), ffi::RSMPI_ERRORS_RETURN) };
        }
        let hang = "MPI hangs, probably because another rank has died. The same command resumes the job";
        let mut mpi = Self {
            world: world.as_raw(),
            session,
            rank: Rank(rank),
            peers: ManuallyDrop::new((0..size).map(|_| Peer::default()).collect()),
            heads: vec![no_request(); size],
            arrivals: VecDeque::new(),
            watchdog: Watchdog::start(POLL_SECONDS, Some(hang.to_owned()), 1)?,
        };
        for number in (0..size).filter(|&number| number != rank) {
            let address = mpi.address(number);
            let posted = mpi.peers[number].post_head_receive(address);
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
            Err(Failed) => self.mark_broken(number),
        }
    }

    fn mark_broken(&mut self, number: usize) {
        self.heads[number] = no_request();
        self.peers[number].state = PeerState::Broken;
        self.peers[number].waiting.clear();
        self.arrivals.push_back((Rank(number), Arrival::Broken));
    }

    /// Handles one completed request, and returns whether there was one. A test that finds nothing costs a
    /// system call, so one `MPI_Testany` covers all peers. Its array has three sections, each with one request for
    /// every peer: the next head, a frame that is being received, and a frame that is being sent.
    fn poll_any(&mut self) -> bool {
        let awaited = |peer: &Peer, transfers: &VecDeque<Transfer>| {
            let last = transfers.front().and_then(|transfer| transfer.requests.last());
            last.filter(|_| peer.state == PeerState::Alive).map_or_else(no_request, |request| *request)
        };
        let mut requests = self.heads.clone();
        requests.extend(self.peers.iter().map(|peer| awaited(peer, &peer.receiving)));
        requests.extend(self.peers.iter().map(|peer| awaited(peer, &peer.sending)));
        let (mut completed, mut done) = (-1, 0);
        let mut status = MaybeUninit::uninit();
        // SAFETY: every request in the array is open or null, and the other arguments are only written. The
        // request that completes is removed from its owner below, so it is not used again.
        let code = unsafe {
            ffi::MPI_Testany(
                narrow(requests.len()),
                requests.as_mut_ptr(),
                &raw mut completed,
                &raw mut done,
                status.as_mut_ptr(),
            )
        };
        let Some(completed) = usize::try_from(completed).ok().filter(|&at| at < requests.len()) else { return false };
        let (section, number) = (completed / self.peers.len(), completed % self.peers.len());
        let (address, peer) = (self.address(number), &mut self.peers[number]);
        if section == 0 {
            peer.state = PeerState::Alive;
            let posted = check(code).and_then(|()| peer.take_head(address));
            self.set_head(number, posted);
        } else {
            let transfers = if section == 1 { &mut peer.receiving } else { &mut peer.sending };
            transfers[0].requests.pop();
            if check(code).is_err() {
                self.mark_broken(number);
            }
        }
        self.poll_peer(number);
        true
    }

    /// Collects the complete messages from a peer, and posts the messages that are queued for it.
    fn poll_peer(&mut self, number: usize) {
        let (address, peer) = (self.address(number), &mut self.peers[number]);
        if peer.state != PeerState::Alive {
            return;
        }
        while let Some(message) = take_completed(&mut peer.receiving) {
            self.arrivals.push_back((Rank(number), Arrival::Message(message)));
        }
        if peer.post_sends(address).is_err() {
            self.mark_broken(number);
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
        if self.peers[to.0].state != PeerState::Broken {
            self.peers[to.0].waiting.push_back(message);
        }
    }

    fn poll(&mut self) -> Option<(Rank, Arrival)> {
        if self.arrivals.is_empty() {
            let _call = self.watchdog.watch();
            (0..self.peers.len()).for_each(|number| self.poll_peer(number));
            // A test that finds nothing still makes MPI move messages, which only the next test can see.
            // So polling stops only after two empty tests in a row.
            while self.poll_any() || self.poll_any() {}
        }
        self.arrivals.pop_front()
    }

    fn suspend(&mut self, peer: Rank, suspended: bool) {
        if self.peers[peer.0].state != PeerState::Broken {
            self.peers[peer.0].state = if suspended { PeerState::Suspended } else { PeerState::Alive };
        }
    }

    fn is_busy(&self) -> bool {
        let is_idle = |peer: &Peer| peer.waiting.is_empty() && peer.sending.is_empty() && peer.receiving.is_empty();
        self.peers.iter().any(|peer| peer.state == PeerState::Alive && !is_idle(peer))
    }

    fn close(mut self: Box<Self>, alive: bool, status: i32) {
        // `MPI_Finalize` waits for every rank, dead or not.
        if !alive {
            return;
        }
        // The job is over, so a program that has to exit here does so silently, with the job's own status.
        let watchdog = Watchdog::start(FINALIZE_SECONDS, None, status);
        let _call = watchdog.as_ref().map(Watchdog::watch);
        for request in self.heads.iter_mut().filter(|request| **request != no_request()) {
            // SAFETY: the request is open, and a cancelled receive completes without its peer.
            unsafe {
                ffi::MPI_Cancel(request);
                ffi::MPI_Wait(request, ffi::RSMPI_STATUS_IGNORE);
            }
        }
        self.session.finalize(FINALIZE_SECONDS);
    }
}
