//! What this rank shows of its waits on the job's board.

use std::sync::Arc;
use std::time::Duration;

use super::caller::CallSite;
use super::incoming::Incoming;
use super::message::{Address, Envelope};
use super::sched::Instant;
use super::signature::Signature;
use super::teams::Teams;
use super::wait_reason::WaitReason;
use crate::job::{Blocked, BlockedState, Member, Unmatched, Wait};

/// How often a blocked rank reviews its waits, and renews what it shows.
pub(super) const REVIEW_INTERVAL: Duration = Duration::from_millis(200);
/// The report has room for no more threads of one rank.
const MOST_WAITS: usize = 16;
const UNMATCHED_SHOWN: usize = 4;
const UNMATCHED_EXAMINED: usize = 64;

pub(super) struct Published {
    member: Arc<Member>,
    /// By thread.
    waits: Vec<(u64, Wait)>,
    shows_blocked: bool,
    /// The counts of moves and calls at `idle_since`.
    activity: (u64, u64),
    idle_since: Option<Instant>,
    /// When the threads that are parked get their next review.
    next_review: Option<Instant>,
}

impl Published {
    pub fn new(member: Arc<Member>) -> Published {
        Published {
            member,
            waits: Vec::new(),
            shows_blocked: false,
            activity: (0, 0),
            idle_since: None,
            next_review: None,
        }
    }

    /// Shows whom this rank waits for, so that others can find a cycle. It lapses unless renewed.
    pub fn show_blocked(&mut self, blocked: Blocked) {
        self.shows_blocked = true;
        self.member.show_blocked(Some(blocked));
    }

    #[inline(always)]
    pub fn show_running(&mut self) {
        if std::mem::take(&mut self.shows_blocked) {
            self.member.show_blocked(None);
        }
    }

    /// The time until the next review of the parked threads. At zero, the one after is scheduled.
    pub fn time_to_review(&mut self, now: Instant) -> Duration {
        let left = *self.next_review.get_or_insert(now + REVIEW_INTERVAL) - now;
        self.next_review.take_if(|_| left.is_zero());
        left
    }

    pub fn describes(&self, thread: u64) -> bool {
        self.waits.iter().any(|(other, _)| *other == thread)
    }

    /// How many more threads' waits can be described.
    pub fn room(&self) -> usize {
        MOST_WAITS - self.waits.len()
    }

    pub fn describe(&mut self, thread: u64, reason: &WaitReason, site: &CallSite, teams: &Teams) {
        let mut wait = Wait {
            call: site.call.clone(),
            site: site.line.clone(),
            peer: reason.peer(),
            in_finalize: site.in_finalize,
            ..Wait::default()
        };
        match *reason {
            WaitReason::Receive(pattern, _) => {
                (wait.communicator, wait.tag) = (teams.name_of(pattern.context.id), pattern.tag);
            }
            WaitReason::Collective(pattern, collective, task) => {
                if task.is_some() {
                    wait.call += &format!(" for {}", Signature(collective.signature));
                }
                wait.communicator = teams.name_of(pattern.context.id);
                wait.collective = Some(collective);
            }
            WaitReason::Send(send) => {
                let name = |context| {
                    teams.name_at(Address {
                        rank: send.to,
                        context,
                    })
                };
                wait.communicator = send.context.map(name).unwrap_or_default();
                (wait.tag, wait.sending) = (send.tag, true);
            }
            WaitReason::RunningTask(_) => {}
            WaitReason::Finalize => wait.in_finalize = true,
        }
        match self.waits.iter().position(|(other, _)| *other == thread) {
            Some(position) => self.waits[position].1 = wait,
            None if self.room() > 0 => self.waits.push((thread, wait)),
            None => {}
        }
    }

    /// A thread's wait has ended. Returns whether others are still described.
    #[inline]
    pub fn forget(&mut self, thread: u64) -> bool {
        if !self.describes(thread) {
            return false;
        }
        self.waits.retain(|(other, _)| *other != thread);
        self.idle_since = None;
        if self.waits.is_empty() {
            self.member.withdraw();
        }
        !self.waits.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.waits.is_empty()
    }

    /// Whether nothing has moved for a whole interval.
    pub fn is_idle(&self) -> bool {
        (self.idle_since).is_some_and(|since| since.elapsed() >= REVIEW_INTERVAL)
    }

    /// Renews the heartbeat. `activity` changes whenever the rank does something.
    pub fn publish(
        &mut self,
        activity: (u64, u64),
        incoming: &Incoming,
        teams: &Teams,
        at_cap: Option<u64>,
    ) {
        if self.waits.is_empty() {
            return;
        }
        if std::mem::replace(&mut self.activity, activity) != activity {
            self.idle_since = None;
        }
        let describe = |envelope: &Envelope| Unmatched {
            source: envelope.source,
            tag: envelope.tag,
            communicator: teams.name_of(envelope.context.id),
            bytes: envelope.bytes as u64,
            collective: (envelope.context.collective)
                .then(|| Signature(envelope.immediate).to_string()),
        };
        let is_data =
            |it: &&Envelope| !it.context.collective || !Signature(it.immediate).is_failure();
        let mut unmatched = Vec::from_iter(
            incoming
                .unexpected()
                .take(UNMATCHED_EXAMINED)
                .filter(is_data),
        );
        unmatched.sort_by_key(|it| it.context.collective);
        self.member.publish(&BlockedState {
            idle: self.idle_since.get_or_insert_with(Instant::now).elapsed(),
            waits: self.waits.iter().map(|(_, wait)| wait.clone()).collect(),
            unmatched: unmatched
                .into_iter()
                .take(UNMATCHED_SHOWN)
                .map(describe)
                .collect(),
            at_cap,
        });
    }
}
