//! Fragments to and from other hosts, for one Init..Finalize cycle.
//!
//! Each poll takes whatever has arrived out of the MPI library and queues it by sender, so one
//! stuck pair holds up no other. A sender spends credit on each fragment and gets it back when the
//! endpoint has taken that fragment, which bounds the queues as a ring's length does.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::backoff::poll_interval;
use super::library::Transfer;
use super::loan::LibraryLoan;
use super::packet::{FRAGMENT_BYTES, Packet, Spares, Topic, cost, garbled};
use super::silence::Silence;
use crate::job::Member;
use crate::os::clock::monotonic_nanos;
use crate::transport::error::Error;
use crate::transport::header::{Fragment, Header, Kind, Place};

/// The credit of all senders together, and the least and most of one.
const TOTAL_CREDIT: usize = 64 << 20;
const LEAST_CREDIT: usize = 4 * cost(FRAGMENT_BYTES);
const MOST_CREDIT: usize = 4 << 20;
/// A poll takes a system call. So `glance` polls on every call only this many times after a rank
/// has waited for another host, and from then on once in `GLANCES_PER_POLL` calls.
const EAGER_GLANCES: u32 = 16;
const GLANCES_PER_POLL: u32 = 64;

#[derive(Default)]
struct Peer {
    sending: VecDeque<Transfer>,
    arriving: VecDeque<Transfer>,
    arrived: VecDeque<(Header, Packet)>,
    /// The cost of the fragments sent to this peer, and of those that it has taken.
    spent: u64,
    repaid: u64,
    /// The cost of the fragments taken from this peer, and how much of it the peer has been told.
    taken: u64,
    told: u64,
    /// When the question went out that the peer has yet to answer.
    asked_at: Option<u64>,
    silence: Silence,
    has_left: bool,
}

pub struct Network {
    library: LibraryLoan,
    host_timeout: Option<Duration>,
    member: Arc<Member>,
    peers: Vec<Peer>,
    /// The ranks on other hosts.
    remote: Vec<usize>,
    /// Those with a transfer under way, and those with a fragment to take.
    busy: Vec<usize>,
    ready: BTreeSet<usize>,
    spares: Spares,
    credit: u64,
    /// Calls of `glance` since a fragment last arrived, was awaited, or found no credit.
    glances: u32,
    empty_polls: u32,
    has_left: bool,
}

impl Network {
    pub fn new(
        member: Arc<Member>,
        library: LibraryLoan,
        host_timeout: Option<Duration>,
    ) -> Network {
        let remote: Vec<_> = (0..member.size())
            .filter(|it| member.is_remote(*it))
            .collect();
        Network {
            library,
            host_timeout,
            peers: (0..member.size()).map(|_| Peer::default()).collect(),
            credit: (TOTAL_CREDIT / remote.len()).clamp(LEAST_CREDIT, MOST_CREDIT) as u64,
            member,
            remote,
            busy: Vec::new(),
            ready: BTreeSet::new(),
            spares: Spares::default(),
            glances: 0,
            empty_polls: 0,
            has_left: false,
        }
    }

