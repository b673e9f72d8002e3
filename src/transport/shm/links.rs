//! A rank's links to the ranks of its host, itself included.
//!
//! A rank is named here by its position among those ranks. A method does what the method of
//! `Links` with the same name describes.

use std::time::Duration;

use super::atomic::Ordering::{Relaxed, SeqCst};
use super::atomic::fence;
use super::doorbell::{Alarm, Doorbell};
use super::inbox::{CHUNK_BYTES, Inbox, Signals};
use super::pool::{Chunks, Pool};
use super::receiver::Receiver;
use super::ring::INLINE_BYTES;
use super::sender::Sender;
use super::stores::StoreChoice;
use crate::datatype::copy::Stores;
use crate::transport::error::{Damage, Error};
use crate::transport::header::{Fragment, Header, Kind};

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
    fn doorbell(self, signals: &Signals) -> &Doorbell {
        match self {
            Sleeper::Poller => &signals.waiters,
            Sleeper::ProgressThread => &signals.progress_thread,
        }
    }
}

pub struct LocalLinks {
    own: Inbox,
    pool: Pool,
    /// For payloads that several ranks read.
    shared_stores: StoreChoice,
    /// These three are indexed by position.
    ranks: Vec<usize>,
    senders: Vec<Sender>,
    receivers: Vec<Receiver>,
}

impl LocalLinks {
    pub fn new(position: usize, inboxes: &[Inbox]) -> LocalLinks {
        let own = inboxes[position].clone();
        let receiver = |(sender, inbox)| Receiver::new(&own, sender, inbox);
        LocalLinks {
            pool: Pool::new(own.pool()),
            shared_stores: StoreChoice::default(),
            senders: (inboxes.iter())
                .map(|inbox| Sender::new(inbox.clone(), position))
                .collect(),
            receivers: inboxes.iter().enumerate().map(receiver).collect(),
            own,
            ranks: (0..inboxes.len()).collect(),
        }
    }

    /// The rank in the job of each position.
    pub fn ranks(&self) -> &[usize] {
        &self.ranks
    }

    pub fn set_ranks(&mut self, ranks: Vec<usize>) {
        self.ranks = ranks;
    }

