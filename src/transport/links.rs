//! A rank's links to all ranks, itself included.

use std::time::Duration;

use super::atomic::Ordering::{Relaxed, SeqCst};
use super::atomic::fence;
use super::doorbell::{Alarm, Doorbell};
use super::header::{Fragment, Header, Kind};
use super::inbox::{CHUNK_BYTES, Inbox, Signals};
use super::pool::{Chunks, Pool};
use super::receiver::Receiver;
use super::remote::{Network, nap};
use super::ring::INLINE_BYTES;
use super::sender::Sender;
use super::{Damage, Error};

/// Polling this many rings costs less than keeping track of which are in use.
const ALWAYS_POLLED: usize = 8;
const MISSES_BEFORE_RETIRING: u32 = 64;

/// A collective's message of up to this length stays in one fragment, if the pool has room.
pub const LONGEST_PIECE_BYTES: usize = 4 * CHUNK_BYTES;

/// What came of offering one payload to several ranks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shared {
    Sent,
    /// There will be room once the receivers catch up.
    Full,
    /// Send it to each rank in turn.
    Unsuitable,
}

/// Which of a rank's threads sleep or wake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sleeper {
    /// The one that polls for all blocked threads, which every fragment wakes.
    Poller,
    /// The one that makes progress in the background.
    ProgressThread,
}

impl Sleeper {
    fn bell(self, signals: &Signals) -> &Doorbell {
        match self {
            Sleeper::Poller => &signals.waiters,
            Sleeper::ProgressThread => &signals.progress_thread,
        }
    }
}

pub struct Links {
    own: Inbox,
    pool: Pool,
    /// These three have an entry for each rank of this host, in order.
    ranks: Vec<usize>,
    senders: Vec<Sender>,
    receivers: Vec<Receiver>,
    remote: Option<Box<Remote>>,
}

/// What only a job on several hosts has.
struct Remote {
    network: Network,
    /// For each rank of the job, its position among those of this host.
    positions: Vec<Option<usize>>,
}

impl Links {
    /// `inboxes` are those of this host's ranks, in order, and this rank's is at `position`.
    pub fn new(position: usize, inboxes: &[Inbox]) -> Links {
        let own = inboxes[position].clone();
        let receiver = |(sender, inbox)| Receiver::new(&own, sender, inbox);
        Links {
            pool: Pool::new(own.pool()),
            senders: (inboxes.iter())
                .map(|inbox| Sender::new(inbox.clone(), position))
                .collect(),
            receivers: inboxes.iter().enumerate().map(receiver).collect(),
            own,
            ranks: (0..inboxes.len()).collect(),
            remote: None,
        }
    }

    /// Adds the ranks on other hosts.
    pub fn connect(&mut self, network: Network) {
        let member = network.member();
        let all = 0..member.size();
        self.ranks = all.clone().filter(|it| !member.is_remote(*it)).collect();
        let positions = all.map(|it| self.ranks.binary_search(&it).ok()).collect();
        self.remote = Some(Box::new(Remote { network, positions }));
    }

    #[inline(always)]
    fn network(&mut self) -> Option<&mut Network> {
        self.remote.as_mut().map(|it| &mut it.network)
    }

    /// Whether pushing to a rank only writes memory, and calls no library.
    #[inline(always)]
    pub fn is_local(&self, rank: usize) -> bool {
        self.position(rank).is_some()
    }

    /// Lets the network work, if a thread is likely to wait for it, and otherwise now and then.
    #[inline(always)]
    pub fn glance(&mut self) -> Result<(), Error> {
        self.network().map_or(Ok(()), Network::glance)
    }

    /// Lets the network work. Returns whether any data moved.
    #[inline]
    pub fn listen(&mut self) -> Result<bool, Error> {
        self.network().map_or(Ok(false), Network::listen)
    }

