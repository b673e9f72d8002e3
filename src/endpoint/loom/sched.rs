//! The scheduler and the clock as loom can model them.

use std::cell::Cell;
use std::ops::{Add, Sub};
use std::time::Duration;

pub(super) use loom::hint;

/// Enough for a waiting thread to stop yielding. No model lasts until the first review.
const TICK: Duration = Duration::from_millis(2);

loom::thread_local! {
    static CLOCK: Cell<Duration> = Cell::default();
}

/// `membarrier` turns the other threads' compiler fences into full ones.
pub(super) mod atomic {
    pub use loom::sync::atomic::{fence as compiler_fence, *};
}

pub(super) fn can_fence_all() -> bool {
    true
}

pub(super) fn fence_all() -> bool {
    atomic::fence(atomic::Ordering::SeqCst);
    true
}

/// Loom runs all its threads on one of the system's.
pub(super) fn current_thread() -> usize {
    CLOCK.with(|it| it.as_ptr().addr())
}

/// Neither makes way for another thread, since loom tries that wherever it can matter.
pub(super) mod thread {
    pub fn yield_now() {}

    pub fn sleep(_: std::time::Duration) {}
}

/// Each thread has its own clock, which advances when it is read.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Instant(Duration);

impl Instant {
    pub fn now() -> Instant {
        Instant(CLOCK.with(|it| it.replace(it.get() + TICK)))
    }

    pub fn elapsed(self) -> Duration {
        Instant::now() - self
    }

    pub fn checked_add(self, time: Duration) -> Option<Instant> {
        self.0.checked_add(time).map(Instant)
    }
}

impl Add<Duration> for Instant {
    type Output = Instant;

    fn add(self, time: Duration) -> Instant {
        Instant(self.0 + time)
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Instant) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}
