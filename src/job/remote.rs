//! Ranks on other hosts.
//!
//! Each host has a board with a seat for every rank of the job. What a remote rank says of its
//! Finalize and its waits holds only after its messages to the hearer, so each member keeps its
//! own record of that. The board's copy serves the reports.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::blocked::{Blocked, LAPSE};
use super::board::{Phase, Progress};
use super::pulse::{Beat, monotonic_nanos};
use super::{BlockedState, Board, Error, Member, PeerState, lock};
use crate::sysv::SegmentId;

/// The rank that asks all others what they wait for, so that its board shows the whole job.
pub const REPORTER: usize = 0;

/// What a member has heard from one remote rank in this cycle.
#[derive(Clone, Default)]
pub(super) struct Heard {
    is_finalizing: bool,
    /// With the time of its question.
    stall: Option<(BlockedState, u64)>,
    waits_for: Option<(Blocked, u64)>,
    pub cpu_time: Duration,
}

impl Heard {
    /// An old collective is left out: its number wraps, and would in time seem to lie ahead.
    pub fn stall(&self, now: u64) -> Option<BlockedState> {
        const OLD_NANOS: u64 = 60_000_000_000;
        let (mut stall, asked_at) = self.stall.clone()?;
        if now.saturating_sub(asked_at) > OLD_NANOS {
            stall.waits.iter_mut().for_each(|it| it.collective = None);
        }
        Some(stall)
    }

    pub fn blocked(&self, since: Duration) -> Option<Blocked> {
        let (blocked, asked_at) = self.waits_for?;
        let oldest = since.max(Duration::from_nanos(monotonic_nanos()).saturating_sub(LAPSE));
        (Duration::from_nanos(asked_at) >= oldest).then_some(blocked)
    }

    pub fn peer_state(&self) -> PeerState {
        match self.is_finalizing {
            true => PeerState::Finalizing,
            false => PeerState::Running,
        }
    }
}

/// A rank's seat, as it describes it to another host. Times are on its own clock.
#[derive(Deserialize, Serialize)]
struct Answer {
    now: u64,
    stall: Option<BlockedState>,
    blocked: Option<Beat>,
    lingering: Option<Beat>,
    waits_for: Option<Blocked>,
    cpu_time: Duration,
}

impl Board {
    /// Gives each rank's host, which is named by its lowest rank.
    pub fn place(&self, hosts: Vec<usize>) {
        if hosts.iter().any(|host| *host != 0) {
            let _ = self.hosts.set(hosts.into());
        }
    }

    /// Gives the name of each rank's host. One rank of the board's host calls it.
    pub fn name_hosts(&self, names: impl Iterator<Item = String>) {
        for (seat, name) in self.seats().iter().zip(names) {
            seat.host.write(&name);
        }
    }

    pub fn host_name(&self, rank: usize) -> String {
        self.seats()[rank].host.read().unwrap_or_default()
    }

    /// Sends the launcher that made this board on to its host's, and waits until it is there.
    pub fn move_to(&self, successor: &Board) {
        let word = &self.header().successor;
        word.store(successor.id().0 as u64 + 1, SeqCst);
        self.ring();
        self.await_some(|| (word.load(SeqCst) == 0).then_some(()));
    }

    /// The launcher's side of [`Board::move_to`], which returns only after `arrive` has.
    pub fn follow(&self, arrive: impl FnOnce(Result<Arc<Board>, Error>)) {
        let word = &self.header().successor;
        let id = self.await_some(|| word.load(SeqCst).checked_sub(1));
        arrive(Board::attach(SegmentId(id as i32)));
        word.store(0, SeqCst);
        self.ring();
    }

    /// Whether the job goes on if `rank` now exits with this status.
    pub fn may_exit(&self, rank: usize, status: i32) -> bool {
        !self.would_fail(rank, &super::ExitReason::Exited(status)) && self.failure().is_none()
    }
}

