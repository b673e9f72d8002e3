//! A rank's links to all ranks, itself included.

use std::time::Duration;

use super::atomic::Ordering::{Relaxed, SeqCst};
use super::atomic::fence;
use super::bell::{Alarm, Bell};
use super::header::{Fragment, Header, Kind};
use super::inbox::{CHUNK_BYTES, Inbox, Signals};
use super::inlet::Inlet;
use super::outlet::Outlet;
use super::pool::{Pool, Run};
use super::remote::Network;
use super::ring::INLINE_BYTES;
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
#[derive(Clone, Copy)]
pub enum Sleeper {
    /// Those blocked in a call.
    Waiters,
    /// The one that makes progress in the background.
    Attendant,
}

impl Sleeper {
    fn bell(self, signals: &Signals) -> &Bell {
        match self {
            Sleeper::Waiters => &signals.waiters,
            Sleeper::Attendant => &signals.attendant,
        }
    }
}

pub struct Links {
    own: Inbox,
    pool: Pool,
    /// These three have an entry for each rank of this host, in order.
    ranks: Vec<usize>,
    outlets: Vec<Outlet>,
    inlets: Vec<Inlet>,
    abroad: Option<Box<Abroad>>,
}

/// What only a job on several hosts has.
struct Abroad {
    network: Network,
    /// For each rank of the job, its position among those of this host.
    positions: Vec<Option<usize>>,
}

impl Links {
    /// `inboxes` are those of this host's ranks, in order, and this rank's is at `position`.
    pub fn new(position: usize, inboxes: &[Inbox]) -> Links {
        let own = inboxes[position].clone();
        let inlet = |(sender, senders)| Inlet::new(&own, sender, senders);
        Links {
            pool: Pool::new(own.pool()),
            outlets: (inboxes.iter())
                .map(|inbox| Outlet::new(inbox.clone(), position))
                .collect(),
            inlets: inboxes.iter().enumerate().map(inlet).collect(),
            own,
            ranks: (0..inboxes.len()).collect(),
            abroad: None,
        }
    }

    /// Adds the ranks on other hosts.
    pub fn connect(&mut self, network: Network) {
        let member = network.member();
        let all = 0..member.size();
        self.ranks = all.clone().filter(|it| !member.is_remote(*it)).collect();
        let positions = all.map(|it| self.ranks.binary_search(&it).ok()).collect();
        self.abroad = Some(Box::new(Abroad { network, positions }));
    }

    /// None in a job on one host.
    #[inline(always)]
    pub fn network(&mut self) -> Option<&mut Network> {
        self.abroad.as_mut().map(|it| &mut it.network)
    }

    /// None for a rank on another host.
    #[inline(always)]
    fn position(&self, rank: usize) -> Option<usize> {
        match &self.abroad {
            None => Some(rank),
            Some(abroad) => abroad.positions[rank],
        }
    }

    #[cold]
    fn remote(&mut self) -> &mut Network {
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
            return self.remote().push(to, header, wanted, fill);
        };
        let outlet = &mut self.outlets[position];
        if !outlet.has_slot(&mut self.pool).map_err(damaged(to))? {
            return Ok(None);
        }
        if wanted <= INLINE_BYTES {
            outlet.push_inline(header, wanted, fill);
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
        self.outlets[to].prepare_slot();
        let lane_limit = self.outlets[to].lane_limit();
        if wanted > lane_limit {
            let is_piece = header.kind == Kind::Collective && wanted <= LONGEST_PIECE_BYTES;
            let mut run = self.run_for(to, if is_piece { wanted } else { 1 })?;
            if is_piece && run.is_none() && self.outlets[to].chunks_held == 0 {
                run = self.pool.offer(1, 0);
            }
            if let Some(run) = run {
                let len = wanted.min(run.bytes());
                self.pool.lend(run, 1, len, fill);
                self.outlets[to].push_run(header, len, run);
                return Ok(Some(len));
            }
            // With the pool in others' hands, the lane keeps this pair moving.
            if self.outlets[to].chunks_held > 0 {
                return Ok(None);
            }
        }
        let len = wanted.min(lane_limit);
        let pushed = self.outlets[to].push_in_lane(&mut self.pool, header, len, fill);
        Ok(pushed.map_err(damaged(self.ranks[to]))?.then_some(len))
    }

