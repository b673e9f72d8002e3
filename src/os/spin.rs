//! A pause between two looks at shared memory that takes about as long on any processor.
//!
//! The instruction for it lasts from one nanosecond to fifty. A short one is repeated, so that a
//! number of pauses stands for a time.

use std::hint::spin_loop;
use std::sync::Once;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_nanos(25);
const MOST_REPEATS: u32 = 64;
/// Long beside the clock's step, which is up to 100 ns.
const SAMPLE: u32 = 256;

static REPEATS: AtomicU32 = AtomicU32::new(1);

#[inline(always)]
pub fn pause() {
    spin_loop();
    (1..REPEATS.load(Relaxed)).for_each(|_| spin_loop());
}

/// Times the instruction, the first time that it is called.
pub fn calibrate() {
    static DONE: Once = Once::new();
    let sample = |_| {
        let start = Instant::now();
        (0..SAMPLE).for_each(|_| spin_loop());
        start.elapsed()
    };
    // An interrupt can only lengthen a sample.
    DONE.call_once(|| REPEATS.store((0..3).map(sample).map(repeats).fold(1, u32::max), Relaxed));
}

fn repeats(sample: Duration) -> u32 {
    let exact = (PAUSE * SAMPLE).div_duration_f32(sample);
    (exact.round() as u32).clamp(1, MOST_REPEATS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_instruction_is_repeated() {
        let lasting = |nanos| repeats(Duration::from_nanos(nanos) * SAMPLE);
        assert_eq!([0, 1, 3, 12, 24, 50].map(lasting), [64, 25, 8, 2, 1, 1]);
    }
}