impl Member {
    /// Each rank's host, named by its lowest rank; None if the job has only one.
    pub fn hosts(&self) -> Option<&[usize]> {
        self.board.hosts.get().map(|hosts| &**hosts)
    }

    pub fn host_name(&self, rank: usize) -> String {
        self.board.host_name(rank)
    }

    pub fn is_remote(&self, rank: usize) -> bool {
        let hosts = self.hosts().unwrap_or_default();
        hosts.get(rank).is_some_and(|it| *it != hosts[self.rank()])
    }

    /// This rank's position among the ranks of its host, and their number.
    pub fn local_place(&self) -> (usize, usize) {
        let below = |end| (0..end).filter(|rank| !self.is_remote(*rank)).count();
        (below(self.rank()), below(self.size()))
    }

    /// All ranks have begun this cycle, with these UUIDs. Start-up needs no more of a remote one.
    pub fn hear_init(&self, uuids: &[Uuid]) {
        for (rank, (seat, uuid)) in self.board.seats().iter().zip(uuids).enumerate() {
            if self.is_remote(rank) {
                seat.show_card(*uuid, None);
                seat.advance(Progress::new(self.cycle, Phase::Confirmed));
                if self.rank() == REPORTER {
                    seat.blocked.stop();
                    seat.lingering.stop();
                }
            }
        }
    }

    pub fn hear_finalize(&self, rank: usize) {
        lock(&self.heard).entry(rank).or_default().is_finalizing = true;
    }

    /// What this rank waits for, for [`Member::hear_answer`] on another host.
    pub fn answer(&self) -> Vec<u8> {
        let seat = self.seat();
        let answer = Answer {
            stall: self.stall_of(self.rank()),
            blocked: seat.blocked.read(),
            lingering: seat.lingering.read(),
            waits_for: seat.waits_for.read(),
            cpu_time: self.cpu_time(self.rank()),
            now: monotonic_nanos(),
        };
        postcard::to_stdvec(&answer).unwrap_or_default()
    }

    pub fn hear_answer(&self, rank: usize, answer: &[u8], asked_at: u64) {
        let Ok(answer) = postcard::from_bytes::<Answer>(answer) else {
            return;
        };
        if self.rank() == REPORTER {
            let seat = &self.board.seats()[rank];
            if let Some(stall) = &answer.stall {
                stall.write_to(&seat.stall);
            }
            // It answered between the question and now. Taking the worse end for each time can
            // only shorten the stall, whatever the clocks and the network's delay.
            let moved = |time: u64, to: u64| to.saturating_sub(answer.now.saturating_sub(time));
            let now = monotonic_nanos();
            for (pulse, beat) in [
                (&seat.blocked, answer.blocked),
                (&seat.lingering, answer.lingering),
            ] {
                match beat {
                    Some(beat) => pulse.write(Beat {
                        at: moved(beat.at, asked_at),
                        moved_at: moved(beat.moved_at, now),
                        quiet_since: moved(beat.quiet_since, now),
                    }),
                    None => pulse.stop(),
                }
            }
        }
        let mut all_heard = lock(&self.heard);
        let heard = all_heard.entry(rank).or_default();
        heard.stall = answer.stall.map(|it| (it, asked_at));
        heard.waits_for = answer.waits_for.map(|it| (it, asked_at));
        heard.cpu_time = answer.cpu_time;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Collective, Wait};

    #[test]
    fn an_old_answer_keeps_finalize_and_loses_its_collective() {
        let mut stall = BlockedState::default();
        stall.waits.push(Wait {
            collective: Some(Collective::default()),
            in_finalize: true,
            ..Wait::default()
        });
        let heard = Heard {
            stall: Some((stall.clone(), 5)),
            ..Heard::default()
        };
        assert_eq!(heard.stall(1_000_000_000), Some(stall.clone()));
        stall.waits[0].collective = None;
        assert_eq!(heard.stall(3_600_000_000_000), Some(stall));
    }
}
