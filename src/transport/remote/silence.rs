//! How long a rank on another host has left a question unanswered.
//!
//! No kernel reports a host that has lost its power or its network, and MPI libraries wait for it
//! for ever. A rank answers even while it computes or collects garbage.

use std::time::{Duration, Instant};

/// A longer gap between two looks means that this rank was paused, or was not waiting.
const LONGEST_STEP: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default)]
pub struct Silence {
    pub length: Duration,
    /// Its length at the look before.
    before: Duration,
    looked_at: Option<Instant>,
}

impl Silence {
    pub(super) fn extend(&mut self, now: Instant) {
        let step = self.looked_at.replace(now).map(|last| now - last);
        self.before = self.length;
        self.length += step.unwrap_or_default().min(LONGEST_STEP);
    }

    pub fn has_just_reached(&self, length: Duration) -> bool {
        self.before < length && length <= self.length
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_of_the_asker_counts_as_one_step() {
        let (mut silence, start) = (Silence::default(), Instant::now());
        for millis in [0, 200, 3_600_000] {
            silence.extend(start + Duration::from_millis(millis));
        }
        assert_eq!(silence.length, Duration::from_millis(1200));
        assert!(silence.has_just_reached(Duration::from_secs(1)));
        assert!(!silence.has_just_reached(Duration::from_millis(200)));
    }
}