    fn run_for(&mut self, to: usize, bytes: usize) -> Result<Option<Run>, Error> {
        let chunks = bytes.div_ceil(CHUNK_BYTES);
        // Long runs would otherwise go through more of the pool than the cache holds.
        if chunks > 1 || self.pool.offer(1, self.outlets[to].chunks_held).is_none() {
            for (&rank, outlet) in self.ranks.iter().zip(&mut self.outlets) {
                if outlet.chunks_held > 0 {
                    outlet.reclaim(&mut self.pool).map_err(damaged(rank))?;
                }
            }
        }
        Ok(self.pool.offer(chunks, self.outlets[to].chunks_held))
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
        let mut run = None;
        for (rank, _) in to.clone() {
            let Some(position) = self.position(rank) else {
                return Ok(Shared::Unsuitable);
            };
            if !(self.outlets[position].has_slot(&mut self.pool)).map_err(damaged(rank))? {
                return Ok(Shared::Full);
            }
            run = self.run_for(position, header.bytes)?;
            if run.is_none() {
                let holds_some = self.outlets[position].chunks_held > 0;
                return Ok(if holds_some {
                    Shared::Full
                } else {
                    Shared::Unsuitable
                });
            }
        }
        let Some(run) = run else {
            return Ok(Shared::Sent);
        };
        self.pool.lend(run, to.clone().count(), header.bytes, fill);
        for (rank, context) in to {
            let position = self.position(rank).expect("checked above");
            self.outlets[position].push_run(&Header { context, ..*header }, header.bytes, run);
        }
        Ok(Shared::Sent)
    }

    #[inline(always)]
    pub fn is_ready(&self, from: usize) -> bool {
        match self.position(from) {
            Some(position) => self.inlets[position].is_ready(),
            None => self.abroad.iter().any(|it| it.network.is_ready(from)),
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
        let (inlet, outlet) = (&mut self.inlets[position], &mut self.outlets[position]);
        let fragment = inlet.watch(times)?;
        let payload = inlet.fetch(&fragment)?;
        outlet.expect_reply(&fragment);
        let value = offer(&fragment, payload)?;
        let has_returned_room = inlet.advance(&fragment);
        outlet.prepare_reply(&fragment);
        if has_returned_room {
            self.report_room(position);
        }
        Some(value)
    }

    #[inline(always)]
    pub fn peek(&mut self, from: usize) -> Result<Option<Fragment>, Error> {
        match self.position(from) {
            Some(position) => self.inlets[position].peek().map_err(damaged(from)),
            None => self.remote().peek(from),
        }
    }

    /// Lets `read` see the payload of the fragment just peeked at, and steps past it.
    #[inline(always)]
    pub fn take(&mut self, from: usize, fragment: &Fragment, read: impl FnOnce(&[u8])) {
        let Some(position) = self.position(from) else {
            return self.remote().take(from, read);
        };
        let (inlet, outlet) = (&mut self.inlets[position], &mut self.outlets[position]);
        outlet.expect_reply(fragment);
        read(inlet.payload(fragment).expect("peek checked the bounds"));
        let has_returned_room = inlet.advance(fragment);
        outlet.prepare_reply(fragment);
        if has_returned_room {
            self.report_room(position);
        }
    }

    /// A hint that several messages from this rank are expected.
    #[inline(always)]
    pub fn look_ahead(&self, from: usize) {
        if let Some(position) = self.position(from) {
            self.inlets[position].look_ahead();
        }
    }

    fn report_room(&self, sender: usize) {
        let signals = self.outlets[sender].inbox.signals();
        fence(SeqCst); // NEWS
        if signals.starved.load(Relaxed) != 0 {
            signals.starved.store(0, Relaxed);
            self.wake(self.ranks[sender], Sleeper::Waiters);
            self.wake(self.ranks[sender], Sleeper::Attendant);
        }
    }

    /// The lowest rank from `first` on that has a fragment waiting. Idle rings are not polled.
    #[inline]
    pub fn next_ready(&mut self, first: usize) -> Option<usize> {
        match self.abroad {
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
        let tracked = self.inlets.len() > ALWAYS_POLLED;
        loop {
            let sender = self.own.next_active(first)?;
            let inlet = &mut self.inlets[sender];
            if inlet.is_ready() {
                return Some(sender);
            }
            inlet.misses = inlet.misses.wrapping_add(1);
            if tracked && inlet.misses >= MISSES_BEFORE_RETIRING {
                inlet.misses = 0;
                self.own.activity(sender).retire(|| inlet.is_ready());
                if inlet.is_ready() {
                    return Some(sender);
                }
            }
            first = sender + 1;
        }
    }

    /// Prepares to sleep until a wake, for waiters also until a fragment arrives, and if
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
    pub fn sleep(
        &self,
        sleeper: Sleeper,
        alarm: Alarm,
        timeout: Duration,
    ) -> impl FnOnce() + use<> {
        let inbox = self.own.clone();
        move || sleeper.bell(inbox.signals()).sleep(alarm, timeout)
    }

    /// A rank on another host wakes by itself.
    pub fn wake(&self, rank: usize, sleeper: Sleeper) {
        if let Some(position) = self.position(rank) {
            fence(SeqCst); // NEWS
            sleeper.bell(self.outlets[position].inbox.signals()).ring();
        }
    }
}

#[inline(always)]
fn damaged(rank: usize) -> impl FnOnce(Damage) -> Error {
    move |what| Error::Damaged { rank, what }
}