    /// Whether fragments already pushed move only while this rank listens.
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        self.remote.as_ref().is_some_and(|it| it.network.is_busy())
    }

    /// Whether news can arrive without a wake.
    pub fn needs_polling(&self) -> bool {
        self.remote.is_some()
    }

    /// Renews what the board shows of a rank on another host. Fails, or gives a notice for the
    /// user, if that rank has long been silent.
    pub fn ask(&mut self, rank: usize) -> Result<Option<String>, Error> {
        self.network().map_or(Ok(None), |it| it.ask(rank))
    }

    /// Tells the other hosts that this rank is in Finalize. The news follows its messages.
    pub fn begin_finalize(&mut self) -> Result<(), Error> {
        self.network().map_or(Ok(()), Network::begin_finalize)
    }

    /// Call it once all ranks are in Finalize. Returns whether all has moved within `time`.
    pub fn leave(&mut self, time: Duration) -> Result<bool, Error> {
        self.network().map_or(Ok(true), |it| it.leave(time))
    }

    /// None for a rank on another host.
    #[inline(always)]
    fn position(&self, rank: usize) -> Option<usize> {
        match &self.remote {
            None => Some(rank),
            Some(remote) => remote.positions[rank],
        }
    }

    #[cold]
    fn remote_network(&mut self) -> &mut Network {
        self.network().expect("a rank has no position")
    }

    /// Sends as many of the `wanted` bytes as make one fragment, which `fill` writes in place.
    /// Returns their number, or None if there is no room yet.
    #[inline(always)]
    pub fn push(
        &mut self,
        to: usize,
        header: &Header,
        wanted: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Option<usize>, Error> {
        let Some(position) = self.position(to) else {
            return self.remote_network().push(to, header, wanted, fill);
        };
        let sender = &mut self.senders[position];
        if !sender.has_slot(&mut self.pool).map_err(damaged(to))? {
            return Ok(None);
        }
        if wanted <= INLINE_BYTES {
            sender.push_inline(header, wanted, fill);
            return Ok(Some(wanted));
        }
        self.push_outside(position, header, wanted, fill)
    }

    #[inline(never)]
    fn push_outside(
        &mut self,
        to: usize,
        header: &Header,
        wanted: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Option<usize>, Error> {
        // The slot comes out of the receiver's cache while the payload is being written.
        self.senders[to].prepare_slot();
        let lane_limit = self.senders[to].lane_limit();
        if wanted > lane_limit {
            let is_piece = header.kind == Kind::Collective && wanted <= LONGEST_PIECE_BYTES;
            let mut chunks = self.chunks_for(to, if is_piece { wanted } else { 1 })?;
            if is_piece && chunks.is_none() && self.senders[to].chunks_held == 0 {
                chunks = self.pool.offer(1, 0);
            }
            if let Some(chunks) = chunks {
                let len = wanted.min(chunks.bytes());
                self.pool.lend(chunks, 1, len, fill);
                self.senders[to].push_chunks(header, len, chunks);
                return Ok(Some(len));
            }
            // With the pool in others' hands, the lane keeps this pair moving.
            if self.senders[to].chunks_held > 0 {
                return Ok(None);
            }
        }
        let len = wanted.min(lane_limit);
        let pushed = self.senders[to].push_in_lane(&mut self.pool, header, len, fill);
        Ok(pushed.map_err(damaged(self.ranks[to]))?.then_some(len))
    }

    fn chunks_for(&mut self, to: usize, bytes: usize) -> Result<Option<Chunks>, Error> {
        let count = bytes.div_ceil(CHUNK_BYTES);
        // Long pieces would otherwise go through more of the pool than the cache holds.
        if count > 1 || self.pool.offer(1, self.senders[to].chunks_held).is_none() {
            for (&rank, sender) in self.ranks.iter().zip(&mut self.senders) {
                if sender.chunks_held > 0 {
                    sender.reclaim(&mut self.pool).map_err(damaged(rank))?;
                }
            }
        }
        Ok(self.pool.offer(count, self.senders[to].chunks_held))
    }

    /// Writes a whole message once, for several ranks to read. `to` gives each one's context.
    pub fn push_to_all(
        &mut self,
        to: impl Iterator<Item = (usize, i32)> + Clone,
        header: &Header,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Shared, Error> {
        if !(INLINE_BYTES + 1..=LONGEST_PIECE_BYTES).contains(&header.bytes) {
            return Ok(Shared::Unsuitable);
        }
        let mut chunks = None;
        for (rank, _) in to.clone() {
            let Some(position) = self.position(rank) else {
                return Ok(Shared::Unsuitable);
            };
            if !(self.senders[position].has_slot(&mut self.pool)).map_err(damaged(rank))? {
                return Ok(Shared::Full);
            }
            chunks = self.chunks_for(position, header.bytes)?;
            if chunks.is_none() {
                let holds_some = self.senders[position].chunks_held > 0;
                return Ok(if holds_some {
                    Shared::Full
                } else {
                    Shared::Unsuitable
                });
            }
        }
        let Some(chunks) = chunks else {
            return Ok(Shared::Sent);
        };
        self.pool
            .lend(chunks, to.clone().count(), header.bytes, fill);
        for (rank, context) in to {
            let position = self.position(rank).expect("checked above");
            self.senders[position].push_chunks(
                &Header { context, ..*header },
                header.bytes,
                chunks,
            );
        }
        Ok(Shared::Sent)
    }

    #[inline(always)]
    pub fn is_ready(&self, from: usize) -> bool {
        match self.position(from) {
            Some(position) => self.receivers[position].is_ready(),
            None => self.remote.iter().any(|it| it.network.is_ready(from)),
        }
    }

    /// Polls a rank's ring, if it has one, up to `times` more. Offers the next fragment and its
    /// payload, and steps past them if `offer` gives a value.
    #[inline(always)]
    pub fn take_if<T>(
        &mut self,
        from: usize,
        times: u32,
        offer: impl FnOnce(&Fragment, &[u8]) -> Option<T>,
    ) -> Option<T> {
        let position = self.position(from)?;
        let (receiver, sender) = (&mut self.receivers[position], &mut self.senders[position]);
        let fragment = receiver.watch(times)?;
        let payload = receiver.fetch(&fragment)?;
        sender.expect_reply(&fragment);
        let value = offer(&fragment, payload)?;
        let has_returned_room = receiver.advance(&fragment);
        sender.prepare_reply(&fragment);
        if has_returned_room {
            self.report_room(position);
        }
        Some(value)
    }

    #[inline(always)]
    pub fn peek(&mut self, from: usize) -> Result<Option<Fragment>, Error> {
        match self.position(from) {
            Some(position) => self.receivers[position].peek().map_err(damaged(from)),
            None => self.remote_network().peek(from),
        }
    }

    /// Lets `read` see the payload of the fragment just peeked at, and steps past it.
    #[inline(always)]
    pub fn take(&mut self, from: usize, fragment: &Fragment, read: impl FnOnce(&[u8])) {
        let Some(position) = self.position(from) else {
            return self.remote_network().take(from, read);
        };
        let (receiver, sender) = (&mut self.receivers[position], &mut self.senders[position]);
        sender.expect_reply(fragment);
        read(receiver.payload(fragment).expect("peek checked the bounds"));
        let has_returned_room = receiver.advance(fragment);
        sender.prepare_reply(fragment);
        if has_returned_room {
            self.report_room(position);
        }
    }

    /// A hint that several messages from this rank are expected.
    #[inline(always)]
    pub fn look_ahead(&self, from: usize) {
        if let Some(position) = self.position(from) {
            self.receivers[position].look_ahead();
        }
    }

    /// Wakes a rank that waits to send, after a notice that lets it.
    pub fn report_credit(&self, rank: usize) {
        if let Some(position) = self.position(rank) {
            self.report_room(position);
        }
    }

    /// Has a rank read all that this one has sent, even if its program makes no call.
    pub fn insist(&self, rank: usize) {
        if let Some(position) = self.position(rank) {
            let signals = self.senders[position].inbox.signals();
            signals.urgent.store(1, SeqCst);
            self.wake(rank, Sleeper::ProgressThread);
        }
    }

    /// Whether a rank may have insisted since the last call.
    pub fn take_insistence(&self) -> bool {
        self.own.signals().urgent.swap(0, SeqCst) != 0 || self.needs_polling()
    }

    fn report_room(&self, sender: usize) {
        let signals = self.senders[sender].inbox.signals();
        fence(SeqCst); // NEWS
        if signals.starved.load(Relaxed) != 0 {
            signals.starved.store(0, Relaxed);
            self.wake(self.ranks[sender], Sleeper::Poller);
            self.wake(self.ranks[sender], Sleeper::ProgressThread);
        }
    }

    /// The lowest rank from `first` on that has a fragment waiting. Idle rings are not polled.
    #[inline]
    pub fn next_ready(&mut self, first: usize) -> Option<usize> {
        match self.remote {
            None => self.next_ready_here(first),
            Some(_) => self.next_ready_anywhere(first),
        }
    }

    #[inline(never)]
    fn next_ready_anywhere(&mut self, first: usize) -> Option<usize> {
        let here = self.next_ready_here(self.ranks.partition_point(|rank| *rank < first));
        let here = here.map(|position| self.ranks[position]);
        here.into_iter()
            .chain(self.network()?.next_ready(first))
            .min()
    }

    /// The same among this host's ranks, by position.
    #[inline(always)]
    fn next_ready_here(&mut self, mut first: usize) -> Option<usize> {
        let tracked = self.receivers.len() > ALWAYS_POLLED;
        loop {
            let sender = self.own.next_active(first)?;
            let receiver = &mut self.receivers[sender];
            if receiver.is_ready() {
                return Some(sender);
            }
            receiver.misses = receiver.misses.wrapping_add(1);
            if tracked && receiver.misses >= MISSES_BEFORE_RETIRING {
                receiver.misses = 0;
                self.own.activity(sender).retire(|| receiver.is_ready());
                if receiver.is_ready() {
                    return Some(sender);
                }
            }
            first = sender + 1;
        }
    }

    /// Prepares to sleep until a wake, for the poller also until a fragment arrives, and if
    /// `starved` also until a receiver makes room.
    pub fn arm(&self, sleeper: Sleeper, starved: bool) -> Alarm {
        let signals = self.own.signals();
        let alarm = sleeper.bell(signals).arm();
        // After arming: whoever clears this flag then finds the bell armed.
        if starved {
            signals.starved.store(1, SeqCst);
            fence(SeqCst); // pairs with NEWS
        }
        alarm
    }

    /// Gives the sleep itself, which does not borrow the links and keeps the inbox attached.
    /// `idle` is the time for which nothing has happened.
    pub fn sleep(
        &self,
        sleeper: Sleeper,
        alarm: Alarm,
        mut timeout: Duration,
        idle: Duration,
    ) -> impl FnOnce() + use<> {
        if self.needs_polling() {
            timeout = timeout.min(nap(idle));
        }
        let inbox = self.own.clone();
        move || sleeper.bell(inbox.signals()).sleep(alarm, timeout)
    }

    /// A rank on another host wakes by itself.
    pub fn wake(&self, rank: usize, sleeper: Sleeper) {
        if let Some(position) = self.position(rank) {
            fence(SeqCst); // NEWS
            sleeper.bell(self.senders[position].inbox.signals()).ring();
        }
    }
}

#[inline(always)]
fn damaged(rank: usize) -> impl FnOnce(Damage) -> Error {
    move |what| Error::Damaged { rank, what }
}
