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
/// A stalled job may still pass heartbeats. So what a rank receives shows it to be busy only if the
/// messages have this length on average, and add up to this much while the count runs. It takes
/// more if the rank also waits for the sender that it holds back.
const DATA_MESSAGE_BYTES: u64 = 256;
const DATA_BYTES: u64 = 64 << 10;
const DATA_BYTES_IF_AWAITED: u64 = 4 << 20;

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
    /// Whether a message of that sender's could end this rank's wait.
    pub is_awaited: bool,
}

pub(super) struct Allowance {
    base: usize,
    /// The most that a possible stall has earned. A program that needs it once needs it again.
    limit: usize,
    /// The look at which the count began, and the latest.
    looks: Option<(Look, Look)>,
    has_awaited: bool,
    doubt: Duration,
    earned: f64,
    /// For how long this rank has been busy with others while it waited for the held sender too.
    busy_awaiting: Duration,
}

impl Allowance {
    pub fn new(base: usize) -> Allowance {
        Allowance {
            base,
            limit: base,
            looks: None,
            has_awaited: false,
            doubt: Duration::ZERO,
            earned: 0.0,
            busy_awaiting: Duration::ZERO,
        }
    }

    /// What may be buffered without a look.
    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn admits(&mut self, look: Look) -> bool {
        self.has_awaited |= look.is_awaited;
        let held = self.looks.filter(|(_, last)| {
            last.headway == look.headway
                && (look.now - last.now <= LONGEST_STEP || last.matches == look.matches)
        });
        let counted = held.filter(|(first, _)| !self.is_busy(first, &look));
        match held {
            None => self.busy_awaiting = Duration::ZERO,
            // Data from other ranks may go on for ever, unless this sender's next message stops it.
            Some((first, _)) if counted.is_none() && self.has_awaited => {
                self.busy_awaiting += look.now - first.now
            }
            Some(_) => {}
        }
        self.looks = Some((counted.map_or(look, |it| it.0), look));
        let last = counted.map(|it| it.1);
        let step = last.map_or(Duration::ZERO, |it| LONGEST_STEP.min(look.now - it.now));
        if last.is_none() {
            self.has_awaited = look.is_awaited;
        }
        if last.is_none() || matches!(look.stall, Stall::Unlikely { .. }) {
            self.doubt = Duration::ZERO;
        }
        if last.is_none_or(|it| it.matches != look.matches && !self.has_awaited) {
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
        let while_busy = self.busy_awaiting.as_secs_f64() * IDLE_BYTES_PER_SECOND;
        look.needed <= (self.limit).saturating_add(self.earned.max(while_busy) as usize)
    }

    fn is_busy(&self, first: &Look, look: &Look) -> bool {
        let least = if self.has_awaited {
            DATA_BYTES_IF_AWAITED
        } else {
            DATA_BYTES
        };
        let messages = look.matches - first.matches;
        look.matched_bytes - first.matched_bytes >= least.max(messages * DATA_MESSAGE_BYTES)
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
        allowance.looks = None;
        (0..3_600_000).step_by(10).find(|millis| {
            allowance.admits(Look {
                now: Duration::from_millis(*millis),
                stall,
                needed,
                headway: millis / period,
                matches: millis / period,
                matched_bytes: 0,
                is_awaited: false,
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
                    is_awaited: false,
                })
            });
            assert_eq!(first, admitted);
        }
    }

    #[test]
    fn heartbeats_do_not_delay_relief_and_data_only_slows_it_for_an_awaited_sender() {
        for (stall, message_bytes, is_awaited, admitted) in [
            (Stall::Possible, 8, false, Some(29)),
            (Stall::Possible, 512, false, Some(29)),
            (Stall::Possible, 64 << 10, true, Some(29)),
            (IDLE, 512, true, Some(220)),
            (Stall::Possible, 4000, false, None),
            (IDLE, 1 << 20, false, None),
            (Stall::Possible, 1 << 20, true, Some(220)),
            (IDLE, 1 << 20, true, Some(220)),
        ] {
            let mut allowance = Allowance::new(16 * MIB);
            let first = (0..10_000).find(|nth| {
                allowance.admits(Look {
                    now: Duration::from_millis(100 * nth),
                    stall,
                    needed: 60 * MIB - 100,
                    headway: 0,
                    matches: *nth,
                    matched_bytes: nth * message_bytes,
                    is_awaited,
                })
            });
            assert_eq!(first, admitted, "{stall:?}, {message_bytes} bytes");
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
