//! A stalled rank's heartbeat, and the rule that makes a deadlock of them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use serde::{Deserialize, Serialize};

const SECOND: u64 = 1_000_000_000;

/// How long all ranks must be seen stalled together.
pub(super) const DEADLOCK_NANOS: u64 = 5 * SECOND;

/// A longer silence means that the process was paused, and proves no stall.
pub(super) const MAX_GAP_NANOS: u64 = 2 * SECOND;

/// No clock reads this.
const NEVER: u64 = u64::MAX;

/// The clock that all processes of a host share, and that `System.nanoTime` reads.
pub fn monotonic_nanos() -> u64 {
    read_clock(libc::CLOCK_MONOTONIC)
}

/// The kernel visits every thread to answer, so ranks that are threads share a recent answer.
fn process_cpu_nanos(now: u64) -> u64 {
    const FRESH_NANOS: u64 = SECOND / 50;
    static ASKED_AT: AtomicU64 = AtomicU64::new(0);
    static CPU: AtomicU64 = AtomicU64::new(0);
    let if_stale = |asked_at| (now >= asked_at + FRESH_NANOS).then_some(now);
    if ASKED_AT.fetch_update(SeqCst, SeqCst, if_stale).is_ok() {
        CPU.fetch_max(read_clock(libc::CLOCK_PROCESS_CPUTIME_ID), SeqCst);
    }
    CPU.load(SeqCst)
}

fn read_clock(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is a valid out-parameter.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * SECOND + time.tv_nsec as u64
}

/// Times on the monotonic clock.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Beat {
    pub at: u64,
    /// When a message last moved.
    pub moved_at: u64,
    /// When a message last moved, or the process last computed or was paused.
    pub quiet_since: u64,
}

/// The last [`Beat`], in shared memory.
#[repr(C)]
pub(super) struct Heartbeat {
    /// 0 while the rank is not stalled.
    at: AtomicU64,
    moved_at: AtomicU64,
    quiet_since: AtomicU64,
}

impl Heartbeat {
    // `at` is written last and read first, so a torn beat only ever shows a shorter stall.
    pub fn write(&self, beat: Beat) {
        self.quiet_since.store(beat.quiet_since, SeqCst);
        self.moved_at.store(beat.moved_at, SeqCst);
        self.at.store(beat.at, SeqCst);
    }

    pub fn read(&self) -> Option<Beat> {
        let at = self.at.load(SeqCst);
        (at != 0).then(|| Beat {
            at,
            moved_at: self.moved_at.load(SeqCst),
            quiet_since: self.quiet_since.load(SeqCst),
        })
    }

    pub fn stop(&self) {
        self.at.store(0, SeqCst);
    }

    /// Stops it for good: what it stood for is over.
    pub fn retire(&self) {
        self.stop();
        self.moved_at.store(NEVER, SeqCst);
    }

    pub fn is_retired(&self) -> bool {
        self.moved_at.load(SeqCst) == NEVER
    }
}

/// If the beats show a deadlock, when its last message moved.
pub(super) fn deadlock_began(beats: &[Beat]) -> Option<u64> {
    let all_seen_until = beats.iter().map(|beat| beat.at).min()?;
    let all_quiet_since = beats.iter().map(|beat| beat.quiet_since).max()?;
    let moved_at = beats.iter().map(|beat| beat.moved_at).max()?;
    (all_seen_until.saturating_sub(all_quiet_since) >= DEADLOCK_NANOS).then_some(moved_at)
}

/// Tells a process that only waits from one that computes in another thread.
#[derive(Default)]
pub(super) struct Meter {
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
