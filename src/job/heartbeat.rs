//! A blocked rank's heartbeat, which shows for how long nothing has happened there.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use serde::{Deserialize, Serialize};

/// No clock reads this.
const NEVER: u64 = u64::MAX;

/// Times on the monotonic clock.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Beat {
    pub at: u64,
    /// When a message last moved.
    pub moved_at: u64,
    /// When a message last moved, or the process last computed or was paused.
    pub quiet_since: u64,
}

/// The last [`Beat`], in shared memory.
#[repr(C)]
pub(super) struct Heartbeat {
    /// 0 while the rank is not blocked.
    at: AtomicU64,
    moved_at: AtomicU64,
    quiet_since: AtomicU64,
}

impl Heartbeat {
    // `at` is written last and read first, so a torn beat only ever shows a shorter wait.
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
