//! A program that polls with Test or Iprobe is never blocked, so its failed polls stand in for a
//! wait. This keeps their time.

use std::time::Duration;

use super::published::REVIEW_INTERVAL;

/// As long as a blocked sender waits before it asks for the receiver's progress thread.
const ESCALATION_INTERVAL: Duration = Duration::from_millis(2);
const TIME_BEFORE_NOTICE: Duration = Duration::from_secs(5);

/// Times are those of the coarse clock.
#[derive(Default)]
pub(super) struct Polls {
    /// Since the last yield.
    failures: u32,
    next_escalation: Duration,
    next_review: Option<Duration>,
    /// The count of moves at the last review.
    moves: u64,
    /// Since when every poll reviewed could be answered only by ranks in Finalize.
    futile_since: Option<Duration>,
    has_given_notice: bool,
}

impl Polls {
    /// Counts a failure, and returns whether it ends a run of this length.
    #[inline(always)]
    pub fn ends_run(&mut self, length: u32) -> bool {
        self.failures += 1;
        let ends = self.failures >= length;
        self.failures *= u32::from(!ends);
        ends
    }

    #[inline(always)]
    pub fn is_escalation_due(&self, now: Duration) -> bool {
        now >= self.next_escalation
    }

    /// Starts the next interval, and returns whether a review is due too.
    pub fn escalate(&mut self, now: Duration) -> bool {
        self.next_escalation = now + ESCALATION_INTERVAL;
        now >= *self.next_review.get_or_insert(now + REVIEW_INTERVAL)
    }

    /// Returns whether nothing has moved since the last review. After a loss every poll is
    /// reviewed, so that every request hears of it.
    pub fn end_review(&mut self, moves: u64, has_loss: bool) -> bool {
        match has_loss {
            true => self.next_escalation = Duration::ZERO,
            false => self.next_review = None,
        }
        std::mem::replace(&mut self.moves, moves) == moves
    }

    /// Returns true once, when the polls have long been futile.
    pub fn is_notice_due(&mut self, now: Duration, is_futile: bool) -> bool {
        self.futile_since = is_futile.then(|| self.futile_since.unwrap_or(now));
        self.futile_since
            .is_some_and(|since| now - since >= TIME_BEFORE_NOTICE)
            && !std::mem::replace(&mut self.has_given_notice, true)
    }
}
