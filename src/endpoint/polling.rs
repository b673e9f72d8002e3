//! A program that polls with Test or Iprobe is never blocked, so its polls stand in for a wait.

use std::time::{Duration, Instant};

use super::error::Error;
use super::review::{CallSite, Goal, Goals, INTERVAL, Verdict};
use super::state::State;
use crate::job::{Fate, print};

/// As long as a blocked sender waits before it asks for the receiver's progress thread.
const CALL_INTERVAL: Duration = Duration::from_millis(2);
const TIME_BEFORE_NOTICE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Polls {
    next_call: Option<Instant>,
    next_review: Option<Instant>,
    /// The state's count at the last review.
    moves: u64,
    /// Since when every poll reviewed could be answered only by ranks in Finalize.
    futile_since: Option<Instant>,
    has_given_notice: bool,
}

impl State {
    /// Call this for a poll that has found nothing. Now and then it finds a dead rank among those
    /// needed. One that has finalized is no error, since the program may yet cancel or give up.
    pub fn review_poll(&mut self, goals: Goals) -> Result<Option<Verdict>, Error> {
        let now = Instant::now();
        if now >= *self.polls.next_call.get_or_insert(now + CALL_INTERVAL) {
            self.polls.next_call = None;
            self.call_attendants(&goals(self));
        }
        if now < *self.polls.next_review.get_or_insert(now + INTERVAL) {
            return Ok(None);
        }
        self.member.check_processes();
        // Once there is a loss, each poll looks, so that every request hears of it.
        if !(0..self.size()).any(|rank| matches!(self.member.fate(rank), Fate::Lost(_))) {
            self.polls.next_review = None;
        }
        let goals = goals(self);
        self.notice_futility(&goals, now);
        let is_idle = std::mem::replace(&mut self.polls.moves, self.moves) == self.moves;
        self.ask_abroad(&goals, &CallSite::default(), is_idle)?;
        Ok(goals.iter().find_map(|goal| self.loss(goal)))
    }

    fn notice_futility(&mut self, goals: &[Goal], now: Instant) {
        let needed = goals.iter().flat_map(|goal| self.needed(goal));
        let others = Vec::from_iter(needed.filter(|rank| *rank != self.rank));
        let is_futile = others
            .iter()
            .all(|rank| self.member.fate(*rank) == Fate::Finalizing);
        let Some(peer) = others.first().filter(|_| is_futile) else {
            self.polls.futile_since = None;
            return;
        };
        if now - *self.polls.futile_since.get_or_insert(now) >= TIME_BEFORE_NOTICE
            && !std::mem::replace(&mut self.polls.has_given_notice, true)
        {
            print(&format!(
                "sysvdev: rank {} keeps polling for rank {peer}, which has called MPI.Finalize \
                 and will send nothing more; check that every receive has its send",
                self.rank
            ));
        }
    }
}
