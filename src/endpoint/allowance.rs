//! How much a rank buffers while a sender is held back, by how sure it is that the job has stalled.
//!
//! Slow and stuck look alike unless the board shows every wait. So the less sure a stall is, the
//! longer it must last before it earns memory, and any sign of headway starts the count again.

use std::time::Duration;

/// A possible stall earns nothing for this long, and then doubles the allowance at each step. A
/// gigabyte is reached before the deadlock report is due.
const DOUBT_TIME: Duration = Duration::from_millis(2500);
const DOUBLING_TIME: Duration = Duration::from_millis(200);
/// What an unlikely stall earns, while the awaited ranks idle and while they compute.
const IDLE_BYTES_PER_SECOND: f64 = (2 << 20) as f64;
const BUSY_BYTES_PER_SECOND: f64 = IDLE_BYTES_PER_SECOND / 100.0;
/// A longer gap between two looks means that this rank was at work. If it has received nothing
/// meanwhile it may only poll seldom, and this much of the gap counts.
const LONGEST_STEP: Duration = Duration::from_millis(1500);
/// A rank that receives messages of this length is busy with data. Shorter ones may be the
/// heartbeats of a stalled job.
const DATA_BYTES: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stall {
    /// The waits form a cycle, and no rank on it or behind it can do anything else.
    Certain,
    /// All awaited ranks wait too, but some only poll, or have other threads.
    Possible,
    /// An awaited rank is outside MPI. Only a dependency that MPI cannot see would make it a stall.
    Unlikely { is_computing: bool },
}

/// One look at a sender that is held back.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub now: Duration,
    pub stall: Stall,
    /// What would be buffered with its message.
    pub needed: usize,
    /// Counts that change when buffered data is used up, and when anything is received.
    pub headway: u64,
    pub matches: u64,
    pub matched_bytes: u64,
}

impl Look {
    fn has_received_data_since(&self, earlier: &Look) -> bool {
        let messages = self.matches - earlier.matches;
        messages > 0 && self.matched_bytes - earlier.matched_bytes >= messages * DATA_BYTES
    }
}

pub(super) struct Allowance {
    base: usize,
    /// The most that a possible stall has earned. A program that needs it once needs it again.
    limit: usize,
    last: Option<Look>,
    doubt: Duration,
    earned: f64,
}

impl Allowance {
    pub fn new(base: usize) -> Allowance {
        Allowance {
            base,
            limit: base,
            last: None,
            doubt: Duration::ZERO,
            earned: 0.0,
        }
    }

    /// What may be buffered without a look.
    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn admits(&mut self, look: Look) -> bool {
        let last = (self.last.replace(look)).filter(|it| {
            it.headway == look.headway
                && !look.has_received_data_since(it)
                && (look.now - it.now <= LONGEST_STEP || it.matches == look.matches)
        });
        let step = last.map_or(Duration::ZERO, |it| LONGEST_STEP.min(look.now - it.now));
        if last.is_none() || matches!(look.stall, Stall::Unlikely { .. }) {
            self.doubt = Duration::ZERO;
        }
        if last.is_none_or(|it| it.matches != look.matches) {
            self.earned = 0.0;
        }
        match look.stall {
            Stall::Certain => return true,
            Stall::Possible => self.doubt += step,
            Stall::Unlikely { is_computing: true } => {
                self.earned += step.as_secs_f64() * BUSY_BYTES_PER_SECOND
            }
            Stall::Unlikely { .. } => self.earned += step.as_secs_f64() * IDLE_BYTES_PER_SECOND,
        }
        if let Some(late) = self.doubt.checked_sub(DOUBT_TIME) {
            let doubled =
                self.base.max(1 << 20) as f64 * late.div_duration_f64(DOUBLING_TIME).exp2();
            if look.needed as f64 <= doubled {
                self.limit = self.limit.max(look.needed);
            }
        }
        look.needed <= self.limit.saturating_add(self.earned as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;
    const IDLE: Stall = Stall::Unlikely {
        is_computing: false,
    };

    /// The time at which a message is admitted, within an hour of looks every 10 ms. The receiver
    /// makes headway every `period` milliseconds.
    fn admitted_at(
        allowance: &mut Allowance,
        stall: Stall,
        needed: usize,
        period: u64,
    ) -> Option<u64> {
        allowance.last = None;
        (0..3_600_000).step_by(10).find(|millis| {
            allowance.admits(Look {
                now: Duration::from_millis(*millis),
                stall,
                needed,
                headway: millis / period,
                matches: millis / period,
                matched_bytes: 0,
            })
        })
    }

    #[test]
    fn a_stall_earns_memory_the_sooner_the_surer_it_is() {
        let time = |stall| admitted_at(&mut Allowance::new(16 * MIB), stall, 64 * MIB, u64::MAX);
        assert_eq!(time(Stall::Certain), Some(0));
        assert_eq!(time(Stall::Possible), Some(2900));
        assert_eq!(time(IDLE).map(|millis| millis / 1000), Some(24));
        let computing = time(Stall::Unlikely { is_computing: true });
        assert_eq!(computing.map(|millis| millis / 60_000), Some(40));
    }

    #[test]
    fn a_slow_receiver_earns_nothing_however_long_it_runs() {
        for stall in [Stall::Possible, IDLE] {
            let mut allowance = Allowance::new(16 * MIB);
            assert_eq!(admitted_at(&mut allowance, stall, 24 * MIB, 2000), None);
        }
    }

    #[test]
    fn a_rank_that_seldom_polls_earns_memory_unless_it_receives() {
        for (matches_per_look, admitted) in [(0, Some(2)), (1, None)] {
            let mut allowance = Allowance::new(16 * MIB);
            let first = (0..100).find(|nth| {
                allowance.admits(Look {
                    now: Duration::from_secs(60 * nth),
                    stall: Stall::Possible,
                    needed: 24 * MIB,
                    headway: 0,
                    matches: matches_per_look * nth,
                    matched_bytes: 0,
                })
            });
            assert_eq!(first, admitted);
        }
    }

    #[test]
    fn heartbeats_do_not_delay_relief_but_data_does() {
        for (message_bytes, admitted) in [(8, Some(29)), (4000, None)] {
            let mut allowance = Allowance::new(16 * MIB);
            let first = (0..1000).find(|nth| {
                allowance.admits(Look {
                    now: Duration::from_millis(100 * nth),
                    stall: Stall::Possible,
                    needed: 60 * MIB,
                    headway: 0,
                    matches: nth / 10,
                    matched_bytes: nth / 10 * message_bytes,
                })
            });
            assert_eq!(first, admitted);
        }
    }

    #[test]
    fn only_a_possible_stall_is_remembered() {
        for (stall, limit) in [(Stall::Certain, 16), (IDLE, 16), (Stall::Possible, 100)] {
            let mut allowance = Allowance::new(16 * MIB);
            assert!(admitted_at(&mut allowance, stall, 100 * MIB, u64::MAX).is_some());
            assert_eq!(allowance.limit(), limit * MIB);
        }
    }
}
