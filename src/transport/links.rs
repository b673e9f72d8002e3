//! A rank's links to all ranks, itself included.

use std::time::Duration;

use super::atomic::Ordering::{Relaxed, SeqCst};
use super::atomic::fence;
use super::bell::{Alarm, Bell};
use super::header::{Header, INLINE_BYTES};
use super::inbox::{CHUNK_BYTES, Inbox, Signals};
use super::inlet::{Fragment, Inlet};
use super::outlet::Outlet;
use super::pool::Pool;
use super::{Damage, Error};

/// Polling this many rings costs less than keeping track of which are in use.
const ALWAYS_POLLED: usize = 8;
const MISSES_BEFORE_RETIRING: u32 = 64;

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
    outlets: Vec<Outlet>,
    inlets: Vec<Inlet>,
}

impl Links {
    /// `inboxes` are those of all ranks, in order.
    pub fn new(rank: usize, inboxes: &[Inbox]) -> Links {
        let own = inboxes[rank].clone();
        let inlet = |(sender, senders)| Inlet::new(&own, sender, senders);
        Links {
            pool: Pool::new(own.pool()),
            outlets: (inboxes.iter())
                .map(|inbox| Outlet::new(inbox.clone(), rank))
                .collect(),
            inlets: inboxes.iter().enumerate().map(inlet).collect(),
            own,
        }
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
        let outlet = &mut self.outlets[to];
        if !outlet.has_slot(&mut self.pool).map_err(damaged(to))? {
            return Ok(None);
        }
        if wanted <= INLINE_BYTES {
            outlet.push_inline(header, wanted, fill);
            return Ok(Some(wanted));
        }
        self.push_outside(to, header, wanted, fill)
    }

    #[inline(never)]
    fn push_outside(
        &mut self,
        to: usize,
        header: &Header,
        wanted: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Option<usize>, Error> {
        let lane_limit = self.outlets[to].lane_limit();
        if wanted > lane_limit {
            if self.has_chunk_for(to)? {
                let len = wanted.min(CHUNK_BYTES);
                let offset = self.pool.lend(1, len, fill);
                self.outlets[to].push_chunk(header, len, offset);
                return Ok(Some(len));
            }
            // With the pool in others' hands, the lane keeps this pair moving.
            if self.outlets[to].chunks_held > 0 {
                return Ok(None);
            }
        }
        let len = wanted.min(lane_limit);
        let pushed = self.outlets[to].push_in_lane(&mut self.pool, header, len, fill);
        Ok(pushed.map_err(damaged(to))?.then_some(len))
    }

    fn has_chunk_for(&mut self, to: usize) -> Result<bool, Error> {
        if !self.pool.would_lend(self.outlets[to].chunks_held) {
            for (rank, outlet) in self.outlets.iter_mut().enumerate() {
                if outlet.chunks_held > 0 {
                    outlet.reclaim(&mut self.pool).map_err(damaged(rank))?;
                }
            }
        }
        Ok(self.pool.would_lend(self.outlets[to].chunks_held))
    }

    /// Writes a whole message once, for several ranks to read. `to` gives each one's context.
    pub fn push_to_all(
        &mut self,
        to: impl Iterator<Item = (usize, i32)> + Clone,
        header: &Header,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Shared, Error> {
        if !(INLINE_BYTES + 1..=CHUNK_BYTES).contains(&header.bytes) {
            return Ok(Shared::Unsuitable);
        }
        for (rank, _) in to.clone() {
            if !(self.outlets[rank].has_slot(&mut self.pool)).map_err(damaged(rank))? {
                return Ok(Shared::Full);
            }
            if !self.has_chunk_for(rank)? {
                let holds_some = self.outlets[rank].chunks_held > 0;
                return Ok(if holds_some {
                    Shared::Full
                } else {
                    Shared::Unsuitable
                });
            }
        }
        let offset = self.pool.lend(to.clone().count(), header.bytes, fill);
        for (rank, context) in to {
            self.outlets[rank].push_chunk(&Header { context, ..*header }, header.bytes, offset);
        }
        Ok(Shared::Sent)
    }

    #[inline(always)]
    pub fn is_ready(&self, from: usize) -> bool {
        self.inlets[from].is_ready()
    }

    #[inline(always)]
    pub fn peek(&self, from: usize) -> Result<Option<Fragment>, Error> {
        self.inlets[from].peek().map_err(damaged(from))
    }

    /// Lets `read` see the payload of the fragment just peeked at, and steps past it.
    #[inline(always)]
    pub fn take(&mut self, from: usize, fragment: &Fragment, read: impl FnOnce(&[u8])) {
        if self.inlets[from].take(fragment, read) {
            self.report_room(from);
        }
    }

    /// A hint that several messages from this rank are expected.
    #[inline(always)]
    pub fn look_ahead(&self, from: usize) {
        self.inlets[from].look_ahead();
    }

    fn report_room(&self, sender: usize) {
        let signals = self.outlets[sender].inbox.signals();
        fence(SeqCst); // NEWS
        if signals.starved.load(Relaxed) != 0 {
            signals.starved.store(0, Relaxed);
            self.wake(sender, Sleeper::Waiters);
            self.wake(sender, Sleeper::Attendant);
        }
    }

    /// The lowest rank from `first` on that has a fragment waiting. Idle rings are not polled.
    #[inline]
    pub fn next_ready(&mut self, mut first: usize) -> Option<usize> {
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

    pub fn wake(&self, rank: usize, sleeper: Sleeper) {
        fence(SeqCst); // NEWS
        sleeper.bell(self.outlets[rank].inbox.signals()).ring();
    }
}

#[inline(always)]
fn damaged(rank: usize) -> impl FnOnce(Damage) -> Error {
    move |what| Error::Damaged { rank, what }
}