    /// As `Links::push`.
    #[inline(never)]
    pub fn push(
        &mut self,
        to: usize,
        header: &Header,
        wanted: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Option<usize>, Error> {
        let len = wanted.min(FRAGMENT_BYTES);
        let peer = &mut self.peers[to];
        if peer.spent + cost(len) as u64 > peer.repaid.saturating_add(self.credit) {
            self.glances = 0;
            return Ok(None);
        }
        peer.spent += cost(len) as u64;
        let mut packet = self.spares.for_payload(len);
        fill(packet.payload_mut());
        self.send(to, Topic::Fragment, header, packet)?;
        Ok(Some(len))
    }

    pub fn is_ready(&self, from: usize) -> bool {
        !self.peers[from].arrived.is_empty()
    }

    pub fn next_ready(&self, first: usize) -> Option<usize> {
        self.ready.range(first..).next().copied()
    }

    /// Polls the network if nothing from this rank is at hand.
    #[inline(never)]
    pub fn peek(&mut self, from: usize) -> Result<Option<Fragment>, Error> {
        if !self.is_ready(from) {
            self.glances = 0;
            self.poll()?;
        }
        let next = self.peers[from].arrived.front();
        Ok(next.map(|(header, packet)| header.encode(Place::Slot, 0, packet.payload().len())))
    }

    #[inline(never)]
    pub fn take(&mut self, from: usize, read: impl FnOnce(&[u8])) {
        let peer = &mut self.peers[from];
        let (_, packet) = peer.arrived.pop_front().expect("peek gave a fragment");
        read(packet.payload());
        peer.taken += cost(packet.payload().len()) as u64;
        self.spares.keep(packet);
        if peer.arrived.is_empty() {
            self.ready.remove(&from);
        }
        if peer.taken - peer.told >= self.credit / 2 {
            // A library that has failed says so again at the next poll.
            let _ = self.notify(from, Topic::Credit, &[]);
        }
    }

    /// Polls on every call while the network is in use, and otherwise only now and then.
    #[inline(never)]
    pub fn glance(&mut self) -> Result<(), Error> {
        self.glances = self.glances.checked_add(1).unwrap_or(GLANCES_PER_POLL);
        if self.is_wanted() || self.glances.is_multiple_of(GLANCES_PER_POLL) {
            self.poll()?;
        }
        Ok(())
    }

    /// Whether a thread is likely to be waiting for another host.
    fn is_wanted(&self) -> bool {
        self.glances <= EAGER_GLANCES
    }

    /// Whether the library has transfers that move only while it is polled.
    pub fn is_busy(&self) -> bool {
        !self.busy.is_empty()
    }

    /// Deals with the notices that have arrived. Returns, as soon as it is so, whether data moved.
    pub fn listen(&mut self) -> Result<bool, Error> {
        // A library may show a packet only in the poll after the one that read it.
        self.empty_polls = 0;
        while self.empty_polls < 2 {
            if self.poll()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Starts to receive a packet, if one has come, and completes the transfers that are done.
    /// Returns whether any data moved.
    fn poll(&mut self) -> Result<bool, Error> {
        let make = |bytes| self.spares.for_arrival(bytes);
        self.empty_polls = self.empty_polls.saturating_add(1);
        if let Some((from, transfer)) = self.library.receive(make)? {
            self.empty_polls = 0;
            self.mark_busy(from);
            self.peers[from].arriving.push_back(transfer);
        }
        let mut moved = false;
        // Backwards, since a rank may leave the list.
        for position in (0..self.busy.len()).rev() {
            let rank = self.busy[position];
            while let Some(packet) = self.library.finish_first(&mut self.peers[rank].arriving)? {
                moved |= self.accept(rank, packet)?;
            }
            let peer = &mut self.peers[rank];
            while let Some(packet) = self.library.finish_first(&mut peer.sending)? {
                moved |= packet.read_head().is_ok_and(|it| it.0 == Topic::Fragment);
                self.spares.keep(packet);
            }
            if peer.sending.is_empty() && peer.arriving.is_empty() {
                self.busy.swap_remove(position);
            }
        }
        Ok(moved)
    }

    /// Asks a rank what it waits for, unless it owes an answer. The answer shows later in
    /// [`Member::blocked_state`].
    /// Fails, or gives a notice for the user, if the rank has long been silent.
    pub fn ask(&mut self, rank: usize) -> Result<Option<String>, Error> {
        if !self.member.is_remote(rank) || self.is_done_with(rank) {
            return Ok(None);
        }
        let peer = &mut self.peers[rank];
        if peer.asked_at.is_none() && !peer.has_left {
            peer.asked_at = Some(monotonic_nanos());
            return self.notify(rank, Topic::Question, &[]).map(|()| None);
        }
        peer.silence.extend(Instant::now());
        let host = || self.member.host_name(rank);
        (peer.silence).judge(self.host_timeout, self.member.rank(), rank, host)
    }

    fn is_done_with(&self, rank: usize) -> bool {
        self.peers[rank].has_left && !self.busy.contains(&rank)
    }

    /// Tells the other hosts that this rank is in Finalize. They learn it after its messages.
    pub fn begin_finalize(&mut self) -> Result<(), Error> {
        self.notify_all(Topic::Finalizing)
    }

    /// Call it once all ranks are in Finalize. Returns whether every remaining packet has been sent
    /// and received within `time`. Only then may a later cycle use the library.
    pub fn leave(&mut self, time: Duration) -> Result<bool, Error> {
        if !self.has_left {
            self.notify_all(Topic::Goodbye)?;
            self.has_left = true;
        }
        let began = Instant::now();
        while !self.remote.iter().all(|rank| self.is_done_with(*rank)) {
            if began.elapsed() >= time {
                return Ok(false);
            }
            self.listen()?;
            thread::sleep(poll_interval(began.elapsed()));
        }
        self.library.mark_drained();
        Ok(true)
    }

    /// Returns whether the packet held a fragment.
    fn accept(&mut self, from: usize, packet: Packet) -> Result<bool, Error> {
        let (topic, header, credit) = packet.read_head().map_err(garbled)?;
        let peer = &mut self.peers[from];
        peer.repaid = credit;
        peer.silence = Silence::default();
        match topic {
            Topic::Fragment => {
                peer.arrived.push_back((header, packet));
                self.ready.insert(from);
                self.glances = 0;
                return Ok(true);
            }
            Topic::Credit => {}
            Topic::Question => self.notify(from, Topic::Answer, &self.member.answer())?,
            Topic::Answer => {
                let asked_at = peer.asked_at.take().ok_or_else(|| garbled("no question"))?;
                self.member.hear_answer(from, packet.payload(), asked_at);
            }
            Topic::Finalizing => self.member.hear_finalize(from),
            Topic::Goodbye => peer.has_left = true,
        }
        self.spares.keep(packet);
        Ok(false)
    }

    fn notify_all(&mut self, topic: Topic) -> Result<(), Error> {
        (0..self.remote.len()).try_for_each(|it| self.notify(self.remote[it], topic, &[]))
    }

    /// Notices need no credit: only a few of each topic can be under way.
    fn notify(&mut self, to: usize, topic: Topic, payload: &[u8]) -> Result<(), Error> {
        let mut packet = self.spares.for_payload(payload.len());
        packet.payload_mut().copy_from_slice(payload);
        self.send(to, topic, &Header::notice(Kind::More, 0), packet)
    }

    fn send(
        &mut self,
        to: usize,
        topic: Topic,
        header: &Header,
        mut packet: Packet,
    ) -> Result<(), Error> {
        let peer = &mut self.peers[to];
        // Nothing follows this rank's goodbye, except the answer to a peer that has left too:
        // its question comes from its keep-alive, which waits for that answer.
        if self.has_left && !peer.has_left {
            return Ok(());
        }
        peer.told = peer.taken;
        packet.write_head(topic, header, peer.told);
        let mut transfer = self.library.send(to, packet)?;
        match self.library.finish(&mut transfer)? {
            Some(packet) => self.spares.keep(packet),
            None => {
                self.mark_busy(to);
                self.peers[to].sending.push_back(transfer);
            }
        }
        Ok(())
    }

    fn mark_busy(&mut self, rank: usize) {
        if !self.busy.contains(&rank) {
            self.busy.push(rank);
        }
    }
}
