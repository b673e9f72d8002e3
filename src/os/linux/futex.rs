//! Sleeping on a word of shared memory. These futexes work between processes.

use std::sync::atomic::AtomicU32;
use std::time::Duration;

use rustix::thread::futex::{self, Flags, Timespec};

/// Sleeps while `word` holds `expected`, for `timeout` at most. It may return early.
pub fn wait(word: &AtomicU32, expected: u32, timeout: Duration) {
    let timeout = Timespec::try_from(timeout).ok();
    // After any failure (the word changed, a signal, the timeout) the caller checks again.
    let _ = futex::wait(word, Flags::empty(), expected, timeout.as_ref());
}

/// Wakes every thread, of any process, that sleeps on `word`.
pub fn wake_all(word: &AtomicU32) {
    let _ = futex::wake(word, Flags::empty(), i32::MAX as u32);
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn a_wait_ends_at_its_timeout() {
        let (start, timeout) = (Instant::now(), Duration::from_millis(20));
        wait(&AtomicU32::new(0), 0, timeout);
        assert!(start.elapsed() >= timeout);
    }
}
