//! The rule that makes a deadlock of the ranks' heartbeats.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::job::heartbeat::Beat;
use crate::os::clock::{monotonic_nanos, own_cpu_nanos};

const SECOND: u64 = 1_000_000_000;

/// How long all ranks must be seen blocked together.
pub(super) const DEADLOCK_NANOS: u64 = 5 * SECOND;

/// A longer gap between beats means that the process was paused, and proves no deadlock.
pub(super) const MAX_GAP_NANOS: u64 = 2 * SECOND;

/// If the beats show a deadlock, when its last message moved.
pub(super) fn deadlock_began(beats: &[Beat]) -> Option<u64> {
    let all_seen_until = beats.iter().map(|beat| beat.at).min()?;
    let all_quiet_since = beats.iter().map(|beat| beat.quiet_since).max()?;
    let moved_at = beats.iter().map(|beat| beat.moved_at).max()?;
    (all_seen_until.saturating_sub(all_quiet_since) >= DEADLOCK_NANOS).then_some(moved_at)
}

/// Tells a process that only waits from one that computes in another thread.
#[derive(Default)]
pub struct Meter {
    last_beat_at: u64,
    busy_at: u64,
    window_at: u64,
    window_cpu: u64,
}

impl Meter {
    /// `residents` is the number of ranks in this process, each of which costs a little to wait.
    pub fn beat(&mut self, idle_nanos: u64, residents: u64) -> Beat {
        let now = monotonic_nanos();
        self.beat_at(now, process_cpu_nanos(now), idle_nanos, residents)
    }

    pub fn beat_at(&mut self, now: u64, cpu: u64, idle_nanos: u64, residents: u64) -> Beat {
        let was_away = self.last_beat_at == 0 || now - self.last_beat_at > MAX_GAP_NANOS;
        // A whole second is judged at once, to average out the JVM's own housekeeping.
        let window = now - self.window_at;
        if was_away || window >= SECOND {
            let allowed_per_mille = 49 + residents;
            if was_away || cpu - self.window_cpu > window / 1000 * allowed_per_mille {
                self.busy_at = now;
            }
            (self.window_at, self.window_cpu) = (now, cpu);
        }
        self.last_beat_at = now;
        let moved_at = now.saturating_sub(idle_nanos);
        Beat {
            at: now,
            moved_at,
            quiet_since: moved_at.max(self.busy_at),
        }
    }
}

/// The kernel visits every thread to answer, so ranks that are threads share a recent answer.
fn process_cpu_nanos(now: u64) -> u64 {
    const FRESH_NANOS: u64 = SECOND / 50;
    static ASKED_AT: AtomicU64 = AtomicU64::new(0);
    static CPU: AtomicU64 = AtomicU64::new(0);
    let if_stale = |asked_at| (now >= asked_at + FRESH_NANOS).then_some(now);
    if ASKED_AT.fetch_update(SeqCst, SeqCst, if_stale).is_ok() {
        CPU.fetch_max(own_cpu_nanos(), SeqCst);
    }
    CPU.load(SeqCst)
}
