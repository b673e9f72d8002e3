//! How long a rank on another host has left a question unanswered.
//!
//! No kernel reports a host that has lost its power or its network, and MPI libraries wait for it
//! for ever. A rank answers while it computes, though not always while it collects garbage.

use std::time::{Duration, Instant};

use crate::transport::error::Error;

/// A longer gap between two checks means that this rank was paused, or was not waiting.
const LONGEST_STEP: Duration = Duration::from_secs(1);
const WORTH_NOTICE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Default)]
pub struct Silence {
    length: Duration,
    /// Its length at the previous check.
    before: Duration,
    checked_at: Option<Instant>,
}

impl Silence {
    /// Adds the time since the previous check.
    pub fn extend(&mut self, now: Instant) {
        let step = self.checked_at.replace(now).map(|last| now - last);
        self.before = self.length;
        self.length += step.unwrap_or_default().min(LONGEST_STEP);
    }

    /// Fails once the silence of `rank` has reached the limit. Gives a notice when one is due.
    pub fn judge(
        &self,
        limit: Option<Duration>,
        asker: usize,
        rank: usize,
        host: impl FnOnce() -> String,
    ) -> Result<Option<String>, Error> {
        let seconds = self.length.as_secs();
        let end = match limit {
            Some(limit) if self.length >= limit => {
                let host = host();
                return Err(Error::Silent {
                    rank,
                    host,
                    seconds,
                });
            }
            _ if !self.has_just_reached(WORTH_NOTICE) => return Ok(None),
            Some(limit) => format!("Rank {asker} gives up after {} s", limit.as_secs()),
            None => format!("Rank {asker} keeps waiting"),
        };
        Ok(Some(format!(
            "sysvdev: rank {asker} has had no answer from rank {rank} on {} for {seconds} s. That \
             rank is paused, or its host is down or cut off. {end}.",
            host()
        )))
    }

    fn has_just_reached(&self, length: Duration) -> bool {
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
