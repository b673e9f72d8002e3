//! Everything that an open endpoint knows, and the step that moves all of it forward.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::close::Leftovers;
use super::error::{Error, Fault};
use super::intake::{Inbound, Pressure};
use super::matching::{Posted, Unexpected};
use super::outbox::Outbox;
use super::polling::Polls;
use super::receipts::Receipts;
use super::review::Stalls;
use super::session::Settings;
use super::team::Team;
use crate::job::Member;
use crate::observe::Recorder;
use crate::transport::{Inbox, Links, Network, Sleeper};

/// What a buffered message costs beyond its payload, as counted against the cap.
pub(super) const BOOKKEEPING_BYTES: usize = 256;

pub(super) struct State {
    pub rank: usize,
    pub member: Arc<Member>,
    pub settings: Settings,
    pub recorder: Option<Arc<Recorder>>,
    pub links: Links,
    pub outbox: Outbox,
    pub inbound: Vec<Inbound>,
    pub receipts: Receipts,
    pub posted: Posted,
    pub unexpected: Unexpected,
    /// The cost of all unexpected messages, and how many of them belong to collectives.
    pub buffered_bytes: usize,
    pub buffered_collectives: usize,
    /// Where the next sweep over the senders starts, so that each gets its turn.
    pub cursor: usize,
    pub teams: BTreeMap<i32, Arc<Team>>,
    pub recent_team: Option<Arc<Team>>,
    /// Present from the start of Finalize.
    pub leftovers: Option<Leftovers>,
    pub stalls: Stalls,
    pub polls: Polls,
    /// Counts the events that can end a wait.
    pub moves: u64,
    /// Counts the program's calls.
    pub calls: u64,
    /// Threads in a wait, and those of them that are asleep.
    pub waiters: usize,
    pub sleepers: usize,
    pub waits_without_spin: u32,
    /// `moves` when the sleepers were last woken.
    pub moves_announced: u64,
    /// Whether the attendant sleeps without watching the outbox.
    pub attendant_off_duty: bool,
}

impl State {
    pub fn new(member: Arc<Member>, inboxes: &[Inbox], settings: Settings) -> State {
        let (rank, size, position) = (member.rank(), member.size(), member.local_place().0);
        State {
            rank,
            member,
            settings,
            recorder: Recorder::of(rank),
            links: Links::new(position, inboxes),
            outbox: Outbox::new(size),
            inbound: vec![Inbound::default(); size],
            receipts: Receipts::default(),
            posted: Posted::default(),
            unexpected: Unexpected::default(),
            buffered_bytes: 0,
            buffered_collectives: 0,
            cursor: 0,
            teams: BTreeMap::new(),
            recent_team: None,
            leftovers: None,
            stalls: Stalls::default(),
            polls: Polls::default(),
            moves: 0,
            calls: 0,
            waiters: 0,
            sleepers: 0,
            waits_without_spin: 0,
            moves_announced: 0,
            attendant_off_duty: false,
        }
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.inbound.len()
    }

    #[inline(always)]
    pub fn check_rank(&self, rank: usize) -> Result<(), Error> {
        let size = self.size();
        if rank >= size {
            let rank = rank as i32;
            return Err(Fault::NoSuchRank { rank, size }.into());
        }
        Ok(())
    }

    /// Sends a little of what is queued and takes a fragment from each sender. Returns whether
    /// anything moved.
    pub fn progress(&mut self, pressure: Pressure) -> Result<bool, Error> {
        let before = self.moves;
        self.flush()?;
        self.sweep(pressure, None)?;
        Ok(self.moves != before)
    }

    /// Polls the network, if there is one. Returns whether anything moved.
    pub fn listen(&mut self) -> Result<bool, Error> {
        let moved = self.links.network().map_or(Ok(false), Network::listen)?;
        self.moves += u64::from(moved);
        Ok(moved)
    }

    /// Whether something would not get on without this process's help.
    #[inline(always)]
    pub fn has_work(&mut self) -> bool {
        self.outbox.is_busy() || self.links.network().is_some_and(|it| it.is_busy())
    }

    /// Before letting go of the lock: wakes the threads for which this one has made work.
    #[inline(always)]
    pub fn hand_over(&mut self) {
        if self.sleepers > 0 || self.has_work() {
            self.wake_others();
        }
    }

    #[inline(never)]
    fn wake_others(&mut self) {
        if self.sleepers > 0 && self.moves != self.moves_announced {
            self.moves_announced = self.moves;
            self.links.wake(self.rank, Sleeper::Waiters);
        }
        if self.has_work() && self.attendant_off_duty && self.waiters == 0 {
            self.attendant_off_duty = false;
            self.links.wake(self.rank, Sleeper::Attendant);
        }
    }
}
