//! What a rank knows of the ranks on other hosts.
//!
//! Each host has a board with an entry for every rank of the job. What a remote rank says of its
//! Finalize and its waits holds only once its earlier messages have arrived, so each member keeps
//! its own record of that. The board's copy serves the reports.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::blocked::{Blocked, LAPSE};
use super::board::RankEntry;
use super::deadlock::BlockedState;
use super::heartbeat::Beat;
use crate::os::clock::monotonic_nanos;

/// The rank that asks all others what they wait for, so that its board shows the whole job.
pub const REPORTER: usize = 0;

/// What a member has heard from one remote rank in this cycle.
#[derive(Default)]
pub(super) struct RemoteRank {
    pub is_finalizing: bool,
    /// These two come with the time of the question that they answer.
    blocked_state: Option<(BlockedState, u64)>,
    waits_for: Option<(Blocked, u64)>,
    cpu_time: Duration,
}

impl RemoteRank {
    pub fn update(&mut self, answer: Answer, asked_at: u64) {
        self.blocked_state = answer.blocked_state.map(|it| (it, asked_at));
        self.waits_for = answer.waits_for.map(|it| (it, asked_at));
        self.cpu_time = answer.cpu_time;
    }

    /// An old collective is left out: its number wraps, and would in time seem to lie ahead.
    pub fn blocked_state(&self, now: u64) -> Option<BlockedState> {
        const OLD_NANOS: u64 = 60_000_000_000;
        let (mut state, asked_at) = self.blocked_state.clone()?;
        if now.saturating_sub(asked_at) > OLD_NANOS {
            state.waits.iter_mut().for_each(|it| it.collective = None);
        }
        Some(state)
    }

    pub fn blocked(&self, since: Duration) -> Option<Blocked> {
        let (blocked, asked_at) = self.waits_for?;
        let oldest = since.max(Duration::from_nanos(monotonic_nanos()).saturating_sub(LAPSE));
        (Duration::from_nanos(asked_at) >= oldest).then_some(blocked)
    }

    pub fn cpu_time(&self) -> Duration {
        self.cpu_time
    }
}

/// A rank's entry, as it describes it to another host. Times are on its own clock.
#[derive(Deserialize, Serialize)]
pub(super) struct Answer {
    now: u64,
    blocked_state: Option<BlockedState>,
    blocked: Option<Beat>,
    lingering: Option<Beat>,
    waits_for: Option<Blocked>,
    cpu_time: Duration,
}

impl Answer {
    pub fn new(
        entry: &RankEntry,
        blocked_state: Option<BlockedState>,
        cpu_time: Duration,
    ) -> Answer {
        Answer {
            blocked_state,
            blocked: entry.blocked.read(),
            lingering: entry.lingering.read(),
            waits_for: entry.waits_for.read(),
            cpu_time,
            now: monotonic_nanos(),
        }
    }

    /// Fills the answering rank's entry on this host's board, with times on this host's clock.
    pub fn copy_to(&self, entry: &RankEntry, asked_at: u64) {
        if let Some(state) = &self.blocked_state {
            state.write_to(&entry.blocked_state);
        }
        // It answered between the question and now. Taking the worse end for each time can only
        // shorten the wait, whatever the clocks and the network's delay.
        let moved = |time: u64, to: u64| to.saturating_sub(self.now.saturating_sub(time));
        let now = monotonic_nanos();
        for (heartbeat, beat) in [
            (&entry.blocked, self.blocked),
            (&entry.lingering, self.lingering),
        ] {
            match beat {
                Some(beat) => heartbeat.write(Beat {
                    at: moved(beat.at, asked_at),
                    moved_at: moved(beat.moved_at, now),
                    quiet_since: moved(beat.quiet_since, now),
                }),
                None => heartbeat.stop(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::deadlock::{Collective, Wait};

    #[test]
    fn an_old_answer_keeps_finalize_and_loses_its_collective() {
        let mut state = BlockedState::default();
        state.waits.push(Wait {
            collective: Some(Collective::default()),
            in_finalize: true,
            ..Wait::default()
        });
        let remote = RemoteRank {
            blocked_state: Some((state.clone(), 5)),
            ..RemoteRank::default()
        };
        assert_eq!(remote.blocked_state(1_000_000_000), Some(state.clone()));
        state.waits[0].collective = None;
        assert_eq!(remote.blocked_state(3_600_000_000_000), Some(state));
    }
}
