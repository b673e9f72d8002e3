//! A rank's links to all ranks, itself included. Each call goes to shared memory or the network.

use std::sync::Arc;
use std::time::Duration;

use super::error::Error;
use super::header::{Fragment, Header};
use super::net::{LibraryLoan, Network, poll_interval};
use super::shm::{Alarm, Inbox, LocalLinks, Shared, Sleeper};
use crate::datatype::copy::Stores;
use crate::job::Member;

pub struct Links {
    local: LocalLinks,
    remote: Option<Box<Remote>>,
}

/// What only a job on several hosts has.
struct Remote {
    network: Network,
    /// For each rank of the job, its position among those of this host.
    positions: Vec<Option<usize>>,
}

impl Remote {
    /// None for a rank on another host. In a job on one host, a rank is its own position.
    #[inline(always)]
    fn position(remote: &Option<Box<Remote>>, rank: usize) -> Option<usize> {
        match remote {
            None => Some(rank),
            Some(remote) => remote.positions[rank],
        }
    }
}

impl Links {
    /// `inboxes` are those of this host's ranks, in order, and this rank's is at `position`.
    pub fn new(position: usize, inboxes: &[Inbox]) -> Links {
        Links {
            local: LocalLinks::new(position, inboxes),
            remote: None,
        }
    }

    /// Adds the ranks on other hosts. One that is silent for `host_timeout` counts as lost.
    pub(crate) fn connect(
        &mut self,
        member: Arc<Member>,
        library: LibraryLoan,
        host_timeout: Option<Duration>,
    ) {
        let all = 0..member.size();
        let ranks: Vec<_> = all.clone().filter(|it| !member.is_remote(*it)).collect();
        let positions = all.map(|it| ranks.binary_search(&it).ok()).collect();
        self.local.set_ranks(ranks);
        let network = Network::new(member, library, host_timeout);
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

    /// Polls the network if it has been in use lately, and otherwise only now and then.
    #[inline(always)]
    pub fn glance(&mut self) -> Result<(), Error> {
        self.network().map_or(Ok(()), Network::glance)
    }

    /// Polls the network until data moves or no packet is left. Returns whether any data moved.
    #[inline]
    pub fn listen(&mut self) -> Result<bool, Error> {
        self.network().map_or(Ok(false), Network::listen)
    }

    /// Whether fragments already pushed move only while this rank listens.
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        self.remote.as_ref().is_some_and(|it| it.network.is_busy())
    }

    /// Whether fragments can arrive without waking a sleeper, as those from other hosts do.
    pub fn needs_polling(&self) -> bool {
        self.remote.is_some()
    }

    /// Renews what the board shows of a rank on another host. Fails, or gives a notice for the
    /// user, if that rank has long been silent.
    pub fn ask(&mut self, rank: usize) -> Result<Option<String>, Error> {
        self.network().map_or(Ok(None), |it| it.ask(rank))
    }

    /// Tells the other hosts that this rank is in Finalize. They learn it after its messages.
    pub fn begin_finalize(&mut self) -> Result<(), Error> {
        self.network().map_or(Ok(()), Network::begin_finalize)
    }

    /// Call it once all ranks are in Finalize. Returns whether the network has drained in `time`.
    pub fn leave(&mut self, time: Duration) -> Result<bool, Error> {
        self.network().map_or(Ok(true), |it| it.leave(time))
    }

    /// None for a rank on another host.
    #[inline(always)]
    fn position(&self, rank: usize) -> Option<usize> {
        Remote::position(&self.remote, rank)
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
        fill: impl FnOnce(&mut [u8], Stores),
    ) -> Result<Option<usize>, Error> {
        let Some(position) = self.position(to) else {
            return self
                .remote_network()
                .push(to, header, wanted, |into| fill(into, Stores::Cached));
        };
        self.local.push(position, header, wanted, fill)
    }

    /// Writes a whole message once, for several ranks to read. `to` gives each one's context.
    pub fn push_to_all(
        &mut self,
        to: impl Iterator<Item = (usize, i32)> + Clone,
        header: &Header,
        fill: impl FnOnce(&mut [u8], Stores),
    ) -> Result<Shared, Error> {
        let position = |rank| Remote::position(&self.remote, rank);
        let to = to.map(|(rank, context)| (position(rank), context));
        self.local.push_to_all(to, header, fill)
    }

    #[inline(always)]
    pub fn is_ready(&self, from: usize) -> bool {
        match self.position(from) {
            Some(position) => self.local.is_ready(position),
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
        self.local.take_if(position, times, offer)
    }

    #[inline(always)]
    pub fn peek(&mut self, from: usize) -> Result<Option<Fragment>, Error> {
        match self.position(from) {
            Some(position) => self.local.peek(position),
            None => self.remote_network().peek(from),
        }
    }

    /// Lets `read` see the payload of the fragment just peeked at, and steps past it.
    #[inline(always)]
    pub fn take(&mut self, from: usize, fragment: &Fragment, read: impl FnOnce(&[u8])) {
        let Some(position) = self.position(from) else {
            return self.remote_network().take(from, read);
        };
        self.local.take(position, fragment, read);
    }

    /// A hint that several messages from this rank are expected.
    #[inline(always)]
    pub fn look_ahead(&self, from: usize) {
        if let Some(position) = self.position(from) {
            self.local.look_ahead(position);
        }
    }

    /// Wakes a rank that waits to send, after a notice that lets it.
    pub fn report_credit(&self, rank: usize) {
        if let Some(position) = self.position(rank) {
            self.local.report_room(position);
        }
    }

    /// Has a rank read all that this one has sent, even if its program makes no call.
    pub fn insist(&self, rank: usize) {
        if let Some(position) = self.position(rank) {
            self.local.insist(position);
        }
    }

    /// Whether a rank may have insisted since the last call.
    pub fn take_insistence(&self) -> bool {
        self.local.take_insistence() || self.needs_polling()
    }

    /// Whether no fragment is waiting, as far as memory alone can tell.
    #[inline(always)]
    pub fn is_quiet(&mut self) -> bool {
        self.remote.is_none() && self.local.next_ready(0).is_none()
    }

    /// The lowest rank from `first` on that has a fragment waiting. Idle rings are not polled.
    #[inline]
    pub fn next_ready(&mut self, first: usize) -> Option<usize> {
        match self.remote {
            None => self.local.next_ready(first),
            Some(_) => self.next_ready_anywhere(first),
        }
    }

    #[inline(never)]
    fn next_ready_anywhere(&mut self, first: usize) -> Option<usize> {
        let first_position = self.local.ranks().partition_point(|rank| *rank < first);
        let here = self.local.next_ready(first_position);
        let here = here.map(|position| self.local.ranks()[position]);
        here.into_iter()
            .chain(self.network()?.next_ready(first))
            .min()
    }

    /// Prepares to sleep until a wake, for the poller also until a fragment arrives, and if
    /// `starved` also until a receiver makes room.
    pub fn arm(&self, sleeper: Sleeper, starved: bool) -> Alarm {
        self.local.arm(sleeper, starved)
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
            timeout = timeout.min(poll_interval(idle));
        }
        self.local.sleep(sleeper, alarm, timeout)
    }

    /// It does nothing for a rank on another host, whose sleeps are short.
    pub fn wake(&self, rank: usize, sleeper: Sleeper) {
        if let Some(position) = self.position(rank) {
            self.local.wake(position, sleeper);
        }
    }
}