    #[inline(always)]
    pub fn push(
        &mut self,
        position: usize,
        header: &Header,
        wanted: usize,
        fill: impl FnOnce(&mut [u8], Stores),
    ) -> Result<Option<usize>, Error> {
        let sender = &mut self.senders[position];
        let has_slot = sender.has_slot(&mut self.pool);
        if !has_slot.map_err(damaged(&self.ranks, position))? {
            return Ok(None);
        }
        if wanted <= INLINE_BYTES {
            sender.push_inline(header, wanted, |into| fill(into, Stores::Cached));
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
        fill: impl FnOnce(&mut [u8], Stores),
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
                (self.senders[to].stores).fill(self.pool.lend(chunks, 1, len), fill);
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
        Ok(pushed.map_err(damaged(&self.ranks, to))?.then_some(len))
    }

    fn chunks_for(&mut self, to: usize, bytes: usize) -> Result<Option<Chunks>, Error> {
        let count = bytes.div_ceil(CHUNK_BYTES);
        // Long pieces would otherwise go through more of the pool than the cache holds.
        if count > 1 || self.pool.offer(1, self.senders[to].chunks_held).is_none() {
            for (position, sender) in self.senders.iter_mut().enumerate() {
                if sender.chunks_held > 0 {
                    sender
                        .reclaim(&mut self.pool)
                        .map_err(damaged(&self.ranks, position))?;
                }
            }
        }
        Ok(self.pool.offer(count, self.senders[to].chunks_held))
    }

    /// `to` gives each receiver's position, or None if it is on another host, and its context.
    pub fn push_to_all(
        &mut self,
        to: impl Iterator<Item = (Option<usize>, i32)> + Clone,
        header: &Header,
        fill: impl FnOnce(&mut [u8], Stores),
    ) -> Result<Shared, Error> {
        if !(INLINE_BYTES + 1..=LONGEST_PIECE_BYTES).contains(&header.bytes) {
            return Ok(Shared::Unsuitable);
        }
        let mut chunks = None;
        for (position, _) in to.clone() {
            let Some(position) = position else {
                return Ok(Shared::Unsuitable);
            };
            let has_slot = self.senders[position].has_slot(&mut self.pool);
            if !has_slot.map_err(damaged(&self.ranks, position))? {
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
        let into = self.pool.lend(chunks, to.clone().count(), header.bytes);
        self.shared_stores.fill(into, fill);
        for (position, context) in to {
            let position = position.expect("checked above");
            self.senders[position].push_chunks(
                &Header { context, ..*header },
                header.bytes,
                chunks,
            );
        }
        Ok(Shared::Sent)
    }

    #[inline(always)]
    pub fn is_ready(&self, position: usize) -> bool {
        self.receivers[position].is_ready()
    }

    #[inline(always)]
    pub fn take_if<T>(
        &mut self,
        position: usize,
        times: u32,
        offer: impl FnOnce(&Fragment, &[u8]) -> Option<T>,
    ) -> Option<T> {
        let (receiver, sender) = (&mut self.receivers[position], &mut self.senders[position]);
        let fragment = receiver.watch(times, || sender.claim_ahead(&self.pool))?;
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
    pub fn peek(&self, position: usize) -> Result<Option<Fragment>, Error> {
        let next = self.receivers[position].peek();
        next.map_err(damaged(&self.ranks, position))
    }

    #[inline(always)]
    pub fn take(&mut self, position: usize, fragment: &Fragment, read: impl FnOnce(&[u8])) {
        let (receiver, sender) = (&mut self.receivers[position], &mut self.senders[position]);
        sender.expect_reply(fragment);
        read(receiver.payload(fragment).expect("peek checked the bounds"));
        let has_returned_room = receiver.advance(fragment);
        sender.prepare_reply(fragment);
        if has_returned_room {
            self.report_room(position);
        }
    }

    #[inline(always)]
    pub fn look_ahead(&self, position: usize) {
        self.receivers[position].look_ahead();
    }

    pub fn insist(&self, position: usize) {
        let signals = self.senders[position].inbox.signals();
        signals.urgent.store(1, SeqCst);
        self.wake(position, Sleeper::ProgressThread);
    }

    pub fn take_insistence(&self) -> bool {
        self.own.signals().urgent.swap(0, SeqCst) != 0
    }

    /// Wakes a sender if it sleeps for want of room.
    pub fn report_room(&self, sender: usize) {
        let signals = self.senders[sender].inbox.signals();
        fence(SeqCst); // NEWS
        if signals.starved.load(Relaxed) != 0 {
            signals.starved.store(0, Relaxed);
            self.wake(sender, Sleeper::Poller);
            self.wake(sender, Sleeper::ProgressThread);
        }
    }

    #[inline(always)]
    pub fn next_ready(&mut self, first: usize) -> Option<usize> {
        if self.receivers.len() > ALWAYS_POLLED {
            return self.next_active_and_ready(first);
        }
        let later = self.receivers.get(first..)?;
        later
            .iter()
            .position(Receiver::is_ready)
            .map(|it| first + it)
    }

    fn next_active_and_ready(&mut self, mut first: usize) -> Option<usize> {
        loop {
            let sender = self.own.next_active(first)?;
            let receiver = &mut self.receivers[sender];
            if receiver.is_ready() {
                return Some(sender);
            }
            receiver.misses = receiver.misses.wrapping_add(1);
            if receiver.misses >= MISSES_BEFORE_RETIRING {
                receiver.misses = 0;
                self.own.activity(sender).retire(|| receiver.is_ready());
                if receiver.is_ready() {
                    return Some(sender);
                }
            }
            first = sender + 1;
        }
    }

    pub fn arm(&self, sleeper: Sleeper, starved: bool) -> Alarm {
        let signals = self.own.signals();
        let alarm = sleeper.doorbell(signals).arm();
        // After arming: whoever clears this flag then finds the doorbell armed.
        if starved {
            signals.starved.store(1, SeqCst);
            fence(SeqCst); // pairs with NEWS
        }
        alarm
    }

    pub fn sleep(
        &self,
        sleeper: Sleeper,
        alarm: Alarm,
        timeout: Duration,
    ) -> impl FnOnce() + use<> {
        let inbox = self.own.clone();
        move || sleeper.doorbell(inbox.signals()).sleep(alarm, timeout)
    }

    pub fn wake(&self, position: usize, sleeper: Sleeper) {
        fence(SeqCst); // NEWS
        let signals = self.senders[position].inbox.signals();
        sleeper.doorbell(signals).ring();
    }
}

#[inline(always)]
fn damaged(ranks: &[usize], position: usize) -> impl FnOnce(Damage) -> Error {
    move |what| Error::Damaged {
        rank: ranks[position],
        what,
    }
}
