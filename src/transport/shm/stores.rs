//! Which kind of store fills shared memory faster for one receiver.
//!
//! Where two cores share no cache, taking each line back from the receiver can cost three times as
//! much as writing past the caches. Where they share one, it costs half. A virtual machine hides
//! which is the case, and threads move, so the sender times a few copies of each kind now and then.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;
use std::time::Instant;

use crate::datatype::copy::Stores;

/// Below this, a trip through memory takes longer than any copy.
const LEAST_BYTES: usize = 4 << 10;
/// Each cycle of this many copies ends with samples of both kinds.
const CYCLE: u32 = 512;
const SAMPLES: u32 = 2;
/// To take over, streaming must win by this factor, since it also slows the receiver.
const MARGIN: f32 = 1.5;

#[derive(Default)]
pub(super) struct StoreChoice {
    chosen: Stores,
    copies: u32,
    /// By kind, the best sample of this cycle in bytes a nanosecond.
    speeds: [f32; 2],
}

impl StoreChoice {
    #[inline(always)]
    pub fn fill(&mut self, into: &mut [u8], fill: impl FnOnce(&mut [u8], Stores)) {
        let sampled = (into.len() >= LEAST_BYTES).then(|| self.next()).flatten();
        let (bytes, start) = (into.len(), sampled.map(|stores| (stores, Instant::now())));
        let stores = if bytes < LEAST_BYTES {
            Stores::Cached
        } else {
            self.chosen
        };
        fill(into, sampled.unwrap_or(stores));
        if let Some((stores, start)) = start {
            // Streaming stores may still be on their way.
            fence(SeqCst);
            self.record(stores, bytes as f32 / start.elapsed().as_nanos() as f32);
        }
    }

    /// Whether the next copy is cached and no sample, which must find its lines as they were left.
    #[inline(always)]
    pub fn may_claim_ahead(&self) -> bool {
        self.chosen == Stores::Cached && self.copies < CYCLE - 2 * SAMPLES
    }

    /// Counts a copy, and gives its kind if it is a sample.
    fn next(&mut self) -> Option<Stores> {
        self.copies += 1;
        match (CYCLE - self.copies) / SAMPLES {
            0 => Some(Stores::Streaming),
            1 => Some(Stores::Cached),
            _ => None,
        }
    }

    fn record(&mut self, stores: Stores, speed: f32) {
        self.speeds[stores as usize] = self.speeds[stores as usize].max(speed);
        if self.copies == CYCLE {
            let [cached, streaming] = self.speeds;
            let margin = if self.chosen == Stores::Cached {
                MARGIN
            } else {
                1.0
            };
            *self = StoreChoice::default();
            if streaming > cached * margin {
                self.chosen = Stores::Streaming;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_choice_follows_the_best_samples_of_each_cycle() {
        let mut choice = StoreChoice::default();
        let (stay, stream) = (Stores::Cached, Stores::Streaming);
        for (cached, expected) in [(9.0, stay), (5.0, stream), (9.0, stream), (12.0, stay)] {
            for copy in 0..CYCLE {
                // Every other sample is interrupted.
                let luck = if copy % 2 == 0 { 1.0 } else { 0.01 };
                let may_claim = choice.may_claim_ahead();
                let sample = choice.next();
                assert_eq!(may_claim, sample.is_none() && choice.chosen == stay);
                match sample {
                    Some(Stores::Cached) => choice.record(Stores::Cached, cached * luck),
                    Some(stores) => choice.record(stores, 10.0 * luck),
                    None => {}
                }
            }
            assert_eq!(choice.chosen, expected);
        }
    }
}
